"""Rename safety: rename by LSP on a copy, then run the project's own tests.

    python rename.py --server "CMD" [--set open|held] [--sample N] [--json [FILE]]

right    the definition was renamed and the tests pass as before
refused  an error, no edit, or no answer
BROKE    an edit was offered and the tests fail, or it cannot be applied

A symbol is sampled only if renaming its definition alone fails the tests, so
"right" is never for want of coverage. Test verdicts are cached by content.
Causes are guessed from where the old name is left; "error" has pytest's words.
"""

from __future__ import annotations

import ast
import collections
import dataclasses
import hashlib
import random
import re
import shutil

import common
import corpus
from lspclient import Client, LspError, operations, read_text, to_position, uri_to_path

KINDS = ("function", "class", "method", "parameter", "constant")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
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


@dataclasses.dataclass
class Symbol:
    project: corpus.Project
    file: str
    kind: str
    name: str
    position: dict

    @property
    def new_name(self) -> str:  # the same case and leading underscores
        return self.name + (
            "_ZQ" if self.name.isupper() else "Zq" if self.kind == "class" else "_zq"
        )


def python_files(root):
    return sorted(p for p in root.rglob("*.py") if ".venv" not in p.relative_to(root).parts)


def parse(path):
    try:
        return ast.parse(read_text(path))
    except SyntaxError:
        return ast.Module(body=[], type_ignores=[])


def definitions(tree, by_keyword):
    """(kind, name, node) for a module's functions, classes, methods, parameters, constants."""
    for top in tree.body:
        members = (
            [n for n in top.body if isinstance(n, FUNCTIONS)]
            if isinstance(top, ast.ClassDef)
            else []
        )
        for node in (top, *members):
            if isinstance(node, ast.ClassDef):
                yield "class", node.name, node
            elif isinstance(node, FUNCTIONS):
                yield "function" if node is top else "method", node.name, node
                callee = top.name if node.name == "__init__" else node.name
                for arg in node.args.args + node.args.kwonlyargs:
                    if (callee, arg.arg) in by_keyword:
                        yield "parameter", arg.arg, arg
            elif isinstance(node, (ast.Assign, ast.AnnAssign)):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                if isinstance(target, ast.Name) and target.id.isupper():
                    yield "constant", target.id, target


def symbols(project) -> list[Symbol]:
    calls = (
        n for p in python_files(project.home) for n in ast.walk(parse(p)) if isinstance(n, ast.Call)
    )
    by_keyword = {
        (getattr(c.func, "id", None) or getattr(c.func, "attr", None), k.arg)
        for c in calls
        for k in c.keywords
    }
    found = []
    for file in project.sources():
        text = read_text(project.home / file)
        index = common.locator(text)
        for kind, name, node in definitions(ast.parse(text), by_keyword):
            if len(name) >= 3 and not name.endswith("__"):
                at = (
                    re.compile(rf"\b{name}\b")
                    .search(text, index(node.lineno, node.col_offset))
                    .start()
                )
                found.append(Symbol(project, file, kind, name, to_position(text, at)))
    return found


def verdict(project, root, touched) -> dict:
    """The test result for root, which differs from the project in the touched files."""
    base = corpus.baseline(project)
    state = sorted(
        (p.relative_to(root).as_posix(), p.is_file() and hashlib.sha256(p.read_bytes()).hexdigest())
        for p in touched
    )
    result = corpus.remembered(
        (project, state),
        lambda: corpus.run_tests(
            project, root, "-x", *base["skip"], timeout=20 + 5 * base["seconds"]
        ),
    )
    return {**result, "ok": result["ok"] and result["passed"] == base["passed"]}


def restore(project, root, touched):
    for path in touched:
        original = project.home / path.relative_to(root)
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        if original.exists():
            (shutil.copytree if original.is_dir() else shutil.copy2)(original, path)
        for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
            compiled.unlink()


