"""What the measuring scripts share: arguments, sampling, process figures, output."""

from __future__ import annotations

import argparse
import collections
import itertools
import json
import os
import platform
import re
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path

from lspclient import Client, line_starts

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "surehand-measure"
SETS = ("open", "further", "unseen", "held")


def parser(doc, sample, sample_help, servers=True, default_set="open", sets=SETS):
    p = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)
    p.add_argument("--set", choices=sets, default=default_set)
    p.add_argument("--sample", type=int, default=sample, metavar="N", help=sample_help)
    p.add_argument(
        "--json",
        nargs="?",
        const="-",
        metavar="FILE",
        help="print JSON instead of tables; with FILE, save it there as well as tables",
    )
    if servers:
        p.add_argument(
            "--server",
            action="append",
            required=True,
            metavar="CMD",
            help="a server's command line; may be repeated",
        )
        p.add_argument("--seed", type=int, default=1)
        p.add_argument("--init-options", type=json.loads, metavar="JSON")
        p.add_argument(
            "--settings", type=json.loads, metavar="JSON", help="answers to workspace/configuration"
        )
    return p


def program(name: str) -> Path:
    """The argument type of --program: the full path of a command."""
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not found")
    return Path(found).absolute()


def connect(args, server, root, env) -> Client:
    command = shlex.split(server)
    if os.path.dirname(command[0]):  # the server starts in the project's root, not here
        command[0] = os.path.abspath(command[0])
    return Client(command, root, args.init_options, env=env, settings=args.settings)


def label(server: str) -> str:
    return " ".join(os.path.basename(word) for word in shlex.split(server))


def round_robin(groups):
    """One from each group in turn, so that no project dominates a sample."""
    waiting = collections.deque(map(iter, groups))
    while waiting:
        group = waiting.popleft()
        for item in itertools.islice(group, 1):
            yield item
            waiting.append(group)


def locator(text: str):
    """A function from ast's (lineno, UTF-8 column) to an index into text."""
    starts = [*line_starts(text), len(text)]

    def index(lineno, column):
        line = text[starts[lineno - 1] : starts[lineno]]
        return starts[lineno - 1] + len(line.encode()[:column].decode())

    return index


def tree_usage(pid: int) -> tuple[float, float] | None:
    """(RSS in MB, CPU seconds) of a process and its descendants. Linux only."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
    if pid not in stats:
        return None
    tree = [pid]
    for parent in tree:
        tree += [child for child, fields in stats.items() if int(fields[1]) == parent]
    pages = sum(int(stats[p][21]) for p in tree)
    ticks = sum(int(stats[p][11]) + int(stats[p][12]) for p in tree)
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20, ticks / os.sysconf("SC_CLK_TCK")


def wait_idle(client: Client, limit=30.0, quiet=0.5) -> None:
    """Let background indexing end: wait until the server uses next to no CPU."""
    deadline = time.monotonic() + limit
    while time.monotonic() < deadline:
        before = tree_usage(client.proc.pid)
        time.sleep(quiet if before else 3)
        after = tree_usage(client.proc.pid)
        if not before or not after or after[1] - before[1] < 0.025:
            return


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "-"


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def scrub(text: str) -> str:
    """Take this machine's paths out of text."""
    text = re.sub(re.escape(tempfile.gettempdir()) + r"[/\\]measure-\w+[/\\]", "", text)
    for path, name in ((CACHE, "<cache>"), (sys.base_prefix, "<python>"), (Path.home(), "<home>")):
        if len(str(path)) > 1:
            text = text.replace(str(path), name)
    return text


def table(rows: list[dict]) -> str:
    cells = [list(rows[0])] + [["-" if v is None else str(v) for v in r.values()] for r in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=False)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def report(args, tables: list[list[dict]], summary: str, data: dict) -> None:
    options = {k: v for k, v in vars(args).items() if k not in ("json", "server")}
    machine = {
        "python": platform.python_version(),
        "cpus": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }
    document = {"summary": summary, "options": options, "machine": machine, **data}
    text = scrub(json.dumps(document, indent=1))
    if args.json == "-":
        print(text)
        return
    if args.json:
        Path(args.json).write_text(text + "\n")
    print(scrub("\n\n".join([table(rows) for rows in tables if rows] + [summary])))
