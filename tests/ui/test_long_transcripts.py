"""While a long transcript's history is worked out again, its newest figures are shown first."""

import queue

import pytest

from ctxdu.inspection import Inspection, Source
from ctxdu.inspection.live import LiveInspection
from support import prose
from support.work import begun


@pytest.fixture
def followed(monkeypatch):
    monkeypatch.setattr("ctxdu.inspection.live._SLOW_LOAD_SECONDS", -1)
    monkeypatch.setattr("ctxdu.inspection.live._LONGEST_WAIT_TO_BE_DRAWN", 0)
    monkeypatch.setattr("ctxdu.inspection.watch.Watcher.start", lambda self: None)
    monkeypatch.setattr("ctxdu.inspection.watch.Watcher.stop", lambda self: None)
    log = begun()
    log.compact("Retries were added.")
    log.say("Ready.")
    published = queue.SimpleQueue()
    inspection, context = Inspection(Source(str(log.save()))).preload()
    live = LiveInspection(inspection, context, publish=published.put, crash=published.put)
    live.start()

    def snapshots():
        live.settled()
        return [published.get().fit for _ in range(published.qsize())]

    def after_saving():
        log.save()
        live.reload()
        return snapshots()

    snapshots()
    yield log, after_saving
    live.close()


def test_the_preview_has_the_new_sizes_and_keeps_the_requests_and_timeline(followed):
    log, after_saving = followed
    log.read("big.py", prose(200))
    preview, whole = after_saving()
    assert preview.used == whole.used
    assert preview.context.facts.work.quotes("request")[0].text == "Add retries to the uploader"
    calls = [len(one.context.facts.timeline.moments) for one in (preview, whole)]
    assert calls == [len(log.prompts) - 1, len(log.prompts)]


def test_there_is_no_preview_after_a_compaction_since_the_old_facts_are_wrong(followed):
    log, after_saving = followed
    log.compact("Again.")
    (whole,) = after_saving()
    assert whole.context.facts.transcript.compactions == 2
