"""Whatever goes wrong, the request is answered, and the server goes on or leaves nothing behind."""

import json
import os
import signal
import subprocess
import time

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp.editing import is_gone, until
from scripted_ollama import Drop, Hang, ScriptedOllama
from support import SUREHAND, Project

CANCELLED = types.LSPErrorCodes.RequestCancelled
ADD = {"request": "add total_lines(prices), the number of prices", "in": "src/orders.py"}
VERIFY = {"target": "calc", "newName": "multiply", "verify": True}
# Python loads this into the server and its workers.
SABOTAGE = """
    import os
    from surehand.jobs import brief, workflow
    from surehand_server.lsp import cursor

    def noisy(function):
        def wrapped(*arguments):
            print("stray", flush=True)
            return function(*arguments)
        return wrapped

    cursor.word_at = noisy(cursor.word_at)
    brief.run = noisy(lambda context: 1 / 0)
    workflow.run = lambda context: os._exit(9)
"""


async def still_works(editor):
    outcome = await editor.command("review", uri=editor.uri("src/orders.py"))
    return [each["line"] for each in outcome["findings"]] == [20]


async def hanging_job(editor, orders, tmp_path, request_id=None):
    """A job that is stuck in the project's tests, and every process below the server."""
    mark = tmp_path / "hanging"
    mark.unlink(missing_ok=True)
    orders.write({"tests/test_hang.py": f"""
        from src.util import calc

        def test_hangs():
            open({str(mark)!r}, "w")
            while calc(1, 1): __import__("time").sleep(0.05)
    """})  # fmt: skip
    job = editor.command("rename", request_id, **VERIFY)
    await until(mark.exists)
    return job, editor.process.children(recursive=True)


async def test_a_model_that_is_absent_slow_or_dying(editor):
    absent = await editor.command("addFeature", **ADD)
    with ScriptedOllama(Hang()) as ollama:
        editor.configure(**ollama.settings)
        slow = await editor.command("addFeature", **ADD, budget=1)
    with ScriptedOllama(Drop("def total_lines(prices):\n    return 1")) as ollama:
        editor.configure(**ollama.settings)
        dying = await editor.command("addFeature", **ADD)

    assert [each["status"] for each in (absent, slow, dying)] == ["failed"] * 3
    assert "Ollama" in absent["summary"] and "the option `budget`" in slow["summary"]
    assert editor.edits == [] and await still_works(editor)


async def test_cancel_hangs_up_on_the_model_and_ends_the_runner(editor, orders, tmp_path):
    with ScriptedOllama(Hang()) as ollama:
        editor.configure(**ollama.settings)
        job = editor.command("addFeature", **ADD)
        await until(lambda: ollama.asked.is_set() and editor.progress_reports)
        (token,) = editor.progress_reports
        editor.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
        with pytest.raises(JsonRpcException) as stopped:
            await job
        assert stopped.value.code == CANCELLED
        await until(ollama.hung_up.is_set)

    job, children = await hanging_job(editor, orders, tmp_path, "to cancel")
    editor.protocol.notify(types.CANCEL_REQUEST, types.CancelParams("to cancel"))
    with pytest.raises(JsonRpcException) as stopped:
        await job

    await until(lambda: all(map(is_gone, children)))
    assert (stopped.value.code, editor.edits) == (CANCELLED, [])
    assert await still_works(editor)


@pytest.mark.parametrize("how", ["its input closes", "SIGINT", "SIGKILL"])
async def test_a_server_that_ends_in_mid_job_leaves_nothing(
    orders, start, tmp_path, monkeypatch, how
):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    editor = await start()
    job, children = await hanging_job(editor, orders, tmp_path)
    job.cancel()

    if how.startswith("SIG"):
        editor.process.send_signal(signal.Signals[how])
    else:
        editor._server.stdin.close()

    await until(lambda: editor._server.returncode is not None and all(map(is_gone, children)))
    assert len(children) >= 2 and os.listdir(tmp_path / "tmp") == []


async def test_a_job_that_prints_raises_or_dies(orders, start, tmp_path, monkeypatch):
    Project(tmp_path / "site").write({"sitecustomize.py": SABOTAGE})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    editor = await start()
    editor.open("src/util.py")

    assert await editor.actions("src/util.py", "calc")
    raised, died = await editor.command("brief"), await editor.command("workflow")

    assert (raised["status"], "ZeroDivisionError" in raised["summary"]) == ("failed", True)
    assert (died["status"], died["job"]) == ("failed", "workflow")
    assert await still_works(editor)


async def test_bad_arguments_are_named(editor):
    util = editor.uri("src/util.py")
    for command, arguments, said in [
        ("nothing", {}, "no command"),
        ("rename", {"target": "calc"}, "needs `newName`"),
        ("rename", {"target": "calc", "newName": 5}, "`newName` must be a string"),
        ("review", {"path": []}, "Did you mean `paths`?"),
        ("review", {"uri": 5}, "`uri`"),
        ("review", {"uri": f"{util}%00"}, "null character"),
        ("review", {"scope": "\0"}, "null character"),
        ("review", {"uri": util + "x" * 5000}, "xxx"),
        ("explain", {"uri": util, "range": {"start": 1}}, "`range`"),
        ("apply", {"proposal": []}, "unknown"),
    ]:
        outcome = await editor.command(command, **arguments)
        assert said in outcome["summary"] and "bug" not in outcome["summary"], outcome
        assert outcome["status"] in ("failed", "refused", "question")


async def test_generated_code_and_huge_buffers_do_not_kill_the_server(editor):
    editor.open("sum.py", "x = " + " + ".join(["1"] * 10_000) + "\nprint(nope)\n")
    editor.open("huge.py", "x = 1\n" * 900_000)

    codes = {each.code for each in await editor.underlines("sum.py")}
    assert codes == {"too-deep", "undefined-name"}
    assert "over the limit" in (await editor.underlines("huge.py"))[0].message
    assert await editor.actions("sum.py", "nope") and await editor.actions("huge.py", "x")
    assert await still_works(editor)


def test_broken_messages_get_their_errors(project):
    def request(number, method, params=None):
        return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})

    def exchange(body):
        server.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        server.stdin.flush()
        headers = b"".join(iter(server.stdout.readline, b"\r\n"))
        return json.loads(server.stdout.read(int(headers.split()[1])))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*SUREHAND, "server", "--stdio"], **pipes) as server:
        assert exchange(request(0, "surehand/status"))["error"]["code"] == -32002
        assert exchange(request(0, "shutdown"))["error"]["code"] == -32002
        assert "result" in exchange(request(1, "initialize", {"capabilities": {}}))
        assert exchange("{not json")["error"]["code"] == -32700
        assert exchange(request(2, "textDocument/codeAction", {"a": 1}))["error"]["code"] == -32602
        assert exchange(request(3, "no/such"))["error"]["code"] == -32601
        assert "error" not in exchange(request(4, "shutdown"))
        assert exchange(request(5, "surehand/status"))["error"]["code"] == -32600
    assert server.returncode == 0


async def test_progress_that_the_editor_grants_after_the_job_is_still_ended(editor):
    await editor.command("brief")
    editor.progress_reports.clear()

    job = editor.command("brief")
    time.sleep(1)  # the editor is busy, so the job ends before its token is granted
    await job

    (reports,) = editor.progress_reports.values()
    await until(lambda: reports and isinstance(reports[-1], types.WorkDoneProgressEnd))
