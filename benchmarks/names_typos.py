"""Seed typos in real projects, in places where a misspelling is certainly an error."""

from __future__ import annotations

import ast
import builtins
import collections
import dataclasses
import importlib
import keyword
import random
import re
import string
import sys

import common
from lspclient import read_text

TYPOS = ("name", "self.attr", "member", "keyword", "annotated", "constructed")
SUPPRESSED = re.compile(r"#.*\b(noqa|ignore)\b")
BUILTIN_CLASSES = ("str", "bytes", "int", "list", "dict", "set", "frozenset", "tuple", "bytearray")


@dataclasses.dataclass
class Typo:
    kind: str
    project: str
    file: str
    start: int
    right: str
    wrong: str = ""
    slip: str = ""


class Sites:
    """The places in one project where a misspelling is certainly an error."""

    def __init__(self, project):
        self.project = project
        self.top = project.package.rpartition("/")[2]
        self.texts = {f: read_text(project.home / f) for f in project.sources()}
        self.trees = {f: ast.parse(text) for f, text in self.texts.items()}
        self.words = set(re.findall(r"\w+", "\n".join(self.texts.values())))
        self.modules = {  # less those that answer to any attribute
            f.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2]
            for f, text in self.texts.items()
            if "\ndef __getattr__" not in text
        }
        self.classes, self.signatures = collections.defaultdict(list), collections.defaultdict(list)
        for node in (n for tree in self.trees.values() for n in ast.walk(tree)):
            if isinstance(node, ast.ClassDef):
                self.classes[node.name].append(node)
                self.signatures[node.name] += [
                    n.args for n in node.body if getattr(n, "name", "") == "__init__"
                ]
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                self.signatures[node.name].append(node.args)

    def __iter__(self):
        for file, tree in self.trees.items():
            text, index = self.texts[file], common.locator(self.texts[file])
            lines, used = text.split("\n"), set()
            for kind, node, word in self.in_tree(tree):
                if isinstance(node, ast.Attribute):
                    line, start = (
                        node.end_lineno,
                        index(node.end_lineno, node.end_col_offset) - len(word),
                    )
                else:
                    line, start = node.lineno, index(node.lineno, node.col_offset)
                if (
                    len(word) >= 3
                    and not word.startswith("__")
                    and text.startswith(word, start)
                    and not SUPPRESSED.search(lines[line - 1])
                    and (kind, line) not in used
                ):
                    used.add((kind, line))
                    yield Typo(kind, self.project.name, file, start, word)

    def in_tree(self, tree):
        modules = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                modules |= {
                    a.asname or a.name
                    for a in node.names
                    if a.name == self.top and a.name in self.modules
                }
            elif isinstance(node, ast.ImportFrom) and (
                node.level or node.module.split(".")[0] == self.top
            ):
                if not node.module or node.module == self.top:
                    modules |= {a.asname or a.name for a in node.names if a.name in self.modules}
                if (node.module or self.top).rpartition(".")[2] in self.modules:
                    yield from (("member", alias, alias.name) for alias in node.names)
            elif isinstance(node, ast.ClassDef) and not self.is_dynamic(node):
                yield from (
                    ("self.attr", n, n.attr) for n in ast.walk(node) if reads_from(n, {"self"})
                )
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                if node.id not in ("self", "cls") and not hasattr(builtins, node.id):
                    yield "name", node, node.id
            elif reads_from(node, modules):
                yield "member", node, node.attr
            elif isinstance(node, ast.Call):
                signatures = self.signatures.get(last_name(node.func))
                for kw in node.keywords:
                    if signatures and all(takes_only_named(s, kw.arg) for s in signatures):
                        yield "keyword", kw, kw.arg
        yield from self.typed_values(tree)

    def typed_values(self, tree):
        """Attributes of a local that is bound once, by an annotation or a constructor call."""
        known = {*BUILTIN_CLASSES, *standard_classes(tree)} | {
            name for name, classes in self.classes.items() if not any(map(self.is_dynamic, classes))
        }
        for function in ast.walk(tree):
            if not isinstance(function, (ast.FunctionDef, ast.AsyncFunctionDef)):
                continue
            nodes, kinds = list(ast.walk(function)), {}
            bound = collections.Counter(map(name_bound_by, nodes))
            for node in nodes:
                match node:
                    case ast.arg(name, annotation) | ast.AnnAssign(ast.Name(name), annotation):
                        is_starred = node in (function.args.vararg, function.args.kwarg)
                        if annotated_class(annotation) in known and not is_starred:
                            kinds[name] = "annotated"
                    case ast.Assign([ast.Name(name)], ast.Call(ast.Name(cls))) if cls in known:
                        kinds[name] = "constructed"
            once = {name for name in kinds if bound[name] == 1}
            yield from ((kinds[n.value.id], n, n.attr) for n in nodes if reads_from(n, once))

    def is_dynamic(self, cls) -> bool:
        """Whether the class, or a base in this project, answers to any attribute."""
        family = [cls]
        for each in family:
            bases = (c for b in each.bases for c in self.classes.get(last_name(b), ()))
            family += (c for c in bases if c not in family)
        names = {getattr(node, "name", "") for each in family for node in each.body}
        return not names.isdisjoint(("__getattr__", "__getattribute__"))


