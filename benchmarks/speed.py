"""Speed and memory, all servers in one run so that their ratios can be trusted.

    python speed.py --server "CMD" [--server "CMD" ...] [--sample N] [--json [FILE]]

start    spawn -> the undefined name in a small file is reported (median of 5)
edit     didChange -> the newly added undefined name is reported
action   codeAction on that diagnostic, the first fix resolved
rename   django's mark_safe, as soon as the file is open and again once the server is idle
RSS      of the process tree, after the edits and after the renames (Linux only)

Times are in ms. "-" means that the server never did it. With --set held the
edited files are the held ones nearest 500 and 5,000 lines.
"""

from __future__ import annotations

import ast
import math
import re
import statistics
import time

import common
import corpus
from lspclient import LspError, operations, read_text, to_position

SMALL = "import os\n\n\ndef greet(name):\n    return os.sep + nmae\n"
SCALE = ("django", "django/utils/safestring.py", "mark_safe")
PATIENCE = 10  # seconds to wait for a diagnostic


def timed(call):
    started = time.perf_counter()
    value = call()
    return (time.perf_counter() - started) * 1000, value


def percentile(values, p):
    return round(sorted(values)[math.ceil(len(values) * p / 100) - 1], 1) if values else None


def rss(client):
    usage = common.tree_usage(client.proc.pid)
    return round(usage[0]) if usage else None


def naming(word):
    return lambda found: [d for d in found if re.search(rf"\b{word}\b", d["message"])]


def start(server, args) -> tuple[float | None, dict]:
    times = []
    for _ in range(5):
        with corpus.workspace(files={"small.py": SMALL}) as (root, env):
            started = time.perf_counter()
            with common.connect(args, server, root, env) as client:
                client.open("small.py")
                try:
                    client.diagnostics("small.py", PATIENCE, until=naming("nmae"))
                except TimeoutError:
                    return None, client.server_info
                times.append((time.perf_counter() - started) * 1000)
    return round(statistics.median(times)), client.server_info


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


def edits(server, project, file, args) -> dict:
    """Each edit replaces the line added by the one before, as a ranged change if allowed."""
    waits, actions = [], []
    with (
        corpus.workspace(project) as (root, env),
        common.connect(args, server, root, env) as client,
    ):
        line, indent, name = edit_site(client.open(file))
        client.diagnostics(file, 60)
        common.wait_idle(client)
        for i in range(args.sample):
            word = f"{name}{i + 10}"
            where = {
                "start": {"line": line, "character": 0},
                "end": {"line": line + bool(i), "character": 0},
            }
            client.change(file, f"{indent}print({word})\n", where)
            try:
                found = client.diagnostics(file, PATIENCE, until=naming(word))
            except TimeoutError:
                return {"edit": [], "action": [], "rss": rss(client)}
            waits.append((time.perf_counter() - client.changed_at) * 1000)
            if client.offers("codeActionProvider", "textDocument/codeAction"):
                d = naming(word)(found)[0]
                actions.append(
                    timed(
                        lambda d=d: [
                            client.resolve(a)
                            for a in client.code_actions(file, d["range"], [d], ["quickfix"])[:1]
                        ]
                    )[0]
                )
            time.sleep(0.05)
        return {"edit": waits, "action": actions, "rss": rss(client)}


def renames(server, root, env, args) -> dict:
    _, file, name = SCALE
    row = dict.fromkeys(
        ("first ms", "first edits/files", "second ms", "second edits/files", "RSS MB")
    )
    with common.connect(args, server, root, env) as client:
        text = client.open(file)
        position = to_position(text, text.index(f"def {name}(") + len("def "))
        for turn in ("first", "second"):
            try:
                ms, edit = timed(
                    lambda turn=turn: client.rename(file, position, f"{name}_{turn}", timeout=60)
                )
            except LspError:
                if not client.offers("renameProvider", "textDocument/rename"):
                    return row
                row[f"{turn} ms"] = "refused"
            except TimeoutError:
                row[f"{turn} ms"] = ">60000"
            else:
                changed = [op["edits"] for op in operations(edit) if "edits" in op]
                row[f"{turn} ms"] = round(ms)
                row[f"{turn} edits/files"] = f"{sum(map(len, changed))}/{len(changed)}"
            common.wait_idle(client)
        return {**row, "RSS MB": rss(client)}


def main():
    parser = common.parser(__doc__, sample=20, sample_help="edits per file")
    parser.add_argument("--only", choices=("edit", "rename"), help="run one half")
    args = parser.parse_args()
    results = [{"server": common.label(server)} for server in args.server]
    edit_rows, rename_rows, files = [], [], []

    if args.only != "rename":
        projects = corpus.projects(args.set)
        files = [nearest_file(projects, 500), nearest_file(projects, 5000)]
        for server, result in zip(args.server, results, strict=False):
            common.progress(f"{result['server']}: edits")
            start_ms, result["info"] = start(server, args)
            row = {"server": result["server"], "start": start_ms}
            for project, file, lines in files:
                run = (
                    edits(server, project, file, args)
                    if start_ms
                    else {"edit": [], "action": [], "rss": None}
                )
                result[f"{lines} lines"] = {
                    k: [round(ms, 1) for ms in run[k]] for k in ("edit", "action")
                }
                row |= {
                    f"{lines}L p50": percentile(run["edit"], 50),
                    f"{lines}L p95": percentile(run["edit"], 95),
                    f"{lines}L action": percentile(run["action"], 50),
                }
            edit_rows.append({**row, "RSS MB": run["rss"]})

    if args.only != "edit":
        for server, result in zip(args.server, results, strict=False):
            common.progress(f"{result['server']}: rename")
            with corpus.workspace(corpus.named(SCALE[0])) as (root, env):
                rename_rows.append({"server": result["server"], **renames(server, root, env, args)})

    summary = []
    for i, result in enumerate(results):
        figures = [
            f"{key} {rows[i][key] or '-'}"
            for rows in (edit_rows, rename_rows)
            if rows
            for key in rows[i]
            if key == "start" or key.endswith(("p95", " ms"))
        ]
        summary.append(f"{result['server']}: " + ", ".join(figures).replace(" ms", " rename"))
    common.report(
        args,
        [edit_rows, rename_rows],
        f"speed[{args.set}] (ms) " + "; ".join(summary),
        {
            "files": [f"{p.name}/{f}" for p, f, _ in files],
            "edit": edit_rows,
            "rename": rename_rows,
            "results": results,
        },
    )


if __name__ == "__main__":
    main()
