"""The results of a run: what `--json` prints and `--save` keeps."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from surehand.workspace.outcome import Failure
from surehand_eval.scoreboard.judges.attempt import Verdict

BEST_RATING = 5
RATING_QUESTION = "Would a daily user get the same outcome?"

# Quoted, not measured. They are one person's judgement, so they share no table with our checks.
PUBLISHED = (
    'Yauhen Bichel, "Same jobs, same evening", scored nine jobs like the first nine here from 0 '
    "to 5, by the author's judgement and on the author's own project. An 8B model with a harness "
    "got 3, 5, 1, 5, 5, 2, 5, 4, 3, and after fixes 3, 5, 5, 5, 5, 5, 5, 4, 3. Hosted agents got "
    "5 on each. None of that was measured here, and it is not on the scale of these checks."
)


class Row(BaseModel):
    agent: str
    id: str
    project: str
    request: str
    passed: bool
    needs_model: bool
    needs_edit: bool
    seconds: float | None  # None where we did not run the agent
    model_calls: int | None  # None where we cannot know
    checks: list[Verdict]
    answer: str
    diff: str
    error: str = ""  # how the agent broke down, if it did
    rating: int | None = Field(default=None, ge=0, le=BEST_RATING)


class Skipped(BaseModel):
    id: str
    reason: str


class Results(BaseModel):
    version: Literal[1] = 1
    jobs: list[Row]
    skipped: list[Skipped] = []

    @classmethod
    def load(cls, file: Path) -> Results:
        try:
            return cls.model_validate_json(file.read_text("utf-8-sig", errors="replace"))
        except ValidationError as error:
            first = error.errors()[0]
            reason = " ".join([*map(str, first["loc"]), first["msg"]])
            raise Failure(f"{file} does not hold saved results: {reason}.") from None

    @classmethod
    def side_by_side(cls, files: Sequence[Path]) -> Results:
        """An agent that is in two files gets a column for each."""
        merged = cls(jobs=[])
        for file in files:
            results, taken = cls.load(file), merged.agents
            for row in results.jobs:
                row.agent += f" ({file})" if row.agent in taken else ""
            merged.jobs += results.jobs
            merged.skipped += [skip for skip in results.skipped if skip not in merged.skipped]
        return merged

    def save(self, file: Path) -> None:
        file.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(row.agent for row in self.jobs))

    def by_job(self) -> dict[str, dict[str, Row]]:
        table: dict[str, dict[str, Row]] = {}
        for row in self.jobs:
            table.setdefault(row.id, {})[row.agent] = row
        return table

    def score(self, agent: str) -> str:
        rows = [row for row in self.jobs if row.agent == agent]
        return f"{sum(row.passed for row in rows)} of {len(rows)}"

    def totals(self, agent: str) -> list[str]:
        """A line for the jobs that need no model, and one for those that do."""
        lines = []
        for needs_model, kind in ((False, "Model-free jobs"), (True, "Model jobs")):
            rows = [r for r in self.jobs if r.agent == agent and r.needs_model == needs_model]
            parts = [f"{sum(row.passed for row in rows)} of {len(rows)} passed"]
            if times := [row.seconds for row in rows if row.seconds is not None]:
                parts.append(f"median {statistics.median(times):.2f} s")
            if calls := [row.model_calls for row in rows if row.model_calls is not None]:
                parts.append(f"model calls: {sum(calls)}")
            lines += [f"{kind}: {', '.join(parts)}"] if rows else []
        return lines

    def skip_notes(self) -> list[str]:
        return [
            f"Skipped {', '.join(s.id for s in self.skipped if s.reason == reason)}: {reason}"
            for reason in dict.fromkeys(skip.reason for skip in self.skipped)
        ]
