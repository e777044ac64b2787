"""All that decides a campaign's result, fixed and digested before the first trial."""

from __future__ import annotations

import hashlib
import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from typing import Any

from pydantic import BaseModel, ConfigDict

from surehand.jobs.repair import prompts

# The modules that judge a reply. A change to one of them makes a different experiment.
_JUDGES = ("change", "cleaning", "cycle", "guards", "kinds", "layout", "lexicon", "prose", "roles")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Family(Record):
    name: str
    tempts: str
    instruction: str
    source: str
    draft: str


class Gate(Record):
    families: int = 6
    pairs: int = 12


@dataclass(frozen=True)
class Slot:
    """One planned trial."""

    number: int
    family: Family
    style: str


class Protocol(Record):
    model: str
    model_digest: str | None
    families: tuple[Family, ...]
    styles: dict[str, str]
    prompts: dict[str, str]
    guards_digest: str
    repetitions: int = 5
    rewrite_temperature: float = 0.35
    rewrite_tokens: int = 160
    retries: int = 4
    most_failed_percent: int = 15
    gate: Gate = Gate()

    @classmethod
    def current(cls, model: str, model_digest: str | None) -> Protocol:
        corpus = resources.files(__package__).joinpath("corpus.toml").read_text("utf-8")
        repair = resources.files("surehand.jobs.repair")
        wording = {
            "system": prompts.SYSTEM,
            "diagnose": prompts.DIAGNOSE,
            "replace": prompts.REPLACE,
            "verify": prompts.VERIFY,
        }
        return cls(
            model=model,
            model_digest=model_digest,
            prompts=wording | {str(kind): remedy for kind, remedy in prompts.REMEDIES.items()},
            guards_digest=digest([(repair / f"{name}.py").read_text("utf-8") for name in _JUDGES]),
            **tomllib.loads(corpus),
        )

    @property
    def digest(self) -> str:
        return digest(self.model_dump(mode="json"))

    @property
    def size(self) -> int:
        return len(self.families) * len(self.styles) * self.repetitions

    @property
    def most_failures(self) -> int:
        return self.size * self.most_failed_percent // 100

    def slots(self) -> Iterator[Slot]:
        cells = [(family, style) for family in self.families for style in sorted(self.styles)]
        for index in range(self.size):
            yield Slot(index + 1, *cells[index // self.repetitions])

    def differences(self, other: Protocol) -> list[str]:
        return [name for name, value in self if value != getattr(other, name)]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
