"""Take requests from the parent, and do not outlive it."""

from __future__ import annotations

import json
import os
import queue
import shutil
import signal
import sys
import threading
from typing import IO, Any

from . import confine
from .databases import sqlite_for


class Channel:
    """It takes over standard input and output, so that the project's code cannot spoil them."""

    def __init__(self) -> None:
        requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.setup = json.loads(requests.readline())
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._process = os.getpid()
        threading.Thread(target=self._listen, args=(requests,), daemon=True).start()

    def receive(self) -> Any:
        return json.loads(self._requests.get())

    def send(self, reply: object) -> None:
        if os.getpid() == self._process:  # not in a test's fork
            self._replies.write(json.dumps(reply).encode() + b"\n")
            self._replies.flush()

    def _listen(self, requests: IO[bytes]) -> None:
        for line in requests:
            self._requests.put(line)
        # The parent was killed, so the cleaning up is ours.
        confine.housekeeping.active = True
        shutil.rmtree(os.path.dirname(self.setup["copy"]), ignore_errors=True)
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


def serve() -> None:
    channel = Channel()
    request = channel.receive()
    # Ours are imported before the project's folders can hide a standard module.
    if request["task"] == "calls":
        from .calls import serve as task
    else:
        from .suites import serve as task
    sqlite_for(channel.setup["copy"])
    confine.confine(channel.setup)
    task(channel, request)
    threading.Event().wait()  # the parent ends us, with whatever we have started
