"""The line between a running job and whoever started it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field


class Cancelled(BaseException):
    """Not an Exception, so that no retry loop swallows it."""


@dataclass
class Control:
    on_progress: Callable[[str], None] = lambda message: None
    cancelled: threading.Event = field(default_factory=threading.Event)
    model_calls: int = 0
    on_write: Callable[[], None] = lambda: None  # called just before files are written

    def checkpoint(self) -> None:
        """Call this often enough that a cancel takes effect within a second."""
        if self.cancelled.is_set():
            raise Cancelled

    def progress(self, message: str) -> None:
        self.checkpoint()
        self.on_progress(message)
