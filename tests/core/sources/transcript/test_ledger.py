"""How the growth between calls is divided among entries. An entry's local size is its length."""

from hypothesis import given
from hypothesis import strategies as st

from ctxdu.clients.events import Call, Clearing, Compaction, Entry, Thread
from ctxdu.sources.transcript.ledger import window_start
from ctxdu.sources.transcript.replay import keep_ledger


class LengthGauge:
    tolerance = 0.1

    def weight(self, entry):
        return len(entry.text)

    def estimate(self, entry):
        return len(entry.text) + 1


def entry(id, kind, size, **more):
    return Entry(id, kind, "x" * size, **more)


def call(prompt, output=0, *response, **more):
    return Call(prompt=prompt, output=output, response=list(response), **more)


def ledger_of(*events, **more):
    return keep_ledger(Thread("codex", **more), events, LengthGauge())


def sizes(ledger):
    return {line.entry.id: line.tokens for line in ledger.lines}


def unexplained(ledger):
    return [line.tokens for line in ledger.unattributed]


START = (entry("ask", "request", 100), call(5100))


def test_the_first_prompt_less_what_was_logged_is_the_fixed_part():
    ledger = ledger_of(*START)
    assert (ledger.fixed, ledger.fixed_is_measured, ledger.earlier) == (5000, True, 0)
    assert (sizes(ledger), ledger.calls) == ({"ask": 100}, 1)


def test_a_first_prompt_too_large_to_be_fixed_holds_earlier_history():
    assert ledger_of(call(90_000)).fixed == 90_000
    ledger = ledger_of(call(90_000), begins_midway=True)
    assert (ledger.fixed, ledger.fixed_is_measured, ledger.earlier) == (6000, False, 84_000)


def test_after_a_compaction_the_fixed_part_is_the_one_the_log_began_with():
    events = (*START, Compaction(), entry("summary", "summary", 300))
    assert ledger_of(*events).fixed == 6000
    assert ledger_of(*events, opening=list(START)).fixed == 5000
    ledger = ledger_of(*events, call(7300), opening=list(START))
    assert (ledger.fixed, sizes(ledger), unexplained(ledger)) == (5000, {"summary": 300}, [2000])


def test_windows_are_counted_from_the_end():
    events = [call(1), Compaction(), call(2), Compaction(), call(3)]
    assert [window_start(events, back) for back in (1, 2, 3)] == [3, 1, 0]


def test_growth_near_the_local_sizes_is_divided_by_them():
    ledger = ledger_of(*START, entry("a", "result", 300), entry("b", "result", 100), call(5588))
    assert (sizes(ledger), unexplained(ledger)) == ({"ask": 100, "a": 366, "b": 122}, [])
    assert all(line.measured for line in ledger.lines)


def test_growth_that_nothing_explains_is_set_apart():
    ledger = ledger_of(*START, entry("a", "result", 300), entry("b", "result", 100), call(5589))
    assert (sizes(ledger), unexplained(ledger)) == ({"ask": 100, "a": 300, "b": 100}, [89])
    assert "before call 2 " in ledger.unattributed[0].entry.label


def test_what_is_known_to_be_unlogged_claims_growth_first():
    schema = entry("schema", "tools", 10, stretch=500)
    picture = entry("picture", "result", 400, images=[None])
    ledger = ledger_of(*START, schema, picture, call(6510))
    assert sizes(ledger) == {"ask": 100, "schema": 510, "picture": 600}
    assert unexplained(ledger) == [300]


def test_thinking_is_the_output_that_the_visible_text_leaves():
    reply = entry("reply", "reply", 50)
    assert sizes(ledger_of(call(10, 200, reply))) == {"reply": 200}
    assert sizes(ledger_of(call(10, 201, reply))) == {"reply": 50, "thinking-1": 151}
    assert sizes(ledger_of(call(10, 90, reply, reasoning=30))) == {"thinking-1": 30, "reply": 60}
    assert sizes(ledger_of(call(10, 90, entry("idea", "thinking", 5)))) == {"idea": 90}


def test_hidden_thinking_without_usage_is_sized_by_the_next_call():
    ledger = ledger_of(call(1000, None, entry("idea", "thinking", 0)), call(4000))
    assert (sizes(ledger), unexplained(ledger)) == ({"idea": 3000}, [])


def test_a_result_that_was_sent_truncated_shrinks_alone():
    ledger = ledger_of(*START, entry("long", "result", 9000), call(7100))
    assert (ledger.fixed, sizes(ledger)) == (5000, {"ask": 100, "long": 2000})


def test_a_new_turn_that_shrinks_has_lost_its_thinking_and_so_will_the_next():
    turn = (call(1000, 800, entry("one", "thinking", 1)), entry("ask", "request", 20))
    ledger = ledger_of(*turn, call(1020, 300, entry("two", "thinking", 1)))
    assert sizes(ledger) == {"one": 0, "ask": 20, "two": 300}
    again = entry("again", "request", 20)
    ledger = ledger_of(*turn, call(1020, 300, entry("two", "thinking", 1)), again)
    assert sizes(ledger)["two"] == 0


