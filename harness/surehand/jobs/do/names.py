"""What a project has that a request can name: files, folders, definitions and their parameters."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import OSA

from surehand.syntax.nodes import FunctionNode
from surehand.syntax.targets import Definition, definitions
from surehand.syntax.unparsing import unparse
from surehand.workspace.document import is_python
from surehand.workspace.layout import folders_above, is_test_file
from surehand.workspace.outcome import Refusal
from surehand.workspace.snapshot import Snapshot

_DEFINED = re.compile(r"^(?:[ \t]*(?:async +)?(?:def|class) +|(?=\w+ *(?::.*)?=))(\w+)", re.M)
_FILES_READ = 10


def file_of(target: str) -> str:
    return target.partition("::")[0]


def name_of(target: str) -> str:
    """Return the last part of a target: a definition's bare name, or a module's."""
    return re.split(r"::|[./]", target.removesuffix(".py"))[-1]


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def is_under(target: str, places: Sequence[str]) -> bool:
    """Return whether a target is one of these folders, files or definitions, or lies in one."""
    return any(target.startswith(e) and target[len(e) :][:1] in ("", "/", ":", ".") for e in places)


class Names:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        # A request asks the same of many of its words.
        for name in ("definitions", "node", "kind", "meanings", "closest", "_bound_in"):
            setattr(self, name, cache(getattr(self, name)))

    @cached_property
    def defined(self) -> dict[str, list[str]]:
        """The files that define each name."""
        found: dict[str, list[str]] = {}
        for document in self.snapshot.readable(filter(is_python, self._places)):
            for name in dict.fromkeys(_DEFINED.findall(document.text)):
                found.setdefault(name, []).append(document.path)
        return found

    @cached_property
    def _places(self) -> list[str]:
        files = [each for each in self.snapshot.python_files() if each.endswith(".py")]
        return [*files, *{folder for each in files for folder in folders_above(each) if folder}]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for each in sorted(self._places):
            found.setdefault(name_of(each), []).append(each)
        return found

    def places(self, written: str) -> list[str]:
        """Return the files and folders that a word may mean. The project's own hide its tests."""
        path = written.removeprefix("./").strip("/")
        slashed = path.replace(".", "/")
        forms = [path] if is_python(path) else [path, f"{slashed}.py", slashed]
        alike = self._by_name.get(name_of(path), [])
        found = [p for p in alike if any(f"/{p}".endswith(f"/{each}") for each in forms)]
        found = found or [p for p in alike if "/" in p and path.endswith(f"/{p}")]
        exact = [each for each in found if each == path and ("/" in path or is_python(path))]
        return exact or [each for each in found if not is_test_file(each)] or found

    def meanings(self, written: str) -> list[str]:
        """Return the places and definitions that a name, a dotted name or a path may be."""
        if "::" in written:
            path, _, name = written.partition("::")
            return [f"{each}::{name}" for each in self.places(path)]
        outer, _, name = written.rpartition(".")
        if (places := self.places(written)) or not outer or is_python(written):
            return [*self.targets(written), *places]
        found = []
        for each in self.meanings(outer):
            found += self.inside(each, name) if "::" in each else self.targets(name, [each])
        # As in `order.add`, where `order` is a variable.
        return found or [each for each in self.targets(name) if "." in each.partition("::")[2]]

    def alike(self, words: str) -> list[str]:
        """Return the names that differ from these letters only in case and underscores."""
        return self._by_letters.get(words.lower(), [])

    def with_part(self, word: str) -> list[str]:
        """Return the defined names that have this word in them."""
        return self._by_part.get(word.removesuffix("s"), [])

    @cached_property
    def _by_part(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.defined:
            for part in dict.fromkeys(filter(None, snake_case(name).split("_"))):
                found.setdefault(part.removesuffix("s"), []).append(name)
        return found

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self._every_name:
            found.setdefault(name.lower().replace("_", ""), []).append(name)
        return found

    @cached_property
    def _every_name(self) -> list[str]:
        return list(dict.fromkeys([*self.defined, *self._by_name]))

    def closest(self, name: str) -> str | None:
        """Return the one name of a definition or a module that is a slip of the fingers away."""
        name = name.removesuffix(".py")
        limit = 0 if len(name) < 4 else 1 if len(name) < 10 else 2
        found = process.extract(name, self._every_name, scorer=OSA.distance, score_cutoff=limit)
        best = [each for each, score, _ in found if score == found[0][1]]
        return best[0] if len(best) == 1 else None

    def targets(self, name: str, files: Sequence[str] = ()) -> list[str]:
        """Return the definitions of a bare name, in these files and folders if any are given."""
        paths = [p for p in self.defined.get(name, ()) if not files or is_under(p, files)]
        found = []
        for path in [each for each in paths if not is_test_file(each)] or paths:
            is_variable = re.search(rf"(?m)^{name}\b", self.snapshot.read(path).text)
            own = [] if is_variable else [d.name for d in self.definitions(path)]
            inner = [each for each in own if each.endswith(f".{name}") and name not in own]
            found += [f"{path}::{each}" for each in dict.fromkeys(inner or [name])]
        return found

    def inner_targets(self, name: str, files: Sequence[str] = ()) -> list[str]:
        """Return the parameters and locals of this name, unless too many files have the word."""
        paths = (p for p in self._places if is_python(p) and (not files or is_under(p, files)))
        found = (each.path for each in self.snapshot.readable(paths) if name in each.text)
        holders = list(islice(found, _FILES_READ + 1))
        functions = (d.target for path in holders[:_FILES_READ] for d in self.definitions(path))
        inner = (f"{each}.{name}" for each in functions if name in self._bound_in(each))
        return [] if holders[_FILES_READ:] else list(inner)

    def top_level(self, path: str) -> list[str]:
        pattern = r"(?m)^(?:(?:async )?def |class |(?=[A-Z_\d]+ *[:=]))(\w+)"
        names = re.findall(pattern, self.snapshot.read(path).text)
        return [f"{path}::{each}" for each in dict.fromkeys(names)]

    def tests_named_after(self, name: str) -> list[str]:
        """Return each test that carries a name, and then each file that does."""
        pattern = re.compile(rf"test_{re.escape(name)}(?:_\w+)?")
        tests = [
            f"{path}::{each}"
            for each in filter(pattern.fullmatch, self.defined)
            for path in filter(is_test_file, self.defined[each])
        ]
        return sorted(tests) + self.places(f"test_{name}.py")

    def definitions(self, path: str) -> list[Definition]:
        try:
            return list(definitions(self.snapshot.read(path)))
        except Refusal:
            return []

    def node(self, target: str) -> FunctionNode | ast.ClassDef | None:
        path, _, name = target.partition("::")
        every = self.definitions(path) if name else []
        return next((each.node for each in every if each.name == name), None)

    def function(self, target: str) -> FunctionNode | None:
        """For a class, that is its constructor."""
        node = self.node(target)
        return self.function(f"{target}.__init__") if isinstance(node, ast.ClassDef) else node

    def parameters(self, target: str) -> list[str]:
        node = self.function(target)
        every = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs] if node else []
        return [each.arg for each in every if each.arg not in ("self", "cls")]

    def unused_parameters(self, target: str) -> list[str]:
        node = self.function(target)
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} if node else ()
        return [each for each in self.parameters(target) if each not in used]

    def is_parameter(self, target: str) -> bool:
        function, _, name = target.rpartition(".")
        return isinstance(self.node(function), FunctionNode) and name in self.parameters(function)

    def _bound_in(self, target: str) -> set[str]:
        """Return a function's parameters and locals, or the attributes that a class sets."""
        if not (node := self.node(target)):
            return set()
        is_class = isinstance(node, ast.ClassDef)
        own = [each for each in node.body if not (is_class and isinstance(each, FunctionNode))]
        stores = [n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Store)]
        inner = {each for statement in own for each in ast.walk(statement)}
        names = {each.id for each in stores if isinstance(each, ast.Name) and each in inner}
        names.update(each.name for each in node.body if isinstance(each, FunctionNode))
        if is_class:
            return names | {each.attr for each in stores if isinstance(each, ast.Attribute)}
        return names | {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)} - {"self"}

    def inside(self, owner: str, name: str) -> list[str]:
        """Return a function's local, or a class's member and its constructor's parameter."""
        found = [f"{owner}.{name}"] * (name in self._bound_in(owner))
        is_class = isinstance(self.node(owner), ast.ClassDef)
        return found + [f"{owner}.__init__.{name}"] * (is_class and name in self.parameters(owner))

    def is_exception(self, target: str) -> bool:
        cls = self.node(target)
        bases = " ".join(map(unparse, cls.bases)) if isinstance(cls, ast.ClassDef) else ""
        return re.search("Error|Exception", bases) is not None

    def kind(self, target: str) -> str:
        """Return the word that people use for it."""
        node, owner = self.node(target), self.node(target.rpartition(".")[0])
        if "::" not in target:
            return "file" if is_python(target) else "folder"
        if node:
            return "class" if isinstance(node, ast.ClassDef) else "function"
        if isinstance(owner, FunctionNode):
            return "parameter" if self.is_parameter(target) else "local"
        return "constant"
