"""The ways in which a library meets a symbol, and so may use its name.

A library gets at the project's code as a base class, as a decorator, as a function that is handed
an object, or by loading a dotted path. Its framework, if Surehand has one, then says which of
those ways matter. `unseen.py` makes doubts of the rest.
"""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from surehand.semantic.callers import called_as, is_passed_around
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import imported_name
from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.bases import is_ignored_by_bases
from surehand.semantic.references.carriers import carriers, in_decorators
from surehand.semantic.references.dispatch import Dispatch
from surehand.semantic.references.library_text import LibraryText
from surehand.semantic.references.selection import Selection
from surehand.semantic.resolver import standard_words
from surehand.semantic.site import Site
from surehand.semantic.texts import is_document
from surehand.semantic.values import (
    UNSEEN,
    UNSEEN_RESULT,
    Class,
    Function,
    Instance,
    Value,
    class_of,
)
from surehand.syntax.nodes import FunctionNode, dotted, last_name
from surehand.workspace.layout import module_name

Kind = Literal["base", "decorator", "handed", "named"]
# What the library may do with names. `anything`: nobody knows. `strings`: it uses only those that
# the project spells out for it. `keys`: it also turns them into the keys of dictionaries.
Reach = Literal["anything", "keys", "strings"]

_CONTAINERS = (
    ast.List,
    ast.Tuple,
    ast.Set,
    ast.Dict,
    ast.keyword,
    ast.Starred,
    ast.IfExp,
    ast.ListComp,
)
_HAND_OVER = (*_CONTAINERS, ast.Call, ast.Assign, ast.Return)
_MOST_FILES = 60  # that are searched for an instance being handed over
_MOST_STEPS = 8


@dataclass(frozen=True)
class Library:
    package: str
    value: Value  # the nearest thing of the library's that inference can name
    is_standard: bool = False

    @property
    def is_readable(self) -> bool:
        return self.value not in (None, UNSEEN, UNSEEN_RESULT)


@dataclass(frozen=True)
class Exposure:
    kind: Kind
    library: Library
    subject: Class | Function | Instance  # the project's own, which the library gets
    site: Site  # the base, the decorator or the argument
    reach: Reach = "anything"

    @property
    def is_reply(self) -> bool:
        """Whether a function returns it to its decorator, as a handler does to a web framework."""
        parents = (p for _, p in self.site.ancestry() if not isinstance(p, _CONTAINERS))
        return isinstance(next(parents, None), ast.Return)

    @property
    def may_read_text(self) -> bool:
        """Whether the library may find the name in a string. The standard one's ways are known."""
        return self.kind == "named" or not self.library.is_standard

    def only(self, reach: Reach) -> Exposure:
        return replace(self, reach=reach)


def exposures(selection: Selection) -> list[Exposure]:
    """Return what is left once each library's framework has explained what it can."""
    libraries, found = selection.model.inference.libraries, []
    for each in dict.fromkeys(all_exposures(selection)):
        if _is_out_of_reach(selection, each):
            continue
        framework = None if each.library.is_standard else libraries.named(each.library.package)
        found.append(framework.explains(selection, each) if framework else each)
    return [each for each in found if each]


def _is_out_of_reach(selection: Selection, exposure: Exposure) -> bool:
    """Return whether a library is handed a class, but cannot call the parameter's method."""
    model, library = selection.model, exposure.library
    is_class = exposure.kind == "handed" and isinstance(exposure.subject, Class)
    if not (is_class and library.is_readable and selection.takers) or selection.owners:
        return False
    return not any(
        name.startswith("__")
        or not model.uses(name)
        or any(LibraryText(model, name).matching(library.package, rf"\b{name}\b"))
        for name in {each.node.name for each in selection.takers}
    )


