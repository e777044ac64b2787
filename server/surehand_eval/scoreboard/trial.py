"""One agent on one job, on a fresh copy of its project."""

from __future__ import annotations

import tempfile
from pathlib import Path

from surehand_eval.scoreboard.agents import Agent, Reply
from surehand_eval.scoreboard.judges.attempt import Attempt, read_files, write_files
from surehand_eval.scoreboard.results import Row
from surehand_eval.scoreboard.tasks import Task
from surehand_server.cli.terminal import progress


def run(agent: Agent, task: Task) -> tuple[Row, Reply]:
    heading = f"{agent.name}: {task.id}"
    with tempfile.TemporaryDirectory(prefix="surehand-") as scratch, progress(heading) as tell:
        folder = Path(scratch, task.project).resolve()
        write_files(folder, task.files())
        reply = agent.work(task, folder, lambda step: tell(f"{heading}: {step}"))
        tell(f"{heading}: judging")
        return judge(agent.name, task, folder, reply), reply


def judge(agent: str, task: Task, folder: Path, reply: Reply) -> Row:
    attempt = Attempt(task.files(), read_files(folder), reply.answer)
    checks = list(task.judge(attempt))
    return Row(
        agent=agent,
        id=task.id,
        project=task.project,
        request=task.request,
        passed=all(check.passed for check in checks),
        needs_model=task.needs_model,
        needs_edit=task.needs_edit,
        seconds=None if reply.seconds is None else round(reply.seconds, 3),
        model_calls=reply.model_calls,
        checks=checks,
        answer=reply.answer,
        error=reply.error,
        diff=attempt.diff(),
    )
