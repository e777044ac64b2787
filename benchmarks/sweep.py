"""Analyse every file of the standard library and of Django, whole and cut off, with no crash.

    python sweep.py [--cuts N] [--seed N] [--only stdlib|django] [--json [FILE]]

Each file is reviewed as it is saved. Then it is cut off at random points, as if it were being
typed, and each cut is reviewed and its fixes are worked out. The standard library is that of the
Python that runs this, with its tests. A file that is refused as undecodable is no crash.
"""

from __future__ import annotations

import argparse
import collections
import gc
import random
import sys
import sysconfig
import time
import traceback
from pathlib import Path

import common
import corpus
from surehand.lint.analyzer import Analyzer
from surehand.lint.fixes import fixes
from surehand.workspace.snapshot import Snapshot, Unreadable

MOST_FIXES = 3  # for each cut: a file that loses its end can lose hundreds of definitions
PATIENCE = 3600  # as in the server, the project is surveyed once, not for each snapshot


def analyse(analyzer, snapshot, path) -> None:
    analyzer.review(snapshot, path)
    for finding, suspect in list(analyzer.suspects(snapshot, path))[:MOST_FIXES]:
        fixes(analyzer, snapshot, finding, suspect)


def sweep(root: Path, args, crashes: list[dict]) -> dict:
    analyzer, counts = Analyzer(sys.executable, PATIENCE), collections.Counter()
    started, slowest = time.process_time(), (0.0, "")
    for path in Snapshot(root).python_files():
        counts["files"] += 1
        try:
            text = Snapshot(root).read(path).text
        except Unreadable:
            counts["undecodable"] += 1
            continue
        counts["lines"] += text.count("\n")
        rng = random.Random(f"{args.seed}/{path}")
        for cut in [len(text), *(rng.randrange(len(text)) for _ in range(args.cuts) if text)]:
            counts["analyses"] += 1
            before = time.process_time()
            try:
                analyse(analyzer, Snapshot(root, {path: text[:cut]}), path)
            except Exception:
                counts["crashes"] += 1
                crashes.append({"at": f"{path}[:{cut}]", "error": traceback.format_exc(-3)})
                common.progress(f"{crashes[-1]['at']}\n{crashes[-1]['error']}")
            slowest = max(slowest, (time.process_time() - before, f"{path}[:{cut}]"))
    return {
        **{key: counts[key] for key in ("files", "undecodable", "lines", "analyses", "crashes")},
        "CPU s": round(time.process_time() - started),
        "slowest": f"{slowest[0]:.1f} s, {slowest[1]}",
    }


def main() -> int:
    roots = {
        "stdlib": lambda: Path(sysconfig.get_path("stdlib")),
        "django": lambda: corpus.named("django").home,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--cuts", type=int, default=2, metavar="N", help="for each file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=roots)
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE")
    args = parser.parse_args()
    gc.set_threshold(50_000)
    crashes = []
    names = [args.only] if args.only else roots
    rows = [{"source": name, **sweep(roots[name](), args, crashes)} for name in names]
    summary = f"sweep: {len(crashes)} crashes in {sum(row['analyses'] for row in rows)} analyses"
    common.report(args, [rows], summary, {"table": rows, "crashes": crashes})
    return 1 if crashes else 0


if __name__ == "__main__":
    sys.exit(main())
