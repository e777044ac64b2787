"""A job's progress in the editor, with a Cancel that cancels the request."""

from __future__ import annotations

import asyncio
import contextlib
import uuid
from collections.abc import Callable, Iterator

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from surehand_server.lsp.editor import Editor


@contextlib.contextmanager
def reporting(
    editor: Editor, title: str, given: types.ProgressToken | None
) -> Iterator[Callable[[str], None]]:
    progress, job = editor.server.work_done_progress, asyncio.current_task()
    token = str(uuid.uuid4()) if given is None else given
    has_begun, latest = False, None

    def begin() -> None:
        nonlocal has_begun
        has_begun = True
        progress.begin(
            token, types.WorkDoneProgressBegin(title=title, message=latest, cancellable=True)
        )
        progress.tokens[token].add_done_callback(lambda _: job and job.cancel())

    async def create() -> None:
        with contextlib.suppress(JsonRpcException):
            await progress.create_async(token)
            begin()

    def report(message: str) -> None:
        nonlocal latest
        latest = message
        if has_begun:
            progress.report(token, types.WorkDoneProgressReport(message=message))

    creating = None  # the job does not wait for it
    if given is not None:
        begin()
    elif editor.supports("window.work_done_progress"):
        creating = asyncio.create_task(create())
    try:
        yield report
    finally:
        if creating:
            creating.cancel()
        if has_begun:
            progress.end(token, types.WorkDoneProgressEnd())
        progress.tokens.pop(token, None)
