"""Text as LSP sees it: UTF-16 positions, text edits and workspace edits."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

_EOL = re.compile(r"\r\n|\r|\n")


def read_text(path) -> str:
    return Path(path).read_bytes().decode("utf-8-sig", "surrogateescape")


def write_text(path, text: str) -> None:
    path = Path(path)
    had_bom = path.exists() and path.read_bytes().startswith(codecs.BOM_UTF8)
    path.write_bytes(text.encode("utf-8-sig" if had_bom else "utf-8", "surrogateescape"))


def uri_to_path(uri: str) -> Path:
    return Path(url2pathname(urlparse(uri).path))


def line_starts(text: str) -> list[int]:
    return [0] + [m.end() for m in _EOL.finditer(text)]


def to_position(text: str, offset: int) -> dict:
    """The LSP position of an index into text."""
    starts = line_starts(text[:offset])
    units = sum(2 if ord(ch) > 0xFFFF else 1 for ch in text[starts[-1] : offset])
    return {"line": len(starts) - 1, "character": units}


def to_offset(text: str, position: dict, starts: list[int] | None = None) -> int:
    """The index into text of an LSP position, clamped to the end of its line."""
    starts = starts or line_starts(text)
    if position["line"] >= len(starts):
        return len(text)
    i, units = starts[position["line"]], position["character"]
    while units > 0 and i < len(text) and text[i] not in "\r\n":
        units -= 2 if ord(text[i]) > 0xFFFF else 1
        i += 1
    return i


def apply_edits(text: str, edits: list[dict]) -> str:
    """Apply TextEdits; new lines take the text's line end. Overlaps raise ValueError."""
    starts, eol = line_starts(text), _EOL.search(text)
    spans = [
        (*(to_offset(text, e["range"][k], starts) for k in ("start", "end")), e["newText"])
        for e in edits
    ]
    out, done = [], 0
    for start, end, new in sorted(spans, key=lambda s: s[:2]):
        if start < done or end < start:
            raise ValueError("overlapping text edits")
        out += [text[done:start], _EOL.sub(eol[0], new) if eol else new]
        done = end
    return "".join(out) + text[done:]


def operations(workspace_edit: dict | None) -> list[dict]:
    """Either form of WorkspaceEdit as documentChanges, without the empty entries."""
    edit = workspace_edit or {}
    ops = edit.get("documentChanges") or [
        {"textDocument": {"uri": uri}, "edits": edits}
        for uri, edits in (edit.get("changes") or {}).items()
    ]
    return [op for op in ops if op.get("kind") or op.get("edits")]
