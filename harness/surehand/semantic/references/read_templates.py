"""The occurrences in templates, typed by the context that a view gives where that is visible."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from surehand.semantic.model import SemanticModel
from surehand.semantic.module import Module
from surehand.semantic.references.members import meaning
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.scopes import Block
from surehand.semantic.site import Site
from surehand.semantic.values import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Value,
    Values,
    is_known,
    union,
)
from surehand.syntax.nodes import FunctionNode, string_value
from surehand.syntax.templates import may_be_template, tag_around, tags
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import Span

_EXPRESSION = r"(\w+(?:\.\w+|\(\))*)(\S*)"  # a chain of attributes, and whatever follows it
_DEEPEST = 6  # templates that include templates, and variables that name variables


def read_inline_tag(index: WordIndex, site: Site, span: Span) -> bool:
    """Read the word in a Python string that is a template."""
    if isinstance(site.parent, ast.Expr | ast.JoinedStr):  # there `{{` is no tag
        return False
    start, end = site.block.span(site.node)
    shift = index.file_span(site, (start, end))[0]
    inner = span[0] - start, span[1] - start
    return read_tag(index, site.module.path, site.block.text[start:end], inner, shift)


def read_tag(index: WordIndex, path: str, text: str, span: Span, shift: int = 0) -> bool:
    """Add the word if it stands in a tag. `shift` is where the text starts in its file."""
    if not (tag := tag_around(text, *span, path)):
        return False
    place, answers = (
        (span[0] + shift, span[1] + shift),
        (each.read_tag(index, tag) for each in index.model.frameworks),
    )
    if (symbols := next((each for each in answers if each is not None), None)) is not None:
        occurrence = index.add(path, place, "name" if symbols else "other", *symbols)
    elif tag.is_attribute and not index.is_partial:
        values = _Template(index.model, path, text).value(tag.receiver, span[0])
        symbols, is_open = meaning(index.model.inference, values, index.word)
        is_foreign = not symbols and is_known(values) and not any(map(_is_mapping, values))
        occurrence = index.add(path, place, "other" if is_foreign else "attribute", *symbols)
        occurrence.is_open = is_open
    else:
        occurrence = index.add(path, place, "text")
    occurrence.tag = tag
    return True


def _is_mapping(value: Value) -> bool:
    """Return whether a template's dot may look up a key. `vars(x)` makes keys of attributes."""
    return not isinstance(value, Instance) or value.of.name == "dict"


