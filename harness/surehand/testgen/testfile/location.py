"""Moved to the runner."""

from surehand.runner.launch import collected_files

__all__ = ["collected_files"]
