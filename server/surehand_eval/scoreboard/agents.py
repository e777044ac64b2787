"""The agents that we can run: Surehand, any command, and the bare model."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Protocol

import psutil
from pygls.exceptions import JsonRpcException

from surehand.model.client import Model, system, user
from surehand.workspace.control import Control
from surehand.workspace.outcome import Failure
from surehand.workspace.settings import UserSettings
from surehand_eval.scoreboard.editor import Editor
from surehand_eval.scoreboard.judges.attempt import write_files
from surehand_eval.scoreboard.tasks import Task

Progress = Callable[[str], None]
Gesture = Callable[[Editor, Task], Awaitable[Mapping[str, Any]]]

TIMEOUT_SECONDS = 600
ANSWER_BYTES = 200_000
_ERROR_BYTES = 2000
BARE_TOKENS = 1024  # enough to write out every file of the largest edit


@dataclass(frozen=True)
class Reply:
    answer: str
    seconds: float | None = None
    model_calls: int | None = None
    outcome: Mapping[str, Any] | None = None  # Surehand's own account, which no judge sees
    error: str = ""  # how the agent broke down, if it did; no judge sees this either


class Agent(Protocol):
    @property
    def name(self) -> str: ...

    def work(self, task: Task, folder: Path, progress: Progress) -> Reply: ...


async def in_plain_words(editor: Editor, task: Task) -> Mapping[str, Any]:
    arguments = {"request": task.request, "dryRun": task.dry_run, "scope": task.scope}
    return await editor.command("surehand.do", {k: v for k, v in arguments.items() if v})


@dataclass(frozen=True)
class Surehand:
    """A new server for each job, so that none profits from another's cache."""

    model: str | None
    timeout: float = TIMEOUT_SECONDS
    gesture: Gesture = in_plain_words
    name: str = "Surehand"

    def work(self, task: Task, folder: Path, progress: Progress) -> Reply:
        try:
            return asyncio.run(asyncio.wait_for(self._work(task, folder, progress), self.timeout))
        except TimeoutError:
            return Reply("", self.timeout, error=f"Stopped after {self.timeout:g} s.")
        except (JsonRpcException, RuntimeError) as error:  # pygls's word for a dead server
            return Reply("", error=f"The server failed: {error}")

    async def _work(self, task: Task, folder: Path, progress: Progress) -> Reply:
        async with Editor.started(folder, self.model, progress) as editor:
            start = time.perf_counter()
            outcome = await self.gesture(editor, task)
            seconds = time.perf_counter() - start
        findings = (f"{f['path']}:{f['line']}: {f['message']}" for f in outcome["findings"])
        shown = [outcome["diff"]] if outcome["status"] == "proposed" else []
        answer = "\n".join([outcome["summary"], *outcome["choices"], *findings, *shown])
        error = outcome["summary"] if outcome["status"] == "failed" else ""
        return Reply(answer, seconds, outcome["model_calls"], outcome, error)


class Command:
    """Runs in the job's folder with no shell between. What it prints is its answer."""

    def __init__(self, template: str, name: str | None, timeout: float) -> None:
        try:
            program, *self._arguments = shlex.split(template, posix=os.name != "nt")
        except ValueError:
            raise Failure("--agent needs a command, with every quotation mark closed.") from None
        if not (found := shutil.which(program)):
            raise Failure(f"--agent: there is no program `{program}`.")
        self._program = os.path.abspath(found)
        self._timeout = timeout
        self.name = name or template

    def work(self, task: Task, folder: Path, progress: Progress) -> Reply:
        arguments = [_argument(each, task, folder) for each in self._arguments]
        takes_request = any("{request}" in each for each in self._arguments)
        start = time.perf_counter()
        # A file, not a pipe: a child that the agent leaves running must not keep us waiting.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                [self._program, *arguments],
                cwd=folder,
                env=os.environ | {"PWD": str(folder)},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
            )
            try:
                process.communicate(b"" if takes_request else task.request.encode(), self._timeout)
            except subprocess.TimeoutExpired:
                return Reply("", self._timeout, error=f"Stopped after {self._timeout:g} s.")
            finally:
                _stop(process)
            seconds = time.perf_counter() - start
            output.seek(0)
            errors.seek(max(errors.seek(0, os.SEEK_END) - _ERROR_BYTES, 0))
            answer, said = _plain(output.read(ANSWER_BYTES)), _plain(errors.read()).strip()
        status = process.returncode
        return Reply(answer, seconds, error=f"Exit status {status}. {said}" if status else "")


def _plain(output: bytes) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", output.decode(errors="replace"))


def _argument(template: str, task: Task, folder: Path) -> str:
    """The agent runs elsewhere, so a script that is named from here needs its full path."""
    if os.path.isfile(template) and not (folder / template).exists():
        return os.path.abspath(template)
    return template.replace("{request}", task.request)


def _stop(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        for child in psutil.Process(process.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
        process.kill()
        process.wait()


_INSTRUCTION = (
    "You are a coding assistant. Answer a question in words. To change or create a file, write "
    "`FILE: path` on a line, then the whole new file in a code block."
)
_BLOCK = re.compile(
    r"(?:FILE:[ `*]*(?P<path>[\w./-]+)[`*:\s]*)?^```\w*\n(?P<text>.*?)^```", re.M | re.S
)


@dataclass(frozen=True)
class BareModel:
    """One call, with the files that matter pasted in. Whatever comes back is saved unchecked."""

    model: str
    timeout: float

    @property
    def name(self) -> str:
        return f"{self.model} alone"

    def work(self, task: Task, folder: Path, progress: Progress) -> Reply:
        pasted = "".join(
            f"FILE: {path}\n```\n{content.decode()}```\n\n"
            for path, content in task.files().items()
            if content and any(fnmatchcase(path, pattern) for pattern in task.pasted)
        )
        control, start = Control(), time.monotonic()
        try:
            answer = Model(UserSettings(model=self.model), control).chat(
                [system(_INSTRUCTION), user(pasted + task.request)],
                max_tokens=BARE_TOKENS,
                deadline=start + self.timeout,
            )
        except Failure as fault:  # It fails this job, and the run goes on.
            return Reply("", time.monotonic() - start, control.model_calls, error=str(fault))
        for block in reversed(list(_BLOCK.finditer(answer))):  # a file's first block counts
            path = block["path"] or task.writes
            if path and (folder / path).resolve().is_relative_to(folder):
                with contextlib.suppress(OSError):  # it may have named a folder
                    write_files(folder, {path: block["text"].encode()})
        return Reply(answer, time.monotonic() - start, control.model_calls)
