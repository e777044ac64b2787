"""An empty pygls server: the start-up time that no server built on pygls can beat.

It analyses nothing. It answers each opened file with one diagnostic that quotes the file.
"""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("floor", "1")


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params):
    document, start = params.text_document, types.Position(0, 0)
    quoted = types.Diagnostic(types.Range(start, start), document.text)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, [quoted]))


if __name__ == "__main__":
    server.start_io()
