"""What a real terminal shows of a secret, and what `y` leaves in its buffer."""

import pytest

from support.logs import ClaudeLog
from support.tmux import CTXDU

SECRET = "q7Zk" + "2Vw9"


@pytest.mark.parametrize(("flag", "shown"), [("", "<redacted>"), ("--no-redact", SECRET)])
def test_the_screen_and_the_copy_mask_unless_the_user_asks(tmux, flag, shown):
    log = ClaudeLog()
    log.ask(f"Run sshpass -p {SECRET} ssh host, in \x1b[31mred\x1b[0m")
    log.say("Done")
    tmux.start(f"{CTXDU} {log.save()} {flag}")
    tmux.wait_for("conversation")
    tmux.press("/", "sshpass", "Enter")
    tmux.wait_for(f"sshpass -p {shown}")
    tmux.press("y")
    tmux.wait_for("to the tmux buffer")
    assert (SECRET in tmux.screen()) == bool(flag)
    assert tmux.buffer() == f"Run sshpass -p {shown} ssh host, in red"
