"""The packaged extension in real VS Code (code-server), driven through a browser.

A window takes seconds to open, so each test walks through several jobs.
"""

import contextlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import sync_playwright

from editors.workbench import Workbench
from scripted_ollama import Hang, absent_host
from support import REPOSITORY, unavailable

pytestmark = pytest.mark.editor

VSIX = REPOSITORY / "vscode-client/surehand.vsix"
ORDERS = "src/orders.py"
TYPO = ORDERS, 20, 14
UNDERLINE = ".squiggly-warning, .squiggly-error"
VARIABLES = {
    "EXTENSIONS_GALLERY": "{}",
    "VSCODE_CLI": "1",  # as under `code .`: keep our PATH, and do not ask a login shell for one
}
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


@pytest.fixture(scope="module")
def code_server(tmp_path_factory, environment):
    """The command that starts it, with the extension installed."""
    program = shutil.which("code-server") or unavailable("code-server is not on PATH")
    if not VSIX.exists():
        unavailable("the extension is not packaged: run `make vsix`")
    command = [program, "--extensions-dir", tmp_path_factory.mktemp("extensions")]
    subprocess.run([*command, "--install-extension", VSIX], env=environment, check=True)
    return command


@pytest.fixture(scope="module")
def chromium(code_server):
    program = shutil.which("chromium") or unavailable("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def start(code_server, chromium, orders, environment, ollama, tmp_path):
    def start(query=f"folder={orders.root}", trusted=True, **variables):
        (tmp_path / "data/User").mkdir(parents=True)
        (tmp_path / "data/User/settings.json").write_text(json.dumps(SETTINGS))
        options = ["--user-data-dir", tmp_path / "data", "--bind-addr", "127.0.0.1:0"]
        options += ["--auth=none", "--disable-telemetry", "--disable-update-check"]
        options += ["--disable-proxy", *["--disable-workspace-trust"] * trusted]
        variables = environment | ollama.environment | VARIABLES | variables
        server = psutil.Popen([*code_server, *options], env=variables, stdout=subprocess.PIPE)
        cleanup.callback(stop, server)
        addresses = (re.search(rb"listening on (http\S+)", line) for line in server.stdout)
        page = chromium.new_page(viewport={"width": 1180, "height": 660})
        cleanup.callback(page.close)
        cleanup.callback(page.screenshot, path=tmp_path / "last.png")
        page.goto(f"{next(filter(None, addresses))[1].decode()}?{query}", wait_until="commit")
        return Workbench(page)

    with contextlib.ExitStack() as cleanup:
        yield start


def stop(server):
    for process in [*server.children(recursive=True), server]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    server.communicate()


def test_the_jobs_that_need_no_model(start, orders, ollama):
    before, code = orders.contents(), start()
    code.open(*TYPO)
    code.see(UNDERLINE)

    code.lightbulb("Review this file")
    code.see(".markers-panel .monaco-list-row", "`subtotl` is not defined")
    code.picture("review")
    assert code.page.locator(".markers-panel .marker-message-line").count() == 1
    code.command("View: Toggle Panel Visibility")

    code.open(*TYPO)
    code.lightbulb("Change to `subtotal`", picture="fix")
    code.code("return subtotal + tax")
    code.gone(UNDERLINE)
    assert orders.contents() == before
    code.press("Control+z")
    code.see(UNDERLINE)
    code.command("Surehand: Fix Undefined Names")
    code.gone(UNDERLINE)
    code.save_all()

    code.open("src/util.py", 4, 6)
    code.press("F2")
    code.see(".rename-box input").fill("multiply")
    code.press("Enter")
    code.code("def multiply(")
    code.until(lambda: "multiply" in orders.read("src/receipt.py"))
    code.picture("rename")
    code.save_all()
    assert not any(b"calc" in content for content in orders.contents().values())

    code.open(ORDERS, 6, 6)
    code.press("F2")
    code.see(".rename-box input").fill("apply_discount")
    code.press("Enter")
    code.message("`apply_discount`")
    code.picture("clash")
    code.gone(".tab.dirty")

    code.open("src/receipt.py", 6, 6)
    code.lightbulb("Write tests")
    code.see(".tab.active", "test_receipt.py")
    code.code("def test_format_cents")
    code.message("test")
    code.picture("tests")
    assert orders.pytest("tests/test_receipt.py").returncode == 0

    code.open(ORDERS, 11, 6)
    code.lightbulb("Explain")
    code.see(".tab.active", "Surehand explain")
    code.picture("explain")
    assert ollama.requests == []


def test_a_function_is_added_only_when_its_diff_is_accepted(start, orders):
    before, code = orders.contents(), start()
    code.open(ORDERS)

    def propose():
        code.command("Surehand: Add a Function")
        code.answer("What should the function do?", "total_lines(prices) that counts the prices")
        code.answer("An example", "total_lines([250, 1200]) == 2")
        code.code("return len(prices)")
        code.code("✓")

    propose()
    code.picture("add")
    code.see(".codelens-decoration a", "Reject").click()
    code.see(".statusbar-item", "Rejected")
    code.gone(".tab", "edit")
    code.gone(".tab.dirty")
    assert orders.contents() == before

    propose()
    code.see(".codelens-decoration a", "Accept").click()
    code.message("total_lines")
    code.picture("added")
    code.save_all()
    assert orders.pytest("-k", "total_lines").returncode == 0


def test_a_repair_is_cancelled_and_then_accepted(start, notes, ollama):
    code = start()
    code.open("notes.md")
    steps, ollama.steps = ollama.steps, [Hang()]

    code.command("Surehand: Repair This Text")
    code.until(ollama.asked.is_set)
    code.message("looking for a defect")
    code.picture("progress")
    code.button("looking for a defect", "Cancel")
    code.until(ollama.hung_up.is_set)
    code.see(".statusbar-item", "Cancelled")

    ollama.steps = steps
    code.command("Surehand: Repair This Text")
    code.see(".codelens-decoration a", "Accept")
    code.picture("repair")
    code.press("Control+Enter")
    code.see(".tab.dirty", "notes.md")
    code.save_all()
    assert notes.read("notes.md") == "Your loop skips the last row.\n"

    code.command("Surehand: Choose a Model")
    code.choose("scripted")


def test_a_missing_server_is_one_click_away(start, notes, path_without_server, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(Path(sys.executable).resolve())
    code = start(PATH=f"{tmp_path / 'bin'}:{path_without_server}", OLLAMA_HOST=absent_host())
    code.open(*TYPO)
    code.see(".statusbar-item", "Surehand: no server")
    code.message("needs its language server")
    code.picture("missing-server")

    code.button("needs its language server", "Install")
    code.page.wait_for_selector(UNDERLINE, timeout=300_000)

    code.open("notes.md")
    code.command("Surehand: Repair This Text")
    code.message("ollama serve").get_by_role("button", name="Get Ollama").wait_for()
    code.picture("missing-model")


def test_an_untrusted_workspace_runs_nothing_of_its_own(start, orders, tmp_path):
    trace = tmp_path / "ran"
    chosen = {"surehand.path": "./program", "surehand.python": "./program"}
    orders.write(
        {
            ".vscode/settings.json": json.dumps(chosen),
            "program": f"#!/bin/sh\ntouch {trace}\n",
            "src/__init__.py": f"open({str(trace)!r}, 'w').close()\n",
        }
    )
    (orders.root / "program").chmod(0o755)
    code = start(trusted=False)
    code.page.get_by_role("button", name="No, I don't trust").click()

    code.open(ORDERS, 11, 6)
    code.see(UNDERLINE)
    code.command("Surehand: Write Tests")

    code.message("trust")
    code.picture("untrusted")
    assert not trace.exists()


def test_each_workspace_folder_is_a_project_of_its_own(start, orders, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/sizes.py").write_text("width = 1\nprint(widht)\n")
    folders = {"folders": [{"path": str(orders.root)}, {"path": "other"}]}
    (tmp_path / "both.code-workspace").write_text(json.dumps(folders))
    code = start(query=f"workspace={tmp_path / 'both.code-workspace'}")

    code.open("sizes.py")
    code.command("Surehand: Ask in Plain Words")
    code.answer("What do you want done?", "clean this up")
    code.see(".quick-input-list .monaco-list-row", "sizes.py")
    code.picture("question")
    code.choose("sizes.py")
    code.see(".markers-panel .monaco-list-row", "`widht` is not defined")

    code.open(*TYPO)
    code.see(UNDERLINE)
