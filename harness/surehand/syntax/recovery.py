"""Parse what can be parsed of half-typed code."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field
from itertools import islice

from surehand.syntax.open_strings import last_line_of, open_strings
from surehand.syntax.parsing import TOO_DEEP, parse_text
from surehand.workspace.edits import split_lines

_MOST_FAULTS = 8
_MOST_STRINGS = 4  # that are tried as the one left open
OPEN_STRING = "unterminated triple-quoted string literal"
_GENERATED_LINE_CHARACTERS = 1_000
_STAND_INS = (
    (re.compile(r"\s*(async\s+)?def\b"), "def _():"),
    (re.compile(r"\s*class\b"), "class _(_):"),
    (re.compile(r"\s*except\b"), "except _:"),
    (re.compile(r"\s*elif\b"), "elif _:"),
    (re.compile(r"\s*try\b"), "try:"),
    (re.compile(r"\s*case\b"), "case _:"),
    (re.compile(""), "if _:"),
)


@dataclass
class Recovered:
    """`tree` has the text's own line numbers. It is None if nothing could be saved."""

    tree: ast.Module | None = None
    fault: SyntaxError | None = None
    lost_lines: set[int] = field(default_factory=set)


def recover(text: str, attempts: int = _MOST_FAULTS) -> Recovered:
    """Put a harmless statement in place of each faulty line, until the rest parses."""
    try:
        return Recovered(parse_text(text))
    except SyntaxError:
        starts = list(islice(open_strings(text), _MOST_STRINGS))
    for start in starts:
        if (result := _replace_faults(*_closed(text, start), attempts=1)).tree:
            return result
    result, lines = _closed(text, starts[0]) if starts else (Recovered(), split_lines(text))
    return _replace_faults(result, lines, attempts)


def _closed(text: str, start: int) -> tuple[Recovered, list[str]]:
    """Return the lines with an empty string in place of the open one that starts here."""
    lines, above = split_lines(text), split_lines(text[: start + 2])
    first = len(above) - 1
    last = last_line_of(lines, first)
    lines[first : last + 1] = [f"{above[-1]}\n", *["\n"] * (last - first)]
    fault = SyntaxError(OPEN_STRING, ("", first + 1, len(above[-1]) - 1, ""))
    return Recovered(None, fault, set(range(first + 1, last + 2))), lines


def _replace_faults(result: Recovered, lines: list[str], attempts: int) -> Recovered:
    tried: set[int] = set()
    for _ in range(attempts):
        try:
            result.tree = parse_text("".join(lines))
            break
        except SyntaxError as error:
            result.fault = result.fault or error
            if error.msg == TOO_DEEP:  # Python does not say where
                longest = max(lines, key=len)
                if len(longest) > _GENERATED_LINE_CHARACTERS:
                    error.lineno = lines.index(longest) + 1
            if not error.lineno:
                break
            number = _culprit(error, len(lines), tried)
            tried.add(number)
            result.lost_lines.add(number)
            lines[number - 1] = _stand_in(lines, number - 1)
    return result


def _culprit(error: SyntaxError, line_count: int, tried: set[int]) -> int:
    header = re.search(r"indented block .* on line (\d+)", error.msg)
    number = min(int(header[1]) if header else error.lineno or 1, line_count)
    while number in tried and number > 1:
        number -= 1
    return number


def _stand_in(lines: list[str], index: int) -> str:
    line = lines[index]
    margin = line[: _depth(line)] if line.strip() else ""
    following = next((each for each in lines[index + 1 :] if each.strip()[:1] not in "#"), "")
    header = next(text for pattern, text in _STAND_INS if pattern.match(line))
    if _depth(following) > len(margin):
        return f"{margin}{header}\n"
    is_clause = header in ("except _:", "elif _:", "case _:")
    return f"{margin}{header} pass\n" if is_clause else f"{margin}pass\n"


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
