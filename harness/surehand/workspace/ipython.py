"""IPython's additions to Python, masked so that a parser reads past them.

The masked text is as long as the original, and the Python in it stays in its place.
"""

from __future__ import annotations

import ast
import re
import warnings
from dataclasses import dataclass, field

from surehand.workspace.notebook import cells

_NAMES = re.compile(
    r"In|Out|display|get_ipython|__IPYTHON__|_{1,3}|_i{1,3}|_i?\d+|_[iod]h|_exit_code"
)
_CELL_COMMENT = re.compile(r"(?<![^\r\n])#[ \t]*(?:%%|In\[[ \d]*\])[^\r\n]*(?:\r\n?|\n)?")
_TOKEN = re.compile(
    r"""(?s:"{3}(?:\\.|.)*?"{3}|'{3}(?:\\.|.)*?'{3})"""
    r"""|"(?:\\\r?\n|\\.|[^"\\\r\n])*"|'(?:\\\r?\n|\\.|[^'\\\r\n])*'"""
    r"|#[^\r\n]*|\\\r?\n|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<end>\r\n?|\n)"
)
_REST = r"(?:\\\r?\n|[^\r\n])*"
_ESCAPE = re.compile(
    r"(?P<margin>[ \t]*)(?:"
    r"(?P<target>(?:[\w.,()* ]|\[[^\]\r\n]*\])+=[ \t]*)?"
    rf"(?P<magic>%[ \t]*(?P<name>[^\W\d]\w*){_REST}|!{_REST})"
    r"|(?P<help>\?[^\r\n]*|[%\w.*\[\]]+[ \t]*\?\??[ \t]*(?![^\r\n])))"
)
_CELL_MAGIC = re.compile(rf"\s*(?P<magic>%%(?P<name>\w+){_REST})")
# A cell of one line may leave out the `%`.
_AUTOMAGIC = re.compile(
    r"\s*(?P<magic>(?P<name>pip|conda|mamba|uv|cd|ls|ll|pwd|cat|cp|mv|rm|mkdir|env|run|load|load_ext"
    r"|reload_ext|autoreload|matplotlib|pylab|time|timeit|who|whos|history|reset)"
    r"(?:[ \t]+(?![=(\[,])(?![-+*/%]=|[-+*/%<>] )[^\r\n]*)?)\s*\Z"
)
_SHELL_WORDS = ("cd", "ls", "ll", "pwd", "who", "whos")  # alone, the others are likelier variables
_PROMPT = re.compile(r"\s*(?:>>>|In \[\d+\]:) ")
_FIRST_MARGIN = re.compile(r"(?:[ \t]*[\r\n])*[ \t]+[^\s#]")
_OPTIONS = re.compile(r"%*\w+(?:[ \t]+(?:-[nrpslT][ \t]*\S+|--?[A-Za-z][\w-]*))*[ \t]*")

_RUN_PYTHON = ("time", "timeit", "prun", "debug", "memit", "snakeviz", "pyinstrument")
_PYTHON_CELLS = (*_RUN_PYTHON, "capture", "ipytest")
_BIND_NOTHING = ("", "pip", "conda", "mamba", "uv", "load_ext", "matplotlib", "writefile", "file")
_BIND_ANYTHING = ("run", "pylab", "load", "store", "loadpy")


@dataclass
class Interactive:
    """What the magics of a notebook or a `# %%` script leave to be known."""

    code: str
    opaque: list[tuple[int, int]] = field(default_factory=list)  # spans that are not read
    words: set[str] = field(default_factory=set)  # a magic may bind any of them
    binds_anything: bool = False  # as `%run` does

    def supplies(self, name: str) -> bool:
        """Return whether IPython or a magic may give this name a value."""
        return name in self.words or bool(_NAMES.fullmatch(name))


def read_notebook(text: str) -> Interactive:
    masker = _Masker(text)
    for cell in cells(text):
        if _FIRST_MARGIN.match(text, cell.start, cell.end):  # IPython takes off a cell's margin
            masker.open_block(text.rindex("#", 0, cell.start), cell.start)
        position = masker.cell_start(cell.start, cell.end)
        while position < cell.end:
            position = masker.logical_line(position, cell.end)
    return masker.result()


