"""Buffers, folders and settings as editors really have them."""

import pytest
from lsprotocol import types

from lsp.editing import CODECS, until
from support import Project

ODD = '\ufeffnote = "😀é\u2028\x85"; print(ntoe, "😀")\r\n\x0c\nrate = 1\rprint("é😀", rate, ratee)'


@pytest.mark.parametrize("encoding", CODECS)
async def test_every_position_encoding_points_at_the_same_words(project, start, encoding):
    name = "mes données/prix é.py"
    project.write({name: ODD.encode()})
    editor = await start(encoding=encoding)
    assert editor.initialized_as.capabilities.position_encoding == encoding
    editor.open(name, ODD)  # with its BOM, as a few editors keep it

    assert await editor.underlined(name) == ["ntoe", "ratee"]
    editor.type(name, "ratee", "'😀', rtae")
    assert await editor.underlined(name) == ["ntoe", "rtae"]
    assert (await editor.command("fix"))["status"] == "changed"
    editor.apply(await editor.rename(name, "rate", "tax"))

    wanted = ODD.replace("ntoe", "note").replace("ratee", "'😀', rate").replace("rate", "tax")
    assert editor.text(name) == wanted


async def test_untitled_and_lone_files_with_no_folder(project, start):
    editor = await start(folders=[])
    assert "No folder is open" in (await editor.command("review"))["summary"]
    project.write({"helper.py": "def greet(): pass\n", "lone.py": "import helper\nhelper.gret()\n"})

    for name, text, typo, word in [
        ("untitled:Untitled-1", "size = 1\nprint(szie)\n", "szie", "size"),
        ("lone.py", None, "gret", "greet"),
    ]:
        editor.open(name, text)
        await until(lambda name=name: editor.diagnostics.get(editor.uri(name)))
        wanted = editor.text(name).replace(typo, word)
        outcome = await editor.command("fix", uri=editor.uri(name))
        assert (outcome["status"], editor.text(name)) == ("changed", wanted)


async def test_each_root_is_a_project_of_its_own(orders, start, tmp_path):
    other = Project(tmp_path / "other").copy_of("orders")
    editor = await start(folders=[orders.root, other.root])
    util = (other.root / "src/util.py").as_uri()

    outcome = await editor.command("rename", uri=util, target="calc", newName="multiply")

    assert (outcome["root"], len(editor.texts)) == (other.root.as_uri(), 4)
    assert all(uri.startswith(other.root.as_uri()) for uri in editor.texts)


async def test_files_deleted_or_renamed_while_open(editor, orders):
    editor.open("src/orders.py")
    (orders.root / "src/orders.py").unlink()
    assert (await editor.command("fix"))["files"] == ["src/orders.py"]
    assert not (orders.root / "src/orders.py").exists()

    editor.open("src/receipt.py")
    (orders.root / "src/receipt.py").rename(orders.root / "src/bill.py")
    editor.close("src/receipt.py")
    editor.open("src/bill.py")
    files = (await editor.command("rename", target="calc", newName="multiply"))["files"]
    assert "src/bill.py" in files and "src/receipt.py" not in files


async def test_a_file_that_has_two_names_is_edited_once(editor, orders):
    (orders.root / "src/alias.py").symlink_to("orders.py")
    editor.open("src/alias.py")

    outcome = await editor.command("fix")

    assert (outcome["files"], list(editor.texts)) == (
        ["src/orders.py"],
        [editor.uri("src/alias.py")],
    )
    assert "return subtotal + tax" in editor.text("src/alias.py")


async def test_a_scope_fences_open_buffers_too(editor):
    editor.open("src/orders.py")

    whole = await editor.command("fix", scope="tests")
    named = await editor.command("fix", scope="tests", uri=editor.uri("src/orders.py"))
    above = await editor.command("review", scope="..")

    assert (whole["findings"], editor.edits) == ([], [])
    assert "outside the scope" in named["summary"] and "outside the root" in above["summary"]


