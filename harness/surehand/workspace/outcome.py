"""What a job returns, and the ways in which it can stop early."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from surehand.workspace.edits import FileChange
    from surehand.workspace.snapshot import FileVersion

FORMAT_VERSION = 1

Severity = Literal["error", "warning", "note"]
Status = Literal["changed", "proposed", "answered", "question", "refused", "failed"]


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    severity: Severity
    code: str
    message: str
    source_line: str
    fix: str = field(default="", compare=False)  # what to do about it, if that is known
    # In a notebook, `line` counts through all Python cells. These give the place as Jupyter does.
    cell: int | None = field(default=None, compare=False)
    cell_line: int | None = field(default=None, compare=False)

    @property
    def place(self) -> str:
        """`path:line`, or `path:cell 3:line` in a notebook."""
        line = f"cell {self.cell}:{self.cell_line}" if self.cell else self.line
        return f"{self.path}:{line}"


@dataclass(frozen=True)
class Check:
    """A check that really ran."""

    name: str
    passed: bool
    detail: str = ""


@dataclass(frozen=True)
class Unchecked:
    """A check that could not run, or a part of the project that it could not examine."""

    name: str
    reason: str


@dataclass(frozen=True)
class Choice:
    """One answer to a question. A job gives only the arguments that the answer changes."""

    label: str
    reason: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Proposal:
    """Changes that passed the gate. Only `surehand.gate` makes one."""

    changes: tuple[FileChange, ...]
    checks: tuple[Check, ...]
    inputs: Mapping[str, FileVersion]  # every file that the job looked at, as it was then
    verify: Callable[..., Iterable[Check | Unchecked]] | None  # the job's own checks
    unchecked: tuple[Unchecked, ...] = ()
    words: tuple[str, ...] = ()  # the names that it swaps, if it does nothing else
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Outcome:
    """A job that edits returns `proposed`. Only a front door turns that into `changed`."""

    status: Status
    summary: str
    proposal: Proposal | None = None
    findings: tuple[Finding, ...] = ()
    choices: tuple[Choice, ...] = ()
    checks: tuple[Check, ...] = ()
    job: str = ""
    model_calls: int = 0
    is_preview: bool = False  # the request itself asked for a dry run
    unchecked: tuple[Unchecked, ...] = ()
    data: Mapping[str, Any] = field(default_factory=dict)  # a job's typed answer, as JSON values
    draft: tuple[FileChange, ...] = ()  # the edit that a question asks about; it is never applied

    @classmethod
    def offering(
        cls, proposal: Proposal, summary: str, findings: Iterable[Finding] = ()
    ) -> Outcome:
        checks, unchecked = proposal.checks, proposal.unchecked
        if any(each.path.endswith(("pyproject.toml", "setup.cfg")) for each in proposal.changes):
            summary += "\nIf this changes an entry point, install the project again."
        return cls(
            "proposed", summary, proposal, tuple(findings), checks=checks, unchecked=unchecked
        )

    def stopped(self, stop: Stop) -> Outcome:
        """Return what becomes of this outcome when a later step, such as writing, stops."""
        return replace(stop.outcome, job=self.job, model_calls=self.model_calls)

    def to_json(self) -> dict[str, Any]:
        from surehand.workspace.edits import unified_diff  # late, since edits need findings

        changes = self.proposal.changes if self.proposal else self.draft
        return {
            "version": FORMAT_VERSION,
            "job": self.job,
            "status": self.status,
            "summary": self.summary,
            "files": [change.path for change in changes],
            "removed": [change.removed_path for change in changes if change.removed_path],
            "diff": unified_diff(changes),
            "proposal": self.proposal.id if self.proposal and self.status == "proposed" else None,
            "findings": [
                {key: value for key, value in asdict(finding).items() if value is not None}
                for finding in self.findings
            ],
            "choices": [choice.label for choice in self.choices],
            "answers": [
                {"reason": choice.reason, "arguments": dict(choice.arguments)}
                for choice in self.choices
            ],
            "checks": [asdict(check) for check in self.checks],
            "unchecked": [asdict(each) for each in self.unchecked],
            "data": dict(self.data),
            "model_calls": self.model_calls,
        }


class Stop(Exception):
    """Ends a job from any depth. The message gives the reason and the way out."""

    status: Status

    def __init__(
        self,
        summary: str,
        *,
        findings: Iterable[Finding] = (),
        choices: Iterable[Choice] = (),
        checks: Iterable[Check] = (),
        unchecked: Iterable[Unchecked] = (),
        data: Mapping[str, Any] | None = None,
        draft: Iterable[FileChange] = (),
    ) -> None:
        super().__init__(summary)
        self.outcome = Outcome(
            self.status,
            summary,
            findings=tuple(findings),
            choices=tuple(choices),
            checks=tuple(checks),
            unchecked=tuple(unchecked),
            data=data or {},
            draft=tuple(draft),
        )


class Refusal(Stop):
    """The job could run, but its result would be wrong, unsafe or unproved."""

    status = "refused"


class Question(Stop):
    """The user must choose before the job can go on."""

    status = "question"


class Failure(Stop):
    """The job could not run: bad usage, or something that it needs is missing."""

    status = "failed"


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 file`, `2 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
