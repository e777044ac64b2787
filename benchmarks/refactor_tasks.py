"""The refactorings that refactor.py samples from a project, each with a check that it happened."""

import ast
import functools
import json
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import common
import corpus
from rename_sample import FUNCTIONS, parse, python_files, verdict

KINDS = ("module", "move", "signature", "extract", "inline")
DEFINITIONS, BLOCKS = (*FUNCTIONS, ast.ClassDef), (ast.stmt, ast.excepthandler, ast.match_case)
# After this line, what a module defines gives another name as its module's.
POSE = "__import__('sys').modules[{0!r}] = __import__('sys').modules[__name__]; __name__ = {0!r}"
# A pytest plugin that notes the lines that run. It stops tracing code that it has seen whole.
TRACER = """import json, os, sys
root, unseen, seen = os.getcwd() + os.sep, {}, {}
def trace(frame, event, arg):
    code = frame.f_code
    if not code.co_filename.startswith(root) or ".venv" in code.co_filename: return None
    if code not in unseen:
        unseen[code] = {n for *_, n in code.co_lines() if n} - {code.co_firstlineno}
    if event == "line":
        unseen[code].discard(frame.f_lineno)
        path = code.co_filename[len(root):].replace(os.sep, "/")
        seen.setdefault(path, set()).add(frame.f_lineno)
    return trace if unseen[code] else None
def pytest_runtest_setup(): sys.settrace(trace)
def pytest_unconfigure():
    with open(root + "lines.json", "w") as file: json.dump(seen, file, default=sorted)
"""


class Task(NamedTuple):
    project: corpus.Project
    file: str
    command: str
    happened: Callable[[Path], bool]  # the structural check, given the changed file's path
    must_fail: Callable[[], str] | None = None  # the file after a careless edit
    must_pass: Callable[[], str] | None = None  # the file with the effect that no tool can avoid

    def passes(self, text: str) -> bool:
        with corpus.workspace(self.project) as (root, _):
            (root / self.file).write_bytes(text.encode())
            tests = verdict(self.project, root, {root / self.file})
        return tests["passed"] > 0 and not tests["failed"]  # a doctest may drop out of the count

    def fair(self) -> bool:
        return all(
            self.passes(e()) == want
            for e, want in ((self.must_fail, False), (self.must_pass, True))
            if e
        )


def within(nodes: list, kind) -> list:
    return [n for node in nodes for n in ast.walk(node) if isinstance(n, kind)]


def defined(scope: ast.AST, name: str) -> list:
    """The definitions of `name` or `Class.name` that stand directly in scope."""
    first, _, rest = name.partition(".")
    found = [n for n in scope.body if isinstance(n, DEFINITIONS) and n.name == first]
    return [n for outer in found for n in defined(outer, rest)] if rest else found


def flat(nodes: list) -> str:
    return re.sub(r"\s*\n\s*", "\n", "\n".join(["", *map(ast.unparse, nodes), ""]))


def lines_run(project: corpus.Project) -> dict[str, list[int]]:
    with corpus.workspace(project) as (root, _):
        (root / "measure_lines.py").write_text(TRACER)
        corpus.run_tests(
            project, root, "-p", "measure_lines", *corpus.baseline(project)["skip"], timeout=900
        )
        return json.loads((root / "lines.json").read_text())


