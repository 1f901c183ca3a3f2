"""What `check` found, as the commands that GitHub Actions shows on a pull request."""

from collections.abc import Iterator
from pathlib import Path

from ctxdu.model.review import Finding
from ctxdu.outputs.judgement import Judgement
from ctxdu.outputs.masking import outgoing

_IN_A_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_A_PROPERTY = _IN_A_MESSAGE | {":": "%3A", ",": "%2C"}


def annotations(judgement: Judgement, workspace: Path) -> Iterator[str]:
    """Errors come first, since GitHub shows only the first few. Paths start from `workspace`."""
    title = f"ctxdu {judgement.client}".strip()
    for problem in judgement.problems:
        if problem.finding:
            yield _about(problem.finding, "error", title, workspace)
        else:
            yield _command("error", {"title": title}, problem.line)
    for warning in judgement.result.warnings:
        yield _command("warning", {"title": title}, warning)
    for finding in judgement.result.context.facts.findings:
        if all(problem.finding is not finding for problem in judgement.problems):
            level = "warning" if finding.kind == "lost" else "notice"
            yield _about(finding, level, title, workspace)


def _about(finding: Finding, level: str, title: str, workspace: Path) -> str:
    properties = {}
    message = f"{finding.message}. {finding.remedy}"
    path = Path(finding.location.path)
    if path.is_relative_to(workspace):
        properties["file"] = path.relative_to(workspace).as_posix()
        properties["line"] = str(finding.location.line)
    else:
        message = f"{finding.place}: {message}"
    properties["title"] = f"{title}: {finding.code}"
    return _command(level, properties, message)


def _command(level: str, properties: dict[str, str], message: str) -> str:
    pairs = (f"{key}={_escaped(value, _IN_A_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {','.join(pairs)}::{_escaped(message, _IN_A_MESSAGE)}"


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return "".join(escapes.get(character, character) for character in outgoing(text))
