"""`surehand scoreboard`: run the jobs, or export, score, show and rate them."""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path

from surehand.model.status import probe
from surehand.workspace.outcome import Failure, counted
from surehand.workspace.settings import UserSettings, unknown
from surehand_eval.scoreboard import exchange, trial, views
from surehand_eval.scoreboard.agents import TIMEOUT_SECONDS, Agent, BareModel, Command, Surehand
from surehand_eval.scoreboard.results import BEST_RATING, RATING_QUESTION, Results, Skipped
from surehand_eval.scoreboard.tasks import TASKS, Task
from surehand_server.cli.terminal import Terminal


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv, argparse.Namespace(**_DEFAULTS))
    try:
        for file in filter(None, (options.save, options.html)):
            if file.is_dir() or not file.parent.is_dir():  # better now than after an hour's run
                raise Failure(f"Cannot write {file}: name a file in a folder that exists.")
        status: int = options.action(options)
    except (Failure, OSError) as error:
        print(f"surehand scoreboard: {error}", file=sys.stderr)
        return 2
    return status


def find_model(name: str | None, wanted: bool = True) -> tuple[str | None, str]:
    """The model to use, or else the reason why there is none."""
    if not wanted:
        return None, "--no-model was given."
    status = probe(UserSettings(model=name) if name else UserSettings())
    return (None, status.problem) if status.problem else (status.model, "")


def _run(options: argparse.Namespace) -> int:
    tasks = _chosen(options)
    if options.agent is not None:
        agent: Agent = Command(options.agent, options.name, options.timeout)
        model, reason = find_model(options.model, False) if options.no_model else (None, "")
    else:
        model, reason = find_model(options.model, not options.no_model)
        name = options.name or (f"Surehand with {model}" if model else "Surehand")
        agent = Surehand(model, options.timeout, name=name)
    agents = [agent]
    if options.baseline:
        if not model:
            raise Failure(f"--baseline needs a model. {reason}")
        agents.append(BareModel(model, options.timeout))
    skipped = [task for task in tasks if task.needs_model and reason]
    rows = [trial.run(each, task)[0] for each in agents for task in tasks if task not in skipped]
    results = Results(jobs=rows, skipped=[Skipped(id=t.id, reason=reason) for t in skipped])
    _present(results, options)
    return int(not all(row.passed for row in rows if row.agent == agent.name))


def _export(options: argparse.Namespace) -> int:
    tasks = _chosen(options)
    exchange.export(options.folder, tasks)
    print(f"Wrote {counted(len(tasks), 'job')}. {options.folder / 'README.md'} says what to do.")
    return 0


def _score(options: argparse.Namespace) -> int:
    results = exchange.score(options.folder, options.name or options.folder.resolve().name)
    _present(results, options)
    return int(not all(row.passed for row in results.jobs))


def _show(options: argparse.Namespace) -> int:
    _present(Results.side_by_side(options.files), options)
    return 0


def _rate(options: argparse.Namespace) -> int:
    results = Results.load(options.file)
    agent = options.name or next(iter(results.agents), "")
    rows = {row.id: row for row in results.jobs if row.agent == agent}
    if not rows:
        raise Failure(unknown("agent", agent, results.agents))
    for job, _, rating in (each.partition("=") for each in options.ratings):
        if job not in rows:
            raise Failure(unknown("job", job, rows))
        if rating not in map(str, range(BEST_RATING + 1)):
            raise Failure(f"Rate a job from 0 to {BEST_RATING}, as in `{job}=4`.")
        rows[job].rating = int(rating)
    results.save(options.file)
    _present(results, options)
    return 0


def _chosen(options: argparse.Namespace) -> list[Task]:
    known = {*TASKS, *(task.project for task in TASKS.values())}
    for name in set(options.only or ()) - known:
        raise Failure(unknown("job or project", name, known))
    return [t for t in TASKS.values() if not options.only or {t.id, t.project} & {*options.only}]


def _present(results: Results, options: argparse.Namespace) -> None:
    if options.save:
        results.save(options.save)
    if options.html:
        options.html.write_text(views.html(results), encoding="utf-8")
    if options.json:
        print(json.dumps(results.model_dump(), indent=2))
    else:
        views.show(Terminal(), results)


# Shared options have no default of their own, so they may stand before or after the action.
_DEFAULTS = {"json": False, "html": None, "save": None, "name": None, "only": None}


def _parser() -> argparse.ArgumentParser:
    output, choice = (
        argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS) for _ in "12"
    )
    output.add_argument("--json", action="store_true", help="print the results as JSON")
    output.add_argument("--html", type=Path, metavar="FILE", help="write each diff and check")
    output.add_argument("--save", type=Path, metavar="FILE", help="keep the results for `show`")
    output.add_argument("--name", help="the agent's name in the results")
    choice.add_argument("--only", action="append", metavar="ID", help="a job, or a project's jobs")

    parser = argparse.ArgumentParser(
        prog="surehand scoreboard",
        description="Give an agent the daily jobs in plain words, and check what it leaves.",
        parents=[output, choice],
    )
    parser.set_defaults(action=_run)
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--agent", metavar="'COMMAND {request}'", help="score this, not Surehand")
    who.add_argument("--baseline", action="store_true", help="also score the model on its own")
    parser.add_argument("--model", help="the model")
    parser.add_argument("--no-model", action="store_true", help="skip the jobs that need one")
    parser.add_argument(
        "--timeout", type=_seconds, default=TIMEOUT_SECONDS, help="seconds a job (%(default)s)"
    )

    actions = parser.add_subparsers(metavar="ACTION", title="actions")
    export = actions.add_parser("export", parents=[choice], help="write a folder for each job")
    export.add_argument("folder", type=Path, metavar="DIR")
    export.set_defaults(action=_export)
    score = actions.add_parser("score", parents=[output], help="judge an exported folder")
    score.add_argument("folder", type=Path, metavar="DIR")
    score.set_defaults(action=_score)
    show = actions.add_parser("show", parents=[output], help="put saved results side by side")
    show.add_argument("files", type=Path, nargs="+", metavar="FILE")
    show.set_defaults(action=_show)
    rate = actions.add_parser("rate", parents=[output], help="add your own ratings to results")
    rate.add_argument("file", type=Path, metavar="FILE")
    rate.add_argument("ratings", nargs="+", metavar="ID=0..5", help=RATING_QUESTION)
    rate.set_defaults(action=_rate)
    return parser


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", text) or not float(text):
        raise argparse.ArgumentTypeError("must be a positive number of seconds")
    return float(text)
