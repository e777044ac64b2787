"""Ask jedi about a receiver that inference leaves unknown, before it becomes a doubt.

jedi follows generics, overloads and libraries' unannotated code further than we do, but it is too
slow for keystrokes. It gets the project's import paths, and never its interpreter.
"""

from __future__ import annotations

import ast
import logging
import os
import warnings
from functools import cached_property
from typing import Any

from surehand.semantic.doctests import Examples
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Occurrence
from surehand.syntax.nodes import dotted
from surehand.workspace.layout import import_root

_MOST_QUESTIONS = 30  # more doubts than this stop a job whatever jedi says


class SecondOpinion:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._model = selection.model
        self._scripts: dict[str, Any] = {}
        self._asked = 0

    def is_ours(self, occurrence: Occurrence) -> bool | None:
        """Return whether `x.word` is the symbol. None if jedi finds nothing, or finds both."""
        self._asked += 1
        is_code = occurrence.site and not isinstance(occurrence.site.module, Examples)
        if not is_code or self._asked > _MOST_QUESTIONS or self._has_unsaved_imports(occurrence):
            return None
        line, column = self._model.snapshot.read(occurrence.path).position(occurrence.start)
        try:
            with warnings.catch_warnings(action="ignore"):  # about compiled modules
                names = self._script(occurrence.path).goto(line, column - 1, follow_imports=True)
            places = [(str(each.module_path), each.line, each.column) for each in names]
        except Exception:  # jedi fails in many ways on code that it does not expect
            logging.getLogger(__name__).debug("jedi failed", exc_info=True)
            return None
        answers = {place in self._definitions for place in places}
        # jedi takes a container to hold only its first items, so there may be others.
        is_own = any(self._is_in_project(path) for path, _, _ in places)
        if answers == {False} and is_own and _is_item(occurrence):
            return None
        return answers.pop() if len(answers) == 1 else None

    def _is_in_project(self, file: str) -> bool:
        path = file.removeprefix(f"{self._model.snapshot.root}{os.sep}")
        return path.replace(os.sep, "/") in self._model.texts.sources

    def _has_unsaved_imports(self, occurrence: Occurrence) -> bool:
        """jedi reads other files from the disk, so their places may be out of date."""
        snapshot, others = self._model.snapshot, self._selection.occurrences
        paths = {each.path for each in others if each.defines} - {occurrence.path}
        return any(
            snapshot.buffers[path].text != self._model.texts.saved(path)
            for path in paths & snapshot.buffers.keys()
        )

    @cached_property
    def _definitions(self) -> set[tuple[str, int, int]]:
        snapshot, found = self._model.snapshot, set()
        for each in self._selection.occurrences:
            line, column = snapshot.read(each.path).position(each.start)
            found.add((str(snapshot.root / each.path), line, column - 1))
        return found

    def _script(self, path: str) -> Any:
        import jedi  # late: it takes as long to import as a small rename does to run

        snapshot, interpreter = self._model.snapshot, self._model.resolver.interpreter
        if path not in self._scripts:
            jedi.settings.auto_import_modules = []  # it would import these for real
            jedi.settings.dynamic_params = False  # one caller says nothing of the others
            jedi.settings.dynamic_array_additions = (
                False  # nor one `append` of a list's other items
            )
            own = (snapshot.root / each for each in (import_root(snapshot, path), "", "src"))
            folders = [*own, os.path.dirname(os.__file__), *interpreter.package_paths]
            project = jedi.Project(
                snapshot.root, sys_path=list(map(str, folders)), smart_sys_path=False
            )
            self._scripts[path] = jedi.Script(
                snapshot.read(path).code,
                path=snapshot.root / path,
                project=project,
                environment=jedi.InterpreterEnvironment(),
            )
        return self._scripts[path]


def _is_item(occurrence: Occurrence) -> bool:
    """Return whether the receiver is a loop's variable, or is taken out by a subscript."""
    site, name = occurrence.site, dotted(occurrence.receiver) if occurrence.receiver else ""
    bindings = site.module.home_of(name, site.scope).bindings.get(name, ()) if site else ()
    is_looped = any("each" in each.steps for each in bindings)
    return is_looped or isinstance(occurrence.receiver, ast.Subscript)
