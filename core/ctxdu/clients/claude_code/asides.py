"""What Claude Code logs beside its messages: queued prompts and local commands."""

import re

from ctxdu.clients.claude_code.content import INJECTED
from ctxdu.clients.claude_code.tree import Node, Tree
from ctxdu.clients.events import Entry, Record
from ctxdu.io.values import text

# A command, a line for the shell, or a notice that the client queued for itself.
_NOT_FOR_THE_AGENT = re.compile(r'/[\w:-]+(?:\s|$)|!|<[\w-]+>|\{"')


class Asides:
    def __init__(self) -> None:
        self._queued: list[str] = []
        self._taken: list[str] = []

    @property
    def waiting(self) -> list[str]:
        return [*self._taken, *self._queued]

    def read_queue(self, record: Record) -> None:
        """`remove` hands a prompt to the running turn. After `dequeue` it is logged as usual."""
        prompt = text(record.get("content"))
        operation = record.get("operation")
        if operation == "enqueue":
            if prompt and not _NOT_FOR_THE_AGENT.match(prompt) and not INJECTED.match(prompt):
                self._queued.append(prompt)
        elif operation != "remove":
            self._queued.clear()
        elif prompt in self._queued:
            self._queued.remove(prompt)
            self._taken.append(prompt)
        elif self._queued and not prompt:
            self._taken.append(self._queued.pop(0))

    def deliver(self, tree: Tree, parent: str | None, response: str) -> str | None:
        """Older versions log no message for such a prompt. Adds it, and returns the new parent."""
        if not self._taken:
            return parent
        uuid = f"{response}-q"
        entries = [Entry(id=uuid, kind="request", text=prompt) for prompt in self._taken]
        node = Node(uuid=uuid, parent_uuid=parent, position=len(tree.nodes), entries=entries)
        tree.add(node, is_message=True)
        self._taken = []
        return uuid

    def read_node(self, node: Node) -> None:
        for entry in node.entries:
            if entry.kind == "request":
                self._taken = [one for one in self._taken if one.strip() not in entry.text]
                self._queued = [one for one in self._queued if one.strip() not in entry.text]
            elif entry.kind == "notice" and entry.text.startswith("<local-command-std"):
                _mark_as_local(node.parent)


def _mark_as_local(command: Node | None) -> None:
    """A command that printed its own output never reached the agent, whatever its name."""
    for entry in command.entries if command else ():
        if entry.kind == "request" and entry.typed.startswith("/") and " " not in entry.typed:
            entry.is_for_interface = True
