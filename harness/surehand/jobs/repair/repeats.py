"""The defects that code can both find and repair: things said twice, word for word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from surehand.jobs.repair import prose
from surehand.jobs.repair.defects import Defect, Diagnosis
from surehand.jobs.repair.layout import cut

_FEWEST_WORDS = 3  # "No. No." is emphasis
_STUTTER = re.compile(
    r"(?<![\w'\u2019./-])((?:[^\W\d_]+[ \n]+){0,5}?[^\W\d_]+)"
    r"(?: |[ ]*\n[ ]*)(\1)(?![\w'\u2019/-]|\.\w)",
    re.IGNORECASE,
)
# Other words can stand twice in good English: "had had", "that that", "log in in time".
_NEVER_DOUBLED = frozenset(
    {"a", "an", "the", "of", "and", "or", "to", "for", "with", "from", "are", "be", "been", "we"}
    | {"is", "was", "were", "has", "should", "must", "if", "when", "not", "its", "their", "your"}
)
_POINTS_BACK = ("it", "its", "they", "this", "that", "these", "then", "defaults", "default")
_DOUBLED_BY_GRAMMAR = re.compile(r"\b(?:what|all|who|which)\b[^.,;]*$", re.IGNORECASE)


@dataclass(frozen=True)
class Repeat:
    diagnosis: Diagnosis
    text: str  # repaired


def find_repeat(text: str) -> Repeat | None:
    """The first repeat, with every further copy of it taken out too."""
    evidence, original = "", text
    while spans := [*_repeated_paragraphs(text), *_repeated_sentences(text), *_stutters(text)]:
        evidence = evidence or text[slice(*spans[0])]
        said = prose.squeezed(evidence)
        copies = {span for span in spans if prose.squeezed(text[slice(*span)]) == said}
        if not copies:
            break
        for start, end in sorted(copies, reverse=True):
            text = cut(text, start, end)
    if not evidence:
        return None
    if len(evidence.split()) < _FEWEST_WORDS:  # "the" alone would not tell the reader where
        word = re.escape(evidence)
        doubled = re.search(rf"\b{word}\s+{word}\b", original, re.IGNORECASE)
        evidence = doubled[0] if doubled else evidence
    return Repeat(Diagnosis(Defect.REDUNDANCY, evidence, "code"), text)


def only_repeats_removed(before: str, after: str) -> bool:
    """Every word is still there, and none is new or has moved."""
    old, new = prose.words(before), prose.words(after)
    left = iter(old)
    return set(old) == set(new) and len(new) < len(old) and all(word in left for word in new)


def _repeated_paragraphs(text: str) -> Iterator[prose.Span]:
    previous = ""
    for match in re.finditer(r"\S.*(?:\n[ \t]*\S.*)*", prose.masked(text)):
        paragraph = prose.squeezed(text[match.start() : match.end()])
        if paragraph == previous and _is_statement(match[0]) and not _is_code(text, match.start()):
            yield match.span()
        previous = paragraph


def _repeated_sentences(text: str) -> Iterator[prose.Span]:
    """Only within a paragraph or a flat list: under another heading, a repeat says a new thing."""
    hidden = prose.masked(text)
    seen: dict[str, prose.Span] = {}
    done = 0
    for start, end in prose.sentence_spans(text):
        gap, sentence = text[done:start], text[start:end]
        marker = prose.MARKER.match(sentence)
        is_bullet = bool(marker and marker[0][0] in "-*+")
        opens_part = marker or re.match(r"[|:]|\w+:\s", sentence)
        if gap.count("\n") > 1 or opens_part:
            is_sibling = is_bullet and gap == "\n" and not _has_more(text, end)
            seen = {each: seen[each] for each in seen if is_sibling and prose.MARKER.match(each)}
        done = end
        if not _is_statement(hidden[start:end]) or _is_code(text, start):
            continue
        said = prose.squeezed(sentence)
        if said in seen and _says_the_same(text, seen[said], start):
            yield start, end
        seen[prose.MARKER.sub("", said)] = start, end
        if not _has_more(text, end):
            seen[said] = start, end


def _says_the_same(text: str, first: prose.Span, again: int) -> bool:
    """After other sentences, a short one or one with "it" may be about something else."""
    if not text[first[1] : again].strip():
        return True
    words = prose.words(text[slice(*first)])
    stands_alone = len(words) > _FEWEST_WORDS and words[0] not in _POINTS_BACK
    is_bullet = bool(prose.MARKER.match(text[slice(*first)]))
    return is_bullet or (stands_alone and not prose.stand_apart(text, first[1], again))


def _stutters(text: str) -> Iterator[prose.Span]:
    hidden = re.sub(r'"[^"\n]*"|“[^”\n]*”', lambda m: "\0" * len(m[0]), prose.masked(text))
    for match in _STUTTER.finditer(hidden):
        words = match[2].split()
        if not match[2].islower() or _is_code(text, match.start()) or "\n\n" in match[0]:
            continue
        if len(words) == 1:
            opening = hidden[max(0, match.start() - 40) : match.start()]
            by_grammar = words[0] in ("is", "was", "to", "for", "with", "from", "of")
            if words[0] not in _NEVER_DOUBLED or match[1].isupper():
                continue
            if by_grammar and _DOUBLED_BY_GRAMMAR.search(opening):  # "what it is is", too
                continue
        elif len(set(words)) == 1 or {words[0], words[-1]} & {"and", "or", "by", "after"}:
            continue  # "again and again and again"
        elif words[-1] == "of" or words[1:] == ["to"]:
            continue  # "a list of a list of", "a many to many to the base class"
        if "\n" in match[0] and _line_at(text, match.start()).startswith("#"):
            continue
        yield match.span(2)


def _is_statement(hidden: str) -> bool:
    return len(prose.words(hidden)) >= _FEWEST_WORDS and not hidden.startswith(("|", "#"))


def _has_more(text: str, end: int) -> bool:
    """Whether a list item goes on after this point."""
    return not re.compile(r"[ \t]*(?:\n(?:[-*+] |\n)|\Z)").match(text, end)


def _line_at(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]


def _is_code(text: str, offset: int) -> bool:
    """An indented block with no sentence end on the line, as a command or a log has."""
    line = _line_at(text, offset)
    return line.startswith(("    ", "\t")) and not re.search(r"[a-z][.!?](?: |$)", line)
