from statistics import median

from ctxdu.compaction.forecast import TYPICAL_SUMMARY, forecast, size_after_compaction
from ctxdu.fit import fit
from ctxdu.sources import Source
from support import needs_corpus, prose
from support.backtest import forecasts
from support.logs import FIXED, ClaudeLog, CodexLog


def fitted(log):
    return fit(Source(str(log.save())).load())


def size_of(action, log):
    before = log.size
    action()
    return log.size - before


def test_claude_code_keeps_recent_small_files_and_the_start_of_each_skill():
    log = ClaudeLog()
    log.ask("Fix the parser")
    log.say("Looking")
    log.ask("Base directory for this skill: /skills/pdf\n" + prose(900), isMeta=True)
    log.read("too_large.py", prose(900, "Row"))
    small_file = size_of(lambda: log.read("small.py", prose(200)), log)
    log.use("Bash", {"command": "cat shell.py"}, prose(300, "Line"))
    log.say("Done")
    result = fitted(log)
    after = round(FIXED + TYPICAL_SUMMARY + 5000 + small_file, -3)
    sizes, _, fates = forecast(result)
    assert f"about {after:,} tokens afterwards, from {log.size:,}" in sizes
    assert "; auto memory; 2 recent files. Cut: 1 invoked skill, to 5,000 tokens each;" in fates
    assert fates.endswith("Lost: 3 tool results.")


def test_codex_keeps_the_users_messages_and_its_instructions():
    log = CodexLog()
    log.ask("# AGENTS.md instructions for /app\n" + prose(200))
    log.ask(prose(300, "Wish"))
    kept = log.size
    log.use("exec_command", {"cmd": "make"}, prose(2000))
    assert size_after_compaction(fitted(log).context) == round(kept + TYPICAL_SUMMARY, -3)


def test_a_compaction_is_never_forecast_to_grow_the_window():
    log = ClaudeLog()
    log.ask("Hello")
    log.say("Hello")
    assert size_after_compaction(fitted(log).context) == log.size


@needs_corpus
def test_the_forecast_is_near_the_first_prompt_after_real_compactions():
    cases = list(forecasts())
    error = median(abs(after - prompt) / prompt for _, after, prompt in cases)
    error_of_no_change = median(abs(before - prompt) / prompt for before, _, prompt in cases)
    assert len(cases) >= 10
    assert error <= 0.25 < error_of_no_change
