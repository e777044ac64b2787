"""No edit is sent for text that has since changed."""

import threading
from itertools import chain

import pytest
from pygls.exceptions import JsonRpcException

from lsp.editing import until
from scripted_ollama import Reply, ScriptedOllama

ORDERS, UTIL = "src/orders.py", "src/util.py"
RENAME = {"target": "calc", "newName": "multiply", "dryRun": True}
ADD = {
    "request": "add total_lines(prices), the number of prices",
    "examples": ["total_lines([4, 5]) == 2"],
    "in": ORDERS,
}
FUNCTION = "def total_lines(prices: list[int]) -> int:\n    return len(prices)\n"


async def test_a_proposal_is_refused_once_its_files_have_moved_on(editor, orders):
    async def refusal(outcome):
        answer = await editor.command("apply", proposal=outcome["proposal"])
        assert (answer["status"], editor.edits) == ("refused", []), answer["summary"]
        return answer["summary"]

    editor.open(UTIL)
    typed_over = await editor.command("rename", **RENAME)
    editor.type(UTIL, "Small", "Little")
    assert UTIL in await refusal(typed_over)

    saved_over = await editor.command("rename", **RENAME)
    orders.write({"src/receipt.py": orders.read("src/receipt.py") + "# from another program\n"})
    assert "src/receipt.py" in await refusal(saved_over)

    deleted = await editor.command("rename", **RENAME)
    (orders.root / "tests/test_util.py").unlink()
    assert "tests/test_util.py" in await refusal(deleted)

    overtaken = await editor.command("rename", **RENAME)
    orders.write({"src/late.py": "from src.util import calc\n"})
    assert "src/late.py" in await refusal(overtaken)

    creating = await editor.command("workflow", dryRun=True)
    (path,) = creating["files"]
    orders.write({path: "name: mine\n"})
    assert path in await refusal(creating)
    assert orders.read(path) == "name: mine\n"


async def test_a_listed_fix_is_checked_again_when_it_is_resolved(editor):
    editor.open(ORDERS)
    fix = await editor.quick_fix(ORDERS, "subtotl")
    editor.type(ORDERS, "TAX", "\nTAX")
    with pytest.raises(JsonRpcException, match="changed after the job read it"):
        await editor.code_action_resolve_async(fix)

    editor.open(UTIL)
    editor.open("src/new.py", "from src import util\n\nutil.clac(1, 2)\n")
    await editor.underlines("src/new.py")
    await until(lambda: editor.diagnostics[editor.uri("src/new.py")])
    fix = await editor.quick_fix("src/new.py", "clac")
    editor.type(UTIL, "calc", "product")
    with pytest.raises(JsonRpcException, match="calc"):
        await editor.code_action_resolve_async(fix)


@pytest.mark.parametrize(
    ("path", "old", "new", "status"),
    [
        (ORDERS, "whole cents", "cents", "refused"),
        (UTIL, "Small", "Little", "changed"),
        ("src/__init__.py", "", "raise ImportError\n", "refused"),
    ],
    ids=["in the file to edit", "elsewhere", "elsewhere, breaking the result"],
)
async def test_typing_while_the_model_writes(orders, start, path, old, new, status):
    typed = threading.Event()
    with ScriptedOllama(Reply(FUNCTION, after=typed)) as ollama:
        editor = await start(**ollama.settings)
        editor.open(path)
        job = editor.command("addFeature", **ADD)
        await until(ollama.asked.is_set)
        editor.type(path, old, new)
        await editor.underlines(path)  # they do not wait for the job
        typed.set()
        outcome = await job

    assert (outcome["status"], len(editor.edits)) == (status, status == "changed"), outcome
    assert new in editor.text(path)
    assert outcome["model_calls"] == len(ollama.requests)
    said = [getattr(each, "message", "") or "" for each in chain(*editor.progress_reports.values())]
    again = [n for n, message in enumerate(said) if message.startswith("Checking again")]
    assert len(again) == (path != ORDERS)
    assert not any("model" in message for n in again for message in said[n:])


async def test_for_an_editor_that_cannot_create_files_the_server_does(orders, start):
    editor = await start(creates=False)
    with ScriptedOllama(FUNCTION) as ollama:
        editor.configure(**ollama.settings)
        before, editor.accepts = orders.contents(), False
        declined = await editor.command("addFeature", **{**ADD, "in": "src/receipt.py"})
    assert declined["summary"].startswith("The editor declined")
    assert orders.contents() == before  # the new test file has gone again

    outcome = await editor.command("workflow")

    assert (outcome["status"], len(editor.edits)) == ("changed", 1)
    assert "pytest" in orders.read(outcome["files"][0])
