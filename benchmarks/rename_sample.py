"""The symbols that rename.py asks for, and the verdict of a project's tests on an edit."""

from __future__ import annotations

import ast
import dataclasses
import hashlib
import itertools
import random
import re
import shutil
from collections.abc import Iterator

import common
import corpus
from lspclient import Client, read_text, to_position

KINDS = ("function", "class", "method", "parameter", "constant")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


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
            "_ZQ"
            if self.name.isupper()
            else "Zq"
            if self.kind == "class" or self.name[0].isupper()
            else "_zq"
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

    def run():
        limit = 20 + 5 * base["seconds"]
        for timeout in (limit, 10 * limit):  # a busy machine must not pass for a hang
            result = corpus.run_tests(project, root, "-x", *base["skip"], timeout=timeout)
            if result["errors"] != [corpus.TIMED_OUT]:
                break
        return result

    result = corpus.remembered((project, state), run)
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


def draw(found: list[list[Symbol]], kinds, noticed, size, seed) -> Iterator[Symbol]:
    """Symbols that are `noticed`, even over the kinds and over the projects' lists.

    A larger sample always starts with the smaller one.
    """
    queues = []
    for turn, kind in enumerate(kinds):
        rng = random.Random(f"{seed}/{kind}")
        groups = [[s for s in group if s.kind == kind] for group in found]
        for group in groups:
            rng.shuffle(group)
        # Each kind starts at another project, so that a small sample reaches all of a long list.
        turn = turn * max(1, len(groups) // len(kinds)) % len(groups)
        queues.append(common.round_robin(filter(noticed, g) for g in groups[turn:] + groups[:turn]))
    return itertools.islice(common.round_robin(queues), size)


def sample_symbols(projects, size, seed) -> list[Symbol]:
    return list(draw([symbols(p) for p in projects], KINDS, tests_notice, size, seed))
