"""The model that Claude Code would start with, on which the size of its listing depends."""

from ctxdu.clients.claude_code.settings import chosen_model
from ctxdu.clients.models import LONG_WINDOW, STANDARD_WINDOW, window_for_model
from ctxdu.clients.settings import Settings, is_on
from ctxdu.clients.startup.site import Site
from ctxdu.io.values import text
from ctxdu.model.review import AssumedModel

_LONG_SUFFIX = "[1m]"
_FAMILY_OF = {"default": "opus", "best": "opus", "opusplan": "sonnet"}
# A model of the generation that each alias stands for, to look up in the table of models.
_MODEL_OF = {"opus": "claude-opus-5", "sonnet": "claude-sonnet-5", "haiku": "claude-haiku-4-5"}


def assumed_model(site: Site, settings: Settings) -> AssumedModel:
    variables = settings["env"]
    chosen = chosen_model(settings)
    model = _without_alias(chosen or "default", variables)
    # A gateway's own name for a model tells nothing, and must not fail a check.
    window = window_for_model(model) or LONG_WINDOW
    if is_on(variables.get("CLAUDE_CODE_DISABLE_1M_CONTEXT")):
        window = min(window, STANDARD_WINDOW)
    return AssumedModel(chosen=chosen, model=model, window=site.window or window)


def _without_alias(chosen: str, variables: Settings) -> str:
    alias, suffix, _ = chosen.strip().lower().partition(_LONG_SUFFIX)
    family = _FAMILY_OF.get(alias, alias)
    if family not in _MODEL_OF:
        return chosen
    pinned = text(variables.get(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL"))
    return (pinned or _MODEL_OF[family]) + suffix
