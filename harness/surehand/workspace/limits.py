"""Sizes past which input is refused. docs/safety.md states them for users."""

FILE_BYTES = 5_000_000
NOTEBOOK_BYTES = 100_000_000  # with its outputs; its code is held to FILE_BYTES
PROJECT_FILES = 200_000
PATCH_BYTES = 20_000_000
REQUEST_CHARACTERS = 20_000
CACHE_BYTES = 256 * 1024**2  # for all projects together
CACHE_ENTRIES = 500
RUNNER_MEMORY_BYTES = 2 * 1024**3
RUNNER_FILE_BYTES = 1024**3
RUNNER_OUTPUT_BYTES = 16_000  # only the end is kept
BUDGET_SECONDS = 240  # for a whole job that asks the model
