"""Run one job from the command line: snapshot, job, freshness, write, report."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job
from surehand.session import Session, View
from surehand.workspace import journal
from surehand.workspace.control import Control
from surehand.workspace.interpreter import find_interpreter
from surehand.workspace.neighbours import WIDER_ROOT
from surehand.workspace.outcome import Outcome, Stop, counted
from surehand.workspace.settings import UserSettings
from surehand.workspace.shell import command_line
from surehand_server.cli import github, report
from surehand_server.cli.interrupts import interrupts
from surehand_server.cli.root import find_root, find_scope
from surehand_server.cli.terminal import Terminal, progress

# The jobs whose findings are their verdict. In any other job's answer they are information.
_JUDGED_BY_FINDINGS = ("review", "fix")


def run(job: Job, options: argparse.Namespace) -> int:
    root = Path.cwd()
    try:
        root = find_root(options.root)
        for notice in journal.recover(root):
            warn(notice)
        settings = user_settings(options)
        outcome = _perform(job, options, root, settings)
        if WIDER_ROOT in outcome.data and not options.root and not options.scope:
            python = find_interpreter(root, settings.python).executable  # the member's own
            root = Path(outcome.data[WIDER_ROOT])
            warn(f"Code outside this project may use it, so the job covers all of {root}.")
            outcome = _perform(job, options, root, replace(settings, python=str(python)))
    except Stop as stop:
        outcome = replace(stop.outcome, job=job.name)
    if options.json:
        print(json.dumps(outcome.to_json(), indent=2))
    elif options.format == "github":
        print(*github.commands(outcome, root), sep="\n")
    else:
        _show(outcome, options, root)
    return exit_status(outcome)


def exit_status(outcome: Outcome) -> int:
    if outcome.status == "failed":
        return 2
    faults = [finding for finding in outcome.findings if finding.severity != "note"]
    remain = bool(faults) and outcome.job in _JUDGED_BY_FINDINGS
    remain = remain or outcome.data.get("broke", False)
    return int(remain or outcome.status in ("question", "refused"))


def warn(message: str) -> None:
    Terminal(stderr=True).line(("surehand: ", "bold yellow"), message)


def user_settings(options: argparse.Namespace) -> UserSettings:
    """A path in `--python` is taken from the working directory, as the shell completed it."""
    python = options.python
    if python and Path(python).name != python and Path(python).exists():
        python = str(Path(python).absolute())
    given = (each.partition("=") for each in getattr(options, "env", None) or ())
    pairs = ((name, value if equals else os.getenv(name)) for name, equals, value in given)
    env = tuple((name, value) for name, value in pairs if name and value is not None)
    settings = UserSettings(python=python, env=env)
    return replace(settings, model=options.model or settings.model)


def _perform(job: Job, options: argparse.Namespace, root: Path, settings: UserSettings) -> Outcome:
    view = View(root, settings, {}, find_scope(root, options.scope), Path.cwd())
    for problem in view.snapshot().settings.problems:
        warn(problem)
    given = {each.key: getattr(options, each.name) for each in job.parameters}
    arguments = {key: value for key, value in given.items() if value not in (None, [])}
    # A stray `print` must not spoil the JSON.
    with contextlib.redirect_stdout(sys.stderr), progress(job.name) as on_progress:
        session = Session()
        control = Control(on_progress, interrupts.received, on_write=interrupts.hold)
        outcome = session.run(view, job.name, arguments, control)
        if options.dry_run or outcome.is_preview:
            return outcome
        return session.apply(view, outcome, control)


def _show(outcome: Outcome, options: argparse.Namespace, root: Path) -> None:
    terminal = Terminal(stderr=outcome.status == "failed")
    report.show(terminal, outcome.to_json(), root, partial(_command, outcome.job, options))
    if outcome.proposal:
        files = counted(len(outcome.proposal.changes), "file")
        if outcome.status == "changed":
            terminal.line((f"Wrote {files}. `surehand undo` takes the edit back.", "dim"))
        else:
            terminal.line((f"Dry run: {files} would change. Nothing was written.", "dim"))


def _command(name: str, options: argparse.Namespace, arguments: Mapping[str, Any]) -> str:
    """The command line that runs a job with these arguments, and the options given this time."""
    job = JOBS.get(name) or JOBS[options.job]  # an unclear request names no job
    positional: list[str] = []
    flags: list[str] = []
    for parameter in job.parameters:
        value = arguments.get(parameter.key)
        for item in value if isinstance(value, list) else [value] if value else []:
            if parameter.flag:
                flags += _flag(parameter.flag, item)
            else:
                positional.append(item)
    for option in ("root", "scope", "python", "model"):
        if value := getattr(options, option):
            flags += _flag(f"--{option}", value)
    for each in options.env or ():
        flags += _flag("--env", each)
    if options.dry_run and job.edits:
        flags.append("--dry-run")
    looks_like_flag = any(word.startswith("-") for word in positional)
    words = [*flags, "--", *positional] if looks_like_flag else [*positional, *flags]
    return command_line(["surehand", job.name, *words])


def _flag(flag: str, value: object) -> list[str]:
    if value is True:
        return [flag]
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
