"""An open notebook. The editor has a document for each cell, and the jobs see one Python text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from lsprotocol import types

from surehand.workspace import notebook
from surehand.workspace.document import Document
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Finding
from surehand_server.lsp.buffers import Buffer

SYNC = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook(notebook="jupyter-notebook")], save=True
)


@dataclass(eq=False)
class Notebook(Buffer):
    order: list[str] = field(default_factory=list)  # the URI of every cell
    cells: dict[str, Buffer] = field(default_factory=dict)  # the Python ones, by URI
    _lines_above: dict[str, int] = field(default_factory=dict)  # each, in the joined text

    @property
    def is_python(self) -> bool:
        return True

    @property
    def source(self) -> str | None:
        return None if self.is_deleted else self.text

    @property
    def parts(self) -> list[Buffer]:
        return list(self.cells.values())

    def splice(self, change: types.NotebookDocumentCellChangeStructure) -> None:
        """Add, remove or move cells. Call `join` afterwards."""
        start, added = change.array.start, change.array.cells or ()
        self.order[start : start + change.array.delete_count] = [c.document for c in added]
        for closed in change.did_close or ():
            self.cells.pop(closed.uri, None)
        for item in change.did_open or ():
            if item.language_id == "python":
                self.cells[item.uri] = Buffer(item.uri, self.root, "", self.units, item.version)
                self.cells[item.uri].replace(item.text)

    def join(self) -> None:
        sources = [self.cells[uri].text if uri in self.cells else None for uri in self.order]
        self.replace(notebook.join_cells(sources))
        uris = (uri for uri in self.order if uri in self.cells)
        found = notebook.cells(self.text)
        self._lines_above = {uri: cell.line - 1 for uri, cell in zip(uris, found, strict=False)}

    def place(self, position: types.Position, uri: str = "") -> tuple[int, int]:
        line, column = self.cells[uri].place(position) if uri in self.cells else (1, 1)
        return line + self._lines_above.get(uri, 0), column

    def location(self, finding: Finding) -> types.Location:
        for uri, above in reversed(self._lines_above.items()):
            if above <= finding.line:  # so the marker line counts as the cell's
                line, end_line = (max(n - above, 1) for n in (finding.line, finding.end_line))
                return self.cells[uri].location(replace(finding, line=line, end_line=end_line))
        return super().location(finding)

    def split(self, change: FileChange) -> Iterator[tuple[Buffer, FileChange]]:
        """Yield each cell that a change to the joined text touches, with its own change."""
        old, new = notebook.sources(change.before.text), notebook.sources(change.after.text)
        for number in old:
            if old[number] != new[number]:
                cell = self.cells[self.order[number - 1]]
                yield cell, FileChange.rewrite(Document("", old[number]), new[number])


def opening(
    cells: Sequence[types.NotebookCell], items: Sequence[types.TextDocumentItem]
) -> types.NotebookDocumentCellChangeStructure:
    """Return the change that fills an empty notebook with these cells."""
    array = types.NotebookCellArrayChange(start=0, delete_count=0, cells=cells)
    return types.NotebookDocumentCellChangeStructure(array, did_open=items)
