"""Make calls that we or a model made up, under guard, and see what each does."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from surehand.runner.launch import Launch
from surehand.runner.process import Child, Ended
from surehand.runner.scratch import Scratch
from surehand.workspace.layout import module_name
from surehand.workspace.outcome import Refusal

IMPORT_SECONDS = 12
_SILENCE_SECONDS = 3  # the child times each call itself; this is for one that it cannot stop

Relation = Literal["==", "is", "approx", "isinstance"]


@dataclass(frozen=True)
class Call:
    """Source text, run among the names of the module under test."""

    act: str
    arrange: tuple[tuple[str, str], ...] = ()  # each a variable and its value; "" for a statement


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
    needs: tuple[tuple[str, str], ...] = ()  # a module and a name, for each class in the above
    hits: frozenset[int] = frozenset()  # the numbers that a variant gave to `_surehand_hit`

    @property
    def behaviour(self) -> object:
        """Equal where no test could tell two calls apart."""
        return self.kind, self.error, self.facts, self.changes, self.printed, self.wrapper


@dataclass(frozen=True)
class Variant:
    """Another body for a function of the module: a mutant, or one that counts its branches."""

    name: str
    first_line: int
    source: str  # the `def`, inside its class if it has one


class Caller:
    """Use it in a `with`. It starts a new child whenever a call has killed the last."""

    def __init__(self, scratch: Scratch, path: str, hash_seed: int = 0) -> None:
        self._scratch, self._path, self._hash_seed = scratch, path, hash_seed
        self._child: Child | None = None
        self._is_loaded = False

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
    ) -> list[Observation]:
        """One observation for each call, in order, or fewer if the deadline comes.

        Raises Refusal if the module cannot be imported.
        """
        seen: list[Observation] = []
        while len(seen) < len(calls) and time.monotonic() < deadline:
            request = {
                "calls": [[call.arrange, call.act] for call in calls[len(seen) :]],
                "variant": variant and vars(variant),
                "imports": list(imports),
                "cpu_seconds": cpu_seconds,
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
        while reply := child.receive(patience):
            for key in ("facts", "changes"):
                reply[key] = tuple(Fact(*each) for each in reply.get(key, ()))
            reply["needs"] = tuple(map(tuple, reply.get("needs", ())))
            reply["hits"] = frozenset(reply.get("hits", ()))
            yield Observation(**reply)

    def _start(self) -> Child:
        self._child, self._is_loaded = (
            Child(self._scratch, Launch("unittest"), [self._path], self._hash_seed),
            False,
        )
        module = module_name(self._scratch.snapshot, self._path)
        self._child.send({"task": "calls", "module": module, "path": self._path})
        return self._child

    def _loaded(self) -> Child:
        child = self._child or self._start()
        if not self._is_loaded:
            try:
                problem = child.receive(IMPORT_SECONDS)
            except Ended as ended:
                problem = " ".join([f"it {ended}.", *child.output.strip().splitlines()[-1:]])
            if problem:
                self._stop()
                python = self._scratch.interpreter.executable
                raise Refusal(f"{self._path} cannot be imported by {python}: {problem}")
            self._is_loaded = True
        return child

    def _stop(self) -> None:
        if self._child:
            self._child.close()
        self._child = None
