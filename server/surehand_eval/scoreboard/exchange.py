"""Folders for an agent that lives in an IDE: handed out, and judged when they come back."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from surehand.workspace.outcome import Failure
from surehand_eval.scoreboard import trial
from surehand_eval.scoreboard.agents import Reply
from surehand_eval.scoreboard.judges.attempt import write_files
from surehand_eval.scoreboard.results import Results
from surehand_eval.scoreboard.tasks import TASKS, Task

_MANIFEST = "scoreboard.json"
_INSTRUCTIONS = """\
For each job's folder:

1. Open its `project` folder in the IDE, and start a new chat.
2. Paste `prompt.txt`, accept what the agent offers, and save every file.
3. Copy the agent's reply into `answer.txt`.

Then run `surehand scoreboard score` on this folder. A job that you leave out counts as failed.
"""


class _Manifest(BaseModel):
    version: Literal[1] = 1
    jobs: list[str]


def export(folder: Path, tasks: Sequence[Task]) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise Failure(f"{folder} is not empty. Name a new folder.")
    for task in tasks:
        write_files(folder / task.id / "project", task.files())
        prompt = f"{task.request}\n".encode()
        write_files(folder / task.id, {"prompt.txt": prompt, "answer.txt": b""})
    manifest = _Manifest(jobs=[task.id for task in tasks]).model_dump_json(indent=2)
    write_files(folder, {_MANIFEST: manifest.encode(), "README.md": _INSTRUCTIONS.encode()})


def score(folder: Path, agent: str) -> Results:
    try:
        manifest = _Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
        tasks = [TASKS[name] for name in manifest.jobs]
    except (OSError, ValidationError, KeyError):
        raise Failure(f"{folder} was not made by this version's `scoreboard export`.") from None
    return Results(
        jobs=[
            trial.judge(agent, task, folder / task.id / "project", _reply(folder / task.id))
            for task in tasks
        ]
    )


def _reply(job: Path) -> Reply:
    file = job / "answer.txt"
    data = file.read_bytes() if file.is_file() else b""
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell's `>` writes it
    return Reply(data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace"))
