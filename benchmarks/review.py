"""The time of `surehand review` on a whole package, beside pyflakes', and what review finds.

    python review.py [--project NAME] [--sample N] [--json [FILE]]

The two run in turn, each in a new process, and the best of the rounds counts.
"""

from __future__ import annotations

import json
import os
import resource
import subprocess
import sys
import time

import common
import corpus


def run(command, root, env) -> tuple[float, float, str]:
    """Wall seconds, CPU seconds and output."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, used = time.perf_counter(), cpu()
    done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stdout + done.stderr)
    return time.perf_counter() - wall, cpu() - used, done.stdout


def main():
    parser = common.parser(__doc__, sample=3, sample_help="rounds", servers=False)
    parser.add_argument("--project", default="django")
    args = parser.parse_args()
    project = corpus.named(args.project)
    tools = {"surehand": ["surehand_server", "review", "--json"], "pyflakes": ["pyflakes"]}
    runs = {name: [] for name in tools}
    with corpus.workspace(project) as (root, env):
        for _ in range(args.sample):
            for name, words in tools.items():
                runs[name].append(run([sys.executable, "-m", *words, project.package], root, env))
    rows = [
        {"tool": name, "wall s": round(min(walls), 1), "CPU s": round(min(cpus), 1)}
        for name in tools
        for walls, cpus, _ in [zip(*runs[name], strict=True)]
    ]
    outcome = json.loads(runs["surehand"][0][2])
    found = [{key: f[key] for key in ("path", "line", "message")} for f in outcome["findings"]]
    common.report(args, [rows, found], outcome["summary"], {"table": rows, "findings": found})


if __name__ == "__main__":
    main()
