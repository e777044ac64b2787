"""What a child found around the module under test, once the project's tests were set up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Field:
    name: str
    kind: str  # an annotation, or the qualified name of a related model
    is_required: bool


@dataclass(frozen=True)
class Model:
    """A database model."""

    library: Literal["django", "sqlalchemy"]
    classes: tuple[str, ...]  # the qualified names of itself and its ancestors
    fields: tuple[Field, ...]
    admin: tuple[str, ...] = ()  # the same for its class in Django's admin site

    @property
    def name(self) -> str:
        return self.classes[0].rpartition(".")[2]


@dataclass(frozen=True)
class Surroundings:
    # The source of each fixture, by name. It is "" for those of pytest and its plug-ins.
    fixtures: Mapping[str, str] = field(default_factory=dict)
    models: tuple[Model, ...] = ()
    applications: tuple[tuple[str, str], ...] = ()  # the module and name of each Flask object
    libraries: tuple[str, ...] = ()  # the web frameworks that are loaded

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Surroundings:
        models = (
            Model(
                each["library"],
                tuple(each["classes"]),
                tuple(Field(**f) for f in each["fields"]),
                tuple(each.get("admin", ())),
            )
            for each in data["models"]
        )
        applications = tuple((module, name) for module, name in data["applications"])
        return cls(data["fixtures"], tuple(models), applications, tuple(data["libraries"]))
