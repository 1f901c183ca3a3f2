"""Remakes the pictures from the real app. Needs rsvg-convert and the Fira Code font."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

from ctxdu.inspection.demo_home import made_up_home  # noqa: E402
from ctxdu.model.options import Options  # noqa: E402
from ctxdu_tui.cli.demo import EXAMPLES  # noqa: E402
from support import DEMO  # noqa: E402
from support.pilot import opened, sessions_opened  # noqa: E402

DEMO_TIME = EXAMPLES["transcript"].inspection.options.now
# name, source, size, keys
SHOTS = [
    ("inspector", "release-planner", (110, 30), "enter j j j j space k k k k p"),
    ("transcript", "claude-code/session.jsonl", (110, 38), ""),
    ("trim", "claude-code/session.jsonl", (120, 38), "p enter"),
    ("trace", "agent-loop/trace.jsonl", (120, 32), "{ {"),
    ("gate", "claude-code/session.jsonl", (110, 32), "c"),
    ("task", "work-folder", (120, 34), "enter p"),
    ("project", "project", (120, 32), "space"),
    ("light", "claude-code/session.jsonl", (80, 24), "T"),
]
# name, size, keys
SESSIONS_SHOTS = [("sessions", (130, 30), "space"), ("spend", (100, 28), "tab")]


async def shoot(name, source, size, keys):
    async with opened(
        DEMO / source,
        size,
        options=Options(task="TASK-003" if name == "task" else None, user=False, now=DEMO_TIME),
    ) as user:
        await user.press(*keys.split())
        await user.pilot.pause(0.5)
        svg = user.app.export_screenshot(title="ctxdu")
    save_picture(svg, HERE / f"{name}.png")


async def shoot_sessions(name, size, keys):
    with made_up_home(DEMO / "sessions.zip"):
        async with sessions_opened(size) as user:
            await user.press(*keys.split())
            await user.pilot.pause(0.5)
            await user.sees("● live")
            svg = user.app.export_screenshot(title="ctxdu")
    save_picture(svg, HERE / f"{name}.png")


def save_picture(svg, path):
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.S).replace(
        "<svg ", '<svg xml:space="preserve" ', 1
    )
    # rsvg-convert ignores textLength, so the glyphs themselves must fill the 12.2-pixel cells.
    svg = svg.replace("font-size: 20px", "font-size: 19.825px")
    subprocess.run(["rsvg-convert", "-o", path], input=svg.encode(), check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=home, CTXDU_SYSTEM_ROOT=home, COLORTERM="truecolor")
        for take, shots in ((shoot, SHOTS), (shoot_sessions, SESSIONS_SHOTS)):
            for shot in shots:
                if shot[0] in sys.argv or len(sys.argv) == 1:
                    asyncio.run(take(*shot))
