"""Speed and memory, all servers in one run so that their ratios can be trusted.

    python speed.py --server "CMD" [--server "CMD" ...] [--sample N] [--json [FILE]]

start     spawn -> the undefined name in a small file is reported (median of 9, servers in turn),
          beside an empty pygls server
edit      didChange -> the newly added undefined name is reported
action    codeAction on that diagnostic, the first fix resolved
indexing  the same edits to the large file, put in Django: from the moment that it is open, and
          again once the server is idle. "busy" is the CPU time that the server used after the
          first edits were over: if that is near 0, they did not all meet its indexing
rename    django's mark_safe, as soon as the file is open. "warm" is the median of five more,
          each to another name and once the server is idle
RSS       of the process tree, at the end of each part (Linux only)

Times are in ms. "-" means that the server never did it. With --set held the
edited files are the held ones nearest 500 and 5,000 lines.
"""

from __future__ import annotations

import ast
import contextlib
import math
import re
import shlex
import shutil
import statistics
import sys
import time
from pathlib import Path

import common
import corpus
from lspclient import LspError, operations, read_text, to_position

SMALL = "import os\n\n\ndef greet(name):\n    return os.sep + nmae\n"
SCALE = ("django", "django/utils/safestring.py", "mark_safe")
FLOOR = shlex.join([sys.executable, str(Path(__file__).with_name("speed_floor.py").resolve())])
STARTS = 9
WARM_RENAMES = 5
PATIENCE = 10  # seconds to wait for a diagnostic


def timed(call, *arguments):
    started = time.perf_counter()
    value = call(*arguments)
    return (time.perf_counter() - started) * 1000, value


def percentile(values, p):
    return round(sorted(values)[math.ceil(len(values) * p / 100) - 1], 1) if values else None


def rss(client):
    usage = common.tree_usage(client.proc.pid)
    return round(usage[0]) if usage else None


def naming(word):
    return lambda found: [d for d in found if re.search(rf"\b{word}\b", d["message"])]


def start(server, root, env, args) -> float:
    started = time.perf_counter()
    with common.connect(args, server, root, env) as client:
        client.open("small.py")
        client.diagnostics("small.py", PATIENCE, until=naming("nmae"))
        return (time.perf_counter() - started) * 1000


def start_rows(args) -> list[dict]:
    times = {server: [] for server in (*args.server, FLOOR)}
    with corpus.workspace(files={"small.py": SMALL}) as (root, env):
        for _ in range(STARTS):
            for server, taken in times.items():
                with contextlib.suppress(TimeoutError):
                    taken.append(start(server, root, env, args))
    floor = statistics.median(times[FLOOR])
    return [
        {
            "server": "empty pygls" if server == FLOOR else common.label(server),
            "start": round(statistics.median(taken)) if taken else None,
            "to empty pygls": round(statistics.median(taken) / floor, 2) if taken else None,
        }
        for server, taken in times.items()
    ]


def nearest_file(projects, lines):
    texts = ((p, f, read_text(p.home / f)) for p in projects for f in p.sources())
    sizes = (
        (p, f, text.count("\n")) for p, f, text in texts if text.count("def ") >= 10
    )  # no tables
    return min(sizes, key=lambda entry: abs(entry[2] - lines))


def edit_site(text) -> tuple[int, str, str]:
    """(line, indent, name): before the last statement of the function nearest the middle."""
    functions = [
        n
        for n in ast.walk(ast.parse(text))
        if isinstance(n, ast.FunctionDef) and len(n.body) > 1 and not n.name.startswith("__")
    ]
    function = min(functions, key=lambda n: abs(n.lineno - text.count("\n") / 2))
    last = function.body[-1]
    line = min(n.lineno for n in (last, *getattr(last, "decorator_list", ())))
    return line - 1, " " * last.col_offset, function.name


def keystrokes(client, file, count, with_actions=True) -> tuple[list[float], list[float]]:
    """Each edit replaces the line added by the one before, as a ranged change if allowed."""
    waits, actions = [], []
    line, indent, name = edit_site(client.texts[client.path(file)])
    for i in range(count):
        word = f"{name}{client.versions[client.path(file)] + 10}"
        where = {
            "start": {"line": line, "character": 0},
            "end": {"line": line + bool(i), "character": 0},
        }
        client.change(file, f"{indent}print({word})\n", where)
        try:
            found = client.diagnostics(file, PATIENCE, until=naming(word))
        except TimeoutError:
            return [], []
        waits.append((time.perf_counter() - client.changed_at) * 1000)
        if with_actions and client.offers("codeActionProvider", "textDocument/codeAction"):
            actions.append(timed(first_fix, client, file, naming(word)(found)[0])[0])
        time.sleep(0.05)
    return waits, actions


