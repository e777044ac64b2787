"""Garbage collection, tuned for a process that holds many syntax trees."""

import atexit
import gc
import sys

_GROWTH = 1.5
_SMALL_BLOCKS = 1_000_000  # about 80 MB, below which garbage is no burden


class Collector:
    """A dropped syntax tree holds cycles, so its memory comes back only in a full collection."""

    def __init__(self) -> None:
        self._blocks = _SMALL_BLOCKS

    def collect_if_grown(self) -> None:
        if sys.getallocatedblocks() > self._blocks * _GROWTH:
            gc.collect()
            self._blocks = max(sys.getallocatedblocks(), _SMALL_BLOCKS)


def collect_rarely() -> None:
    """At Python's default, collections take a third of the time of a large review."""
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)  # or the exit would wait for every tree to be taken apart
