"""Find what calls an `__init__`: the class's name, those of its heirs, `cls` and `super()`."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.refactor.draft import Draft
from surehand.refactor.registration import is_registered
from surehand.refactor.source import Source
from surehand.refactor.uses import Use, uses_of
from surehand.semantic.libraries import imported_name
from surehand.semantic.model import defines
from surehand.semantic.site import classes_in
from surehand.semantic.symbols import Doubt, Reference
from surehand.semantic.values import Class, Function, Instance
from surehand.syntax.nodes import FunctionNode, decorator_names, last_name
from surehand.syntax.unparsing import unparse

_UNNAMED = re.compile(r"\btype\(|\.__class__|\.__init__\(")


def place_of(source: Source, node: FunctionNode | ast.ClassDef) -> str:
    """Return the position of a definition's name, as a target."""
    match = re.compile(r"(?:def|class)[\s\\]+").search(source.document.text, source.span(node)[0])
    assert match
    return "{}:{}:{}".format(source.path, *source.document.position(match.end()))


def constructor_uses(
    draft: Draft, source: Source, node: FunctionNode, *, breaks: bool
) -> tuple[list[Use], list[Reference]]:
    """With `breaks`, what makes this class and others alike is a doubt."""
    model = draft.model
    name, module = vars(source.parent(node))["name"], model.resolver.module(source.path)
    owner = next(each for each in classes_in(module, name) if each.name == name)
    family = [owner, *model.subclasses(owner)]
    heirs = [each for each in family if _maker(model.ancestors(each)) == owner]
    uses, rest, seen = list[Use](), list[Reference](), set[ast.AST]()
    for cls in family:
        there, tree = _definition(draft, cls)
        forwards = False
        for use in _unnamed(there, tree):
            seen.add(use.node)
            if last_name(use.node) != "__init__":
                uses += [use] * (cls in heirs)
            elif any(_is(each, source.path, node) for each in draft.type_of(there, use.node)):
                uses.append(use)
                forwards |= any(isinstance(a, ast.Starred) for a in getattr(use.call, "args", ()))
        if cls in heirs or forwards:
            if defines(cls, "__new__") or (breaks and _inherits_new(draft, cls)):
                draft.doubt_at(there, tree, "This class's `__new__` takes the same arguments.")
            elif breaks and is_registered(draft, there, tree, to_call=True):
                draft.doubt_at(there, tree, "A decorator or a base class may call this class.")
            found = uses_of(draft, model.resolve(place_of(there, tree)))
            uses, rest = uses + found[0] * (cls in heirs), rest + found[1]
    for path in dict.fromkeys(p for cls in heirs for p in model.texts.sources_holding(cls.name)):
        if not _UNNAMED.search(model.texts.of(path).content):
            continue
        for use in _unnamed(draft.source(path), draft.source(path).tree):
            subject = (getattr(use.node, "args", None) or [getattr(use.node, "value", None)])[0]
            if use.call and subject and use.node not in seen and last_name(subject) != "super":
                values = draft.type_of(use.source, subject)
                classes = (each.of if isinstance(each, Instance) else each for each in values)
                if any(isinstance(each, Class) and each.itself in heirs for each in classes):
                    uses += [use] * (unparse(subject) != "self")
                elif breaks and not any(values) and last_name(use.node) != "__init__":
                    draft.doubt_at(use.source, use.node, f"This may make a `{name}`.")
    if breaks:
        for use in filter(_is_injected, uses):
            draft.doubt_at(use.source, use.node, f"`Depends()` makes a `{name}` from the request.")
        _doubt_shared_code(draft, owner, family, heirs)
        is_dataclass = "dataclass" in decorator_names(source.parent(node))
        for each in model.uses("replace") if is_dataclass else ():
            if each.call and imported_name(each.at(each.call)) == "dataclasses.replace":
                draft.add_doubt(Doubt.of_node(each, f"This may make a `{name}` from its fields."))
        is_error = any(each.name == "BaseException" for each in model.ancestors(owner))
        if is_error and not re.search(r"\.__init__\(|self\.args\b", source.text(node)):
            draft.doubt_at(source, node, "An exception keeps its arguments, in order, as `args`.")
    return uses, rest


def _is_injected(use: Use) -> bool:
    """With no argument, FastAPI's `Depends()` calls the class that the parameter is hinted as."""
    around = (parent for _, parent in use.source.ancestry(use.node))
    holder = next((e for e in around if isinstance(e, ast.arguments | ast.stmt)), None)
    return not use.call and holder is not None and "Depends()" in unparse(holder)


def _doubt_shared_code(draft: Draft, owner: Class, family: list[Class], heirs: list[Class]) -> None:
    """A base class or a mixin serves other classes too, so its calls cannot be edited."""
    for cls in family:
        line = draft.model.ancestors(cls)
        for index, kin in enumerate(line):
            if kin not in family and not kin.module.is_library:
                for use in _unnamed(*_definition(draft, kin)):
                    is_upward = last_name(use.node) == "__init__"
                    reaches = _maker(line[index + 1 :]) == owner if is_upward else cls in heirs
                    if reaches and use.call:
                        reason = f"This may make a `{cls.name}`, and other classes too."
                        draft.doubt_at(use.source, use.node, reason)


def _inherits_new(draft: Draft, cls: Class) -> bool:
    """Of the standard classes, those with no `__init__` are made by `__new__`, as `int` is."""
    return any(
        not (draft.model.resolver.is_standard(each.module) and defines(each, "__init__"))
        for each in draft.model.ancestors(cls)
        if defines(each, "__new__")
    )


def _maker(classes: tuple[Class, ...]) -> Class | None:
    return next((each for each in classes if defines(each, "__init__")), None)


def _definition(draft: Draft, cls: Class) -> tuple[Source, ast.ClassDef]:
    source, line = draft.source(cls.module.path), cls.module.line_of(cls.scope.block, cls.node)
    classes = (each for each in ast.walk(source.tree) if isinstance(each, ast.ClassDef))
    return source, next(each for each in classes if each.lineno == line)


def _is(value: object, path: str, node: FunctionNode) -> bool:
    return (
        isinstance(value, Function)
        and value.module.path == path
        and value.module.line_of(value.scope.block, value.node) == node.lineno
    )


def _unnamed(source: Source, tree: ast.AST) -> Iterator[Use]:
    """Yield `cls`, `type(x)`, `x.__class__` and `x.__init__`, which reach a class unnamed."""
    for node in ast.walk(tree):
        match node:
            case ast.Name("cls", ast.Load()) | ast.Attribute(_, "__init__", ast.Load()):
                pass
            case ast.Call(ast.Name("type"), [subject]) | ast.Attribute(subject, "__class__"):
                if isinstance(tree, ast.ClassDef) and unparse(subject) != "self":
                    continue
            case _:
                continue
        yield Use(Reference(source.path, *source.span(node), "name", "proved"), source, node)
