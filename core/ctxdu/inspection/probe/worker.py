"""A process of its own that talks to one server, so that all its descendants are the server's.

It reads one line of JSON and answers with another. If its input closes first, because ctxdu was
interrupted or killed, it gives up. Either way it ends all that it started.
"""

import contextlib
import ctypes
import json
import os
import signal
import sys
import tempfile
from typing import Any, TextIO

import anyio
import psutil
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client, types

from ctxdu.io.files import describe

_PR_SET_CHILD_SUBREAPER = 36  # From linux/prctl.h.
_GRACE_SECONDS = 0.5  # Chosen: time to pass a signal on, as `docker run` does.
_MOST_ROUNDS = 10  # Chosen: a process may start another while it is being ended.
_KEPT_OF_A_TOOL = ("name", "description", "inputSchema", "_meta")
_MOST_PAGES = 1000  # Chosen: a list with more never ends.
_END_OF_LOG = 65_536  # Bytes. Chosen: far more than the one line that is shown.
Answer = dict[str, Any]


async def _greeting_of(session: ClientSession) -> types.InitializeResult | types.DiscoverResult:
    """The 2026-07-28 protocol has no `initialize`.

    That is tried first all the same, since older servers may hang on a request they do not know.
    """
    try:
        return await session.initialize()
    except MCPError as refusal:
        try:
            return await session.discover()
        except MCPError as error:
            if error.code in (types.METHOD_NOT_FOUND, types.CONNECTION_CLOSED):
                raise refusal from error
            raise


async def _offer_of(session: ClientSession) -> Answer:
    greeting = await _greeting_of(session)
    answer: Answer = {"instructions": greeting.instructions or "", "tools": [], "warnings": []}
    if greeting.capabilities.tools is None:
        return answer
    tools = {}
    cursors: set[str] = set()
    params = None
    for _ in range(_MOST_PAGES):
        page = await session.list_tools(params=params)
        for tool in page.tools:
            sent = tool.model_dump(mode="json", by_alias=True, exclude_unset=True)
            tools[tool.name] = {key: sent[key] for key in _KEPT_OF_A_TOOL if sent.get(key)}
        cursor = page.next_cursor
        if cursor in cursors:
            answer["warnings"].append("its pages go round in a loop; each tool is saved once")
        if not cursor or cursor in cursors:
            return answer | {"tools": list(tools.values())}
        cursors.add(cursor)
        params = types.PaginatedRequestParams(cursor=cursor)
    return {"error": f"its list of tools had not ended after {_MOST_PAGES:,} pages"}


class Descendants:
    """Every process that this one started, however far down."""

    def __init__(self) -> None:
        self._seen: set[psutil.Process] = set()
        self._groups: set[int] = set()
        if sys.platform == "linux":
            # A process whose parent has gone then becomes this one's child, and can be found.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def note_server(self) -> None:
        """The SDK makes the server the leader of a process group, which may outlive it."""
        self._groups = {child.pid for child in psutil.Process().children()}

    def living(self) -> list[psutil.Process]:
        """They are remembered, because on other systems an orphan cannot be found again."""
        self._seen.update(psutil.Process().children(recursive=True))
        return [process for process in self._seen if _is_alive(process)]

    def end(self) -> None:
        for attempt in range(_MOST_ROUNDS):
            living = self.living()
            if not living:
                break
            for process in living:
                with contextlib.suppress(psutil.Error):
                    if attempt == 0:
                        process.terminate()
                    else:
                        process.kill()
            psutil.wait_procs(living, timeout=_GRACE_SECONDS)
        if sys.platform not in ("linux", "win32"):
            for group in self._groups:
                with contextlib.suppress(OSError):
                    os.killpg(group, signal.SIGKILL)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    descendants = Descendants()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            answer = anyio.run(_ask_while_wanted, request, log, descendants)
        except Exception as error:  # noqa: BLE001 - a server can make the SDK raise anything
            answer = {"error": _cause(error, request["timeout"])}
        finally:
            descendants.end()
        log.seek(max(0, os.fstat(log.fileno()).st_size - _END_OF_LOG))
        answer["log"] = log.read(_END_OF_LOG)
    try:
        print(json.dumps(answer), flush=True)
    finally:
        os._exit(0)  # A thread is still waiting for the input to close.


async def _ask_while_wanted(
    request: dict[str, Any], log: TextIO, descendants: Descendants
) -> Answer:
    answer: Answer = {"error": "interrupted"}
    async with anyio.create_task_group() as tasks:

        async def stop_when_input_closes() -> None:
            await anyio.to_thread.run_sync(os.read, 0, 1, abandon_on_cancel=True)
            tasks.cancel_scope.cancel()

        tasks.start_soon(stop_when_input_closes)
        answer = await _ask(request, log, descendants)
        tasks.cancel_scope.cancel()
    return answer


async def _ask(request: dict[str, Any], log: TextIO, descendants: Descendants) -> Answer:
    command, *arguments = request["words"]
    server = StdioServerParameters(
        command=command, args=arguments, env=request["environment"], cwd=request["folder"]
    )
    async with stdio_client(server, errlog=log) as streams, ClientSession(*streams) as session:
        descendants.note_server()
        try:
            with anyio.fail_after(request["timeout"]):
                answer = await _offer_of(session)
        except BaseException:
            descendants.end()  # The SDK would first wait for a server that hangs.
            raise
        descendants.living()
    return answer


def _cause(error: BaseException, timeout: float) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"no answer within {timeout:g} s; --timeout allows longer"
    if isinstance(error, OSError):
        return f"cannot be started: {describe(error)}"
    if getattr(error, "code", None) == types.CONNECTION_CLOSED:
        return f"it stopped before it gave its tools ({error})"
    # Later lines of a validation error quote the reply, cut so that a secret could escape masking.
    first_line = str(error).partition("\n")[0]
    return f"it gave no list of tools: {first_line or type(error).__name__}"


if __name__ == "__main__":
    main()
