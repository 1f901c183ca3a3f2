"""pi, in its print mode and in its RPC mode, which alone can be told to compact."""

import contextlib
import json
import subprocess
import threading

from conformance.box import installed
from conformance.driver import PATIENCE, Driver
from conformance.model import ToolCall
from support import write


class Pi(Driver):
    client = "pi"
    logs_pattern = ".pi/agent/sessions/*/*.jsonl"

    def __init__(self, folder, model="anthropic/claude-haiku-4-5"):
        super().__init__(folder)
        self.model_name = model
        # For OpenAI's newer models, the tools are an item of the input.
        self.model.is_scripted = lambda request: '"tools": [{' in request.text
        self.agent = self.home / ".pi/agent"
        urls = {"anthropic": self.model.url, "openai": f"{self.model.url}/v1"}
        providers = {name: {"baseUrl": url} for name, url in urls.items()}
        write(self.agent / "models.json", {"providers": providers})
        write(self.agent / "trust.json", {str(self.project): True})

    def command(self, prompt, flags):
        words = [installed("pi") / ".bin/pi", "--model", self.model_name, *flags]
        keys = {"ANTHROPIC_API_KEY": "made-up", "OPENAI_API_KEY": "made-up"}
        quiet = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
        return [*words, "-p", prompt] if prompt else words, keys | quiet

    def resume_flags(self, log):
        return ["--session", log]

    def read(self, path):
        return ToolCall("read", {"path": str(path)})

    def shell(self, command):
        return ToolCall("bash", {"command": command})

    @contextlib.contextmanager
    def session(self, *flags):
        words, variables = self.command("", ["--mode", "rpc", *flags])
        with subprocess.Popen(
            [str(word) for word in words],
            cwd=self.project,
            env=self.environment() | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            watchdog = threading.Timer(PATIENCE, process.kill)
            watchdog.start()
            try:
                yield Session(process, self.model)
            finally:
                process.communicate()
                watchdog.cancel()


class Session:
    def __init__(self, process, model):
        self._process = process
        self._model = model

    def send(self, command, **fields):
        print(json.dumps({"type": command, **fields}), file=self._process.stdin, flush=True)
        response = self._await("response")
        assert response["success"], response
        return response.get("data")

    def ask(self, prompt, script):
        self._model.script = list(script)
        self.send("prompt", message=prompt)
        self._await("agent_settled")
        assert not self._model.script

    def _await(self, kind):
        for record in map(json.loads, self._process.stdout):
            if record["type"] == kind:
                return record
        raise AssertionError(f"pi ended before its {kind}")
