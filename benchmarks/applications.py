"""Fetch the pinned applications and make the venvs in which their tests run.

    python applications.py [--set open|held|unseen] [--check] [--json]

They are listed in applications.toml. Each is a `corpus.Project`, so `corpus.workspace`,
`corpus.run_tests` and `corpus.baseline` work on it. A set was tuned on after its first use, whose
figures are in docs/benchmarks.md.
"""

from __future__ import annotations

import dataclasses
import tomllib
from pathlib import Path

import corpus


@dataclasses.dataclass(frozen=True)
class Application(corpus.Project):
    manage: str | None = None  # Django's manage.py

    @classmethod
    def from_table(cls, table: dict) -> Application:
        def frozen(value):
            if isinstance(value, dict):
                return tuple(value.items())
            return tuple(value) if isinstance(value, list) else value

        return cls(**{key: frozen(value) for key, value in table.items()})


SETS = {
    name: [Application.from_table(table) for table in tables]
    for name, tables in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items()
}


def applications(set_name: str = "open") -> list[Application]:
    """A set's applications, fetched. "all" is every set."""
    names = SETS if set_name == "all" else [set_name]
    return [corpus.fetch(application) for name in names for application in SETS[name]]


def named(name: str) -> Application:
    return corpus.fetch(next(a for group in SETS.values() for a in group if a.name == name))


if __name__ == "__main__":
    corpus.describe(__doc__, SETS)
