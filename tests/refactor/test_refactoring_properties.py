"""A generated program prints the same after any refactoring that is offered."""

import ast
import random

import pytest

from refactor.refactoring import printed, run

NAMES = ["a", "b", "c", "d"]
MAIN = """
import app.core
from app import core
from app.core import f0, f1 as other

for n in range(3):
    print(f0(n, 2, [1]), other(n, b=1, log=[]), core.f2(1, n, []), app.core.f0(n, n, []))
"""


def expression(rng, names, callees):
    left, right = rng.choice(names), rng.choice([*names, "3", "LIMIT"])
    forms = [f"{left} + {right}", f"{left} - {right}", f"{left} * 2", "len(log)"]
    forms += [f"note(log, {left})", f"({left} if {right} else 1)", f"math.gcd({left}, {right})"]
    forms += [f"{each}(note(log, {left}), len(log), log)" for each in callees]
    return rng.choice(forms)


def block(rng, names, callees, depth, in_loop):
    lines, names = [], list(names)
    for _ in range(rng.randint(2, 3)):
        value, kind = expression(rng, names, callees), rng.random()
        if kind < 0.3 and depth:
            loops = kind < 0.12
            lines.append("for _ in range(2):" if loops else f"if {value} > 2:")
            inner = block(rng, names, callees, depth - 1, in_loop or loops)
            if not loops and rng.random() < 0.6:
                inner.append(rng.choice([f"return {names[0]}", *["break", "continue"] * in_loop]))
            lines += [f"    {each}" for each in inner]
        elif kind < 0.45:
            lines.append(f"log.append({value})")
        else:
            name = rng.choice([*NAMES, f"v{rng.randrange(1000)}"])
            lines += [f"{name} = {value}", *[f"print({name} * 2)"] * (name[0] == "v")]
            names.append(name)
    return lines


def program(project, rng):
    text = "import math\n\nLIMIT = 4\n\n\ndef note(log, n):\n    log.append(n)\n    return n\n"
    for index in range(3):
        body = block(rng, ["a", "b"], [f"f{each}" for each in range(index)], 2, False)
        lines = "".join(f"    {each}\n" for each in [*body, "return a - b + len(log)"])
        text += f"\n\ndef f{index}(a, b, log):\n{lines}"
    project.write({"app/__init__.py": "", "app/core.py": text, "main.py": MAIN})
    return ast.parse(text)


def extraction(rng, tree):
    owners = [
        n for f in tree.body[3:] for n in ast.walk(f) if isinstance(getattr(n, "body", 0), list)
    ]
    body = rng.choice(owners).body
    first, last = sorted(rng.choices(range(len(body)), k=2))
    return f"extract app/core.py:{body[first].lineno}-{body[last].end_lineno} part"


def variable(rng, tree):
    node = rng.choice([n for n in ast.walk(tree) if isinstance(n, ast.BinOp | ast.Call)])
    span = f"{node.lineno}:{node.col_offset + 1}-{node.lineno}:{node.end_col_offset + 1}"
    return f"extract app/core.py:{span} part" + rng.choice(["", " --variable"])


def inlining(rng, tree):
    nodes = [n for n in ast.walk(tree) if isinstance(n, ast.Assign) and n.targets[0].id[0] in "vcL"]
    node = rng.choice(nodes)
    return f"inline app/core.py:{node.lineno}:{node.col_offset + 1}"


def reordering(rng, _):
    order = ",".join(rng.choice([("b", "a", "log"), ("log", "a", "b"), ("a", "log", "b")]))
    return f"signature app/core.py::f{rng.randrange(3)} --order {order} --add z=0 --pass z=1"


def module(rng, _):
    return rng.choice(
        ["rename app/core.py kernel", "move app/core.py --to app/inner/core.py", "rename app lib"]
    )


def deletion(rng, _):
    return f"delete app/core.py::{rng.choice(['LIMIT', 'note', 'f2', 'spare', 'spare'])}"


@pytest.mark.parametrize(
    ("command", "count"),
    [(extraction, 30), (variable, 20), (inlining, 20), (reordering, 8), (module, 5), (deletion, 6)],
)
def test_the_program_prints_the_same(project, command, count):
    done = 0
    for seed in range(count):
        rng, each = random.Random(seed), type(project)(project.root / str(seed))
        line = command(rng, program(each, rng))
        each.write({"app/core.py": each.read("app/core.py") + "\n\ndef spare():\n    pass\n"})
        before, outcome = printed(each), run(each, line)

        assert outcome.status in ("proposed", "refused"), (seed, line, outcome.summary)
        assert all(check.passed for check in outcome.checks), (seed, line, outcome.summary)
        if outcome.proposal:
            assert printed(each.apply(outcome)) == before, (seed, line)
            done += 1
    assert done >= count / 3


@pytest.mark.parametrize("seed", range(6))
def test_a_move_there_and_back_restores_every_definition(project, seed):
    def definitions():
        tree = ast.parse(project.read("app/core.py"))
        return sorted(ast.dump(each) for each in tree.body if not isinstance(each, ast.Import))

    rng = random.Random(seed)
    program(project, rng)
    name, before, was = (
        rng.choice(["f0", "f1", "f2", "note", "LIMIT"]),
        printed(project),
        definitions(),
    )

    project.apply(run(project, f"move app/core.py::{name} --to app/other.py"))
    there = printed(project)
    project.apply(run(project, f"move app/other.py::{name} --to app/core.py"))

    assert (there, printed(project), definitions()) == (before, before, was)
