"""The failures that a job may want to tell apart. Each message gives the cause and the remedy."""

from __future__ import annotations

from surehand.workspace.outcome import Failure


class BadReply(Failure):
    """The model answered, but not with what was asked for. Another sample may do better."""


class CutOff(BadReply):
    """The reply stopped before its end."""


class OutOfTime(Failure):
    """The deadline came before the reply."""


class PassingFault(Failure):
    """The server was busy, or dropped the reply. The same request may work in a moment."""
