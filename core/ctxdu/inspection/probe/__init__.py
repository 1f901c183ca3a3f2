"""Asks an MCP server for its tools, and saves them. The only code that starts a server."""

import json
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from typing import Any

from ctxdu.inspection.probe.echoes import echoed_secrets, own_secrets, without_secrets
from ctxdu.inspection.probe.target import ProbeTarget
from ctxdu.io import files
from ctxdu.model.errors import CtxduError
from ctxdu.sources.project.saved_tools import FINGERPRINT_KEY

# Variables that are known to decide which code runs. The values of others stay private.
_CHOOSES_CODE = re.compile(
    r".*PATH|HOME|ENV|BASH_ENV|ZDOTDIR|(?:LD_|DYLD_|NODE_|PYTHON|RUBY|PERL5|JAVA_).*"
    r"|NPM_CONFIG_REGISTRY|(?:PIP|UV)_(?>.*?INDEX).*",
    re.I,
)
_LONG_GAP = re.compile(r" {4,}")
_LONGEST_CAUSE = 400  # Characters. Chosen: room for the last words of a server that crashed.
_HOW_TO_INSTALL = "pip install 'ctxdu[mcp]', or under pipx: pipx inject ctxdu mcp psutil"


def description_of(target: ProbeTarget) -> list[str]:
    """What the user is shown before a server is started."""
    variables = [
        f"{_word(name)}={_word(value)}" if _CHOOSES_CODE.fullmatch(name) else _word(name)
        for name, value in target.environment.items()
    ]
    lines = [
        f"Server:    {_word(target.name)}, for {target.client}",
        f"From:      {_word(str(target.configured_in))}",
        f"Folder:    {_word(str(target.folder))}",
    ]
    if variables:
        lines.append(f"Variables: {' '.join(variables)}")
    # Last, so that nothing can push it off the screen.
    lines.append(f"Command:   {' '.join(map(_word, target.words))}")
    return lines


def _word(word: str) -> str:
    """Quoted, on one line, with nothing invisible, and with the user's secrets by name."""
    for name, value in own_secrets().items():
        word = word.replace(value, f"${{{name}}}")
    visible = "".join(one if one.isprintable() else ascii(one)[1:-1] for one in word)
    return shlex.quote(_LONG_GAP.sub(lambda gap: f"<{len(gap[0])} spaces>", visible))


def require_sdk() -> None:
    if not (find_spec("mcp") and find_spec("psutil")):
        raise CtxduError(f"probe needs the MCP SDK; install it with: {_HOW_TO_INSTALL}")


def probe(target: ProbeTarget, timeout: float) -> tuple[int, list[str]]:
    """Starts the server and saves its list. Gives the number of tools, and any warnings."""
    answer = _ask_worker(target, timeout)
    secrets = echoed_secrets(target, for_error="error" in answer)
    if "error" in answer:
        cause = without_secrets(answer["error"], secrets)[:_LONGEST_CAUSE]
        if log := without_secrets(answer["log"], secrets).strip():
            cause += f"; it last wrote: {log.splitlines()[-1][:_LONGEST_CAUSE]}"
        raise CtxduError(f"{target.name}: {cause}")
    saved = {
        FINGERPRINT_KEY: target.fingerprint,
        "instructions": without_secrets(answer["instructions"], secrets),
        "tools": [
            {key: without_secrets(value, secrets) for key, value in tool.items()}
            for tool in answer["tools"]
        ],
    }
    text = json.dumps(saved, indent=2, ensure_ascii=False) + "\n"
    files.write_atomically(target.saved_as, text, is_shared=True)  # It is there to be committed.
    return len(answer["tools"]), answer["warnings"]


def _ask_worker(target: ProbeTarget, timeout: float) -> dict[str, Any]:
    request = {
        "words": target.words,
        "environment": {**target.inherited, **target.environment},
        "folder": str(target.folder),
        "timeout": timeout,
    }
    # -P keeps the project's own modules from being imported in place of the SDK.
    command = [sys.executable, "-P", "-m", f"{__name__}.worker"]
    # Leaving this block closes the worker's input, which tells it to clean up, and waits for it.
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl+C must not interrupt its cleaning up.
    ) as worker:
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(json.dumps(request).encode() + b"\n")
            worker.stdin.flush()
            reply = worker.stdout.read()
        except KeyboardInterrupt:
            worker.stdin.close()
            worker.stdout.read()  # After Ctrl+C, Popen itself would wait only briefly.
            raise
        except BrokenPipeError:
            reply = b""
    if not reply:
        raise CtxduError(f"the MCP SDK did not run; install it again with: {_HOW_TO_INSTALL}")
    answer: dict[str, Any] = json.loads(reply)
    return answer
