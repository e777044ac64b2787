"""Read text without a model: its sentences, the words that carry meaning, and its hard facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from surehand.jobs.repair import lexicon

Span = tuple[int, int]

# Fenced blocks, doctests with their output, and code spans.
VERBATIM = re.compile(
    r"^[ \t]*(?P<fence>```|~~~).*?(?:^[ \t]*(?P=fence)|\Z)|^[ \t]*>>> .*?(?=\n[ \t]*\n|\Z)"
    r"|``[^\n]+?``|`[^`\n]+`",
    re.DOTALL | re.MULTILINE,
)
MARKER = re.compile(r"^[ \t]*(?:[-*+>]|#{1,6}|\d{1,3}[.)])[ \t]+", re.MULTILINE)
_BREAK = re.compile(
    r"(?:(?<=[.!?…])|(?<=[.!?][\"')\]*_”]))(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[DM]r\.)"
    r"(?<!\bMs\.)(?<!^\d\.)(?<!^\d\d\.)\s+|(?<=[。\uff01\uff1f])\s*|\n[ \t]*\n\s*"
    r"|\n(?=[ \t]*(?:(?:[-*+>]|#{1,6}|\d{1,3}[.)])[ \t]|[|:]|\w+:\s))|(?P<heading>^#{1,6} .*)\n\s*",
    re.MULTILINE,
)
# A line that opens a heading, a table row, a directive, or a field such as `size (int): ...`.
_OPENS_ENTRY = re.compile(
    r"\n[ \t]*(?:#{1,6} |[-=~^]{3,}|[|:@]|\.\. |\d{1,3}[.)] |[^\s:]+ ?(?:\(.*\))? ?(?::| --? )\s?)"
)
_WORD = re.compile(r"\w+(?:'\w+)*")
_LITERAL = re.compile(
    r"\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\]\"']|(?<=\]\()[^)\s]+"  # links
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"  # addresses
    r"|(?<![\w-])--?[A-Za-z][\w-]*|\\."  # options and escapes
    r"|(?<!\w)[-$€£#]?\w*\d\w*(?:[.,:/-]\d\w*)*%?"  # numbers, versions and dates
    r"|\b\w+(?:[./]\w\w+)+|\b\w*(?:_|[a-z][A-Z])\w*"  # paths and identifiers
)
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ions?|ments?|ings?|ie[sd]|ed|es|ly|(?<!s)s|e|y)$")
_QUOTES = str.maketrans("", "", "\"'“”\u2018\u2019«»„")


def masked(text: str) -> str:
    """The text at the same length, with everything that is not prose blanked out."""
    return VERBATIM.sub(lambda match: "\0" * len(match[0]), text)


def sentence_spans(text: str, is_code: bool = False) -> list[Span]:
    """Headings and list items count as sentences. In code, each line does."""
    if is_code:
        return [match.span() for match in re.finditer(r"\S(?:.*\S)?", text)]
    edges = [0]
    for match in _BREAK.finditer(masked(text)):
        edges += [match.end("heading") if match["heading"] else match.start(), match.end()]
    spans = []
    for start, end in zip(edges[::2], [*edges[1::2], len(text)], strict=True):
        if body := text[start:end].strip():
            first = text.index(body, start)
            spans.append((first, first + len(body)))
    return spans


def sentences(text: str, is_code: bool = False) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, is_code)]


def stand_apart(text: str, one: int, other: int) -> bool:
    """Whether two places are in different entries, where the same words say different things."""
    first, last = sorted((one, other))
    lines = text[text.rfind("\n", 0, first) + 1 : last + 1].split("\n")
    depths = [len(line) - len(line.lstrip()) for line in lines if line.strip()]
    entry = _OPENS_ENTRY.search(text, first)
    is_outdented = any(later < earlier for earlier, later in pairwise(depths))
    return is_outdented or bool(entry and entry.start() < last)


def squeezed(text: str) -> str:
    return " ".join(text.split())


def unquoted(text: str) -> str:
    return squeezed(text.translate(_QUOTES))


def words(text: str) -> list[str]:
    """In lower case, with `don't` as `do not`."""
    text = text.casefold().replace("\u2019", "'")
    text = re.sub(r"\bcan't|\bcannot", "can not", text).replace("won't", "will not")
    text = re.sub(r"'(?:s|re|ve|ll|d|m)\b", "", text.replace("n't", " not"))
    return _WORD.findall(text)


def stem(word: str) -> str:
    return re.sub(r"(\w)\1$", r"\1", _SUFFIX.sub("", word))


def meaning(text: str) -> dict[str, str]:
    """The words that carry meaning, by their stems."""
    return {stem(word): word for word in words(text) if word not in lexicon.LIGHT}


def logic(text: str) -> list[str]:
    """The small words on which a statement turns: `not`, `only`, `before`, `must`."""
    return sorted(lexicon.LOGIC[word] for word in words(text) if word in lexicon.LOGIC)


def facts(text: str) -> list[str]:
    """Numbers, names, links and code, in order. A rewording must copy these exactly."""
    found = [(match.start(), match[0]) for match in VERBATIM.finditer(text)]
    prose = MARKER.sub(lambda match: " " * len(match[0]), masked(text))
    found += [(match.start(), match[0]) for match in _LITERAL.finditer(prose)]
    found += _names(_LITERAL.sub(lambda match: "\0" * len(match[0]), prose))
    return [fact for _, fact in sorted(found)]


def _names(prose: str) -> Iterator[tuple[int, str]]:
    """A capital that opens a sentence proves nothing. Such a word is guarded as meaning."""
    for start, end in sentence_spans(prose):
        for index, match in enumerate(re.finditer(r"\w+|\0+", prose[start:end])):
            word = match[0].casefold()
            is_name = index and match[0][0].isupper() and word not in lexicon.NO_NAME
            if word in lexicon.NUMBERS or is_name:
                yield start + match.start(), word if word in lexicon.NUMBERS else match[0]
