"""Reads the work in hand from a log that a test wrote."""

from ctxdu.inspection import Source
from ctxdu.model.options import Options
from support.logs import ClaudeLog


def facts_of(path, **options):
    return Source(str(path)).load(Options(history=True, **options)).facts


def work_of(log, **options):
    return facts_of(log.save(), **options).work


def texts(statements):
    return [statement.text for statement in statements]


def turn(log, request, *edited, reply="That is done."):
    log.ask(request)
    for path in edited:
        log.read(path, "text")
        log.edit(path)
    log.say(reply)
    return log


def begun(request="Add retries to the uploader", reply="That is done."):
    return turn(ClaudeLog(), request, "upload.py", "retry.py", reply=reply)
