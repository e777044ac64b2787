"""Time a move beside a rename of the same function, which 50 or more of Django's files import.

    python benchmarks/refactor_speed.py [--program surehand] [--sample N]

Each is a dry run of the command line. CPU time is given too, since a busy machine changes it less.
"""

import json
import os
import statistics
import subprocess
import time

import common
import corpus

TARGET = "django/utils/safestring.py::mark_safe"
COMMANDS = (("rename", TARGET, "mark_as_safe"), ("move", TARGET, "--to", "django/utils/marking.py"))


def timed(command: list, root, env: dict) -> tuple[float, float, dict]:
    started, used = time.monotonic(), sum(os.times()[2:4])
    done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True)
    return time.monotonic() - started, sum(os.times()[2:4]) - used, json.loads(done.stdout)


def main() -> None:
    parser = common.parser(__doc__, 3, "runs of each", servers=False)
    parser.add_argument("--program", type=common.program, default="surehand")
    args, rows = parser.parse_args(), []
    with corpus.workspace(corpus.named("django")) as (root, env):
        for words in COMMANDS:
            command = [args.program, *words, "--dry-run", "--json"]
            seconds, cpu, outcomes = zip(
                *(timed(command, root, env) for _ in range(args.sample)), strict=True
            )
            if outcomes[0]["status"] != "proposed":
                raise SystemExit(outcomes[0]["summary"])
            medians = {"seconds": statistics.median(seconds), "CPU": statistics.median(cpu)}
            rows.append({"job": words[0]} | {k: round(v, 1) for k, v in medians.items()})
    args.program = args.program.name
    summary = f"The move takes {rows[1]['CPU'] / rows[0]['CPU']:.1f} times the rename's CPU time."
    common.report(args, [rows], summary, {"rows": rows})


if __name__ == "__main__":
    main()
