"""Figures describe the text that is sent, and nothing made from that text shows a secret."""

import base64
import json
import random
import re

import pytest

from cli.test_masking import SOURCES
from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.masks import with_masked_rows
from ctxdu.model.context import Choices
from support import prose, recount, write

API_KEY = "sk-" + "ant-api03-" + "q7Zk2Vw9" * 11
KEY_BODY = base64.encodebytes(random.Random(1).randbytes(1200)).decode()
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{KEY_BODY}-----END RSA " + "PRIVATE KEY-----\n"
TEXT = f"{prose(3)}\n{PEM}{prose(3, 'Later')}"
WITH_A_KEY = {
    "notes.md": f"# Deploy\n\n{TEXT}\n\n# Other\n\n{prose(5)}\n",
    "data.json": {"note": prose(3), "file": TEXT},
    "request.json": {"messages": [{"role": "user", "content": TEXT}]},
    "context.json": {"budget": 900, "working_memory": {"read": TEXT, "next": "done"}},
}


def parts_of_the_key(text):
    return [word for word in re.findall(r"[\w+/]{8,}", text) if word[1:] in KEY_BODY]


def test_a_key_counts_towards_a_clients_cap(ctxdu):
    write("AGENTS.md", f"# Rules\n\n{API_KEY}\n\n{'Keep it short. ' * 3000}"[:32_800])
    outcome = ctxdu("check", "--client", "codex")
    assert outcome.status == 1
    assert "q7Zk" not in outcome.out + outcome.err


def test_a_key_counts_towards_a_requests_budget(ctxdu):
    path = write("request.json", {"messages": [{"role": "user", "content": PEM}]})
    assert ctxdu("check", path, "--budget", 100).status == 1


@pytest.mark.parametrize("kind", SOURCES)
def test_masking_changes_no_figure(ctxdu, kind):
    source = SOURCES[kind]()
    masked, real = (ctxdu("report", "--json", *source, *on).json for on in ([], ["--no-redact"]))
    assert (masked["used"], masked["requested"]) == (real["used"], real["requested"])


@pytest.mark.parametrize("name", WITH_A_KEY)
@pytest.mark.parametrize("budget", [40, 90, 200, 500, 5000])
def test_no_cut_lets_part_of_a_key_out(ctxdu, name, budget):
    path = write(name, WITH_A_KEY[name])
    bundle = ctxdu("bundle", path, "--budget", budget)
    report = ctxdu("report", path, "--budget", budget, "--json")
    inspection = Inspection(Source(str(path)), choices=Choices(budget=budget))
    rows = with_masked_rows(inspection.fit(inspection.load())).items()
    shown = [text for row in rows for text in (row.text, row.item.text, row.item.label)]
    assert bundle.out
    assert not parts_of_the_key("\n".join([bundle.out, bundle.err, report.out, *shown]))
    if name in ("data.json", "request.json"):
        json.loads(bundle.out)
    if name != "request.json":
        assert recount(bundle.out) <= budget


def test_a_value_that_is_laid_out_apart_from_its_name_is_masked(ctxdu):
    path = write("agent.json", {"task": "Log in.", "input": {"password": "h@nter 2x9q"}})
    assert "2x9q" in ctxdu("bundle", path, "--no-redact").out
    assert "2x9q" not in ctxdu("bundle", path).out


def test_a_password_that_is_also_a_word_of_the_text_leaves_that_word_alone(ctxdu):
    path = write("notes.md", "Start postgres first.\n\nDB_PASSWORD=postgres\n")
    assert ctxdu("bundle", path).out == "Start postgres first.\n\nDB_PASSWORD=<redacted>\n"


def test_a_password_that_is_a_number_hides_nothing_else_and_spoils_no_other_mask(ctxdu):
    given = {"password": 48151623, "host": "db.internal", "db_password": "h@nter 2x9q"}
    bundle = ctxdu("bundle", write("agent.json", {"task": "Log in.", "input": given})).out
    assert "db.internal" in bundle
    assert "8151623" not in bundle and "2x9q" not in bundle
