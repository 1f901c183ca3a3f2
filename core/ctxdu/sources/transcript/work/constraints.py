"""The user's standing rules: found by their wording, and kept until they are lifted."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ctxdu.model.work import Statement
from ctxdu.sources.transcript.work.prose import is_question, key_words, own_sentences
from ctxdu.sources.transcript.work.turns import Turn

_CLAUSE = r"(?:^|[,;:—(]\s*|\s-\s|\b(?:but|and|please|just|so) )(?:also |please )*"
_CLAUSE += r"(?:(?:you|we) (?=must|should))?"
_FORBIDS = re.compile(
    rf"{_CLAUSE}(?:don['\u2019]?t(?: ever)?|do not|never(?! ?mind)|avoid|must(?: not|n't| never)"
    r"|should(?: not|n't| never)|stop(?= \w+ing)|i (?:don'?t|do not|never) want(?: you)?(?: to)?"
    r"|no(?= (?:new|more|extra|breaking) ))\s+(?!worry|know|think|see|understand|care|need|have"
    r"|work\b(?! on| in)|match|appear|exist|compile|look\b(?! at)|fit\b|matter"
    r"|get|mind|remember|seem|bother|hesitate|really|like|be\b|\w+ed\b)(?P<what>.+)",
    re.I,
)
_REQUIRES = re.compile(
    rf"{_CLAUSE}(?:always(?! \w+(?:[^s]s|ed)\b)|from now on,?|going forward,?|only (?:use|touch"
    r"|edit)"
    r"|use only|stick (?:to|with)|(?:i'd like to )?keep(?! going| working| on| it up| \w+ing\b)"
    r"|preserve"
    r"|i (?:actually |would )?prefer|remember to|(?:every|all) [\w ]{1,30} must"
    r"|leave(?= .+ (?:alone|untouched|as is)))\s+(?P<what>.+)"
    r"|\bmust (?:stay|remain|keep|not|never)\b",
    re.I,
)
_OTHER_LANGUAGES = re.compile(
    r"^(?:por favor,? |bitte )?(?:nunca|jamás|siempre|sempre|niemals|immer|toujours|никогда|всегда"
    r"|no (?:hagas|uses|toques|cambies|modifiques|subas)|não (?:faça|use|altere|mude)"
    r"|ne \w+ (?:pas|jamais)|nicht \w+en|не \w+(?:й|йте))\b"
    r"|不要|禁止|永远不|始终|ないで(?:ください)?[。！]?$|하지 ?마",
    re.I,
)
_FOR_A_MOMENT = re.compile(
    r"\b(?:yet|for now|this time|right now|just (?:tell|explain|answer|show))\b"
    r"|(?:n.?t|not) (?:make (?:any )?(?:code )?(?:changes|edits)|implement|start|code\b|do (?:it"
    r"|that)"
    r"|forget|write (?:any )?code|(?:change|edit|modify|touch|fix) (?:anything|(?:any )?(?:files"
    r"|code)))",
    re.I,
)
_HEDGED = re.compile(
    r"\bin that case\b|(?:n.?t|not) (?:really )?matter\b|^(?:maybe|perhaps)\b", re.I
)
# Only a named tool or model: "use blue instead" is an edit to make, and no way of working.
_SUBSTITUTES = re.compile(r"\b(?:with|[Uu]se|using) [A-Z][\w.-]*(?: [\w.-]+)? instead\b")
_FOR_GOOD = re.compile(r"\b(?:never|always|ever|from now on|going forward)\b", re.I)
_NEEDS_LEAVE = re.compile(r"\b(?:unless|without (?:my |asking|permission|approval))", re.I)
_PERMITS = re.compile(
    r"\b(?:you (?:can|may)|feel free|(?:fine|ok|okay|allowed) (?:to|now)|no longer|any ?more"
    r"|no need to|forget (?:about|what|the)|ignore (?:what|my|the rule)|after all|go ahead and)\b",
    re.I,
)
_REVERSES = re.compile(r"\b(?:remove|drop|delete|break|change|replace|stop|don'?t|instead)\b", re.I)
_END_OF_SUBJECT = re.compile(r"[;(—]|\b(?:until|unless|without|because|yet|for now|but)\b")
_ORDERED = re.compile(
    r"(?:^|, |\b(?:and|then|now|ok|okay|please|let's|can you|can we) )(?=(\w+))", re.I
)
_ANY_ACT = key_words("use make add change touch edit modify create run")
_LONGEST = 300  # Chosen: a longer sentence is an argument, not a rule.
_MOST = 40  # Chosen: far more than any real transcript has, and it bounds the work.


class _Rule(NamedTuple):
    statement: Statement
    forbids: bool
    verb: set[str]
    subject: set[str]


def constraints_in(turns: Sequence[Turn]) -> tuple[Statement, ...]:
    rules: list[_Rule] = []
    for turn in turns:
        if turn.request is None:
            continue
        if turn.intent in ("task", "go_ahead", "choice") or turn.edited:
            rules = [rule for rule in rules if not _is_passing(rule.statement.text)]
        said = own_sentences(turn.words)
        for sentence in said if rules else ():
            words = key_words(sentence)
            rules = [rule for rule in rules if not _lifts(sentence, words, rule)]
        new = [_rule(turn.request.stating(sentence)) for sentence in said if _is_rule(sentence)]
        rules = [*rules, *new][-_MOST:]
    return tuple({rule.statement.text: rule.statement for rule in rules}.values())


def _is_rule(sentence: str) -> bool:
    if len(sentence) > _LONGEST or is_question(sentence) or _PERMITS.search(sentence):
        return False
    if _HEDGED.search(sentence):
        return False
    unquoted = re.sub(r'"[^"]*"|“[^“”]*”|`[^`]*`', "it", sentence)
    forms = (_FORBIDS, _REQUIRES, _SUBSTITUTES, _OTHER_LANGUAGES)
    return any(form.search(unquoted) for form in forms)


def _rule(statement: Statement) -> _Rule:
    forbidden = _FORBIDS.search(statement.text)
    found = forbidden or _REQUIRES.search(statement.text)
    what = (found["what"] if found else None) or statement.text
    what = _END_OF_SUBJECT.split(what)[0]
    return _Rule(
        statement=statement,
        forbids=forbidden is not None,
        verb=key_words(what.partition(" ")[0]),
        subject=key_words(what),
    )


def _is_passing(rule: str) -> bool:
    """A rule such as "don't change anything yet" ends when the next piece of work is asked for."""
    return bool(_FOR_A_MOMENT.search(rule)) and not _FOR_GOOD.search(rule)


def _lifts(sentence: str, words: set[str], rule: _Rule) -> bool:
    shared = words & rule.subject
    if not shared:
        return False
    if _SUBSTITUTES.search(sentence) and _SUBSTITUTES.search(rule.statement.text):
        return bool(shared - key_words("with instead"))
    if _PERMITS.search(sentence):
        names_the_act = rule.forbids and bool(shared & rule.verb - _ANY_ACT)
        return names_the_act or len(shared) * 2 > len(rule.subject)
    if _NEEDS_LEAVE.search(rule.statement.text):
        return False
    if not rule.forbids:
        return bool(_REVERSES.search(sentence)) and shared == rule.subject
    if _FOR_GOOD.search(rule.statement.text):
        return False  # An order to do it once is an exception, not a change of rule.
    if not any(key_words(word) == rule.verb for word in _ORDERED.findall(sentence)):
        return False
    is_bare = shared == rule.verb and len(words) <= 3 and len(rule.subject) <= 3
    return not _FORBIDS.search(sentence) and (shared == rule.subject or is_bare)
