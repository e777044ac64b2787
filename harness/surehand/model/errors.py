"""The failures that a job may want to tell apart. Each message gives the cause and the remedy."""

from __future__ import annotations

from surehand.workspace.outcome import Failure


class BadReply(Failure):
    """The model answered, but not with what was asked for. Another sample may do better."""


class CutOff(BadReply):
    """The reply stopped before its end."""

    def __init__(self, where: str) -> None:
        super().__init__(
            f"The model's reply was cut off {where}. Ask for less, or use another model."
        )


class NotServed(Failure):
    """The request reached no model."""


class WrongApi(NotServed):
    """Something answers at the address, but not in the API that was tried."""


class PromptTooLong(NotServed):
    def __init__(self, model: str | None) -> None:
        super().__init__(
            f"The prompt is longer than the context of `{model}`. "
            "Select a smaller part, or use a model with a longer context."
        )


class OutOfTime(Failure):
    """The deadline came before the reply."""


class PassingFault(Failure):
    """The server was busy, or dropped the reply. The same request may work in a moment."""
