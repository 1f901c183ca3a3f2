"""OpenCode 1 and 2. One server runs all of a user's sessions, since it is slow to start.

Every session is in one store, so `session` says which is meant.
"""

import base64
import json
import re
import subprocess
import time
from urllib.parse import quote
from urllib.request import Request, urlopen

from conformance.box import installed
from conformance.checks import marker
from conformance.driver import PATIENCE, Driver
from conformance.model import ToolCall
from support import write

MODEL = "claude-sonnet-4-5"
PASSWORD = "made-up"


class OpenCode(Driver):
    client = "opencode"
    logs_pattern = ".local/share/opencode/opencode.db"
    program = installed("opencode") / "opencode-linux-x64-baseline/bin/opencode"
    session = None
    _server = None

    def __exit__(self, *_):
        self.stop()
        super().__exit__()

    def command(self, prompt, flags):
        return [self.program, "run", *flags, prompt], self._sealing()

    def resume_flags(self, log):
        return ["--session", self.session]

    def read(self, path):
        return ToolCall("read", {"filePath": str(path)})

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "Run it"})

    def subagent(self, prompt):
        return ToolCall(
            "task", {"description": "Look", "prompt": prompt, "subagent_type": "general"}
        )

    def use_project(self, name, settings=None):
        """The server reads a project's settings once, so other settings need another project."""
        self.project = self.home.parent / name
        self.project.mkdir(exist_ok=True)
        self.start(["git", "init", "-q"])
        if settings:
            write(self.project / "opencode.json", json.dumps(settings))

    def say(self, prompt, script=()):
        """One turn of the current session. Gives its calls."""
        before = len(self.model.calls)
        self.model.script = list(script)
        self._prompt(prompt)
        assert not self.model.script, f"Not asked for: {self.model.script}"
        return self.model.calls[before:]

    def begin(self, **more):
        self.session = self._ask("/session", {"title": "A title", **more})["id"]

    def compact(self):
        self._ask(
            f"/session/{self.session}/summarize", {"providerID": "anthropic", "modelID": MODEL}
        )

    def fork(self):
        self.session = self._ask(f"/session/{self.session}/fork", {})["id"]

    def manage(self, *words):
        """Runs one of its commands that calls no model."""
        outcome = self.start([self.program, *words], self._sealing())
        assert outcome.returncode == 0, outcome.stdout + outcome.stderr

    def own_totals(self):
        """The session's tokens and cost, as the client adds them up."""
        return self._ask(f"/session/{self.session}")

    def wait_for_server(self, name):
        """Version 1 answers only once its MCP servers are connected."""
        assert self._ask("/mcp")[name]["status"] == "connected"

    def stop(self):
        """The next turn starts a new server, which resumes the session from the store."""
        if self._server:
            self._server.kill()
            self._server.communicate()
            self._server = None

    def _prompt(self, prompt):
        self._ask(f"/session/{self.session}/message", {"parts": [{"type": "text", "text": prompt}]})

    def _sealing(self):
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "made-up"}
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "model": f"anthropic/{MODEL}",
            "enabled_providers": ["anthropic"],
            "provider": {"anthropic": {"options": options}},
        }
        off = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_SERVER_PASSWORD": PASSWORD,
            "npm_config_offline": "true",
            "npm_config_registry": self.model.url,
        }

    def _serve(self):
        self._server = subprocess.Popen(
            [self.program, "serve", "--hostname", "127.0.0.1", "--port", "0"],
            cwd=self.home,
            env=self.environment() | self._sealing(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        for line in self._server.stdout:
            if address := re.search(r"http://127\.0\.0\.1:\d+", line):
                return address[0]
        raise AssertionError("The server ended before it listened.")

    def _ask(self, path, body=None):
        if not self._server:
            self._url = self._serve()
        headers = {
            "Content-Type": "application/json",
            "Authorization": "Basic " + base64.b64encode(f"opencode:{PASSWORD}".encode()).decode(),
            "x-opencode-directory": quote(str(self.project)),
        }
        content = None if body is None else json.dumps(body).encode()
        with urlopen(Request(self._url + path, content, headers), timeout=PATIENCE) as response:
            return json.loads(response.read() or "null")


class OpenCode2(OpenCode):
    program = installed("opencode-2") / "@opencode/cli-linux-x64-baseline/bin/opencode"

    def command(self, prompt, flags):
        return super().command(prompt, ["--standalone", *flags])

    def manage(self, *words):
        super().manage(*words, "--standalone")

    def read(self, path):
        return ToolCall("read", {"path": str(path)})

    def shell(self, command):
        return ToolCall("shell", {"command": command})

    def subagent(self, prompt):
        return ToolCall("subagent", {"description": "Look", "prompt": prompt, "agent": "general"})

    def begin(self, **more):
        given = {"title": "A title", "location": {"directory": str(self.project)}, **more}
        self.session = self._ask("/api/session", given)["data"]["id"]

    def compact(self):
        self._ask(f"/api/session/{self.session}/compact", {})
        self._wait()

    def fork(self):
        self.session = self._ask(f"/api/session/{self.session}/fork", {})["data"]["id"]

    def own_totals(self):
        return self._ask(f"/api/session/{self.session}")["data"]

    def wait_for_server(self, name):
        """It connects in the background, and has the tools only some time after it says so."""
        session = self.session
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self.begin()
            request = self.say("Are the tools there?", ["We shall see."])[-1]
            if marker(f"{name}-tool") in request.text:
                self.session = session
                return
        raise AssertionError(f"The tools of {name} were never sent.")

    def _prompt(self, prompt):
        self._ask(f"/api/session/{self.session}/prompt", {"text": prompt})
        self._wait()

    def _wait(self):
        self._ask(f"/api/experimental/session/{self.session}/wait", {})


VERSIONS = [OpenCode, OpenCode2]
