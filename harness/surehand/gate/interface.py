"""What a change did to the names that other files can use. That tells which files to look at."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.scopes import Binding, Scope
from surehand.semantic.spans import binding_span
from surehand.semantic.values import Class
from surehand.syntax.nodes import FunctionNode, last_name
from surehand.workspace.document import is_python
from surehand.workspace.edits import FileChange

_CONSTRUCTORS = ("__init__", "__new__")


class Definition(NamedTuple):
    """A module's global, or a class's member."""

    module: Module
    scope: Scope
    name: str
    bindings: list[Binding]

    @property
    def owner(self) -> Class | None:
        return Class(self.module, self.scope) if self.scope.kind == "class" else None

    @property
    def offset(self) -> int:
        """Where its name is first written."""
        starts = self.module.starts
        return min(starts[each.scope.block][0] + binding_span(each)[0] for each in self.bindings)

    @property
    def shape(self) -> list[str]:
        """All that decides whether a use of it fits, apart from its type."""
        return sorted(set(map(_shape, self.bindings)))

    @property
    def types(self) -> set[str]:
        """What its annotations, or the classes that are called to make it, say of its type."""
        nodes = (each.annotation or getattr(each.node, "returns", None) for each in self.bindings)
        made = (last_name(each.value) for each in self.bindings if isinstance(each.value, ast.Call))
        return {*map(ast.dump, filter(None, nodes)), *(name for name in made if name[:1].isupper())}


@dataclass
class FileInterface:
    """One changed file's definitions by qualified name, before and after."""

    change: FileChange
    old: dict[str, Definition]
    new: dict[str, Definition]

    @property
    def touches_imports(self) -> bool:
        """Whether its imports, or the order of what it defines, are not as they were."""
        texts = self.change.before.text, self.change.after.text
        lines = [[line for line in text.splitlines() if "import" in line] for text in texts]
        names = [[name for name in each if "." not in name] for each in (self.old, self.new)]
        is_redirected = any(self.new[name].bindings[0].imported for name in self.reshaped)
        is_same = lines[0] == lines[1] and names[0] == names[1] and not is_redirected
        return is_python(self.change.path) and bool(self.change.removed_path or not is_same)

    @cached_property
    def removed(self) -> list[str]:
        return [name for name in self.old if name not in self.new]

    @cached_property
    def added(self) -> list[str]:
        return [name for name in self.new if name not in self.old]

    @cached_property
    def reshaped(self) -> list[str]:
        kept = (name for name in self.old if name in self.new)
        return [name for name in kept if self.old[name].shape != self.new[name].shape]


@dataclass
class Interface:
    """The difference that a change makes to the interfaces of its Python files."""

    files: list[FileInterface] = field(default_factory=list)
    removed: set[str] = field(default_factory=set)  # bare names, as are the rest
    added: set[str] = field(default_factory=set)
    affected: set[str] = field(default_factory=set)  # a use of one of these may no longer fit
    retyped: set[str] = field(default_factory=set)  # what is done with its value may not

    @cached_property
    def touches_imports(self) -> bool:
        return any(file.touches_imports for file in self.files)


def compare_interfaces(
    before: SemanticModel, after: SemanticModel, changes: Sequence[FileChange]
) -> Interface:
    result = Interface()
    for change in changes:
        old = _module(before, None if change.creates else change.before.path)
        new = _module(after, None if change.deletes else change.path)
        file = FileInterface(change, definitions(old), definitions(new))
        result.files.append(file)
        result.removed |= {file.old[name].name for name in file.removed}
        result.added |= {file.new[name].name for name in file.added}
        if old and change.removed_path:  # its names are reached only through its own
            result.affected |= module_words(change.removed_path)
            result.affected |= set(old.globals) if old.is_package else set()
        elif old and new:
            result.affected.update(_affected(before, after, file))
            result.affected |= _offered(before, old) - _offered(after, new)
            kept = ((file.old[name], file.new[name]) for name in file.old.keys() & file.new.keys())
            result.retyped |= {was.name for was, now in kept if was.types - now.types and now.types}
    result.affected.discard("*")
    return result


def module_words(path: str) -> set[str]:
    """Every import of the module holds one of these words."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return {posixpath.basename(folder) if name == "__init__" else name} - {""}


def definitions(module: Module | None) -> dict[str, Definition]:
    return dict(_definitions(module, module.top, "")) if module else {}


def _definitions(module: Module, scope: Scope, prefix: str) -> Iterator[tuple[str, Definition]]:
    attributes = module.attributes(scope) if scope.kind == "class" else {}
    for key, bindings in (attributes | module.names(scope)).items():
        if not bindings or key == "*":
            continue
        name = bindings[0].name
        yield prefix + name, Definition(module, scope, name, bindings)
        for each in bindings:
            if each.kind == "class" and each.inner:
                yield from _definitions(module, module.whole(each.inner), f"{prefix}{name}.")


def _module(model: SemanticModel, path: str | None) -> Module | None:
    return next(model.modules([path]), None) if path and is_python(path) else None


def _affected(before: SemanticModel, after: SemanticModel, file: FileInterface) -> Iterator[str]:
    for name in (*file.removed, *file.reshaped):
        yield file.old[name].name
    for name in (*file.removed, *file.reshaped, *file.added):
        each, outer = file.old.get(name) or file.new[name], name.rpartition(".")[0]
        is_field = any(b.annotation and b.scope.kind == "class" for b in each.bindings)
        if outer in file.old and (is_field or each.name in _CONSTRUCTORS):
            yield from (file.old[outer].name, "__init__")
    for name in file.reshaped:  # a class that loses a base loses that base's members
        yield from _members(before, file.old[name]) - _members(after, file.new[name])


def _members(model: SemanticModel, definition: Definition) -> set[str]:
    module, hierarchy = definition.module, model.inference.hierarchy
    scopes = (each.inner for each in definition.bindings if each.kind == "class" and each.inner)
    return {name for s in scopes for name in hierarchy.member_names(Class(module, module.whole(s)))}


def _offered(model: SemanticModel, module: Module) -> set[str]:
    """The names that a star import of the module may get, among them those that it gets so."""
    names = model.inference.namespaces.global_names(module)
    return names if module.exports is None else names & module.exports


def _shape(binding: Binding) -> str:
    node = binding.node
    parts: list[ast.AST] = list(getattr(node, "decorator_list", ()))
    if isinstance(node, FunctionNode):
        given = node.args
        names = [
            [each.arg for each in group]
            for group in (given.posonlyargs, given.args, given.kwonlyargs)
        ]
        optional = len(given.defaults), [each is not None for each in given.kw_defaults]
        detail: object = names, optional, bool(given.vararg), bool(given.kwarg), type(node)
    elif isinstance(node, ast.ClassDef):
        parts += [*node.bases, *node.keywords]
        detail = None
    else:
        parts += (
            [binding.value]
            if isinstance(binding.value, ast.Name | ast.Attribute)
            and binding.scope.kind == "module"
            else []
        )
        detail = binding.imported
    return repr((binding.kind, detail, [ast.dump(part) for part in parts]))
