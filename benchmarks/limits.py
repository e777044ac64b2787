"""Try the stated limits, at them and past them, under caps on memory and time. Linux only.

    python benchmarks/limits.py

Each row is a command with 2 GiB of address space and 120 s of CPU. The limits on a model's reply
and on the runner are tried in the tests.
"""

import argparse
import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import table
from scaling import FUNCTION
from surehand.workspace import limits

CAPS = {resource.RLIMIT_AS: 2 << 30, resource.RLIMIT_CPU: 120}


def code_of(size: int) -> str:
    head = "import math\nfrom operator import mul as calc\n"
    count = size // len(FUNCTION.format(99_999)) - 1
    return (head + "".join(map(FUNCTION.format, range(count))) + "#").ljust(size)


def cases():
    """A name, the project's files, and a job."""
    for side, more in (("at", 0), ("past", 1)):
        yield f"a file, {side}", [("a.py", code_of(limits.FILE_BYTES + more))], ["review"]
        request = ("a function that adds " * 1000)[: limits.REQUEST_CHARACTERS + more]
        yield f"a request, {side}", [("a.py", code_of(1000))], ["where", request]
        depth = 200 + more
        yield f"brackets, {side}", [("a.py", f"x = {'[' * depth}{']' * depth}\n")], ["review"]
        empty = ((f"p{n % 500}/m{n}.py", "") for n in range(limits.PROJECT_FILES - 1 + more))
        files = itertools.chain([("a.py", "size = 1\n")], empty)
        yield f"files, {side}", files, ["rename", "size", "width", "--dry-run"]


def cap() -> None:
    for kind, most in CAPS.items():
        resource.setrlimit(kind, (most, most))


def attempt(files, job: list[str]) -> dict:
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryFile() as output:
        for path, text in files:
            Path(root, path).parent.mkdir(exist_ok=True)
            Path(root, path).write_text(text)
        began, command = time.perf_counter(), [sys.executable, "-m", "surehand_server", *job]
        child = subprocess.Popen([*command, "--json"], cwd=root, stdout=output, preexec_fn=cap)
        _, _, usage = os.wait4(child.pid, 0)
        seconds = round(time.perf_counter() - began, 1)
        output.seek(0)
        outcome = json.loads(output.read() or '{"status": "KILLED", "summary": ""}')
    said = outcome["summary"].partition("\n")[0][:100]
    return {"s": seconds, "MB": usage.ru_maxrss >> 10, "status": outcome["status"], "said": said}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print(table([{"limit": name, **attempt(files, job)} for name, files, job in cases()]))


if __name__ == "__main__":
    main()
