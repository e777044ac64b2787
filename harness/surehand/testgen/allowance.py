"""A time limit that counts work, so that a busy machine finds the same tests as an idle one."""

from __future__ import annotations

import time

from surehand.runner.calls import Caller

_STRETCH = 6  # By the clock, it lasts at most this many times as long.


class Allowance:
    def __init__(self, caller: Caller, seconds: float) -> None:
        self._caller, self._seconds = caller, max(seconds, 0.01)
        self._started, self._worked = time.monotonic(), self._work()

    @property
    def share_used(self) -> float:
        waited = (time.monotonic() - self._started) / _STRETCH
        return max(self._work() - self._worked, waited) / self._seconds

    @property
    def deadline(self) -> float:
        """When it would end, if all the time from now on were work."""
        return time.monotonic() + (1 - self.share_used) * self._seconds

    def _work(self) -> float:
        return time.thread_time() + self._caller.seconds