async def test_opening_a_project_runs_none_of_its_code(project, start, tmp_path, monkeypatch):
    mark = tmp_path / "ran"
    trap = f"open({str(mark)!r}, 'w')\n"
    site = ".venv/lib/python3.11/site-packages"
    traps = ("setup", "conftest", "sitecustomize", "json", "pickle", "pygls", f"{site}/library")
    project.write({
        **{f"{name}.py": trap for name in traps},
        f"{site}/start.pth": f"import os; {trap}",
        ".venv/pyvenv.cfg": "version = 3.11.0\n",
        ".venv/bin/python": f"#!/bin/sh\ntouch '{mark}'\n",
        "app.py": f"import library, setup\n{trap}def double(x: int): return library.nope * xx\n",
    })  # fmt: skip
    (project.root / ".venv/bin/python").chmod(0o755)
    monkeypatch.delenv("VIRTUAL_ENV")
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    monkeypatch.chdir(project.root)
    editor = await start(python=None, trusted=False)

    editor.open("app.py")
    assert "xx" in await editor.underlined("app.py")
    await editor.actions("app.py", "xx")
    status = await editor.protocol.send_request_async("surehand/status")
    assert status.python == str(project.root / ".venv/bin/python")
    for job in ("review", "brief"):
        assert (await editor.command(job))["status"] == "answered"
    editor.type("app.py", "library.nope * xx", "2 * x")
    await editor.command("explain", target="double")
    editor.configure(trusted=True)  # it can be set only at the start
    assert "Trust the workspace" in (await editor.command("writeTests", target="double"))["summary"]
    assert not mark.exists()


async def test_settings_are_obeyed_and_a_misspelt_one_is_named(orders, start):
    orders.write({"pyproject.toml": "[tool.surehand]\nexclud = []\n"})
    editor = await start(modle="small", rename=False)
    editor.open("src/orders.py")
    assert await editor.underlined("src/orders.py") == ["subtotl"]

    editor.configure(diagnostics=False)

    await until(lambda: not editor.diagnostics[editor.uri("src/orders.py")])
    assert not editor.initialized_as.capabilities.rename_provider
    warnings = [each.message for each in editor.messages if each.type == types.MessageType.Warning]
    assert len(warnings) == 2
    assert "`modle`. Did you mean `model`?" in warnings[0] and "`exclud`" in warnings[1]


async def test_what_a_keystroke_puts_off_is_underlined_soon_and_so_is_another_file(project, start):
    uses = "".join(f"def use{n}(): take()\n" for n in range(30))
    project.write({"a.py": f"def take(): ...\n{uses}", "b.py": "from a import take\n"})
    editor = await start()
    for name in ("b.py", "a.py"):
        editor.open(name)
        assert await editor.underlined(name) == []

    editor.type("a.py", "def take", "def took")

    await until(lambda: len(editor.diagnostics.get(editor.uri("a.py"), ())) == 30)
    await until(lambda: editor.diagnostics[editor.uri("b.py")])


async def test_a_change_on_disk_between_two_keystrokes_is_noticed(project, start):
    project.write({"a.py": "def take(): ...\n", "b.py": "size = 1\nfrom a import take\n"})
    editor = await start()
    editor.open("b.py")
    editor.type("b.py", "1", "2")
    assert await editor.underlined("b.py") == []

    project.write({"a.py": "def took(): ...\n"})
    editor.type("b.py", "2", "3")

    await until(lambda: len(editor.diagnostics.get(editor.uri("b.py"), ())) == 1)


async def test_a_change_on_disk_that_no_editor_tells_of_is_noticed(project, start):
    project.write({"a.py": "def take(): ...\n", "b.py": "from a import take\n"})
    editor = await start()
    editor.open("b.py")
    assert await editor.underlined("b.py") == []

    for text, count in (("def took(): ...\n", 1), ("def take(): pass\n", 0)):
        project.write({"a.py": text})
        await until(lambda count=count: len(editor.diagnostics[editor.uri("b.py")]) == count)
