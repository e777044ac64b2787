"""The time of `review` and `check` on a whole package, beside `ty check` on the same package.

    python review.py [--project NAME] [--ty CMD] [--sample N] [--rounds N] [--json [FILE]]

first    review with an empty cache, on all cores
next     review after a function was added to one file. The files are drawn at random, and the
         change to each is taken back, and reviewed, before the next
check    `check` of that same change, with the cache warm
hub      the same two for the file that --hub names, which many others use

Each is a new process, and ty runs just before it. A ratio is the median over those pairs.
"""

from __future__ import annotations

import collections
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import time

import common
import corpus

ADDED = b"\n\ndef added_to_measure(value):\n    return value\n"
GIT = ["git", "-c", "user.name=Measure", "-c", "user.email=measure@example.org"]


def run(command, root, env) -> tuple[float, float, str]:
    """Wall seconds, CPU seconds and output."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, used = time.perf_counter(), cpu()
    done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stdout + done.stderr)
    return time.perf_counter() - wall, cpu() - used, done.stdout


def row(work: str, pairs) -> dict:
    def median(values):
        return round(statistics.median(values), 2)

    return {
        "work": work,
        "runs": len(pairs),
        "wall s": median(ours[0] for ours, _ in pairs),
        "ty wall s": median(theirs[0] for _, theirs in pairs),
        "to ty": median(ours[0] / theirs[0] for ours, theirs in pairs),
        "at worst": round(max(ours[0] / theirs[0] for ours, theirs in pairs), 2),
        "CPU s": median(ours[1] for ours, _ in pairs),
        "ty CPU s": median(theirs[1] for _, theirs in pairs),
    }


def main():
    parser = common.parser(__doc__, sample=9, sample_help="files to change", servers=False)
    parser.add_argument("--project", default="django")
    parser.add_argument("--hub", default="django/utils/functional.py", metavar="PATH")
    parser.add_argument("--ty", default="ty", metavar="CMD")
    parser.add_argument("--rounds", type=int, default=3, help="of the first review")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed Surehand has its bytecode.
    project, pairs = corpus.named(args.project), collections.defaultdict(list)
    ty = [common.program(args.ty), "check", "--output-format", "concise", project.package]
    surehand = [sys.executable, "-m", "surehand_server"]
    review, check = [*surehand, "review", "--json", project.package], [*surehand, "check", "--json"]
    with corpus.workspace(project) as (root, env):
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "As released"]):
            subprocess.run([*GIT, *words], cwd=root, check=True)
        for _ in range(args.rounds):
            shutil.rmtree(env["SUREHAND_CACHE_DIR"], ignore_errors=True)
            theirs, ours = run(ty, root, env), run(review, root, env)
            pairs["first"].append((ours, theirs))
        drawn = random.Random(args.seed).sample(project.sources(), args.sample)
        hubs = [("hub: ", args.hub)] if (root / args.hub).exists() else []
        for number, (kind, path) in enumerate([*(("", each) for each in drawn), *hubs]):
            common.progress(path)
            if number:
                run(review, root, env)
            saved = (root / path).read_bytes()
            (root / path).write_bytes(saved + ADDED)
            theirs = run(ty, root, env)
            pairs[f"{kind}next"].append((run(review, root, env), theirs))
            pairs[f"{kind}check"].append((run(check, root, env), theirs))
            (root / path).write_bytes(saved)
    rows = [row(work, each) for work, each in pairs.items()]
    outcome = json.loads(pairs["first"][0][0][2])
    found = [{key: f[key] for key in ("path", "line", "message")} for f in outcome["findings"]]
    common.report(args, [rows, found], outcome["summary"], {"table": rows, "findings": found})


if __name__ == "__main__":
    main()
