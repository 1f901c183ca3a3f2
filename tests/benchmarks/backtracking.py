"""Text made to stall a pattern. Four times the size should take about four times as long."""

from benchmarks.fitting import timed
from ctxdu.clients import content
from ctxdu.io.secrets import masked
from ctxdu.sources.task.documents import named_ids
from ctxdu.sources.task.paths import paths_in
from ctxdu.text.signs import is_passing

SIZE = 60_000
# Each is a name, what reads the text, how the text starts, and what is repeated after that.
CASES = [
    ("a ticket with { and base64", paths_in, "{ ", "QUJD+/9z"),
    ("unclosed links", paths_in, "", "["),
    ("near ids", named_ids, "", "AA-"),
    ("a log line of spaces", is_passing, "", " "),
    ("a log line of dots", is_passing, "x", "."),
    ("unclosed answers", content._PAIR.findall, "", '"'),
    ("names of secrets", masked, "", "password="),
    ("names of tokens", masked, "", "token:a."),
    ("starts of keys", masked, "", "-----BEGIN PRIVATE" + " KEY-----"),
    ("starts of web tokens", masked, "", "eyJ-"),
    ("starts of URLs", masked, "", "://a:"),
    ("ends of keys", masked, "", "-----END PRIVATE" + " KEY-----"),
    ("commands", masked, "", "mysql zip curl user "),
    ("tags of secrets", masked, "", "<password>"),
    ("cookies", masked, "", "cookie:a="),
    ("talk of passwords", masked, "", "password:\n"),
    ("backslashes", masked, "password=", "\\"),
]


def backtracking(_):
    for name, read, start, unit in CASES:
        texts = (start + unit * (size // len(unit)) + "!" for size in (SIZE, 4 * SIZE))
        small, large = (timed(read, text)[1] for text in texts)
        print(f"{name}: {small:.0f} ms for 60 KB, {large:.0f} ms for 240 KB")
