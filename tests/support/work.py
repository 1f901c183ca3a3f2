"""Reads the work in hand from a log that a test wrote."""

from ctxdu.compaction.command import write_command
from ctxdu.compaction.gate import Wishes, gate_for
from ctxdu.fit import fit
from ctxdu.inspection import Inspection, Source
from ctxdu.model.context import Choices
from ctxdu.model.options import Options
from support.logs import ClaudeLog

OPTIONS = Options(history=True, rough=True)


def fitted(log, budget=None, pins=()):
    context = Source(str(log.save())).load(OPTIONS)
    return fit(context, Choices(budget=budget, pins=frozenset(pins)))


def line_of(log, pins=()):
    gate = gate_for(fitted(log, pins=pins), Wishes())
    return write_command(gate.preserve, gate.discard).line


def handoff_of(log, budget=None, pins=()):
    return Inspection(Source(""), OPTIONS).bundle(fitted(log, budget, pins)).text


def asked(request="Fix the parser", **common):
    log = ClaudeLog(**common)
    log.ask(request)
    return log


def facts_of(path, **options):
    return Source(str(path)).load(Options(history=True, **options)).facts


def work_of(log, **options):
    return facts_of(log.save(), **options).work


def texts(quotes):
    return [quote.text for quote in quotes]


def turn(log, request, *edited, reply="That is done."):
    log.ask(request)
    for path in edited:
        log.read(path, "text")
        log.edit(path)
    log.say(reply)
    return log


def begun(request="Add retries to the uploader", reply="That is done."):
    return turn(ClaudeLog(), request, "upload.py", "retry.py", reply=reply)
