"""What do ten times the file and ten times the project cost? Linux only.

    python benchmarks/scaling.py

Each job runs as a command, cold, on generated modules that all use one function. The cost of the
same command on a tiny project is taken off first, or start-up would hide the growth.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import table

FUNCTION = '''
def price_{0}(items, rate={0}):
    """The price of these items."""
    total = sum(calc(item.count, rate) for item in items)
    if total > {0}:
        return math.floor(total)
    return total

'''
JOBS = [
    ["review"],
    ["rename", "calc", "multiply", "--dry-run"],
    ["where", "a function that rounds a price"],
]
GROWTHS = {"file": ((1, 500), (1, 5000)), "project": ((200, 10), (2000, 10))}  # files, functions


def cost(job: list[str], files: int, functions: int) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    module = "import math\n\nfrom core import calc\n\n"
    module += "".join(map(FUNCTION.format, range(functions)))
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as cache:
        Path(root, "core.py").write_text("def calc(x, y):\n    return x * y\n")
        for number in range(files):
            Path(root, f"part_{number}.py").write_text(module)
        began = time.perf_counter()
        command = [sys.executable, "-m", "surehand_server", *job]
        env = os.environ | {"SUREHAND_CACHE_DIR": cache}
        child = subprocess.Popen(command, cwd=root, env=env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{job[0]} did not succeed on {files} x {functions} functions.")
        return time.perf_counter() - began, usage.ru_maxrss / 1024


def growth(base: float, small: float, large: float) -> str:
    return f"{small:.1f} -> {large:.1f} (x{(large - base) / max(small - base, base / 20):.1f})"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows = []
    for job in JOBS:
        base = min(cost(job, 1, 1) for _ in range(3))
        for what, sizes in GROWTHS.items():
            small, large = (min(cost(job, *size) for _ in range(2)) for size in sizes)
            seconds, megabytes = map(growth, base, small, large)
            rows.append({"job": job[0], "ten times the": what, "s": seconds, "MB": megabytes})
    print(table(rows))


if __name__ == "__main__":
    main()
