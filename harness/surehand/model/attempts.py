"""The one retry loop: ask the model, judge the reply, and ask again with what was wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from surehand.model.client import Message, Model
from surehand.model.errors import BadReply, OutOfTime
from surehand.workspace.outcome import Check, Failure, Refusal, counted

T = TypeVar("T")


@dataclass(frozen=True)
class Prompt:
    messages: Sequence[Message]
    temperature: float
    max_tokens: int
    stop: Sequence[str] = ()
    seed: int | None = None  # the attempt's number, unless given


class Attempts:
    """A job gives its prompts lazily, so that each can quote `fault`, the last reply's fault."""

    def __init__(self, model: Model, deadline: float) -> None:
        self._model, self._deadline = model, deadline
        self.fault = ""
        self._replies = 0
        self._closest: BadReply | Refusal | None = None
        self._ending = "The tries ran out"

    def accepted(self, tries: Iterable[tuple[Prompt, Callable[[str], T]]]) -> Iterator[T]:
        """Yield what each judge makes of its reply. A judge rejects with BadReply or Refusal.

        A server that fails is an error, unless a reply has been accepted already.
        """
        has_result = False
        for number, (prompt, judge) in enumerate(tries):
            try:
                result = judge(self._ask(prompt, number))
            except (BadReply, Refusal) as fault:
                self._note(fault)
            except Failure as failure:
                if not has_result and not (self._replies and isinstance(failure, OutOfTime)):
                    raise
                self._ending = "The time ran out"
                return
            else:
                has_result = True
                yield result

    def refusal(self, advice: str) -> Refusal:
        """Explain why nothing is offered, by the reply that passed the most checks."""
        return Refusal(
            f"No edit is offered. {self._ending} after {counted(self._replies, 'attempt')}. "
            f"The closest failed: {_reason(self._closest)}\n{advice}",
            checks=_checks(self._closest),
        )

    def _ask(self, prompt: Prompt, number: int) -> str:
        self._model.control.progress(f"Asking the model: attempt {number + 1}")
        try:
            reply = self._model.chat(
                prompt.messages,
                temperature=prompt.temperature,
                seed=number if prompt.seed is None else prompt.seed,
                max_tokens=prompt.max_tokens,
                stop=prompt.stop,
                deadline=self._deadline,
            )
        except BadReply:
            self._replies += 1
            raise
        self._replies += 1
        return reply

    def _note(self, fault: BadReply | Refusal) -> None:
        self.fault = _reason(fault)

        def progress(each: BadReply | Refusal) -> tuple[int, bool]:
            return len(_checks(each)), isinstance(each, Refusal)

        if self._closest is None or progress(fault) > progress(self._closest):
            self._closest = fault


def _checks(fault: BadReply | Refusal | None) -> tuple[Check, ...]:
    return fault.outcome.checks if fault else ()


def _reason(fault: BadReply | Refusal | None) -> str:
    failed = [check for check in _checks(fault) if not check.passed]
    return (failed[-1].detail if failed else "") or str(fault)
