"""Make calls that we or a model made up, under guard, and see what each does."""

from __future__ import annotations

import re
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, Literal, Self

from surehand.runner.location import file_for
from surehand.runner.process import Child, Ended
from surehand.runner.scratch import Scratch
from surehand.runner.suites import Result
from surehand.runner.surroundings import Surroundings
from surehand.workspace.document import Document, is_importable
from surehand.workspace.layout import module_name
from surehand.workspace.outcome import Refusal

IMPORT_SECONDS = 12  # without any work being done
FIXTURES = "<fixtures>"  # Among a call's imports, this stands for the module of each fixture.
_SILENCE_SECONDS = 3  # the child times each call itself; this is for one that it cannot stop
_NAME = re.compile(r"""'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|(?<![\w.])(\w+)\b(?!=[^=])""")

# From `frame` on, each stands for a helper of pandas, numpy or mock.
Relation = Literal[
    "==", "is", "approx", "isinstance",
    "frame", "series", "array", "allclose", "called once", "called",
]  # fmt: skip


@lru_cache(maxsize=4096)
def names_in(source: str) -> frozenset[str]:
    """Return the names in some source, without its attributes, keywords and strings."""
    return frozenset(_NAME.findall(source))


@dataclass(frozen=True)
class Call:
    """Source text, run among the names of the module under test."""

    act: str
    # Each is a variable and its value, or "" and a statement. A `with` has no colon and no body:
    # it lasts until the end.
    arrange: tuple[tuple[str, str], ...] = ()
    watched: tuple[str, ...] = ()  # expressions that the call may change, besides its variables

    def uses(self, fixtures: Collection[str]) -> list[str]:
        """Return those of these names that the call reads before it assigns them."""
        used, assigned = set[str](), set[str]()
        for variable, source in (*self.arrange, ("", self.act)) if fixtures else ():
            used |= names_in(source) - assigned
            assigned.add(variable)
        return sorted(used.intersection(fixtures))


@dataclass(frozen=True)
class Fact:
    """Something that a test could assert."""

    subject: str
    relation: Relation
    expected: str


@dataclass(frozen=True)
class Observation:
    # `unbuilt`: the arranging failed. `stopped`: see `detail`, which completes "it ...".
    kind: Literal["returned", "raised", "unbuilt", "stopped"]
    detail: str = ""  # of an error, its message
    facts: tuple[Fact, ...] = ()  # about `result`
    changes: tuple[Fact, ...] = ()  # about the variables that the call changed
    printed: str = ""
    wrapper: str = "{}"  # turns the call into its result, as `list({})` does for a generator
    error: str = ""  # the class of an exception
    on_purpose: bool = False  # the project raised it, with `raise` or `assert`
    line: int = 0  # the last that ran in the module, when it was raised
    # A module and a name, for each import that the above take. The name may be "" or "as alias".
    needs: tuple[tuple[str, str], ...] = ()
    # What a test must pin or provide, as a kind and a name. See `testgen/pins.py`.
    wants: tuple[tuple[str, str], ...] = ()
    hits: frozenset[int] = frozenset()  # the numbers that a variant gave to `_surehand_hit`

    @property
    def behaviour(self) -> object:
        """Equal where no test could tell two calls apart."""
        facts, changes = frozenset(self.facts), frozenset(self.changes)
        return self.kind, self.error, facts, changes, self.printed, self.wrapper


@dataclass(frozen=True)
class Variant:
    """Another body for a function of the module: a mutant, or one that counts its branches."""

    name: str
    first_line: int
    source: str  # the `def`, inside its class if it has one


