"""`surehand undo`: take back the last edit that the command line or an agent's tool made."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from surehand.session import undo
from surehand.workspace.outcome import Stop
from surehand_server.cli import report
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
        outcome = undo(find_root(options.root), dry_run=options.dry_run)
    except Stop as stop:
        outcome = stop.outcome
    answer = outcome.to_json() | {"job": "undo", "files": outcome.data.get("files", [])}
    if options.json:
        print(json.dumps(answer, indent=2))
    else:
        report.show(Terminal(stderr=outcome.status == "failed"), answer)
    return exit_status(outcome)
