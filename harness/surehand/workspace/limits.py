"""Sizes past which input is refused. docs/limits.md states them for users."""

FILE_BYTES = 5_000_000
PROJECT_FILES = 200_000
REQUEST_CHARACTERS = 20_000
