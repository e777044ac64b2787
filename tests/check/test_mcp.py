"""The MCP server, through the SDK's client and through a real agent."""

import asyncio
import contextlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import mcp
import psutil
import pytest

from support import SUREHAND, unavailable
from surehand.jobs.registry import JOBS

FILES = {"temps.py": "def to_f(c):\n    return c\n", "main.py": "from temps import to_f\n"}
RENAME = {"target": "to_f", "newName": "fahrenheit"}


@contextlib.asynccontextmanager
async def connected(project, *flags, mode="auto"):
    arguments = [*SUREHAND[1:], "mcp", "--root", str(project.root), *flags]
    server = mcp.StdioServerParameters(command=SUREHAND[0], args=arguments, env=dict(os.environ))
    async with mcp.Client(server, mode=mode) as client:
        yield client


async def call(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).structured_content


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_a_rename_and_a_check(project, mode, revision):
    messages = []

    async def on_progress(progress, total, message):
        messages.append(message)

    async with connected(project.commit(FILES), mode=mode) as client:
        assert client.protocol_version == revision
        tools = {each.name: each for each in (await client.list_tools()).tools}
        renamed = await client.call_tool("rename", RENAME, progress_callback=on_progress)
        sound = await call(client, "check")
        project.write({"late.py": FILES["main.py"]})
        broken = await client.call_tool("check", {})

    for job in JOBS.values():
        assert tools[job.name.replace("-", "_")].annotations.read_only_hint == (not job.edits)
    assert renamed.structured_content["status"] == "changed" and messages
    assert project.read("main.py") == "from temps import fahrenheit\n"
    assert (sound["findings"], sound["data"]["broke"]) == ([], False)
    assert "late.py:1: " in broken.content[0].text and not broken.is_error


async def test_previews_freshness_undo_and_caps(project):
    users = {f"user{n}.py": FILES["main.py"] + "to_f(1)\n" * 9 for n in range(40)}
    before = project.write(FILES | users).contents()
    async with connected(project) as client:
        first, second = [await call(client, "rename", **RENAME, dryRun=True) for _ in range(2)]
        assert project.contents() == before
        assert (len(first["files"]), first["omitted"]["files"]) == (25, 17)
        assert len(first["diff"]) == 6_000

        assert (await call(client, "apply", proposal=first["proposal"]))["status"] == "changed"
        assert (
            "changed after" in (await call(client, "apply", proposal=second["proposal"]))["summary"]
        )
        assert (await call(client, "undo"))["status"] == "changed"
    assert project.contents() == before


async def test_fences_and_bad_calls(project):
    before = project.write(FILES | {"app/a.py": "x = 1\n"}).contents()
    async with connected(project, "--scope", "app", "--untrusted") as client:
        for tool, arguments, said in [
            ("rename", {**RENAME, "scope": "."}, "outside the scope"),
            ("rename", {**RENAME, "target": "../temps.py::to_f"}, "outside the scope"),
            ("rename", {"target": "x", "newname": "y"}, "`newName`"),
            ("renam", {}, "`rename`"),
            ("apply", {"proposal": "none"}, "unknown"),
        ]:
            assert said in (await call(client, tool, **arguments))["summary"]
    assert project.contents() == before


async def test_a_cancel_stops_the_job_and_its_children(project, tmp_path):
    mark = tmp_path / "pid"
    hangs = f"open({str(mark)!r}, 'w').write(str(os.getpid())); time.sleep(300)"
    test = f"import os, time, temps\ndef test_a():\n    {hangs}\n"
    project.commit(FILES | {"test_a.py": test}).write({"temps.py": FILES["temps.py"] + "x = 1\n"})
    async with connected(project) as client, asyncio.timeout(120):
        running = asyncio.create_task(call(client, "check", tests=True))
        while not (mark.exists() and mark.read_text()):
            assert not running.done(), running.result()
            await asyncio.sleep(0.05)

        running.cancel()

        assert (await call(client, "check"))["status"] == "answered"
        assert not psutil.pid_exists(int(mark.read_text()))


def test_the_language_server_does_not_import_the_sdk():
    code = "import sys, surehand_server.cli.main, surehand_server.lsp.main; print(*sys.modules)"

    assert "mcp" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


class ScriptedAgentModel(BaseHTTPRequestHandler):
    """An OpenAI-style model that calls each of the server's `calls` in turn, and then stops."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
        delta, reason = {"content": "Done."}, "stop"
        if request.get("tools"):  # a request without any only asks for a title
            self.server.results = results
            for name, arguments in self.server.calls[len(results) :][:1]:
                function = {"name": name, "arguments": json.dumps(arguments)}
                made = {"index": 0, "id": f"call{len(results)}", "function": function}
                delta, reason = {"tool_calls": [made]}, "tool_calls"
        chunk = {"id": "1", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass


def test_opencode_does_a_rename_and_a_check(project, tmp_path):
    program = shutil.which("opencode") or unavailable("opencode is not installed")
    project.commit(FILES).write({"late.py": "print(zzz)\n"})
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedAgentModel) as model:
        model.calls, model.results = [("surehand_rename", RENAME), ("surehand_check", {})], []
        threading.Thread(target=model.serve_forever, daemon=True).start()
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"http://127.0.0.1:{model.server_port}/v1"},
            "models": {"model": {"tool_call": True}},
        }
        settings = {
            "provider": {"scripted": provider},
            "enabled_providers": ["scripted"],
            "model": "scripted/model",
            "share": "disabled",
            "mcp": {
                "surehand": {"type": "local", "command": [*SUREHAND, "mcp"], "timeout": 120_000}
            },
        }
        offline = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        environment = os.environ | {f"OPENCODE_DISABLE_{each}": "1" for each in offline}
        environment |= {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path / "config")}
        environment |= {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "PWD": str(project.root)}
        try:
            subprocess.run(
                [program, "run", "Rename to_f, then check."],
                cwd=project.root,
                env=environment | {"npm_config_offline": "true"},
                stdin=subprocess.DEVNULL,
                check=True,
                timeout=300,
            )
        finally:
            model.shutdown()

    renamed, checked = model.results
    assert "changed: " in renamed and "late.py:1: `zzz` is not defined" in checked
    assert project.read("main.py") == "from temps import fahrenheit\n"
