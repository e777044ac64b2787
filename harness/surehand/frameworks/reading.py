"""Small readers of code that every framework needs."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Iterator

from surehand.semantic.framework import Mention
from surehand.semantic.inference import Inference
from surehand.semantic.libraries import is_named
from surehand.semantic.module import Module
from surehand.semantic.quoted import content_start
from surehand.semantic.references.keywords import ONLY_READ, methods, parameter
from surehand.semantic.references.selection import Selection
from surehand.semantic.references.unseen import is_settings_module
from surehand.semantic.site import Site, classes_in, keyword_value
from surehand.semantic.symbols import Decision, Doubt, Occurrence, Symbol
from surehand.semantic.texts import is_document
from surehand.semantic.values import Class, Function, Instance, Value, Values, class_of
from surehand.syntax.imports import Import, add_import
from surehand.syntax.nodes import FunctionNode, dotted, last_name, string_value
from surehand.syntax.parsing import parse
from surehand.syntax.templates import may_be_template
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import WORD
from surehand.workspace.edits import Edit, FileChange

LOOKUP_PART = r"(?:(?<=__)|(?<!\w))[^\W\d](?:(?!__)\w)*"  # a name between double underscores


def calls_in(top: Site, names: Collection[str] | None = None) -> Iterator[tuple[Site, ast.Call]]:
    """Yield the calls in a block, or only those of a function or method with one of the names."""
    for use in top.block.expand().calls:
        if isinstance(use.node, ast.Call) and (names is None or last_name(use.node.func) in names):
            yield Site(top.module, use.scope, use.node), use.node


def assignments_in(top: Site) -> Iterator[tuple[Class, str, Site]]:
    """Yield the class, the name and the value of each assignment in a class's body in a block."""
    for scope in (each for each in top.block.scopes if each.kind == "class"):
        cls = Class(top.module, top.module.whole(scope))
        for name, bindings in scope.bindings.items():
            yield from ((cls, name, Site(top.module, scope, b.value)) for b in bindings if b.value)


def argument(call: Site, position: int, name: str) -> Site | None:
    given = call.node.args[position : position + 1] if isinstance(call.node, ast.Call) else []
    node = given[0] if given and position >= 0 else keyword_value(call.node, name)
    return call.at(node) if node else None


def written_out(site: Site | None) -> Site | None:
    """Return the value of a local variable that is set once and read only here, or the site."""
    if not site or not isinstance(site.node, ast.Name) or site.scope.kind != "function":
        return site
    name = site.node.id
    bindings = site.scope.bindings.get(name, ())
    reads = [
        each
        for each in ast.walk(site.scope.node or site.node)
        if isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, ast.Load)
    ]
    value = bindings[0].value if len(bindings) == len(reads) == 1 else None
    return site.at(value) if value else site


def text_of(site: Site | None) -> str | None:
    return string_value(site.node) if site else None


def is_call_of(inference: Inference, call: Site, *names: str) -> bool:
    """Return whether the call is of a library's function or class, or of a subclass of that."""
    callees = inference.at(call.at(call.node.func)) if isinstance(call.node, ast.Call) else ()
    ancestor = inference.libraries.ancestor
    return any(
        is_named(v, *names) or (isinstance(v, Class) and ancestor(v, *names)) for v in callees
    )


def class_value(inference: Inference, cls: Class | None, name: str) -> Site | None:
    """Return what the project assigns to a name in the body of a class or of its bases."""
    for found in inference.hierarchy.members(cls, name) if cls else ():
        for binding in reversed(found.bindings):
            if binding.value and binding.scope.kind == "class" and not found.module.is_library:
                return Site(found.module, binding.scope, binding.value)
    return None


def inner_class(inference: Inference, cls: Class, name: str) -> Class | None:
    found = inference.hierarchy.member(cls, name)
    scope = found.bindings[-1].inner if found and not found.module.is_library else None
    return Class(found.module, scope) if found and scope and scope.kind == "class" else None


def outer_class(cls: Class) -> Class | None:
    outer = cls.scope.outer
    return Class(cls.module, cls.module.whole(outer)) if outer and outer.kind == "class" else None


def class_at(inference: Inference, site: Site | None) -> Class | None:
    """Return the one class that an expression means."""
    classes = {v.itself for v in inference.at(site) if isinstance(v, Class)} if site else set()
    return classes.pop() if len(classes) == 1 else None


def classes_named(inference: Inference, name: str) -> list[Class]:
    """Return the project's classes of this name, as a registry would find them."""
    modules = inference.search(name, f"class {name}") or ()
    return [cls for module in modules for cls in classes_in(module, name) if cls.name == name]


def settings_modules(inference: Inference, name: str) -> list[Module]:
    """Return the settings modules that define a name."""
    modules = (inference.search(name) or ()) if name.isupper() else ()
    likely = filter(is_settings_module, modules)
    return [m for m in likely if any(not each.imported for each in m.globals.get(name, ()))]


