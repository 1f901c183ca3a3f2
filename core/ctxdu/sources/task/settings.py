"""Roles, and the settings for task bundles."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.yaml_data import parse_yaml
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.options import Options
from ctxdu.sources.settings import Fields

# Each kind of role, the pattern that an agent's name matches, and its default budget in tokens.
_ROLES = (
    ("orchestrator", r"orchestrat|coordinat", 2000),
    ("verifier", r"verif|check|review|audit|complian|validat|test|^qa$", 5000),
    ("implementer", r"implement|develop|coder|build|fix", 8000),
)
_CONFIG_KEYS = ("max_tokens_per_task", "progress_history", "prune_completed_tasks")
REQUEST_KEYS = ("task_id", "work_folder", "target_agent", "config")


@dataclass(frozen=True)
class AgentRole:
    kind: str
    name: str
    budget: int


@dataclass(frozen=True)
class BundleConfig:
    max_tokens_per_task: int | None = None
    progress_history: int = 10
    prune_completed_tasks: bool = True

    def overlaid(self, fields: Fields) -> "BundleConfig":
        given: dict[str, Any] = {
            "max_tokens_per_task": fields.amount("max_tokens_per_task"),
            "progress_history": fields.amount("progress_history"),
            "prune_completed_tasks": fields.flag("prune_completed_tasks"),
        }
        return replace(self, **{key: value for key, value in given.items() if value is not None})


def role_named(name: str | None) -> AgentRole:
    spelled = (name or "implementer").strip().removeprefix("@")
    for kind, pattern, budget in _ROLES:
        if re.search(pattern, spelled, re.I):
            return AgentRole(kind=kind, name=spelled, budget=budget)
    known = "implementer, verifier, orchestrator, or an agent's name such as @alignment-checker"
    raise CtxduError(f"unknown role {name!r}; expected {known}")


def config_for(root: Path, request: Fields | None, options: Options) -> BundleConfig:
    """The project's, then a request's, then the flags'. Other tools own the rest of that file."""
    config = BundleConfig()
    path = root / ".work" / "config.yaml"
    if files.is_file(path):
        data = parse_yaml(files.read_text(path), path)
        if not isinstance(data, dict | None):
            raise InputError(path, "expected a map with a context key", 1)
        config = config.overlaid(Fields.of(data or {}, path, None).section("context", None))
    if request:
        config = config.overlaid(request.section("config", _CONFIG_KEYS))
    flags = {
        "progress_history": options.progress_history,
        "prune_completed_tasks": options.prune_completed,
    }
    return config.overlaid(Fields("", flags, {}))
