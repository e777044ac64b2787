"""One child process, and the lines of JSON that pass to and from it."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from surehand.runner.launch import Launch
from surehand.runner.scratch import Scratch
from surehand.workspace import limits
from surehand.workspace.outcome import Failure

_START = Path(__file__).parent / "child" / "start.py"
_MARK = "SUREHAND_SCRATCH"  # finds the processes that have left the child's group
_MOST_BUSY_SECONDS = 180
_POLL_SECONDS = 0.05


class Ended(Exception):
    """The child died or fell silent. The message completes "the code ..."."""


class Child:
    def __init__(
        self,
        scratch: Scratch,
        launch: Launch,
        paths: Sequence[str] = (),
        hash_seed: int = 0,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self._scratch = scratch
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._output = b""
        self._mark = uuid.uuid4().hex
        environment = {"DJANGO_SETTINGS_MODULE": launch.settings} if launch.settings else {}
        environment |= scratch.variables.environment(scratch.folder)
        environment |= {"PYTHONHASHSEED": str(hash_seed), _MARK: self._mark, **(variables or {})}
        executable = scratch.interpreter.executable
        try:
            self._process = subprocess.Popen(
                [executable, "-B", _START],
                cwd=scratch.copy / launch.folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise Failure(f"{executable} does not start: {error.strerror}.") from error
        self._readers = [
            threading.Thread(target=read, args=(stream,), daemon=True)
            for read, stream in (
                (self._read_replies, self._process.stdout),
                (self._read_output, self._process.stderr),
            )
        ]
        for reader in self._readers:
            reader.start()
        self.send({
            "root": str(scratch.snapshot.root),
            "copy": str(scratch.copy),
            "paths": scratch.import_roots(launch, *paths),
            "launch": vars(launch),
            "memory": limits.RUNNER_MEMORY_BYTES,
            "file_size": limits.RUNNER_FILE_BYTES,
        })  # fmt: skip

    @property
    def output(self) -> str:
        """The end of what it has printed."""
        return self._output.decode(errors="replace").replace(f"{self._scratch.copy}{os.sep}", "")

    def send(self, request: Mapping[str, Any]) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # `receive` tells of a child that has gone
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, seconds: float) -> Any:
        """The next reply. Raises Ended."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._scratch.control.checkpoint()
            try:
                line = self._replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if not line.endswith(b"\n"):
                self._readers[1].join(0.2)
                raise Ended("ends the process")
            return json.loads(line)
        raise Ended("does not end")

    def wait(self, seconds: float, cpu_seconds: float = 60) -> Any:
        """Like `receive`, but a child that is still working gets `cpu_seconds` more."""
        started, used = time.monotonic(), list[float]()
        while True:
            try:
                return self.receive(seconds)
            except Ended as ended:
                if str(ended) != "does not end":
                    raise
            used.append(self._cpu_seconds())
            waited = time.monotonic() - started
            is_idle = len(used) > 1 and used[-1] - used[-2] < 0.05
            if is_idle or used[-1] - used[0] > cpu_seconds or waited > _MOST_BUSY_SECONDS:
                raise Ended(f"is too slow: it had not finished after {waited:.0f} s")

    def _cpu_seconds(self) -> float:
        import psutil

        process = psutil.Process(self._process.pid)
        with contextlib.suppress(psutil.Error):  # On Windows, a launcher starts the real one.
            process = next(iter(process.children()), process)
        return float(sum(process.cpu_times()[:2]))

    def close(self, *, may_have_spawned: bool = False) -> None:
        if sys.platform == "win32" or may_have_spawned:
            _kill_marked(self._mark, self._process.pid)
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def _read_replies(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(limits.FILE_BYTES):
                self._replies.put(line)
        self._replies.put(b"")

    def _read_output(self, stream: IO[bytes]) -> None:
        with stream:
            while chunk := os.read(stream.fileno(), 65_536):
                self._output = (self._output + chunk)[-limits.RUNNER_OUTPUT_BYTES :]


def _kill_marked(mark: str, child: int) -> None:
    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.pid == child or process.environ().get(_MARK) == mark:
                process.kill()
