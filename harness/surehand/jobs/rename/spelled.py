"""Evidence about names that the program spells out, or puts together, while it runs."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from surehand.analysis.hierarchy import is_record
from surehand.analysis.syntax import last_name, string_value
from surehand.analysis.values import Class, Routine, class_of
from surehand.jobs.rename.bold import UNSEEN
from surehand.jobs.rename.members import meaning
from surehand.jobs.rename.read_strings import follow, path_before
from surehand.jobs.rename.selection import Selection
from surehand.jobs.rename.symbols import Doubt, Occurrence, Symbol, Verdict
from surehand.jobs.rename.texts import whole_words
from surehand.jobs.rename.ties import class_source
from surehand.jobs.rename.trees import Site
from surehand.workspace.layout import is_test_file

# A lookup whose name is not written in it.
_COMPUTED = re.compile(
    r"""\b(?:get|set|has|del)attr\((?:[^,()]|\([^()]*\))+,\s*(?!\s|['"]\w+['"]\s*[,)])"""
    r"""|\b(?:globals|locals|vars)\(\w*\)|attrgetter\((?!['"])|\b(?:eval|exec)\(|def __getattr__"""
)
_LOOKUPS = ("getattr", "setattr", "hasattr", "delattr")
_CODE_RUNNERS = ("eval", "exec", "timeit", "Timer")


class Spelled:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._index, self._project, self._word = selection.index, selection.project, selection.word

    def verdict(self, occurrence: Occurrence) -> Verdict:
        """For a string that is not known to be a reference, and for a doctest's output."""
        if occurrence.role == "output":
            return self._is_shown(occurrence)
        site = occurrence.site
        if not site:
            return False
        if self._selection.takers and self._is_in_decorator(site):
            return f"The decorator may pass `{self._word}` by this name."
        if self._is_evaluated(site):
            return "This string may be run as code, or filled from the variables around it."
        if not (self._selection.owners or self._selection.globals):
            return False
        if self._is_path_to_us(occurrence, site):
            return f"This is the path of `{self._word}`, by which something may load it."
        if self._is_listed(site) and self._may_be_looked_up(site):
            return f"`{self._word}` may be looked up by this string."
        if is_test_file(occurrence.path) and self._is_shown(occurrence) and _is_expected(site):
            return f"This test may expect `{self._word}` in what the program prints."
        return False

    def doubts(self) -> Iterator[Doubt]:
        """Those at places that do not hold the word itself."""
        yield from self._of_affixes()
        yield from self._of_options()
        yield from self._of_unseen_bases()
        yield from self._of_mangled()

    # Strings that hold the word

    def _is_in_decorator(self, site: Site) -> bool:
        value = string_value(site.node) or ""
        return value.lstrip("-") == self._word and any(
            child in each.node.decorator_list
            for child, parent in site.ancestry()
            for each in self._selection.takers
            if parent is each.node and last_name(child) != "parametrize"
        )

    def _is_evaluated(self, site: Site) -> bool:
        statement = next((p for _, p in site.ancestry() if isinstance(p, ast.stmt)), site.node)
        calls = {last_name(n.func) for n in ast.walk(statement) if isinstance(n, ast.Call)}
        if calls.isdisjoint((*_CODE_RUNNERS, "locals", "vars", "globals")):
            return False
        if any(each.site and each.site.node is site.node for each in self._selection.occurrences):
            return False  # a template, whose fields are known
        found = self._project.inference.namespaces.lookup(site.module, site.scope, self._word)
        return bool(found and Symbol.of(found) in self._selection)

    def _is_path_to_us(self, occurrence: Occurrence, site: Site) -> bool:
        path = path_before(self._project.snapshot.read(occurrence.path).text, occurrence.start)
        if not path or not re.fullmatch(r"[\w.:]+", string_value(site.node) or ""):
            return False
        values = follow(self._index, site.module, path)
        symbols = meaning(self._project.inference, values, self._word).symbols
        return any(each in self._selection for each in symbols)

    def _is_listed(self, site: Site) -> bool:
        return string_value(site.node) == self._word or last_name(site.parent) == "split"

    def _may_be_looked_up(self, site: Site) -> bool:
        """By a computed lookup nearby, or by one anywhere that is made on an object of ours."""
        if _COMPUTED.search(site.block.text):
            if any(self._is_on_us(each) is not False for each in _lookups(site)):
                return True
        return self._has_lookup_on_us or any(
            self._is_on_us(each) is not False for each in self._lookups_fed_by(site)
        )

    def _lookups_fed_by(self, site: Site) -> Iterator[Site]:
        """One step away: in the function that gets the string, or where its variable is used."""
        for _, parent in site.ancestry():
            if isinstance(parent, ast.Call):
                for callee in self._project.inference.at(site.at(parent.func)):
                    if isinstance(callee, Routine | Class) and not callee.module.is_library:
                        yield from _lookups(Site(callee.module, callee.scope, callee.node))
            elif isinstance(parent, ast.Assign) and site.scope.kind != "function":
                for block in site.module.blocks_holding(last_name(parent.targets[0]) or "\0"):
                    yield from _lookups(Site(site.module, block.scopes[0], parent))

    @cached_property
    def _has_lookup_on_us(self) -> bool:
        """As a class that dispatches on names makes, or a module that loads them lazily."""
        owners = self._selection.owners
        kin = dict.fromkeys(each for owner in owners for each in self._project.ancestors(owner))
        return any(
            self._is_on_us(lookup) and _takes_whole_names(lookup.node)
            for cls in kin
            if not cls.module.is_library
            for part in cls.module.parts(cls.scope)
            for lookup in _lookups(Site(cls.module, part, cls.node))
        )

    def _is_on_us(self, lookup: Site) -> bool | None:
        """None if there is no telling."""
        call = lookup.node
        if not isinstance(call, ast.Call) or not call.args:
            return any(each.module is lookup.module for each in self._selection.globals)
        values = self._project.inference.at(lookup.at(call.args[0]))
        found = meaning(self._project.inference, values, self._word)
        if any(each in self._selection for each in found.symbols):
            return True
        above = {kin for each in self._selection.owners for kin in self._project.ancestors(each)}
        if any(cls.itself in above for cls in map(class_of, values) if cls):
            return True
        return None if None in values else False

    # Output

    def _is_shown(self, occurrence: Occurrence) -> bool:
        """Whether this is the name as a `repr` or a traceback gives it."""
        text, selection = self._project.snapshot.read(occurrence.path).text, self._selection
        before, after = text[: occurrence.start][-2:], text[occurrence.end : occurrence.end + 2]
        if selection.classes:
            is_exception = any(
                self._project.inference.hierarchy.lineage(each).has("BaseException")
                for each in selection.classes
            )
            if is_exception and after[:1] in (":", "\r", "\n"):
                return True
            is_repr = after[:1] == "(" or before.endswith("<") or after == "'>"
            return is_repr and not self._is_hard_coded and self._knows(occurrence)
        is_field = after[:1] == "=" and before.endswith(("(", ", "))
        shown = (c for c in selection.owners if is_record(c) and "__repr__" not in c.scope.bindings)
        line = text[text.rfind("\n", 0, occurrence.start) + 1 : occurrence.start]
        return is_field and any(f"{each.name}(" in line for each in shown)

    def _knows(self, occurrence: Occurrence) -> bool:
        """Whether no other class of that name is nearer."""
        rivals = (each for each in self._selection.others if each.defines)
        return not any(each.path == occurrence.path and each.role == "name" for each in rivals)

    @cached_property
    def _is_hard_coded(self) -> bool:
        """Whether the class writes its own name out, so that what it prints will not change."""
        return any(
            each.site.scope.owner
            and each.site.scope.class_name == self._word
            and getattr(each.site.scope.node, "name", "") in ("__repr__", "__str__")
            for each in self._selection.others
            if each.role == "text" and each.site
        )

    # Places that do not hold the word

    def _of_affixes(self) -> Iterator[Doubt]:
        """`getattr(self, "visit_" + kind)`, in the class's family or the function's module."""
        selection, word = self._selection, self._word
        cuts = [match.end() for match in re.finditer(r"(?<=[^_])_(?=[^_])", word)]
        prefixes = [rf"""(?<=['"]){word[:cut]}(?=['"{{%])""" for cut in cuts]
        suffixes = [rf"""(?:(?<=['"}}])|(?<=%s)){word[cut - 1 :]}(?=['"])""" for cut in cuts]
        if not cuts or not (selection.owners or selection.globals):
            return
        pattern = re.compile("|".join(prefixes + suffixes))
        kin = dict.fromkeys(c for each in selection.owners for c in self._project.relatives(each))
        reason = f"`{word}` may be looked up by a name that is put together"
        for cls in (each for each in kin if each.module.is_library):
            source = class_source(self._project, cls)
            if _COMPUTED.search(source) and pattern.search(source):
                yield Doubt.at(selection.definition, f"{reason} in the base class `{cls.name}`.")
        modules = [*(each.module for each in kin), *(each.module for each in selection.globals)]
        for module in dict.fromkeys(each for each in modules if each and not each.is_library):
            for block in (b for b in module.blocks if "attr(" in b.text or "globals(" in b.text):
                top = Site(module, block.scopes[0], ast.Pass())
                matches = list(pattern.finditer(block.text))
                if matches and any(self._is_on_us(each) is not False for each in _lookups(top)):
                    for match in matches:
                        span = self._index.file_span(top, match.span())
                        yield Doubt(module.path, *span, f"{reason} here.")

    def _of_options(self) -> Iterator[Doubt]:
        """`@option("--dry-run")` fills `dry_run`."""
        option = self._word.replace("_", "-")
        for function in self._selection.takers if option != self._word else ():
            site = Site(function.module, function.scope, function.node)
            for decorator in function.node.decorator_list:
                start, end = site.block.span(decorator)
                for span in whole_words(site.block.text, option, start, end):
                    reason = f"The decorator may pass `{self._word}` by this name."
                    yield Doubt(site.module.path, *self._index.file_span(site, span), reason)

    def _of_unseen_bases(self) -> Iterator[Doubt]:
        project, is_private = self._project, self._word.startswith("_")
        owners = () if is_private else self._selection.owners
        for cls in dict.fromkeys(kin for each in owners for kin in project.ancestors(each)):
            for base in () if cls.module.is_library else project.bases(cls):
                if UNSEEN in project.inference.at(base):
                    span = self._index.file_span(base, base.block.span(base.node))
                    reason = f"This base class is not installed, so it may rely on `{self._word}`."
                    yield Doubt(cls.module.path, *span, reason)

    def _of_mangled(self) -> Iterator[Doubt]:
        """`_Class__word`, by which code outside a class reaches a private name."""
        texts = self._project.texts
        for name in {each.name for each in self._selection.symbols if each.owner} - {self._word}:
            for path in texts.sources_holding(name):
                for span in whole_words(texts.sources[path].content, name):
                    yield Doubt(path, *span, f"This is `{self._word}` under its mangled name.")


def _lookups(site: Site) -> Iterator[Site]:
    """The computed lookups in the site's block."""
    for use in site.block.expand().calls if _COMPUTED.search(site.block.text) else ():
        assert isinstance(use.node, ast.Call)
        name, arguments = last_name(use.node.func), use.node.args
        is_computed = name in _LOOKUPS and len(arguments) > 1 and not string_value(arguments[1])
        if is_computed or (name == "globals" and not arguments):
            yield Site(site.module, use.scope, use.node)


def _takes_whole_names(lookup: ast.AST) -> bool:
    match lookup:
        case ast.Call(ast.Name("getattr"), [_, name, *_]):
            return not isinstance(name, ast.BinOp | ast.JoinedStr)
    return False


def _is_expected(site: Site) -> bool:
    """Whether a test compares something with the string, as opposed to giving it as a message."""
    return not any(
        isinstance(parent, ast.Assert) and child is parent.msg for child, parent in site.ancestry()
    )
