"""The project's own template tags and filters, which go by the names of their functions."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from surehand.frameworks.django import urls
from surehand.frameworks.reading import argument, own_symbol, parameters_named
from surehand.semantic.inference import Inference
from surehand.semantic.references.exposure import exposures
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.site import Site
from surehand.semantic.symbols import Occurrence, Symbol
from surehand.semantic.values import Function
from surehand.syntax.nodes import last_name, string_value
from surehand.syntax.templates import Tag

REGISTERS = ("filter", "simple_tag", "simple_block_tag", "inclusion_tag", "tag")
_READS_REGISTER = re.compile(r"\.(?:tags|filters)\b|find_filter|[tT]emplate|\{[%{]")


def read(index: WordIndex, tag: Tag) -> tuple[Symbol, ...] | None:
    """Return what the word means as a tag, a filter, or a keyword of a tag or a route."""
    inference, word = index.model.inference, index.word
    if route := re.match(r"""\{%\s*url\s+['"]([^'"]*)""", tag.before + word + tag.after):
        if len(tag.before) < route.end():
            return ()
        routed = urls.views_named(inference, route[1]) if tag.is_keyword else []
        return parameters_named(word, routed)
    if tag.names_function:
        return tuple(map(own_symbol, _registered(inference, word))) or None
    if tag.is_keyword and (name := re.match(r"\{%\s*(\w+)", tag.before)):
        return parameters_named(word, list(_registered(inference, name[1])))
    return None


def is_passed_by_name(parameter: str, registration: Site) -> bool:
    """Return whether Django insists on this name for a parameter of a tag or a filter."""
    signs = {"context": "takes_context", "autoescape": "needs_autoescape", "content": "block_tag"}
    return parameter in signs and signs[parameter] in registration.surroundings.source


def namesakes(selection: Selection) -> Iterator[Occurrence]:
    """Yield what shares a name with a function that only Django gets, and cannot mean it.

    A template's variable never does. Nor does a string in code, if the function is only a tag.
    """
    met = exposures(selection) if selection.functions and not selection.owners else []
    if {each.library.package for each in met} != {"django"}:
        return
    is_tag = all(last_name(each.site.node) in REGISTERS for each in met)
    for each in selection.others:
        if each.tag:
            yield from [each] * (not each.tag.is_quoted and not each.tag.names_function)
        elif is_tag and each.site and string_value(each.site.node) == selection.word:
            yield from [each] * (not _READS_REGISTER.search(each.site.surroundings.source))


def _registered(inference: Inference, name: str) -> Iterator[Function]:
    """Yield the functions that are registered under their own name."""
    for module in inference.search(name, "Library") or ():
        uses = (use for block in module.blocks_holding(name) for use in block.names)
        sites = (Site(module, use.scope, use.node) for use in uses if last_name(use.node) == name)
        # `register.filter(f)` and `register.inclusion_tag("a.html")(f)` do as a decorator does.
        calls = [site.at(call) for site in sites if (call := site.argument_of)]
        for binding in (each for each in module.globals.get(name, ()) if each.kind == "function"):
            nodes = getattr(binding.node, "decorator_list", ())
            decorators = (Site(module, binding.scope, each) for each in nodes)
            if binding.inner and any(map(keeps_name, (*decorators, *calls))):
                yield Function(module, binding.inner)


def keeps_name(registration: Site) -> bool:
    """Return whether a call or a decorator registers a function under its own name."""
    kind = last_name(registration.node)
    if isinstance(inner := getattr(registration.node, "func", None), ast.Call):
        registration = registration.at(inner)
    # Of `filter(name, function)` and `@filter(name)`, the first argument is another name.
    others = len(getattr(registration.node, "args", ())) - isinstance(registration.parent, ast.Expr)
    is_named_first = kind in ("filter", "tag") and others > 0
    return kind in REGISTERS and not is_named_first and not argument(registration, -1, "name")
