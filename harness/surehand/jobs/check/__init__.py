"""Check a change that someone else made, and report only what it broke. It never edits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from surehand.context import Context
from surehand.gate.audit import Audit
from surehand.gate.matching import word_of
from surehand.jobs.check.change import Change, change_of
from surehand.jobs.check.git import versions_since
from surehand.jobs.check.invented import invented_names
from surehand.jobs.check.leftovers import Leftovers
from surehand.jobs.check.patch import versions_in
from surehand.jobs.check.remedies import with_fixes
from surehand.jobs.check.strings import stale_strings
from surehand.jobs.check.weakened import weakened_tests
from surehand.syntax.templates import may_be_template
from surehand.workspace.document import is_python
from surehand.workspace.neighbours import WIDER_ROOT, outside_users
from surehand.workspace.outcome import Check, Failure, Finding, Outcome, Unchecked, counted
from surehand.workspace.repository import top_folder

_MOST_PRECEDENTS = 20  # files to look in


def run(
    context: Context,
    since: str | None = None,
    patch: str | None = None,
    tests: bool = False,
    compare: bool = False,
) -> Outcome:
    if since is not None and patch is not None:
        raise Failure(
            "Give --since or --patch, not both. A patch is judged against the files as they are."
        )
    snapshot, revision = context.snapshot, "HEAD" if since is None else since
    context.control.progress("Reading the change")
    versions = versions_since(snapshot, revision) if patch is None else versions_in(snapshot, patch)
    change = change_of(snapshot, versions, is_applied=patch is None)
    subject = f"since {revision}" if patch is None else f"in {patch}"
    context = replace(context, snapshot=change.before)
    context.control.progress(f"Checking {counted(len(change.files), 'changed file')}")
    audit = Audit(context, change.files, is_foreign=True)
    verdicts, data = list(_static(audit, change)), {}
    if outside := next(outside_users(change.before, audit.interface.affected), None):
        reason = f"{outside[0]} may use `{outside[1]}`. Pass the repository as --root."
        verdicts.append(Unchecked("files outside the root", reason))
        data[WIDER_ROOT] = str(top_folder(snapshot.root))
    if change.files and (tests or compare):
        from surehand.jobs.check import running  # late, since the runner is slow to import

        after = change.before.with_changes(change.files)
        verdicts += running.run_tests(context, after, change.files) if tests else ()
        verdicts += running.compare_functions(context, after, change.files) if compare else ()
    outcome = _outcome(change, subject, verdicts)
    return replace(outcome, data={**outcome.data, **data})


def _static(audit: Audit, change: Change) -> Iterator[Check | Unchecked | Finding]:
    """Everything that can be told without running the project's code."""
    if unread := [reason for path, reason in change.unread.items() if is_python(path)]:
        yield Unchecked("files that cannot be read", " ".join(unread[:3]))
    if templates := [c.path for c in change.files if not c.deletes and may_be_template(c.path)]:
        reason = f"Their variables and attributes were not looked up: {', '.join(templates[:3])}."
        yield Unchecked("changed templates", reason)
    leftovers = Leftovers(audit)
    found = {(f.path, f.line, f.column): f for f in reversed(audit.all_findings())}
    for each in () if audit.syntax_errors else invented_names(audit):
        found.setdefault((each.path, each.line, each.column), each)
    lines = {place[:2] for place in found}
    stale = [*leftovers.findings(), *stale_strings(audit)]
    stale = [
        f for f in stale if (f.path, f.line) not in lines and not audit.before.is_excluded(f.path)
    ]
    found |= {(f.path, f.line, f.column): f for f in stale}
    findings = [
        replace(each, severity="error" if _is_sure(audit, each) else "warning")
        for each in with_fixes(audit, sorted(found.values()))
    ]
    is_broken = any(each.severity == "error" for each in findings)
    yield from findings
    yield from weakened_tests(audit.interface)
    for check in audit.checks():
        if isinstance(check, Unchecked) or check.passed:
            yield check
        elif is_broken:
            yield replace(check, detail="")  # the findings give the details
    if stale or (audit.interface.affected and not found):
        yield Check("leaves no known use behind", not stale)
    yield from leftovers.unchecked()


def _is_sure(audit: Audit, finding: Finding) -> bool:
    if finding in audit.rejections:
        return finding.severity == "error"
    return not _has_precedent(audit, finding)


def _has_precedent(audit: Audit, finding: Finding) -> bool:
    """Whether the old code read this attribute in the same way, as code does through a proxy."""
    word, analyzer = word_of(finding), audit.context.analyzer
    if finding.code != "undefined-attribute" or word in audit.interface.affected:
        return False
    paths = audit.old_model.texts.sources_holding(word)[:_MOST_PRECEDENTS]
    modules = audit.old_model.modules(paths)
    old = (each for m in modules for each in analyzer.findings(audit.before, m.path, [word]))
    return any(each.message == finding.message for each in old)


def _outcome(change: Change, subject: str, verdicts: list[Check | Unchecked | Finding]) -> Outcome:
    findings = sorted(each for each in verdicts if isinstance(each, Finding))
    checks = tuple(each for each in verdicts if isinstance(each, Check))
    unchecked = tuple(each for each in verdicts if isinstance(each, Unchecked))
    errors = [each for each in findings if each.severity == "error"]
    failed = [each for each in checks if not each.passed]
    summary = f"Checked {counted(len(change.files), 'changed file')} {subject}: "
    if errors:
        first = errors[0]
        summary += f"{counted(len(errors), 'thing')} broke. {first.place}: {first.message}"
    elif failed:
        summary += failed[0].detail
    elif not change.files and not unchecked:
        summary = f"Nothing has changed {subject}."
    else:
        summary += "found nothing broken." if checks else "none holds code that could be checked."
    if warnings := len(findings) - len(errors):
        summary += f" See also {counted(warnings, 'warning')}."
    if unchecked:
        summary += f" Not checked: {'; '.join(each.name for each in unchecked[:3])}."
    data = {"changed": [each.path for each in change.files], "broke": bool(errors or failed)}
    return Outcome(
        "answered", summary, findings=tuple(findings), checks=checks, unchecked=unchecked, data=data
    )
