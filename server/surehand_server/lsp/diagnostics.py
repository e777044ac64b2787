"""Underlines: at once for the file that changed, and when idle for the others."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterator

from lsprotocol import types

from surehand.workspace.listing import is_ignored
from surehand.workspace.outcome import Finding, Stop
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.editor import Editor

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_REVIEW_ONLY = ("argument-count",)  # true of every call that is still being typed
_MOST_DIAGNOSTICS = 1000
_SETTLE_SECONDS = 0.15
_POLL_SECONDS = 2.0  # few editors tell of changes on disk
_SLICE_SECONDS = 0.001  # the longest that a keystroke waits for the index
_PAUSE_SECONDS = 0.0005  # lets the thread that reads requests have the interpreter


class Diagnostics:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._published: dict[Buffer, list[Finding]] = {}
        self._ignored: set[Buffer] = set()
        self._due = asyncio.Event()

    def opened(self, buffer: Buffer) -> None:
        if is_ignored(buffer.root, buffer.path):
            self._ignored.add(buffer)
        self.changed(buffer)

    def changed(self, buffer: Buffer) -> None:
        if buffer.is_python:
            self._publish(buffer, self._findings(buffer))
        self._due.set()

    def closed(self, buffer: Buffer) -> None:
        if buffer in self._published:
            self._publish(buffer, [])
            del self._published[buffer]
        self._ignored.discard(buffer)
        self.disk_changed()

    def disk_changed(self) -> None:
        self._editor.expire_indexes()
        self._due.set()

    async def keep_current(self) -> None:
        while True:
            timer = asyncio.get_running_loop().call_later(_POLL_SECONDS, self._due.set)
            await self._due.wait()
            timer.cancel()
            await asyncio.sleep(_SETTLE_SECONDS)
            self._due.clear()
            for _ in self._idle_work():
                await asyncio.sleep(_PAUSE_SECONDS)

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
                self._due.set()
                yield

    def _republish(self) -> Iterator[None]:
        for buffer in list(self._published):
            if buffer in self._published:  # else it was closed meanwhile
                if (findings := self._findings(buffer)) != self._published[buffer]:
                    self._publish(buffer, findings)
                yield

    def _findings(self, buffer: Buffer) -> list[Finding]:
        editor = self._editor
        if not editor.options.diagnostics or buffer in self._ignored or buffer.is_deleted:
            return []
        context = editor.context(buffer.root)
        try:
            findings = context.analyzer.findings(context.snapshot, buffer.path)
        except Stop as stop:
            return [Finding(buffer.path, 1, 1, 1, 1, "note", "not-checked", str(stop), "")]
        for problem in context.snapshot.settings.problems:
            editor.warn_once(problem)
        return [each for each in findings if each.code not in _REVIEW_ONLY][:_MOST_DIAGNOSTICS]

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
