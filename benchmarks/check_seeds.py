"""Half-done changes, made from tokens and trees alone. They share no code with the product."""

from __future__ import annotations

import ast
import io
import random
import tokenize
from dataclasses import dataclass
from pathlib import Path

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass
class HalfDone:
    word: str  # which the failing tests must name
    files: dict[str, str | None]  # the new texts; None deletes. No line changes its number.
    missed: str  # the file of the use that was missed
    lines: range | None = None  # where in it, if the fault has one place


class Sources:
    def __init__(self, root: Path, own: list[str]) -> None:
        self.own, self.texts, self.trees, self.names = own, {}, {}, {}
        for file in sorted(root.rglob("*.py")):
            path = file.relative_to(root).as_posix()
            if not path.startswith("."):
                text = self.texts[path] = file.read_text("utf-8")
                self.trees[path] = ast.parse(text)
                tokens = tokenize.generate_tokens(io.StringIO(text).readline)
                for token in tokens:
                    self.names.setdefault(token.string.strip("\"'"), []).append((path, token))

    def nodes(self, kind, paths=None):
        trees = ((path, self.trees[path]) for path in paths or self.trees)
        return [(p, node) for p, tree in trees for node in ast.walk(tree) if isinstance(node, kind)]

    def with_insertions(self, places) -> dict[str, str | None]:
        """Each place is a path, a line, a column and the text to put there."""
        lines = {path: self.texts[path].split("\n") for path, *_ in places}
        for path, number, column, text in sorted(set(places), reverse=True):
            line = lines[path][number - 1]
            lines[path][number - 1] = line[:column] + text + line[column:]
        return {path: "\n".join(each) for path, each in lines.items()}

    def suffixed(self, word, keep=lambda path, token: False):
        """The places at which a word, also one that is a whole string, gets `_x` added."""
        return [
            (path, token.start[0], token.start[1] + token.string.index(word) + len(word), "_x")
            for path, token in self.names.get(word, ())
            if not keep(path, token)
        ]

    def calls(self, name):
        return [
            (path, call)
            for path, call in self.nodes(ast.Call, {path for path, _ in self.names[name]})
            if name in (getattr(call.func, "id", None), getattr(call.func, "attr", None))
        ]


def lines_of(node: ast.AST) -> range:
    return range(node.lineno, node.end_lineno + 1)


def _renamed(sources: Sources, rng: random.Random, definitions, kinds) -> HalfDone | None:
    if not (words := [each.name for each in definitions if not each.name.startswith("__")]):
        return None
    word = rng.choice(words)
    uses = [
        (path, node)
        for path, node in sources.nodes(kinds, sorted({path for path, _ in sources.names[word]}))
        if word in (getattr(node, field, None) for field in ("id", "attr", "name"))
        if isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    ]
    if not uses:
        return None
    path, node = rng.choice(uses)
    places = sources.suffixed(word, lambda p, token: (p, token.end[0]) == (path, node.end_lineno))
    return HalfDone(word, sources.with_insertions(places), path, lines_of(node))


def renamed_global(sources: Sources, rng: random.Random) -> HalfDone | None:
    tops = [node for path in sources.own for node in sources.trees[path].body]
    definitions = [each for each in tops if isinstance(each, (*FUNCTIONS, ast.ClassDef))]
    return _renamed(sources, rng, definitions, (ast.Name, ast.Attribute, ast.alias))


def renamed_method(sources: Sources, rng: random.Random) -> HalfDone | None:
    members = [each for _, cls in sources.nodes(ast.ClassDef, sources.own) for each in cls.body]
    methods = [each for each in members if isinstance(each, FUNCTIONS)]
    return _renamed(sources, rng, methods, ast.Attribute)


def changed_signature(sources: Sources, rng: random.Random) -> HalfDone | None:
    """A function or method gains a required keyword, or one of its keywords is renamed."""
    name = rng.choice(sources.nodes(FUNCTIONS, sources.own))[1].name
    definitions = [each for each in sources.nodes(FUNCTIONS) if each[1].name == name]
    calls = sorted(sources.calls(name), key=lambda each: (each[0], each[1].lineno))
    if name.startswith("__") or not calls or any(each.args.kwarg for _, each in definitions):
        return None
    path, missed = rng.choice(calls)
    others = [each for each in calls if each[1] is not missed]
    if keywords := [each.arg for each in missed.keywords if each.arg]:
        word = rng.choice(keywords)
        spans = [(p, lines_of(node)) for p, node in (*definitions, *others)]
        places = sources.suffixed(
            word, lambda p, token: not any(p == q and token.start[0] in s for q, s in spans)
        )
    else:
        word, places = "extra_x", []
        for p, node in (*definitions, *others):
            lines = sources.texts[p].split("\n")
            if isinstance(node, ast.Call):
                parts, text = [*node.args, *node.keywords], "extra_x=None"
                end = node.end_lineno, node.end_col_offset - 1
            else:
                given = node.args
                parts = [*given.args, *given.defaults, given.vararg, *given.kwonlyargs]
                parts += given.kw_defaults
                text = "extra_x" if given.vararg or given.kwonlyargs else "*, extra_x"
                end = node.lineno, lines[node.lineno - 1].index("(") + 1
            if ends := [(each.end_lineno, each.end_col_offset) for each in parts if each]:
                end, text = max(ends), f", {text}"
            column = len(lines[end[0] - 1].encode()[: end[1]].decode())
            places.append((p, end[0], column, text))
    return HalfDone(word, sources.with_insertions(places), path, lines_of(missed))


def moved_file(sources: Sources, rng: random.Random) -> HalfDone | None:
    """One importer keeps the module's old name."""
    path = rng.choice([each for each in sources.own if "__" not in each])
    word = Path(path).stem
    imports = [
        (p, node)
        for p, node in sources.nodes((ast.Import, ast.ImportFrom))
        if word
        in ".".join([getattr(node, "module", "") or "", *(a.name for a in node.names)]).split(".")
    ]
    if not imports:
        return None
    missed = rng.choice(imports)[0]
    spans = [(p, lines_of(node)) for p, node in imports if p != missed]
    bound = {p for p, node in imports if p != missed and any(word in a.name for a in node.names)}
    places = sources.suffixed(
        word,
        lambda p, token: (
            p not in bound and not any(p == q and token.start[0] in s for q, s in spans)
        ),
    )
    files = sources.with_insertions(places)
    files[f"{path[:-3]}_x.py"] = files.get(path, sources.texts[path])
    return None if missed == path else HalfDone(word, files | {path: None}, missed)


def dropped_import(sources: Sources, rng: random.Random) -> HalfDone | None:
    path, node = rng.choice(sources.nodes((ast.Import, ast.ImportFrom), sources.own))
    alias, kept = rng.choice(node.names), type(node)(**{f: getattr(node, f) for f in node._fields})
    kept.names = [each for each in node.names if each is not alias]
    lines = sources.texts[path].split("\n")
    text = " " * node.col_offset + (ast.unparse(kept) if kept.names else "pass")
    lines[node.lineno - 1 : node.end_lineno] = [text] + [""] * (len(lines_of(node)) - 1)
    # An import that others take from here breaks them, so the fault may be in any file.
    return HalfDone(alias.asname or alias.name.partition(".")[0], {path: "\n".join(lines)}, "")


KINDS = (renamed_global, renamed_method, changed_signature, moved_file, dropped_import)
