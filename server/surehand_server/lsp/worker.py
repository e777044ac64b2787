"""The process that runs jobs, so that none can hold up a keystroke or take the server down.

It reads orders until its input closes. That is also how it is cancelled.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from surehand import gate
from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.lint.analyzer import Analyzer
from surehand.runner import scratch
from surehand.workspace.control import Cancelled, Control
from surehand.workspace.outcome import Outcome, Proposal, Stop
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot
from surehand_server.lsp.streams import take_standard_streams
from surehand_server.memory import collect_rarely

HEADER_BYTES = 8
_PROGRESS_SECONDS = 0.1
_GRACE_SECONDS = 0.7  # for a cancelled job to clean up


@dataclass(frozen=True)
class Order:
    """Run a job or, given a proposal, check that again."""

    root: Path
    buffers: Mapping[str, str]
    scope: Path | None
    settings: UserSettings
    job: str
    arguments: Mapping[str, Any]
    proposal: Proposal | None = None


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(HEADER_BYTES) + data


def serve() -> None:
    incoming, outgoing = take_standard_streams()
    collect_rarely()
    if sys.platform != "win32":
        os.nice(5)
    orders: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
    cancelled = threading.Event()

    def listen() -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while header := incoming.read(HEADER_BYTES):
                orders.put(pickle.loads(incoming.read(int.from_bytes(header))))
        cancelled.set()
        orders.put(None)
        time.sleep(_GRACE_SECONDS)
        _abandon_job(outgoing)

    def send(message: str | Outcome) -> None:
        outgoing.write(framed(message))
        outgoing.flush()

    threading.Thread(target=listen, daemon=True).start()
    analyzer = Analyzer()
    with contextlib.suppress(Cancelled, BrokenPipeError, KeyboardInterrupt):
        while order := orders.get():
            if order.settings.python != analyzer.python:
                analyzer = Analyzer(order.settings.python)
            send(_perform(order, analyzer, Control(_throttled(send), cancelled)))
    os._exit(0)  # an orderly exit would wait for the thread that is reading


def _abandon_job(outgoing: BinaryIO) -> None:
    """The job has not unwound in time. Closed output asks the pool for time to clean up."""
    try:
        with open(os.devnull, "wb") as nothing:
            os.dup2(nothing.fileno(), outgoing.fileno())
        scratch.remove_all()
    finally:
        os._exit(1)


def _perform(order: Order, analyzer: Analyzer, control: Control) -> Outcome:
    try:
        snapshot = Snapshot(order.root, order.buffers, scope=order.scope)
        context = Context(snapshot, order.settings, analyzer, control)
        if order.proposal:
            return Outcome.offering(gate.refresh(context, order.proposal), "")
        return run_job(order.job, context, order.arguments)
    except Stop as stop:
        return stop.outcome


def _throttled(send: Callable[[str], None]) -> Callable[[str], None]:
    """A message that only counts up is dropped if it follows the last too closely."""
    last_time, last_word = 0.0, ""

    def report(message: str) -> None:
        nonlocal last_time, last_word
        word = message.partition(" ")[0]
        if word != last_word or time.monotonic() - last_time > _PROGRESS_SECONDS:
            last_time, last_word = time.monotonic(), word
            send(message)

    return report
