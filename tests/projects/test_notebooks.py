"""Notebooks and `# %%` scripts are code like any other."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surehand.workspace import notebook
from surehand.workspace.document import Document
from surehand.workspace.edits import Edit, FileChange

PREP = {"prep.py": "def tidy(text):\n    return text.strip()\n"}
OUTPUT = {"output_type": "stream", "name": "stdout", "text": ["tidy totl é\n"]}


def ipynb(*sources, language="python", **layout):
    """A title in Markdown, and then these cells."""
    title = {"cell_type": "markdown", "metadata": {}, "source": ["# Notes"]}
    code = [
        {"cell_type": "code", "metadata": {}, "outputs": [OUTPUT], "source": each.splitlines(True)}
        for each in sources
    ]
    whole = {"cells": [title, *code], "metadata": {"kernelspec": {"language": language}}}
    return json.dumps(whole, **{"indent": 1, "ensure_ascii": False, **layout}).encode()


def as_files(kind, *sources):
    script = "".join(f"# %%\n{each}\n" for each in sources).encode()
    return {"a.ipynb": ipynb(*sources)} if kind == "notebook" else {"a.py": script}


def words(project):
    findings = project.run("review").findings
    return [
        each.source_line[each.column - 1 : each.end_column - 1] or each.code for each in findings
    ]


@pytest.mark.parametrize("kind", ["notebook", "script"])
@pytest.mark.parametrize(
    ("cells", "found"),
    [
        (["%load_ext autoreload\n!echo it's é \\\n  more\nfiles = !ls\nfiles.grep('a')"], []),
        (["for n in range(2):\n    !echo {n}\nlen?\n?print\nstr.*dig*??"], []),
        (["import asyncio\nawait asyncio.sleep(0)", "from __future__ import annotations"], []),
        (["display(In, Out, _, __, _3, _i2, get_ipython())"], []),
        (["%%capture --no-stderr shown\nx = 1", "shown.show(x)"], []),
        (["%%bash\nfor f in *; do\n\n  echo $f\ndone", "pip install -q numpy", "ls", "cd .."], []),
        (["%run other.py", "print(from_other)"], []),
        (["%time area = 4\nbest = %timeit -n 10 -o abs(area)\nbest.average"], []),
        (["x = (7\n% 3)\ny = '''\n!a\n'''\nprint(x, y, z)"], ["z"]),
        (["%%time\nprint(lost)", "%timeit -r3 abs(gone)"], ["lost", "gone"]),
        (['print("p = %s" % 1)\nseen = {}\nseen["a"] = !ls'], []),
        (["!pip install pandas", "pandas.read_csv('a')"], ["pandas"]),
        (["x = 1\n%%time"], ["syntax-error"]),
    ],
)
def test_magics_raise_no_alarm_and_hide_no_fault(project, kind, cells, found):
    assert words(project.write(as_files(kind, *cells))) == found


def test_a_plain_script_gets_nothing_from_ipython(project):
    assert words(project.write({"a.py": "text = '''\n# %%\n'''\ndisplay(text)\n"})) == ["display"]


def test_a_cell_may_be_indented_as_a_whole(project):
    assert words(project.write({"a.ipynb": ipynb("  x = 1\n  y = x", "print(y, z)")})) == ["z"]


def test_another_language_is_not_read(project):
    assert words(project.write({"a.ipynb": ipynb("x <- c(1)", language="R")})) == []


@pytest.mark.parametrize("saved", [b"{", b"[]", b'{"cells": [1]}', ipynb("# %% [cell 9]")])
def test_a_notebook_that_cannot_be_read_is_reported(project, saved):
    assert words(project.write({"a.ipynb": saved})) == ["unreadable"]


@pytest.mark.parametrize(
    ("layout", "newline"),
    [({}, b"\r\n"), ({"indent": None}, b"\n"), ({"indent": "\t", "ensure_ascii": True}, b"\n")],
)
def test_a_fix_changes_only_its_own_bytes(project, layout, newline):
    saved = ipynb("%pwd\ntotal = 'é'", "print('é')\nprint('é', totl)", **layout)
    saved = saved.replace(b"\n", newline)
    project.write({"a.ipynb": saved}).apply(project.run("fix"))
    assert project.contents()["a.ipynb"] == saved.replace(b"totl)", b"total)")


def test_an_import_goes_into_a_python_cell_below_its_magic(project):
    project.write({"a.ipynb": ipynb("%%bash\nls\n\nls", "%%time\nprint(os.getcwd())")})
    project.apply(project.run("fix"))
    assert json.loads(project.read("a.ipynb")) == json.loads(
        ipynb("%%bash\nls\n\nls", "%%time\nimport os\n\nprint(os.getcwd())")
    )


def test_nothing_is_imported_from_a_notebook(project):
    project.write({"book.ipynb": ipynb("def polish(): pass"), "a.py": "polish()\n"})
    assert project.run("fix").proposal is None


@pytest.mark.parametrize("kind", ["notebook", "script"])
def test_renaming_a_function_updates_the_cells_that_use_it(project, kind):
    cells = ["%load_ext autoreload\nfrom prep import tidy", "%time tidy('é')\ntidy('b')"]
    project.write({**as_files(kind, *cells), **PREP})
    project.apply(project.run("rename", target="tidy", newName="clean"))
    renamed = as_files(kind, *(each.replace("tidy", "clean") for each in cells))
    assert project.contents().items() >= renamed.items()


def test_an_edit_cannot_take_a_cell_away():
    document = Document.decode("a.ipynb", ipynb("x = 1", "y = 2"))
    assert document.place(document.text.index("y")) == "a.ipynb:cell 3:1"
    merged = FileChange.edit(document, [Edit(document.line_start(3), document.line_start(4), "")])
    with pytest.raises(UnicodeError):
        merged.after.encode()


SOURCES = st.lists(st.text("a%!?=('\"#\\ é\n", max_size=12), min_size=2, max_size=2)


@given(SOURCES, SOURCES)
def test_any_sources_survive_saving_and_masking(old, new):
    text = notebook.join_cells([None, *new])
    assert json.loads(notebook.encode(ipynb(*old).decode(), text)) == json.loads(ipynb(*new))
    code = Document("a.ipynb", text).code
    assert [*map(len, code.split("\n"))] == [*map(len, text.split("\n"))]
