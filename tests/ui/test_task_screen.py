import re

from ctxdu.model.options import Options
from support import DEMO
from support.pilot import in_event_loop, opened


@in_event_loop
async def test_the_task_picker_lists_ready_tasks_first():
    async with opened(DEMO / "work-folder", options=Options(task="TASK-003")) as user:
        await user.press("o")
        await user.sees("blocked")
        assert re.findall(r"TASK-00(\d)", user.screen())[:3] == ["5", "3", "4"]
        await user.press("enter")
        await user.sees("ctxdu TASK-005 Apply a change")
