"""A model's code as a migration repeats it, after a rename."""

from __future__ import annotations

import ast

from surehand.frameworks.django.fields import Field
from surehand.frameworks.django.migrations import Code, Migrations, call, source
from surehand.frameworks.django.models import Models
from surehand.frameworks.reading import class_at, text_of
from surehand.semantic.libraries import imported_name
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.syntax.words import Span

_OF_MODELS = "django.db.models."
_OPERATORS = {
    ast.BitOr: "|", ast.BitAnd: "&", ast.BitXor: "^", ast.Add: "+", ast.Sub: "-", ast.Mult: "*",
    ast.Invert: "~", ast.USub: "-",
}  # fmt: skip


class Repeating:
    """A method raises ValueError for code whose value cannot be known without running it."""

    def __init__(self, selection: Selection, new: str) -> None:
        self._selection, self._new = selection, new

    def is_edited(self, site: Site | None) -> bool:
        """Return whether the rename changes this expression."""
        return site is not None and bool(self._edits(site, site.block.span(site.node)))

    def value(self, site: Site) -> object:
        """Return a literal as it will be, or code that needs only `django.db.models`."""
        match site.node:
            case ast.Constant():
                return ast.literal_eval(f"({self._text(site, site.block.span(site.node))})")
            case ast.List(items) | ast.Tuple(items):
                values = [self.value(site.at(each)) for each in items]
                return values if isinstance(site.node, ast.List) else tuple(values)
            case ast.Dict(keys, items) if all(keys):
                parts = [self.value(site.at(each)) for each in (*keys, *items) if each]
                return dict(zip(parts[: len(keys)], parts[len(keys) :], strict=True))
            case ast.Call(ast.Name("_" | "gettext_lazy"), [text]):
                return self.value(site.at(text))
            case ast.Call():
                return self.call(site)
            case ast.Attribute(ast.Call() as made, method):  # as in `F("title").desc`
                return Code(f"{self._operand(site.at(made))}.{method}")
            case ast.Name() | ast.Attribute() if imported_name(site).startswith(_OF_MODELS):
                return Code(f"models.{imported_name(site).removeprefix(_OF_MODELS)}")
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                sides = (self._operand(site.at(each)) for each in (left, right))
                return Code(f" {_OPERATORS[type(op)]} ".join(sides))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return Code(_OPERATORS[type(op)] + self._operand(site.at(operand)))
        raise ValueError(site.node)

    def call(self, site: Site, **replaced: object) -> Code:
        """Return a call, with these keywords in place of its own."""
        assert isinstance(site.node, ast.Call)
        given = [source(self.value(site.at(each))) for each in site.node.args]
        named = dict(self._keyword(site, each) for each in site.node.keywords) | replaced
        given += (f"{name}={source(value)}" for name, value in named.items())
        return Code(f"{self._operand(site.at(site.node.func))}({', '.join(given)})")

    def relation(self, field: Field) -> Code:
        site, arguments = field.call, {}
        assert isinstance(site.node, ast.Call)
        positional = zip(("to", "on_delete")[: len(site.node.args)], site.node.args, strict=True)
        for name, node in (*positional, *((each.arg, each.value) for each in site.node.keywords)):
            if not name:
                raise ValueError(node)
            is_model = name in ("to", "through")
            given = site.at(node)
            arguments[name] = self._model(field, given) if is_model else self.value(given)
        return call(self._operand(site.at(site.node.func)), arguments, depth=3)

    def _model(self, field: Field, given: Site) -> object:
        """Return a model as a migration names it."""
        inference, label = self._selection.model.inference, text_of(given)
        if imported_name(given) == "django.conf.settings.AUTH_USER_MODEL":
            return Code("settings.AUTH_USER_MODEL")
        models, name = Models(inference), field.owner.name if label == "self" else label
        model = models.labelled(name, field.owner) if name else class_at(inference, given)
        if not model:
            raise ValueError(given.node)
        return f"{Migrations.of(self._selection, model).label}.{model.name.lower()}"

    def _keyword(self, call: Site, keyword: ast.keyword) -> tuple[str, object]:
        if not keyword.arg:
            raise ValueError(keyword)
        start = call.block.span(keyword)[0]
        name = self._text(call, (start, start + len(keyword.arg)))
        return name, self.value(call.at(keyword.value))

    def _operand(self, site: Site) -> str:
        text = source(self.value(site))
        return f"({text})" if isinstance(site.node, ast.BinOp) else text

    def _text(self, site: Site, span: Span) -> str:
        """Return what a span of the site's block will read."""
        text = site.block.text[span[0] : span[1]]
        for start, end in sorted(self._edits(site, span), reverse=True):
            text = text[:start] + self._new + text[end:]
        return text

    def _edits(self, site: Site, span: Span) -> list[Span]:
        """Return where the name stands in a span, counted from its start."""
        start, end = self._selection.index.file_span(site, span)
        near = (each for each in self._selection.occurrences if each.path == site.module.path)
        return [(e.start - start, e.end - start) for e in near if start <= e.start < end]
