"""A Jupyter notebook as one Python text, and back.

The text holds the Python cells in order, each after a marker line that gives its number. Saving
rewrites only the sources that differ, so outputs, metadata and layout keep their bytes.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_MARKER = re.compile(r"(?<![^\r\n])# %% \[cell (\d+)\]\r?\n")
_LINE_END = re.compile(r"\r\n|\r|\n")
_SOURCE_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class Cell(NamedTuple):
    """Where a cell's source is in the notebook's text."""

    number: int  # from 1, and counting cells of every kind
    line: int
    start: int
    end: int


class BadNotebook(UnicodeError):
    """A notebook cannot be read or written. To callers that is a failure to decode or encode."""


def is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


def join_cells(cell_sources: Sequence[str | None]) -> str:
    """Return the text for these cells. None stands for one that is not Python."""
    newline = "\r\n" if any("\r\n" in (each or "") for each in cell_sources) else "\n"
    return "".join(
        f"# %% [cell {number}]{newline}{source}{newline}"
        for number, source in enumerate(cell_sources, 1)
        if source is not None
    )


def cells(text: str) -> list[Cell]:
    markers, found = list(_MARKER.finditer(text)), []
    line, counted = 1, 0
    for marker, stop in zip(markers, [*(m.start() for m in markers[1:]), len(text)], strict=False):
        start = marker.end()
        line += len(_LINE_END.findall(text, counted, start))
        counted = start
        end = stop - (2 if text.endswith("\r\n", start, stop) else text.endswith("\n", start, stop))
        found.append(Cell(int(marker[1]), line, start, end))
    return found


def sources(text: str) -> dict[int, str]:
    """Return each Python cell's source by its number. Raises BadNotebook."""
    found = {cell.number: text[cell.start : cell.end] for cell in cells(text)}
    if len(found) != len(_MARKER.findall(text)) or (text and not _MARKER.match(text)):
        raise BadNotebook("some code would lie outside its cells")
    return found


def decode(saved: str) -> str:
    """Return the text of the notebook whose JSON this is. Raises BadNotebook."""
    listed = _python_sources(saved)
    if any(_MARKER.search(f"{each}\n") for each in listed if each):
        raise BadNotebook("a cell holds a line of the form `# %% [cell 1]`")
    return join_cells(listed)


def encode(saved: str, text: str) -> str:
    """Return the JSON `saved` with the sources that `text` holds. Raises BadNotebook."""
    old, new = sources(decode(saved)), sources(text)
    if list(old) != list(new):
        raise BadNotebook("cells would be added, removed or reordered")
    if old == new:
        return saved
    is_escaped = saved.isascii() and "\\u" in saved
    pieces, done = [], 0
    for number, (start, end) in enumerate(_source_spans(saved), 1):
        if old.get(number) != new.get(number):
            pieces += [saved[done:start], _written(new[number], saved[start:end], is_escaped)]
            done = end
    return "".join(pieces) + saved[done:]


def skeleton(text: str) -> str:
    """Return the JSON of a notebook that has these cells and nothing else."""
    found = sources(text)
    code: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    listed = [
        (code if n in found else {"cell_type": "raw"})
        | {"metadata": {}, "source": found.get(n, "")}
        for n in range(1, max(found, default=0) + 1)
    ]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def _python_sources(saved: str) -> list[str | None]:
    try:
        notebook = json.loads(saved if saved.strip() else '{"cells": []}')
        listed = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        metadata = notebook.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language")
        language = language or metadata.get("language_info", {}).get("name") or "python"
        return [
            "".join(cell["source"] if "source" in cell else cell["input"])
            if cell["cell_type"] == "code" and _is_python(cell, language)
            else None
            for cell in listed
        ]
    except (ValueError, RecursionError) as error:
        raise BadNotebook(f"it is not valid JSON: {error}") from error
    except (LookupError, TypeError, AttributeError) as error:
        raise BadNotebook("it is not in Jupyter's format") from error


def _is_python(cell: Any, kernel_language: str) -> bool:
    language = cell.get("metadata", {}).get("vscode", {}).get("languageId") or kernel_language
    return "python" in language.lower() or "pyspark" in language.lower()


def _source_spans(saved: str) -> Iterator[tuple[int, int]]:
    top = _members(saved, saved.index("{"))
    if "cells" not in top:  # the format before version 4
        top = _members(saved, _items(saved, top["worksheets"][0])[0][0])
    for start, _ in _items(saved, top["cells"][0]):
        cell = _members(saved, start)
        yield cell.get("source") or cell.get("input") or (start, start)


def _items(saved: str, opening: int) -> list[tuple[int, int]]:
    """Return the span of each value in an array, or of each key and value in an object."""
    spans, position = [], opening + 1
    while (gap := _BETWEEN_VALUES.match(saved, position)) and saved[gap.end()] not in "]}":
        position = _DECODER.raw_decode(saved, gap.end())[1]
        spans.append((gap.end(), position))
    return spans


def _members(saved: str, opening: int) -> dict[str, tuple[int, int]]:
    spans = _items(saved, opening)
    keys = (json.loads(saved[start:end]) for start, end in spans[::2])
    return dict(zip(keys, spans[1::2], strict=True))


def _written(source: str, old: str, is_escaped: bool) -> str:
    """Return a source as JSON, laid out like the `old` one. Unchanged lines keep their bytes."""
    if old.startswith('"'):
        return json.dumps(source, ensure_ascii=is_escaped)
    spans = _items(old, 0)
    known = {json.loads(old[start:end]): old[start:end] for start, end in spans}
    opening, closing = (old[: spans[0][0]], old[spans[-1][1] :]) if spans else ("[", "]")
    separator = old[spans[0][1] : spans[1][0]] if spans[1:] else f",{opening[1:] or ' '}"
    lines = _SOURCE_LINE.findall(source)
    written = (known.get(line) or json.dumps(line, ensure_ascii=is_escaped) for line in lines)
    return opening + separator.join(written) + closing if lines else "[]"
