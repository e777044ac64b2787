"""Ctrl-C, `kill` and a closed terminal all stop a command in the same orderly way."""

from __future__ import annotations

import signal
import threading
from types import FrameType

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Interrupts:
    """The first signal unwinds the command. Later ones must not break its cleaning up."""

    def __init__(self) -> None:
        self.received = threading.Event()
        self.exit_status = 128 + signal.SIGINT
        self._unwinds = True

    def listen(self) -> None:
        for each in _SIGNALS:
            if signal.getsignal(each) != signal.SIG_IGN:  # as under nohup
                signal.signal(each, self._handle)

    def hold(self) -> None:
        """From here on a signal only sets `received`, and the command picks where to stop."""
        self._unwinds = False

    def _handle(self, number: int, frame: FrameType | None) -> None:
        self.exit_status = 128 + number
        self.received.set()
        if self._unwinds:
            self.hold()
            raise KeyboardInterrupt


interrupts = Interrupts()  # one for the process, as its signal handlers are
