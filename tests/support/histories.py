"""Hypothesis strategies for an agent's history, and the same history in each form."""

import json
from typing import NamedTuple

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from support import prose

seeded = settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


class Call(NamedTuple):
    id: str
    name: str
    arguments: dict
    result: str
    failed: bool = False


class Turn(NamedTuple):
    """What the model said and did, then what the user said. One without calls has both words."""

    thinking: str = ""
    reply: str = ""
    calls: tuple[Call, ...] = ()
    request: str = ""


FIRST_REQUEST = "Fix the build, and never drop the orders table."


@st.composite
def _calls(draw, id):
    path = f"src/module_{draw(st.integers(0, 4))}.py"
    name, arguments = draw(
        st.sampled_from(
            [
                ("read_file", {"path": path}),
                ("bash", {"command": f"pytest {path}"}),
                ("write_file", {"path": path, "content": prose(12, "Line")}),
            ]
        )
    )
    lines = range(draw(st.sampled_from([0, 1, 8, 30, 70])))
    result = "\n".join(f"{path}:{n}: value_{n} = compute('{id}', {n * n})" for n in lines)
    failed = draw(st.integers(0, 5)) == 5
    return Call(id, name, arguments, result + "\nError: it broke" * failed, failed)


@st.composite
def turns(draw, most=12, thinking=True):
    drawn = []
    for n in range(draw(st.integers(1, most))):
        number = draw(st.sampled_from([1, 1, 2, 0]))
        calls = tuple(draw(_calls(f"call_{n}_{k}")) for k in range(number))
        thinks = thinking and draw(st.booleans())
        speaks = not calls or draw(st.booleans())
        asks = not calls or draw(st.integers(0, 7)) == 7
        drawn.append(
            Turn(
                thinking=prose(3, f"Thought {n}") if thinks else "",
                reply=prose(draw(st.integers(1, 12)), f"Reply {n}") if speaks else "",
                calls=calls,
                request=prose(2, f"Request {n}") if asks else "",
            )
        )
    return drawn


def _present(*pairs):
    """The entries whose text is not empty."""
    return [entry for text, entry in pairs if text]


def anthropic(turns):
    messages = [{"role": "user", "content": FIRST_REQUEST}]
    for turn in turns:
        said = _present(
            (turn.thinking, {"type": "thinking", "thinking": turn.thinking, "signature": "c2ln"}),
            (turn.reply, {"type": "text", "text": turn.reply}),
        )
        answers = []
        for call in turn.calls:
            use = {"id": call.id, "name": call.name, "input": call.arguments}
            result = {"tool_use_id": call.id, "content": call.result, "is_error": call.failed}
            said.append({"type": "tool_use", **use})
            answers.append({"type": "tool_result", **result})
        answers += _present((turn.request, {"type": "text", "text": turn.request}))
        messages += [{"role": "assistant", "content": said}, {"role": "user", "content": answers}]
    return messages


def _function(call):
    return {"name": call.name, "arguments": json.dumps(call.arguments)}


def chat(turns):
    messages = [
        {"role": "system", "content": "You are careful."},
        {"role": "user", "content": FIRST_REQUEST},
    ]
    for turn in turns:
        said = {"role": "assistant", "content": turn.reply or None}
        if turn.thinking:
            said["reasoning_content"] = turn.thinking
        if turn.calls:
            said["tool_calls"] = [
                {"id": call.id, "type": "function", "function": _function(call)}
                for call in turn.calls
            ]
        messages.append(said)
        for call in turn.calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": call.result})
        messages += _present((turn.request, {"role": "user", "content": turn.request}))
    return messages


def _responses_pair(call):
    if call.name != "bash":
        asked = {"type": "function_call", **_function(call)}
        answered = {"type": "function_call_output", "output": call.result}
    else:
        outcome = {"type": "exit", "exit_code": int(call.failed)}
        run = {"stdout": call.result, "stderr": "", "outcome": outcome}
        asked = {"type": "shell_call", "action": {"commands": [call.arguments["command"]]}}
        answered = {"type": "shell_call_output", "output": [run]}
    return asked | {"call_id": call.id}, answered | {"call_id": call.id}


def responses(turns):
    items = [{"role": "user", "content": FIRST_REQUEST}]
    for n, turn in enumerate(turns):
        summary = [{"type": "summary_text", "text": turn.thinking}]
        reasoning = {"id": f"rs_{n}", "summary": summary, "encrypted_content": "gAAAA" * 200}
        content = [{"type": "output_text", "text": turn.reply, "annotations": []}]
        reply = {"id": f"msg_{n}", "role": "assistant", "content": content}
        items += _present(
            (turn.thinking, {"type": "reasoning", **reasoning}),
            (turn.reply, {"type": "message", **reply}),
        )
        pairs = [_responses_pair(call) for call in turn.calls]
        items += [asked for asked, _ in pairs] + [answered for _, answered in pairs]
        items += _present((turn.request, {"role": "user", "content": turn.request}))
    return items


def parts(turns):
    """As in OpenTelemetry's GenAI spans."""
    messages = [{"role": "user", "parts": [{"type": "text", "content": FIRST_REQUEST}]}]
    for turn in turns:
        said = _present(
            (turn.thinking, {"type": "reasoning", "content": turn.thinking}),
            (turn.reply, {"type": "text", "content": turn.reply}),
        )
        messages.append({"role": "assistant", "parts": said})
        for call in turn.calls:
            use = {"id": call.id, "name": call.name, "arguments": call.arguments}
            said.append({"type": "tool_call", **use})
            answer = {"type": "tool_call_response", "id": call.id, "response": call.result}
            messages.append({"role": "tool", "parts": [answer]})
        request = {"role": "user", "parts": [{"type": "text", "content": turn.request}]}
        messages += _present((turn.request, request))
    return messages


def gemini(turns):
    contents = [{"role": "user", "parts": [{"text": FIRST_REQUEST}]}]
    for turn in turns:
        said = _present(
            (turn.thinking, {"text": turn.thinking, "thought": True}),
            (turn.reply, {"text": turn.reply}),
        )
        answers = []
        for call in turn.calls:
            said.append({"functionCall": {"name": call.name, "args": call.arguments}})
            response = {"error" if call.failed else "output": call.result}
            answers.append({"functionResponse": {"name": call.name, "response": response}})
        answers += _present((turn.request, {"text": turn.request}))
        contents += [{"role": "model", "parts": said}, {"role": "user", "parts": answers}]
    return contents


FORMS = (anthropic, chat, responses, parts, gemini)


def histories(form, most=12, thinking=True):
    """Valid lists of messages in `form`, one of FORMS. Each ends where a model would be called."""
    return turns(most, thinking).map(form)
