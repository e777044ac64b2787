"""The labelled requests that train_reader.py learns from, varied as real projects vary.

They are those in benchmarks/refactor_requests, less the projects in HELD, and the requests for
other jobs in benchmarks/wordings_*.toml.
"""

from __future__ import annotations

import random
import re
import runpy
import tomllib
from collections.abc import Iterator
from keyword import iskeyword
from pathlib import Path

from surehand.jobs.do import vocabulary
from surehand.jobs.do.tokens import says, tokens

Files, Requests = dict[str, str], dict[str, list[str]]

REPOSITORY = Path(__file__).parent.parent
BENCHMARK = runpy.run_path(str(REPOSITORY / "benchmarks" / "refactor_requests.py"))
HELD = ("cinema", "hotel", "orchard", "payroll", "radio")
BASIC = "shop"  # its requests are the most ordinary ones, so each variant has them all
PLAIN_NAMES = vocabulary.words(
    "load save parse fetch render send build check clean format log cache print sort count total "
    "update run start stop open close read write get find match process handle show list twice "
    "double half main setup apply convert compute search report price size value data result "
    "limit strict debug verbose retry store copy reset finish work next one two f g x n q"
)


def crowded(files: Files, requests: Requests, chance: random.Random) -> tuple[Files, Requests]:
    """Define many of the requests' English words, as a large project does."""
    taken = " ".join([*files, *files.values()]).lower()
    said = {each.word for text in requests for each in tokens(text) if each.may_be_name}
    words = sorted(e for e in said if e.isidentifier() and not iskeyword(e) and e not in taken)
    chosen = chance.sample(words, len(words) // 3)
    methods = "".join(f"    def {each}(self, value): ...\n" for each in chosen[0::3])
    functions = "".join(f"def {each}(value): ...\n" for each in chosen[1::3])
    classes = "".join(f"class {each.title()}: ...\n" for each in chosen[2::6])
    more = {"zz/zy.py": f"class Zy:\n{methods}", "zz/zx.py": functions + classes}
    return files | more | {f"zz/{each}.py": "" for each in chosen[5::6]}, requests


def plainly_named(
    files: Files, requests: Requests, chance: random.Random
) -> tuple[Files, Requests]:
    """Give the functions, and half of the new names, words that are also plain English."""
    code = " ".join([*files, *files.values()])
    free = sorted(PLAIN_NAMES - {*re.findall(r"\w+", code)})
    chance.shuffle(free)
    old = dict.fromkeys(re.findall(r"def ((?!test)[a-z]+_\w+)", code))
    names = {each: free.pop() for each in [*old][: len(free) - 10]}
    varied = {}
    for text, commands in requests.items():
        new = dict.fromkeys(
            re.findall(r"(?:^rename \S+ |--add '?)([a-z]+_\w+)", " ".join(commands))
        )
        own = names | dict(zip(new, chance.sample(free, chance.choice((0, 3))), strict=False))
        varied[_replaced(text, own)] = [_replaced(each, own) for each in commands]
    return {path: _replaced(text, names) for path, text in files.items()}, varied


def with_remarks(files: Files, requests: Requests, chance: random.Random) -> tuple[Files, Requests]:
    """Open some requests with another one's reason, which names things that are not to change."""
    asking = vocabulary.MODALS.union(
        *(
            vocabulary.CLASSES_OF_WORDS[e]
            for e in ("rename", "change", "move", "delete", "inline", "add")
        )
    )
    known = {*re.findall(r"\w+", " ".join([*files, *files.values()])), "py"}
    remarks = [
        f"{first}. "
        for first, _, rest in (each.partition(". ") for each in requests if requests[each])
        if rest and not says(words := tokens(first), asking | {"->"})
        if (code := [each.text for each in words if each.is_code])
        if known.issuperset(re.findall(r"\w+", " ".join(code)))
    ]
    is_direct = re.compile(r"[^.]*(?:\.py[^.]*)*\.?").fullmatch
    return files, {
        (chance.choice(remarks) if is_direct(text) and chance.random() < 0.6 else "") + text: each
        for text, each in requests.items()
    }


def _replaced(text: str, names: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)


def labelled(folder: Path) -> Iterator[tuple[str, Path, Requests]]:
    """Write the projects into a folder, and yield each one's name, root and requests."""
    chance, variants = random.Random(1), (crowded, plainly_named, with_remarks)
    for source in sorted(each for each in BENCHMARK["SETS"].iterdir() if each.name not in HELD):
        sets = {each.stem: tomllib.loads(each.read_text("utf-8")) for each in source.iterdir()}
        project = sets.pop("project")
        every = [pair for name in sorted(sets) for pair in sets[name].items()]
        for number, vary in enumerate(variants):
            share = every if source.name == BASIC else every[number :: len(variants)]
            files, requests = vary(project, dict(share), chance)
            root = folder / f"{source.name}-{number}"
            for path, text in files.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_text(text, "utf-8")
            yield source.name, root, requests
    wordings = sorted(REPOSITORY.glob("benchmarks/wordings_*.toml"))
    jobs = (pair for each in wordings for pair in tomllib.loads(each.read_text("utf-8")).items())
    yield (
        "orders",
        REPOSITORY / "demo/orders",
        {r: [] for job, e in jobs if job != "rename" for r in e},
    )