def settings_named(inference: Inference, name: str) -> list[Symbol]:
    return [Symbol(each, each.top, name) for each in settings_modules(inference, name)]


def instance(cls: Class | None) -> Values:
    return (Instance(Class(cls.module, cls.scope, exact=False)) if cls else None,)


def library_class(inference: Inference, near: Class | Function, name: str) -> Class | None:
    """Return a library's class by its qualified name."""
    module, _, last = name.rpartition(".")
    values = inference.attribute(inference.resolver.find(module, near.module), last)
    return next((each for each in values if isinstance(each, Class)), None)


def strings(site: Site | None) -> Iterator[Site]:
    """Yield a string, the strings of nested lists, or a dictionary's keys."""
    match site.node if site else None:
        case ast.Constant(str()) if site:
            yield site
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(items) if site:
            yield from (each for item in items if item for each in strings(site.at(item)))
        case ast.BinOp(left, ast.Add(), right) if site:
            yield from (*strings(site.at(left)), *strings(site.at(right)))


def keywords(call: Site) -> Iterator[Site]:
    nodes = call.node.keywords if isinstance(call.node, ast.Call) else []
    return (call.at(each) for each in nodes if each.arg)


def words(site: Site, pattern: str = WORD.pattern) -> Iterator[Mention]:
    """Yield a mention of nothing for each match in a string or a keyword. Callers fill it in."""
    if isinstance(site.node, ast.keyword):
        start, text = site.block.span(site.node)[0], site.node.arg or ""
    else:
        assert isinstance(site.node, ast.Constant)
        found, text = content_start(site.block, site.node), str(site.node.value)
        if found is None:
            return
        start = found
    for match in re.finditer(pattern, text):
        first, last = match.span(match.lastindex or 0)
        yield Mention(site, (start + first, start + last), text[first:last])


def unrelated(sites: Iterable[Site | None]) -> Iterator[Mention]:
    """Yield the words of strings or keywords that are known to name nothing in Python code."""
    named = (
        s
        for site in sites
        if site
        for s in ([site] if isinstance(site.node, ast.keyword) else strings(site))
    )
    return (mention for each in named for mention in words(each))


def attributes(
    sites: Iterable[Site], owners: Values, accepted: Collection[str] | None = None
) -> Iterator[Mention]:
    """Yield each string or keyword as the name of an attribute."""
    found = (each for site in sites for each in words(site, r"\A\w+\Z"))
    return (each.meaning(owners=owners, accepted=accepted) for each in found)


def parameters(mentions: Iterable[Mention], functions: Collection[Function]) -> Iterator[Mention]:
    """Yield the mentions that name a parameter of these functions, or that none could take."""
    for each in mentions:
        if (symbols := parameters_named(each.name, functions)) is not None:
            yield each.meaning(symbols=symbols)


def parameters_named(name: str, functions: Collection[Function]) -> tuple[Symbol, ...] | None:
    """Return the parameters that a keyword fills. None if it may go somewhere else."""
    takers, is_known = list(functions), bool(functions)
    for function in takers:
        owner = function.scope.owner
        cls = Class(function.module, function.module.whole(owner)) if owner else None
        for callee in () if parameter(function, name) else _given_rest(function):
            receiver, _, method = callee.rpartition(".")
            helpers = list(methods(cls, method)) if cls and receiver == "self" else []
            takers += (each for each in helpers if each not in takers)
            is_known &= bool(helpers) or receiver.startswith("super(")
    symbols = tuple(filter(None, (parameter(each, name) for each in takers)))
    return symbols if symbols or is_known else None


def _given_rest(function: Function) -> list[str]:
    """Return the source of each callee to which a function may pass its `**kwargs`."""
    rest = function.node.args.kwarg
    calls = (each for each in ast.walk(function.node) if rest and isinstance(each, ast.Call))
    return [
        unparse(call.func)
        for call in calls
        if any(each.arg in (None, "kwargs") for each in call.keywords)
        or (rest and rest.arg in map(dotted, call.args) and last_name(call) not in ONLY_READ)
    ]


def passes_keywords_on(inference: Inference, cls: Class) -> bool:
    """Return whether each keyword of a class's constructor reaches its library's, untouched."""
    return keywords_read(inference, cls) == set()


def keywords_read(inference: Inference, cls: Class) -> set[str] | None:
    """Return the keywords that a class's constructors read before they pass the rest on.

    Return None if they do anything else with them.
    """
    family, found = inference.hierarchy.mro(cls).classes, set[str]()
    for each in own_functions(m for c in family for m in methods(c, "__init__")):
        taken, rest = each.node.args, each.node.args.kwarg
        if not rest or taken.args[1:] or taken.kwonlyargs:
            return None
        keys = re.findall(rf"\b{rest.arg}(?:\[|\.get\(|\.pop\()'(\w+)'", unparse(each.node))
        names = [n.id for n in ast.walk(each.node) if isinstance(n, ast.Name)]
        is_passed = any(re.match(r"super\(.*\.__init__", callee) for callee in _given_rest(each))
        if not is_passed or names.count(rest.arg) != 1 + len(keys):
            return None
        found.update(keys)
    return found


