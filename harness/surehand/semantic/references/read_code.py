"""The occurrences that are code: definitions, imports, names, attributes and keywords."""

from __future__ import annotations

import ast

from surehand.semantic.module import Module
from surehand.semantic.namespaces import BUILTINS
from surehand.semantic.references.keywords import Reach, methods, parameter
from surehand.semantic.references.members import MAKE_BAGS, global_symbol, module_symbol
from surehand.semantic.references.word_index import WordIndex
from surehand.semantic.scopes import Binding, Block, Scope, Use
from surehand.semantic.site import Site
from surehand.semantic.spans import binding_span, in_code, name_span
from surehand.semantic.symbols import Symbol
from surehand.semantic.values import Class, Form, Function, Values, class_of, instances
from surehand.syntax.nodes import FunctionNode, last_name
from surehand.syntax.words import Span


def read_definitions(index: WordIndex, module: Module, block: Block) -> None:
    for scope in block.scopes:
        for key, bindings in scope.bindings.items():
            for binding in bindings if key.endswith(index.word) else ():
                if binding.name == index.word and not binding.imported:
                    _define(index, module, binding, Symbol(module, module.whole(scope), key))
    for binding in block.imports:
        assert isinstance(binding.node, ast.alias)
        if index.word == binding.name or index.word in binding.node.name.split("."):
            _read_import(index, module, binding, binding.node)


def _define(index: WordIndex, module: Module, binding: Binding, symbol: Symbol) -> None:
    site = Site(module, binding.scope, binding.node)
    index.add_at(site, binding_span(binding), "name", symbol).defines = True
    if binding.kind == "parameter" and isinstance(binding.scope.node, FunctionNode):
        index.functions.append(Function(module, binding.scope))


def _read_import(index: WordIndex, module: Module, binding: Binding, alias: ast.alias) -> None:
    word, block, imported = index.word, binding.scope.block, binding.imported
    assert imported
    site, spans = Site(module, binding.scope, alias), in_code(block, word, *block.span(alias))
    local = name_symbol(index, site) if binding.name == word else None
    if alias.asname == word and local:
        index.add_at(site, spans.pop(), "name", local).defines = True
    source = module_symbol(word)
    if imported.name == word:
        origin = index.model.resolver.find(imported.module, module)
        source = Symbol(None, None, f"unseen {word}")
        source = global_symbol(index.model.inference, origin, word) if origin else source
    for span in spans:
        index.add_at(site, span, "name", source)
    if local and spans and (not alias.asname or imported.name):  # `x as x` marks a re-export
        index.tie(source, local, firm=not alias.asname)


def name_symbol(index: WordIndex, site: Site, use: Use | None = None) -> Symbol:
    """What the word means as a bare name at a site."""
    module, word = site.module, index.word
    namespaces = index.model.inference.namespaces
    found = namespaces.lookup(module, site.scope, word, use)
    if found and use and found.module is module and use.scope.kind == "module":
        if module.is_before(use, list(found.bindings)):  # as in `_open = open` before `def open`
            starred = (namespaces.global_name(s, word) for s in namespaces.stars(module) if s)
            found = next(filter(None, starred), None if word in BUILTINS else found)
    if found:
        return Symbol.of(found)
    return Symbol(None, None, word) if word in BUILTINS else Symbol(module, module.top, word)


def read_uses(index: WordIndex, module: Module, block: Block) -> None:
    word, inference = index.word, index.model.inference
    for use in block.names:
        if isinstance(use.node, ast.Name) and use.node.id == word:
            site = Site(module, use.scope, use.node)
            if not use.under or Form("Literal") not in inference.at(site.at(use.under)):
                index.add_at(site, block.span(use.node), "name", name_symbol(index, site, use))
    for use in block.attributes:
        if isinstance(use.node, ast.Attribute) and use.node.attr == word:
            site, span = Site(module, use.scope, use.node), name_span(block, use.node, word)
            occurrence = index.add_attribute(site, span, use.node.value)
            occurrence.defines = isinstance(use.node.ctx, ast.Store) and not occurrence.is_open
    for use in block.calls:
        assert isinstance(use.node, ast.Call)
        for keyword in use.node.keywords:
            if keyword.arg == word:
                _read_keyword(index, Site(module, use.scope, use.node), keyword)
    for use in block.patterns:
        _read_pattern(index, Site(module, use.scope, use.node))
    for scope in block.scopes:
        if scope.kind == "class":
            _read_class_keywords(index, module, scope)
        if scope.mangled(word) in scope.declared:
            _read_declarations(index, module, scope)


