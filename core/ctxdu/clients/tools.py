"""What a tool call does, whichever client made it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ctxdu.io import values
from ctxdu.model.context import ToolAction
from ctxdu.model.work import Todo, status_named
from ctxdu.text.tool_labels import argument, command_in, path_in, tool_label

_ACTIONS: dict[ToolAction, str] = {
    "read": "read read_file notebookread readfile view view_file open_file read_text_file",
    "write": "write write_file writefile create_file write_to_file",
    "edit": "edit multiedit notebookedit replace apply_patch patch edit_file str_replace",
    "run": (
        "bash powershell shell shell_command local_shell exec_command exec run_shell_command "
        "run_command execute_command terminal"
    ),
    "plan": "todowrite taskcreate taskupdate exitplanmode exit_plan_mode update_plan write_todos",
    "agent": "task agent subagent spawn_agent",
}
_ACTION_OF = {name: action for action, names in _ACTIONS.items() for name in names.split()}
_PATCHED_FILE = re.compile(
    r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?:\n|\\n(?=[@*+ -])|$)"
)
_SCRIPTED_COMMAND = re.compile(r'"?cmd"?:\s*"((?:[^"\\]|\\.)*)"')
# Codex reads files through the shell.
_SHELL_READ = re.compile(
    r"(?:cat|nl -ba|sed -n '?(?P<before>\d+,\d+)p'?) (?P<path>[^\s|;&<>*]+)"
    r"(?: \| sed -n '?(?P<after>\d+,\d+)p'?)?"
)
_ASKING = ("askuserquestion", "request_user_input", "question", "ask_user")
_POLLING = ("write_stdin", "bashoutput")
_RANGE_KEYS = ("offset", "limit", "start_line", "end_line", "pages")


@dataclass(frozen=True)
class ToolUse:
    name: str
    arguments: Any
    folder: str = ""

    @cached_property
    def action(self) -> ToolAction:
        action = _ACTION_OF.get(self.name.lower(), "other")
        if action != "run":
            return action
        if self._patched:
            return "edit"
        return "read" if self._shell_read else "run"

    @property
    def works_on_files(self) -> bool:
        return self.action in ("read", "write", "edit")

    @property
    def changes_files(self) -> bool:
        return self.action in ("write", "edit")

    @cached_property
    def command(self) -> str:
        if _ACTION_OF.get(self.name.lower()) != "run":
            return ""
        script = _SCRIPTED_COMMAND.search(values.text(self.arguments))
        return _unescaped(script[1]) if script else command_in(self.arguments)

    @cached_property
    def paths(self) -> list[str]:
        """The files that it reads or changes, from the working folder."""
        if not self.works_on_files:
            return []
        named = (
            self._shell_read["path"].strip("'\"") if self._shell_read else path_in(self.arguments)
        )
        return [self._from_folder(path) for path in ([named] if named else self._patched)]

    def _from_folder(self, path: str) -> str:
        if self.folder and path.startswith((f"{self.folder}/", f"{self.folder}\\")):
            return path[len(self.folder) + 1 :]
        return path.removeprefix("./")

    @property
    def span(self) -> str:
        """Which part of the file it reads; empty for all of it."""
        if self._shell_read:
            return self._shell_read["before"] or self._shell_read["after"] or ""
        given = values.table(self.arguments)
        return " ".join(f"{key} {given[key]}" for key in _RANGE_KEYS if given.get(key))

    @property
    def replaces_todo_list(self) -> bool:
        return self.name.lower() in ("todowrite", "update_plan", "write_todos")

    @property
    def questions(self) -> list[str]:
        """What it asks the user, if that is what the tool is for."""
        if self.name.lower() not in _ASKING:
            return []
        asked = values.tables(values.table(self.arguments).get("questions"))
        return [values.text(one.get("question")) for one in asked]

    @property
    def is_poll(self) -> bool:
        """It asks how a command that was started earlier is getting on."""
        return self.name.lower() in _POLLING

    @property
    def brings_a_report(self) -> bool:
        return self.action == "agent" or self.name.lower().endswith(("wait_agent", "taskoutput"))

    @property
    def proposes_plan(self) -> bool:
        return self.name.lower() in ("exitplanmode", "exit_plan_mode")

    def proposed_plan(self, result: str) -> str:
        """The user may have edited it, and the result then holds their version."""
        edited = result.partition("## Approved Plan")[2].partition("\n")[2]
        return edited or values.text(values.table(self.arguments).get("plan"))

    def update_todos(
        self, todos: dict[str, Todo], result: str, *, item: str | None, call: int | None
    ) -> None:
        """Applies its change to the agent's list of steps, if it makes one."""

        def todo(given: dict[str, Any], old: Todo) -> Todo:
            title = argument(given, ("content", "subject", "step")) or old.title
            status = status_named(given["status"]) if "status" in given else old.status
            return Todo(title or argument(given, ("description",)), status, item, call)

        given = values.table(self.arguments) if self.action == "plan" else {}
        steps = given.get("todos", given.get("plan"))
        new = Todo("", "open")
        if isinstance(steps, list):
            todos.clear()
            todos.update({f"{n}.": todo(one, new) for n, one in enumerate(values.tables(steps))})
        elif (key := str(given.get("taskId"))) in todos:
            todos[key] = todo(given, todos[key])
        elif "subject" in given and "taskId" not in given:
            made = re.search(r"#(\w+)", result)  # A task's id is known only from its result.
            todos[made[1] if made else str(item)] = todo(given, new)

    @property
    def server(self) -> str:
        return self.name.split("__")[1] if self.name.startswith("mcp__") else ""

    @cached_property
    def label(self) -> str:
        if self._patched:
            return tool_label(self.name, ", ".join(self.paths))
        return tool_label(self.name, self.command or self.arguments, self.folder)

    @cached_property
    def text(self) -> str:
        """Its arguments much as the model wrote them: text is not escaped."""
        if not isinstance(self.arguments, dict):
            return values.spelled(self.arguments)
        return "\n".join(f"{key}: {values.spelled(v)}" for key, v in self.arguments.items())

    @cached_property
    def _shell_read(self) -> re.Match[str] | None:
        return _SHELL_READ.fullmatch(self.command)

    @cached_property
    def _patched(self) -> list[str]:
        if "patch" not in self.name and _ACTION_OF.get(self.name.lower()) != "run":
            return []
        is_patch = "*** Begin Patch" in self.text
        return list(dict.fromkeys(_PATCHED_FILE.findall(self.text))) if is_patch else []


def _unescaped(literal: str) -> str:
    """A string in a script. JavaScript allows a few escapes that JSON does not."""
    try:
        return str(json.loads(f'"{literal}"', strict=False))
    except ValueError:
        return literal.replace('\\"', '"')
