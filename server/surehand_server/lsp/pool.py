"""Workers: started when a job needs one, and one kept warm with all that it has read."""

from __future__ import annotations

import asyncio
import contextlib
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from typing import TYPE_CHECKING

from surehand.workspace.outcome import Outcome

if TYPE_CHECKING:
    from surehand_server.lsp.worker import Order

_MOST_WORKERS = 4
_KILL_SECONDS = 1.0
_CLEANING_SECONDS = 20  # to remove the scratch copy of a large project
# -P, so that no file of the open project can be imported in place of ours.
_COMMAND = ("-P", "-c", "from surehand_server.lsp.worker import serve; serve()")


class Pool:
    def __init__(self) -> None:
        self._idle: Process | None = None
        self._places = asyncio.Semaphore(_MOST_WORKERS)
        self._leaving: set[asyncio.Task[None]] = set()

    async def run(self, order: Order, on_progress: Callable[[str], None]) -> Outcome:
        async with self._places:
            worker, self._idle = self._idle, None
            if worker is None or worker.returncode is not None:
                worker = await asyncio.create_subprocess_exec(
                    sys.executable, *_COMMAND, stdin=PIPE, stdout=PIPE
                )
            try:
                outcome = await _converse(worker, order, on_progress)
            except asyncio.IncompleteReadError:
                self._dismiss(worker)
                return Outcome("failed", "The job's process died. Nothing was edited.")
            except BaseException:
                self._dismiss(worker)
                raise
            if self._idle:
                self._dismiss(self._idle)
            self._idle = worker
            return outcome

    async def close(self) -> None:
        if self._idle:
            self._dismiss(self._idle)
        self._idle = None
        await asyncio.gather(*self._leaving)

    def _dismiss(self, worker: Process) -> None:
        assert worker.stdin
        worker.stdin.close()
        task = asyncio.create_task(_see_off(worker))
        self._leaving.add(task)
        task.add_done_callback(self._leaving.discard)


async def _converse(worker: Process, order: Order, on_progress: Callable[[str], None]) -> Outcome:
    from surehand_server.lsp.worker import HEADER_BYTES, framed

    assert worker.stdin and worker.stdout
    worker.stdin.write(framed(order))
    while True:
        size = int.from_bytes(await worker.stdout.readexactly(HEADER_BYTES))
        message = pickle.loads(await worker.stdout.readexactly(size))
        if isinstance(message, Outcome):
            return message
        on_progress(message)


async def _see_off(worker: Process) -> None:
    assert worker.stdout
    try:
        await asyncio.wait_for(worker.stdout.read(), _KILL_SECONDS)
        await asyncio.wait_for(worker.wait(), _CLEANING_SECONDS)
    except TimeoutError:
        with contextlib.suppress(ProcessLookupError):
            worker.kill()
        await worker.wait()
