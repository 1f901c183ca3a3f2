"""`fit_messages`: what it promises for every form, and what it keeps."""

import copy
import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctxdu
from ctxdu.api import checkpoints
from ctxdu.sources.messages.request import ModelRequest
from ctxdu.tokens import tokenizer_named
from support import prose
from support.histories import FORMS, histories, seeded
from support.validity import assert_valid


def read(messages, tokenizer="chars"):
    return ModelRequest(messages, "test", tokenizer_named(tokenizer))


def size(messages, tokenizer="chars"):
    request = read(messages, tokenizer)
    return request.fixed_size + sum(request.message_sizes())


@pytest.mark.parametrize("form", FORMS)
@settings(seeded, max_examples=10)
@given(data=st.data(), budget=st.sampled_from([300, 700, 1500, 4000]))
def test_every_call_is_valid_within_budget_and_extends_the_last(form, data, budget):
    history = data.draw(histories(form))
    untouched = copy.deepcopy(history)
    sent = []
    done = 0
    for point in read(history).call_points():
        extended = sent + history[done:point]
        fitted = ctxdu.fit_messages(history[:point], budget, tokenizer="chars")
        assert_valid(fitted.messages)
        assert fitted.tokens == size(fitted.messages)
        assert fitted.tokens - fitted.shortfall <= budget
        if size(extended) <= budget:
            assert fitted.messages == extended
        # The same again, from its own earlier output.
        assert ctxdu.fit_messages(extended, budget, tokenizer="chars").messages == fitted.messages
        sent, done = fitted.messages, point

    checkpoints.forget()
    assert ctxdu.fit_messages(history[:done], budget, tokenizer="chars").messages == sent
    assert history == untouched
    if budget >= 1500:
        assert size(sent) <= budget


def step(number, tool, arguments, result, says="", **more):
    id = f"call{number}"
    said = [{"type": "text", "text": says}] if says else []
    call = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": id, "content": result, **more}
    return [{"role": "assistant", "content": [*said, call]}, {"role": "user", "content": [answer]}]


def source_of(number, lines=40):
    return "\n".join(f"def handler_{number}_{n}(request): return {n}" for n in range(lines))


def reading(number):
    return step(number, "Read", {"file_path": f"src/part_{number}.py"}, source_of(number))


def conversation(*opening, reads=60):
    messages = [{"role": "user", "content": "Find out why checkout is slow."}]
    for messages_of_step in (*opening, *map(reading, range(100, 100 + reads))):
        messages += messages_of_step
    return messages


def sent_text(messages, budget=4000, **more):
    fitted = ctxdu.fit_messages(messages, budget, **more)
    assert fitted.tokens <= budget
    return json.dumps(fitted.messages)


def test_a_history_that_fits_comes_back_as_it_was():
    history = conversation(reads=3)
    fitted = ctxdu.fit_messages(history, size(history, "claude"))
    assert (fitted.messages, fitted.cuts, fitted.shortfall) == (history, [], 0)


def test_it_cuts_rarely():
    history = conversation()
    sent = [ctxdu.fit_messages(history[:n], 8000).messages for n in range(1, len(history), 2)]
    breaks = sum(new[: len(old)] != old for old, new in pairwise(sent))
    assert 0 < breaks <= len(sent) // 4


def test_the_users_rule_an_open_error_and_its_cause_outlast_sixty_steps():
    log = prose(80).replace(". ", ".\n") + "\nERROR pool exhausted in db_client.py"
    opening = (
        [{"role": "assistant", "content": "Shall I start?"}, {"role": "user", "content": "Yes, but never touch billing."}],
        step(1, "Bash", {"command": "./smoke.sh"}, log, is_error=True),
        step(2, "Bash", {"command": "ls"}, "a b", says="The root cause is a pool size of 2."),
        step(3, "Bash", {"command": "date"}, "an ordinary old result"),
    )  # fmt: skip
    text = sent_text(conversation(*opening))
    for kept in ("never touch billing", "ERROR pool exhausted", "root cause is a pool size of 2"):
        assert kept in text
    assert "an ordinary old result" not in text


def test_what_is_superseded_goes_before_what_is_older():
    again = step(3, "Read", {"file_path": "src/part_2.py"}, source_of(2, 201))
    first = step(2, "Read", {"file_path": "src/part_2.py"}, source_of(2, 200))
    history = conversation(reading(1), first, again, reading(4), reads=0)
    fitted = ctxdu.fit_messages(history, size(history, "claude") - 1)
    assert [(cut.id, cut.reason) for cut in fitted.cuts] == [("result/call2", "read again later")]


def test_a_long_file_that_was_read_lately_outlasts_older_short_ones():
    long = step(50, "Read", {"file_path": "src/long.py"}, source_of(50, 200))
    looks = [step(n, "Bash", {"command": f"ls {n}"}, f"{n} files") for n in range(51, 61)]
    older = [step(n, "Read", {"file_path": f"{n}.py"}, source_of(n, 35)) for n in range(10)]
    history = conversation(*older, long, *looks, reads=0)
    text = sent_text(history, size(history, "claude") - 1)
    assert json.dumps(source_of(50, 200)) in text