def _first(index: WordIndex, block: Block, node: ast.AST) -> Span:
    return in_code(block, index.word, *block.span(node))[0]


def _read_keyword(index: WordIndex, site: Site, keyword: ast.keyword) -> None:
    call, span = site.node, _first(index, site.block, keyword)
    assert isinstance(call, ast.Call)
    if (site.module.path, index.file_span(site, span)[0]) in index.places:
        return  # a framework has read it
    if index.is_partial:
        index.add_at(site, span, "keyword")
    elif not any(each.read_keyword(index, site, span) for each in index.model.frameworks):
        is_bag = last_name(call) in MAKE_BAGS
        if is_bag and (replaced := standing_in_for(index, site)):
            index.add_attribute(site.at(keyword), span, None, replaced)
            return
        reach = index.keywords.of_call(site)
        if not reach.is_taken and (filled := _decorated_parameter(index, site)):
            reach = Reach({filled: None})
        index.add_reach(site, span, "keyword", reach)


def standing_in_for(index: WordIndex, made: Site) -> Values:
    """Return the types that have the word and are declared for where this object goes."""
    member = index.model.inference.hierarchy.member
    expected = index.model.callers.expected(made)
    return tuple(v for v in expected if (cls := class_of(v)) and member(cls, index.word))


def _decorated_parameter(index: WordIndex, site: Site) -> Symbol | None:
    """A decorator such as `@given(word=...)` fills the parameter of that name."""
    for function in index.functions:
        if site.node in function.node.decorator_list:
            return parameter(function, index.word)
    return None


def _read_pattern(index: WordIndex, site: Site) -> None:
    pattern, block = site.node, site.block
    assert isinstance(pattern, ast.MatchClass)
    earlier = [pattern.cls, *pattern.patterns][-1:] + pattern.kwd_patterns
    for name, before, value in zip(pattern.kwd_attrs, earlier, pattern.kwd_patterns, strict=False):
        if name == index.word:
            span = in_code(block, name, block.span(before)[1], block.span(value)[0])[0]
            values = instances(index.model.inference.at(site.at(pattern.cls)))
            index.add_attribute(site, span, None, values)


def _read_class_keywords(index: WordIndex, module: Module, scope: Scope) -> None:
    assert isinstance(scope.node, ast.ClassDef) and scope.parent
    for keyword in (each for each in scope.node.keywords if each.arg == index.word):
        site, reach = Site(module, scope.parent, keyword), Reach()
        cls = Class(module, module.whole(scope))
        for ancestor in index.model.ancestors(cls):
            for hook in methods(ancestor, "__init_subclass__") if ancestor != cls else ():
                index.keywords.of_callee(hook, reach)
            for each in (each for each in ancestor.node.keywords if each.arg == "metaclass"):
                assert ancestor.scope.parent
                at = Site(ancestor.module, ancestor.scope.parent, each.value)
                for metaclass in index.model.inference.at(at):
                    index.keywords.of_callee(metaclass, reach)
        index.add_at(site, _first(index, scope.block, keyword), "keyword", *reach.symbols)


def _read_declarations(index: WordIndex, module: Module, scope: Scope) -> None:
    """`global word` and `nonlocal word`."""
    block = scope.block
    for root in [scope.node] if scope.node else block.nodes:
        for node in ast.walk(root):
            if isinstance(node, ast.Global | ast.Nonlocal) and index.word in node.names:
                site = Site.find(module, block, node)
                for span in in_code(block, index.word, *block.span(node)):
                    index.add_at(site, span, "name", name_symbol(index, site))
