"""Seeded properties of positions, buffers, edits and diffs."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from lsp.editing import CODECS, edited, span
from surehand.workspace import journal
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange, split_lines
from surehand.workspace.snapshot import Snapshot
from surehand_server.lsp.buffers import Buffer
from surehand_server.lsp.delivery import fresh_edit
from surehand_server.lsp.editor import Editor
from surehand_server.lsp.positions import Units

LATIN = ["a", "bc", " ", "\t", "\n", "\n", "\r\n", "\r", "\x0c", "\x85", "é"]
ANY = [*LATIN, "\u2028", "語", "😀", "e\u0301"]
FILE_HEADS = {"utf-8": "", "utf-8-sig": "", "latin-1": "# coding: latin-1\n"}


def texts(pieces=ANY, most=30):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def offsets(text, count):
    """Sorted. No position can name the middle of a CRLF."""
    places = [n for n in range(len(text) + 1) if text[max(n - 1, 0) : n + 1] != "\r\n" or not n]
    return st.lists(st.sampled_from(places), min_size=count, max_size=count).map(sorted)


@st.composite
def changes(draw, document, pieces=ANY):
    ends = draw(offsets(document.text, 2 * draw(st.integers(1, 5))))
    pairs = zip(ends[::2], ends[1::2], strict=True)
    return FileChange.edit(document, [Edit(*pair, draw(texts(pieces, 4))) for pair in pairs])


@pytest.mark.parametrize("encoding", CODECS)
@settings(max_examples=200)
@given(text=texts(), has_bom=st.booleans(), data=st.data())
def test_random_edits_keep_the_servers_copy_equal_to_the_clients(encoding, text, has_bom, data):
    text = "\ufeff" * has_bom + text
    buffer = Buffer("untitled:a", Path(), "a.py", Units(encoding))
    buffer.replace(text)
    for _ in range(8):
        (start, end), new = data.draw(offsets(text, 2)), data.draw(texts(most=4))

        buffer.replace(new, span(text, start, end, encoding))

        text = text[:start] + new + text[end:]
        assert "\ufeff" * buffer.has_bom + buffer.text == text


@pytest.mark.parametrize("encoding", CODECS)
@settings(max_examples=100)
@given(saved_as=st.sampled_from(list(FILE_HEADS)), data=st.data())
def test_lsp_edits_give_the_bytes_that_the_command_line_writes(encoding, saved_as, data):
    pieces = LATIN if saved_as == "latin-1" else ANY
    text = FILE_HEADS[saved_as] + data.draw(texts(pieces))
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "a.py").write_bytes(text.encode(saved_as))
        change = data.draw(changes(Snapshot(root).read("a.py"), pieces))
        workspace = SimpleNamespace(position_encoding=encoding, folders={}, root_uri=root.as_uri())
        server = SimpleNamespace(
            workspace=workspace, client_capabilities=types.ClientCapabilities()
        )

        (edits,) = fresh_edit(Editor(server), root, [change]).changes.values()
        journal.write(root, "test", [change])

        assert edited(text, edits, encoding).encode(saved_as) == (root / "a.py").read_bytes()
        if change.after.text != change.before.text:
            journal.undo(root)
        assert (root / "a.py").read_bytes() == text.encode(saved_as)


def patched(text, diff):
    """Apply a unified diff strictly: every count, place and line of context must be right."""
    old, new, done = split_lines(text), [], 0
    _, *parts = re.split(r"(?<=[\r\n])@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@\n", diff)
    for start, count, new_start, new_count, body in zip(*[iter(parts)] * 5, strict=True):
        lines = split_lines(body)
        for n in reversed([n for n, line in enumerate(lines) if line.startswith("\\")]):
            lines[n - 1 : n + 1] = [lines[n - 1][:-1]]
        before, after = ([x[1:] for x in lines if x[0] in signs] for signs in (" -", " +"))
        at = int(start) - bool(before)
        new += old[done:at]
        assert (len(before), len(after)) == (int(count or 1), int(new_count or 1))
        assert at >= done and old[at : at + len(before)] == before
        assert len(new) == int(new_start) - bool(after)
        new, done = new + after, at + len(before)
    return "".join(new + old[done:])


@settings(max_examples=400)
@given(text=texts(["a", "b\n", "\n", "c\nd\ne\nf\n", "\r\n", "\r"], 40), data=st.data())
def test_the_diff_shown_is_the_edit_made(text, data):
    change = data.draw(changes(Document("a.py", text)))

    assert patched(text, change.diff()) == change.after.text


@given(old=texts(), new=texts())
def test_a_rewrite_gives_the_text_asked_for(old, new):
    assert FileChange.rewrite(Document("a.py", old), new).after.text == new
