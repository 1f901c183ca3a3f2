"""What a compaction would leave: an estimate of the size, and what is reloaded, cut or lost."""

from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit

_TYPICAL_SUMMARY = 3500
_LONGEST_SKILL, _ALL_SKILLS = 5000, 25_000
_FILES_ATTACHED, _LONGEST_FILE = 5, 5000
_REQUESTS_KEPT_BY_CODEX = 20_000


def forecast(result: Fit) -> list[str]:
    if (transcript := result.context.facts.transcript) is None:
        return []
    rows = {component.name: component.items for component in result.components}
    size = {component.name: component.used for component in result.components}
    after = size["system"] + size["tools"] + _TYPICAL_SUMMARY
    reloaded, cut, lost = ["system prompt and root instructions"], [], []
    if transcript.client == "claude-code":
        skills = [row for row in rows["instructions"] if row.item.label.startswith("Skill ")]
        files = {
            r.item.facets["file"]: r.tokens
            for r in rows["tool_results"]
            if r.item.label.startswith("Read ") and "file" in r.item.facets
        }
        recent = list(files.values())[-_FILES_ATTACHED:]
        after += min(_ALL_SKILLS, sum(min(row.tokens, _LONGEST_SKILL) for row in skills))
        after += sum(tokens for tokens in recent if tokens <= _LONGEST_FILE)
        reloaded += ["auto memory", *([counted(len(recent), "recent file")] if recent else [])]
        cut += (
            [f"{counted(len(skills), 'invoked skill')}, to {_LONGEST_SKILL:,} tokens each"]
            if skills
            else []
        )
        nested = [row for row in rows["working_memory"] if row.item.label != "Compaction summary"]
        lost += (
            [f"{counted(len(nested), 'nested instruction file')} until needed again"]
            if nested
            else []
        )
    else:
        after += size["instructions"] + size["skill_index"]
    if transcript.client == "codex":
        asked = (row.tokens for row in rows["conversation"] if row.item.label.startswith("You: "))
        after += min(_REQUESTS_KEPT_BY_CODEX, sum(asked))
        reloaded.append("your own messages")
    cut.append("the conversation, to a summary")
    lost.append(counted(len(rows["tool_results"]), "tool result"))
    if steps := sum(todo.is_open for todo in result.context.facts.work.todos):
        lost.append(f"{counted(steps, 'open step')} unless preserved")
    lists = (("Reloaded", reloaded), ("Cut", cut), ("Lost", lost))
    after = min(round(after, -3), result.used)
    return [
        f"Forecast: about {after:,} tokens afterwards, from {result.used:,} (an estimate).",
        f"The window is {transcript.window:,}; it compacts at {result.context.budget:,}.",
        " ".join(f"{name}: {'; '.join(entries)}." for name, entries in lists),
    ]
