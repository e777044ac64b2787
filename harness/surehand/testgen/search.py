"""Search for calls that reach every branch. The same function always gives the same calls."""

from __future__ import annotations

import ast
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random

from surehand.runner.calls import Caller, Observation
from surehand.syntax.imports import Import
from surehand.syntax.nodes import decorator_names
from surehand.testgen.allowance import Allowance
from surehand.testgen.call_examples import Sighting, in_doctests, in_project
from surehand.testgen.candidates import Candidates, interleaved
from surehand.testgen.classes import lineage
from surehand.testgen.constants import constants_of
from surehand.testgen.input_mutation import nudged
from surehand.testgen.pins import CONTEXT, FIXTURE, Pins
from surehand.testgen.probes import instrumented
from surehand.testgen.stand_ins import is_stand_in
from surehand.testgen.subject import HISTORY, RECEIVER, Inputs, Subject, is_pin
from surehand.testgen.vocabulary import Namespace
from surehand.workspace.outcome import Refusal

_ROUND, _MOST_ROUNDS, _IDLE_ROUNDS = 120, 14, 3
_MOST_HANGS = 12  # each costs a time-out
_MOST_SHOWN = 500  # characters of expected values that a reader will still check
_DULL = {"None", "''", "[]", "{}", "()", "0", "0.0", "False", "set()"}
_NEVER_RAN = "no call got as far as its own code"
_UNSAVED = re.compile("[Uu]nsaved|must be saved|needs to have a (primary key )?value")
_MOST_PINS = 6
_STAND_IN, _REPEATED = 6, 5  # what each costs
_MADE_UP = 25  # what a nudged value costs, against a value's place among the plausible ones


@dataclass(frozen=True)
class Case:
    inputs: Inputs
    seen: Observation
    cost: float  # lower reads more naturally
    needs_pins: bool = False  # It lacked something, and was made again with that.

    @property
    def is_usable(self) -> bool:
        """It gave a result that a test could state, or an error that the code means to raise."""
        seen = self.seen
        size = sum(len(fact.expected) for fact in (*seen.facts, *seen.changes)) + len(seen.printed)
        return seen.on_purpose or (seen.kind == "returned" and 0 < size <= _MOST_SHOWN)

    @property
    def is_dull(self) -> bool:
        """An error, or a result that says little about what the function is for."""
        seen, given = self.seen, {source for _, source in self.inputs}
        results = {fact.expected for fact in seen.facts}
        return seen.kind == "raised" or (not seen.changes and results <= _DULL | given)

    @property
    def path(self) -> frozenset[int]:
        return path_of(self.seen)


def path_of(seen: Observation) -> frozenset[int]:
    """The probes that a call passed. Negative hits are distances."""
    return frozenset(hit for hit in seen.hits if hit >= 0)


def why_no_result(cases: list[Case]) -> str:
    """Completes "because"."""
    last = [case for case in cases if not case.needs_pins]
    cases = last if any(case.seen.kind != "unbuilt" for case in last) else cases
    kinds = {
        case.seen.kind: case.seen for case in sorted(cases, key=lambda c: (len(c.path), -c.cost))
    }
    if stops := Counter(case.seen.detail for case in cases if case.seen.kind == "stopped"):
        return f"it {stops.most_common(1)[0][0]}"
    if not any(case.path for case in cases) and any(c.seen.detail == _NEVER_RAN for c in cases):
        return _NEVER_RAN
    if "returned" in kinds:
        return "it gives no result or change that can be written down"
    if seen := kinds.get("raised"):
        return f"every call that was tried crashed ({seen.error}: {seen.detail})"
    if seen := kinds.get("unbuilt"):
        return f"its inputs could not be built ({seen.detail})"
    return "no call to it ended in time"


