"""Group the chosen calls into tests, and name each for the behaviour that it shows."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

from surehand.jobs.write_tests.selection import asserted
from surehand.jobs.write_tests.wording import condition, identifier
from surehand.syntax.nodes import last_name, own_nodes
from surehand.syntax.parsing import expression
from surehand.syntax.unparsing import unparse
from surehand.testgen.input_mutation import literal
from surehand.testgen.probes import Probe
from surehand.testgen.search import Case, Search
from surehand.testgen.subject import HISTORY, is_pin
from surehand.testgen.testfile.rendering import Example, Story
from surehand.testgen.vocabulary import free_names

_LONGEST_NAME = 76
_RESULTS = {"None": "none", "True": "true", "False": "false", "0": "zero"}
_RESULTS |= dict.fromkeys(("''", "[]", "{}", "()", "set()"), "empty")
_VERBS = re.compile(
    "return|convert|get|make|build|create|compute|calculate|split|join|yield|format|parse|remove|"
    "add|check|find|count|generate|replace|strip|wrap|render|extract|merge|sort|set|turn|take|give"
)
_CLAUSE = re.compile(r"[.,;:(]| (?:that|which|if|when|where|using|with|by|while|given|based) ")
_DANGLING = re.compile(r"(_(an?|the|of|to|in|for|and|or|as|from|into|is|at|on|over|each|all))+$")
_SAYABLE = re.compile(r"\d{1,6}|True|False|None|'[a-zA-Z][a-zA-Z ]{1,14}'|[A-Z]\w*\.[A-Z_]+")


def stories(
    search: Search, cases: Sequence[Case], *, tables: bool
) -> list[tuple[Story, list[Case]]]:
    """The first case is the typical one."""
    groups: dict[object, list[Case]] = {}

    def example(case: Case) -> Example:
        call = search.subject.call(case.inputs)
        return Example(call, case.seen, tuple(call.uses(search.home.vocabulary.fixtures)))

    for case in cases:
        shape = example(case).shape
        path = frozenset(p for p in _probes(search, case) if p.kind == "branch")
        groups.setdefault((shape, path) if tables else case.inputs, []).append(case)
    namer, named = _Namer(search, [group[0] for group in groups.values()]), []
    for group in sorted(groups.values(), key=lambda each: each[0].seen.kind == "raised"):
        examples = tuple(map(example, group))
        named.append((Story(namer.name(group), examples), group))
    return named


def _probes(search: Search, case: Case) -> list[Probe]:
    return [search.probes[hit] for hit in sorted(case.path)]


class _Namer:
    def __init__(self, search: Search, leads: list[Case]) -> None:
        self._search, self._subject, self._typical = search, search.subject, leads[0]
        self._commonness = Counter(probe for case in leads for probe in _probes(search, case))
        self._turns: dict[frozenset[int], set[str]] = {}
        self._taken: set[str] = set()
        names = (each for each in own_nodes(self._subject.node) if isinstance(each, ast.Name))
        self._locals = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        self._tried = [case for case in search.cases.values() if case.is_usable]
        title = self._subject.definition.name.replace(".__init__", "")
        self._prefix = f"test_{identifier(title) or 'function'}"

    def name(self, group: list[Case]) -> str:
        outcomes = {self._outcome(case) for case in group}
        outcome = outcomes.pop() if len(outcomes) == 1 else ""
        phrases = [
            *([self._purpose(outcome)] if group[0] is self._typical else []),
            *(
                f"{lead} {circumstance}"
                for circumstance in self._circumstances(group)
                for lead in [outcome] * self._is_rule(outcome, circumstance) + [""]
            ),
            outcome if self._is_rule(outcome, "") else "",
            *(f"{outcome} with other values {n if n > 1 else ''}" for n in range(1, 99)),
        ]
        names = [f"{self._prefix}_{identifier(phrase)}" for phrase in phrases if phrase.strip()]
        free = [name for name in names if name not in self._taken]
        name = next((name for name in free if len(name) <= _LONGEST_NAME), free[0])
        self._taken.add(name)
        return name

    def _is_rule(self, outcome: str, circumstance: str) -> bool:
        """Whether every call that was tried in this circumstance had this outcome."""
        if not outcome or circumstance.startswith("with another"):
            return bool(outcome)
        return all(
            self._outcome(replace(other, seen=asserted(other.seen, self._subject))) == outcome
            for other in self._tried
            if not circumstance or self._is_in(circumstance, other)
        )

    def _is_in(self, circumstance: str, other: Case) -> bool:
        if other.path not in self._turns:
            turns = (p for p in _probes(self._search, other) if p.kind != "statement")
            self._turns[other.path] = {f"when {self._turn(turn)}" for turn in turns}
        if circumstance in self._turns[other.path] or circumstance in _ties([other]):
            return True
        if circumstance.startswith("with "):
            return set(circumstance[5:].split(" and ")) <= set(self._differences(other))
        name, _, values = circumstance[5:].partition(" is ")
        value = _fields(other).get(name, "?").rpartition(".")[2]
        return value in values.split(" or ")

    def _purpose(self, outcome: str) -> str:
        """What the docstring says it does, if that starts with a verb."""
        summary = " ".join(
            (ast.get_docstring(self._subject.node) or "").partition("\n\n")[0].split()
        )
        verb, _, rest = _CLAUSE.split(summary.lower())[0].partition(" ")
        if rest and _VERBS.fullmatch(verb.removesuffix("s")) and not self._typical.is_dull:
            said = identifier(f"{verb.removesuffix('s')}s {rest}")
            # "Returns true" is false without the "if" that followed it.
            is_cut = re.search(r"_(true|false|none|whether)", said)
            if len(self._prefix) + len(said) < _LONGEST_NAME and not is_cut:
                return _DANGLING.sub("", said)
        return f"{outcome} for typical input" if self._typical.inputs else outcome or "result"

    def _outcome(self, case: Case) -> str:
        seen = case.seen
        if seen.kind == "raised":
            return f"raises {seen.error.rpartition('.')[2]}"
        if seen.changes and not seen.facts:
            fact = seen.changes[0]
            if ".objects." in fact.subject or "outbox" in fact.subject:
                return "sends mail" if "outbox" in fact.subject else "changes the database"
            word = re.findall(r"[^\W\d]\w*", fact.subject)[-1].removeprefix("mock_")
            verb = "calls" if fact.relation.startswith("called") else "updates"
            return "writes a file" if "tmp_path" in fact.subject else f"{verb} {word}"
        if not seen.facts:
            return "prints"
        if seen.facts[0].subject == "result.status_code":
            return f"responds {seen.facts[0].expected}"
        expected = seen.facts[0].expected if seen.facts[0].subject == "result" else ""
        if not self._subject.returns_value:
            return "accepts"
        if expected in _RESULTS:
            return f"returns {_RESULTS[expected]}"
        for name, source in [each for each in case.inputs if each[0][0] != "<"][:1]:
            if expected == source:
                return f"returns {name} unchanged"
        ran = {probe.node for probe in _probes(self._search, case)}
        for node in own_nodes(self._subject.node):
            if isinstance(node, ast.Return) and node in ran and self._commonness_of(node) == 1:
                if isinstance(node.value, ast.Constant) or last_name(node.value).isupper():
                    said = identifier(unparse(node.value or node))[:24]
                    return said and f"returns {said}"
        return ""

    def _commonness_of(self, statement: ast.stmt) -> int:
        return self._commonness[Probe("statement", statement)]

    def _circumstances(self, group: list[Case]) -> Iterator[str]:
        """What sets it apart: the rarest turns that it takes, else its arguments.

        A turn that is about a local variable comes last, since a caller cannot see one.
        """
        case = group[0]
        taken, usual = _probes(self._search, case), _probes(self._search, self._typical)
        turns = [
            p
            for p in reversed(taken)
            if p.kind != "statement" and (p not in usual or taken == usual)
        ]
        is_first = case is self._typical
        outer, inner = list[str](), list[str]()
        for turn in sorted(turns, key=lambda p: (self._commonness[p], not p.holds)):
            if (is_first or turn not in usual) and (words := self._turn(turn)):
                hidden = free_names(turn.node) & self._locals
                if all(len(name) > 3 and not re.match(r"\w\w?_", name) for name in hidden):
                    (inner if hidden else outer).append(f"when {words}")
        described = [set(self._differences(each)) for each in group]
        shared = [each for each in self._differences(case) if all(each in d for d in described)]
        differences = [f"with {each}" for each in shared]
        if len(shared) > 1:
            differences.append(f"with {' and '.join(shared[:2])}")
        varying = [
            n for n, s in case.inputs if (n, s) not in self._typical.inputs and not is_pin(n)
        ]
        usual_fields = _fields(self._typical).items()
        fields = [
            name for name, source in _fields(case).items() if (name, source) not in usual_fields
        ]
        yield from (*outer[:1], *_ties(group), *differences, *outer[1:], *_values(group, fields))
        yield from inner
        yield from (f"with another {name}" for name in fields)
        yield from (f"with another {self._subject.variable(name)}" for name in varying)

    def _turn(self, probe: Probe) -> str:
        if isinstance(probe.node, ast.ExceptHandler | ast.For | ast.AsyncFor):
            return ""
        if isinstance(probe.node, ast.match_case):
            return f"it matches {unparse(probe.node.pattern)}"
        words = condition(probe.node, probe.holds)
        name, is_unset, _ = words.partition(" is not set")
        pool = self._search.pools.get(name, [])
        return f"{name} is empty" if is_unset and {"''", "[]", "{}"} & set(pool) else words

    def _differences(self, case: Case) -> Iterator[str]:
        usual = dict(self._typical.inputs)
        for name, source in case.inputs:
            if name == HISTORY:
                yield "an earlier " + re.findall(r"[.](\w+)", source)[0]
            elif name.startswith("<environment") and source != usual.get(name):
                yield f"{name[13:-1]} {'unset' if '.pop(' in source else 'set'}"
            elif name[0] != "<" and source != usual.get(name):
                quality = _quality(source)
                if quality or name not in usual:
                    yield f"{name} off" if source == "False" else f"{quality} {name}"


def _ties(group: list[Case]) -> Iterator[str]:
    for (one, _), (other, _) in combinations(group[0].inputs, 2):
        if all((given := dict(case.inputs))[one] == given[other] for case in group):
            if given[one] not in ("True", "False", "None"):
                yield f"when {one} equals {other}"


@lru_cache(maxsize=4096)
def _fields(case: Case) -> dict[str, str]:
    """Return the arguments, and the fields that they are built with, as in `Parcel(weight=3)`."""
    found: dict[str, str] = {}
    for name, source in case.inputs:
        for line in source.split("\n"):
            target, is_stored, value = line.partition(" = ")
            tree = expression(value if is_stored else line)
            keywords = (n for n in ast.walk(tree or ast.Pass()) if isinstance(n, ast.keyword))
            found |= {
                k.arg: unparse(k.value) for k in keywords if k.arg and k.arg != "return_value"
            }
            found |= {target.rpartition(".")[2]: value} if is_stored else {}
        found |= {} if name.startswith("<") else {name: source}
    return found


def _values(group: list[Case], names: list[str]) -> Iterator[str]:
    for name in names:
        sources = list(dict.fromkeys(_fields(case).get(name, "?") for case in group))
        if len(sources) < 4 and all(map(_SAYABLE.fullmatch, sources)):
            yield f"when {name} is {' or '.join(each.rpartition('.')[2] for each in sources)}"


def _quality(source: str) -> str:
    match value := literal(source):
        case None:
            return "no"
        case bool():
            return ""
        case int() | float():
            return "negative" if value < 0 else "zero" if not value else "large" * (value >= 1e6)
        case str() | list() | tuple() | dict() | set() if not value:
            return "empty"
        case list() if len(value) == 1:
            return "one item in"
        case list() if any(value.count(item) > 1 for item in value):
            return "repeats in"
        case list() if len(value) > 3:
            return "longer"
        case str():
            return "multiline" if "\n" in value else "numeric" * value.lstrip("-")[:1].isdigit()
    return {"float('nan')": "nan", "float('inf')": "infinite"}.get(source, "")
