"""A job's progress in the editor, with a Cancel that cancels the request."""

from __future__ import annotations

import asyncio
import contextlib
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from lsprotocol import types

from surehand_server.lsp.editor import Editor


@contextlib.contextmanager
def reporting(
    editor: Editor, title: str, given: types.ProgressToken | None
) -> Iterator[Callable[[str], None]]:
    progress, job = editor.server.work_done_progress, asyncio.current_task()
    token = str(uuid.uuid4()) if given is None else given
    has_begun, is_over, latest = False, False, None

    def begin() -> None:
        nonlocal has_begun
        has_begun = True
        progress.begin(
            token, types.WorkDoneProgressBegin(title=title, message=latest, cancellable=True)
        )
        progress.tokens[token].add_done_callback(lambda _: job and job.cancel())

    def end() -> None:
        progress.end(token, types.WorkDoneProgressEnd())

    def created(answer: Future[None]) -> None:
        """Helix spins from the moment that a token is made, so even a late one must be ended."""
        if not answer.cancelled() and not answer.exception():
            begin()
            if is_over:
                end()

    def report(message: str) -> None:
        nonlocal latest
        latest = message
        if has_begun:
            progress.report(token, types.WorkDoneProgressReport(message=message))

    if given is not None:
        begin()
    elif editor.supports("window.work_done_progress"):
        asking = types.WorkDoneProgressCreateParams(token=token)
        editor.server.window_work_done_progress_create(asking).add_done_callback(created)
    try:
        yield report
    finally:
        is_over = True
        if has_begun:
            end()
