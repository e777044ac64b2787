"""Rank modules by the words that they share with a request: BM25, blended with name matches."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from surehand.placement.parts import is_application, is_meant_for, is_wiring
from surehand.placement.request import FunctionRequest
from surehand.placement.terms import terms
from surehand.workspace.document import Document
from surehand.workspace.layout import is_test_file

_SATURATION, _LENGTH_EFFECT = 1.5, 0.75  # BM25's k1 and b
_NAME_EMPHASIS = 2.0  # a word of the new function's name, against one of its description
_WEIGHTS = {"text": 1.0, "names": 0.4, "path": 0.5, "neighbour": 0.6}
_CLASSES_ONLY = 0.6  # a module with no public function is a less likely home for one
_HELD_BACK = 0.25
_ITS_PART = 2.0  # of an application, as `models.py` is for a query
_ADAPTER = re.compile(
    r"(?:^|[/_])(?:controller|service|view|route|router|handler|endpoint|adapter)s?(?:\.py$|/)"
    r"|(?:^|/)(?:__init__|__main__|setup|manage|conf|noxfile)\.py$|(?:^|/)(?:migrations|docs)/"
)
_FUNCTION = re.compile(r"^(?:async +)?def +(\w+)([^\n]*(?:\n(?:[ \t)][^\n]*)?){0,8})", re.MULTILINE)
_CLASS = re.compile(r"^class +(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Rank:
    path: str
    score: float
    shared: tuple[str, ...]  # terms, the most telling first
    neighbour: str | None  # the function that is most like the new one
    is_held_back: bool
    is_its_part: bool


def is_held_back(path: str) -> bool:
    return is_test_file(path) or bool(_ADAPTER.search(path))


class _Module:
    def __init__(self, document: Document, wanted: set[str]) -> None:
        self.path, self.size = document.path, len(document.text)
        every = terms(document.text)
        self.length = len(every)
        self.counts = Counter(term for term in every if term in wanted)
        self.functions = dict(_FUNCTION.findall(document.text))
        self.names = set(terms(" ".join([*self.functions, *_CLASS.findall(document.text)])))
        self.stem = document.path.rpartition("/")[2].removesuffix(".py")
        self.is_meant: bool | None = None


def ranked(wanted: FunctionRequest, documents: Iterable[Document]) -> list[Rank]:
    emphasis = dict.fromkeys(terms(wanted.text), 1.0)
    emphasis |= dict.fromkeys(terms(wanted.name or ""), _NAME_EMPHASIS)
    documents = list(documents)
    modules = [_Module(each, set(emphasis)) for each in documents if not is_wiring(each)]
    if is_application(documents):
        for module in modules:
            module.is_meant = is_meant_for(module.path, wanted.text)
    holders = Counter(term for module in modules for term in module.counts)
    worth = {
        term: weight * math.log(1 + (len(modules) - holders[term] + 0.5) / (holders[term] + 0.5))
        for term, weight in emphasis.items()
    }
    average = sum(module.length for module in modules) / max(len(modules), 1) or 1
    ranks = {module: _rank(module, worth, average) for module in modules}
    return [ranks[m] for m in sorted(modules, key=lambda m: (-round(ranks[m].score, 6), m.size))]


def _rank(module: _Module, worth: dict[str, float], average_length: float) -> Rank:
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * module.length / average_length)
    gains = {
        term: worth[term] * count * (_SATURATION + 1) / (count + damping)
        for term, count in module.counts.items()
    }
    likeness = {
        name: sum(worth.get(term, 0) for term in (*set(terms(name)), *set(terms(head))))
        for name, head in module.functions.items()
    }
    in_path = {t for t in worth if t in terms(module.stem) or (len(t) > 3 and t in module.stem)}
    parts = {
        "text": sum(gains.values()),
        "names": sum(worth.get(term, 0) for term in module.names),
        "path": sum(worth[term] for term in in_path) * 2,
        "neighbour": max(likeness.values(), default=0),
    }
    score = sum(_WEIGHTS[part] * value for part, value in parts.items())
    is_held = is_held_back(module.path) if module.is_meant is None else not module.is_meant
    if module.is_meant:
        score *= _ITS_PART
    else:
        score *= _HELD_BACK if is_held else 1
        score *= 1 if any(name[0] != "_" for name in module.functions) else _CLASSES_ONLY
    shared = sorted({*gains, *in_path}, key=lambda term: (-gains.get(term, math.inf), term))
    neighbour = max(likeness, key=lambda name: likeness[name]) if parts["neighbour"] else None
    return Rank(module.path, score, tuple(shared), neighbour, is_held, bool(module.is_meant))