def all_exposures(selection: Selection) -> Iterator[Exposure]:
    model = selection.model
    owners = [cls for cls in selection.owners if not cls.module.is_library]
    owners = list(dict.fromkeys([*owners, *(s for c in owners for s in model.subclasses(c))]))
    takers = [each for each in selection.takers if not each.module.is_library]
    around = (each.scope.owner for each in takers)
    holders = [Class(f.module, f.module.whole(s)) for f, s in zip(takers, around, strict=True) if s]
    for cls in dict.fromkeys([*owners, *selection.classes, *holders]):
        yield from of_class(model.inference, cls)
        if cls in owners and (outer := cls.scope.outer) and outer.kind == "class":  # as `Meta` is
            holder = Class(cls.module, cls.module.whole(outer))
            inherited = list(of_class(model.inference, holder))
            made = (
                each for each in model.uses(cls.name) if each.call and each.scope.kind == "class"
            )
            if any(each.scope.class_name == holder.name for each in made):  # as in `_meta = Meta()`
                inherited += _handed(selection, holder, holder.name)
            yield from (replace(each, subject=cls) for each in inherited)
        yield from _handed(selection, cls, cls.name)
        yield from by_dotted_path(selection, cls) if cls not in selection.classes else ()
    for function in dict.fromkeys([*takers, *selection.functions]):
        yield from of_definition(model.inference, function)
        yield from _carried(selection, function)
        if called_as(function) == function.node.name:
            yield from _handed(selection, function, function.node.name)
            yield from by_dotted_path(selection, function) if function in takers else ()
    is_called = any(each.node.name == "__call__" for each in takers)
    yield from _instances_handed(selection, [*owners, *holders] if is_called else owners)


def of_class(inference: Inference, cls: Class) -> Iterator[Exposure]:
    """Yield the third-party bases, metaclasses and decorators of a class and of its own bases."""
    for each in inference.hierarchy.mro(cls).classes:
        if each.module.is_library or not each.scope.parent:
            continue
        metaclasses = (k.value for k in each.node.keywords if k.arg == "metaclass")
        for node in (*each.node.bases, *metaclasses):
            site = Site(each.module, each.scope.parent, node)
            if (library := library_behind(inference, site)) and not library.is_standard:
                yield Exposure("base", library, cls, site)
                yield from (Exposure("base", e, cls, site) for e in _built_on(inference, library))
        yield from (replace(found, subject=cls) for found in of_definition(inference, each))


def _built_on(inference: Inference, library: Library) -> Iterator[Library]:
    """Yield the known frameworks behind another library's class, such as an abstract model's."""
    libraries, base = inference.libraries, class_of(library.value)
    classes = inference.hierarchy.mro(base).classes if base else ()
    nearest = {libraries.package_of(each.module): each for each in reversed(classes)}
    for package, cls in nearest.items():
        if libraries.named(package) and not libraries.named(library.package):
            yield Library(package, cls)


def of_definition(inference: Inference, subject: Class | Function) -> Iterator[Exposure]:
    """Yield the third-party decorators of a class or a function."""
    assert subject.scope.outer
    for node in subject.node.decorator_list:
        site = Site(subject.module, subject.scope.outer, node)
        if (library := library_behind(inference, site)) and not library.is_standard:
            yield Exposure("decorator", library, subject, site)


def library_behind(inference: Inference, site: Site, steps: int = 0) -> Library | None:
    """Return the library that `a.b(c).d` comes from, by the longest part that can be inferred."""
    node = site.node
    if isinstance(node, ast.Call | ast.Subscript):
        inner = node.func if isinstance(node, ast.Call) else node.value
        return library_behind(inference, site.at(inner), steps)
    if not isinstance(node, ast.Name | ast.Attribute) or steps > _MOST_STEPS:
        return None
    values = inference.at(site)
    for value in values:
        if value in (UNSEEN, UNSEEN_RESULT):
            package = imported_name(site).partition(".")[0]
            return Library(package or dotted(node).partition(".")[0], value)
        home = class_of(value) or value
        module = home.module if isinstance(home, Class | Function) else home
        if isinstance(module, Module) and module.is_library:
            is_standard = inference.resolver.is_standard(module)
            return Library(inference.libraries.package_of(module), value, is_standard)
    if any(values):
        return None
    if isinstance(node, ast.Attribute):
        return library_behind(inference, site.at(node.value), steps + 1)
    found = inference.namespaces.lookup(site.module, site.scope, node.id)
    while (
        found and (imported := found.bindings[-1].imported) and (steps := steps + 1) < _MOST_STEPS
    ):
        source = inference.resolver.find(imported.module, found.module)
        if source and inference.libraries.is_third_party(source):
            return Library(inference.libraries.package_of(source), None)
        found = inference.namespaces.global_name(source, imported.name or "") if source else None
    if found and (binding := found.bindings[-1]).value and binding.kind == "variable":
        return library_behind(
            inference, Site(found.module, binding.scope, binding.value), steps + 1
        )
    return None


