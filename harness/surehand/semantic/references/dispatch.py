"""The expressions that may give a function or a class, and do not name it.

`getattr(self, f"on_{event}")(**values)` calls a method that no search for its name finds. So does a
loop over `getmembers(plugins)`, or over `Base.__subclasses__()`.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.carriers import carriers
from surehand.semantic.references.keywords import behind_dict, methods
from surehand.semantic.references.name_flow import affixes, origins, shape_of
from surehand.semantic.references.written_keys import is_spelt_out
from surehand.semantic.site import Site, reads
from surehand.semantic.values import UNKNOWN, Class, Function, Instance, Values, is_known
from surehand.syntax.nodes import last_name, string_value
from surehand.workspace.layout import is_test_file, module_name

_MARKS = ("getattr(", "globals()", "vars(", "__dict__", "eval(", "methodcaller(", "getmembers(")
_CALLS_AT_ONCE = re.compile(r"getattr\(.*\)\(|methodcaller\(")


class _Lookup(NamedTuple):
    site: Site
    holder: Site | Values  # what it looks in. Its type is slow to find, so that comes last.
    name: Site | None  # None if it lists all that is there
    is_in_dict: bool = False  # it looks in a `__dict__`, and so in no class behind that


class Dispatch:
    def __init__(self, model: SemanticModel, definition: Class | Function) -> None:
        self._model, self._definition, self._name = model, definition, definition.node.name

    @classmethod
    def of(cls, model: SemanticModel, definition: Class | Function) -> Dispatch:
        return model.inference.once(("dispatch", definition.scope), lambda: cls(model, definition))

    @cached_property
    def values(self) -> list[Site]:
        """Each lookup that may give the definition, and the expressions that hold its result."""
        return [site for each in self._giving for site in self._holding(each)]

    @cached_property
    def listings(self) -> list[Site]:
        """What gives it among the other members of its module or class."""
        return [each.site for each in self._lookups if not each.name and self._is_on_us(each)]

    @property
    def escapes(self) -> bool:
        """Whether it is surely handed out, so that any unknown callee may be it."""
        return bool(self.listings) or self._is_registered or any(map(self._is_on_us, self._giving))

    @cached_property
    def _is_registered(self) -> bool:
        """Whether the project's own decorator, metaclass or base class takes note of the class."""
        if not isinstance(cls := self._definition, Class) or not cls.scope.outer:
            return False
        nodes = [*cls.node.decorator_list, *(each.value for each in cls.node.keywords)]
        sites = [Site(cls.module, cls.scope.outer, getattr(each, "func", each)) for each in nodes]
        given = (value for each in sites for value in self._model.type_of(each))
        is_taken = any(isinstance(e, Class | Function) and not e.module.is_library for e in given)
        uses = self._model.uses("__subclasses__")
        walked = (each.at(each.node.value) for each in uses if isinstance(each.node, ast.Attribute))
        values = (value for each in walked for value in self._model.type_of(each))
        listed = {each.itself for each in values if isinstance(each, Class)}
        return is_taken or any(
            base in listed
            or methods(base, "__init_subclass__")
            or Dispatch.of(self._model, base)._is_registered
            for base in self._bases
        )

    @property
    def open_calls(self) -> Iterator[Site]:
        """Yield each place that lets a name from outside the code choose it."""
        for each in () if self._name.startswith("_") else self._lookups:
            if each.name:
                is_open = not _patterns(each.name) and self._is_called_on_us(each)
                is_open = is_open and not is_spelt_out(self._model, each.name)
            else:
                is_open = _keeps_names(each.site) and self._is_on_us(each)
            yield from [each.site] * (is_open and not self._is_borrowed(each))

    def _is_borrowed(self, lookup: _Lookup) -> bool:
        """Return whether it looks in a module that only imports the definition for its own use."""
        home = self._definition.module
        others = [e for e in self._holders(lookup) if isinstance(e, Module) and e is not home]
        return bool(others) and not any(each.is_package for each in others)

    @cached_property
    def _giving(self) -> list[_Lookup]:
        return [each for each in self._lookups if each.name and self._may_give(each)]

    def _holding(self, lookup: _Lookup) -> list[Site]:
        return [lookup.site, *carriers(self._model, lookup.site)]

    def _may_give(self, lookup: _Lookup) -> bool:
        assert lookup.name
        if patterns := _patterns(lookup.name):
            is_likely = any(re.fullmatch(each, self._name) for each in patterns)
        else:
            is_likely = self._is_spelt or self._is_called_on_us(lookup)
            is_likely = is_likely or (self._is_idle and _is_called_here(lookup.site))
        return is_likely and (not is_known(self._holders(lookup)) or self._is_on_us(lookup))

    def _holders(self, lookup: _Lookup) -> Values:
        if not isinstance(holder := lookup.holder, Site):
            return holder
        module = holder.module
        is_near = module is self._definition.module or self._stem in module.document.text
        is_wanted = self._definition.scope.owner or (is_near and _may_be_module(holder))
        return self._model.type_of(holder) if is_wanted else UNKNOWN

    def _is_on_us(self, lookup: _Lookup) -> bool:
        holders = self._holders(lookup)
        if lookup.is_in_dict:  # An instance's holds no methods.
            holders = tuple(each for each in holders if not isinstance(each, Instance))
        # In a mixin, `self` is each class that has the mixin.
        if any(isinstance(e, Instance) and e.of.itself in self._kin for e in holders):
            return True
        given = (v for each in holders for v in self._model.inference.attribute(each, self._name))
        return any(getattr(each, "scope", None) is self._definition.scope for each in given)

    def _is_called_on_us(self, lookup: _Lookup) -> bool:
        is_near = isinstance(lookup.site.parent, ast.Return) or _is_called_here(lookup.site)
        return is_near and self._is_on_us(lookup) and any(e.call for e in self._holding(lookup))

    @cached_property
    def _lookups(self) -> list[_Lookup]:
        blocks = (
            (module, block)
            for module in self._model.modules(self._files_near())
            for block in module.blocks_holding(*_MARKS)
        )
        uses = ((m, use) for m, block in blocks for use in (*block.calls, *block.attributes))
        return [*filter(None, (_lookup(Site(m, e.scope, e.node)) for m, e in uses))]

    def _files_near(self) -> Iterator[str]:
        """Yield those with a lookup that name a holder, spell a part of it, or call anything."""
        model, home, owner = self._model, self._definition.module, self._definition.scope.owner
        if owner:
            near = model.imports.around(each.name for each in self._kin)
        else:
            near = set(model.texts.sources_holding(self._stem) if self._stem else ())
        near.add(home.path)
        near.update(path for each in affixes(self._name) for path in model.texts.containing(each))
        for path in sorted({path for each in _MARKS for path in model.texts.containing(each)}):
            if source := model.texts.sources.get(path):
                is_general = path not in near and _CALLS_AT_ONCE.search(source.content)
                if path in near or (is_general and (self._is_spelt or self._is_idle)):
                    yield path

    @cached_property
    def _kin(self) -> list[Class]:
        """A method's class, with its bases and the classes that it is mixed with."""
        home, owner = self._definition.module, self._definition.scope.owner
        kin = self._model.relatives(Class(home, home.whole(owner))) if owner else []
        return [each for each in kin if not each.module.is_library]

    @cached_property
    def _bases(self) -> list[Class]:
        definition = self._definition
        above = self._model.ancestors(definition)[1:] if isinstance(definition, Class) else ()
        return [each for each in above if not each.module.is_library]

    @cached_property
    def _stem(self) -> str:
        return module_name(self._model.snapshot, self._definition.module.path).rpartition(".")[2]

    @cached_property
    def _is_spelt(self) -> bool:
        texts = self._model.texts
        quoted = (f"{mark}{self._name}{mark}" for mark in "'\"")
        return any(path in texts.sources for each in quoted for path in texts.containing(each))

    @cached_property
    def _is_idle(self) -> bool:
        """Whether it is a global that only tests name, so the program must look it up."""
        uses = () if self._definition.scope.owner else self._model.uses(self._name)
        is_free = not self._definition.scope.owner and not self._definition.node.decorator_list
        is_own = not is_test_file(self._definition.module.path)
        return is_free and is_own and all(is_test_file(each.module.path) for each in uses)


