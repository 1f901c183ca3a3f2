"""Compares the review with what Claude Code sends, for each project of an archive.

    PYTHONPATH=tests .venv/bin/python -m conformance --see CORPUS \\
        --run tests/conformance/claude_code_projects.py CORPUS/projects.tar.gz

Their settings and servers are removed first, so that nothing that they name is run.
"""

import json
import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from conformance.drivers.claude_code import ClaudeCode

NAMES_PROGRAMS = (".mcp.json", "settings.json", "settings.local.json", "hooks.json", "plugin.json")


def sent(claude):
    """The instruction files, and the names of skills and agents."""
    claude.run("Hello", ["Done."])
    found = set()
    for line in claude.log().read_text().splitlines():
        attachment = json.loads(line).get("attachment", {})
        found.update(str(Path(file["path"]).resolve()) for file in attachment.get("files", ()))
        found.update(attachment.get("names", ()), attachment.get("addedTypes", ()))
    return found


def reviewed(claude):
    found = set()
    for component in claude.report(".", "--client", claude.client)["components"]:
        for item in (one for one in component["items"] if one.get("origin")):
            if component["name"] == "instructions":
                found.add(str((claude.project / item["origin"].rpartition(":")[0]).resolve()))
            elif component["name"] == "skill_index":
                found.add(item["label"].split()[-1].lstrip("/"))
    return found


def install_skills(project):
    """Many of these projects publish skills, and keep them where the client does not look."""
    installed = project / ".claude/skills"
    if (project / "skills").is_dir() and not os.path.lexists(installed):
        shutil.copytree(project / "skills", installed)


def main(archive):
    scratch = Path(tempfile.mkdtemp())
    with tarfile.open(archive) as packed:
        packed.extractall(scratch, filter="data")
    for name in NAMES_PROGRAMS:
        for path in list(scratch.rglob(name)):
            path.unlink()
    with ClaudeCode(scratch / "empty") as claude:
        built_in = sent(claude)
    for project in sorted((scratch / "projects").iterdir()):
        with ClaudeCode(scratch / project.name) as claude:
            claude.project = project
            (project / ".git").mkdir(exist_ok=True)
            install_skills(project)
            shown, really = reviewed(claude), sent(claude)
        missing, extra = sorted(really - shown - built_in), sorted(shown - really)
        print(
            f"{project.name}: {len(shown)} listed, missing {missing}, not sent {extra}", flush=True
        )


if __name__ == "__main__":
    main(sys.argv[1])
