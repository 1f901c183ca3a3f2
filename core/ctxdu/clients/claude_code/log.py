"""The full reader of Claude Code's transcripts. It may start at any compaction."""

import re
from collections import Counter
from pathlib import Path

from ctxdu.clients.claude_code.content import attachment_entries, is_injected, message_entries
from ctxdu.clients.claude_code.tree import Node, Tree
from ctxdu.clients.claude_code.unlogged import mark_unlogged
from ctxdu.clients.claude_code.usage import TRIMMED_FROM, call_in
from ctxdu.clients.events import (
    Clearing,
    Compaction,
    Entry,
    Record,
    Thread,
    UnsupportedError,
    entries_in,
    through_first_call,
)
from ctxdu.io import files
from ctxdu.io.values import number, table, tables, text, texts
from ctxdu.model.facts import Link

TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
ROUTE = "api-request-route"
_CONTENT = ("user", "assistant", "system", "attachment")
# A record with no uuid is never context. Neither are these, which may have one.
_BOOKKEEPING = ("progress", "api-request", "file-history-", "attribution-snapshot")

# A command, a line for the shell, or a notice that the client queued for itself.
_NOT_FOR_THE_AGENT = re.compile(r'/[\w:-]+(?:\s|$)|!|<\w+-notification>|\{"task_id"')
_IDLE_NOTICES = (
    "Compacted while idle",
    "Compacted because the prompt cache expired",
    "Compacted using a summary written while you were away",
)


def recognises(record: Record) -> bool:
    kind = text(record.get("type"))
    if kind in _CONTENT:
        return "uuid" in record and ("parentUuid" in record or "sessionId" in record)
    return kind.startswith("file-history-") or (kind == "summary" and "leafUuid" in record)


def is_unknown(record: Record) -> bool:
    kind = text(record.get("type"))
    if kind in ("user", "assistant"):
        message = table(record.get("message"))
        return bool(message) and "content" not in message and "usage" not in message
    return bool(record.get("uuid")) and kind not in _CONTENT and not kind.startswith(_BOOKKEEPING)


def compaction_in(record: Record) -> Compaction | None:
    if record.get("type") != "system" or record.get("subtype") != "compact_boundary":
        return None
    metadata = table(record.get("compactMetadata"))
    return Compaction(
        size_before=number(metadata.get("preTokens")),
        is_automatic=metadata.get("trigger") == "auto",
    )


def is_idle_notice(record: Record) -> bool:
    """It follows a compaction that is logged as automatic, though the window was not full."""
    return record.get("type") == "system" and text(record.get("content")).startswith(_IDLE_NOTICES)


def relayed_in(record: Record) -> Record | None:
    """A subagent's message, which some versions copy into the parent's log as progress."""
    if record.get("type") != "progress":
        return None
    data = table(record.get("data"))
    message, name = table(data.get("message")), text(data.get("agentId"))
    if not (message and name):
        return None
    own = {key: value for key, value in record.items() if key != "data"}
    # It names no parent, and a parent that is missing is taken to be the record before.
    return own | message | {"isSidechain": True, "agentId": name, "parentUuid": "not logged"}


def subagent_files(parent: Path, name: str) -> list[Path]:
    """Where its own log may be: in a folder of the parent's in 2.1, and beside it in 2.0."""
    folders = (parent.with_suffix("") / "subagents", parent.parent)
    return [folder / f"agent-{name}.jsonl" for folder in folders if name.isalnum()]


