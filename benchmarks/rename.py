"""Rename safety: rename by LSP on a copy, then run the project's own tests.

    python rename.py --server "CMD" [--set NAME] [--sample N] [--json [FILE]]

right    the definition was renamed and the tests pass as before
refused  an error, no edit, or no answer
BROKE    an edit was offered and the tests fail, or it cannot be applied

A symbol is sampled only if renaming its definition alone fails the tests, so
"right" is never for want of coverage. Test verdicts are cached by content.
Causes are guessed from where the old name is left; "error" has pytest's words.
"""

from __future__ import annotations

import collections

import common
import corpus
from lspclient import Client, LspError, operations, read_text, to_position, uri_to_path
from rename_causes import cause_of, leftovers
from rename_sample import KINDS, restore, sample_symbols, verdict

OUTCOMES = ("right", "refused", "BROKE")

# (case, files with ^ at the cursor, new name). All but the control must be refused.
COLLISIONS = [
    ("control", {"a.py": "def ^load():\n    return 1\n\n\nprint(load())\n"}, "fetch"),
    ("local", {"a.py": "def f():\n    ^low = 1\n    high = 2\n    return high - low\n"}, "high"),
    ("parameter", {"a.py": "def f(^low, high):\n    return high - low\n"}, "high"),
    (
        "function",
        {"a.py": "def ^load():\n    return 1\n\n\ndef save():\n    return load()\n"},
        "save",
    ),
    (
        "method",
        {
            "a.py": "class A:\n    def ^load(self):\n        return 1\n\n"
            "    def save(self):\n        return self.load()\n"
        },
        "save",
    ),
    ("capture", {"a.py": "^rate = 2\n\n\ndef f(count):\n    return count * rate\n"}, "count"),
    ("builtin in use", {"a.py": "def ^size(x):\n    return len(x) + 1\n"}, "len"),
    (
        "importer",
        {
            "a.py": "def ^load():\n    return 1\n",
            "b.py": "from a import load\n\nsave = 2\nprint(load() + save)\n",
        },
        "save",
    ),
    ("keyword", {"a.py": "^kind = 1\nprint(kind)\n"}, "class"),
    ("not a name", {"a.py": "^kind = 1\nprint(kind)\n"}, "2 kinds"),
]


def ask(client, file, position, new_name) -> tuple[dict | None, str]:
    """(edit, what the server said), asking as an editor does: prepare, then rename."""
    seen = len(client.notifications), len(client.server_requests), len(client.applied_edits)
    provider = client.server_capabilities.get("renameProvider")
    try:
        if isinstance(provider, dict) and provider.get("prepareProvider"):
            where = {"textDocument": {"uri": client.uri(file)}, "position": position}
            if not client.request("textDocument/prepareRename", where):
                return None, "prepareRename: null"
        edit = client.rename(file, position, new_name) or next(
            iter(client.applied_edits[seen[2] :]), None
        )
    except (LspError, TimeoutError) as error:
        return None, f"{type(error).__name__}: {error}"[:300]
    said = [
        m["params"]["message"]
        for m in client.notifications[seen[0] :] + client.server_requests[seen[1] :]
        if m["method"].startswith("window/showMessage")
    ]
    return (edit if operations(edit) else None), " | ".join(said)[:300]


def judge(symbol, edit, root) -> dict:
    """Apply the edit, run the tests, and put the files back."""
    uris = (
        op.get("textDocument", op).get(key)
        for op in operations(edit)
        for key in ("uri", "oldUri", "newUri")
    )
    touched = {p for p in (uri_to_path(u).resolve() for u in uris if u) if p.is_relative_to(root)}
    try:
        try:
            Client([], root).apply(edit)  # never started: it only writes the files
        except (ValueError, OSError) as error:
            return {"outcome": "BROKE", "cause": "bad edit", "error": str(error)}
        text = read_text(root / symbol.file) if (root / symbol.file).exists() else symbol.new_name
        tests = verdict(symbol.project, root, touched)
        if tests["ok"] and symbol.new_name in text:
            return {"outcome": "right", "files": len(touched)}
        if tests["ok"]:
            return {"outcome": "BROKE", "cause": "definition not renamed", "files": len(touched)}
        left = leftovers(root, symbol)
        return {
            "outcome": "BROKE",
            "files": len(touched),
            "cause": cause_of(symbol, tests, left),
            "left": left,
            "test": next(iter(tests["failed"]), None),
            "error": " | ".join(tests["errors"])[:300],
        }
    finally:
        restore(symbol.project, root, touched)


