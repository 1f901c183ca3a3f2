"""The context file, in its orchestrator and subagent forms."""

from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ctxdu.io.parsing import LocatedMap, parse_json
from ctxdu.model.context import (
    FULL,
    VERBOSITY_NAMES,
    Context,
    SummaryVerbosity,
    Tokenizer,
    level_named,
)
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Facts
from ctxdu.model.options import Options
from ctxdu.model.text import normal_key
from ctxdu.model.work import Quote, Work
from ctxdu.sources import load
from ctxdu.sources.context_file import agents
from ctxdu.sources.context_file.content import ContentReader, InlineReader
from ctxdu.sources.offer import Offer
from ctxdu.sources.settings import (
    COMPONENT_KEYS,
    FILE_NAMES,
    KEYS,
    ORCHESTRATOR_KEYS,
    SUBAGENT_KEYS,
    Fields,
    context_file_in,
)
from ctxdu.tokens import (
    ANY_MODEL_TOKENIZER,
    DEFAULT_TOKENIZER,
    TOKENIZER_NAMES,
    count_chars,
    tokenizer_named,
)

FORMAT_VERSION = 1
_TELLTALE_KEYS = frozenset({"skill_index", "working_memory"})


_FIRST_KEYS = ["version", "budget", "tokenizer", "verbosity"]


def open_offer(offer: Offer) -> Context | None:
    if offer.is_folder:
        path = context_file_in(offer.path)
        return load(path, offer.options) if path else None
    if offer.path.name in FILE_NAMES:
        if not isinstance(offer.data, dict):
            raise InputError(offer.name, "expected a map of keys such as budget and plan", 1)
        if not context_file_in(offer.base):
            return None  # It holds only a project's settings.
    elif not recognises(offer.data):
        return None
    if not isinstance(offer.data, LocatedMap) and offer.text.lstrip().startswith(("{", "`")):
        parse_json(offer.text, offer.name, unique_keys=True)
    return read(offer.data, offer.name, offer.base, offer.options)


def recognises(data: Any) -> bool:
    """Whether this is meant as a context file, even with a misspelt key."""
    if not isinstance(data, dict):
        return False
    keys = {normal_key(key) for key in data}
    near = [match for key in keys for match in get_close_matches(key, KEYS, n=1, cutoff=0.75)]
    # Many other kinds of file have a version and a project.
    telling = set(near) - {"version", "project"}
    if _TELLTALE_KEYS & telling:
        return True
    are_half_ours = len(near) * 2 >= len(keys)
    return bool(telling) and are_half_ours


def read(data: dict[str, Any], name: str, base: Path, options: Options) -> Context:
    if _is_version_1_trace(data):
        options = replace(options, tokenizer=options.tokenizer or earlier_tokenizer(data))
    return _context(ContentReader(Fields.of(data, name, KEYS), base), name, options)


def read_inline(data: dict[str, Any], name: str) -> Context:
    """For content that a program passed in. No file is read, whatever the content says."""
    options = Options(tokenizer=earlier_tokenizer(data))
    return _context(InlineReader(Fields.of(data, name, KEYS), Path()), name, options)


def _context(content: ContentReader, name: str, options: Options) -> Context:
    fields = content.fields
    if (fields.amount("version") or 0) > FORMAT_VERSION:
        raise fields.error("version", "this file is from a newer ctxdu; upgrade to open it")
    orchestrator = [key for key in ORCHESTRATOR_KEYS if key in fields.values]
    subagent = [key for key in SUBAGENT_KEYS if key in fields.values]
    if orchestrator and subagent:
        raise fields.error(subagent[0], f"is a subagent's key and cannot go with {orchestrator[0]}")
    if not orchestrator and not subagent:
        raise InputError(name, f"lists no component; add one of {', '.join(COMPONENT_KEYS)}")

    shares = fields.amounts("budgets", ORCHESTRATOR_KEYS if orchestrator else SUBAGENT_KEYS)
    tokenizer = tokenizer_named(fields.choice("tokenizer", TOKENIZER_NAMES) or DEFAULT_TOKENIZER)
    budget = fields.amount("budget")
    verbosity = fields.choice("verbosity", VERBOSITY_NAMES)
    if orchestrator:
        skills = list(content.skills())
        plan = list(content.plan())
        results = list(content.results())
        parts, facts = agents.orchestrator_parts(skills, plan, results, shares)
        listed = [part for part in parts if part.component.name in orchestrator]
        context = agents.context_of(name, listed, tokenizer, agents.ORCHESTRATOR_BUDGET)
        context = replace(context, facts=facts, verbosity=SummaryVerbosity.STANDARD)
    else:
        task = fields.text("task") or ""
        skill, skill_path = content.skill()
        parts = agents.subagent_parts(task, skill, list(content.inputs()), shares, skill_path)
        context = agents.context_of(name, parts, tokenizer, agents.SUBAGENT_BUDGET)
        context = replace(context, facts=Facts(work=Work(conversation=(Quote("request", task),))))
    return replace(
        context,
        tokenizer=options.tokenizer or tokenizer,
        budget=context.budget if budget is None else budget,
        verbosity=level_named(verbosity) if verbosity else context.verbosity,
        warnings=tuple(content.warnings),
    )


def _is_version_1_trace(data: dict[str, Any]) -> bool:
    """Such a trace is a context file, always in JSON and always with the same start."""
    is_json = not isinstance(data, LocatedMap)
    return is_json and list(data)[: len(_FIRST_KEYS)] == _FIRST_KEYS and data["verbosity"] == FULL


def earlier_tokenizer(call: dict[str, Any]) -> Tokenizer | None:
    """`conservative` once counted less, and today's count would cut text that was really sent.

    None if the call's tokenizer still counts as it did. Only earlier calls have a version.
    """
    if "version" in call and call.get("tokenizer") == ANY_MODEL_TOKENIZER:
        return Tokenizer(ANY_MODEL_TOKENIZER, _count_as_then, exact=False)
    return None


def _count_as_then(text: str) -> int:
    return max(count_chars(text), tokenizer_named("o200k_base").count(text))
