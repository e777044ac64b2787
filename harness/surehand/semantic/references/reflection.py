"""Evidence about names that the program spells out in strings, or hands on by name."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from surehand.semantic.libraries import imported_name
from surehand.semantic.references.computed import is_on, lookups, lookups_around
from surehand.semantic.references.key_flow import is_only_shown
from surehand.semantic.references.listings import is_field
from surehand.semantic.references.mappings import has_placeholder
from surehand.semantic.references.members import meaning
from surehand.semantic.references.name_flow import origins
from surehand.semantic.references.read_strings import is_filled, is_in_prose_or_path
from surehand.semantic.references.related import class_source
from surehand.semantic.references.selection import Selection
from surehand.semantic.site import Site
from surehand.semantic.symbols import Decision, Doubt, Occurrence, Symbol
from surehand.semantic.texts import whole_words
from surehand.semantic.values import Class, Function
from surehand.syntax.nodes import FunctionNode, last_name, string_value
from surehand.syntax.parsing import expression
from surehand.workspace.layout import is_test_file, module_name

_DEPTH = 2  # helpers between a function that is given a name and its lookup
_PATHS = re.compile(r"[-+]?[\w.]+(?:, ?[-+]?[\w.]+)*")
_CODE_RUNNERS = ("eval", "exec", "timeit", "Timer")
RUNS_CODE = re.compile(rf"(?<![\w.])(?:timeit\.)?(?:{'|'.join(_CODE_RUNNERS)})\(")
_RUNS_FILE = re.compile(r"(?<![\w.])exec\(|\brun_(?:path|module)\(")
# The ways in which a program learns names while it runs.
_OWN_NAME = r"\.__(?:qual)?name__\b"
_MEMBER_NAMES = (
    r"\b(?:dir|vars|getmembers|def __getattr(?:ibute)?__|def __dir__)\(|\b__(?:all|dict)__\b"
)
_FIELD_NAMES = (
    r"\b(?:_?asdict|fields|get_type_hints|model_dump|def __setattr__)\("
    r"|\.(?:_fields|__annotations__|__slots__|__members__)\b"
)
_PARAMETER_NAMES = (
    r"\b(?:signature|getfullargspec|getcallargs|get_type_hints|locals)\("
    r"|\.(?:co_varnames|__annotations__|__kwdefaults__)\b|\*\*\{\w+:"
)
_RECORDED_KEYWORDS = r"\.call_args\w*\b"  # a mock knows only the names that a caller wrote
_OWN_CLASS_NAME = re.compile(r"(?:type\(self\)|self\.__class__|\bcls)\.__(?:qual)?name__\b")


class Reflection:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._model, self._word = selection.index, selection.model, selection.word

    def decide(self, occurrence: Occurrence) -> Decision:
        """For a string that is not known to be a reference."""
        site = occurrence.site
        if not site:
            return False
        if self._selection.takers and self._is_in_decorator(site):
            return f"The decorator may pass `{self._word}` by this name."
        if self._is_evaluated(site):
            return "This string may be run as code, or filled from the variables around it."
        is_listed = self._is_listed(site)
        if is_listed and self._is_read_back(site):
            return f"This may be compared with the name that `{self._word}` has at run time."
        if not (self._selection.owners or self._selection.globals):
            return False
        if occurrence.role == "key" and self._is_after_running(site):
            return f"This may take `{self._word}` from the module that is run here."
        if re.search(rf"\{{\w*(?:\.\w+)*\.{self._word}\b", string_value(site.node) or ""):
            return f"This field of a format string may read `{self._word}`."
        if is_listed and _is_after_setter(site) and self._follows_holder(site):
            return True
        if occurrence.role == "key" and is_only_shown(self._selection, site):
            return False
        is_named = is_listed and (self._selection.is_unused or self._follows_holder(site))
        if is_named or ((is_listed or self._is_in_path(site)) and self._may_be_looked_up(site)):
            return f"`{self._word}` may be looked up by this string."
        return False

    def decide_on_keyword(self, keyword: Occurrence) -> Decision:
        """For `change(box, size=1)`, where the project's function looks up what `**` gathers."""
        is_gathered = keyword.symbols and all("[" in each.name for each in keyword.symbols)
        if not (is_gathered and keyword.site and is_field(self._selection)):
            return False
        found = (e for callee in self._callees(keyword.site, _DEPTH) for e in lookups(callee))
        is_looked_up = any(is_on(self._selection, each) is not False for each in found)
        return is_looked_up and f"`{self._word}` may be looked up by this keyword."

    def doubts(self) -> Iterator[Doubt]:
        """Those at places that do not hold the word itself."""
        yield from self._of_options()
        yield from self._of_locals()
        yield from self._of_mangled()

    # Strings that hold the word

    def _is_in_decorator(self, site: Site) -> bool:
        value = string_value(site.node) or ""
        is_named = value.lstrip("-") == self._word or has_placeholder(site, self._word)
        return is_named and any(
            child in each.node.decorator_list
            for child, parent in site.ancestry()
            for each in self._selection.takers
            if parent is each.node and last_name(child) != "parametrize"
        )

    def _is_evaluated(self, site: Site) -> bool:
        text, word = string_value(site.node) or "", self._word
        is_attribute = bool(self._selection.owners and re.search(rf"[\w)\]]\.{word}\b", text))
        statement = next((p for _, p in site.ancestry() if isinstance(p, ast.stmt)), site.node)
        calls = {last_name(n.func) for n in ast.walk(statement) if isinstance(n, ast.Call)}
        if calls.isdisjoint((*_CODE_RUNNERS, "locals", "vars", "globals")):
            is_code = is_attribute or re.search(rf"\b{word}[(.\[]", text) or _is_formula(text)
            if not is_code or not any(RUNS_CODE.search(e.source) for e in self._readers(site)):
                return False
        if any(each.site and each.site.node is site.node for each in self._selection.occurrences):
            return False  # a template, whose fields are known
        is_given = "vars" in calls and not calls.isdisjoint(_CODE_RUNNERS)  # as its namespace
        found = self._model.inference.namespaces.lookup(site.module, site.scope, word)
        return is_attribute or is_given or bool(found and Symbol.of(found) in self._selection)

    def _is_after_running(self, key: Site) -> bool:
        """As in `exec(open("shop/about.py").read(), names)`, and then `names["VERSION"]`."""
        text, homes = key.module.document.text, (e.module for e in self._selection.globals)
        stems = (module_name(self._model.snapshot, each.path) for each in homes if each)
        return _RUNS_FILE.search(text) is not None and any(
            re.search(rf"""['"/.]{re.escape(each.rpartition(".")[2])}(?:\.py)?['"/]""", text)
            for each in stems
        )

    def _is_listed(self, site: Site) -> bool:
        """Return whether the string is the bare name, or has it as a placeholder."""
        text, word = string_value(site.node) or "", self._word
        is_placeholder = re.search(rf"(?:[{{$:]|%\(){word}\b", text) and self._selection.owners
        if is_filled(site, word) or is_in_prose_or_path(site):
            return False
        return text == word or last_name(site.parent) == "split" or bool(is_placeholder)

    def _is_in_path(self, site: Site) -> bool:
        """As in `"-size"`, `"box.size"` and `"size,hue"`, which a helper may take apart."""
        text = "" if is_in_prose_or_path(site) else string_value(site.node) or ""
        return bool(self._selection.owners) and _PATHS.fullmatch(text) is not None

    def _is_read_back(self, site: Site) -> bool:
        """Whether code near the string asks Python for names, of the kind that ours is."""
        if not self._reflection or isinstance(site.parent, ast.JoinedStr):
            return False
        if self._hands_out_its_name and is_test_file(site.module.path):
            return True
        sources = (each.source for each in self._readers(site))
        return any(map(self._reflection.search, sources)) or self._is_enum_name(site)

    @cached_property
    def _reflection(self) -> re.Pattern[str] | None:
        selection = self._selection
        kinds = {binding.kind for _, binding in selection.bindings}
        ways = {
            _OWN_NAME: not kinds.isdisjoint(("class", "function")),
            _MEMBER_NAMES: selection.owners or selection.globals,
            _FIELD_NAMES: selection.has_fields,
            _PARAMETER_NAMES: selection.takers,
            _RECORDED_KEYWORDS: any(each.role == "keyword" for each in selection.occurrences),
        }
        pattern = "|".join(way for way, applies in ways.items() if applies)
        return re.compile(pattern) if pattern else None

    @cached_property
    def _hands_out_its_name(self) -> bool:
        """Whether the class, or a base, uses the class's name as data, and not in a message."""
        kin = (base for each in self._selection.classes for base in self._model.ancestors(each))
        sources = (class_source(self._model, each) for each in kin if not each.module.is_library)
        return any(
            _OWN_CLASS_NAME.search(line) and not re.search(r"""\bf['"]|%|\.format\(""", line)
            for source in sources
            for method in source.split("def ")
            if not method.startswith(("__repr__", "__str__"))
            for line in method.splitlines()
        )

    def _is_enum_name(self, site: Site) -> bool:
        """`Color[text]` and `color.name` can be anywhere. With `RED = "RED"`, it is the value."""
        mro, text = self._model.inference.hierarchy.mro, site.module.document.text
        tests = (parent for _, parent in site.ancestry() if isinstance(parent, ast.Compare))
        is_compared = self._word.isupper() and any(last_name(e.left) == "name" for e in tests)
        return any(
            mro(symbol.owner).has("Enum") and (symbol.owner.name in text or is_compared)
            for symbol, binding in self._selection.bindings
            if symbol.owner and binding.kind == "variable"
            if string_value(binding.value) != self._word
        )

    def _follows_holder(self, site: Site) -> bool:
        """As in `addCleanup(setattr, module, "word", old)`, where the lookup itself is a value."""
        arguments = site.parent.args if isinstance(site.parent, ast.Call) else []
        holders = (first for first, second in pairwise(arguments) if second is site.node)
        values = tuple(v for each in holders for v in self._model.type_of(site.at(each)))
        found = meaning(self._model.inference, values, self._word).symbols
        return any(each in self._selection for each in found)

    def _may_be_looked_up(self, site: Site) -> bool:
        """By a computed lookup nearby, or by one anywhere that is made on an object of ours."""
        return self._has_lookup_on_us or any(
            is_on(self._selection, lookup) is not False
            for each in self._readers(site, is_deep=True)
            for lookup in lookups(each)
        )

    def _readers(self, site: Site, *, is_deep: bool = False) -> Iterator[Site]:
        """The code around a string, the function that gets it, and where its variable is used."""
        yield site.surroundings
        is_local = isinstance(site.surroundings.node, FunctionNode)
        for _, parent in site.ancestry():
            if isinstance(parent, ast.Call):
                depth = _DEPTH if is_deep or self._selection.classes else 0
                yield from self._callees(site.at(parent), depth)
            elif isinstance(parent, ast.Assign | ast.AnnAssign) and not is_local:
                target = parent.targets[0] if isinstance(parent, ast.Assign) else parent.target
                uses = self._model.uses(last_name(target)) if last_name(target) else ()
                yield from (each.surroundings for each in uses)

    def _callees(self, call: Site, depth: int) -> Iterator[Site]:
        """Yield the project's code that a call runs, and what that calls, to this depth."""
        assert isinstance(call.node, ast.Call)
        for callee in self._model.inference.at(call.at(call.node.func)):
            if isinstance(callee, Function | Class) and not callee.module.is_library:
                yield Site(callee.module, callee.scope, callee.node)
                for each in _handing_on(callee) if depth else ():
                    yield from self._callees(each, depth - 1)

    @cached_property
    def _has_lookup_on_us(self) -> bool:
        """As a class that dispatches on names makes, or a helper that is handed our object."""
        found = lookups_around(self._selection) if self._selection.owners else ()
        return any(_takes_strings(e) and is_on(self._selection, e) for e in found)

    # Places that do not hold the word

    def _of_options(self) -> Iterator[Doubt]:
        """`@option("--dry-run")` fills `dry_run`."""
        option = self._word.replace("_", "-")
        libraries = self._model.inference.libraries
        for function in self._selection.takers if option != self._word else ():
            site = Site(function.module, function.scope.outer or function.scope, function.node)
            for decorator in function.node.decorator_list:
                if libraries.named(imported_name(site.at(decorator)).partition(".")[0]):
                    continue  # its framework knows what it passes
                start, end = site.block.span(decorator)
                for span in whole_words(site.block.text, option, start, end):
                    reason = f"The decorator may pass `{self._word}` by this name."
                    yield Doubt(site.module.path, *self._index.file_span(site, span), reason)

    def _of_locals(self) -> Iterator[Doubt]:
        """`render(**locals())` hands on every variable by its name."""
        for symbol in self._selection.symbols:
            module, scope = symbol.module, symbol.scope
            if not module or not scope or scope.kind != "function" or "[" in symbol.name:
                continue
            for use in scope.block.calls if "locals()" in scope.block.text else ():
                site = Site(module, use.scope, use.node)
                if use.scope is scope and site.source == "locals()" and not _fills_literal(site):
                    span = self._index.file_span(site, site.block.span(use.node))
                    yield Doubt(module.path, *span, f"This hands on `{self._word}` by its name.")

    def _of_mangled(self) -> Iterator[Doubt]:
        """`_Class__word`, by which code outside a class reaches a private name."""
        texts = self._model.texts
        for name in {each.name for each in self._selection.symbols if each.owner} - {self._word}:
            for path in texts.sources_holding(name):
                for span in whole_words(texts.sources[path].content, name):
                    yield Doubt(path, *span, f"This is `{self._word}` under its mangled name.")