def first_fix(client, file, diagnostic):
    offered = client.code_actions(file, diagnostic["range"], [diagnostic], ["quickfix"])
    return client.resolve(offered[0]) if offered else None


def edit_row(server, args) -> dict:
    row = {}
    for size in (500, 5000):
        project, file, lines = nearest_file(corpus.projects(args.set), size)
        with (
            corpus.workspace(project) as (root, env),
            common.connect(args, server, root, env) as client,
        ):
            client.open(file)
            client.diagnostics(file, 60)
            common.wait_idle(client)
            waits, actions = keystrokes(client, file, args.sample)
            memory = rss(client)
        row |= {
            f"{lines}L p50": percentile(waits, 50),
            f"{lines}L p95": percentile(waits, 95),
            f"{lines}L action": percentile(actions, 50),
        }
    return {**row, "RSS MB": memory}


def indexing_row(server, args) -> dict:
    project, file, _ = nearest_file(corpus.projects(args.set), 5000)
    with corpus.workspace(corpus.named(SCALE[0])) as (root, env):
        shutil.copytree((project.home / file).parent, root / "typed_in")
        file = f"typed_in/{Path(file).name}"
        with common.connect(args, server, root, env) as client:
            client.open(file)
            client.diagnostics(file, 60)
            during, _ = keystrokes(client, file, args.sample, with_actions=False)
            before = common.tree_usage(client.proc.pid)
            common.wait_idle(client, limit=120)
            after = common.tree_usage(client.proc.pid)
            idle, _ = keystrokes(client, file, args.sample, with_actions=False)
            return {
                "indexing p50": percentile(during, 50),
                "indexing p95": percentile(during, 95),
                "idle p50": percentile(idle, 50),
                "idle p95": percentile(idle, 95),
                "busy": round((after[1] - before[1]) * 1000) if before and after else None,
                "RSS MB": rss(client),
            }


def rename_row(server, args) -> dict:
    _, file, name = SCALE
    row, times = dict.fromkeys(("first ms", "warm ms", "edits/files")), []
    with (
        corpus.workspace(corpus.named(SCALE[0])) as (root, env),
        common.connect(args, server, root, env) as client,
    ):
        text = client.open(file)
        position = to_position(text, text.index(f"def {name}(") + len("def "))
        for turn in range(1 + WARM_RENAMES):
            try:
                ms, edit = timed(client.rename, file, position, f"{name}_{turn}")
            except (LspError, TimeoutError) as error:
                if client.offers("renameProvider", "textDocument/rename"):
                    row["edits/files"] = "refused" if isinstance(error, LspError) else "timed out"
                break
            changed = [op["edits"] for op in operations(edit) if "edits" in op]
            times.append(ms)
            row["first ms"], row["warm ms"] = round(times[0]), percentile(times[1:], 50)
            row["edits/files"] = f"{sum(map(len, changed))}/{len(changed)}"
            common.wait_idle(client)
        return {**row, "RSS MB": rss(client)}


def main():
    rows_of = {"edit": edit_row, "indexing": indexing_row, "rename": rename_row}
    parser = common.parser(__doc__, sample=40, sample_help="edits per file")
    parser.add_argument("--only", nargs="+", choices=("start", *rows_of), help="run these parts")
    args = parser.parse_args()
    tables = {}
    for part in args.only or ("start", *rows_of):
        common.progress(part)
        if part == "start":
            tables[part] = start_rows(args)
        else:
            tables[part] = [
                {"server": common.label(server), **rows_of[part](server, args)}
                for server in args.server
            ]
    for row in tables.get("rename", ()):
        warm = row["warm ms"], tables["rename"][-1]["warm ms"]
        row["warm to the last"] = round(warm[0] / warm[1], 1) if all(warm) else None
    common.report(args, list(tables.values()), f"speed[{args.set}], in ms", tables)


if __name__ == "__main__":
    main()
