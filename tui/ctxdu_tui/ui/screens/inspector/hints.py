"""Which keys the bottom line names, the most useful first."""

from ctxdu.model import Context

LAST_HINTS = ("? help", "q quit")


def hints_for(context: Context) -> list[str]:
    return [*_main_hints(context), "/ filter", "s sort", "z undo", "y copy", *LAST_HINTS]


def _main_hints(context: Context) -> list[str]:
    if context.facts.review:
        reviewing = ["space tick", "a copy remedies", "E edit", "C client", "A patch"]
        return [*reviewing, "p preview", "o open", "e budget"]
    copying = ["c compact", f"b {context.bundle_name}"]
    if context.facts.transcript:
        return [*copying, "space pin", "[] timeline", "o open", "r receipt", "g group", "p preview"]
    if context.facts.timeline:
        return ["[] timeline", "{} landmarks", "p preview", f"b {context.bundle_name}", "o open"]
    return ["v verbosity", "p preview", "space pin", "d drop", *copying, "o open", "e budget"]