def outermost(site: Site) -> Site:
    """Return the list or dictionary that a value is written in, or else the value."""
    pairs = (pair for pair in site.ancestry() if not isinstance(pair[1], _CONTAINERS))
    node = next(pairs, (site.node,))[0]
    return site.at(node.value if isinstance(node, ast.keyword) else node)


def recipient(inference: Inference, site: Site) -> Library | None:
    """Return the library that gets this value, perhaps inside a list or a dictionary."""
    value = outermost(site)
    match value.argument_of or value.parent:
        case ast.Call(callee) if value.node is not callee:
            return library_behind(inference, site.at(callee))
        case ast.Assign([ast.Attribute(owner) | ast.Subscript(owner), *_]):
            return library_behind(inference, site.at(owner))
        case ast.Return() if isinstance(site.scope.node, FunctionNode):  # as a handler's reply is
            decorators = of_definition(inference, Function(site.module, site.scope))
            return next((each.library for each in decorators), None)
        case ast.Assign() | ast.AnnAssign() if site.scope.kind == "class":
            scope = (
                site.scope.outer
                if site.scope.outer and site.scope.outer.kind == "class"
                else site.scope
            )
            bases = of_class(inference, Class(site.module, site.module.whole(scope)))
            return next((each.library for each in bases), None)
    return None


def _handed(selection: Selection, subject: Class | Function, name: str) -> Iterator[Exposure]:
    """Yield each place where the class or function itself goes to a library."""
    inference = selection.model.inference
    for site in selection.model.uses(name):
        if site.call or isinstance(site.parent, ast.Attribute):
            continue
        if is_passed_around(site):
            found = [recipient(inference, site)]
        else:
            found = _annotated(inference, site) if isinstance(subject, Class) else []
        for library in filter(None, found):
            is_it = any(getattr(e, "scope", None) is subject.scope for e in inference.at(site))
            if is_it and not is_ignored_by_bases(selection.model, site):
                yield Exposure("handed", library, subject, site)


def _carried(selection: Selection, function: Function) -> Iterator[Exposure]:
    """Yield where a library gets the function by way of a variable, a result or a decorator."""
    model = selection.model
    sites = list(in_decorators(model, function))
    sites += Dispatch.of(model, function).values if function in selection.takers else ()
    for use in filter(is_passed_around, model.uses(function.node.name)):
        if any(getattr(each, "scope", None) is function.scope for each in model.type_of(use)):
            sites += carriers(model, use)
    for site in sites:
        if (library := recipient(model.inference, site)) and not library.is_standard:
            yield Exposure("handed", library, function, site)


def _annotated(inference: Inference, site: Site) -> list[Library | None]:
    """Return the libraries that read the annotation around this name, as a web framework does."""
    for child, parent in site.ancestry():
        if isinstance(parent, ast.AnnAssign) and site.scope.kind == "class":
            cls = Class(site.module, site.module.whole(site.scope))
            return [each.library for each in of_class(inference, cls)]
        if isinstance(parent, FunctionNode) and not isinstance(child, ast.stmt):
            found = (library_behind(inference, site.at(each)) for each in parent.decorator_list)
            return [each for each in found if each and not each.is_standard]
        if isinstance(parent, ast.stmt):
            break
    return []


