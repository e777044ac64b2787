"""Undefined-name diagnostics: false alarms, seeded typos and their quick fixes.

    python names.py --server "CMD" [--set open|held] [--sample N] [--json [FILE]]

Alarms are name, attribute and import-member diagnostics on untouched source.
Diagnostics are recognised by their code and wording (KINDS). The rest are
counted by code under "ignored": if a server's own show up there, pass --match.

flagged    a new diagnostic of those kinds, or any new error, covers the typo
fixed      the preferred (else first) quick fix gives back the original text
in_top_10  one of the first ten quick fixes does
hinted     the message says "did you mean" and the right name
"""

from __future__ import annotations

import ast
import builtins
import collections
import contextlib
import dataclasses
import keyword
import random
import re
import string

import common
import corpus
from lspclient import (
    LspError,
    apply_edits,
    operations,
    read_text,
    to_offset,
    to_position,
    uri_to_path,
)

TYPOS = ("name", "self.attr", "member", "keyword")
ALARMS = ("name", "attribute", "import member", "other")
# Tried in order on "code: first line of the message". None: not about a misspelt name.
KINDS = [
    (
        None,
        r"^report(Unknown|Any|Unused|Private|Missing|Implicit|Unannotated|Uninitialized|Possibly)"
        r"|^possibly-|may be (undefined|uninitialized)|unable to detect|^F40[35]",
    ),
    (
        None,
        r"^reportOptional|attribute of .None.|`NoneType` has no|not defined on `None` in"
        r"|method not defined on type",
    ),
    (None, r"(cannot|could not) (find|resolve) (imported )?(module|import)|could not be resolved"),
    (
        "keyword",
        r"(unknown|unexpected|undefined)[- ](keyword|argument|parameter)"
        r"|no (parameter|keyword|argument) (named|called|.\w+.$)",
    ),
    (
        "import member",
        r"unknown import symbol|(could not|cannot) import|^(unresolved|unknown|undefined)-import",
    ),
    (
        "attribute",
        r"(undefined|unresolved|missing|unknown)[- ](module-)?(attribute|member)"
        r"|has no (\w+ )?(attribute|member)|not a known attribute|cannot access attribute",
    ),
    (
        "name",
        r"undefined[- ]?(name|variable|export)|(unresolved|unknown)[- ](reference|name)"
        r"|not defined",
    ),
    ("other", r"did you mean"),
]
SUPPRESSED = re.compile(r"#.*\b(noqa|ignore)\b")


def classify(diagnostic, match=None) -> str | None:
    text = f"{diagnostic.get('code', '')}: {diagnostic['message'].partition(chr(10))[0]}"
    if diagnostic.get("severity") == 4:  # a hint is not shown as a problem
        return None
    kind = next((kind for kind, pattern in KINDS if re.search(pattern, text, re.I)), None)
    return kind or ("other" if match and re.search(match, text) else None)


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

    def is_dynamic(self, cls, seen=()) -> bool:
        """Whether the class, or a base in this project, answers to any attribute."""
        if any(getattr(n, "name", "") in ("__getattr__", "__getattribute__") for n in cls.body):
            return True
        bases = (c for b in cls.bases for c in self.classes.get(last_name(b), ()))
        return any(self.is_dynamic(c, (*seen, cls)) for c in bases if c not in seen)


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


def fixed_text(client, file, action) -> str | None:
    """The buffer as the action would leave it; None if it also touches anything else."""
    action = client.resolve(action)
    edit = action.get("edit")
    command = action if isinstance(action.get("command"), str) else action.get("command")
    if not edit and command:
        before = len(client.applied_edits)
        client.request(
            "workspace/executeCommand",
            {"command": command["command"], "arguments": command.get("arguments", [])},
        )
        edit = next(iter(client.applied_edits[before:]), None)
    text = client.texts[client.path(file)]
    for op in operations(edit):
        if "kind" in op or client.path(uri_to_path(op["textDocument"]["uri"])) != client.path(file):
            return None
        text = apply_edits(text, op["edits"])
    return text