class Search:
    def __init__(self, subject: Subject, home: Namespace, caller: Caller, deadline: float) -> None:
        self.subject, self.home, self.caller = subject, home, caller
        self.allowance = Allowance(caller, deadline - time.monotonic())
        self.variant, self.probes = instrumented(subject)
        self.cases: dict[Inputs, Case] = {}
        self._constants = constants_of(subject.node, home)
        self._best: dict[tuple[int, bool], Case] = {}  # the cheapest case that makes each hit
        self._chance = Random(0)
        top = subject.definition.name.partition(".")[0]
        home.vocabulary.learn(Import(home.module, top))
        home.vocabulary.surroundings = caller.surroundings
        self._candidates = Candidates(self._constants, subject.node)
        self._pins = Pins(subject, home, self._candidates)
        self.sightings = self._sightings()
        self.fitting = self._fitting_values()
        self.pools = {name: self._pool(name, values) for name, values in self.fitting.items()}
        self.required = [RECEIVER] if subject.has_receiver else []
        self.required += [each.name for each in subject.signature if each.is_required]

    @property
    def imports(self) -> list[str]:
        return self.home.vocabulary.statements

    @property
    def deadline(self) -> float:
        return self.allowance.deadline

    @deadline.setter
    def deadline(self, deadline: float) -> None:
        self.allowance = Allowance(self.caller, deadline - time.monotonic())

    def run(self, rounds: int = _MOST_ROUNDS) -> list[Case]:
        """Every call that was made, the most natural first."""
        if missing := next((name for name in self.required if not self.pools[name]), None):
            what = f"`{self.subject.owner}`" if missing == RECEIVER else f"a value for `{missing}`"
            raise Refusal(f"nothing in the project shows how to build {what}")
        first = [*self._seeds()]
        self.attempt(first[:3], cpu_seconds=1)  # it may import something, once
        self.attempt(first)
        if not any(case.seen.kind == "returned" for case in self.cases.values()):
            self._try_fixtures()
        usable = [case for case in self.cases.values() if case.seen.kind == "returned"]
        if start := min(usable or self._furthest(), key=lambda case: case.cost, default=None):
            self.attempt(self._around(dict(start.inputs)))
        idle = 0
        for _ in range(rounds):
            reached = len(self._best)
            self.attempt([self._offspring() for _ in range(_ROUND)])
            idle = idle + 1 if len(self._best) == reached else 0
            is_open = self._has_unreached_branch()
            is_enough = self.allowance.share_used > (0.8 if is_open and idle < 2 else 0.3)
            if idle >= _IDLE_ROUNDS + is_open or is_enough:
                break
        if time.monotonic() > self.deadline - 1:
            self.allowance = Allowance(self.caller, 1)
        for _ in range(2 if rounds else 0):
            self.attempt(each for case in self.leaders() for each in self._simpler(case))
        return sorted(self.cases.values(), key=lambda case: case.cost)

    def _furthest(self) -> list[Case]:
        """Return the calls that got furthest into the function."""
        most = max((len(case.path) for case in self.cases.values()), default=0)
        ends = [case for case in self.cases.values() if len(case.path) == most]
        return [case for case in ends if not any(self._pins.wanted(case.inputs, case.seen))] or ends

    def _try_fixtures(self) -> None:
        """No call has worked, so try the set-up that the project's tests use most."""
        self.pools[FIXTURE] = self._candidates.project(self.home).usual_fixtures()
        if self.pools[FIXTURE] and self.allowance.share_used > 0.4:
            self.allowance = Allowance(self.caller, 3)
        starts = sorted(self._furthest(), key=lambda case: case.cost)[:3]
        for fixture in self.pools[FIXTURE]:
            self.attempt(({**dict(case.inputs), FIXTURE: fixture} for case in starts), 1)
            if any(case.seen.kind == "returned" for case in self.cases.values()):
                return

    def leaders(self) -> list[Case]:
        return list({case.inputs: case for case in self._best.values()}.values())

    def attempt(self, candidates: Iterable[dict[str, str]], cpu_seconds: float = 0.05) -> None:
        """Make these calls. Each that turns out to need a pin is made again with it."""
        every = dict.fromkeys(map(self.subject.inputs, candidates))
        fresh = [inputs for inputs in every if inputs not in self.cases]
        for start in range(0, len(fresh), 30):
            stops = Counter(case.seen.detail for case in self.cases.values())
            if stops["does not end"] > _MOST_HANGS or time.monotonic() > self.deadline:
                return
            # Calls that take the same fixtures go together, since each change of them is slow.
            fixtures = self.home.vocabulary.fixtures
            calls = {inputs: self.subject.call(inputs) for inputs in fresh[start : start + 30]}
            batch = sorted(calls, key=lambda inputs: calls[inputs].uses(fixtures))
            observed = self.caller.observe(
                [calls[inputs] for inputs in batch],
                self.variant,
                imports=self.imports,
                deadline=self.deadline + 1,
                cpu_seconds=cpu_seconds,
            )
            again = [self._review(*each) for each in zip(batch, observed, strict=False)]
            self.attempt(filter(None, again), cpu_seconds)

    def _review(self, inputs: Inputs, seen: Observation) -> dict[str, str] | None:
        """Record a call, and return it with the pins that it lacked, if there are any."""
        wanted = {name: pool for name, pool in self._pins.wanted(inputs, seen) if pool}
        if _UNSAVED.search(seen.detail):
            wanted |= self._saved(inputs)
        if fault := self._pins.fault(inputs, seen):
            seen = replace(seen, kind="stopped", detail=fault, on_purpose=False)
        elif not seen.hits and (seen.kind == "returned" or seen.on_purpose):
            # A decorator answered for it, or a fixture gave an object of another class.
            if self.subject.has_receiver or self.subject.node.decorator_list:
                seen = Observation("unbuilt", _NEVER_RAN)
        for name, pool in wanted.items():
            self.pools[name] = [*dict.fromkeys([*self.pools.get(name, []), *pool])]
        self._record(Case(inputs, seen, self._cost(inputs), needs_pins=bool(wanted)))
        if seen.kind == "unbuilt" and not wanted and (other := self._other_context(inputs)):
            return dict(inputs) | other
        is_room = sum(is_pin(name) for name, _ in inputs) < _MOST_PINS
        return (
            dict(inputs) | {n: pool[0] for n, pool in wanted.items()}
            if wanted and is_room
            else None
        )

    def _other_context(self, inputs: Inputs) -> dict[str, str]:
        """The project's own application may be out of reach, as a fixture for classes only is."""
        pool, given = self.pools.get(CONTEXT, []), dict(inputs).get(CONTEXT, "")
        is_first = given in pool[:1]
        others = (each for each in pool if each.partition(".")[0] != given.partition(".")[0])
        return {CONTEXT: other} if is_first and (other := next(others, None)) else {}

    def _saved(self, inputs: Inputs) -> dict[str, list[str]]:
        """Return a row in the database for each input that is a model in memory only."""
        rows = {
            name: [each for each in self.pools.get(name, []) if ".objects.create(" in each][:1]
            for name, source in inputs
            if ".objects.create(" not in source
        }
        return {name: row for name, row in rows.items() if row}

    def _record(self, case: Case) -> None:
        self.cases[case.inputs] = case
        if case.seen.kind in ("returned", "raised"):
            for hit in sorted(case.seen.hits):
                known = self._best.get((hit, case.is_usable))
                if known is None or case.cost < known.cost:
                    self._best[hit, case.is_usable] = case

    def _has_unreached_branch(self) -> bool:
        branches = (i for i, probe in enumerate(self.probes) if probe.kind == "branch")
        return any((index, True) not in self._best for index in branches)

    def _cost(self, inputs: Inputs) -> float:
        cost = 0.0
        for name, source in inputs:
            pool = self.pools.get(name, [])
            cost += min(pool.index(source), _MADE_UP - 5) if source in pool else _MADE_UP
            cost += len(source) / 15 + (0 if name in self.required else 8)
            cost += _STAND_IN * is_stand_in(source)
        # Equal arguments would hide a mix-up between them.
        values = [source for _, source in inputs if source not in ("True", "False", "None")]
        return cost + _REPEATED * (len(values) - len(set(values)))

    def _sightings(self) -> list[Sighting]:
        subject, name = self.subject, self.subject.called_as
        documented = [subject.node, *subject.definition.owners[-1:]]
        stem = self.home.module.rpartition(".")[2].strip("_")
        return [
            *(s for n in documented for s in in_doctests(n, self.home, name, subject.signature)),
            *in_project(self.home.vocabulary, name, subject.signature, stem),
        ]

    def _fitting_values(self) -> dict[str, list[str]]:
        values, subject = self._candidates, self.subject
        pools = {p.name: values.of_parameter(p, self.home, subject.node) for p in subject.signature}
        if subject.has_receiver:
            owner = subject.definition.owners[-1]
            project = values.project(self.home)
            fixtures = project.fixtures_for("", owner.name)
            for name, pool in pools.items():
                pool[:0] = project.given_to_admin(f"{self.home.module}.{owner.name}", name)
            built = values.instances(self.home, owner)
            whole = (re.sub(rf"^{owner.name}\b", subject.owner, each) for each in built)
            pools[RECEIVER] = [*fixtures, *whole]  # a nested class goes by its dotted name
            steps = interleaved(
                values.statements(subject.variable(RECEIVER), home, method)
                for home, node in lineage(self.home, owner)
                for method in node.body
                if isinstance(method, ast.FunctionDef) and _changes_state(method)
            )[:10]
            pools[HISTORY] = [*steps, *(f"{a}\n{b}" for a in steps[:5] for b in steps[:5])]
            if "other" in pools:
                pools["other"] = pools["other"] or pools[RECEIVER]
        return pools

    def _pool(self, name: str, fitting: list[str]) -> list[str]:
        # Tests like ours give no clues, or a second run would not find what the first did.
        clues = [s for s in self.sightings if name in s.given and not s.is_like_ours]
        documented = [each.given[name] for each in clues if not each.path]
        used = [each.given[name] for each in clues if each.path][:20]
        return [*dict.fromkeys([*documented[:2], *interleaved([fitting, documented, used])])]

    def _seeds(self) -> Iterator[dict[str, str]]:
        def turn(number: int) -> dict[str, str]:
            chosen: dict[str, str] = {}
            for name in self.required:  # equal arguments would hide a mix-up between them
                pool = (self.pools[name] * (number + 2))[number:]
                chosen[name] = next((v for v in pool if v not in chosen.values()), pool[0])
            return chosen

        yield turn(0)
        clues = [each for each in self.sightings if not each.is_like_ours]
        yield from (turn(0) | each.given for each in clues[:60])
        yield from map(turn, range(1, 12))

    def _around(self, given: dict[str, str]) -> Iterator[dict[str, str]]:
        most = max(6, 240 // max(len(self.pools), 1))
        names = self._varied(given)
        return ({**given, name: v} for name in names for v in self.pools[name][:most])

    def _varied(self, given: dict[str, str]) -> list[str]:
        """Return the inputs that have other values to try. A pin is added only on demand."""
        return [n for n, pool in self.pools.items() if pool and (n in given or not is_pin(n))]

    def _offspring(self) -> dict[str, str]:
        chance = self._chance
        parents = list(self._best.values()) or list(self.cases.values())
        given = dict(chance.choice(parents).inputs) if parents else {}
        names = self._varied(given)
        for name in chance.choices(names, k=chance.choice((1, 1, 1, 2, 2, 3))) if names else ():
            if name in given and not is_pin(name) and chance.random() < 0.55:
                others = [source for key, source in given.items() if key != name]
                given[name] = nudged(given[name], others, self._constants, chance)
            else:
                pool = self.pools[name]
                given[name] = pool[int(len(pool) * chance.random() ** 2)]
        return given

    def _simpler(self, case: Case) -> Iterator[dict[str, str]]:
        given = dict(case.inputs)
        for name, source in case.inputs:
            if name not in self.required:
                yield {key: value for key, value in given.items() if key != name}
            if source not in self.pools[name][:2]:
                yield from ({**given, name: plain} for plain in self.pools[name][:2])


def _changes_state(method: ast.FunctionDef) -> bool:
    if method.name.startswith("_") or decorator_names(method):
        return False
    for node in ast.walk(method):
        match node:
            case ast.Attribute(ast.Name("self"), _, ast.Store()):
                return True
            case ast.Subscript(ast.Attribute(ast.Name("self")), _, ast.Store()):
                return True
            case ast.Expr(ast.Call(ast.Attribute(ast.Attribute(ast.Name("self"))))):
                return True
    return False
