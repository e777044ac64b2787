"""The one way from changes to a proposal. Whatever fails a check is never offered."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from surehand.context import Context
from surehand.workspace.document import is_python
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Check, Finding, Proposal, Refusal, Unchecked, counted
from surehand.workspace.snapshot import Snapshot, Unreadable

# A job's own checks, given the project as it would be. They ask no model, and they can be
# pickled (a module's function, or a partial of one), so that they can run again later.
Verify = Callable[[Context, Snapshot], Iterable[Check | Unchecked]]


_WORKFLOW = re.compile(r"(?:.*/)?\.github/workflows/.*\.ya?ml")
_UNSAFE_IN_CI = re.compile(
    r"\b(?:curl|wget)\b(?:.|\\\r?\n)*\|\s*(?:sudo\s+(?:-\S+\s+)*)?\S*sh\b"
    r"|sh\b.*[<$]\(\s*(?:curl|wget)|\b0\.0\.0\.0\b"
)


class Rejected(Refusal):
    def __init__(self, checks: list[Check]) -> None:
        self.check = checks[-1]
        super().__init__(
            f'No edit is offered, because the check "{self.check.name}" failed: '
            f"{self.check.detail}",
            checks=checks,
        )


def propose(
    context: Context,
    changes: Iterable[FileChange],
    verify: Verify | None = None,
    words: tuple[str, ...] = (),
) -> Proposal:
    """Run the checks in order, and raise Rejected at the first that fails.

    An edit that only swaps `words` can add findings only about those, which is quicker to check.
    """
    changes = tuple(change for change in changes if not change.is_empty)
    if not changes:
        raise Refusal("There is nothing to change.")
    checks, unchecked = [], []
    for check in _checks(context, changes, verify, words):
        context.control.checkpoint()
        if isinstance(check, Unchecked):
            unchecked.append(check)
            continue
        checks.append(check)
        if not check.passed:
            raise Rejected(checks)
    return Proposal(changes, tuple(checks), dict(context.snapshot.inputs), verify, tuple(unchecked))


def stale_files(snapshot: Snapshot, changes: Iterable[FileChange]) -> list[str]:
    """Files to edit that are no longer what was read, and files to create that now exist."""

    def is_fresh(change: FileChange) -> bool:
        if change.added_path and snapshot.exists(change.added_path):
            return False
        try:
            return (
                change.creates or snapshot.read_any(change.before.path).text == change.before.text
            )
        except Unreadable:
            return False

    return [change.path for change in changes if not is_fresh(change)]


def require_fresh(snapshot: Snapshot, changes: Iterable[FileChange]) -> None:
    if stale := stale_files(snapshot, changes):
        raise Refusal(
            f"{', '.join(stale)} changed after the job read it, so nothing was edited. "
            "Run the job again."
        )


def is_current(snapshot: Snapshot, proposal: Proposal) -> bool:
    """Whether its checks still hold. Raises Refusal if the edit itself no longer fits."""
    require_fresh(snapshot, proposal.changes)
    return all(snapshot.stamp(path) == stamp for path, stamp in proposal.inputs.items())


def refresh(context: Context, proposal: Proposal) -> Proposal:
    """The proposal for a newer snapshot, checked again if any of its inputs has changed."""
    if is_current(context.snapshot, proposal):
        return proposal
    return propose(context, proposal.changes, proposal.verify)


def _checks(
    context: Context, changes: tuple[FileChange, ...], verify: Verify | None, words: tuple[str, ...]
) -> Iterator[Check | Unchecked]:
    yield _writable(context.snapshot, changes)
    after = context.snapshot.with_changes(changes)
    if code := [change for change in changes if is_python(change.path) and not change.deletes]:
        added = _added_findings(context, after, code, words)
        broken = [finding for finding in added if finding.code in ("syntax-error", "unparsed")]
        yield _none_of("parses", broken, counted(len(code), "file"))
        yield _none_of("adds no finding", added, "compared before and after")
    for change in changes:
        if _WORKFLOW.fullmatch(change.path):
            yield _sound_workflow(change)
    if verify:
        yield from verify(context, after)


def _writable(snapshot: Snapshot, changes: tuple[FileChange, ...]) -> Check:
    name = "stays in scope"
    for change in changes:
        for path in (change.before.path, change.path):
            if not snapshot.in_scope(path):
                return Check(name, False, f"{path} is outside {snapshot.scope}.")
        if change.added_path and snapshot.exists(change.path):
            return Check(name, False, f"{change.path} exists already.")
        try:
            change.after.encode()
        except UnicodeEncodeError as error:
            text = error.object[error.start : error.end]
            detail = f"{change.path} is saved as {change.before.encoding}, which has no {text!r}."
            return Check("fits the file's encoding", False, detail)
    return Check(name, True, counted(len(changes), "file"))


def _sound_workflow(change: FileChange) -> Check:
    import yaml  # late, since the server starts with every editor window

    name = "is a sound workflow"
    try:
        yaml.safe_load(change.after.text)
    except yaml.YAMLError as error:
        return Check(name, False, f"{change.path} is not valid YAML: {error}")
    if unsafe := _UNSAFE_IN_CI.search(change.after.text):
        return Check(name, False, f"{change.path} holds `{unsafe[0]}`.")
    return Check(name, True, "valid YAML, no download piped to a shell, no 0.0.0.0")


def _added_findings(
    context: Context, after: Snapshot, changes: list[FileChange], words: tuple[str, ...]
) -> list[Finding]:
    """Old faults do not block an edit. They are counted, so a second one of a kind does."""

    def findings(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[Finding]:
        for path in paths:
            context.control.checkpoint()
            yield from context.analyzer.findings(snapshot, path, words)

    new = list(findings(after, (change.path for change in changes)))
    faulty = {finding.path for finding in new}
    old = findings(
        context.snapshot, (c.before.path for c in changes if c.path in faulty and not c.creates)
    )
    added = Counter(map(_kind, new)) - Counter(map(_kind, old))
    return [finding for finding in new if _kind(finding) in added]


def _kind(finding: Finding) -> tuple[str, str, str]:
    """The word at fault, not the message, whose hint may change with a harmless edit."""
    word = finding.source_line[finding.column - 1 : finding.end_column - 1]
    return finding.path, finding.code, word


def _none_of(name: str, faults: list[Finding], otherwise: str) -> Check:
    details = (f"{fault.path}:{fault.line}: {fault.message}" for fault in faults[:3])
    return Check(name, not faults, " ".join(details) or otherwise)
