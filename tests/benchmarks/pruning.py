"""`make replay`: ways to prune a history, replayed over real transcripts. Needs the corpus.

`../shared/replay.py` has the method and two baselines. This adds LangChain's own code, which
counts with the same tokenizer as the others. Name policies to run only those.
"""

import runpy
import sys
from collections import Counter
from types import SimpleNamespace

from langchain.agents.middleware import ClearToolUsesEdit
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, trim_messages

from support import CORPUS

BUDGETS = (16_000, 32_000)
SHORTEST_TRANSCRIPT = 30_000
TOKENS_AROUND_A_MESSAGE = 4
SCRIPT = CORPUS.parent / "replay.py"

if not SCRIPT.is_file():
    sys.exit(f"{SCRIPT} is missing. The replay needs it and the corpus beside this checkout.")
replay = SimpleNamespace(**runpy.run_path(str(SCRIPT)))


def to_langchain(messages):
    for message in messages:
        if message["role"] == "assistant":
            calls = [
                {"id": block["id"], "name": block["name"], "args": block["input"]}
                for block in message["content"]
                if block["type"] == "tool_use"
            ]
            # No policy here edits a reply, so it is sized once.
            size = {"tokens": replay.size([message])}
            yield AIMessage(message["content"], tool_calls=calls, response_metadata=size)
            continue
        for block in message["content"]:
            if block["type"] == "tool_result":
                yield ToolMessage(block["content"], tool_call_id=block["tool_use_id"])
            else:
                yield HumanMessage(block["text"])


def blocks_of(message):
    if message.type == "ai":
        return message.content
    if message.type == "human":
        return [{"type": "text", "text": message.content}]
    return [
        {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.content}
    ]


def to_anthropic(messages):
    merged = []
    for message in messages:
        role = "assistant" if message.type == "ai" else "user"
        if not merged or merged[-1]["role"] != role:
            merged.append({"role": role, "content": []})
        merged[-1]["content"] += blocks_of(message)
    return merged


def count_tokens(messages):
    """Equal to `replay.size(to_anthropic(messages))`, but quick enough to call after every edit."""
    total = 0
    follows_user = False
    for message in messages:
        if message.type == "ai":
            total += message.response_metadata["tokens"]
        elif follows_user:
            total += replay.count(message.content)
        else:
            total += replay.count(message.content) + TOKENS_AROUND_A_MESSAGE
        follows_user = message.type != "ai"
    return total


def trimmed(messages, budget):
    """The opening request is kept too, as the baselines keep it. Alone, it would be trimmed first."""
    first_reply = next((n for n, m in enumerate(messages) if m.type == "ai"), len(messages))
    opening = messages[:first_reply]
    newest = trim_messages(
        messages[first_reply:],
        max_tokens=max(budget - count_tokens(opening), 0),
        token_counter=count_tokens,
        strategy="last",
        start_on=("human", "ai"),
    )
    return opening + newest


def langchain_trim(messages, budget):
    return to_anthropic(trimmed(list(to_langchain(messages)), budget))


def langchain_clear(messages, budget):
    """Its defaults: past the trigger, all but the last three results go. It may stay over budget."""
    history = list(to_langchain(messages))
    ClearToolUsesEdit(trigger=budget).apply(history, count_tokens=count_tokens)
    return to_anthropic(history)


def langchain_clear_and_trim(messages, budget):
    """Set to keep the most: it clears only the excess, and trimming enforces the budget."""
    history = list(to_langchain(messages))
    excess = count_tokens(history) - budget
    edit = ClearToolUsesEdit(trigger=budget, clear_at_least=excess)
    edit.apply(history, count_tokens=count_tokens)
    return to_anthropic(trimmed(history, budget))


POLICIES = (
    replay.keep_newest,
    replay.clear_oldest,
    langchain_trim,
    langchain_clear,
    langchain_clear_and_trim,
    replay.fit_messages,
)


def print_row(policy, budget, histories):
    totals = sum((replay.replay(history, policy, budget) for history in histories), Counter())
    row = "| {policy} | {budget:,} | {names:.3f} | {quotes:.3f} | {cost:.2f} | {calls} | {over} | {invalid} |"
    print(row.format(policy=policy.__name__, budget=budget, **replay.figures(totals)), flush=True)


def main(names):
    known = {policy.__name__: policy for policy in POLICIES}
    if not set(names) <= set(known):
        sys.exit(f"The policies are: {', '.join(known)}.")
    paths = sorted((CORPUS / "transcripts/claude-code").glob("*.jsonl"))
    histories = [h for h in map(replay.history, paths) if replay.size(h) > SHORTEST_TRANSCRIPT]
    print(f"{len(histories)} transcripts\n")
    print("| Policy | Budget | Names | Quotes | Cost | Calls | Over | Invalid |")
    print("|---|---|---|---|---|---|---|---|")
    for budget in BUDGETS:
        for name in names or known:
            print_row(known[name], budget, histories)


if __name__ == "__main__":
    main(sys.argv[1:])
