"""Do plain words reach the right job? Each request is routed on demo/orders, with `--plan`.

    python benchmarks/wordings.py

wordings_open.toml was used while the router was written, and wordings_held.toml was not.
"""

from __future__ import annotations

import tomllib
from collections import Counter
from pathlib import Path

from surehand.context import Context
from surehand.jobs.dispatch import run_job
from surehand.lint.analyzer import Analyzer
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

HERE = Path(__file__).parent


def score(file: Path) -> Counter[str]:
    context = Context(Snapshot(HERE.parent / "demo/orders"), UserSettings(), Analyzer())
    tally: Counter[str] = Counter()
    for meant, requests in tomllib.loads(file.read_text("utf-8")).items():
        for request in requests:
            job = run_job("do", context, {"request": request, "plan": True}).job
            verdict = "right" if job == meant else "asked" if job == "unclear" else "wrong"
            tally[verdict] += 1
            if verdict != "right":
                print(f"  {verdict}: {request!r} gave {job}, not {meant}")
    return tally


if __name__ == "__main__":
    for file in sorted(HERE.glob("wordings_*.toml")):
        print(file.name, dict(score(file)))
