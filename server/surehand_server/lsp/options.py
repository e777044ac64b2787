"""The settings that an editor gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from surehand.jobs.registry.spec import camel_case
from surehand.workspace.settings import UserSettings, unknown

_TEXTS = ("python", "model", "host")
_SWITCHES = {
    camel_case(field): field
    for field in ("diagnostics", "rename", "references", "rename_files", "repair")
}
_AT_START_ONLY = ("trusted", "clientPrompts")
_FOR_THE_CLIENT = ("path", "server", "serverPath", "trace")


@dataclass(frozen=True)
class Options:
    user: UserSettings
    diagnostics: bool = True
    rename: bool = True
    references: bool = True
    rename_files: bool = True
    repair: bool | None = None
    client_prompts: bool = False
    problems: tuple[str, ...] = ()

    @property
    def offers_model_edits(self) -> bool:
        """Whether the lightbulb lists the jobs in which a model rewrites existing text."""
        return bool(self.user.model) if self.repair is None else self.repair

    @classmethod
    def read(cls, initial: object, configured: object = None) -> Options:
        """The `surehand` section overrides the initialization options. Null overrides nothing."""
        later = {k: v for k, v in _section(configured).items() if k not in _AT_START_ONLY}
        given = _section(initial) | later
        problems = {key: _problem(key, value) for key, value in given.items()}
        valid = {key: value for key, value in given.items() if not problems[key]}
        user = replace(
            UserSettings(trusted=given.get("trusted", True) is True),
            env=tuple(dict(valid.get("env", ())).items()),
            **{key: valid[key] for key in _TEXTS if valid.get(key)},
        )
        return cls(
            user,
            client_prompts=valid.get("clientPrompts", False),
            problems=tuple(filter(None, problems.values())),
            **{field: valid[key] for key, field in _SWITCHES.items() if key in valid},
        )


def _section(settings: object) -> dict[str, Any]:
    if not isinstance(settings, Mapping):
        return {}
    if "surehand" in settings:
        return _section(settings["surehand"])
    return {key: value for key, value in settings.items() if value is not None}


def _problem(key: str, value: object) -> str | None:
    if key in _TEXTS:
        return None if isinstance(value, str) else f"The setting `{key}` must be a string."
    if key in _SWITCHES or key in _AT_START_ONLY:
        return None if isinstance(value, bool) else f"The setting `{key}` must be true or false."
    if key == "env":
        pairs = value.items() if isinstance(value, dict) else None
        if value == [] or (pairs is not None and all(_is_variable(*each) for each in pairs)):
            return None  # Lua has one kind of table, and sends an empty one as a list
        return "The setting `env` must map the names of variables to strings."
    if key in _FOR_THE_CLIENT:
        return None
    return unknown("setting", key, ("env", *_TEXTS, *_SWITCHES, *_AT_START_ONLY))


def _is_variable(name: str, value: object) -> bool:
    return isinstance(value, str) and bool(name) and "=" not in name and "\0" not in name + value
