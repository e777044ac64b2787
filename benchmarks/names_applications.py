"""Typos in real applications: in fields, ORM keywords, lookups, settings and ordinary names.

    python names_applications.py --server "CMD" [--set open|held|unseen|all] [--sample N] [--seed N]

The places are found with `ast` alone, so they include some whose type no server can know, such
as `task.title` on a parameter with no annotation. Every third typo is no near miss but a word
that the project does not have. "Flagged" and "fixed" are as in names.py.
"""

from __future__ import annotations

import ast
import random
import re

import applications
import common
import corpus
from names import try_typo
from names_typos import SUPPRESSED, Sites, Typo, last_name, misspell

KINDS = ("field", "orm keyword", "lookup", "setting", "ordinary")
OTHER_WORDS = (
    "caption", "headline", "nickname", "quantity", "deadline", "warehouse", "surcharge", "venue",
    "altitude", "barcode", "mileage", "postcode", "tonnage", "voltage",
)  # fmt: skip
COLUMN = re.compile(r"\w*Field|ForeignKey|Column|mapped_column|relationship")
TAKE_KEYWORDS = (
    "filter", "filter_by", "exclude", "get", "create", "get_or_create", "update_or_create",
    "get_object_or_404",
)  # fmt: skip
TAKE_STRINGS = ("order_by", "values", "values_list", "select_related", "prefetch_related", "only")


class ApplicationSites(Sites):
    def __init__(self, project):
        super().__init__(project)
        self.trees = {file: tree for file, tree in self.trees.items() if "migrations" not in file}
        classes = (each for found in self.classes.values() for each in found)
        self.models = {each.name: fields for each in classes if (fields := fields_of(each))}
        self.fields = set().union(*self.models.values())

    def __iter__(self):
        for typo in super().__iter__():
            typo.kind = "ordinary"
            yield typo
        for file, tree in self.trees.items():
            text, index = self.texts[file], common.locator(self.texts[file])
            for kind, node, word in self.framework_names(tree):
                start = index(node.lineno, node.col_offset)
                end = index(node.end_lineno, node.end_col_offset)
                at = (text.rfind if isinstance(node, ast.Attribute) else text.find)(
                    word, start, end
                )
                if len(word) >= 3 and not SUPPRESSED.search(text[at:].partition("\n")[0]):
                    yield Typo(kind, self.project.name, file, at, word)

    def framework_names(self, tree):
        has_settings = "from django.conf import settings" in ast.unparse(tree)
        for node in ast.walk(tree):
            match node:
                case ast.ClassDef(name) if name in self.models:
                    yield from self.fields_read(node, {"self": name})
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    yield from self.fields_read(node, self.holders(node))
                case ast.Attribute(ast.Name("settings"), name, ast.Load()) if has_settings:
                    yield "setting", node, name
                case ast.Call():
                    yield from self.in_query(node)

    def holders(self, function):
        """The variables that are named after a model, annotated with one, or loaded from one."""
        found = {re.sub(r"\B(?=[A-Z])", "_", name).lower(): name for name in self.models}
        for node in ast.walk(function):
            match node:
                case ast.arg(name, annotation) if last_name(annotation) in self.models:
                    found[name] = last_name(annotation)
                case ast.Assign([ast.Name(name)], ast.Call() as value):
                    words = re.findall(r"\w+", ast.unparse(value))
                    if models := [word for word in words[:2] if word in self.models]:
                        found[name] = models[0]
        if function.args.args and function.args.args[0].arg == "request":
            found.pop("request", None)  # the framework's, though a model may have that name
        return found

    def fields_read(self, scope, holders):
        for node in ast.walk(scope):
            match node:
                case ast.Attribute(ast.Name(name), field, ast.Load()) if name in holders:
                    if field in self.models[holders[name]]:
                        yield "field", node, field

    def in_query(self, call):
        method = last_name(call.func)
        if method in TAKE_KEYWORDS or method in self.models:
            for keyword in call.keywords:
                first, *rest = (keyword.arg or "").split("__")
                if first in self.fields:
                    yield "lookup" if rest else "orm keyword", keyword, first
                    yield from (("lookup", keyword, each) for each in rest if each not in first)
        for argument in call.args if method in TAKE_STRINGS else ():
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                if (first := argument.value.lstrip("-").split("__")[0]) in self.fields:
                    yield "lookup", argument, first


def fields_of(cls) -> set[str]:
    """The fields that a Django, SQLAlchemy or pydantic model declares in its own body."""
    bases, found = " ".join(map(ast.unparse, cls.bases)), set()
    if "Model" not in bases or re.search("Form|Admin|Serializer", bases):
        return found
    for node in cls.body:
        match node:
            case ast.AnnAssign(ast.Name(name)):
                found.add(name)
            case ast.Assign([ast.Name(name)], ast.Call(maker)):
                found |= {name} if COLUMN.fullmatch(last_name(maker) or "") else set()
    return found


def sample_typos(projects, count, seed) -> list[Typo]:
    sites = {each.name: ApplicationSites(each) for each in projects}
    found = [list({(t.file, t.start): t for t in each}.values()) for each in sites.values()]
    rng, by_kind = random.Random(seed), []
    for kind in KINDS:
        groups = [[each for each in group if each.kind == kind] for group in found]
        by_kind.append(common.round_robin([rng.sample(each, len(each)) for each in groups]))
    typos = list(common.round_robin(by_kind))[:count]
    for number, typo in enumerate(typos):
        words = sites[typo.project].words
        if number % 3 == 2:
            word = rng.choice([each for each in OTHER_WORDS if each not in words])
            typo.wrong, typo.slip = word.upper() if typo.right.isupper() else word, "other word"
        else:
            typo.wrong, typo.slip = misspell(typo.right, words, rng)
    return typos


def measure(server, projects, typos, args):
    for project in projects:
        common.progress(f"{common.label(server)}: {project.name}")
        mine = [each for each in typos if each.project == project.name]
        with (
            corpus.workspace(project) as (root, env),
            common.connect(args, server, root, env) as client,
        ):
            originals = {file: client.open(file) for file in sorted({t.file for t in mine})}
            common.wait_idle(client)
            for file, original in originals.items():
                untouched = client.diagnostics(file, 120)
                for typo in (each for each in mine if each.file == file):
                    yield try_typo(client, typo, original, untouched, args)
                client.change(file, original)


def main():
    sets = (*applications.SETS, "all")
    parser = common.parser(__doc__, sample=100, sample_help="typos in all", sets=sets)
    parser.add_argument("--grace", type=float, default=1, help="seconds to wait for a second push")
    parser.set_defaults(match=None)
    args = parser.parse_args()
    projects = applications.applications(args.set)
    typos = sample_typos(projects, args.sample, args.seed)
    results = {common.label(s): list(measure(s, projects, typos, args)) for s in args.server}
    rows = []
    for server, tried in results.items():
        for kind in (*KINDS, "all"):
            some = [each for each in tried if kind in (each["kind"], "all")]
            near = [each for each in some if each["slip"] != "other word"]
            flagged = common.share(sum(each["flagged"] for each in some), len(some))
            fixed = common.share(sum(each["fixed"] for each in near), len(near))
            rows.append({"server": server, "typo": kind, "flagged": flagged, "fixed": fixed})
    totals = (f"{r['server']}: flagged {r['flagged']}" for r in rows if r["typo"] == "all")
    common.report(args, [rows], "; ".join(totals), {"table": rows, "results": results})


if __name__ == "__main__":
    main()
