"""How the sessions and spend look. After a change that you meant: `pytest --snapshot-update`."""

import pytest

from ctxdu.inspection.demo_home import made_up_home
from ctxdu.sessions.rows import SessionQuery
from ctxdu_tui.ui.app import SessionsApp
from support import DEMO
from support.pilot import User


@pytest.mark.parametrize(
    ("keys", "shows", "size"),
    [
        pytest.param(["space"], "Find every", (80, 24), id="sessions"),
        pytest.param(["s", "s"], "by spend", (160, 30), id="wide"),
        pytest.param(["tab"], "What to change", (80, 24), id="spend"),
    ],
)
def test_looks(snap_compare, keys, shows, size):
    async def act(pilot):
        user = User(pilot)
        await user.sees("7 sessions")
        await user.sees("● live")
        await user.press(*keys)
        await user.sees(shows)

    with made_up_home(DEMO / "sessions.zip"):
        assert snap_compare(SessionsApp(SessionQuery()), terminal_size=size, run_before=act)