def _is_called_here(value: Site) -> bool:
    match value.parent:
        case ast.Assign([ast.Name(name)]) | ast.NamedExpr(ast.Name(name)):
            return any(each.call for each in reads(value, name, with_calls=True))
    return value.call is not None


def _patterns(name: Site) -> list[str]:
    """Return what a name may be, if it is written out or put together from a written part."""
    found = [re.escape(string_value(name.node) or ""), *map(shape_of, origins(name))]
    return [each for each in found if each and each.strip(".+")]


def _keeps_names(listing: Site) -> bool:
    """Return whether the listed pairs of name and member become a table."""
    for _, parent in listing.ancestry():
        match parent:
            case ast.Call(ast.Name("dict")):
                return True
            case ast.DictComp(key, _, [ast.comprehension(ast.Tuple([ast.Name(name), _])), *_]):
                return name in map(last_name, ast.walk(key))
            case ast.For(ast.Tuple([ast.Name(name), _])):
                stores = (e for e in ast.walk(parent) if isinstance(e, ast.Subscript))
                return any(name == last_name(e.slice) and type(e.ctx) is ast.Store for e in stores)
            case ast.stmt():
                break
    return False


def _may_be_module(holder: Site) -> bool:
    """Return whether it is made from an imported name, as `jobs` and `sys.modules[name]` are."""
    names = (each.id for each in origins(holder) if isinstance(each, ast.Name))
    homes = ((holder.module.home_of(name, holder.scope), name) for name in names)
    return any(e.imported for home, name in homes for e in holder.module.names(home).get(name, ()))


def _lookup(site: Site) -> _Lookup | None:
    match site.node:
        case ast.Call(ast.Name("getattr"), [holder, name, *_]):
            return _Lookup(site, site.at(holder), site.at(name))
        case ast.Call(ast.Name("eval"), [name]):
            return _Lookup(site, (site.module,), site.at(name))
        case ast.Call(callee, [name, *_]) if last_name(callee) == "methodcaller":
            return _Lookup(site, UNKNOWN, site.at(name))
        case ast.Call(callee, [holder, *_]) if last_name(callee) == "getmembers":
            return _Lookup(site, site.at(holder), None)
        case ast.Call(ast.Name("globals")):
            return _in_dict(site, (site.module,))
    whole = behind_dict(site.node)
    return _in_dict(site, site.at(whole)) if whole else None


def _in_dict(mapping: Site, holder: Site | Values) -> _Lookup | None:
    """Read what is done with `globals()`, or with something's `vars`."""
    parent = mapping.at(mapping.parent or mapping.node)
    match parent.node, parent.call:
        case ast.Subscript(_, name, ast.Load()), _:
            return _Lookup(parent, holder, mapping.at(name), is_in_dict=True)
        case ast.Attribute(_, "get"), ast.Call(_, [name, *_]) as call:
            return _Lookup(mapping.at(call), holder, mapping.at(name), is_in_dict=True)
        case ast.Attribute(_, "values" | "items"), _:
            return _Lookup(mapping, holder, None, is_in_dict=True)
    return None