def _has_cell_comment(text: str) -> bool:
    """Every keystroke asks, and finding one character is many times quicker than `search`."""
    at = text.find("#")
    while at >= 0 and not _CELL_COMMENT.match(text, at):
        at = text.find("#", at + 1)
    return at >= 0


def read_script(text: str) -> Interactive | None:
    """Return None unless comments divide the script into cells."""
    if not _has_cell_comment(text):
        return None
    masker, position, has_cells = _Masker(text), 0, False
    while position < len(text):
        if marker := _CELL_COMMENT.match(text, position):  # and so not inside a string
            following, has_cells = _CELL_COMMENT.search(text, marker.end()), True
            position = masker.cell_start(
                marker.end(), following.start() if following else len(text)
            )
        else:
            position = masker.logical_line(position, len(text))
    return masker.result() if has_cells else None


class _Masker:
    def __init__(self, text: str) -> None:
        self._text = text
        self._pieces: list[str] = []
        self._done = 0
        self._found = Interactive(text)

    def result(self) -> Interactive:
        self._found.code = "".join(self._pieces) + self._text[self._done :]
        return self._found

    def open_block(self, start: int, end: int) -> None:
        header = "if 1:0" if _CELL_MAGIC.match(self._text, end) else "if 1:"
        self._put(start, end, header)

    def cell_start(self, start: int, end: int) -> int:
        """Mask what governs a whole cell, and return where its Python starts."""
        text = self._text
        if magic := _CELL_MAGIC.match(text, start, end):
            if magic["name"] in _PYTHON_CELLS:
                self._magic(magic, "#")
                return magic.end()
            self._hide(magic.start("magic"), end, "#", magic["name"])
        elif (magic := _AUTOMAGIC.match(text, start, end)) and not _is_python(magic):
            self._hide(*magic.span("magic"), "0", magic["name"])
        elif prompt := _PROMPT.match(text, start, end):
            self._hide(end - len(text[prompt.start() : end].lstrip()), end, "0", "prompt")
        else:
            return start
        return end

    def logical_line(self, start: int, end: int) -> int:
        """Mask the line if it is a magic, and return where the next one starts."""
        if escape := _ESCAPE.match(self._text, start, end):
            stand_in = "__" if escape["target"] else "0" if escape["margin"] else "#"
            if escape["help"]:
                self._hide(*escape.span("help"), stand_in, "")
            else:
                self._magic(escape, stand_in)
            start = escape.end()
        depth = 0
        for token in _TOKEN.finditer(self._text, start, end):
            depth += (token.lastgroup == "open") - (token.lastgroup == "close")
            if token.lastgroup == "end" and depth <= 0:
                return token.end()
        return end

    def _magic(self, magic: re.Match[str], stand_in: str) -> None:
        start, end = magic.span("magic")
        options = _OPTIONS.match(self._text, start, end) if magic["name"] in _RUN_PYTHON else None
        lead = "" if stand_in == "__" else "0;"
        if options and options.end() == end:
            self._put(start, end, stand_in)
        elif options and _parses(f"{lead or '_='}{self._text[options.end() : end]}"):
            self._put(start, options.end(), lead)
        else:
            self._hide(start, end, stand_in, magic["name"] or "")

    def _hide(self, start: int, end: int, stand_in: str, name: str) -> None:
        self._put(start, end, stand_in)
        self._found.opaque.append((start, end))
        self._found.binds_anything |= name in _BIND_ANYTHING
        if name not in _BIND_NOTHING:
            self._found.words.update(re.findall(r"\w+", self._text[start:end]))

    def _put(self, start: int, end: int, stand_in: str) -> None:
        blank = re.sub(r"[^\r\n]", " ", self._text[start:end])
        stand_in = stand_in[: len(blank.splitlines()[0])]
        self._pieces += [self._text[self._done : start], stand_in, blank[len(stand_in) :]]
        self._done = end


def _is_python(automagic: re.Match[str]) -> bool:
    line = automagic["magic"].strip()
    if line == automagic["name"]:
        return line not in _SHELL_WORDS
    return _parses(line) and not re.match(r"\w+\s+[-/.~]\S", line)


def _parses(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
