"""A request for a new function, read for its name, its examples and its kind."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from surehand.syntax.parsing import expression
from surehand.workspace.outcome import Failure

_NAME = r"([^\W\d]\w*)"
_KIND = r"(?:function|helper|method|func|def|utility|routine|predicate)"
_NAMINGS = (
    rf"\b(?:called|named)\s+`?{_NAME}",
    rf"\b{_KIND}:?\s+`?{_NAME}(?:\(|`|\s*$|\s*[:,]|\s+(?:that|which|to|for|with|and|in|\w+ing)\b)",
    rf"(?<![\w.]){_NAME}\(",
    rf"`{_NAME}`",
    r"(?<![\w./])([^\W\d_]+_\w+)(?![\w/]|\.\w)",
    rf"^(?:(?:please )?(?:add|write|create|implement) )?(?:an? )?{_NAME}(?: {_KIND}\b|$)",
)
_NO_NAMES = {"that", "which", "to", "for", "a", "an", "the", "new", "helper", "function", "small"}
_NO_NAMES |= {"path", "pathlib", "python", "something", "please", "returning", "simple", "utility"}
_GIVES = re.compile(r"\)\s*(?:->|=>|→|=(?!=)|(?:should |must )?(?:returns?|gives?|be|equals?)\s)")
_ABOUT_TESTS = re.compile(
    r",?\s*\b(?:and|with|plus) (?:write |add )?(?:an? |its |some )?(?:unit )?tests?\b(?: for it)?",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"[\s,;.(]*(?:for example|e\.g\.|examples?|so that|such that|and)?[\s,:]*$", re.I
)
_CI = re.compile(
    r"\b(?:ci|ci/cd|continuous integration|github actions?|gh actions?)\b|\.github\b"
    r"|\b(?:tests?|pytest|build|github|actions|ya?ml) (?:workflow|pipeline)\b"
    r"|^(?:\w+ )?(?:an? )?workflow$"
    r"|\b(?:workflow|pipeline)\b.*\b(?:tests?|pytest)\b"
    r"|\b(?:tests?|pytest|suite)\b.*\b(?:on|for|at|with|after|whenever|when) (?:\w+ ){0,2}"
    r"(?:push(?:es)?|commits?|pull requests?|prs?|merges?)\b",
    re.IGNORECASE,
)
_PATHS = re.compile(
    r"\bpathlib\b|\bpaths? (?:helper|util\w*)|\bhome (?:folder|dir\w*)|\buser'?s'? home\b"
    r"|\b(?:platform|portable|windows)\b.*\b(?:paths?|folder|dir\w*)\b"
    r"|\b(?:config|cache|data|log|settings|venv|temp|project)[ _](?:file[ _])?(?:path|dir|folder)"
    r"|\bpath (?:of|to|for) .*\b(?:file|folder|dir\w*|interpreter|venv)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class FunctionRequest:
    text: str  # without the examples, and without the words that ask for a test
    name: str | None
    examples: tuple[str, ...]

    @classmethod
    def read(cls, request: str, examples: Sequence[str] = ()) -> FunctionRequest:
        for example in examples:
            if not _called(expression(example.strip())):
                raise Failure(f"The example `{example}` is no expression like `f(2) == 4`.")
        text, found = request, list(_examples_in(request))
        for start, end, _ in reversed(found):
            text = _LEAD_IN.sub("", text[:start]) + text[end:]
        text = " ".join(_ABOUT_TESTS.sub("", text).split()).strip(" .,`" if found else " .,")
        every = (*(source for _, _, source in found), *(each.strip() for each in examples))
        names = [match[1] for naming in _NAMINGS for match in re.finditer(naming, text)]
        names = [n for n in names if n.lower() not in _NO_NAMES and not keyword.iskeyword(n)]
        called = [name for example in every for name in _called(expression(example))]
        declared = [n for n in names if re.search(rf"(?:{_KIND}|called|named) `?{n}\b", text)]
        name = next(iter([n for n in names if n in called] or declared or called or names), None)
        return cls(text, name, tuple(dict.fromkeys(every)))

    @property
    def is_path_helper(self) -> bool:
        return bool(_PATHS.search(self.text))


def asks_for_ci(request: str) -> bool:
    """Not where CI is only what a new function is about."""
    return bool(_CI.search(request.strip())) and not re.search(rf"\b{_KIND}\b|\w\(", request)


def _called(node: ast.expr | None) -> list[str]:
    calls = (each for each in (ast.walk(node) if node else ()) if isinstance(each, ast.Call))
    names = [call.func.id for call in calls if isinstance(call.func, ast.Name)]
    return sorted(names, key=lambda name: name in ("len", "sorted", "list", "round", "abs", "str"))


def _examples_in(request: str) -> Iterator[tuple[int, int, str]]:
    """`f(2) == 4`, and also `f(2) -> 4` or `f(2) gives 4`, with the place of each."""
    done = 0
    for start in re.finditer(rf"(?<![\w.]){_NAME}\(", request[:2000]):
        line = request[start.start() :].partition("\n")[0][:300]
        for end in range(len(line), 4, -1) if start.start() >= done else ():
            if line[end - 1] in " ." or re.match(r"\w\w", line[end - 1 : end + 1]):
                continue
            source = _GIVES.sub(") == ", line[:end], count=1)
            match expression(source):
                case ast.Compare(ast.Call() as call, [ast.Eq() | ast.Is()], [value]):
                    if _is_concrete(value) and all(map(_is_concrete, call.args)):
                        done = start.start() + end
                        yield start.start(), done, source
                        break


def _is_concrete(node: ast.expr) -> bool:
    """A value, as opposed to the name of a parameter or a type."""
    callees = {
        name
        for each in ast.walk(node)
        if isinstance(each, ast.Call)
        for name in ast.walk(each.func)
    }
    return all(each in callees for each in ast.walk(node) if isinstance(each, ast.Name))