def _is_formula(text: str) -> bool:
    return isinstance(expression(text.strip()), ast.Compare | ast.BinOp | ast.BoolOp)


def _handing_on(callee: Function | Class) -> Iterator[Site]:
    """Yield the calls in a function that may get what it was given."""
    calls = callee.scope.block.expand().calls
    given = {name for name, each in callee.scope.bindings.items() if not each[0].is_receiver}
    inside = set(ast.walk(callee.node)) if isinstance(callee, Function) else set()
    for use in (each for each in calls if each.node in inside):
        parts = (part for each in ast.iter_child_nodes(use.node) for part in ast.walk(each))
        if any(isinstance(part, ast.Name) and part.id in given for part in parts):
            yield Site(callee.module, use.scope, use.node)


def _takes_strings(lookup: Site) -> bool:
    """Return False if its name is put together, or comes from a listing of the fields."""
    match lookup.node:
        case ast.Call(ast.Name("getattr"), [_, name, *_]):
            made_from = map(last_name, origins(lookup.at(name)))
            is_listed = any(each in ("get_fields", "_meta", "dir") for each in made_from)
            return not (is_listed or isinstance(name, ast.BinOp | ast.JoinedStr))
    return False


def _is_after_setter(string: Site) -> bool:
    """As in `addCleanup(setattr, holder, "name", old)` and `partial(getattr, holder, "name")`."""
    match string.parent:
        case ast.Call(_, [ast.Name("getattr" | "setattr" | "delattr"), _, name, *_]):
            return name is string.node
    return False


def _fills_literal(site: Site) -> bool:
    """As in `"{name}".format(**locals())`, where the fields can be seen."""
    match site.argument_of or site.parent:
        case ast.Call(ast.Attribute(ast.Constant())) | ast.BinOp(ast.Constant()):
            return True
    return False