class ClaudeCodeReader:
    def __init__(self, path: Path, *, subagent: str | None = None) -> None:
        """`subagent` picks one that is logged inline."""
        self._path = path
        self._subagent = subagent
        self._main = Tree()
        self._sidechains: dict[str, Tree] = {}
        self._trees: dict[str, Tree] = {}
        self._latest: Record = {}
        self._folder = ""
        self._asides = Asides()
        self._requests = Requests()
        self._originals: list[str] = []
        self._titles: dict[str, str] = {}
        self._unknown: Counter[str] = Counter()

    def skipping_ahead(self) -> "ClaudeCodeReader":
        """A reader for a start in mid-file, which knows what only the log's opening tells."""
        reader = ClaudeCodeReader(self._path)
        reader._folder, reader._originals = self._folder, self._originals
        return reader

    def feed(self, record: Record) -> None:
        if self._subagent is not None:
            record = relayed_in(record) or record
        kind = text(record.get("type"))
        # The agent may change folder, but each file must keep one name.
        self._folder = self._folder or text(record.get("cwd"))
        if kind in TITLES:
            self._titles[kind] = text(record.get(TITLES[kind]))
        elif is_unknown(record):
            self._unknown[kind or "untyped"] += 1
        if kind == "queue-operation":
            self._asides.read_queue(record)
        self._requests.read(kind, record)
        if not (uuid := text(record.get("uuid"))) or kind in TITLES:
            return
        self._originals = self._originals or texts(record.get(TRIMMED_FROM))
        parent = text(record.get("parentUuid")) or None
        tree = self._tree_for(record, uuid, parent)
        if "cwd" in record and (tree is self._main or not self._main.nodes):
            self._latest = record
        is_anothers = self._subagent is not None and tree is not self._sidechains.get(
            self._subagent
        )
        if is_anothers and tree.nodes:
            return  # All that matters of another conversation is that it has begun.
        if kind == "assistant" and tree is self._main:
            parent = self._asides.deliver(tree, parent, uuid)
        node = Node(uuid=uuid, parent_uuid=parent, position=len(tree.nodes))
        if kind == "assistant":
            self._read_response(record, node, tree)
            tree.shape = self._requests.shape_for(record) or tree.shape
        elif kind == "user" or record.get("subtype") == "local_command":
            node.entries = list(message_entries(record, uuid, self._folder))
        elif kind == "attachment":
            if (entries := attachment_entries(record, uuid)) is None:
                self._unknown[text(table(record.get("attachment")).get("type")) or kind] += 1
            node.entries = entries or ()
            self._keep_snapshot(table(record.get("attachment")), tree)
        elif kind == "system":
            self._read_marker(record, node, tree)
        tree.add(node, is_message=kind in ("user", "assistant"))
        if tree is self._main:
            self._asides.read_node(node)

    def _tree_for(self, record: Record, uuid: str, parent: str | None) -> Tree:
        if not record.get("isSidechain"):
            return self._main
        name = text(record.get("agentId"))
        tree = self._trees.get(parent or "") if not name else None
        tree = tree or self._sidechains.setdefault(name or uuid, Tree())
        self._trees[uuid] = tree
        return tree

    def _keep_snapshot(self, attachment: Record, tree: Tree) -> None:
        """One may give only the prompt, and the next only the tools."""
        if attachment.get("type") == "prompt_snapshot":
            given = {key: value for key, value in attachment.items() if value}
            tree.snapshot = tree.snapshot | given

    def _read_response(self, record: Record, node: Node, tree: Tree) -> None:
        message = table(record.get("message"))
        # What a plugin builds is logged as made up too, but is sent like any other message.
        is_made_up = message.get("model") == "<synthetic>" and not tree.is_being_replaced
        if is_made_up or record.get("isApiErrorMessage"):
            return
        node.entries = list(message_entries(record, node.uuid, self._folder))
        node.message_id = text(message.get("id")) or node.uuid
        node.call = call_in(record)

    def _read_marker(self, record: Record, node: Node, tree: Tree) -> None:
        node.marker = compaction_in(record)
        if is_idle_notice(record):
            tree.mark_as_idle()
        metadata = table(record.get("compactMetadata"))
        if uuids := texts(table(metadata.get("preservedMessages")).get("uuids")):
            node.preserved = [tree.by_uuid[uuid] for uuid in uuids if uuid in tree.by_uuid]
        elif segment := table(metadata.get("preservedSegment")):
            head, tail = (tree.by_uuid.get(text(segment.get(k))) for k in ("headUuid", "tailUuid"))
            node.preserved = tree.nodes[head.position : tail.position + 1] if head and tail else ()
        if cleared := table(record.get("microcompactMetadata")):
            keys = ("compactedToolIds", "clearedAttachmentUUIDs")
            node.marker = Clearing(frozenset(id for key in keys for id in texts(cleared.get(key))))

    def thread(self) -> Thread:
        tree = self._own_tree()
        branch = tree.branch()
        first_call = next((node.position for node in tree.nodes if node.call), -1)
        thread = Thread(
            client="claude-code",
            events=list(tree.events(branch)),
            opening=through_first_call(list(tree.events(tree.ancestry(first_call)))),
            compactions=[node.marker for node in tree.nodes if isinstance(node.marker, Compaction)],
            calls=list(dict.fromkeys(node.call for node in tree.nodes if node.call)),
            last_call=next((node.call for node in reversed(tree.nodes) if node.call), None),
            begins_midway=bool(tree.nodes and tree.nodes[0].parent_uuid),
            needs_history=tree.leaves_its_last_window(branch),
            session=text(self._latest.get("sessionId")),
            version=text(self._latest.get("version")),
            title=next(filter(None, map(self._titles.get, TITLES)), ""),
            folder=self._folder,
            branch=text(self._latest.get("gitBranch")),
            branch_is_current=tree is self._main,  # A subagent's records may name another's.
            queued=self._asides.waiting if tree is self._main else (),
            snapshot=tree.snapshot | tree.shape,
            original=Link(self._originals[-1]) if self._originals else None,
            route=self._requests.route,
            unknown=self._unknown,
        )
        mark_unlogged(thread.events, thread.version, is_subagent=tree is not self._main)
        if tree is self._main:
            self._link_subagents(thread)
        return thread

    def _own_tree(self) -> Tree:
        if self._subagent is not None:
            if self._subagent not in self._sidechains:
                raise UnsupportedError(f"there is no subagent {self._subagent!r} in this file")
            return self._sidechains[self._subagent]
        is_subagent_file = self._sidechains and not any(node.entries for node in self._main.nodes)
        return next(iter(self._sidechains.values())) if is_subagent_file else self._main

    def _link_subagents(self, thread: Thread) -> None:
        """They are inline in 1.0, beside the parent in 2.0, and in a folder of their own in 2.1."""
        results = [e for e in entries_in(thread.events) if e.kind == "result" and e.tool]
        for name, tree in self._sidechains.items():
            prompt = next((entry.text for node in tree.nodes for entry in node.entries), "")
            thread.subagents[name] = Link(path=str(self._path), session=name)
            for result in results:
                if result.tool and table(result.tool.arguments).get("prompt") == prompt:
                    result.agent = name
        # A lean copy's earlier subagents stay with the logs that it was made from.
        for log in (*(Path(one) for one in self._originals if one.endswith(".jsonl")), self._path):
            names = (one.agent for one in results if one.agent)
            beside = [path for name in names for path in subagent_files(log, name)[1:]]
            for path in (*beside, *files.children(log.with_suffix("") / "subagents")):
                if path.suffix == ".jsonl" and path.exists():
                    thread.subagents[path.stem.removeprefix("agent-")] = Link(str(path))


class Requests:
    """What newer versions log of each request. A response names its request, and that its shape."""

    def __init__(self) -> None:
        self.route = ""
        self._shapes: dict[str, Record] = {}
        self._hash_of_request: dict[str, str] = {}

    def read(self, kind: str, record: Record) -> None:
        if kind == ROUTE:
            self.route = text(record.get("provider"))
        elif kind == "api-request":
            self._hash_of_request[text(record.get("id"))] = text(record.get("shapeHash"))
        elif kind == "api-request-shape":
            shape = table(record.get("shape"))
            self._shapes[text(record.get("shapeHash"))] = {
                "systemPrompt": [text(block.get("text")) for block in tables(shape.get("system"))],
                "tools": tables(shape.get("tools")),
            }

    def shape_for(self, response: Record) -> Record | None:
        """In the form of a `prompt_snapshot`, which is all that older versions log."""
        return self._shapes.get(self._hash_of_request.get(text(response.get("requestRef")), ""))


class Asides:
    """What is logged beside the messages: queued prompts and local commands."""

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
            if prompt and not _NOT_FOR_THE_AGENT.match(prompt) and not is_injected(prompt):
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