def test_a_large_fall_is_taken_from_the_oldest_results():
    results = (entry("old", "result", 2000), entry("new", "result", 2000))
    ledger = ledger_of(*START, *results, call(9100), call(6600))
    assert sizes(ledger) == {"ask": 100, "old": 0, "new": 1500}
    assert [line.note for line in ledger.lines] == ["", "probably cleared by the client", ""]


def test_a_fall_that_nothing_explains_is_shared_by_all():
    ledger = ledger_of(entry("ask", "request", 1000), call(4000), call(3000))
    assert (ledger.fixed, sizes(ledger)) == (2250, {"ask": 750})


def test_a_logged_clearing_leaves_a_stub_and_spares_the_call():
    entries = (entry("use", "call", 50), entry("out", "result", 900), entry("tiny", "result", 9))
    clearing = Clearing(frozenset({"use", "out", "tiny"}))
    ledger = ledger_of(*START, *entries, call(6059), clearing, call(5174))
    assert sizes(ledger) == {"ask": 100, "use": 50, "out": 15, "tiny": 9}
    assert (ledger.fixed, unexplained(ledger)) == (5000, [])


def test_what_follows_the_last_call_is_a_forecast():
    ledger = ledger_of(call(10, 40, entry("reply", "reply", 30)), entry("late", "result", 70))
    assert [(line.tokens, line.measured) for line in ledger.lines] == [(40, True), (71, False)]


entries = st.builds(
    entry,
    st.sampled_from("abc"),
    st.sampled_from(["request", "result", "thinking", "reply"]),
    st.integers(0, 2000),
)
calls = st.builds(call, st.integers(0, 9000), st.none() | st.integers(0, 900), entries)
clearings = st.builds(Clearing, st.frozensets(st.sampled_from("abc")))


@given(st.lists(entries | calls | clearings, max_size=12), st.integers(0, 9000))
def test_the_lines_always_sum_to_the_last_prompt(events, prompt):
    ledger = ledger_of(*events, call(prompt))
    parts = [ledger.fixed, ledger.earlier, *unexplained(ledger)]
    parts += [line.tokens for line in ledger.lines]
    assert sum(parts) == prompt
    assert min(parts) >= 0


def test_a_logged_clearing_is_taken_from_the_result_it_names():
    results = (entry("old", "result", 900), entry("new", "result", 900))
    ledger = ledger_of(*START, *results, call(6900), Clearing(frozenset({"new"})), call(6015))
    assert sizes(ledger) == {"ask": 100, "old": 900, "new": 15}
    assert ledger.lines[-1].note == "cleared by the client"


def test_a_fall_is_taken_from_the_latest_unexplained_growth_first():
    ledger = ledger_of(call(1000), call(2000), call(3000), call(2200))
    assert unexplained(ledger) == [1000, 200]
    # Stored pins hold these ids.
    assert [line.entry.id for line in ledger.unattributed] == ["call-2", "call-3"]


def test_only_a_small_unexpected_fall_spares_the_new_entries():
    def after_a_fall_of(tokens):
        growth = (call(1000), call(2000), call(3000))
        ledger = ledger_of(*growth, entry("new", "result", 1000), call(4000 - tokens))
        return sizes(ledger)["new"], unexplained(ledger)

    assert after_a_fall_of(124) == (876, [1000, 1000])
    assert after_a_fall_of(125) == (1000, [1000, 875])
    assert after_a_fall_of(500) == (1000, [1000, 500])
    assert after_a_fall_of(501) == (499, [1000, 1000])


def test_history_from_before_the_log_gives_way_before_the_fixed_part():
    ledger = ledger_of(call(90_000), call(80_000), begins_midway=True)
    assert (ledger.fixed, ledger.earlier, unexplained(ledger)) == (6000, 74_000, [])


def test_thinking_can_leave_in_the_middle_of_a_turn():
    thought = call(1000, 800, entry("idea", "thinking", 1))
    ledger = ledger_of(thought, entry("out", "result", 100), call(1100))
    assert (ledger.fixed, sizes(ledger)) == (1000, {"idea": 0, "out": 100})


def test_a_new_turn_loses_its_thinking_before_its_request_shrinks():
    thought = call(1000, 300, entry("idea", "thinking", 1))
    ledger = ledger_of(thought, entry("ask", "request", 1000), call(1950))
    assert sizes(ledger) == {"idea": 0, "ask": 950}


def test_a_rough_ledger_claims_no_measurement():
    ledger = ledger_of(*START, call(9000))
    ledger.call_all_estimates()
    assert not ledger.fixed_is_measured
    assert [line.measured for line in (*ledger.lines, *ledger.unattributed)] == [False, False]


def test_a_difference_of_one_token_is_not_lost():
    for size in (99, 101):
        assert sizes(ledger_of(*START, entry("a", "result", 100), call(5100 + size)))["a"] == size


def test_a_fall_goes_back_through_unexplained_growth_in_order():
    ledger = ledger_of(call(1000), call(2000), call(3000), call(4000), call(2500))
    assert unexplained(ledger) == [1000, 500, 0]


def test_the_fixed_part_leaves_the_first_request_its_whole_size():
    ledger = ledger_of(entry("ask", "request", 1000), call(1100))
    assert (ledger.fixed, sizes(ledger)) == (100, {"ask": 1000})
    assert ledger_of(entry("ask", "request", 30_000), call(100_000)).earlier == 0