class _Template:
    def __init__(self, model: SemanticModel, path: str, text: str, depth: int = 0) -> None:
        self._model = model
        self._path = path
        self._text = text
        self._depth = depth

    def value(self, chain: str, offset: int) -> Values:
        """Return what `a.b.c` is at an offset. A template calls a method with no parentheses."""
        inference, (first, *rest) = self._model.inference, re.sub(r"\(.*?\)", "", chain).split(".")
        if not first.isidentifier() or "[" in chain or self._depth > _DEEPEST:
            return UNKNOWN
        if rest[:1] == ["list"] and (rows := self._regrouped(first, offset)):
            return self._deeper.value(".".join([rows[1], *rest[1:]]), rows.start())
        values = self._local(first, offset) or union(self._given(first)) or UNKNOWN
        if rest and not any(values):
            values = self._by_noun(first, rest[0]) or UNKNOWN
        for name in rest:
            found = union(
                inference.step(v, "each") if name.isdigit() else inference.attribute(v, name)
                for v in values
            )
            values = union(inference.called(v) if isinstance(v, Function) else (v,) for v in found)
        return values or UNKNOWN

    def _by_noun(self, noun: str, relation: str) -> Values:
        """Take the unknown `book` of `book.reviews` for a `Book`, if that has such a relation."""
        inference, noun = self._model.inference, noun.replace("_", "")
        owners = (c for each in self._model.frameworks for c in each.having(inference, relation))
        return tuple(Instance(each) for each in owners if each.name.lower() == noun)

    @property
    def _deeper(self) -> _Template:
        return _Template(self._model, self._path, self._text, self._depth + 1)

    def _regrouped(self, group: str, offset: int) -> re.Match[str] | None:
        """Find the `rows` of `regroup rows by x as groups`, if the name loops over `groups`."""
        above = self._text[:offset]
        loops = re.findall(rf"\bfor\s+{group}\s+in\s+(\w+)", above)
        pattern = rf"regroup\s+([\w.]+)\S*\s+by\s+\S+\s+as\s+{loops[-1]}\b" if loops else None
        return [None, *re.finditer(pattern, above)][-1] if pattern else None

    def _local(self, name: str, offset: int) -> Values:
        """Return the value from the nearest tag above that binds the name and is still open."""
        deeper, closed = self._deeper, 0
        for tag in reversed([each for each in tags(self._text) if each.start() < offset]):
            opener = re.match(r"\{%-?\s*(\w*)", tag[0])
            kind, is_inside = opener[1] if opener else "", offset < tag.end()
            if kind in ("endfor", "endwith", "endmacro"):
                closed += 1
            elif kind in ("for", "with", "macro") and closed:
                closed -= 1
            elif kind and not is_inside and (kind != "include" or offset == tag.end()):
                if loop := re.search(rf"\bfor\s+{name}\s+in\s+{_EXPRESSION}", tag[0]):
                    is_whole = not loop[2] or re.match(
                        r"-?%|\|(?:dict)?(?:sort|slice|rev)", loop[2]
                    )
                    items = deeper.value(loop[1], tag.start()) if is_whole else UNKNOWN
                    return union(self._model.inference.step(v, "each") for v in items) or UNKNOWN
                bound = rf"\b{name}\s*=\s*{_EXPRESSION}|with\s+{_EXPRESSION}\s+as\s+{name}\b"
                if kind in ("with", "set", "include") and (alias := re.search(bound, tag[0])):
                    is_bare = not (alias[2] or alias[4] or "").strip("-%},")
                    return deeper.value(alias[1] or alias[3], tag.start()) if is_bare else UNKNOWN
                targets = re.split(r" in |=", tag[0])[0] if kind in ("for", "set") else tag[0]
                prefix = r"\b" if kind in ("for", "set", "macro", "call") else r"\bas\s+"
                if re.search(rf"{prefix}{name}\b", targets):  # bound in a way that we do not follow
                    return UNKNOWN
        return ()

    def _given(self, name: str) -> Iterator[Values]:
        """Yield the variable's value in each view that renders, or template that includes, this."""
        model, file = self._model, self._path.rpartition("/")[2]
        views = [v for each in model.frameworks for v in each.views(model.inference, self._path)]
        families = {
            view.cls: [each for each in model.ancestors(view.cls) if not each.module.is_library]
            for view in views
        }
        for view in views:
            stored = (_stored_by(model, each, name) for each in families[view.cls])
            yield union([view.context.get(name, ()), *stored]) or UNKNOWN
        known = {each for family in families.values() for each in family}
        for path in model.texts.containing(file) if may_be_template(self._path) else ():
            text = model.texts.files[path].content
            if may_be_template(path) and path != self._path:
                outer = _Template(model, path, text, self._depth + 1)
                quoted = ((t, re.search(r"""['"](.+?)['"]""", t[0])) for t in tags(text))
                naming = (tag for tag, string in quoted if string and self._is_named(string[1]))
                yield from (outer.value(name, tag.end()) for tag in naming)
            for module in model.modules([path] if path in model.texts.sources else ()):
                for block in module.blocks_holding(file):
                    nodes = (node for each in block.nodes for node in ast.walk(each))
                    for node in (n for n in nodes if self._is_named(string_value(n))):
                        site = Site.find(module, block, node)
                        if site.scope.kind != "class":
                            yield _stored_around(model, site, name) or UNKNOWN
                        elif (cls := Class(module, module.whole(site.scope))) not in known:
                            yield _stored_by(model, cls, name) or UNKNOWN

    def _is_named(self, name: str | None) -> bool:
        return bool(name) and f"/{self._path}".endswith(f"/{name}")


def _stored_by(model: SemanticModel, view: Class, name: str) -> Values:
    """Return what a class stores under a context key."""
    blocks = (part.block for part in view.module.parts(view.scope))
    return union(_stored_in(model, view.module, each, each.nodes, name) for each in blocks)


def _stored_around(model: SemanticModel, template_name: Site, name: str) -> Values:
    """Return what the function around a template's name stores under a context key."""
    around, block = template_name.surroundings.node, template_name.block
    roots = [around] if isinstance(around, FunctionNode) else block.nodes
    return _stored_in(model, template_name.module, block, roots, name)


def _stored_in(
    model: SemanticModel, module: Module, block: Block, roots: Iterable[ast.AST], name: str
) -> Values:
    values = (v for root in roots for node in ast.walk(root) for v in _stored_as(node, name))
    return union(model.type_of(Site.find(module, block.expand(), each)) for each in values)


def _stored_as(node: ast.AST, name: str) -> Iterator[ast.expr]:
    match node:
        case ast.Dict(keys, values):
            yield from (v for k, v in zip(keys, values, strict=True) if string_value(k) == name)
        case ast.Assign([ast.Subscript(_, key)], value) if string_value(key) == name:
            yield value
        case ast.Call(callee, _, keywords) if re.search(
            "render|dict|update|context", unparse(callee)
        ):
            yield from (each.value for each in keywords if each.arg == name)
