"""Compares what ctxdu shows with what a request held, by the markers in each."""

import re


def marker(name):
    """A word that no client writes. The name is of letters, digits and hyphens."""
    word = f"MARK-{name}-END"
    assert markers_in(word) == {name}, f"{name!r} cannot be a marker's name"
    return word


def markers_in(text):
    return set(re.findall(r"MARK-([A-Za-z0-9-]+?)-END", text))


def markers_shown(context):
    """Those inside the total. What loads on demand is left out."""
    return markers_in("\n".join(item.text for item in context.items()))


def assert_same_markers(context, request, unlogged=(), where="the request"):
    """`unlogged` names markers that are sent, but that ctxdu has no way to know."""
    sent, shown = markers_in(request.text) - set(unlogged), markers_shown(context)
    assert sent, f"{where} holds no marker, so nothing was compared"
    assert shown == sent, (
        f"{where}: sent but not shown {sorted(sent - shown)}, shown but not sent {sorted(shown - sent)}"
    )


def assert_calls_match(driver, log, requests, unlogged=(), first=1, **options):
    """`requests` are the calls of this log, in order, from call number `first`."""
    assert requests
    for number, request in enumerate(requests, first):
        context = driver.context(log, at=number, **options)
        assert_same_markers(context, request, unlogged, where=f"call {number}")
        assert not context.warnings, f"call {number}: {context.warnings}"


def assert_review_matches(driver, request, unlogged=()):
    """`request` is the first of a session whose prompt has no marker."""
    review = driver.context(driver.project, client=driver.client)
    assert_same_markers(review, request, unlogged, where="the first request")
