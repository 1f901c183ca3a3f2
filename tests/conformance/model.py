"""A scripted model on loopback. What it records is the truth about what a client sends.

A script is a list of steps, one for each request of the conversation. A step is a text, a
`ToolCall`, a `Reply`, or a function from the `Request` to one of those.
"""

import json
import threading
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from conformance import wire


@dataclass(frozen=True)
class Usage:
    input: int
    """The uncached part alone, whatever the wire form counts in it."""
    cache_read: int = 0
    cache_write: int = 0
    output: int = 12

    @property
    def prompt(self):
        return self.input + self.cache_read + self.cache_write


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict | str
    """A text makes it a free-form call, which only the Responses form has."""
    extra: dict = field(default_factory=dict)
    """More keys for its block on the wire, such as a namespace."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    thinking: str = ""
    """It is sent with a signature."""
    usage: Usage | None = None
    items: tuple[dict, ...] = ()
    """More blocks, items or parts, already in the wire's form."""
    error: tuple[int, dict] | None = None
    """A status and a body, to refuse the request with."""


@dataclass
class Request:
    number: int
    path: str
    headers: dict
    body: dict
    is_scripted: bool = False
    reply: Reply | None = None

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)


class Model(ThreadingHTTPServer):
    """Set `script` for each run. Any of the three rules may be replaced too."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []
        self.unanswered = []
        """The paths that it has no answer for."""
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def is_scripted(self, request):
        """Whether it takes a step of the script. A request for a title, say, has no tools."""
        return bool(request.body.get("tools"))

    def aside(self, request):
        """The step for any other request, and for all once the script has run out."""
        return "Done."

    def usage(self, request):
        """For a reply that names none."""
        return Usage(input=len(request.text) // 4)

    @property
    def calls(self):
        """The requests of the conversation."""
        return [request for request in self.requests if request.is_scripted]

    def answer(self, path, headers, body):
        with self._lock:
            request = Request(len(self.requests) + 1, path, headers, body)
            request.is_scripted = self.is_scripted(request)
            self.requests.append(request)
            step = self.script.pop(0) if request.is_scripted and self.script else self.aside
        while callable(step):
            step = step(request)
        if isinstance(step, str):
            step = Reply(text=step)
        if isinstance(step, ToolCall):
            step = Reply(calls=(step,))
        request.reply = replace(step, usage=step.usage or self.usage(request))
        return request


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.unanswered.append(self.path)
        self._send_json(404, {})

    def do_POST(self):
        path = self.path.partition("?")[0]
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path.endswith(("/count_tokens", ":countTokens")):
            tokens = len(content) // 4
            return self._send_json(200, {"input_tokens": tokens, "totalTokens": tokens})
        form = next((form for end, form in wire.FORMS.items() if path.endswith(end)), None)
        if form is None:
            return self.do_GET()
        request = self.server.answer(path, dict(self.headers), json.loads(content))
        if request.reply.error:
            return self._send_json(*request.reply.error)
        whole, events = form(request)
        if request.body.get("stream") or path.endswith(":streamGenerateContent"):
            return self._send(200, "text/event-stream", "".join(map(wire.server_sent, events)))
        return self._send_json(200, whole)

    def _send_json(self, status, body):
        self._send(status, "application/json", json.dumps(body))

    def _send(self, status, kind, text):
        content = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
