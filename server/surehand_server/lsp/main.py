"""`surehand server`: start the language server on standard input and output."""

from __future__ import annotations

import argparse
import gc
import logging
import signal

from surehand_server.lsp.streams import take_standard_streams


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser("surehand server", description="Start the language server.")
    parser.add_argument("--stdio", action="store_true", help="the default, and the only transport")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)  # some editors add it
    parser.parse_args(argv)
    incoming, outgoing = take_standard_streams()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # else the exit would wait for one more message
    logging.basicConfig(level=logging.WARNING)

    from surehand_server.lsp.server import Server
    from surehand_server.lsp.transport import serve

    server = Server()
    gc.freeze()  # what is loaded by now lives for ever, so collections need not look at it
    serve(server, incoming, outgoing)
    return 0 if server.was_shut_down else 1
