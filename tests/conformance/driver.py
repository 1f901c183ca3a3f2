"""Runs a real client, headless, against the scripted model. And ctxdu, as the same user."""

import contextlib
import json
import os
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from unittest import mock

from conformance.model import Model
from ctxdu.model.options import Options
from ctxdu.sources import load

PATIENCE = 240
"""Seconds after which a client is taken to hang."""


class Driver(ABC):
    """One user's home and project, and the model that their client talks to."""

    client: str
    """As `--client` names it."""
    logs_pattern: str
    """Where its logs are, as a glob from the home folder."""

    def __init__(self, folder):
        if not os.environ.get("CTXDU_IN_BOX"):
            raise RuntimeError("A client runs only in the box: use `make conformance`.")
        self.home = Path(folder).resolve() / "home"
        self.project = Path(folder).resolve() / "project"
        self.home.mkdir(parents=True, exist_ok=True)
        self.project.mkdir(exist_ok=True)
        self.model = Model()
        self.variables = {}
        """What the user exported. Both the client and ctxdu see it."""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.model.shutdown()
        self.model.server_close()

    @abstractmethod
    def command(self, prompt, flags):
        """The words that answer one prompt and exit, and the variables that they need."""

    @abstractmethod
    def resume_flags(self, log):
        """The flags that carry on with the session of this log."""

    @abstractmethod
    def read(self, path):
        """The `ToolCall` that reads a file."""

    @abstractmethod
    def shell(self, command):
        """The `ToolCall` that runs a shell command."""

    def run(self, prompt, script=(), *flags, check=True):
        """Gives the requests that it made. With `check`, it must end well and use all the script."""
        self.model.script = list(script)
        before = len(self.model.requests)
        words, variables = self.command(prompt, list(flags))
        self.outcome = self.start(words, variables)
        if check:
            said = self.outcome.stdout + self.outcome.stderr
            assert self.outcome.returncode == 0, said
            assert not self.model.script, f"Not asked for: {self.model.script}\n{said}"
        return self.model.requests[before:]

    def resume(self, prompt, script=(), *flags, log=None, check=True):
        return self.run(prompt, script, *self.resume_flags(log or self.log()), *flags, check=check)

    def logs(self):
        """The one that was written last comes last."""
        return sorted(self.home.glob(self.logs_pattern), key=lambda path: path.stat().st_mtime_ns)

    def log(self):
        return self.logs()[-1]

    def environment(self):
        basics = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        return {**basics, "HOME": str(self.home), **self.variables}

    def start(self, words, variables=None, stdin=""):
        """Runs any program in the project, to its end."""
        return subprocess.run(
            [str(word) for word in words],
            cwd=self.project,
            env=self.environment() | (variables or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def ctxdu(self, *arguments, stdin=""):
        return self.start([Path(sys.executable).with_name("ctxdu"), *arguments], stdin=stdin)

    def report(self, *arguments):
        outcome = self.ctxdu("report", "--json", *arguments)
        assert outcome.returncode == 0, outcome.stderr
        return json.loads(outcome.stdout)

    def context(self, source, **options):
        """What ctxdu reads from a log or a folder. Unlike a report, it has each item's text."""
        as_user = mock.patch.dict(os.environ, self.environment(), clear=True)
        with as_user, contextlib.chdir(self.project):
            return load(source, Options(**options))
