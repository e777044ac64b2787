"""A bracketed list of parameters or arguments, which can be rewritten in its own layout."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from surehand.refactor.source import Source
from surehand.syntax.nodes import FunctionNode
from surehand.workspace.edits import Edit

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\r\n]*)|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<comma>,)|(?P<space>\s+|\\)
    |\"{3}(?:\\.|[^\\])*?\"{3}|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|.""",
    re.VERBOSE | re.DOTALL,
)


class Item(NamedTuple):
    text: str
    name: str = ""  # of a parameter
    comments: tuple[str, ...] = ()
    span: tuple[int, int] = (0, 0)


class List:
    def __init__(self, source: Source, start: int) -> None:
        """The list is the first one in round brackets after the offset `start`."""
        self._source, text = source, source.document.text
        self.items: list[Item] = []
        comments = []
        depth, lambdas, span, self._start = 0, 0, None, 0
        for token in _TOKEN.finditer(text, start):
            kind = token.lastgroup
            if not self._start:
                depth += (token[0] == "[") - (token[0] == "]")  # type parameters
                if token[0] == "(" and not depth:
                    self._start = token.end()
                continue
            if not depth and (kind == "close" or (kind == "comma" and not lambdas)):
                if span:
                    self.items.append(Item(text[slice(*span)], span=span))
                self._has_comma, span = bool(self.items) and not span, None
                if kind == "close":
                    self._end = token.start()
                    break
            elif kind == "comment" and not depth:
                comments.append(token)
            elif kind not in ("space", "comment"):
                span = span[0] if span else token.start(), token.end()
                depth += (kind == "open") - (kind == "close")
                if not depth:
                    lambdas += (token[0] == "lambda") - (token[0] == ":" and lambdas > 0)
        for token in comments:  # each belongs to the item before it
            earlier = [i for i, each in enumerate(self.items) if each.span[1] <= token.start()]
            if earlier:
                item = self.items[earlier[-1]]
                self.items[earlier[-1]] = item._replace(comments=(*item.comments, token[0]))

    @classmethod
    def of_parameters(cls, source: Source, node: FunctionNode) -> List:
        found = cls(source, source.span(node)[0])
        names = (re.split(r"[\s:=]", each.text)[0] for each in found.items)
        found.items = [
            each._replace(name=name) for each, name in zip(found.items, names, strict=True)
        ]
        return found

    @classmethod
    def of_arguments(cls, source: Source, call: ast.Call) -> List:
        return cls(source, source.span(call.func)[1])

    def rewritten(self, items: Sequence[Item]) -> Edit:
        text, old = self._source.document.text, self.items
        if not items or not old:
            return Edit(self._start, self._end, ", ".join(each.text for each in items))
        opening, closing = text[self._start : old[0].span[0]], text[old[-1].span[1] : self._end]
        gaps = [text[a.span[1] : b.span[0]] for a, b in pairwise(old)]
        line = self._source.document.line
        position = self._source.document.position
        if any(each.comments for each in old):
            last = line(position(old[-1].span[0])[0])
            margin = last[: len(last) - len(last.lstrip())]
            lines = [f"{e.text}," + "".join(f"  {c}" for c in e.comments) for e in items]
            closing = closing[closing.rindex("\n") :] if "\n" in closing else f"\n{margin}"
            return Edit(self._start, self._end, opening + f"\n{margin}".join(lines) + closing)
        is_tall = (
            "\n" in opening
            and (self._has_comma or bool(gaps))
            and all("\n" in each for each in gaps)
        )
        gaps += [f",{opening[opening.rindex(chr(10)) :]}" if is_tall else ", "] * len(items)
        body = "".join(item.text + gap for item, gap in zip(items[:-1], gaps, strict=False))
        return Edit(self._start, self._end, opening + body + items[-1].text + closing)
