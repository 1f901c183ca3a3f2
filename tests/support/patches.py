"""Applies the product's patch with git, and compares the new review with the preview."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from support import assert_adds_up
from support.logs import ClaudeLog, CodexLog


class Applied(NamedTuple):
    patch: str
    notes: str
    previewed: int
    real: int
    waste_left: list[str]


def apply_patch(ctxdu, *flags, folder=".", chosen="all", moves=False):
    subprocess.run(["git", "init", "-q", folder], check=True)
    flags_with_choice = (*flags, "--apply", chosen)
    findings = ctxdu("report", folder, *flags, "--json").json["findings"] if moves else []
    sections = [finding["id"] for finding in findings if finding["code"] == "oversized"]
    named = [f"--apply={id}" for id in sections]
    printed = ctxdu("report", folder, *flags_with_choice, *named, "--patch")
    # A remedy that is named is previewed even where it must be carried out by hand.
    moved = [f"--apply={id}" for id in sections if f"patch: {id}: " not in printed.err]
    preview = ctxdu("report", folder, *flags_with_choice, *moved, "--json").json
    assert_adds_up(preview)
    assert printed.status == 0
    after = preview
    if printed.out:
        subprocess.run(["git", "apply"], input=printed.out.encode(), cwd=folder, check=True)
        after = ctxdu("report", folder, *flags, "--json").json
    before = preview["used"]
    return Applied(
        patch=printed.out,
        notes=printed.err,
        previewed=before - preview["fitted"],
        real=before - after["used"],
        waste_left=[one["id"] for one in after["findings"] if one["kind"] == "wasted"],
    )


def log_sessions_without_skills(home, folder=".", sessions=3, calls=7):
    cwd = str(Path(folder).resolve())
    name = re.sub(r"\W|_", "-", cwd)
    log = ClaudeLog(cwd=cwd)
    codex = CodexLog(cwd)
    for _ in range(calls):
        log.ask("Hello")
        log.say("Hello")
        codex.use("shell", {"command": ["ls"]}, "a.py")
    for number in range(sessions):
        log.save(home / ".claude/projects" / name / f"{number}.jsonl")
        codex.save(home / f".codex/sessions/rollout-{name[-60:]}-{number}.jsonl")