class Source:
    """One source file. The methods that are named for a kind yield its tasks."""

    def __init__(
        self, project: corpus.Project, file: str, run: list[int], nodes: dict[str, list[ast.AST]]
    ):
        self.file, self.run, self.tree = file, set(run), nodes[file][0]
        self.others = [n for other in nodes if other != file for n in nodes[other]]
        self.text = (project.home / file).read_text("utf-8-sig")
        self.lines, self.index = self.text.split("\n"), common.locator(self.text)
        self.dotted = ".".join(
            Path(file).with_suffix("").relative_to(Path(project.package).parent).parts
        )
        self.task = functools.partial(Task, project, file)

    def ran(self, node: ast.AST) -> bool:
        return not self.run.isdisjoint(range(node.lineno, node.end_lineno + 1))

    def spliced(self, first: int, last: int, *lines: str) -> Callable[[], str]:
        return lambda: "\n".join([*self.lines[: first - 1], *lines, *self.lines[last:]])

    def replaced(self, texts: dict[ast.AST, str]) -> Callable[[], str]:
        edits = sorted(
            (self.index(n.lineno, n.col_offset), self.index(n.end_lineno, n.end_col_offset), new)
            for n, new in texts.items()
        )
        return lambda: functools.reduce(
            lambda t, e: t[: e[0]] + e[2] + t[e[1] :], edits[::-1], self.text
        )

    def module(self) -> Iterator[Task]:
        stem, imports = (
            Path(self.file).stem,
            flat([n for n in self.others if isinstance(n, (ast.Import, ast.ImportFrom))]),
        )
        pickled = any(
            self.dotted.encode() in n.value
            for n in self.others
            if type(getattr(n, "value", 0)) is bytes
        )
        top = max(
            (n.end_lineno for n in self.tree.body if getattr(n, "module", "") == "__future__"),
            default=0,
        )
        if (
            self.run
            and re.search(rf"\b{stem}\b", imports)
            and not pickled
            and not stem.startswith("__")
        ):
            yield self.task(
                f"rename {self.file} {stem}_renamed",
                lambda path: path.with_stem(f"{stem}_renamed").exists() and not path.exists(),
                lambda: "",
                self.spliced(top + 1, top, POSE.format(f"{self.dotted}_renamed")),
            )

    def move(self) -> Iterator[Task]:
        def happened(name: str, path: Path) -> bool:
            return [
                p.name
                for p in {path, path.with_name(new.name)}
                if p.exists() and defined(parse(p), name)
            ] == [new.name]

        new, pose = (
            Path(self.file).with_name("moved_here.py"),
            POSE.format(re.sub(r"\w+$", "moved_here", self.dotted)),
        )
        used = {
            getattr(n, "attr", "") or n.name
            for n in self.others
            if isinstance(n, (ast.alias, ast.Attribute))
        }
        for node in (n for n in self.tree.body if isinstance(n, DEFINITIONS) and n.name in used):
            first, last = (node.decorator_list or [node])[0].lineno, node.end_lineno
            bodies = [f.body[-1] for f in within([node], FUNCTIONS)]
            if len(defined(self.tree, node.name)) == 1 and (
                not bodies or any(map(self.ran, bodies))
            ):
                yield self.task(
                    f"move {self.file}::{node.name} --to {new.as_posix()}",
                    functools.partial(happened, node.name),
                    self.spliced(first, last),
                    self.spliced(
                        first, last, pose, *self.lines[first - 1 : last], "__name__ = __spec__.name"
                    ),
                )

    def signature(self) -> Iterator[Task]:
        def parameters(function: ast.AST) -> list[ast.arg]:
            return function.args.posonlyargs + function.args.args + function.args.kwonlyargs

        callees = [n.func for n in (*self.others, *ast.walk(self.tree)) if isinstance(n, ast.Call)]
        calls = [getattr(f, "id", "") or getattr(f, "attr", "") for f in callees]  # by name alone
        owners = [
            ("", self.tree),
            *((f"{c.name}.", c) for c in self.tree.body if isinstance(c, ast.ClassDef)),
        ]
        for prefix, node in (
            (p, n) for p, owner in owners for n in owner.body if isinstance(n, FUNCTIONS)
        ):
            name, args = prefix + node.name, node.args
            at = int(
                bool(prefix) and "staticmethod" not in flat(node.decorator_list)
            )  # 1: pass over self
            if (
                len(args.posonlyargs + args.args) - len(args.defaults) >= at + 2
                and len(args.posonlyargs) != at + 1
                and calls.count(node.name) >= 2
                and not name.endswith("__")
                and self.ran(node.body[-1])
                and len(defined(self.tree, name)) == 1
            ):
                a, b, *rest = parameters(node)[at:]
                order = [p.arg for p in (b, a, *rest)]
                yield self.task(
                    f"signature {self.file}::{name} --order {','.join(order)}",
                    lambda path, name=name, at=at, order=order: (
                        [[p.arg for p in parameters(f)[at:]] for f in defined(parse(path), name)]
                        == [order]
                    ),
                    self.replaced({a: b.arg, b: a.arg}),
                )

    def extract(self) -> Iterator[Task]:
        def happened(
            part: list, path: Path
        ) -> bool:  # it holds the statements, is called, and they are gone
            tree = parse(path)
            new = [f for f in within([tree], FUNCTIONS) if f.name == "extracted_part"]
            holds = all(
                len(within(new, k)) >= len(within(part, k))
                for k in (ast.Call, ast.Attribute, ast.operator)
            )
            for function in new:
                function.body = [ast.Pass()]
            return (
                len(new) == 1
                and holds
                and flat([tree]).count("extracted_part(") >= 2
                and flat([tree]).count(flat(part)) < flat([self.tree]).count(flat(part))
            )

        for node in dict.fromkeys(within(within([self.tree], FUNCTIONS), BLOCKS)):
            blocks = [getattr(node, field, []) for field in ("body", "orelse", "finalbody")]
            for part in (
                b[i : i + n] for b in blocks for n in range(2, 6) for i in range(len(b) - n + 1)
            ):
                first, last = (
                    (getattr(part[0], "decorator_list", []) or part)[0].lineno,
                    part[-1].end_lineno,
                )
                # Not what shares a line, nor what counts the frames above it.
                if (
                    not isinstance(node, ast.ClassDef)
                    and all(map(self.ran, within(part, ast.stmt)))
                    and not re.search(
                        r";|stacklevel|_getframe|currentframe",
                        "\n".join(self.lines[first - 1 : last]),
                    )
                ):
                    yield self.task(
                        f"extract {self.file}:{first}-{last} extracted_part",
                        functools.partial(happened, part),
                    )

    def inline(self) -> Iterator[Task]:
        def happened(
            name: str, uses: int, path: Path
        ) -> bool:  # the assignment and every read are gone
            was, now = (
                (
                    len(within([tree], (ast.Assign, ast.AnnAssign))),
                    sum(n.id == name for n in within([tree], ast.Name)),
                )
                for tree in (self.tree, parse(path))
            )
            return now[0] < was[0] and now[1] == was[1] - uses

        owner = {
            n: scope
            for scope in within([self.tree], DEFINITIONS)
            for n in within([scope], ast.stmt)
        }
        for node, scope in owner.items():
            target, *more = getattr(node, "targets", None) or [getattr(node, "target", None)]
            if (
                isinstance(node, (ast.Assign, ast.AnnAssign))
                and node.value
                and isinstance(target, ast.Name)
                and not more
                and isinstance(scope, FUNCTIONS)
                and self.ran(node)
            ):
                reads = [
                    n for n in within([scope], ast.Name) if n.id == target.id and n is not target
                ]
                bound = [
                    getattr(n, key, None) for n in ast.walk(scope) for key in ("name", "asname")
                ]
                bound += [a.arg for a in within([scope], ast.arg)]
                bound += [
                    name for n in within([scope], (ast.Global, ast.Nonlocal)) for name in n.names
                ]
                if (
                    reads
                    and target.id not in bound + [n.id for n in within([node.value], ast.Name)]
                    and all(isinstance(n.ctx, ast.Load) and self.ran(n) for n in reads)
                ):
                    yield self.task(
                        f"inline {self.file}:{target.lineno}:{target.col_offset + 1}",
                        functools.partial(happened, target.id, len(reads) + 1),
                        None,
                        self.replaced(
                            {node: "pass"} | dict.fromkeys(reads, f"({ast.unparse(node.value)})")
                        ),
                    )


def sample_tasks(
    projects: list[corpus.Project], size: int, seed: int
) -> Iterator[tuple[str, Task]]:
    """Even over projects. A larger sample of a kind always starts with the smaller one."""
    sources = []
    for p in projects:
        run = corpus.remembered(("lines", p, TRACER), functools.partial(lines_run, p))
        nodes = {
            f.relative_to(p.home).as_posix(): list(ast.walk(parse(f))) for f in python_files(p.home)
        }
        sources.append([Source(p, file, run.get(file, []), nodes) for file in p.sources()])
    for kind in KINDS:
        rng = random.Random(f"{seed}/{kind}")
        groups = [
            [task for source in group for task in getattr(source, kind)()] for group in sources
        ]
        for group in (*groups, groups):
            rng.shuffle(group)
        yield from (
            (kind, task)
            for _, task in zip(
                range(size), filter(Task.fair, common.round_robin(groups)), strict=False
            )
        )
