"""Which model a job would use, found without loading or asking one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from surehand.model.connection import Api, call, host_url, missing_model
from surehand.workspace.outcome import Failure
from surehand.workspace.settings import UserSettings

DEFAULT_MODEL = "qwen2.5-coder:7b"
PROBE_SECONDS = 3
# With no model set, the first of these that is pulled; within a family, the nearest in size.
_PREFERRED = (
    DEFAULT_MODEL,
    "qwen2.5-coder",
    "qwen3",
    "coder",
    "llama3",
    "qwen",
    "gemma",
    "mistral",
)
_COMFORTABLE_BYTES = 5e9
_CANNOT_CHAT = ("embed", "bert", "rerank", "-base", ":base", "guard")


@dataclass(frozen=True)
class Status:
    host: str
    reachable: bool
    models: tuple[str, ...] = ()  # the ones that can chat and that run on that host
    model: str | None = None  # the one that is set, or else the one that would be picked
    problem: str | None = None  # what is missing, and the remedy
    digest: str | None = None  # of the model's weights


def probe(settings: UserSettings, checkpoint: Callable[[], None] = lambda: None) -> Status:
    """One quick request. A fault is not raised, but told in `problem`."""
    url = settings.host or ""
    try:
        url = host_url(settings.host)
        listed = call(url, Api.models, patience=PROBE_SECONDS, checkpoint=checkpoint)
    except Failure as failure:
        return Status(url, False, model=settings.model, problem=str(failure))
    local = sorted(filter(_is_local_chat_model, listed), key=_preference)
    names = tuple(entry["name"] for entry in local)
    model = settings.model or next(iter(names), None)
    if not model:
        remedy = f"Get one with `ollama pull {DEFAULT_MODEL}`."
        return Status(url, True, problem=f"Ollama at {url} has no local chat model. {remedy}")
    for entry in listed:
        if entry["name"].lower() in (model.lower(), f"{model.lower()}:latest"):
            return Status(url, True, names, model, digest=entry.get("digest"))
    return Status(url, True, names, model, None if _is_cloud(model) else missing_model(url, model))


def _is_cloud(name: str) -> bool:
    return name.lower().endswith((":cloud", "-cloud"))


def _is_local_chat_model(entry: dict[str, Any]) -> bool:
    if _is_cloud(entry["name"]) or entry.get("remote_host") or entry.get("remote_model"):
        return False
    described = f"{entry['name']} {(entry.get('details') or {}).get('family')}".lower()
    return not any(word in described for word in _CANNOT_CHAT)


def _preference(entry: dict[str, Any]) -> tuple[int, float]:
    ranks = (rank for rank, word in enumerate(_PREFERRED) if word in entry["name"].lower())
    return next(ranks, len(_PREFERRED)), abs((entry.get("size") or 0) - _COMFORTABLE_BYTES)
