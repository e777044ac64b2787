"""Which names may have a value at a point. A name is unbound only if no path binds it."""

from __future__ import annotations

from dataclasses import dataclass, field

from surehand.semantic.scopes import Use

State = set[str] | None  # None where no path leads


def merged(*states: State) -> State:
    alive = [state for state in states if state is not None]
    return set().union(*alive) if alive else None


@dataclass
class Flow:
    state: State = field(default_factory=set)
    log: list[str] = field(default_factory=list)  # every name bound so far, in order
    early: list[tuple[str, Use]] = field(default_factory=list)

    def bind(self, name: str) -> None:
        self.log.append(name)
        if self.state is not None:
            self.state.add(name)

    def unbind(self, name: str) -> None:
        if self.state is not None:
            self.state.discard(name)

    def read(self, name: str, use: Use) -> None:
        if self.state is not None and name not in self.state:
            use.early = True
            self.early.append((name, use))

    def mark(self) -> tuple[State, int, int]:
        return merged(self.state), len(self.log), len(self.early)

    def anywhere_since(self, mark: tuple[State, int, int]) -> State:
        """The state after a jump from any point since the mark, as an exception makes."""
        state, logged, _ = mark
        return None if state is None else state.union(self.log[logged:])

    def close_loop(self, mark: tuple[State, int, int]) -> None:
        """What a loop binds is there on its next pass, and after it."""
        self.state = self.anywhere_since(mark)
        bound = set(self.log[mark[1] :])
        for name, use in self.early[mark[2] :]:
            use.early = use.early and name not in bound