def by_dotted_path(selection: Selection, subject: Class | Function) -> Iterator[Exposure]:
    """Yield an exposure to each of the project's libraries if a dotted path names the subject."""
    model, name = selection.model, subject.node.name
    module = module_name(model.snapshot, subject.module.path)
    holders = {module_name(model.snapshot, each) for each in model.texts.sources_holding(name)}
    around = (module[: each.start()] for each in re.finditer(r"\.|\Z", module))
    packages = "|".join(each for each in around if each in holders)  # which may export it
    path = rf"(?:(?:{packages}|__main__)\.|{module}:){name}\b(?![.(])"
    quoted, bare = re.compile(rf"""['"]{path}"""), re.compile(rf"[=:] {path}")

    def is_named(file: str, number: int, line: str) -> bool:
        """A configuration needs no quotes, but in code `store: shop.Store` is no path."""
        if bare.search(line) and not quoted.search(line):
            return all(each.place != f"{file}:{number}" for each in model.uses(name))
        return quoted.search(line) is not None

    if any(
        is_named(file, number, line) and not re.search(r"patch|setattr", line)
        for file in model.texts.holding(name)
        if not is_document(file) and not selection.index.is_history(file)
        for number, line in enumerate(model.texts.files[file].content.splitlines(), 1)
    ):
        site = Site(subject.module, subject.scope, subject.node)
        for each in ["", *model.third_party_packages]:
            yield Exposure("named", Library(each, subject.module, not each), subject, site)


def _instances_handed(selection: Selection, owners: list[Class]) -> Iterator[Exposure]:
    model, inference = selection.model, selection.model.inference
    paths = [path for cls in owners for path in model.texts.sources_holding(cls.name)]
    paths += (each.path for each in selection.occurrences if each.site and owners)
    paths += (path for cls in owners for path in _sharing_instance(model, cls))
    for module in model.modules(list(dict.fromkeys(paths))[:_MOST_FILES]):
        if not _may_matter(selection, module):
            continue
        for block in module.blocks:
            for use in (*block.expand().calls, *block.names, *block.attributes):
                site = Site(module, use.scope, use.node)
                if not isinstance(site.parent, _HAND_OVER) or site.call:
                    continue
                called = _caller_of_override(inference, site) if selection.functions else None
                if library := recipient(inference, site) or called:
                    values = inference.at(site)
                    items = (
                        i for v in values if isinstance(v, Instance) for g in v.items for i in g
                    )
                    for each in (*values, *items):
                        if isinstance(each, Instance) and each.of.itself in owners:
                            yield Exposure("handed", library, Instance(each.of.itself), site)


def _sharing_instance(model: SemanticModel, cls: Class) -> Iterator[str]:
    """Yield the files that name a module's variable which holds an instance of the class."""
    made = (use.at(use.call) for use in model.uses(cls.name) if use.call)
    for each in (each for each in made if each.scope.kind == "module"):
        for name in filter(None, map(last_name, getattr(each.parent, "targets", ()))):
            yield from model.texts.sources_holding(name)


def _caller_of_override(inference: Inference, result: Site) -> Library | None:
    """Return the library that gets what a method returns, since the method overrides its own."""
    method, owner = result.scope.node, result.scope.owner
    if not (isinstance(result.parent, ast.Return) and owner and isinstance(method, FunctionNode)):
        return None
    cls, libraries = Class(result.module, result.module.whole(owner)), inference.libraries
    homes = (each.module for each in inference.hierarchy.members(cls, method.name))
    home = next(filter(libraries.is_third_party, homes), None)
    return Library(libraries.package_of(home), home) if home else None


def _may_matter(selection: Selection, module: Module) -> bool:
    """Return False for a file whose libraries are all standard, and never use the word."""
    sources = selection.model.texts.sources
    names = {
        "builtins",
        "_typeshed",
        *(sources[module.path].imports if module.path in sources else ()),
    }
    standard = (name for name in names if name in sys.stdlib_module_names or name == "_typeshed")
    is_standard = any(selection.word in standard_words(name) for name in standard)
    others = set(selection.model.third_party_packages) - {"pytest"}
    return is_standard or "argparse" in names or bool(others)
