"""The settings that an editor gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from surehand.workspace.settings import UserSettings, unknown

_TEXTS = ("python", "model", "host")
_SWITCHES = ("diagnostics", "rename", "repair")
_AT_START_ONLY = ("trusted", "clientPrompts")
_FOR_THE_CLIENT = ("path", "server", "serverPath", "trace")


@dataclass(frozen=True)
class Options:
    user: UserSettings
    diagnostics: bool = True
    rename: bool = True
    repair: bool | None = None
    client_prompts: bool = False
    problems: tuple[str, ...] = ()

    @property
    def offers_repair(self) -> bool:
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
            **{key: valid[key] for key in _TEXTS if valid.get(key)},
        )
        return cls(
            user,
            client_prompts=valid.get("clientPrompts", False),
            problems=tuple(filter(None, problems.values())),
            **{key: valid[key] for key in _SWITCHES if key in valid},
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
    if key in _FOR_THE_CLIENT:
        return None
    return unknown("setting", key, (*_TEXTS, *_SWITCHES, *_AT_START_ONLY))
