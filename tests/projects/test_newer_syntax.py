"""Syntax up to Python 3.14 is read on any Python, and judged by the project's."""

import ast

import pytest

from surehand.syntax.parsing import compile_error, parse_text
from surehand.workspace.document import Document

# Each with the release that it needs.
NEW = [
    (12, "type Ids = list[missing]"),
    (12, "type Pair[T: missing] = tuple[T, T]"),
    (12, "async def first[T: (int, missing), *Ts, **P](xs: T) -> T:\n    return xs"),
    (12, "class Box[T](missing[T]):\n    pass"),
    (12, "print(f\"é{'\\n'.join(missing)!r:>{9}}\")"),
    (13, "class Box[T = missing, *Ts = *tuple[int]]:\n    pass"),
    (14, 'print(t"é {missing!r:>{9}} {{}}")'),
    (12, 'print(f"{"é" + f"{missing["a"]}"}")'),
    (12, 'print(f"{ # why\n  missing = }" "a")'),
    (12, "class Box[\n  T,  # é\n\n  U: missing,\n]: pass"),
    (14, "try: pass\nexcept OSError, missing: pass"),
]


def reviewed(project, text, minor):
    project.write({".python-version": f"3.{minor}", "a.py": text.encode()})
    findings = project.run("review").findings
    return [
        (each.code, each.source_line[each.column - 1 : each.end_column - 1]) for each in findings
    ]


@pytest.mark.parametrize(("minor", "text"), NEW)
def test_a_typo_inside_new_syntax_is_found_in_its_place(project, minor, text):
    assert reviewed(project, text.replace("\n", "\r\n"), minor) == [("undefined-name", "missing")]


@pytest.mark.parametrize(("minor", "text"), NEW)
def test_new_syntax_is_an_error_in_an_older_project(project, tmp_path, minor, text):
    (tmp_path / "old/bin").mkdir(parents=True)
    (tmp_path / "old/bin/python").touch()
    (tmp_path / "old/pyvenv.cfg").write_text(f"version = 3.{minor - 1}.0")
    context = project.write({"a.py": text}).context(python=str(tmp_path / "old"))
    messages = [each.message for each in project.run("review", context).findings]
    assert any(f"needs Python 3.{minor}, but the project's is" in each for each in messages)


@pytest.mark.parametrize(("_", "text"), NEW)
def test_a_tree_can_be_written_out_again(_, text):
    tree = parse_text(text)
    assert ast.dump(parse_text(ast.unparse(tree))) == ast.dump(tree)
    assert compile_error(text) is None


@pytest.mark.parametrize(
    "fault",
    [
        "def f(x)\n    return x",
        "def f[](x): pass",
        "def f[T U](x): pass",
        "type X = a, b",
        "x = type Y = int",
        'f"{a!z}"',
        'f"{}"',
        't"a" "b"',
        'print f"{a}"',
        "return 1",
    ],
)
def test_a_mistake_beside_new_syntax_is_still_an_error(project, fault):
    project.write({".python-version": "3.14", "a.py": f"type A = int\n{fault}\n"})
    errors = [each for each in project.run("review").findings if each.code == "syntax-error"]
    assert [(each.severity, each.line) for each in errors] == [("error", 2)]


@pytest.mark.parametrize(
    "declared",
    [
        {"pyproject.toml": '[project]\nrequires-python = ">=3.13,<4"'},
        {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.13"'},
        {"member/.python-version": "cpython-3.13.1"},
        {"member/a.py": '# /// script\n# requires-python = ">=3.13"\n# ///\ntype A[T = int] = T\n'},
    ],
)
def test_a_declared_version_holds_whichever_interpreter_is_at_hand(project, declared):
    project.write({"member/a.py": "type A[T = int] = T\n", **declared})
    assert project.run("review").findings == ()


def test_rename_reaches_into_new_syntax(project):
    text = 'type A[T = Old] = Old\ndef f[T: Old](d): return t"{d["k"]:{Old}}"\nclass Old: pass\n'
    project.write({".python-version": "3.14", "a.py": text})
    project.apply(project.run("rename", target="Old", newName="Newer"))
    assert project.read("a.py") == text.replace("Old", "Newer")


def test_names_that_only_look_like_new_syntax_are_left_alone():
    text = "type A = int\nfor type in [1]: type = 'def f[T]'  # class C[T]\nx.type = [f'{type}']\n"
    document, tree = Document("", text), parse_text(text)
    assert [type(each).__name__ for each in tree.body] == ["TypeAlias", "For", "Assign"]
    assert document.source(tree.body[2].value.elts[0].values[0].value) == "type"
