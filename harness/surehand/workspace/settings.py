"""What the user sets, and the little that a project may set."""

from __future__ import annotations

import difflib
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

SETTINGS_VERSION = 1
NAME_CODES = ("undefined-name", "undefined-attribute", "undefined-import", "undefined-keyword")
_LISTS = ("exclude", "builtins", "disable")
_USER_ONLY = ("env", "host", "model", "python")


@dataclass(frozen=True)
class UserSettings:
    """From flags, the environment or the editor. Never from the project's files."""

    python: str | None = None
    model: str | None = field(default_factory=lambda: os.environ.get("SUREHAND_MODEL") or None)
    host: str | None = field(
        default_factory=lambda: os.getenv("SUREHAND_HOST") or os.getenv("OLLAMA_HOST") or None
    )
    trusted: bool = True
    env: tuple[tuple[str, str], ...] = ()  # variables for the project's code


@dataclass(frozen=True)
class ProjectSettings:
    """`[tool.surehand]`. A bad entry is left out and named in `problems`; the rest still hold."""

    exclude: tuple[str, ...] = ()
    builtins: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    pyproject: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    @lru_cache(maxsize=16)  # every keystroke asks
    def parse(cls, text: str) -> ProjectSettings:
        try:
            pyproject = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            return cls(problems=(f"pyproject.toml is not valid TOML: {error}.",))
        entries = table(pyproject, "tool", "surehand")
        problems = {key: _problem(key, value) for key, value in entries.items()}
        exclude, builtins, disable = (
            () if problems.get(key) else tuple(entries.get(key, ())) for key in _LISTS
        )
        messages = tuple(f"[tool.surehand]: {problem}" for problem in problems.values() if problem)
        return cls(exclude, builtins, disable, (*_misplaced(pyproject), *messages), pyproject)


@lru_cache(maxsize=64)
def parse_toml(text: str) -> Mapping[str, Any]:
    """Return the document, or an empty one if it is not valid."""
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def table(toml: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    """A nested table, or an empty one."""
    for key in keys:
        toml = inner if isinstance(inner := toml.get(key), dict) else {}
    return toml


def unknown(kind: str, word: str, known: Iterable[str]) -> str:
    """Name a misspelt word, with the one that was probably meant."""
    known = sorted(known)
    close = difflib.get_close_matches(word, known, n=1)
    hint = f"Did you mean `{close[0]}`?" if close else f"Known: {', '.join(known) or 'none'}."
    return f"Unknown {kind} `{word}`. {hint}"


def _misplaced(pyproject: Mapping[str, Any]) -> Iterator[str]:
    """Tables that were meant for us, and that would otherwise be passed over in silence."""
    for prefix in ((), ("tool",), ("tools",)):
        for key, value in table(pyproject, *prefix).items():
            name = ".".join((*prefix, key))
            if name == "tool.surehand":
                if not isinstance(value, dict):
                    yield "`tool.surehand` must be one table: [tool.surehand]."
            elif difflib.get_close_matches(key.lower(), ["surehand"], cutoff=0.85):
                yield f"[{name}] is not read. Did you mean [tool.surehand]?"


def _problem(key: str, value: object) -> str | None:
    if key == "version":
        return None if value == SETTINGS_VERSION else f"`version` must be {SETTINGS_VERSION}."
    if key in _USER_ONLY:
        return f"`{key}` is ignored: only you can set it, with a flag or in your editor."
    if key not in _LISTS:
        return unknown("setting", key, (*_LISTS, "version"))
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        return f"`{key}` must be a list of strings."
    if key == "disable":
        return next((unknown("kind", v, NAME_CODES) for v in value if v not in NAME_CODES), None)
    return None
