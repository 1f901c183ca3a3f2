"""Drives Codex: by `codex exec`, and by its app server for what only a screen can ask for."""

import contextlib
import json
import subprocess
import threading

from conformance.box import installed
from conformance.driver import PATIENCE, Driver
from conformance.model import ToolCall

PROGRAM = installed("codex") / ".bin/codex"
_ID_LENGTH = 36


class Codex(Driver):
    client = "codex"
    logs_pattern = ".codex/sessions/*/*/*/rollout-*.jsonl"

    def __init__(self, folder):
        super().__init__(folder)
        # A request for a summary takes a step too, and has no tools.
        self.model.is_scripted = lambda request: True
        self.configure()

    def configure(self, *lines, model="gpt-5.5", trust="trusted"):
        """Writes the user's config.toml anew, with these further lines."""
        settings = [
            f'model = "{model}"',
            'model_provider = "local"',
            'model_providers.local.name = "local"',
            f'model_providers.local.base_url = "{self.model.url}/v1"',
            'approval_policy = "never"',
            'sandbox_mode = "danger-full-access"',  # The box is the sandbox.
            'web_search = "disabled"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "feedback.enabled = false",
            "features.plugins = false",
            "features.apps = false",
            f'projects."{self.project}".trust_level = "{trust}"' if trust else "",
            *lines,
        ]
        (self.home / ".codex").mkdir(exist_ok=True)
        (self.home / ".codex/config.toml").write_text("\n".join(settings))

    def command(self, prompt, flags):
        return [PROGRAM, "exec", "--skip-git-repo-check", *flags, prompt], {}

    def resume_flags(self, log):
        return ["resume", log.stem[-_ID_LENGTH:]]

    def read(self, path):
        return self.shell(f"cat {path}")

    def shell(self, command):
        return ToolCall("exec_command", {"cmd": command, "login": False})

    def log_of(self, thread):
        return next(log for log in self.logs() if log.stem.endswith(thread))

    @contextlib.contextmanager
    def app_server(self):
        """Its logs are whole once it has ended."""
        with subprocess.Popen(
            [PROGRAM, "app-server"],
            cwd=self.project,
            env=self.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            watchdog = threading.Timer(PATIENCE, process.terminate)
            watchdog.start()
            try:
                yield AppServer(process, self.model)
            finally:
                process.communicate()
                watchdog.cancel()


class AppServer:
    def __init__(self, process, model):
        self._process = process
        self._model = model
        self._ask("initialize", clientInfo={"name": "conformance", "version": "1"})

    def start(self):
        return self._ask("thread/start")["thread"]["id"]

    def resume(self, thread):
        return self._ask("thread/resume", threadId=thread)["thread"]["id"]

    def fork(self, thread):
        return self._ask("thread/fork", threadId=thread)["thread"]["id"]

    def say(self, thread, prompt, script):
        return self._turn("turn/start", thread, script, input=[{"type": "text", "text": prompt}])

    def compact(self, thread, summary):
        return self._turn("thread/compact/start", thread, [summary])

    def _turn(self, method, thread, script, **parameters):
        """Gives the requests that it made."""
        self._model.script = list(script)
        before = len(self._model.requests)
        self._send(method, threadId=thread, **parameters)
        self._first(
            lambda said: (
                said.get("method") == "turn/completed" and said["params"]["threadId"] == thread
            )
        )
        return self._model.requests[before:]

    def _ask(self, method, **parameters):
        self._send(method, **parameters)
        return self._first(lambda said: said.get("id") == method)["result"]

    def _send(self, method, **parameters):
        message = {"id": method, "method": method, "params": parameters}
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _first(self, is_awaited):
        for said in map(json.loads, self._process.stdout):
            assert "error" not in said, said
            if is_awaited(said):
                return said
        raise AssertionError("The app server ended.")
