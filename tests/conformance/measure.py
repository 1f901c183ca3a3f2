"""Measures each client's own part of its first request, in an empty project.

It prints names, sizes and versions, and none of a client's text. To renew the review's sizes:

    PYTHONPATH=tests python -m conformance --run tests/conformance/measure.py > sizes.json
    mv sizes.json core/ctxdu/sources/project/own_parts.json
"""

import importlib
import json
import pkgutil
import re
import tempfile
import tomllib
from pathlib import Path

from conformance import drivers
from conformance.box import installed
from conformance.driver import Driver
from ctxdu.clients.protocol import sent_schemas
from ctxdu.tokens import TOKENIZER_NAMES, tokenizer_named

PROMPT = "Hello"
_TEXT_KEYS = ("system", "instructions", "systemInstruction", "messages", "input", "contents")
_SKILL_LIST = re.compile(
    r"(?:skills are available.*|# Available skills)\n+((?:.+\n?)+?)(?=\n|#|\Z)"
)
_SKILL_LINE = re.compile(r"^- ([\w-]+).*(?:\n(?!- ).+)*", re.M)
_SKILL_TAG = re.compile(r"<skill>\s*<name>([\w-]+)</name>.*?</skill>", re.S)


def drivers_by_client():
    """The driver of each client's main version: the others derive from it."""
    for module in pkgutil.iter_modules(drivers.__path__):
        importlib.import_module(f"{drivers.__name__}.{module.name}")
    return {driver.client: driver for driver in Driver.__subclasses__()}


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from texts_in(part)
    elif isinstance(value, dict):
        yield from texts_in([value.get(key) for key in ("text", "content", "parts")])


def pieces_of(request):
    """All that the model reads but the user's prompt, by label."""
    texts = texts_in([request.body.get(key) for key in _TEXT_KEYS])
    rest = "\n\n".join(text for text in texts if text.strip('"\n') != PROMPT)
    lines = (
        line for listing in _SKILL_LIST.findall(rest) for line in _SKILL_LINE.finditer(listing)
    )
    skills = {f"Skill {found[1]}": found[0] for found in (*lines, *_SKILL_TAG.finditer(rest))}
    for entry in skills.values():
        rest = rest.replace(entry, "", 1)
    tools = [
        {"name": tool.get("type"), **tool}
        for group in request.body["tools"]
        for tool in group.get("functionDeclarations", [group])
    ]
    schemas = {f"Schema of {name}": schema for name, schema in sent_schemas(tools)}
    return {"System prompt and reminders": rest, **schemas, **skills}


def first_request(driver):
    driver.run(PROMPT, ["Done."])
    return driver.model.calls[0]


def version_of(client):
    pinned = tomllib.loads((Path(drivers.__file__).parents[1] / "versions.toml").read_text())
    package = pinned[client].rpartition("@")[0]
    return json.loads((installed(client) / package / "package.json").read_text())["version"]


def main():
    counts = [tokenizer_named(name).count for name in TOKENIZER_NAMES]
    clients = {}
    for client, make_driver in drivers_by_client().items():
        with tempfile.TemporaryDirectory() as folder, make_driver(folder) as driver:
            pieces = pieces_of(first_request(driver))
        sizes = {label: [count(text) for count in counts] for label, text in pieces.items()}
        clients[client] = {"version": version_of(client), "sizes": sizes}
    text = json.dumps({"tokenizers": TOKENIZER_NAMES, "clients": clients}, indent=1)
    print(re.sub(r"\[[^\]]*\]", lambda row: json.dumps(json.loads(row[0])), text))


if __name__ == "__main__":
    main()
