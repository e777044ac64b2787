"""Kill a many-file rename at each of its writes, and see that nothing is lost. POSIX only.

    python benchmarks/kills.py [--files 50]

The real command line is sent a signal just before its Nth change to the disk, for every N.
Then each file must be whole, and after the next command all must be old or all new.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import io
import itertools
import os
import shutil
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

from surehand_server.cli.main import main as surehand

RENAME = ["rename", "calc", "multiply"]
WRITES = ("open", "os.fsync", "os.rename", "os.remove")


def victim(number: int, events: tuple[str, ...], at: int, command: list[str]) -> int:
    """Run the command here, with a signal to ourselves at the `at`th of these events."""
    count, fsync = itertools.count(1), os.fsync

    def audit(event, arguments):
        is_write = event != "open" or (arguments[2] & os.O_CREAT and arguments[1])
        if event in events and is_write and next(count) == at:
            os.kill(os.getpid(), number)

    def audited_fsync(descriptor):  # it has no event of its own
        sys.audit("os.fsync")
        fsync(descriptor)

    sys.dont_write_bytecode, os.fsync = True, audited_fsync
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    sys.addaudithook(audit)
    return surehand(command)


def forked(run) -> int:
    """A process for each command, without the cost of starting Python."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            os._exit(run())
    finally:
        os._exit(70)


def contents() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in Path().iterdir()}


def trials(old: dict[str, bytes], number: int, command: list[str]) -> Counter[str]:
    new = {name: data.replace(b"calc", b"multiply") for name, data in old.items()}
    tally = Counter(dict.fromkeys(("signals", "mixed at first", "old", "new", "LOST"), 0))
    for at in itertools.count(1):
        shutil.rmtree(os.environ["XDG_STATE_HOME"], ignore_errors=True)
        for file in Path().iterdir():
            file.unlink()
        for name, data in old.items():
            Path(name).write_bytes(data)
        if command != RENAME:
            forked(lambda: surehand(RENAME))
        status = forked(lambda at=at: victim(number, WRITES, at, command))
        left = contents()
        if status == 0:  # it got through, as it does when its last file is written
            tally["LOST"] += left != (new if command == RENAME else old)
            return tally
        is_whole = all(left.get(name) in (old[name], new[name]) for name in old)
        is_mixed = {name: left.get(name) for name in old} not in (old, new)
        if number == signal.SIGKILL:
            forked(lambda: surehand(["review", "core.py"]))
        now = contents()
        tally["signals"] += 1
        tally["mixed at first"] += is_mixed
        is_sound = is_whole and status in (-number, 128 + number) and now in (old, new)
        tally["LOST" if not is_sound else "old" if now == old else "new"] += 1
    raise AssertionError


def main() -> int:
    if sys.argv[1:2] == ["--victim"]:  # SIGNAL EVENT N COMMAND..., for the tests
        return victim(int(sys.argv[2]), (sys.argv[3],), int(sys.argv[4]), sys.argv[5:])
    from common import table

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--files", type=int, default=50)
    user = "from core import calc\r\n\r\nprint('é', calc({}))\r\n"
    old = {f"user{n}.py": user.format(n).encode() for n in range(1, parser.parse_args().files)}
    old["core.py"] = b"def calc(x):\n    return x * 2\n"
    for module in ("surehand.jobs.rename", "surehand.jobs.review", "surehand_server.cli.undo"):
        importlib.import_module(module)  # so that no fork imports it again
    rows = []
    with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = f"{state}/state"
        with contextlib.chdir(project):
            for command, number in [
                (RENAME, signal.SIGKILL),
                (RENAME, signal.SIGINT),
                (["undo"], signal.SIGKILL),
            ]:
                tally = trials(old, number, command)
                rows.append({"command": command[0], "signal": number.name, **tally})
    print(table(rows))
    return int(any(row["LOST"] or not row["signals"] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
