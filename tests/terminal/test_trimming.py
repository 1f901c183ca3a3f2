from support import DEMO
from support.tmux import CTXDU


def test_a_trim_in_the_demo_touches_neither_the_package_nor_the_users_home(tmux, home):
    before = sorted(DEMO.rglob("*"))
    tmux.start(f"{CTXDU} demo transcript", (80, 24))
    tmux.wait_for("Trim now")
    tmux.press("t")
    tmux.wait_for("Wrote a lean copy")
    assert "claude --resume" in tmux.buffer()
    tmux.press("Enter")
    tmux.wait_for("Carry on")
    assert sorted(DEMO.rglob("*")) == before
    assert not (home / ".claude").exists()
