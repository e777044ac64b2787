"""Closed loans, kept as one JSON file a year."""

import json
from pathlib import Path

ARCHIVE = Path(__file__).parents[2] / "archive"


def closed_loans(year: int) -> list[dict]:
    return json.loads((ARCHIVE / f"{year}.json").read_text(encoding="utf-8"))


def purge_archive() -> int:
    """Delete every archived year, and return how many there were."""
    files = list(ARCHIVE.glob("*.json"))
    for file in files:
        file.unlink()
    return len(files)
