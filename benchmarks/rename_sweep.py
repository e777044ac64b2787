"""Hundreds of renames for the price of a few test runs.

    python rename_sweep.py [--set open|further|held] [--sample N] [--only PROJECT] [--json [FILE]]

Every rename is asked of the untouched project. Those that are offered are applied together, and
the project's tests run. If one fails, halving finds the rename that broke it. Unlike rename.py,
this does not first check that the tests would notice each symbol, and it measures only Surehand.
"""

from __future__ import annotations

import collections
import dataclasses
import random
import time

import common
import corpus
from rename_sample import KINDS, restore, symbols
from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.lint.analyzer import Analyzer
from surehand.workspace.edits import FileChange
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

OUTCOMES = ("right", "refused", "BROKE")


def sample(project, size, seed):
    found = symbols(project)
    random.Random(seed).shuffle(found)
    return list(common.round_robin([s for s in found if s.kind == kind] for kind in KINDS))[:size]


def ask(analyzer, root, symbol):
    """(a row of the report, the changes that are offered)."""
    at = f"{symbol.file}:{symbol.position['line'] + 1}:{symbol.position['character'] + 1}"
    context = Context(Snapshot(root), UserSettings(python=analyzer.python), analyzer)
    started = time.process_time()
    outcome = run_job("rename", context, {"target": at, "newName": symbol.new_name})
    row = {
        "at": f"{symbol.project.name}/{at}",
        "symbol": symbol.name,
        "kind": symbol.kind,
        "outcome": "right" if outcome.proposal else "refused",
        "cpu": round(time.process_time() - started, 2),
        "said": outcome.summary,
        "doubts": [
            f"{each.path}:{each.line}: {each.source_line.strip()} -- {each.message}"
            for each in outcome.findings[:5]
        ],
    }
    return row, outcome.proposal.changes if outcome.proposal else ()


def tests_with(project, root, offers, *arguments):
    edits = collections.defaultdict(set)
    for _, changes in offers:
        for change in changes:
            edits[change.before] |= set(change.edits)
    try:
        for document, together in edits.items():
            (root / document.path).write_bytes(FileChange.edit(document, together).after.encode())
        return corpus.run_tests(project, root, "-x", *arguments, timeout=900)
    finally:
        restore(project, root, [root / document.path for document in edits])


def culprit(project, root, offers, failed):
    """The offer with which the failed test first fails, as more and more are applied."""
    base = corpus.baseline(project)
    if failed and (root / failed[0].partition("::")[0]).is_file() and "Zq" not in failed[0]:
        alone = dataclasses.replace(project, tests=(failed[0].partition("[")[0],))
        if tests_with(alone, root, [], *base["skip"])["ok"]:
            project = project if tests_with(alone, root, offers, *base["skip"])["ok"] else alone
    good, bad = 0, len(offers)
    while bad - good > 1:
        middle = (good + bad) // 2
        is_good = tests_with(project, root, offers[:middle], *base["skip"])["ok"]
        good, bad = (middle, bad) if is_good else (good, middle)
    return offers[bad - 1]


def sweep(project, size, seed):
    base = corpus.baseline(project)
    with corpus.workspace(project) as (root, env):
        analyzer = Analyzer(env["VIRTUAL_ENV"])
        answers = [ask(analyzer, root, symbol) for symbol in sample(project, size, seed)]
        offers = [(row, changes) for row, changes in answers if changes]
        while not (tests := tests_with(project, root, offers, *base["skip"]))["ok"]:
            offers.remove(offer := culprit(project, root, offers, tests["failed"]))
            offer[0].update(outcome="BROKE", test=tests["failed"][:1], error=tests["errors"])
        if tests["passed"] != base["passed"]:
            raise SystemExit(f"{project.name}: {tests['passed']} tests pass, not {base['passed']}")
    return [row for row, _ in answers]


def main():
    parser = common.parser(__doc__, sample=100, sample_help="renames a project", servers=False)
    parser.add_argument("--only", action="append", metavar="PROJECT")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rows, renames = [], []
    for project in corpus.projects(args.set):
        if project.tests and project.name in (args.only or [project.name]):
            common.progress(project.name)
            renames += (own := sweep(project, args.sample, args.seed))
            counts = collections.Counter(row["outcome"] for row in own)
            rows.append({"project": project.name, **{each: counts[each] for each in OUTCOMES}})
    totals = ", ".join(f"{sum(row[each] for row in rows)} {each}" for each in OUTCOMES)
    common.report(args, [rows], f"sweep[{args.set}]: {totals}", {"renames": renames})


if __name__ == "__main__":
    main()
