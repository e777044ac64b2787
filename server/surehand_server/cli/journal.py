"""The journal, as `doctor` imports it."""

from surehand.workspace.journal import folder, recover

__all__ = ["folder", "recover"]
