"""Results as a terminal table, and as one HTML page that needs no other file."""

from __future__ import annotations

from importlib.resources import files

import jinja2
from rich import box
from rich.table import Table
from rich.text import Text

from surehand_eval.scoreboard.results import BEST_RATING, PUBLISHED, RATING_QUESTION, Results, Row
from surehand_server.cli.report import diff_role
from surehand_server.cli.terminal import Terminal


def show(terminal: Terminal, results: Results) -> None:
    checks = _table(results)
    for job, rows in results.by_job().items():
        checks.add_row(job, *(_cell(rows.get(agent)) for agent in results.agents))
    checks.add_section()
    checks.add_row("passed", *map(results.score, results.agents), style="bold")
    terminal.console.print(checks)
    for agent in results.agents:
        terminal.line((agent, "bold"))
        for line in results.totals(agent):
            terminal.line(f"  {line}")
        for row in results.jobs:
            if row.agent == agent and row.error and not row.passed:
                terminal.line((f"  {row.id}: {row.error.strip()}", "red"))
    for note in results.skip_notes():
        terminal.line((note, "yellow"))
    if rated := _rated(results):
        terminal.line()
        terminal.line((f"A reviewer's ratings, 0 to {BEST_RATING}. {RATING_QUESTION}", "bold"))
        ratings = _table(results)
        for job, cells in rated.items():
            ratings.add_row(job, *cells)
        terminal.console.print(ratings)
    terminal.line()
    terminal.console.print(Text(f"As published: {PUBLISHED}", "dim"))


def html(results: Results) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    source = files("surehand_eval.scoreboard").joinpath("page.html.jinja").read_text("utf-8")
    return environment.from_string(source).render(
        results=results,
        rated=_rated(results),
        diff_role=diff_role,
        published=PUBLISHED,
        rating_question=RATING_QUESTION,
    )


def _table(results: Results) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column("job", no_wrap=True)
    for agent in results.agents:
        table.add_column(Text(agent), overflow="fold")
    return table


def _cell(row: Row | None) -> Text:
    if row is None:
        return Text("not run", "dim")
    cell = Text.assemble(("pass", "green") if row.passed else ("FAIL", "bold red"))
    if row.seconds is not None:
        cell.append(f" {row.seconds:6.2f} s", "dim")
    if failed := next((check for check in row.checks if not check.passed), None):
        cell.append(f"  check: {failed.name}", "dim")
    return cell


def _rated(results: Results) -> dict[str, list[str]]:
    ratings = {(r.id, r.agent): str(r.rating) for r in results.jobs if r.rating is not None}
    return {job: [ratings.get((job, agent), "") for agent in results.agents] for job, _ in ratings}
