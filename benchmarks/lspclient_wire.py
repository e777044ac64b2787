"""JSON-RPC with a child process, over its standard streams."""

from __future__ import annotations

import collections
import itertools
import json
import os
import queue
import shlex
import signal
import subprocess
import threading
from pathlib import Path


class LspError(Exception):
    """The server answered a request with an error."""

    def __init__(self, error):
        super().__init__(error.get("message", ""))
        self.code, self.data = error.get("code"), error.get("data")


class ServerExited(Exception):
    """The server closed its output, or wrote something there that is not LSP."""


class Connection:
    """A subclass answers the server's requests in `_answer`, and hears the rest in `_notified`."""

    def __init__(self, cmd, root, env=None):
        self.cmd = shlex.split(cmd) if isinstance(cmd, str) else [str(c) for c in cmd]
        self.root = Path(root).resolve()
        self.env = {**os.environ, **(env or {})}
        self.notifications = []  # every notification, as {"method", "params"}
        self.server_requests = []  # every server-to-client request, likewise
        self.stderr = collections.deque(maxlen=200)
        self.proc = None
        self._responses, self._ids = {}, itertools.count(1)
        self._state = threading.Condition()
        self._outbox = queue.SimpleQueue()
        self._exited = None

    def start(self):
        pipe = subprocess.PIPE
        self.proc = subprocess.Popen(
            self.cmd,
            cwd=self.root,
            env=self.env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
        for loop in (self._read_loop, self._write_loop, self._stderr_loop):
            threading.Thread(target=loop, daemon=True).start()

    def close(self):
        """Shut the server down; if it does not go, end the process group we started."""
        try:
            self.request("shutdown", None, timeout=2)
            self.notify("exit", None)
        except (LspError, ServerExited, TimeoutError):
            pass
        self._outbox.put(None)
        try:
            self.proc.wait(2)
        except subprocess.TimeoutExpired:
            if os.name == "posix":
                os.killpg(self.proc.pid, signal.SIGKILL)
            else:
                self.proc.kill()
            self.proc.wait()

    def request(self, method, params=None, timeout=30):
        """The result, or LspError, TimeoutError or ServerExited."""
        return self.result(self.ask(method, params), timeout)

    def ask(self, method, params=None) -> int:
        """Send a request without waiting. Its id is for `result`."""
        id_ = next(self._ids)
        self._send({"id": id_, "method": method}, params)
        return id_

    def result(self, id_, timeout=30):
        if not self.wait(lambda: id_ in self._responses, timeout):
            self.notify("$/cancelRequest", {"id": id_})
            raise TimeoutError(f"no answer in {timeout:.0f} s")
        response = self._responses.pop(id_)
        if response.get("error"):
            raise LspError(response["error"])
        return response.get("result")

    def notify(self, method, params=None):
        self._send({"method": method}, params)

    def wait(self, predicate, timeout) -> bool:
        """Wait until predicate() holds; it is tried again after every server message."""
        with self._state:
            self._state.wait_for(lambda: predicate() or self._exited, max(timeout, 0))
            if predicate():
                return True
        if self._exited:
            raise ServerExited(f"{self._exited}; stderr: {''.join(self.stderr)[-1000:]}")
        return False

    def _send(self, message, params=None):
        if params is not None:
            message["params"] = params
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._outbox.put(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _write_loop(self):  # its own thread, so a full pipe cannot deadlock the reader
        try:
            with self.proc.stdin as stdin:
                while (data := self._outbox.get()) is not None:
                    stdin.write(data)
                    stdin.flush()
        except OSError:
            pass

    def _stderr_loop(self):
        with self.proc.stderr as stderr:
            for line in stderr:
                self.stderr.append(line.decode(errors="replace"))

    def _read_loop(self):
        reason, length = "the server closed its output", None
        try:
            with self.proc.stdout as stdout:
                for line in stdout:
                    name, _, value = line.strip().partition(b":")
                    if name.lower() == b"content-length":
                        length = int(value)
                    elif not name and length is not None:
                        self._receive(json.loads(stdout.read(length)))
                        length = None
                    elif name.lower() != b"content-type":
                        raise ValueError(f"not an LSP header: {line[:200]!r}")
        except Exception as error:
            reason = f"cannot read the server's output: {error!r}"
        with self._state:
            self._exited = reason
            self._state.notify_all()

    def _receive(self, message):
        method, params = message.get("method"), message.get("params")
        with self._state:
            if method is None:
                self._responses[message.get("id")] = message
            elif "id" in message:
                self.server_requests.append({"method": method, "params": params})
                self._send({"id": message["id"], **self._answer(method, params)})
            else:
                self.notifications.append({"method": method, "params": params})
                self._notified(method, params)
            self._state.notify_all()
