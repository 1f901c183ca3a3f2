"""Keys that arrive in a burst."""

from support.tmux import CTXDU

# Were each to wait its turn, these would outlast any test's patience.
BACKLOG = "jk" * 2000


def open_a_dialog_with_nothing_to_focus(tmux):
    tmux.start(f"{CTXDU} demo trace")
    tmux.wait_for("cache break")
    tmux.press("c", "Enter")
    tmux.wait_for("s save to a file")


def test_ctrl_c_overtakes_the_keys_that_wait(tmux):
    open_a_dialog_with_nothing_to_focus(tmux)
    tmux.press(BACKLOG, "C-c")
    tmux.wait_for("exit=0")


def test_keys_do_not_wait_for_a_focus_that_cannot_come(tmux):
    open_a_dialog_with_nothing_to_focus(tmux)
    tmux.press("jk" * 50, "s")
    tmux.wait_for("Save as")
