"""Garbage collection, tuned for a process that holds many syntax trees."""

import atexit
import gc


def collect_rarely() -> None:
    """At Python's default, collections take a third of the time of a large review."""
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)  # or the exit would wait for every tree to be taken apart
