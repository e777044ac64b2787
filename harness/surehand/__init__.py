"""Surehand's core. It knows no editor, no protocol and no terminal."""

__version__ = "0.1.0"
