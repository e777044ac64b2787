"""What the server sends depends on what the editor says that it can do."""

import json

import pytest
from lsprotocol import types

from lsp.editing import capabilities, edited, span, until
from support import REPOSITORY, Project
from surehand.jobs.registry import JOBS
from surehand.workspace.outcome import Outcome
from surehand_server.lsp.answers import reworded

ORDERS, UTIL = "src/orders.py", "src/util.py"
CELLS = [
    "%matplotlib inline\nfrom src.util import calc",
    "# calc",
    "size = calc(2, 3)\nprint(szie)",
]


def notebook_json(cells):
    listed = [
        {"cell_type": "markdown" if text[0] == "#" else "code", "metadata": {}, "source": text}
        for text in cells
    ]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4}, indent=1)


async def test_a_folder_whose_name_needs_quoting_is_one_project(start, tmp_path):
    odd = Project(tmp_path / "C# and Python? 100%25").copy_of("orders")
    editor = await start(folders=[odd.root])
    editor.open(util := (odd.root / UTIL).as_uri())

    outcome = await editor.command("rename", uri=util, target="calc", newName="multiply")

    assert outcome["root"] == odd.root.as_uri()
    assert set(editor.texts) == {(odd.root / path).as_uri() for path in outcome["files"]}
    assert len(editor.texts) == 4


async def test_a_client_without_literals_gets_commands_that_work(orders, start):
    plain = capabilities()
    plain.text_document = None
    editor = await start(abilities=plain)
    editor.open(ORDERS)

    offered = await editor.actions(ORDERS, "subtotl")

    assert editor.initialized_as.capabilities.code_action_provider is True
    assert {type(each) for each in offered} == {types.Command} and len(offered) > 2
    assert (await editor.command("apply", **offered[0].arguments[0]))["status"] == "changed"
    assert "return subtotal + tax" in editor.text(ORDERS)


async def test_each_folder_has_its_own_interpreter(orders, start, tmp_path, bare_python):
    other = Project(tmp_path / "other").write({"a.py": "import pytest\npytest.raisse\n"})
    orders.write({"a.py": other.read("a.py")})
    asking = capabilities()
    asking.workspace.configuration = True
    scoped = {other.root.as_uri(): {"python": bare_python}}
    editor = await start([orders.root, other.root], abilities=asking, scoped=scoped)

    for project, is_installed in [(orders, True), (other, False)]:
        review = await editor.command("review", uri=(project.root / "a.py").as_uri())
        assert any("raisse" in each["message"] for each in review["findings"]) == is_installed


async def test_references_are_listed_and_can_be_switched_off(editor):
    editor.open(UTIL)

    async def uses(with_definition):
        context = types.ReferenceContext(with_definition)
        at = editor.find(UTIL, "calc").start
        params = types.ReferenceParams(context, editor.document(UTIL), at)
        return await editor.text_document_references_async(params)

    every, rest = await uses(True), await uses(False)
    assert (len(every), len({each.uri for each in every})) == (7, 4)
    assert [e for e in every if e not in rest] == [
        types.Location(editor.uri(UTIL), editor.find(UTIL, "calc"))
    ]
    editor.configure(references=False)
    assert await uses(True) is None


async def test_imports_follow_the_files_that_the_editor_moves(editor, orders):
    orders.write(
        {
            "src/pack/__init__.py": "",
            "src/pack/one.py": "from src.pack import two\n",
            "src/pack/two.py": "",
            "src/user.py": "from src.pack.one import two\n",
        }
    )

    async def edits_for(*moves):
        files = [types.FileRename(editor.uri(old), editor.uri(new)) for old, new in moves]
        edit = await editor.workspace_will_rename_files_async(types.RenameFilesParams(files))
        changes = edit.document_changes if edit else ()
        paths = (each.text_document.uri.removeprefix(editor.uri("") + "/") for each in changes)
        return {p: edited(orders.read(p), c.edits) for p, c in zip(paths, changes, strict=True)}

    assert await edits_for(("src/pack", "src/box")) == {
        "src/pack/one.py": "from src.box import two\n",
        "src/user.py": "from src.box.one import two\n",
    }
    both = await edits_for((UTIL, "src/pack/util.py"), (ORDERS, "src/pack/orders.py"))
    assert "from src.pack.util import calc" in both["src/orders_service.py"]
    assert "from src.pack.orders import" in both["src/orders_service.py"]
    assert await edits_for((UTIL, "src/no name.py")) == {}
    assert editor.messages[-1].message.startswith("No import follows the move of util.py")
    editor.configure(renameFiles=False)
    assert await edits_for((UTIL, "src/helpers.py")) == {}


async def test_an_editor_that_cannot_move_files_gets_no_part_of_a_move(orders, start):
    editor = await start(creates=False)

    outcome = await editor.command("move", targets=[UTIL], to="src/helpers.py")

    assert (outcome["status"], editor.edits) == ("refused", [])
    assert f"must move {UTIL}" in outcome["summary"]


