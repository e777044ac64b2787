"""Which model a job would use, found without loading or asking one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from surehand.model.connection import discover, host_url
from surehand.workspace.outcome import Failure
from surehand.workspace.settings import UserSettings

DEFAULT_MODEL = "qwen2.5-coder:7b"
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
# What llama-server, vLLM and LM Studio give as the owner of a model that they run themselves.
_RUN_LOCALLY = ("llamacpp", "vllm", "organization_owner")


@dataclass(frozen=True)
class Status:
    host: str
    reachable: bool
    models: tuple[str, ...] = ()  # the ones that can chat and that run on that host
    model: str | None = None  # the one that is set, or else the one that would be picked
    problem: str | None = None  # what is missing, and the remedy
    digest: str | None = None  # of the model's weights
    is_ollama: bool = True  # False for an OpenAI-style server


def probe(settings: UserSettings, checkpoint: Callable[[], None] = lambda: None) -> Status:
    """Ask the server for its models. A fault is not raised, but told in `problem`."""
    url = settings.host or ""
    try:
        url = host_url(settings.host)
        server, listed = discover(url, checkpoint)
    except Failure as failure:
        return Status(url, False, model=settings.model, problem=str(failure))
    local = sorted(filter(_is_local_chat_model, listed), key=_preference)
    names = tuple(entry["name"] for entry in local)
    model = settings.model or next(iter(names), None)
    found = partial(Status, url, True, names, is_ollama=server.is_ollama)
    if not model:
        remedy = f"Get one with `ollama pull {DEFAULT_MODEL}`" if server.is_ollama else "Load one"
        return found(problem=f"{server} has no local chat model. {remedy}.")
    is_gateway = not server.is_ollama and local[1:] and local[0].get("owned_by") not in _RUN_LOCALLY
    if is_gateway and not settings.model:
        return found(
            problem=f"{server} may pass requests on to other hosts, so no model is picked for "
            f"you. Name one with SUREHAND_MODEL: {', '.join(names[:5])}."
        )
    for entry in listed:
        if entry["name"].lower() in (model.lower(), f"{model.lower()}:latest"):
            return found(model, digest=entry.get("digest"))
    answers_to_any_name = [entry.get("owned_by") for entry in listed] == ["llamacpp"]
    return found(model, None if _is_cloud(model) or answers_to_any_name else server.lacks(model))


def _is_cloud(name: str) -> bool:
    return name.lower().endswith((":cloud", "-cloud"))


def _is_local_chat_model(entry: dict[str, Any]) -> bool:
    if _is_cloud(entry["name"]) or entry.get("remote_host") or entry.get("remote_model"):
        return False
    if "completion" not in (entry.get("capabilities") or ["completion"]):
        return False
    described = f"{entry['name']} {(entry.get('details') or {}).get('family')}".lower()
    return not any(word in described for word in _CANNOT_CHAT)


def _preference(entry: dict[str, Any]) -> tuple[int, float]:
    ranks = (rank for rank, word in enumerate(_PREFERRED) if word in entry["name"].lower())
    return next(ranks, len(_PREFERRED)), abs((entry.get("size") or 0) - _COMFORTABLE_BYTES)