def standard_classes(tree):
    """The classes that a module imports by name from the standard library."""
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and not node.level and node.module != "typing":
            if node.module.partition(".")[0] in sys.stdlib_module_names:
                for alias in node.names:
                    cls = getattr(importlib.import_module(node.module), alias.name, None)
                    if isinstance(cls, type) and not hasattr(cls, "__getattr__"):
                        yield alias.asname or alias.name


def annotated_class(annotation) -> str | None:
    """`C` for `C`, `"C"`, `C[...]`, `C | None` and `Optional[C]`."""
    match annotation:
        case ast.Constant(str(text)) if text.isidentifier():
            return text
        case ast.BinOp(inner, _, ast.Constant(None)) | ast.Subscript(ast.Name("Optional"), inner):
            return annotated_class(inner)
        case ast.Name(name) | ast.Subscript(ast.Name(name)):
            return name
    return None


def name_bound_by(node) -> str | None:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return node.arg if isinstance(node, ast.arg) else None


def reads_from(node, owners) -> bool:
    return (
        isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Load)
        and isinstance(node.value, ast.Name)
        and node.value.id in owners
    )


def last_name(node) -> str | None:
    if isinstance(node, ast.Subscript):
        return last_name(node.value)
    return getattr(node, "id", None) or getattr(node, "attr", None)


def takes_only_named(arguments, name) -> bool:
    return not arguments.kwarg and name in [a.arg for a in arguments.args + arguments.kwonlyargs]


def misspell(word, taken, rng) -> tuple[str, str]:
    """One slip of the fingers that gives an identifier found nowhere in the project."""
    while True:
        i = rng.randrange(len(word))
        letter = rng.choice(string.ascii_uppercase if word[i].isupper() else string.ascii_lowercase)
        slip, wrong = rng.choice(
            [
                ("delete", word[:i] + word[i + 1 :]),
                ("insert", word[:i] + letter + word[i:]),
                ("transpose", word[:i] + word[i + 1 : i + 2] + word[i] + word[i + 2 :]),
                ("substitute", word[:i] + letter + word[i + 1 :]),
            ]
        )
        if (
            wrong.isidentifier()
            and wrong not in taken
            and not keyword.iskeyword(wrong)
            and not hasattr(builtins, wrong)
        ):
            return wrong, slip


def sample_typos(projects, per_kind, seed) -> list[Typo]:
    """A larger sample always starts with the smaller one."""
    sites = {p.name: Sites(p) for p in projects}
    found = {name: list(s) for name, s in sites.items()}
    typos = []
    for kind in TYPOS:
        rng = random.Random(f"{seed}/{kind}")
        groups = [[t for t in group if t.kind == kind] for group in found.values()]
        for group in groups:
            rng.shuffle(group)
        for typo in list(common.round_robin(groups))[:per_kind]:
            typo.wrong, typo.slip = misspell(typo.right, sites[typo.project].words, rng)
            typos.append(typo)
    return typos
