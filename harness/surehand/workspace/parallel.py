"""Spread pure work over the machine's cores.

`multiprocessing` is not used: forking is unsafe beside threads, and its other way starts Python
with the project's folder on `sys.path`, where a file could be imported in place of ours.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import IO, Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_COMMAND = ("-P", "-c", "from surehand.workspace.parallel import serve; serve()")
_MOST_PROCESSES = 8  # each holds its own syntax trees


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def spread(
    work: Callable[[_Item], _Result], items: Sequence[_Item], *, worth_a_process: int
) -> Generator[tuple[_Item, _Result], None, None]:
    """Yield each item with its result, in any order. `work` must survive pickling.

    This process works too, and does whatever another one fails to do, so errors are raised here.
    """
    count = min(cores(), _MOST_PROCESSES, len(items) // worth_a_process)
    if count < 2:
        yield from ((item, work(item)) for item in items)
        return
    import subprocess  # late: it would slow the server's start

    # Neighbours tend to need the same files, so each process has a stretch of its own.
    cuts = [len(items) * number // count for number in range(count + 1)]
    shares = [deque(range(cuts[number], cuts[number + 1])) for number in range(count)]
    size = max(worth_a_process // 10, 1)
    finished: queue.SimpleQueue[list[tuple[int, _Result]]] = queue.SimpleQueue()
    pickled = pickle.dumps(work)

    def feed(orders: IO[bytes], answers: IO[bytes], share: deque[int]) -> None:
        batch: list[int] = []
        with contextlib.suppress(Exception), orders, answers:
            orders.write(pickled)
            while batch := _take(share, shares, size):
                pickle.dump([items[index] for index in batch], orders)
                orders.flush()
                finished.put(list(zip(batch, pickle.load(answers), strict=True)))
        shares[0].extend(batch)
        finished.put([])

    with contextlib.ExitStack() as processes:
        for share in shares[1:]:
            with contextlib.suppress(OSError):
                pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
                command = [sys.executable, *_COMMAND]
                child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nothing)
                processes.callback(child.wait)
                processes.callback(child.kill)
                pipes = child.stdin, child.stdout
                threading.Thread(target=feed, args=(*pipes, share), daemon=True).start()
        left = len(items)
        while left:
            own = _take(shares[0], shares, 1) if finished.empty() else []
            for index, result in [(i, work(items[i])) for i in own] or finished.get():
                left -= 1
                yield items[index], result


def _take(own: deque[int], shares: list[deque[int]], count: int) -> list[int]:
    """Take from the start of one's own share, or else from the end of the longest."""
    taken: list[int] = []
    while len(taken) < count and any(shares):
        with contextlib.suppress(IndexError):  # another thread was quicker
            taken.append(own.popleft() if own else max(shares, key=len).pop())
    return taken


def serve() -> None:
    """Answer batches until the input ends, as it does when the process that asks is killed."""
    orders, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    work: Callable[[Any], Any] = pickle.load(orders)
    with rare_collections():
        while True:
            pickle.dump([work(item) for item in pickle.load(orders)], answers)
            answers.flush()


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """Walking the syntax trees again and again for garbage takes a tenth of a large review."""
    before = gc.get_threshold()
    gc.set_threshold(10_000_000, 2, 2)
    try:
        yield
    finally:
        gc.freeze()  # there and back makes everything old, so no collection is due at once
        gc.unfreeze()
        gc.set_threshold(*before)
