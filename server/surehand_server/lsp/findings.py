"""The findings of `review` and `check`, kept true while the user works through them."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from surehand.workspace.outcome import Finding, Outcome
from surehand_server.lsp.answers import Answer
from surehand_server.lsp.editor import Editor

Run = Callable[[Path, str, Mapping[str, Any]], Awaitable[Outcome]]

_SETTLE_SECONDS = 0.4


class StandingFindings:
    """Runs the job again after each change, for as long as any of its findings remain."""

    def __init__(self, editor: Editor, run: Run) -> None:
        self._editor, self._run = editor, run
        self._lists: dict[tuple[Path, str], list[Finding]] = {}  # by root and job
        self._since: dict[Path, Any] = {}  # the revision that the last check compared with
        self._due = asyncio.Event()

    def record(self, answer: Answer) -> None:
        """A review replaces the findings of the files that it read, and leaves the others."""
        root, outcome = answer.root, answer.outcome
        if not root or not self._editor.is_ours or outcome.status != "answered":
            return
        if outcome.job == "check":
            self._since[root] = answer.arguments.get("since")
            self._publish(root, "check", outcome.findings)
        elif outcome.job == "review":
            read = {each.path for each in outcome.findings}
            old = self._lists.get((root, "review"), [])
            self._publish(
                root, "review", [*(f for f in old if f.path not in read), *outcome.findings]
            )
            if old:
                self.changed()  # this drops those in files that the review found clean

    def opened(self) -> None:
        """Send the lists again, since a notebook's cells have a URI only while it is open."""
        for (root, job), findings in list(self._lists.items()):
            self._publish(root, job, findings)

    def changed(self) -> None:
        self._due.set()

    async def keep_current(self) -> None:
        while True:
            await self._due.wait()
            while self._due.is_set():  # until the typing pauses
                self._due.clear()
                await asyncio.sleep(_SETTLE_SECONDS)
            began = time.monotonic()
            for (root, job), old in list(self._lists.items()):
                new = await self._again(root, job, old)
                if self._lists.get((root, job)) is not old:  # the user ran the job meanwhile
                    self.changed()
                elif new != old:
                    self._publish(root, job, new)
            await asyncio.sleep(time.monotonic() - began)  # so it takes half a core at most

    async def _again(self, root: Path, job: str, old: list[Finding]) -> list[Finding]:
        texts = self._editor.texts(root)
        paths = sorted({f.path for f in old if f.path in texts or os.path.isfile(root / f.path)})
        if job == "review" and not paths:
            return []
        arguments = {"paths": paths} if job == "review" else {"since": self._since.get(root)}
        outcome = await self._run(root, job, arguments)
        return sorted(outcome.findings) if outcome.status == "answered" else old

    def _publish(self, root: Path, job: str, findings: Sequence[Finding]) -> None:
        findings = self._lists[root, job] = sorted(findings)
        if not findings:
            del self._lists[root, job]
        listed = {
            "root": self._editor.uri_of(root),
            "job": job,
            "findings": [asdict(each) for each in findings],
            "locations": [self._editor.location(root, each) for each in findings],
        }
        self._editor.server.protocol.notify("surehand/findings", listed)
