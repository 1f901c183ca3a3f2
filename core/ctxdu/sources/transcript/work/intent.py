"""What a request is for, as far as its wording shows.

The wording is mostly English. What it does not recognise is a `remark`, which is judged by what
the agent did next.
"""

import re
from typing import Literal

from ctxdu.sources.transcript.work.prose import is_question, length_in_words, own_sentences

Intent = Literal["task", "go_ahead", "choice", "chore", "correction", "question", "remark"]

_LEAD = r"(?:(?:ok(?:ay)?|so|now|then|and|great|good|cool|thanks|next|first|please|pls|just)\W++)*"
_VERBS = (
    r"(?:add|address|align|analy[sz]e|audit|build|bump|change|check|clean|convert|create|debug"
    r"|carry out"
    r"|delete|design|document|draft|enable|enforce|explore|extract|find|fix|generate|implement"
    r"|improve|install|investigate|look|make|migrate|move|open|optimi[sz]e|plan|port|propose|reduce"
    r"|refactor|remove|rename|replace|research|resolve|review|rewrite|set up|split|start|support"
    r"|switch|tackle|test|turn|update|upgrade|work on|write|have a look)\b"
)
_TASK = re.compile(
    rf"^{_LEAD}{_VERBS}|\bplease {_VERBS}"
    r"|\b(?:can|could|would) (?:you|we) (?!tell|give|show|explain|ask|do |be |have|just|see"
    r"|know)\w+ \w"
    rf"|\b(?:let'?s|we should|(?:we|i) need to|(?:like|want|need)(?: to ask)? you to) {_VERBS}"
    r"|\bi (?:really )?(?:want|need) (?!to (?:see|know))|\bfocus on\b"
    r"|^(?:new|next|another) (?:feature|task|bug)",
    re.I,
)
_NEW_SUBJECT = re.compile(
    rf"{_LEAD}(?:never ?mind|forget (?:it|that|about)|scrap that|change of plan|unrelated"
    r"|(?:new|next|another|different) (?:feature|task|bug|topic))",
    re.I,
)
_GO_AHEAD = re.compile(
    rf"{_LEAD}(?:(?:yes|yep|yeah|yup|sure|go ahead|go for it|go with|do it|do that|do both|proceed"
    r"|approved?|lgtm|sounds good|looks good|agreed?|let'?s (?:do (?:it|that|this)|go(?! back))"
    r"|(?:move|go|continue)(?: on)? (?:on|to|with) (?:the )?(?:next|phase|step|stage))\b"
    r"|(?:y|go|ok|okay|ja|oui|sí|si|sim|dale|да|давай|好的?|可以|是的?|はい|네)\W*$"
    r"|(?:do|draft|apply|fix|implement|address) (?:the )?(?:(?:option )?#?\d|it\b|th[eo]se\b"
    r"|them\b"
    r"|all\W*$|everything|(?:recommended |suggested )?(?:changes|fixes)(?: recommended)?\W*$)"
    r"|let'?s \w+ th[eo]se\b)",
    re.I,
)
_CHOICE = re.compile(r"(?:option )?#?(?:[a-e]|\d)(?:(?:\W+|\s+and\s+)(?:[a-e]|\d))*\W*", re.I)
_CHORE = re.compile(
    rf"{_LEAD}(?:(?:go ahead and|can (?:you|we)|did you|let'?s) )?(?:git )?"
    r"(?:comm?it?|push|ship|merge|amend|rebase|pull|continue|keep going|carry on|try ag|retry"
    r"|resume"
    r"|(?:open|create|submit|make|raise) (?:a|an|the) (?:\w+ )?(?:pr|pull request|commit)"
    r"|(?:re-?)?run (?:the |all )?(?:tests|it)|check again|thank|excellent|perfect|nice)",
    re.I,
)
_CORRECTION = re.compile(
    rf"{_LEAD}(?:no|nope|nah?|not|but|also|actually|wait|stop|hmm+|oops|still|only|i mean|i meant"
    r"|don'?t|do not|never|always|keep|that'?s|it'?s (?:still|not)|it (?:still|does|is)"
    r"|this (?:is|one|does)"
    r"|are you sure|undo|revert|nein|non|нет)\b|不对|不是|いいえ"
    r"|.{0,80}\b(?:instead\W*$|(?:doesn'?t|does not|didn'?t) work|still (?:fail|broken|not))",
    re.I,
)
_QUESTION = re.compile(
    rf"{_LEAD}\W*(?:why|how|what|where|when|which|who|is|are|does|did|do (?:you|we|i))\b", re.I
)
_FINDINGS = re.compile(
    r"\b(?:fix|address|apply|implement|resolve|do|draft) (?:everything|them|th[eo]se|all\b"
    r"|(?:the |your )?(?:\w+ ){0,2}(?:findings|suggestions|recommendations|points|fixes|changes))",
    re.I,
)
_LONGEST_CHORE = 14  # In words. Chosen: a longer one usually asks for something more.
_LONGEST_GO_AHEAD = 40


def intent_of(request: str) -> Intent:
    said = own_sentences(request)[:8]
    words = " ".join(said)
    length = length_in_words(words)
    is_task = any(_TASK.search(sentence) for sentence in said)
    if _CHOICE.fullmatch(words):
        return "choice"
    if _NEW_SUBJECT.match(words) and is_task:
        return "task"
    if _CHORE.match(words) and length <= _LONGEST_CHORE and not any(map(_TASK.search, said[1:])):
        return "chore"
    if _GO_AHEAD.match(words) and length <= _LONGEST_GO_AHEAD and not is_question(said[0]):
        return "go_ahead"
    if _CORRECTION.match(words):
        return "correction"
    if is_task:
        return "task"
    if _QUESTION.match(words) or any(map(is_question, said)):
        return "question"
    return "remark"


def opens_with_task(request: str) -> bool:
    return _TASK.match(request) is not None and "?" not in request.partition("\n")[0]


def changes_subject(request: str) -> bool:
    return _NEW_SUBJECT.match(request) is not None


def asks_for_work(sentence: str) -> bool:
    return _TASK.search(sentence) is not None


def takes_up_findings(request: str) -> bool:
    """It asks for work on a list that only the agent's message holds."""
    return _FINDINGS.search(request[:300]) is not None