def try_typo(client, typo, original, untouched, args) -> dict:
    text = original[: typo.start] + typo.wrong + original[typo.start + len(typo.right) :]
    start, end = typo.start, typo.start + len(typo.wrong)
    known = {(d["range"]["start"]["line"], d["message"]) for d in untouched}

    def at_spot(found):
        return [
            d
            for d in found
            if (d["range"]["start"]["line"], d["message"]) not in known
            and d["range"]["start"]["line"] <= line <= d["range"]["end"]["line"]
            and to_offset(text, d["range"]["start"]) < end
            and to_offset(text, d["range"]["end"]) > start
        ]

    def flags(found):
        return [d for d in at_spot(found) if classify(d, args.match) or d.get("severity") == 1]

    line = to_position(text, start)["line"]
    client.change(typo.file, text)
    found = client.diagnostics(typo.file)
    if not flags(found) and not client.offers("diagnosticProvider", "textDocument/diagnostic"):
        # A pushing server may send a quick pass first and a full one after.
        with contextlib.suppress(TimeoutError):
            found = client.diagnostics(typo.file, args.grace, until=flags)
    flagged, fixes, restores = flags(found), [], []
    if flagged and client.offers("codeActionProvider", "textDocument/codeAction"):
        actions = client.code_actions(typo.file, flagged[0]["range"], flagged, only=["quickfix"])
        fixes = [
            a
            for a in actions
            if a.get("kind", "quickfix").startswith("quickfix") and not a.get("disabled")
        ]
        fixes.sort(key=lambda a: not a.get("isPreferred"))
        for action in fixes[:10]:
            try:
                restores.append(fixed_text(client, typo.file, action) == original)
            except (LspError, ValueError):
                restores.append(False)
    return {
        "kind": typo.kind,
        "at": f"{typo.project}/{typo.file}:{line + 1}",
        "typo": f"{typo.right} -> {typo.wrong}",
        "slip": typo.slip,
        "flagged": bool(flagged),
        "fixed": any(restores[:1]),
        "in_top_10": any(restores),
        "hinted": any(
            re.search(rf"(?i:did you mean)\W+{typo.right}\b", d["message"]) for d in flagged
        ),
        "fixes": [a["title"] for a in fixes[:4]],
        "said": [f"{d.get('code', '')}: {d['message'][:120]}" for d in flagged or at_spot(found)][
            :2
        ],
    }


def measure(server, projects, typos, args) -> dict:
    result = {"server": common.label(server), "lines": 0, "alarms": [], "typos": []}
    ignored = collections.Counter()
    for project in projects:
        common.progress(f"{result['server']}: {project.name}")
        with (
            corpus.workspace(project) as (root, env),
            common.connect(args, server, root, env) as client,
        ):
            result["info"] = client.server_info
            originals = {file: client.open(file) for file in project.sources()}
            common.wait_idle(client)
            for file, original in originals.items():
                result["lines"] += original.count("\n")
                untouched = client.diagnostics(file, 60)
                for d in untouched:
                    if kind := classify(d, args.match):
                        result["alarms"].append(
                            {
                                "kind": kind,
                                "at": f"{project.name}/{file}:{d['range']['start']['line'] + 1}",
                                "said": f"{d.get('code', '')}: {d['message'][:160]}",
                            }
                        )
                    else:
                        ignored[str(d.get("code") or d.get("source"))] += 1
            for file, original in originals.items():
                mine = [t for t in typos if (t.project, t.file) == (project.name, file)]
                if mine:
                    untouched = client.diagnostics(file, 60)
                    result["typos"] += [
                        try_typo(client, t, original, untouched, args) for t in mine
                    ]
                    client.change(file, original)
    return {**result, "ignored": dict(ignored.most_common())}


def main():
    parser = common.parser(__doc__, sample=25, sample_help="typos of each kind")
    parser.add_argument("--match", metavar="REGEX", help='also count these "code: message"')
    parser.add_argument(
        "--grace", type=float, default=0.3, help="seconds to wait for a second push"
    )
    args = parser.parse_args()
    projects = corpus.projects(args.set)
    typos = sample_typos(projects, args.sample, args.seed)
    results = [measure(server, projects, typos, args) for server in args.server]

    alarms, caught, summary = [], [], []
    for r in results:
        kinds = collections.Counter(a["kind"] for a in r["alarms"])
        r["alarms_per_10k"] = round(sum(kinds[k] for k in ALARMS) * 10_000 / r["lines"], 1)
        alarms.append(
            {
                "server": r["server"],
                "lines": r["lines"],
                **{k: kinds[k] for k in ALARMS},
                "alarms per 10k": r["alarms_per_10k"],
                "keyword (apart)": kinds["keyword"],
                "ignored": sum(r["ignored"].values()),
            }
        )
        for kind in (*TYPOS, "all"):
            tried = [t for t in r["typos"] if kind in (t["kind"], "all")]
            caught.append(
                {
                    "server": r["server"],
                    "typo": kind,
                    **{
                        key: common.share(sum(t[key] for t in tried), len(tried))
                        for key in ("flagged", "fixed", "in_top_10", "hinted")
                    },
                }
            )
        summary.append(
            f"{r['server']}: {r['alarms_per_10k']} alarms/10k lines, "
            f"flagged {caught[-1]['flagged']}, fixed {caught[-1]['fixed']}"
        )
    common.report(
        args,
        [alarms, caught],
        f"names[{args.set}] " + "; ".join(summary),
        {"alarms": alarms, "table": caught, "results": results},
    )


if __name__ == "__main__":
    main()
