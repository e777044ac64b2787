"""The part of a file that is to be repaired, and how a new text goes back into it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from surehand.jobs.repair import prose
from surehand.jobs.repair.change import listing
from surehand.jobs.repair.defects import MOST_CHARACTERS, Draft
from surehand.jobs.repair.layout import common_ends
from surehand.jobs.repair.passages import Passage, passages
from surehand.jobs.repair.repeats import find_repeat
from surehand.workspace.document import LINE_END, Document, is_python
from surehand.workspace.edits import Edit, FileChange
from surehand.workspace.outcome import Choice, Failure, Question, Refusal, counted

_PROSE_SUFFIXES = ("", ".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".org", ".tex")
_SCRIPTS_WITHOUT_SUFFIX = ("Makefile", "Dockerfile", "Justfile")
_GIT_MESSAGES = ("COMMIT_EDITMSG", "MERGE_MSG", "TAG_EDITMSG", "SQUASH_MSG")
_NUMBER = r"([1-9]\d{0,8})"
_MOST_CHOICES = 9


@dataclass(frozen=True)
class Region:
    document: Document
    start: int
    end: int
    kind: str  # `text`, `code`, or the kind of a Python passage
    margin: str = ""  # what each line but the first starts with; the model never sees it

    @classmethod
    def trimmed(cls, document: Document, span: prose.Span, kind: str, margin: str = "") -> Region:
        """Without the blank space at its ends, so that no reply can change that."""
        blank = f" \t\r\n\f{margin.strip()}"
        raw = document.text[slice(*span)]
        start = span[0] + len(raw) - len(raw.lstrip(blank))
        end = start + len(raw.lstrip(blank).rstrip())
        lead = document.text[document.line_start(document.position(start)[0]) : start]
        margin = margin or ("" if lead.strip() else lead)
        further = LINE_END.split(document.text[start:end])[1:]
        while not all(line.startswith(margin) or line.strip() in blank for line in further):
            margin = margin[:-1]
        return cls(document, start, end, kind, margin)

    @property
    def text(self) -> str:
        first, *further = LINE_END.split(self.document.text[self.start : self.end])
        return "\n".join([first, *(line[len(self.margin) :] for line in further)])

    def draft(self, instruction: str = "", source: str = "") -> Draft:
        text, source = self.text, LINE_END.sub("\n", source).strip()
        if not text:
            raise Refusal(f"There is no text to repair at {self.document.place(self.start)}.")
        if "\0" in text + source:
            raise Refusal("That file is not text: it holds a null character.")
        for what, size, remedy in (
            ("text", len(text), "Select a part of it, as with `--lines A-B`."),
            ("source", len(source), "Select the part that matters, and give that."),
        ):
            if size > MOST_CHARACTERS:
                raise Refusal(
                    f"The {what} has {size:,} characters, over the limit of "
                    f"{MOST_CHARACTERS:,}. {remedy}"
                )
        return Draft(text, instruction.strip(), source, self.kind == "code")

    def replaced_by(self, text: str) -> FileChange:
        """The lines that stay the same are left alone, with their own ends and margins."""
        if self.kind == "trailing comment":
            text = prose.squeezed(text)
        new = text.split("\n")
        head, tail = common_ends(self.text.split("\n"), new)
        raw = re.split(f"({LINE_END.pattern})", self.document.text[self.start : self.end])
        lines, ends = raw[::2], [*raw[1::2], self.document.newline]
        written = ""
        for index, line in enumerate(new):
            twin = index if index < len(new) - tail else index - len(new) + len(lines)
            is_kept = not head <= index < len(new) - tail and (index == 0) == (twin == 0)
            if is_kept:
                line = lines[twin]
            elif index:
                line = self.margin + line if line else self.margin.rstrip()
            written += line + (ends[min(twin, len(ends) - 1)] if index < len(new) - 1 else "")
        document = self.document
        whole = FileChange.edit(document, [Edit(self.start, self.end, written)]).after
        return FileChange.rewrite(document, whole.text)


def select(document: Document, lines: str | None, selection: str | None) -> Region:
    span = _lines(document, lines) if lines else _range(document, selection) if selection else None
    if is_python(document.path):
        return _in_python(document, span)
    file = PurePosixPath(document.path)
    if not span or span[0] == span[1]:
        # Below a commit message, Git puts its own comments and the diff.
        notes = file.name in _GIT_MESSAGES and re.search(r"(?m)^#(?:\s|$)", document.text)
        span = 0, notes.start() if notes else len(document.text)
    is_script = document.text.startswith("#!") or file.name in _SCRIPTS_WITHOUT_SUFFIX
    is_prose = file.suffix.lower() in _PROSE_SUFFIXES and not is_script
    return Region.trimmed(document, span, "text" if is_prose else "code")


def _lines(document: Document, written: str) -> prose.Span:
    match = re.fullmatch(rf"{_NUMBER}(?:-{_NUMBER})?", written.strip())
    first, last = (int(match[1]), int(match[2] or match[1])) if match else (1, 0)
    if first > last:
        raise Failure(f"`{written}` is not a range of lines. Give one like `--lines 3-7`.")
    count = document.position(max(len(document.text) - 1, 0))[0]
    if last > count:
        raise Failure(f"{document.path} has {counted(count, 'line')}, so no line {last}.")
    return document.line_start(first), document.line_start(last + 1)


def _range(document: Document, written: str) -> prose.Span:
    match = re.fullmatch(rf"{_NUMBER}:{_NUMBER}-{_NUMBER}:{_NUMBER}", written.strip())
    if not match:
        raise Failure(f"`{written}` is not a range. Give one like `--selection 3:1-4:20`.")
    first, first_column, last, last_column = map(int, match.groups())
    ends = document.offset(first, first_column), document.offset(last, last_column)
    return min(ends), max(ends)


def _in_python(document: Document, span: prose.Span | None) -> Region:
    found = passages(document)
    if span is None:
        return _likeliest(document, found)
    if span[0] == span[1]:
        line = document.position(span[0])[0]
        for passage in found:
            first, last = (document.position(each)[0] for each in passage.outer)
            if first <= line <= last:
                return _whole(document, passage)
        raise Refusal(
            f"There is no docstring or comment at {document.place(span[0])}. "
            "Put the cursor in one, or select the code to repair."
        )
    code = Region.trimmed(document, span, "code")
    for passage in found:
        if passage.outer[0] <= code.start and code.end <= passage.outer[1]:
            part = max(code.start, passage.inner[0]), min(code.end, passage.inner[1])
            return Region.trimmed(document, part, passage.kind, passage.margin)
    return code


def _whole(document: Document, passage: Passage) -> Region:
    return Region.trimmed(document, passage.inner, passage.kind, passage.margin)


def _likeliest(document: Document, found: list[Passage]) -> Region:
    """With no cursor: the one passage there is, or the first in which code sees a defect."""
    regions = [_whole(document, passage) for passage in found]
    if not regions:
        raise Refusal(f"{document.path} has no docstring or comment. Select code with `--lines`.")
    for region in regions:
        if len(regions) == 1 or (len(region.text) <= MOST_CHARACTERS and find_repeat(region.text)):
            return region

    def choice(region: Region) -> Choice:
        ends = ("{}:{}".format(*document.position(each)) for each in (region.start, region.end))
        place = document.place(region.start)
        return Choice(place, listing([region.text]), {"selection": "-".join(ends)})

    longest = sorted(regions, key=lambda region: region.start - region.end)[:_MOST_CHOICES]
    raise Question(
        f"{document.path} has {len(regions)} docstrings and comments. Which one do you mean? "
        "Pick one of these, or give `--lines`.",
        choices=map(choice, longest),
    )
