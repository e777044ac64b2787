"""Doubts about names that the program puts together while it runs."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from surehand.semantic.references.carriers import carriers
from surehand.semantic.references.dispatch import Dispatch
from surehand.semantic.references.members import meaning
from surehand.semantic.references.name_flow import affixes, shape_of
from surehand.semantic.references.related import class_source
from surehand.semantic.references.selection import Selection
from surehand.semantic.scopes import TYPING
from surehand.semantic.site import Site
from surehand.semantic.symbols import Doubt, Symbol
from surehand.semantic.values import UNSEEN, UNSEEN_RESULT, class_of
from surehand.syntax.nodes import descendants, dotted, last_name, string_value, strings_in
from surehand.syntax.unparsing import unparse
from surehand.syntax.words import holds
from surehand.workspace.document import is_python
from surehand.workspace.layout import is_test_file, module_name

# A lookup whose name is not written in it.
_COMPUTED = re.compile(
    r"""\b(?:get|set|has|del)attr\((?:[^,()]|\([^()]*\))+,\s*(?!\s|['"]\w+['"]\s*[,)])"""
    r"""|\b(?:globals|locals|vars)\(\w*\)|\b(?:eval|exec)\(|def __getattr__"""
    r"""|(?:attrgetter|methodcaller)\((?!['"])|\(getattr,|\.__(?:setattr|getattribute)__\("""
)
_LOOKUPS = ("getattr", "setattr", "hasattr", "delattr")
_GETTERS = ("attrgetter", "methodcaller")  # these get their object later
_PREFIX = re.compile(r"""['"](\w+_)(?:['"]\s*\+|%s|\{)""")
_ENDING = re.compile(r"""(?:%s|\{[\w.]*\})(\w+)['"](?!\s*\+)""")
_LOOKS_UP_IN_OTHER_CASE = re.compile(r"(?:attr\(|globals\(\)).*\.(?:lower|upper|casefold)\(\)")
_NODE = re.compile("AST|Node|Element")  # a library's visitor finds a method by such a class's name
_CHANGES_CASE = re.compile(r"\.__name__\.(?:lower|upper)\(")


class Computed:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._model, self._word = selection.index, selection.model, selection.word

    def doubts(self, doubted_files: set[str]) -> Iterator[Doubt]:
        """Where a file spells the name, that place is asked about, and not the lookup as well."""
        if self._selection.owners or self._selection.globals:
            unspelt = (each for each in self._of_unused() if each.path not in doubted_files)
            affixed = list(self._of_affixes()) or list(self._of_built())
            called = (each for each in self._of_open_calls() if each.path not in doubted_files)
            yield from affixed or list(unspelt) or list(called) or self._of_forwarders()
            yield from self._of_handlers()
            yield from self._of_paths()
            yield from self._of_mangling()
            yield from self._of_other_case()

    def _of_affixes(self) -> Iterator[Doubt]:
        """`getattr(self, "visit_" + kind)`, in the class's family or the function's module."""
        selection, word = self._selection, self._word
        cuts = [match.end() for match in re.finditer(r"(?<=[^_])_(?=[^_])", word)]
        prefixes = [rf"""(?<=['"]){word[:cut]}(?=['"{{%])""" for cut in cuts]
        suffixes = [rf"""(?:(?<=['"}}])|(?<=%s)){word[cut - 1 :]}(?=['"])""" for cut in cuts]
        # `f"_{name}"` could be any private name, so the rest of ours must be spelled too.
        if word.startswith("_") and self._spells(rf"""['"]{word[1:]}['"]"""):
            prefixes.append(r"""(?<=['"])_(?=\{|%s|['"] *\+)""")
        # So could `f"{stage}_{method}"` be any name in two parts.
        halves = "|".join(f"{word[: cut - 1]}|{word[cut:]}" for cut in cuts)
        if cuts and self._spells(rf"""['"](?:{halves})['"]"""):
            prefixes.append(r"""(?<=\})_(?=\{)|(?<=%s)_(?=%s['"])|(?<=\+ ['"])_(?=['"] \+)""")
        if not prefixes:
            return
        pattern = re.compile("|".join(prefixes + suffixes))
        kin = dict.fromkeys(c for each in selection.owners for c in self._model.relatives(each))
        reason = f"`{word}` may be looked up by a name that is put together"
        for cls in (each for each in kin if each.module.is_library):
            source = class_source(self._model, cls)
            if _COMPUTED.search(source) and pattern.search(source):
                yield Doubt.at(selection.definition, f"{reason} in the base class `{cls.name}`.")
        modules = [*(each.module for each in kin), *(each.module for each in selection.globals)]
        for module in dict.fromkeys(each for each in modules if each and not each.is_library):
            for block in (b for b in module.blocks if "attr(" in b.text or "globals(" in b.text):
                top = Site(module, block.scopes[0], ast.Pass())
                matches = [each for each in pattern.finditer(block.text) if self._may_end(each)]
                if matches and any(is_on(selection, each) is not False for each in lookups(top)):
                    for match in matches:
                        span = self._index.file_span(top, match.span())
                        yield Doubt(module.path, *span, f"{reason} here.")

    def _of_built(self) -> Iterator[Doubt]:
        """`getattr(order, f"{side}_price")` in any other module, or a patch's path made so."""
        selection = self._selection
        homes = [each.module.path for each in selection.owners]
        for name in built_names(selection):
            call = name.argument_of
            if any(last_name(call) in each.takes_dotted_path for each in self._model.frameworks):
                yield Doubt.of_node(name, f"This may be the path of `{self._word}`.")
            elif call and last_name(call) in _LOOKUPS and call.args[1:2] == [name.node]:
                is_ours = is_on(selection, name.at(call))
                is_near = any(self._model.imports.can_meet(e, name.module.path) for e in homes)
                if is_ours or (is_ours is None and is_near):
                    yield Doubt.of_node(name, f"`{self._word}` may be looked up by this name.")

    def _of_paths(self) -> Iterator[Doubt]:
        """`f"config.{name}Config"`, which is a dotted path into a class's module."""
        model, word = self._model, self._word
        for cls in self._selection.classes:
            start = f"{module_name(model.snapshot, cls.module.path)}."
            field = r"""(?:\{[^{}]*\}|%s|['"] *\+[^+\n]+\+ *['"])(\w*)['"]"""
            for path in filter(is_python, model.texts.containing(start)):
                text = model.texts.files[path].content
                for each in re.finditer(rf"""['"]{re.escape(start)}{field}""", text):
                    if word.endswith(each[1]):
                        yield Doubt(path, *each.span(), f"This may be the path of `{word}`.")

    def _of_mangling(self) -> Iterator[Doubt]:
        """`cart._Cart__total`, which reaches a private name from outside its class."""
        texts, prefix = self._model.texts, f"_{self._word.lstrip('_')}__"
        reason = f"Python makes this private name from `{self._word}`."
        for path in filter(is_python, texts.containing(prefix) if self._selection.classes else ()):
            for each in re.finditer(rf"\b{prefix}\w*", texts.files[path].content):
                yield Doubt(path, *each.span(), reason)

    def _may_end(self, prefix: re.Match[str]) -> bool:
        """Return False for `"get_%s_size"`, unless our name ends in `_size`."""
        rest = _ENDING.match(prefix.string, prefix.end())
        return not rest or self._word.endswith(rest[1])

    def _of_other_case(self) -> Iterator[Doubt]:
        """`getattr(self, name.lower())`, in a file that has the string `"Word"`."""
        selection, word = self._selection, self._word
        spelt = re.compile(rf"""['"](?!{word}['"])((?i:{word}))['"]""")
        kin = (c.module for each in selection.owners for c in self._model.relatives(each))
        for module in dict.fromkeys([*kin, *(each.module for each in selection.globals)]):
            text = module.document.text if module and not module.is_library else ""
            if module and _LOOKS_UP_IN_OTHER_CASE.search(text):
                reason = f"`{word}` may be looked up by this string, in another case."
                yield from (Doubt(module.path, *m.span(1), reason) for m in spelt.finditer(text))

    def _of_forwarders(self) -> Iterator[Doubt]:
        """A module that shows type checkers another of this name, and hands out ours when run."""
        selection, word = self._selection, self._word
        if not selection.globals or not any(each.defines for each in selection.others):
            return
        for module in self._model.modules(self._model.texts.containing("\ndef __getattr__(")):
            shown = self._model.inference.namespaces.global_name(module, word)
            bindings = module.globals.get(word) or module.globals.get("*", [])
            if not shown or Symbol.of(shown) in selection:
                continue
            if all(TYPING in each.guards for each in bindings):
                for block in module.blocks_holding("def __getattr__"):
                    for lookup in lookups(Site(module, block.scopes[0], ast.Pass())):
                        if is_on(selection, lookup):
                            span = self._index.file_span(lookup, block.span(lookup.node))
                            reason = f"This may hand out `{word}` under this module's name."
                            yield Doubt(module.path, *span, reason)

    def _spells(self, pattern: str) -> bool:
        modules = {each.module for each in self._selection.symbols}
        return any(re.search(pattern, each.document.text) for each in modules if each)

    def _of_unused(self) -> Iterator[Doubt]:
        """No code names it, so whatever finds names on its class or module may be its user."""
        for lookup in lookups_around(self._selection) if self._selection.is_unused else ():
            if is_on(self._selection, lookup) and self._may_spell_us(lookup):
                span = self._index.file_span(lookup, lookup.block.span(lookup.node))
                reason = f"No code names `{self._word}`, so this may be what finds it."
                yield Doubt(lookup.module.path, *span, reason)

    def _of_open_calls(self) -> Iterator[Doubt]:
        """`getattr(self, message["method"])(...)`, by which a client may call it."""
        reason = f"This lets a name from outside the code choose `{self._word}`."
        for definition in self._selection.definitions:
            for each in Dispatch.of(self._model, definition).open_calls:
                yield Doubt.of_node(each, reason)

    def _may_spell_us(self, lookup: Site) -> bool:
        match lookup.node:
            case ast.Call(ast.Name("getattr"), [_, ast.BinOp() | ast.JoinedStr() as name, *_]):
                texts = (re.sub(r"%\w", " ", str(each.value)) for each in strings_in(name))
                return all(piece in self._word for text in texts for piece in text.split())
        return last_name(lookup.node) in ("getattr", "globals")

    def _of_handlers(self) -> Iterator[Doubt]:
        """`visit_Add`, which is found through the name of the class `Add`."""
        if not self._selection.classes:
            return
        word, sources = self._word, self._model.texts.sources
        forms = {word, word.lower(), word.upper(), re.sub(r"\B(?=[A-Z])", "_", word).lower()}
        pattern = re.compile(rf"def ((\w+_)?(?:{'|'.join(forms)}))\(")
        prefixes = self._prefixes_of_class_names()
        for path, text in sources.items() if prefixes else ():
            for match in pattern.finditer(text.content) if "def " in text.content else ():
                if (match[2] or "") in prefixes and match[1] != word:
                    reason = f"`{match[1]}` may be found through the name of `{word}`."
                    yield Doubt(path, *match.span(1), reason)

    def _prefixes_of_class_names(self) -> set[str]:
        model, found = self._model, set()
        bases = (each for cls in self._selection.classes for each in model.ancestors(cls))
        is_node = any(each.module.is_library and _NODE.search(each.name) for each in bases)
        for text in model.texts.sources.values():
            if ".__name__" in text.content and "getattr(" in text.content:
                for function in text.content.split("def "):
                    if ".__name__" in function and "getattr(" in function:
                        found |= set(_PREFIX.findall(function))
                        found |= {""} if _CHANGES_CASE.search(function) else set()
        return found | {"visit_", "depart_"} if is_node else found


def built_names(selection: Selection) -> Iterator[Site]:
    """Yield the expressions that may hold the word, put together as `f"{side}_price"` is."""
    model, word = selection.model, selection.word
    parts = affixes(word)
    paths = {path for part in parts for path in model.texts.containing(part) if is_python(path)}
    for module in model.modules(p for p in sorted(paths) if not selection.index.is_history(p)):
        for block in module.blocks_holding(*parts):
            for node in (each for root in block.expand().nodes for each in descendants(root)):
                shape = shape_of(node)
                if shape and ".+" in shape and re.fullmatch(shape, word) and shape.strip(".+_"):
                    site = Site.find(module, block, node)
                    yield from (site, *carriers(model, site))


@lru_cache(maxsize=4096)
def _may_compute(text: str) -> bool:
    return _COMPUTED.search(text) is not None


def holder_and_name(call: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """Return the `x` and `name` of `getattr(x, name)`, `x.__setattr__(name, 1)` and their like."""
    match call:
        case ast.Call(callee, [holder, name, *_]) if last_name(callee) in _LOOKUPS:
            return holder, name
        case ast.Call(ast.Attribute(owner, "__setattr__" | "__getattribute__"), [first, *rest]):
            if dotted(owner) == "object":
                return (first, rest[0]) if rest else None
            return None if last_name(owner) == "super" else (owner, first)
    return None


def lookups(site: Site) -> Iterator[Site]:
    """The computed lookups in the site's block."""
    for use in site.block.expand().calls if _may_compute(site.block.text) else ():
        assert isinstance(use.node, ast.Call)
        name, arguments, parts = last_name(use.node.func), use.node.args, holder_and_name(use.node)
        is_computed = parts is not None and not string_value(parts[1])
        is_getter = name in _GETTERS and arguments and not string_value(arguments[0])
        is_computed |= name == "reduce" and [*map(dotted, arguments[:1])] == ["getattr"]
        if is_computed or is_getter or (name == "globals" and not arguments):
            yield Site(site.module, use.scope, use.node)


def lookups_around(selection: Selection) -> Iterator[Site]:
    """The computed lookups beside the symbol, and in the files around its class or module."""
    model, parts = selection.model, ("attr(", "globals()", "attrgetter(", ".__setattr__(")
    names, around = set[str](), model.imports.around(each.name for each in selection.owners)
    modules = [c.module for each in selection.owners for c in model.relatives(each)]
    for module in filter(None, (each.module for each in selection.globals)):
        names.add(module_name(model.snapshot, module.path).rpartition(".")[2])
        modules.append(module)
    looking = {path for each in parts for path in model.texts.containing(each)}
    paths = [
        path
        for path in sorted(looking)
        if is_python(path) and not is_test_file(path)
        if path in around or any(e and holds(model.texts.files[path].content, e) for e in names)
    ]
    for module in dict.fromkeys([*modules, *model.modules(paths)]):
        if not module.is_library and not is_test_file(module.path):
            for block in module.blocks_holding(*parts):
                yield from lookups(Site(module, block.scopes[0], ast.Pass()))


def is_on(selection: Selection, lookup: Site) -> bool | None:
    """Whether the lookup is made on something that has our name. None if there is no telling."""
    call = lookup.node
    if not isinstance(call, ast.Call) or not call.args:
        return any(each.module is lookup.module for each in selection.globals)
    holder, _ = holder_and_name(call) or (None, None)
    # `thing = getattr(thing, part)` walks a path, and so meets objects of any class.
    if not holder or unparse(holder) in map(unparse, getattr(lookup.parent, "targets", ())):
        return None
    values = selection.model.inference.at(lookup.at(holder))
    found = meaning(selection.model.inference, values, selection.word)
    if any(each in selection for each in found.symbols):
        return True
    above = {kin for each in selection.owners for kin in selection.model.relatives(each)}
    if any(cls.itself in above for cls in map(class_of, values) if cls):
        return True
    return None if not {None, UNSEEN, UNSEEN_RESULT}.isdisjoint(values) else False
