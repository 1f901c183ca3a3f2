"""What is still of use in the summary that an earlier compaction wrote."""

import re

# A client wraps the summary in orders, which were for the agent of that moment.
_WRAPPER = re.compile(
    r"^(?:This session is being continued from|Another language model started to solve"
    r"|If you need specific details from before|(?:Please )?continue (?:the conversation|with the"
    r" last task)|Recent messages are preserved).*\n?|^</?summary>$",
    re.I | re.M,
)
_ANALYSIS = re.compile(
    r"^(?:Analysis:|<analysis>).*?(?:(?P<end>^Summary:|^</analysis>)|\Z)", re.S | re.M
)
_HEADING = re.compile(r"^(?=#{1,3} |\**\d+\. \**[A-Z][^\n]{0,50}:\**$)", re.M)
_OVERTAKEN_SECTION = re.compile(
    r"[\W\d]*(?:optional )?(?:pending|current (?:work|state)|next steps?|in progress|remaining"
    r"|all user messages|errors and fixes|problem solving|files and code)",
    re.I,
)


def useful_part(summary: str, *, is_stale: bool) -> str:
    text = _ANALYSIS.sub(lambda part: "" if part["end"] else part[0], _WRAPPER.sub("", summary))
    if is_stale:
        text = "".join(part for part in _HEADING.split(text) if not _OVERTAKEN_SECTION.match(part))
    return text.strip()
