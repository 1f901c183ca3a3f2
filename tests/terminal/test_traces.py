from ctxdu import SkillContextManager
from support.tmux import CTXDU


def test_open_the_screen_first_and_start_the_program_later(tmux):
    tmux.start(f"{CTXDU} logs/run.jsonl", (80, 24))
    tmux.wait_for("Waiting for logs/run.jsonl")
    manager = SkillContextManager(trace="logs/run.jsonl")
    manager.prepare_orchestrator_context({}, ["Read"], {"one": "Done"})
    tmux.wait_for("call 1: sent")
    manager.prepare_orchestrator_context({}, ["Write"], {"one": "Done"})
    tmux.wait_for("1 cache break in all")
    tmux.press("[")
    tmux.wait_for("call 1 of 2")
    tmux.press("]")
    tmux.wait_for("call 2: sent")
