"""An editor for tests: pytest-lsp's client, with buffers. It never saves."""

import asyncio
import re
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.protocol import default_converter
from pygls.uris import to_fs_path
from pytest_lsp import LanguageClient
from pytest_lsp.client import register_lsp_features

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n|\r|\n")
_PATIENCE = 60  # seconds; only a failing test waits that long


def position(text, offset, encoding="utf-16"):
    codec, size = CODECS[encoding]
    *above, line = _LINE_END.split(text[:offset])
    return types.Position(len(above), len(line.encode(codec)) // size)


def span(text, start, end, encoding="utf-16"):
    return types.Range(position(text, start, encoding), position(text, end, encoding))


def offset(text, where, encoding="utf-16"):
    codec, size = CODECS[encoding]
    start = [0, *(match.end() for match in _LINE_END.finditer(text))][where.line]
    return start + len(text[start:].encode(codec)[: where.character * size].decode(codec))


def edited(text, edits, encoding="utf-16"):
    """As LSP says: every range is of the text before, and ties keep their order."""
    pieces, done = [], 0
    for each in sorted(edits, key=lambda each: each.range.start):
        pieces += [text[done : offset(text, each.range.start, encoding)], each.new_text]
        done = offset(text, each.range.end, encoding)
    return "".join(pieces) + text[done:]


def capabilities(encoding="utf-16", creates=True):
    edits = types.WorkspaceEditClientCapabilities(
        document_changes=True, resource_operations=list(types.ResourceOperationKind)
    )
    literals = types.ClientCodeActionLiteralOptions(types.ClientCodeActionKindOptions([""]))
    lazy = types.ClientCodeActionResolveOptions(properties=["edit"])
    return types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        workspace=types.WorkspaceClientCapabilities(
            apply_edit=True, workspace_edit=edits if creates else None
        ),
        text_document=types.TextDocumentClientCapabilities(
            code_action=types.CodeActionClientCapabilities(
                resolve_support=lazy, code_action_literal_support=literals
            )
        ),
        window=types.WindowClientCapabilities(work_done_progress=True),
    )


async def until(condition):
    async with asyncio.timeout(_PATIENCE):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _converter():
    """lsprotocol takes any code action that has a `command` for a bare Command."""
    converter = default_converter()
    converter.register_structure_hook(
        types.Command | types.CodeAction,
        lambda data, _: converter.structure(
            data, types.CodeAction if "kind" in data else types.Command
        ),
    )
    return converter


class Editor(LanguageClient):
    """A file is named by its path from the root, or by a URI."""

    def __init__(self, root, encoding):
        super().__init__(converter_factory=_converter)
        register_lsp_features(self)
        self.root, self.encoding = root, encoding
        self.texts, self.versions = {}, {}  # by URI
        self.edits = []  # each workspace/applyEdit
        self.accepts = True

        @self.feature(types.WORKSPACE_APPLY_EDIT)
        def apply_edit(params):
            self.edits.append(params.edit)
            if self.accepts:
                self.apply(params.edit)
            return types.ApplyWorkspaceEditResult(applied=self.accepts)

    @property
    def process(self):
        return psutil.Process(self._server.pid)

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def text(self, name):
        return self.texts[self.uri(name)]

    def configure(self, **settings):
        params = types.DidChangeConfigurationParams({"surehand": settings})
        self.workspace_did_change_configuration(params)

    def open(self, name, text=None):
        uri = self.uri(name)
        if text is None:
            with open(to_fs_path(uri), encoding="utf-8-sig", newline="") as file:
                text = file.read()
        self.texts[uri], self.versions[uri] = text, 1
        self.diagnostics.pop(uri, None)
        item = types.TextDocumentItem(uri, "markdown" if uri.endswith(".md") else "python", 1, text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self, name):
        del self.texts[self.uri(name)]
        self.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def type(self, name, old, new):
        """Replace the first `old`, as an incremental change."""
        where = self.find(name, old)
        text = self.text(name).replace(old, new, 1)
        self._change(self.uri(name), text, types.TextDocumentContentChangePartial(where, new))

    def find(self, name, word):
        start = self.text(name).index(word)
        return span(self.text(name), start, start + len(word), self.encoding)

    def apply(self, edit):
        by_uri = dict(edit.changes or {})
        for each in edit.document_changes or ():
            if isinstance(each, types.CreateFile):
                self.open(each.uri, "")
            else:
                assert each.text_document.version in (
                    None,
                    self.versions.get(each.text_document.uri),
                )
                by_uri[each.text_document.uri] = each.edits
        for uri, edits in by_uri.items():
            if uri not in self.texts:
                self.open(uri)
            text = edited(self.texts[uri], edits, self.encoding)
            self._change(uri, text, types.TextDocumentContentChangeWholeDocument(text))

    def unsaved(self):
        """Each buffer's bytes by path, for `Project.write`."""
        files = {Path(to_fs_path(uri)): text for uri, text in self.texts.items()}
        return {file.relative_to(self.root).as_posix(): t.encode() for file, t in files.items()}

    async def underlines(self, name):
        await until(lambda: self.uri(name) in self.diagnostics)
        return list(self.diagnostics[self.uri(name)])

    async def underlined(self, name):
        text, ranges = self.text(name), [each.range for each in await self.underlines(name)]
        ends = ([offset(text, at, self.encoding) for at in (r.start, r.end)] for r in ranges)
        return [text[start:end] for start, end in ends]

    async def actions(self, name, word):
        context = types.CodeActionContext(diagnostics=[])
        params = types.CodeActionParams(self.document(name), self.find(name, word), context)
        return await self.text_document_code_action_async(params)

    async def quick_fix(self, name, word):
        (fix,) = [each for each in await self.actions(name, word) if each.is_preferred]
        return fix

    async def rename(self, name, word, new):
        params = types.RenameParams(self.document(name), self.find(name, word).start, new)
        return await self.text_document_rename_async(params)

    def command(self, name, request_id=None, **arguments):
        """A task, so that a test can go on typing while the job runs."""
        params = types.ExecuteCommandParams(f"surehand.{name}", [arguments])
        return asyncio.ensure_future(
            self.protocol.send_request_async(types.WORKSPACE_EXECUTE_COMMAND, params, request_id)
        )

    def _change(self, uri, text, change):
        self.texts[uri] = text
        self.versions[uri] += 1
        self.diagnostics.pop(uri, None)
        document = types.VersionedTextDocumentIdentifier(version=self.versions[uri], uri=uri)
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
