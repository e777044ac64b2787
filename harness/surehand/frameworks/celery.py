"""Celery: a task passes its keywords on through `delay`, and is named after its function."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from surehand.frameworks.reading import (
    argument,
    calls_in,
    own_functions,
    parameters,
    strings,
    words,
)
from surehand.semantic.framework import Consequence, Framework, Mention
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import Exposure, exposures
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.values import Function, Values
from surehand.syntax.nodes import decorator_names, last_name

_TASKS = ("task", "shared_task")
_TAKE_KEYWORDS = ("delay", "s", "si", "delay_on_commit", "run")
_TAKE_DICT = ("apply_async", "apply", "signature")


def _tasks(inference: Inference, call: Site) -> list[Function]:
    """Return the tasks on which a method is called."""
    callee = getattr(call.node, "func", None)
    owners = inference.at(call.at(callee.value)) if isinstance(callee, ast.Attribute) else ()
    return [f for f in own_functions(owners) if not set(_TASKS).isdisjoint(decorator_names(f.node))]


class Celery(Framework):
    def forwards(self, inference: Inference, call: Site) -> Values:
        return tuple(_tasks(inference, call)) if last_name(call.node) in _TAKE_KEYWORDS else ()

    def mentions(self, inference: Inference, top: Site) -> Iterator[Mention]:
        for site, _ in calls_in(top, _TAKE_DICT) if inference.heuristics else ():
            keys = strings(argument(site, 1, "kwargs"))
            yield from parameters(
                (m for each in keys for m in words(each)), _tasks(inference, site)
            )

    def explains(self, selection: Selection, exposure: Exposure) -> Exposure | None:
        is_task = exposure.kind == "decorator" and last_name(exposure.site.node) in _TASKS
        if is_task and selection.functions and argument(exposure.site, -1, "name"):
            return None
        return exposure.only("strings") if is_task else exposure

    def consequences(self, selection: Selection, new: str) -> Iterator[Consequence]:
        for each in exposures(selection):
            if each.library.package == "celery" and each.reach == "strings":
                kind = "the task" if selection.functions else "a keyword"
                yield f"`{selection.word}` also names {kind} in messages that are queued already."


FRAMEWORK = Celery()
