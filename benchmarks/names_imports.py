"""Take one import out of a real application, and see which one `fix` prefers.

    python names_imports.py [--set open|held|all] [--sample N] [--seed N] [--json [FILE]]

right     it is the import that was there, or one that Python shows to give the same object
asked     no fix is preferred, but the right one is among the choices
missed    the right one is not offered, and no other is preferred
wrong     another fix is preferred
"""

from __future__ import annotations

import ast
import collections
import importlib.util
import os
import random
import subprocess

import applications
import common
import corpus
from surehand.context import Context
from surehand.jobs.shared.faults import faults_in
from surehand.lint.analyzer import Analyzer
from surehand.syntax.imports import Import, imports_in
from surehand.workspace.settings import UserSettings
from surehand.workspace.snapshot import Snapshot

VERDICTS = ("right", "asked", "missed", "wrong")


def removals(project):
    """Each (file, text without one import, that import), for imports that the file uses."""
    for file in (each for each in project.sources() if "migrations" not in each):
        text = (project.home / file).read_text("utf-8")
        tree, index = ast.parse(text), common.locator(text)
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        package = file.rpartition("/")[0].replace("/", ".")
        for node in tree.body:
            imports = imports_in(node)
            for gone in imports:
                if gone.binds in used and gone.module != "__future__":
                    start = index(node.lineno, node.col_offset)
                    end = index(node.end_lineno, node.end_col_offset)
                    rest = "\n".join(str(each) for each in imports if each != gone)
                    module = importlib.util.resolve_name(gone.module, package)
                    yield (
                        file,
                        text[:start] + rest + text[end:],
                        Import(module, gone.name, gone.alias),
                    )


def is_same(project, root, env, label, gone) -> bool:
    if label == str(gone) or not label.startswith(("from ", "import ")):
        return label == str(gone)
    code = f"{gone}\nfirst = {gone.binds}\n{label}\nassert first is {gone.binds}"
    python = [corpus.python_of(root), *([project.manage, "shell"] if project.manage else [])]
    done = subprocess.run(
        [*python, "-c", code], cwd=root, env=os.environ | env, capture_output=True
    )
    return done.returncode == 0


def measure(project, count, seed):
    with corpus.workspace(project) as (root, env):
        settings = UserSettings(python=str(corpus.python_of(root)))
        analyzer, found = Analyzer(settings.python), list(removals(project))
        for file, text, gone in random.Random(seed).sample(found, min(count, len(found))):
            faults = faults_in(Context(Snapshot(root, {file: text}), settings, analyzer), file)
            fixes = [fix for fault in faults if fault.word == gone.binds for fix in fault.fixes]
            if preferred := {fix.label for fix in fixes if fix.preferred}:
                is_right = all(is_same(project, root, env, each, gone) for each in preferred)
                verdict = "right" if is_right else "wrong"
            elif any(fault.word == gone.binds for fault in faults):
                labels = dict.fromkeys(fix.label for fix in fixes)
                is_offered = any(is_same(project, root, env, each, gone) for each in labels)
                verdict = "asked" if is_offered else "missed"
            else:
                continue  # the file binds the name in another way too
            offered = "; ".join(sorted(preferred) or labels)
            yield {"verdict": verdict, "file": file, "import": str(gone), "offered": offered}


def main():
    sets = (*applications.SETS, "all")
    parser = common.parser(__doc__, 25, "imports of each application", servers=False, sets=sets)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    projects = applications.applications(args.set)
    rows = [row for each in projects for row in measure(each, args.sample, args.seed)]
    counts = collections.Counter(row["verdict"] for row in rows)
    summary = f"of {len(rows)} imports: " + ", ".join(f"{counts[v]} {v}" for v in VERDICTS)
    common.report(args, [[r for r in rows if r["verdict"] != "right"]], summary, {"imports": rows})


if __name__ == "__main__":
    main()
