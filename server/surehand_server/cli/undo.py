"""`surehand undo`: take back the last edit that the command line made."""

from __future__ import annotations

import argparse
import json
from dataclasses import replace
from pathlib import Path

from surehand.workspace.outcome import Outcome, Stop
from surehand_server.cli import journal, report
from surehand_server.cli.interrupts import interrupts
from surehand_server.cli.job import exit_status
from surehand_server.cli.root import find_root
from surehand_server.cli.terminal import Terminal


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="surehand undo",
        description="Take back the last edit, if its files are unchanged since. "
        "Run it again for the edit before that.",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what it would take back")
    parser.add_argument("--root", type=Path, metavar="DIR", help="the project's folder")
    parser.add_argument("--json", action="store_true", help="print the outcome as JSON")
    options = parser.parse_args(argv)
    interrupts.hold()
    try:
        outcome, files = _undo(find_root(options.root), options.dry_run)
    except Stop as stop:
        outcome, files = stop.outcome, []
    answer = replace(outcome, job="undo").to_json() | {"files": files}
    if options.json:
        print(json.dumps(answer, indent=2))
    else:
        report.show(Terminal(stderr=outcome.status == "failed"), answer)
    return exit_status(outcome)


def _undo(root: Path, dry_run: bool) -> tuple[Outcome, list[str]]:
    if notices := journal.recover(root):  # that was the last edit, so the one before it stays
        return Outcome("changed", " ".join(notices)), []
    record = journal.undo(root, dry_run=dry_run)
    files = [record.name(swap.file) for swap in record.swaps]
    edit = f"the `{record.job}` edit of {', '.join(files)}"
    if dry_run:
        return Outcome("proposed", f"Would take back {edit}."), files
    return Outcome("changed", f"Took back {edit}."), files
