"""Run one job from the command line."""

from __future__ import annotations

import argparse
import json
from dataclasses import replace
from pathlib import Path

from surehand.analysis.analyzer import Analyzer
from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.jobs.spec import Job
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot


def run(job: Job, options: argparse.Namespace) -> int:
    snapshot = Snapshot(
        options.root or Path.cwd(), scope=options.scope, working_directory=Path.cwd()
    )
    settings = UserSettings(python=options.python)
    settings = replace(settings, model=options.model or settings.model)
    given = {each.key: value for each in job.parameters if (value := getattr(options, each.name))}
    outcome = run_job(job.name, Context(snapshot, settings, Analyzer(settings.python)), given)
    if outcome.proposal and not options.dry_run:
        for change in outcome.proposal.changes:
            (snapshot.root / change.path).parent.mkdir(parents=True, exist_ok=True)
            (snapshot.root / change.path).write_bytes(change.after.encode())
        outcome = replace(outcome, status="changed")
    report = outcome.to_json()
    print(json.dumps(report, indent=2) if options.json else report["diff"] + outcome.summary)
    return 2 if outcome.status == "failed" else int(outcome.status in ("question", "refused"))