async def test_the_env_setting_reaches_the_projects_code(project, start):
    code = (
        'import os\n\nRATE = int(os.environ["RATE"])\n\n\ndef taxed(n: int):\n    return n * RATE\n'
    )
    project.write(
        {"tax.py": code, "test_tax.py": "import tax\ndef test_it(): assert tax.RATE == 7"}
    )
    editor = await start(env={"RATE": 7})
    rename = {"target": "taxed", "newName": "gross", "verify": True, "dryRun": True}
    assert (await editor.command("rename", **rename))["status"] != "proposed"
    assert "`env` must map" in editor.messages[0].message

    editor.configure(env={"RATE": "7"})

    assert (await editor.command("rename", **rename))["status"] == "proposed"


@pytest.mark.parametrize(
    ("job", "written", "shown"),
    [
        ("rename", "In doubt: a.py:1. Settle each with --also PATH:LINE or --skip PATH:LINE.",
         "In doubt: a.py:1."),
        ("repair", "Too long. Select a part of it, as with `--lines A-B`.",
         "Too long. Select a part of it, as with the option `lines` (A-B)."),
        ("repair", "`--test` repairs code.", "The option `test` repairs code."),
        ("explain", "Pass it with `--env`.", "Pass it with the setting `env`."),
        ("explain", "parse('--root') returns `--lines`.", "parse('--root') returns `--lines`."),
    ],
)  # fmt: skip
def test_a_flag_is_worded_as_an_editor_has_it(job, written, shown):
    assert reworded(Outcome("refused", written, job=job)).summary == shown


def test_no_flag_of_any_job_reaches_an_editor():
    for job in JOBS.values():
        flags = " ".join(f"Try `{each.flag}`." for each in job.parameters if each.flag)
        assert "--" not in reworded(Outcome("refused", f"No. {flags}", job=job.name)).summary


def test_every_job_is_in_vs_codes_palette():
    manifest = json.loads((REPOSITORY / "vscode-client/package.json").read_text("utf-8"))
    listed = {each["command"] for each in manifest["contributes"]["commands"]}
    assert {job.command for job in JOBS.values()} <= listed


async def test_a_notebooks_cells_are_underlined_fixed_and_renamed(editor, orders):
    orders.write({"open.ipynb": notebook_json(["old"]), "shut.ipynb": notebook_json(CELLS)})
    uri = editor.uri("open.ipynb")
    first, _, last = uris = [f"vscode-notebook-cell://host/open.ipynb#C{n}" for n in range(3)]
    kinds = [types.NotebookCellKind(kind) for kind in (2, 1, 2)]
    cells = [types.NotebookCell(kind, each) for kind, each in zip(kinds, uris, strict=True)]
    languages = ["python", "markdown", "python"]
    items = list(map(types.TextDocumentItem, uris, languages, [1, 1, 1], CELLS))
    editor.texts |= {first: CELLS[0], last: CELLS[2]}
    editor.versions |= {first: 1, last: 1}
    notebook = types.NotebookDocument(uri, "jupyter-notebook", 1, cells)
    editor.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))

    def change(**cells):
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**cells))
        named = types.VersionedNotebookDocumentIdentifier(2, uri)
        editor.notebook_document_did_change(types.DidChangeNotebookDocumentParams(named, event))

    assert (await editor.underlined(first), await editor.underlined(last)) == ([], ["szie"])
    fix = await editor.code_action_resolve_async(await editor.quick_fix(last, "szie"))
    (only,) = fix.edit.document_changes
    assert only.text_document.uri == last
    assert edited(CELLS[2], only.edits) == "size = calc(2, 3)\nprint(size)"

    editor.apply(await editor.rename(last, "calc", "multiply"))
    assert editor.text(first) == CELLS[0].replace("calc", "multiply")
    renamed = [text if text[0] == "#" else text.replace("calc", "multiply") for text in CELLS]
    assert editor.text("shut.ipynb") == notebook_json(renamed)
    assert not await editor.actions("shut.ipynb", "szie")  # as JSON it is no Python

    typed = types.TextDocumentContentChangePartial(span(CELLS[2], 0, 0), "szie = 0\n")
    changes = types.NotebookDocumentCellContentChanges(
        types.VersionedTextDocumentIdentifier(2, last), [typed]
    )
    removal = types.NotebookCellArrayChange(start=0, delete_count=1)
    closed = [types.TextDocumentIdentifier(first)]
    structure = types.NotebookDocumentCellChangeStructure(removal, did_close=closed)
    change(structure=structure, text_content=[changes])

    def said():
        return [
            (each.range.start.line, each.message[:6]) for each in editor.diagnostics.get(last, ())
        ]

    await until(lambda: said() == [(1, "`calc`")])
