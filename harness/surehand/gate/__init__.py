"""The one way from changes to a proposal. Whatever fails a check is never offered."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from surehand.context import Context
from surehand.gate.files import require_fresh, sound_workflows, stale_files, writable
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Check, Proposal, Refusal, Unchecked
from surehand.workspace.snapshot import Snapshot

__all__ = ["Rejected", "Verify", "is_current", "propose", "refresh", "require_fresh", "stale_files"]

# A job's own checks, given the project as it would be. They ask no model, and they can be
# pickled (a module's function, or a partial of one), so that they can run again later.
Verify = Callable[[Context, Snapshot], Iterable[Check | Unchecked]]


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
    inputs = dict(context.snapshot.inputs)
    return Proposal(changes, tuple(checks), inputs, verify, tuple(unchecked), words)


def is_current(snapshot: Snapshot, proposal: Proposal) -> bool:
    """Whether its checks still hold. Raises Refusal if the edit itself no longer fits."""
    require_fresh(snapshot, proposal.changes)
    return all(snapshot.stamp(path) == stamp for path, stamp in proposal.inputs.items())


def refresh(context: Context, proposal: Proposal) -> Proposal:
    """The proposal for a newer snapshot, checked again if any of its inputs has changed."""
    if is_current(context.snapshot, proposal):
        return proposal
    return propose(context, proposal.changes, proposal.verify, proposal.words)


def _checks(
    context: Context, changes: tuple[FileChange, ...], verify: Verify | None, words: tuple[str, ...]
) -> Iterator[Check | Unchecked]:
    from surehand.gate.audit import Audit  # late, since the server starts with every editor window

    yield writable(context.snapshot, changes)
    yield from Audit(context, changes, words).checks()
    yield from sound_workflows(changes)
    if verify:
        yield from verify(context, context.snapshot.with_changes(changes))
