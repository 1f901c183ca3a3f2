"""Finds the active branch in Claude Code's tree of records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ctxdu.clients.claude_code.usage import is_same_response, merge_usage
from ctxdu.clients.events import Call, Clearing, Compaction, Entry, Event, Record


@dataclass(eq=False, slots=True)
class Node:
    uuid: str
    parent_uuid: str | None
    position: int
    parent: "Node | None" = None
    entries: Sequence[Entry] = ()
    message_id: str = ""
    call: Call | None = None
    marker: Compaction | Clearing | None = None
    preserved: Sequence["Node"] = ()
    """For a compaction, the earlier records that survive it."""


@dataclass
class Tree:
    """The records of one thread, in file order."""

    nodes: list[Node] = field(default_factory=list)
    by_uuid: dict[str, Node] = field(default_factory=dict)
    snapshot: Record = field(default_factory=dict)
    shape: Record = field(default_factory=dict)
    """The system prompt and tools of its last call, as they were sent."""
    _responses: dict[str, list[Node]] = field(default_factory=dict)
    _lines: dict[Node, list[Node]] = field(default_factory=dict)
    """A response has a record for each block. Not in the nodes, since cycles are slow to free."""
    _calls: dict[str, Entry] = field(default_factory=dict)
    _results: dict[Entry, Entry] = field(default_factory=dict)
    _early_results: dict[str, tuple[Node, Entry]] = field(default_factory=dict)
    """By call id, those that were written before their call."""
    _boundary: Node | None = None
    """The last compaction."""
    _summary: Node | None = None
    """The summary of the last compaction, or the compaction itself until that arrives."""
    _last_call_before_boundary: int = -1
    _last_call: int = -1
    _leaf: Node | None = None

    @property
    def is_being_replaced(self) -> bool:
        """A compaction has had neither a summary nor a call yet, so a plugin gives the messages."""
        has_no_summary = self._boundary is not None and self._summary is self._boundary
        return has_no_summary and self._last_call == self._last_call_before_boundary

    def add(self, node: Node, is_message: bool) -> None:
        # A parent is resolved as its child arrives, so repeated ids cannot make a loop.
        node.parent = self._past_boundary(self.by_uuid.get(node.parent_uuid or ""))
        if isinstance(node.marker, Compaction):
            node.parent = self._leaf
            node.parent_uuid = None
            self._boundary = self._summary = node
            self._last_call_before_boundary = self._last_call
        elif node.entries and node.entries[0].kind == "summary":
            self._summary = node
        if node.message_id:
            self._join_response(node)
        if node.call:
            self._last_call = node.position
        for entry in node.entries:
            if entry.kind == "call":
                self._calls[entry.call_id] = entry
                self._adopt_early_result(node, entry)
            elif entry.kind == "result" and (call := self._calls.get(entry.call_id)):
                entry.tool = call.tool
                self._results[call] = entry
            elif entry.kind == "result":
                self._early_results[entry.call_id] = (node, entry)
        self.nodes.append(node)
        self.by_uuid[node.uuid] = node
        if is_message or node.marker or node.entries:
            self._leaf = node

    def _adopt_early_result(self, node: Node, call: Entry) -> None:
        """A quick tool's result can reach the file before the call that it answers."""
        if call.call_id not in self._early_results:
            return
        early, result = self._early_results.pop(call.call_id)
        result.tool = call.tool
        self._results[call] = result
        makes_no_loop = node.parent is not None and node.parent.position < early.position
        if early.parent_uuid == node.uuid and makes_no_loop and not early.message_id:
            early.parent = node

    def _past_boundary(self, parent: Node | None) -> Node | None:
        """A record may point at the preserved tail, bypassing the compaction that it follows."""
        boundary = self._boundary
        if parent is None or boundary is None or parent.position >= boundary.position:
            return parent
        if (lines := self._responses.get(parent.message_id)) and self._is_in_window(lines[0]):
            return lines[-1]
        is_tail = parent in boundary.preserved or parent.position >= self._last_call_before_boundary
        return self._summary if is_tail else parent

    def _is_in_window(self, node: Node) -> bool:
        return self._boundary is None or node.position > self._boundary.position

    def _join_response(self, node: Node) -> None:
        """Records of one response share an id and a prompt size. Ids alone can repeat."""
        lines = self._responses.get(node.message_id)
        first = lines[0].call if lines else None
        is_another = first and node.call and not is_same_response(first, node.call)
        # A plugin that replaces a compaction logs what it keeps again, with no usage.
        is_copy = lines and not node.call and not self._is_in_window(lines[0])
        if lines is None or is_another or is_copy:
            lines = self._responses[node.message_id] = []
        elif first and node.call:
            merge_usage(first, node.call)
            node.call = first
        self._lines[node] = lines
        lines.append(node)

    def mark_as_idle(self) -> None:
        """The last compaction was not made for lack of room."""
        if self._boundary and isinstance(self._boundary.marker, Compaction):
            self._boundary.marker.is_automatic = False

    def branch(self) -> list[Node]:
        return self.ancestry(self._leaf.position if self._leaf else -1)

    def leaves_its_last_window(self, branch: Sequence[Node]) -> bool:
        """Whether the branch may have been rewound to before the last compaction."""
        start = self._boundary.position if self._boundary else len(self.nodes)
        for node in branch:
            parent_is_missing = node.parent_uuid and not node.parent
            if parent_is_missing and node.position > start:
                return True
        begins_earlier = bool(branch) and branch[0].position < start
        return begins_earlier and self._boundary not in branch

    def ancestry(self, position: int) -> list[Node]:
        """From the root down to this record. A missing parent is taken to be the record before."""
        path = []
        node = self.nodes[position] if position >= 0 else None
        while node is not None:
            path.append(node)
            if node.parent is None and node.parent_uuid:
                node = self.nodes[node.position - 1] if node.position else None
            else:
                node = node.parent
        return path[::-1]

    def events(self, branch: Sequence[Node]) -> Iterator[Event]:
        """Responses are merged, and results that the walk missed are put after their calls."""
        seen: set[Node] = set()
        placed: set[Entry] = set()
        survivors: Sequence[Node] = ()
        for node in branch:
            if isinstance(node.marker, Compaction):
                seen.clear()
                placed.clear()
                survivors = node.preserved
            if node.marker:
                yield node.marker
            yield from self._node_events(node, seen, placed, with_usage=True)
            if survivors and not node.marker:
                # Their usage is of the window before the compaction.
                for kept in survivors:
                    yield from self._node_events(kept, seen, placed, with_usage=False)
                survivors = ()

    def _node_events(
        self, node: Node, seen: set[Node], placed: set[Entry], *, with_usage: bool
    ) -> Iterator[Event]:
        if not node.message_id:
            yield from (e for e in node.entries if e not in placed)
            return
        lines = self._lines[node]
        if lines[0] in seen:
            return
        seen.add(lines[0])
        distinct = {line.uuid: line for line in lines}
        response = [entry for line in distinct.values() for entry in line.entries]
        if with_usage and (call := next((line.call for line in lines if line.call), None)):
            call.response = response
            yield call
        else:
            yield from response
        for entry in response:
            if (result := self._results.get(entry)) and result not in response:
                placed.add(result)
                yield result
