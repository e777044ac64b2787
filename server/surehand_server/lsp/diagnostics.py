"""Underlines: at once for the file that changed, and when idle for the others."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from surehand.lint.facts import ON_DISK, Fact, Facts
from surehand.workspace.listing import is_ignored
from surehand.workspace.outcome import Finding, Stop
from surehand.workspace.snapshot import Snapshot
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.editor import Editor
from surehand_server.memory import Collector

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_REVIEW_ONLY = ("argument-count",)  # true of every call that is still being typed
_MOST_DIAGNOSTICS = 1000
_SETTLE_SECONDS = 0.15
_POLL_SECONDS = 2.0  # few editors tell of changes on disk
_POLL_SHARE = 0.002  # of one core, which polling may use however many files are open
_LONGEST_POLL_SECONDS = 30.0
_SLICE_SECONDS = 0.001  # the longest that a keystroke waits for the index
_PAUSE_SECONDS = 0.0005  # lets the thread that reads requests have the interpreter


class _Look(NamedTuple):
    """The disk as it was when the buffer that is typed in was last checked against it."""

    buffer: Buffer
    snapshot: Snapshot
    expires: float


class Diagnostics:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._published: dict[Buffer, list[Finding]] = {}
        self._ignored: set[Buffer] = set()
        # What a buffer's findings rest on. It is far smaller than the syntax tree.
        self._grounds: dict[Buffer, tuple[object, list[Fact]]] = {}
        self._typed_in: Buffer | None = None
        self._look: _Look | None = None
        self._collector = Collector()
        self._due = asyncio.Event()
        self._rounds_due = 0  # after those, a round is only a look at the disk

    def opened(self, buffer: Buffer) -> None:
        if is_ignored(buffer.root, buffer.path):
            self._ignored.add(buffer)
        if buffer.is_python:
            self._publish(buffer, self._findings(buffer))
            self._collector.collect_if_grown()
        self._wake()

    def changed(self, buffer: Buffer) -> None:
        if buffer.is_python:
            self._publish(buffer, self._findings(buffer, hurried=True))
            self._typed_in = buffer
        self._wake()

    def closed(self, buffer: Buffer) -> None:
        if buffer in self._published:
            self._publish(buffer, [])
            del self._published[buffer]
        self._ignored.discard(buffer)
        self._grounds.pop(buffer, None)
        self.disk_changed()

    def disk_changed(self) -> None:
        self._look = None
        self._editor.expire_indexes()
        self._wake()

    def _wake(self) -> None:
        self._rounds_due = 2  # the second sees what the index has learnt in the first
        self._due.set()

    async def keep_current(self) -> None:
        pause = _POLL_SECONDS
        while True:
            timer = asyncio.get_running_loop().call_later(pause, self._due.set)
            await self._due.wait()
            timer.cancel()
            await asyncio.sleep(_SETTLE_SECONDS)
            self._due.clear()
            is_poll, self._rounds_due = not self._rounds_due, max(self._rounds_due - 1, 0)
            began = time.process_time()
            for _ in self._poll() if is_poll else self._idle_work():
                await asyncio.sleep(_PAUSE_SECONDS)
            pause = (time.process_time() - began) / _POLL_SHARE if is_poll else 0
            pause = min(max(pause, _POLL_SECONDS), _LONGEST_POLL_SECONDS)

    def _idle_work(self) -> Iterator[None]:
        editor = self._editor
        yield from self._republish()
        for root in {buffer.root for buffer in self._published}:
            context = editor.context(root)
            snapshot = context.snapshot
            try:
                index = context.analyzer.index(snapshot)
            except Stop:  # `_findings` has told of it
                continue
            # One slice at a time, so that the other open files stay current meanwhile.
            for _ in range(int(_POLL_SECONDS / _SLICE_SECONDS)):
                if index.advance(snapshot, _SLICE_SECONDS):
                    break
                self._wake()
                yield

    def _poll(self) -> Iterator[None]:
        """Only an editor's notice expires the index, so its answers need no second look."""
        for buffer in self._stale(lambda fact: fact[0][0] in ON_DISK):
            if buffer in self._grounds:  # its facts no longer hold
                self._wake()
            elif buffer:  # it could not be checked, and that may pass
                yield from self._refresh(buffer)
            yield

    def _republish(self) -> Iterator[None]:
        for buffer in self._stale(lambda fact: True):
            if buffer:
                yield from self._refresh(buffer)
            yield

    def _stale(self, matters: Callable[[Fact], bool]) -> Iterator[Buffer | None]:
        """Yield each buffer whose findings may have changed, edited ones first, or else a pause."""
        now: dict[Path, Facts] = {}
        for buffer in sorted(self._published, key=self._grounds.__contains__):
            circumstances, grounds = self._grounds.get(buffer, (None, []))
            stands = False
            with contextlib.suppress(Stop):  # `_findings` tells of it
                if circumstances == self._circumstances(buffer):
                    if buffer.root not in now:
                        context = self._editor.context(buffer.root)
                        now[buffer.root] = Facts(context.analyzer, context.snapshot, lasting=False)
                    stands = now[buffer.root].hold(filter(matters, grounds))
            yield None if stands else buffer

    def _refresh(self, buffer: Buffer) -> Iterator[None]:
        context, version = self._editor.context(buffer.root), buffer.version
        with contextlib.suppress(Stop):  # `_findings` tells of it
            yield from context.analyzer.catch_up(context.snapshot, buffer.path)
        # After a keystroke another round is due. A buffer that was closed needs none.
        if buffer.version == version and buffer in self._published:
            if (findings := self._findings(buffer)) != self._published[buffer]:
                self._publish(buffer, findings)
            if buffer is not self._typed_in:  # many would crowd out what a keystroke needs
                with contextlib.suppress(Stop):
                    context.analyzer.forget(context.snapshot, buffer.path)
                self._collector.collect_if_grown()

    def _circumstances(self, buffer: Buffer) -> object:
        return self._editor.options, buffer.root, buffer.path, buffer.is_deleted

    def _findings(self, buffer: Buffer, *, hurried: bool = False) -> list[Finding]:
        editor = self._editor
        self._grounds.pop(buffer, None)
        if not editor.options.diagnostics or buffer in self._ignored or buffer.is_deleted:
            self._grounds[buffer] = self._circumstances(buffer), []
            return []
        analyzer, snapshot = editor.analyzer(buffer.root), self._snapshot(buffer, hurried)
        try:
            findings = analyzer.findings(snapshot, buffer.path, hurried=hurried)
        except Stop as stop:
            return [Finding(buffer.path, 1, 1, 1, 1, "note", "not-checked", str(stop), "")]
        for problem in snapshot.settings.problems:
            editor.warn_once(problem)
        if not hurried:
            facts = Facts(analyzer, snapshot, lasting=False).behind(snapshot)
            self._grounds[buffer] = self._circumstances(buffer), facts
        return [each for each in findings if each.code not in _REVIEW_ONLY][:_MOST_DIAGNOSTICS]

    def _snapshot(self, buffer: Buffer, hurried: bool) -> Snapshot:
        """A keystroke reuses a recent look at the disk. The round that follows it looks again."""
        texts, now = self._editor.texts(buffer.root), time.monotonic()
        if hurried and (look := self._look) and look.buffer is buffer and now < look.expires:
            if look.snapshot.root == buffer.root:
                return look.snapshot.retyped(texts)
        snapshot = Snapshot(buffer.root, texts)
        if hurried or buffer is self._typed_in:
            self._look = _Look(buffer, snapshot, now + _POLL_SECONDS)
        return snapshot

    def _publish(self, buffer: Buffer, findings: list[Finding]) -> None:
        self._published[buffer] = findings
        by_part: dict[str, list[types.Diagnostic]] = defaultdict(list)
        for each in findings:
            by_part[buffer.location(each).uri].append(diagnostic(buffer, each))
        for part in buffer.parts:
            self.send(part, by_part[part.uri])

    def send(self, part: Buffer, diagnostics: list[types.Diagnostic]) -> None:
        self._editor.server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(part.uri, diagnostics, part.version)
        )


def diagnostic(buffer: Buffer, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        range=buffer.location(finding).range,
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        source="surehand",
    )