def rename_all(server, project, chosen, args, result):
    with corpus.workspace(project) as (root, env):
        # Ask for every edit while the files are untouched, so that no answer depends on another.
        with common.connect(args, server, root, env) as client:
            result["info"] = client.server_info
            for file in dict.fromkeys(s.file for s in chosen):
                client.open(file)
            common.wait_idle(client)
            answers = [ask(client, s.file, s.position, s.new_name) for s in chosen]
        for symbol, (edit, said) in zip(chosen, answers, strict=False):
            result["renames"].append(
                {
                    "symbol": symbol.name,
                    "kind": symbol.kind,
                    "at": f"{project.name}/{symbol.file}:{symbol.position['line'] + 1}",
                    "said": said,
                    **(judge(symbol, edit, root) if edit else {"outcome": "refused"}),
                }
            )


def collide_all(server, args, result):
    files, cursors = {}, []
    for i, (_, case, _) in enumerate(COLLISIONS):
        for name, text in case.items():
            text = text.replace("from a ", f"from a{i} ")
            files[name := name.replace(".py", f"{i}.py")] = text.replace("^", "")
            if "^" in text:
                cursors.append((name, to_position(text, text.index("^"))))
    with (
        corpus.workspace(files=files) as (root, env),
        common.connect(args, server, root, env) as client,
    ):
        for name in files:
            client.open(name)
        common.wait_idle(client)
        for (case, _, new_name), (name, position) in zip(COLLISIONS, cursors, strict=False):
            edit, said = ask(client, name, position, new_name)
            result["collisions"][case] = {"outcome": "edit" if edit else "refused", "said": said}


def main():
    args = common.parser(__doc__, sample=40, sample_help="symbols to rename").parse_args()
    projects = [p for p in corpus.projects(args.set) if p.tests]
    chosen = sample_symbols(projects, args.sample, args.seed)
    results, rows, collisions, causes, summary = [], [], [], [], []
    for server in args.server:
        name = common.label(server)
        results.append(result := {"server": name, "renames": [], "collisions": {}})
        for project in projects:
            if mine := [s for s in chosen if s.project == project]:
                common.progress(f"{name}: {project.name}")
                rename_all(server, project, mine, args, result)
        collide_all(server, args, result)

        for kind in (*KINDS, "all"):
            outcomes = [r["outcome"] for r in result["renames"] if kind in (r["kind"], "all")]
            rows.append({"server": name, "kind": kind, **{o: outcomes.count(o) for o in OUTCOMES}})
        why = collections.Counter(r["cause"] for r in result["renames"] if "cause" in r)
        causes += [{"server": name, "likely cause": c, "broken": n} for c, n in why.most_common()]
        control, *rest = outcomes = [c["outcome"] for c in result["collisions"].values()]
        collisions.append(
            {"server": name, **dict(zip(result["collisions"], outcomes, strict=False))}
        )
        summary.append(
            f"{name}: "
            + ", ".join(f"{rows[-1][o]} {o}" for o in OUTCOMES)
            + f", collisions refused {rest.count('refused')}/{len(rest)}"
            + ("" if control == "edit" else " (and the harmless control)")
        )
    common.report(
        args,
        [rows, causes, collisions],
        f"rename[{args.set}] " + "; ".join(summary),
        {"table": rows, "results": results},
    )


if __name__ == "__main__":
    main()