def wraps_call_of(inference: Inference, call: Site, name: str) -> bool:
    """Return whether a call is of the project's own shorthand for a library's function."""
    assert isinstance(call.node, ast.Call)
    callees = inference.at(call.at(call.node.func)) if name in last_name(call.node) else ()
    inner = (node for each in own_functions(callees) for node in ast.walk(each.node))
    return any(isinstance(node, ast.Call) and last_name(node) == name for node in inner)


def own_symbol(value: Class | Function) -> Symbol:
    """Return the name under which a class or function is defined."""
    assert value.scope.outer
    return Symbol(value.module, value.module.whole(value.scope.outer), value.node.name)


def decorated_by(call: Site) -> Function | None:
    node = call.parent
    is_decorator = isinstance(node, FunctionNode) and call.node in node.decorator_list
    scopes = (
        s for s in call.block.scopes if is_decorator and s.node is node and s.kind == "function"
    )
    return next((Function(call.module, scope) for scope in scopes), None)


def own_functions(values: Iterable[Value]) -> list[Function]:
    return [v for v in values if isinstance(v, Function) and not v.module.is_library]


def derives_from(inference: Inference, values: Values, *names: str) -> list[Class]:
    classes = (class_of(each) for each in values if inference.libraries.ancestor(each, *names))
    return list(dict.fromkeys(cls.itself for cls in classes if cls))


def inserted(site: Site, offset: int, text: str) -> FileChange:
    """Return the change that puts text at an offset of the site's block."""
    at = site.module.starts[site.block][0] + offset
    return FileChange.edit(site.module.document, [Edit(at, at, text)])


def with_argument(call: Site, text: str, *, is_keyword: bool = True) -> FileChange:
    """Return the change that adds a last keyword, or a last positional argument, to a call."""
    if not isinstance(call.node, ast.Call):  # a decorator with no parentheses
        return inserted(call, call.block.span(call.node)[1], f"({text})")
    before = [*call.node.args, *(call.node.keywords if is_keyword else ())]
    if before:
        return inserted(call, max(call.block.span(each)[1] for each in before), f", {text}")
    if call.node.keywords:
        return inserted(call, call.block.span(call.node.keywords[0])[0], f"{text}, ")
    return inserted(call, call.block.span(call.node)[1] - 1, text)


def line_after(site: Site, text: str) -> FileChange | None:
    """Return the change that adds a statement below the site's. None if that shares its line."""
    nodes = (site.node, *(parent for _, parent in site.ancestry()))
    start, end = site.block.span(next(each for each in nodes if isinstance(each, ast.stmt)))
    source = site.block.text
    indent = source[source.rfind("\n", 0, start) + 1 : start]
    rest = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?=[\r\n]|\Z)").match(source, end)
    if indent.strip() or not rest:
        return None
    return inserted(site, rest.end(), f"{site.module.document.newline}{indent}{text}")


def importing(module: Module, wanted: Import) -> Iterator[FileChange | None]:
    """Yield the change that a missing import needs, or None if its name means something else."""
    bindings, document = module.globals.get(wanted.binds, ()), module.document
    if not bindings:
        yield FileChange.edit(document, add_import(document, parse(document), wanted))
    elif not all(each.imported and each.imported.module == wanted.module for each in bindings):
        yield None


def beside_route_name(
    selection: Selection, routes: Collection[str]
) -> Iterator[tuple[Occurrence, Decision]]:
    """Doubt each keyword that some call or tag gets with a route's name, as a pager does."""
    named = re.compile(rf"""['"](?:[\w.:-]*[.:])?(?:{"|".join(map(re.escape, routes))})['"]""")
    for each in selection.others if routes else ():
        if each.tag and each.tag.is_keyword and not each.symbols:
            beside = each.tag.before
        elif each.site and each.role == "keyword" and not any(s.is_parameter for s in each.symbols):
            beside = " ".join(map(unparse, getattr(each.site.node, "args", ())))
        else:
            continue
        if named.search(beside):
            yield each, f"This may be passed on to the route, as its `{selection.word}`."


def doubts_at(selection: Selection, pattern: str, part: str, reason: str) -> Iterator[Doubt]:
    """Yield a doubt at each match in the project's files that hold `part`."""
    texts = selection.model.texts
    for path in texts.containing(part):
        if not selection.index.is_history(path) and (
            not is_document(path) or may_be_template(path)
        ):
            for match in re.finditer(pattern, texts.files[path].content):
                yield Doubt(path, *match.span(), reason)