def test_dropped_turns_leave_a_note_that_names_their_files():
    write = step(1, "Write", {"file_path": "src/pool.py", "content": source_of(1)}, "Written")
    failed = step(2, "Write", {"file_path": "src/locked.py", "content": "x"}, "No", is_error=True)
    text = sent_text(conversation(write, failed), 3000)
    assert text.count(" earlier turns") == 1
    assert "they changed: src/pool.py;" in text


def test_results_in_json_stay_valid_json_when_they_hold_the_note():
    rows = [[{"id": f"order_{n}_{m}", "state": "ok"} for m in range(30)] for n in range(40)]
    steps = [step(n, "query", {"page": n}, json.dumps({"rows": one})) for n, one in enumerate(rows)]
    fitted = ctxdu.fit_messages(conversation(*steps, reads=0), 1500)
    results = [json.loads(message["content"][0]["content"]) for message in fitted.messages[2::2]]
    assert "earlier turns" in results[0]["cut_earlier"]
    assert results[-1] == {"rows": rows[-1]}


def test_one_huge_result_does_not_cost_the_whole_history():
    flood = step(
        9, "Bash", {"command": "make"}, "\n".join(f"step {n} of the build" for n in range(9000))
    )
    text = sent_text(conversation(reading(1), flood, reads=0), 8000)
    assert "src/part_1.py" in text


@pytest.mark.parametrize("said", ["Never suggest peanuts.", "My daughter is allergic to peanuts."])
def test_what_the_user_said_early_outlasts_a_long_chat(said):
    history = [{"role": "user", "content": "Help me plan a party."}]
    for asked in (said, *(f"What about idea {n}?" for n in range(80))):
        history += [{"role": "assistant", "content": prose(12)}, {"role": "user", "content": asked}]
    text = sent_text(history, 1000)
    assert said in text
    assert "idea 78" in text


def test_a_one_off_action_is_not_forgotten():
    refund = step(1, "refund_order", {"id": "ORD-7"}, '{"ok": true, "refund_id": "RF-991"}')
    assert "RF-991" in sent_text(conversation(refund), 2500)


def test_the_row_that_was_asked_for_stays():
    rows = [{"id": f"ORD-{n}", "total": 100 + n} for n in range(200)]
    search = step(1, "search_orders", {"query": "ORD-117"}, json.dumps({"rows": rows}))
    fitted = ctxdu.fit_messages(conversation(search, reads=0), 400)
    assert rows[117] in json.loads(fitted.messages[-1]["content"][0]["content"])["rows"]


def test_at_a_tiny_budget_a_short_request_stays_and_a_failure_is_still_told():
    output = (
        "".join(f"test_a.py::test_{n} PASSED\n" for n in range(150)) + "test_b.py::test_pay FAILED"
    )
    history = conversation(step(1, "run_tests", {}, output), reads=0)
    fitted = ctxdu.fit_messages(history, 5)
    assert fitted.messages[0] == history[0]
    assert "reported errors" in fitted.messages[-1]["content"][0]["content"]


def test_a_pinned_message_is_kept_whole():
    history = conversation()
    assert history[2] not in ctxdu.fit_messages(history, 3000).messages
    assert history[2] in ctxdu.fit_messages(history, 3000, pin=lambda m: m == history[2]).messages


def test_the_system_prompt_and_tools_count_and_a_shortfall_is_named():
    tools = [{"name": "Read", "description": prose(30), "input_schema": {"type": "object"}}]
    history = conversation(reads=2)
    plain = ctxdu.fit_messages(history, 9000)
    assert (
        ctxdu.fit_messages(history, 9000, system=prose(30), tools=tools).tokens > plain.tokens + 500
    )

    fitted = ctxdu.fit_messages(history, 200, system=prose(30), tools=tools)
    assert fitted.shortfall == fitted.tokens - 200 > 300
    assert "over the budget of 200" in fitted.warnings[-1]


def test_changing_a_result_does_not_change_the_next():
    history = conversation()
    first = ctxdu.fit_messages(history, 3000).messages
    expected = copy.deepcopy(first)
    edited = next(message for message in first if message not in history)
    edited["content"][0]["cache_control"] = {"type": "ephemeral"}
    assert ctxdu.fit_messages(history, 3000).messages == expected


@pytest.mark.parametrize(
    ("messages", "budget", "error", "says"),
    [
        ("hello", 10, TypeError, "must be a list"),
        ([], -1, ValueError, "from 0 up"),
        ([], "8k", TypeError, "must be a number"),
        ([{"role": "user", "content": 5}], 10, ValueError, r"messages\[0\].content"),
    ],
)
def test_bad_arguments_are_named(messages, budget, error, says):
    with pytest.raises(error, match=says):
        ctxdu.fit_messages(messages, budget)


def test_no_messages_are_no_error():
    assert ctxdu.fit_messages([], 10).messages == []
