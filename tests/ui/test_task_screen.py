import re

import pytest

from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.places import destinations_from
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


@pytest.mark.parametrize("role", ["orchestrator", "Orchestrator", "@coordinator"])
def test_a_task_picked_from_the_orchestrators_view_opens_as_that_task(role):
    here = Inspection(Source(str(DEMO / "work-folder")), Options(role=role))
    first = destinations_from(here, here.load())[0]
    assert first.inspection.load().facts.assignment.task == "TASK-005"
