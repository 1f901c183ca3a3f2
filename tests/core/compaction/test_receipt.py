"""The receipt tells what was kept from what was only named, and the hook gives the rest back."""

from ctxdu.compaction.receipt import after_compaction, receipt_of
from ctxdu.outputs.receipt import headline
from support import prose
from support.logs import ClaudeLog
from support.work import asked, fitted, turn


def pinned_read(log, path, text):
    return f"tool_results/{log.read(path, text)[-10:]}"


def test_a_file_whose_contents_are_gone_is_named_only():
    log = asked("Don't push.")
    pins = {
        pinned_read(log, "docs/spec.md", "Totals round half to even."),
        pinned_read(log, "limits.txt", "At most 40 a minute."),
        pinned_read(log, "src/index.ts", "export {}"),
    }
    log.compact('I read docs/spec.md and lib/index.ts. At most 40 a minute. User: "don\'t push"')
    receipt = receipt_of(fitted(log, pins=pins))
    assert {check.name: check.fate for check in receipt.checks} == {
        "Read docs/spec.md": "named only",
        "Read limits.txt": "kept",
        "Read src/index.ts": "missing",
        "Don't push.": "kept",
    }
    assert "2 kept word for word, 1 named only, 1 missing" in headline(receipt)


def test_the_hook_gives_back_only_the_messages_that_the_summary_does_not_quote():
    log = turn(turn(turn(ClaudeLog(), "Use pnpm, not npm"), "不要推送"), "Fix the lexer")
    log.compact("The user wants npm used, and said: Fix the lexer.")
    text = after_compaction(fitted(log), 10_000)
    assert text.index("> Use pnpm, not npm") < text.index("> 不要推送")
    assert "lexer" not in text


def test_before_the_summary_is_logged_the_hook_gives_back_the_newest_that_fit():
    log = ClaudeLog()
    for number in range(100):
        turn(log, f"Request {number}. {prose(4)}")
    text = after_compaction(fitted(log), 10_000)
    assert 9500 < len(text) <= 10_000
    assert "Request 99." in text and "Request 0." not in text and "of the user's]" in text


def test_the_hook_never_injects_the_old_text_of_an_edited_file():
    log = asked()
    pins = {pinned_read(log, "a.py", "OLD = 1"), pinned_read(log, "b.py", "SAME = 1")}
    log.edit("a.py")
    log.compact("We changed a.py and read b.py.")
    text = after_compaction(fitted(log, pins=pins), 10_000)
    assert ("OLD = 1" in text, "SAME = 1" in text) == (False, True)
    assert "(Read a.py): the file was edited since" in text