class Caller:
    """Use it in a `with`. It starts a new child whenever a call has killed the last.

    The child starts as the project's tests do, as if for a test in the module's own test file.
    """

    def __init__(self, scratch: Scratch, path: str, hash_seed: int = 0) -> None:
        if not is_importable(path):
            raise Refusal(f"{path} is not a module, so it cannot be imported.")
        self.scratch, self._path, self._hash_seed = scratch, path, hash_seed
        self._home = file_for(scratch.snapshot, scratch.launcher, path)
        self._is_staged = scratch.launcher.has_set_up(self._home)
        self._child: Child | None = None
        self._is_loaded = False
        days = [date.today() + timedelta(shift) for shift in (-1, 0, 1)]
        self._stamps = [s for d in days for s in (str(d), f"({d.year}, {d.month}, {d.day}")]
        self.surroundings = Surroundings()
        # What the calls have taken, without their fixtures or the waits of a busy machine.
        self.seconds = 0.0
        self.needed_for_import: dict[str, str] = {}  # variables that the tests' set-up lacks

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def load(self) -> None:
        """Raises Refusal if the module cannot be imported."""
        self._loaded()

    def observe(
        self,
        calls: Sequence[Call],
        variant: Variant | None = None,
        *,
        imports: Sequence[str] = (),
        deadline: float = float("inf"),
        cpu_seconds: float = 0.25,
        alone: bool = False,
    ) -> list[Observation]:
        """One observation for each call, in order, or fewer if the deadline comes.

        With `alone`, no two calls share a fixture. Raises Refusal if the import fails.
        """
        seen: list[Observation] = []
        fixtures = [each.split()[-1] for each in imports if each.startswith(f"from {FIXTURES} ")]
        while len(seen) < len(calls) and time.monotonic() < deadline:
            request = {
                "calls": [{**vars(c), "fixtures": c.uses(fixtures)} for c in calls[len(seen) :]],
                "variant": variant and vars(variant),
                "imports": [each for each in imports if not each.startswith(f"from {FIXTURES} ")],
                "options": {"cpu_seconds": cpu_seconds, "is_alone": alone},
                "seconds": min(deadline - time.monotonic(), 3600),
            }
            try:
                seen.extend(self._replies(request, _SILENCE_SECONDS + cpu_seconds))
            except Ended as ended:
                self._stop()
                seen.append(Observation("stopped", str(ended)))
        return seen

    def _replies(self, request: dict[str, Any], patience: float) -> Iterator[Observation]:
        child = self._loaded()
        child.send(request)
        while reply := child.receive(patience * (5 if self._is_staged else 1)):
            if reply.get("preparing"):
                reply = child.wait(IMPORT_SECONDS)
            if "preparing" in reply:
                continue
            self.seconds += reply.pop("seconds", 0)
            for key in ("facts", "changes"):
                facts = (Fact(*each) for each in reply.get(key, ()))
                reply[key] = tuple(fact for fact in facts if self._can_show(fact.expected))
            for key in ("needs", "wants"):
                reply[key] = tuple(map(tuple, reply.get(key, ())))
            reply["hits"] = frozenset(reply.get("hits", ()))
            yield Observation(**reply)

    def _can_show(self, text: str) -> bool:
        """Whether it holds neither a library's stamp of today nor a variable that the user gave."""
        hidden = [value for value in self.scratch.variables.given.values() if len(value) > 3]
        return not any(each in text for each in (*hidden, *self._stamps))

    def _start(self) -> Child:
        scratch = self.scratch
        if self._is_staged and not (scratch.copy / self._home).exists():
            scratch.write([Document(self._home, "")])
        launch = scratch.launcher.launch_for(self._home)
        self._child = Child(scratch, launch, [self._path], self._hash_seed)
        self._is_loaded, self._supplied = False, len(scratch.variables.supplied)
        self._child.send({
            "task": "calls",
            "module": module_name(scratch.snapshot, self._path),
            "path": self._path,
            "selection": [self._home] if self._is_staged else [],
        })  # fmt: skip
        return self._child

    def _loaded(self) -> Child:
        child, variables, set_up_fault = self._child or self._start(), self.scratch.variables, ""
        while not self._is_loaded:
            try:
                reply = child.wait(IMPORT_SECONDS)
            except Ended as ended:
                said = " ".join([f"it {ended}.", *child.output.strip().splitlines()[-1:]])
                reply = {"problem": said, "is_set_up": True}
            if not (problem := reply.get("problem")):
                self.surroundings, self._is_loaded = Surroundings.from_json(reply), True
                break
            self._stop()
            error = problem if reply["is_set_up"] else f"{child.output}\n{problem}"
            known = set(variables.supplied)
            if variables.supply(error) or len(variables.supplied) > self._supplied:
                new = {k: v for k, v in variables.supplied.items() if k not in known}
                self.needed_for_import |= new if reply["is_set_up"] else {}
            elif not reply["is_set_up"]:  # The module may not need what is broken.
                self._is_staged, set_up_fault = False, error
            else:
                python = self.scratch.interpreter.executable
                cause = Result("failed", set_up_fault.replace("INTERNALERROR> ", "")).error
                raise Refusal(
                    f"{self._path} cannot be imported by {python}: {problem}"
                    + (f" The project's tests do not start either: {cause}" if cause else "")
                    + variables.remedy(f"{problem} {set_up_fault}")
                )
            child = self._start()
        return child

    def _stop(self) -> None:
        if self._child:
            self._child.close(may_have_spawned=self._is_staged)
        self._child = None
