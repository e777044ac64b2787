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
from typing import Any, BinaryIO

from surehand.runner import scratch
from surehand.session import Session, View
from surehand.workspace.control import Cancelled, Control
from surehand.workspace.outcome import Outcome
from surehand_server.lsp.streams import take_standard_streams
from surehand_server.memory import collect_rarely

HEADER_BYTES = 8
_PROGRESS_SECONDS = 0.1
_GRACE_SECONDS = 0.7  # for a cancelled job to clean up


@dataclass(frozen=True)
class Order:
    """Run a job or, given its outcome, check the proposal again."""

    view: View
    job: str
    arguments: Mapping[str, Any]
    outcome: Outcome | None = None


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
    session = Session()
    with contextlib.suppress(Cancelled, BrokenPipeError, KeyboardInterrupt):
        while order := orders.get():
            control = Control(_throttled(send), cancelled)
            if order.outcome:
                send(session.recheck(order.view, order.outcome, control))
            else:
                send(session.run(order.view, order.job, order.arguments, control))
    os._exit(0)  # an orderly exit would wait for the thread that is reading


def _abandon_job(outgoing: BinaryIO) -> None:
    """The job has not unwound in time. Closed output asks the pool for time to clean up."""
    try:
        with open(os.devnull, "wb") as nothing:
            os.dup2(nothing.fileno(), outgoing.fileno())
        scratch.remove_all()
    finally:
        os._exit(1)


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
