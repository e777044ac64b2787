"""Messages over standard input and output."""

from __future__ import annotations

import asyncio
import contextlib
import os
import sys
import threading
from typing import BinaryIO

from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer

_CHUNK_BYTES = 1 << 16


def serve(server: LanguageServer, incoming: BinaryIO, outgoing: BinaryIO) -> None:
    """Handle messages until the client says `exit` or goes away."""

    async def run() -> None:
        reader, report = _Reader(incoming), server.report_server_error
        await run_async(threading.Event(), reader, server.protocol, error_handler=report)

    server.protocol.set_writer(StdoutWriter(outgoing))
    with contextlib.suppress(BrokenPipeError, SystemExit):
        asyncio.run(run())


class _Reader(asyncio.StreamReader):
    """pygls's own reader wakes a thread for each line, which costs a tenth of a keystroke."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(limit=sys.maxsize)
        arguments = stream.fileno(), asyncio.get_running_loop()
        threading.Thread(target=self._fill, args=arguments, daemon=True).start()

    def _fill(self, descriptor: int, loop: asyncio.AbstractEventLoop) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has been closed.
            with contextlib.suppress(OSError):
                while chunk := os.read(descriptor, _CHUNK_BYTES):
                    loop.call_soon_threadsafe(self.feed_data, chunk)
            loop.call_soon_threadsafe(self.feed_eof)

    async def readline(self) -> bytes:
        await asyncio.sleep(0)  # A request must start before the edit that follows it is read.
        return await super().readline()