def tests_notice(symbol) -> bool:
    """Whether the tests fail when the definition alone is renamed."""

    def compute():
        with corpus.workspace(symbol.project) as (root, _):
            end = {**symbol.position, "character": symbol.position["character"] + len(symbol.name)}
            edit = {"range": {"start": symbol.position, "end": end}, "newText": symbol.new_name}
            touched = Client([], root).apply({"changes": {(root / symbol.file).as_uri(): [edit]}})
            return not verdict(symbol.project, root, touched)["ok"]

    return corpus.remembered(("noticed", symbol), compute)


def sample_symbols(projects, size, seed) -> list[Symbol]:
    """Even over kinds and projects. A larger sample always starts with the smaller one."""
    found = [symbols(p) for p in projects]
    queues = []
    for turn, kind in enumerate(KINDS):
        rng = random.Random(f"{seed}/{kind}")
        groups = [[s for s in group if s.kind == kind] for group in found]
        for group in groups:
            rng.shuffle(group)
        turn %= len(groups)
        queues.append(
            common.round_robin(filter(tests_notice, g) for g in groups[turn:] + groups[:turn])
        )
    return [symbol for _, symbol in zip(range(size), common.round_robin(queues), strict=False)]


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


def leftovers(root, symbol) -> dict[str, int]:
    """Where the old name still stands. Some of these are other things of the same name."""
    name, counts = symbol.name, collections.Counter()
    for path in python_files(root):
        if name not in read_text(path):
            continue
        for parent in ast.walk(parse(path)):
            if isinstance(parent, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and "__all__" in [
                getattr(t, "id", "") for t in getattr(parent, "targets", None) or [parent.target]
            ]:
                for node in ast.walk(parent):
                    if isinstance(node, ast.Constant):
                        node.exported = True
            for node in ast.iter_child_nodes(parent):
                if cause := leftover(node, parent, symbol):
                    counts[cause] += 1
    stub = (root / symbol.file).with_suffix(".pyi")
    if (
        stub.exists()
        and re.search(rf"\b{name}\b", read_text(stub))
        and symbol.new_name not in read_text(stub)
    ):
        counts["stub"] += 1
    return dict(counts)


def leftover(node, parent, symbol) -> str | None:
    name = symbol.name
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        callee = ast.unparse(parent.func) if isinstance(parent, ast.Call) else ""
        if not re.search(rf"\b{name}\b", node.value) or isinstance(parent, ast.Expr):
            return None
        if hasattr(node, "exported"):
            return "__all__"
        if "patch" in callee:
            return "patch string"
        if re.fullmatch("(get|set|has|del)attr", callee):
            return "getattr string"
        if node.value == name:
            return "kwargs key" if symbol.kind == "parameter" else "name in a string"
        return "text in a string"
    if symbol.kind == "parameter":
        return "keyword argument" if isinstance(node, ast.keyword) and node.arg == name else None
    if isinstance(node, FUNCTIONS) and node.name == name:
        return "override" if isinstance(parent, ast.ClassDef) else "other definition"
    if isinstance(node, ast.alias) and node.name == name:
        return "import"
    if isinstance(node, ast.Attribute) and node.attr == name:
        return "attribute use"
    if isinstance(node, ast.Name) and node.id == name and symbol.kind != "method":
        return "name use"
    return None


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


def cause_of(symbol, tests, left) -> str:
    error = " ".join(tests["errors"][:1])
    asserted = re.match(r"AssertionError|assert|Failed", error)
    if tests["doctest"]:
        return "doctest only"
    if asserted and "==" in error and symbol.name in error and "text in a string" in left:
        return "test expects the name in output"
    if "cannot import name" in error:
        order = ("import", "stub")
    elif "NameError" in error:
        order = ("name use", "__all__")
    elif not any("::" in test for test in tests["failed"]):  # it failed on import
        order = ("__all__",)
    else:
        order = ()
    order += ("stub", "patch string", "keyword argument", "kwargs key", "override")
    order += (
        ("getattr string", "attribute use") if asserted else ("attribute use", "getattr string")
    )
    return next((cause for cause in (*order, "__all__", *left) if cause in left), "unexplained")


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
