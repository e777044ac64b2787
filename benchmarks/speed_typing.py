"""A keystroke at each kind of place in a large file, and the cost of many open files.

    python speed_typing.py --server "CMD" [--server "CMD" ...] [--only typing|open] [--sample N]

typing   didChange -> the fault just typed is reported, in the corpus's file nearest 5,000 lines.
         All servers are open at once and get each keystroke in turn. A ratio is the first
         server's median over another's
open     the first 200 of SQLAlchemy's source files are opened one by one. "idle CPU" is over the
         30 seconds that start 10 seconds after the server has come to rest. Linux only
"""

from __future__ import annotations

import ast
import contextlib
import statistics
import time

import common
import corpus
from speed import PATIENCE, edit_site, naming, nearest_file, percentile, rss

SQLALCHEMY = corpus.Project("sqlalchemy", "2.0.44", "lib/sqlalchemy", scale_only=True)
OPEN_FILES = 200
IDLE_SECONDS = 30


def places(text) -> dict[str, tuple[int, int, str]]:
    """For each kind, the line and column (from 0) nearest the middle, and what is typed there."""
    tree, middle = ast.parse(text), text.count("\n") / 2
    functions = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)]

    def nearest(nodes):
        return min(nodes, key=lambda node: abs(node.lineno - middle))

    line, indent, _ = edit_site(text)
    top = nearest(n for n in functions if n in tree.body and not n.decorator_list)
    last = nearest(n for n in functions if n.args.args and not n.args.kwonlyargs).args
    last = max((*last.args, *last.defaults), key=lambda n: (n.end_lineno, n.end_col_offset))
    first = nearest(n for n in functions if n.name == "__init__").body[-1]
    return {
        "function": (line, 0, indent + "print({})\n"),
        "top level": (top.lineno - 1, 0, "limit = {}\n"),
        "signature": (last.end_lineno - 1, last.end_col_offset, ", extra={}"),
        "__init__": (first.lineno - 1, 0, " " * first.col_offset + "self.extra = {}\n"),
        'unclosed """': (line, 0, indent + '"""{}\n'),
    }


def span(line, column, text):
    end = (line + 1, 0) if text.endswith("\n") else (line, column + len(text))
    start, end = ({"line": at[0], "character": at[1]} for at in ((line, column), end))
    return {"start": start, "end": end}


def is_syntax_error(found):
    return [d for d in found if "syntax" in str(d.get("code")) or d.get("severity") == 1]


def typing_rows(args) -> list[dict]:
    project, file, lines = nearest_file(corpus.projects(args.set), 5000)
    rows = []
    with corpus.workspace(project) as (root, env), contextlib.ExitStack() as stack:
        clients = [stack.enter_context(common.connect(args, s, root, env)) for s in args.server]
        for client in clients:
            text = client.open(file)
            client.diagnostics(file, 60)
            common.wait_idle(client)
        for place, (line, column, template) in places(text).items():
            waits, typed = [[] for _ in clients], ""
            for number in range(args.sample):
                word = f"unknown{number + 10}"
                until = is_syntax_error if '"""' in template else naming(word)
                for client, taken in zip(clients, waits, strict=True):
                    client.change(file, template.format(word), span(line, column, typed))
                    client.diagnostics(file, PATIENCE, until=until)
                    taken.append((time.perf_counter() - client.changed_at) * 1000)
                    time.sleep(0.05)
                typed = template.format(word)
            row = {f"{lines} lines": place}
            for server, client, taken in zip(args.server, clients, waits, strict=True):
                client.change(file, "", span(line, column, typed))
                client.diagnostics(file, PATIENCE)
                name = common.label(server)
                row[f"{name} p50/p95"] = f"{percentile(taken, 50)}/{percentile(taken, 95)}"
                if taken is not waits[0]:
                    ratio = statistics.median(waits[0]) / statistics.median(taken)
                    row[f"to {name}"] = round(ratio, 2)
            rows.append(row)
    return rows


def open_row(server, args) -> dict:
    project = corpus.fetch(SQLALCHEMY)
    with (
        corpus.workspace(project) as (root, env),
        common.connect(args, server, root, env) as client,
    ):
        for file in project.sources()[:OPEN_FILES]:
            client.open(file)
            client.diagnostics(file, 120)
        common.wait_idle(client, limit=300, quiet=3)
        time.sleep(10)
        busy = common.tree_usage(client.proc.pid)[1]
        time.sleep(IDLE_SECONDS)
        idle = (common.tree_usage(client.proc.pid)[1] - busy) / IDLE_SECONDS
        row = {"CPU s": round(busy, 1), "idle CPU": f"{idle:.1%}", "RSS MB": rss(client)}
        return {"server": common.label(server), **row}


def open_rows(args) -> list[dict]:
    rows = [open_row(server, args) for server in args.server]
    return [row | {"RSS to the last": round(row["RSS MB"] / rows[-1]["RSS MB"], 2)} for row in rows]


def main():
    parts = {"typing": typing_rows, "open": open_rows}
    parser = common.parser(__doc__, sample=30, sample_help="keystrokes at each place")
    parser.add_argument("--only", nargs="+", choices=parts, help="run these parts")
    args = parser.parse_args()
    tables = {part: parts[part](args) for part in args.only or parts}
    common.report(args, list(tables.values()), f"speed_typing[{args.set}], in ms", tables)


if __name__ == "__main__":
    main()
