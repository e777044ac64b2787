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
from support import REPOSITORY, Project, unavailable

pytestmark = pytest.mark.editor

VSIX = REPOSITORY / "vscode-client/surehand.vsix"
ORDERS = "src/orders.py"
TYPO = ORDERS, 20, 14
SHOW_NOTIFICATIONS = "document.querySelector('[id=\"status.notifications\"] a')?.click()"
ROW = ".quick-input-list .monaco-list-row"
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
    def start(query=f"folder={orders.root}", trusted=True, has_server=True, **variables):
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
        cleanup.callback(page.evaluate, SHOW_NOTIFICATIONS)
        page.goto(f"{next(filter(None, addresses))[1].decode()}?{query}", wait_until="commit")
        code = Workbench(page)
        if trusted and has_server:
            code.ready()
        return code

    with contextlib.ExitStack() as cleanup:
        yield start


def stop(server):
    for process in [*server.children(recursive=True), server]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    server.communicate()


def test_the_jobs_that_need_no_model(start, orders, ollama):
    before, code = orders.contents(), start()
    code.command("Welcome: Open Walkthrough")
    code.choose("Get started with Surehand")
    code.see(".getting-started-step", "Fix a typo")
    code.open(*TYPO)
    code.see(UNDERLINE)

    code.lightbulb("Change to `subtotal`", picture="fix")
    code.code("return subtotal + tax")
    code.gone(UNDERLINE)
    assert orders.contents() == before
    code.press("Control+z")
    code.see(UNDERLINE)
    code.press("Control+s")
    code.gone(".tab.dirty")
    code.command("Surehand: Fix Undefined Names")
    code.until(lambda: "subtotl" not in orders.read(ORDERS))

    code.open(ORDERS, 6, 6)
    code.rename("apply_discount")
    code.message("`apply_discount`")
    code.picture("clash")
    code.gone(".tab.dirty")
    code.dismiss()

    def write_tests(line, name):
        code.open("src/receipt.py", line, 6)
        code.lightbulb("Write tests")
        code.message(name)
        code.see(".tab.active", "test_receipt.py")
        code.code(f"def test_{name}")
        assert orders.pytest("tests/test_receipt.py", "-k", name).returncode == 0

    write_tests(6, "format_cents")
    code.picture("tests")
    write_tests(11, "render_line")
    code.dismiss()
    (orders.root / "tests/test_receipt.py").unlink()  # as `git clean` does
    write_tests(6, "format_cents")
    code.gone(".tab.dirty")

    code.open(ORDERS, 11, 6)
    code.lightbulb("Explain")
    code.see(".tab.active", "Surehand explain")
    code.picture("explain")
    code.command("Surehand: Map the Project")
    code.see(".tab.active", "Surehand brief in project")
    code.shows(2, ".editor-group-container")
    assert ollama.requests == []

    code.page.locator(".tab", has_text=re.compile("Welcome|Walkthrough")).click()
    code.see(".getting-started-step:has(.codicon.complete)", "Fix a typo")


def test_a_rename_reaches_a_template(start, tmp_path):
    bakery = Project(tmp_path / "bakery").copy_of("bakery")
    code = start(f"folder={bakery.root}")
    code.open("bakery/models.py", 13, 10)
    code.command("View: Split Editor Down")
    code.open("bakery/templates/menu.html", 4, 1)
    code.press("Control+1")

    code.rename("is_sold_out")

    code.until(lambda: "product.is_sold_out()" in bakery.read("bakery/templates/menu.html"))
    code.message("Rename `is_out`")
    code.gone(".tab.dirty")
    code.picture("template")
    assert "def is_sold_out(" in bakery.read("bakery/models.py")


def test_a_rename_and_its_undo_are_whole_on_disk(start, orders):
    before, code = orders.contents(), start()
    after = {path: content.replace(b"calc", b"multiply") for path, content in before.items()}

    def becomes(wanted):
        code.until(lambda: orders.contents() == wanted)
        code.gone(".tab.dirty")

    code.open("src/util.py", 4, 6)
    code.rename("multiply")
    becomes(after)
    code.message("Rename `calc`")
    code.picture("renamed")
    code.press("Control+z")
    code.picture("undo")
    becomes(before)
    code.see(".statusbar-item", "undone")
    code.press("Control+Shift+z")
    becomes(after)
    code.see(".statusbar-item", "redone")
    code.command("Surehand: Undo the Last Edit")
    becomes(before)
    code.dismiss()

    def rename_from_the_lightbulb():
        code.open("src/util.py", 4, 6)
        code.lightbulb(
            "Rename across the project",
        )
        code.answer("The new name", "multiply")

    rename_from_the_lightbulb()
    becomes(after)
    code.button("Rename `calc`", "Undo")
    becomes(before)
    code.shows(1, ".tab")

    code.open("src/util.py", 2, 1)
    code.page.keyboard.type("# Mine.")
    rename_from_the_lightbulb()
    code.message("Not saved yet: src/util.py")
    code.picture("unsaved")
    assert orders.contents() == after | {"src/util.py": before["src/util.py"]}
    code.button("Not saved yet", "Save")
    code.gone(".tab.dirty")
    assert orders.pytest().returncode == 0


def test_each_refactoring_is_whole_on_disk(start, committed):
    orders, code = committed, start()

    def done(path, text, is_there=True):
        code.until(
            lambda: (orders.root / path).exists() and (text in orders.read(path)) == is_there
        )
        code.message("Undo")
        code.gone(".tab.dirty")
        code.dismiss()

    code.open("src/util.py", 4, 6)
    code.command("Surehand: List the Uses")
    code.see(ROW, "assert calc(6, 7) == 42")
    code.see(".tab.active", "orders_service.py")
    code.picture("references")
    code.press("Escape")
    code.gone(".tab", "orders_service.py")

    code.open(ORDERS, 13, 20)
    code.press("Shift+End")
    code.command("Surehand: Extract a Variable")
    code.answer("A name for it", "discount")
    done(ORDERS, "    discount = ")
    code.open(ORDERS, 13, 6)
    code.lightbulb("Inline")
    done(ORDERS, "discount = ", False)

    code.open("src/spare.py", 4, 6)
    code.lightbulb("Delete", picture="menu")
    done("src/spare.py", "unused", False)

    code.open("src/util.py", 4, 6)
    code.lightbulb("Change the signature")
    code.answer("Add, remove or reorder", "y, x, scale: int = 1")
    done("src/util.py", "def calc(y: int, x: int, scale: int = 1)")

    code.open("src/util.py", 4, 6)
    code.lightbulb("Move to another module")
    code.answer("The module to move it to", "src/maths.py")
    done("src/maths.py", "def calc(")
    assert orders.pytest().returncode == 0

    before = orders.contents()
    code.see(".explorer-folders-view .monaco-list-row", "maths.py").click()
    code.press("F2")
    code.see(".explorer-folders-view input").fill("sums.py")
    code.press("Enter")
    code.confirm("OK")
    done("tests/test_util.py", "from src.sums import calc")
    assert orders.pytest().returncode == 0
    code.command("Surehand: Undo the Last Edit")
    code.until(lambda: orders.contents() == before)

    code.open("tests/test_util.py")
    code.press("Control+a")
    code.press("Delete")
    code.command("Surehand: Review My Changes")
    code.see(".markers-panel .monaco-list-row", "surehand check")
    code.picture("check")


def test_each_doubt_is_previewed_and_ticked_or_left(start, doubtful):
    before, code = doubtful.contents(), start()
    code.open("src/goods.py", 2, 10)

    code.rename("weight")
    code.see(ROW, "return box.heft() * 10")
    code.see(".tab.active", "ship.py")
    code.choose("footwear.heft()")
    code.see(".tab.active", "wear.py")
    code.shows(2, ROW)
    code.gone(".notification-list-item")
    code.press("Escape")
    code.see(".statusbar-item", "Cancelled")
    code.gone(".tab", "wear.py")
    assert doubtful.contents() == before

    code.rename("weight")
    code.choose("box.heft()")
    code.picture("doubts")
    code.press("Enter")
    assert "--" not in code.message("Rename `heft`").inner_text()
    assert "box.weight()" in doubtful.read("src/ship.py") and doubtful.pytest().returncode == 0


def test_the_list_of_a_review_stays_true(start, faulty):
    code = start()
    code.open("src/calls.py")

    def lists(*lines):
        code.until(lambda: code.problems() == list(lines))

    code.command("Surehand: Review the Project")
    code.command("View: Toggle Maximized Panel")
    lists(1, 3, 4, 5, 20)
    code.picture("review")
    code.command("View: Toggle Maximized Panel")

    code.open("src/calls.py", 3, 1)
    code.press("Control+Shift+k")
    lists(1, 3, 4, 20)

    code.open(*TYPO)
    code.lightbulb("Review this file")
    code.see(".statusbar-item", f"Reviewed {ORDERS}")
    lists(1, 3, 4, 20)

    code.open("src/util.py", 2, 1)
    code.page.keyboard.insert_text("halve = 0.5")
    lists(3, 4, 20)


def test_a_typo_in_a_cell_is_fixed_and_a_rename_reaches_the_notebook(start, orders):
    sources = ["%time pass\nfrom src.util import calc", "size = calc(2, 3)\nprint(szie)"]
    blank = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    notebook = {"cells": [blank | {"source": each} for each in sources], "nbformat": 4}
    notebook |= {"nbformat_minor": 4, "metadata": {"language_info": {"name": "python"}}}
    orders.write(dict.fromkeys(["sizes.ipynb", "shut.ipynb"], json.dumps(notebook, indent=1)))
    code = start()

    def saved(path):
        return [
            "".join(cell["source"])
            for cell in json.loads(orders.read(path) or "{}").get("cells", ())
        ]

    code.see(".explorer-folders-view .monaco-list-row", "sizes.ipynb").dblclick()
    code.lightbulb("Change to `size`", picture="notebook", at=code.see(UNDERLINE))
    code.gone(UNDERLINE)
    code.press("Control+s")
    code.until(lambda: saved("sizes.ipynb") == [each.replace("szie", "size") for each in sources])
    code.gone(".tab.dirty")

    code.open("src/util.py", 4, 6)
    code.command("Surehand: Rename Across the Project")
    code.answer("The new name", "multiply")
    assert "Not saved" not in code.message("Rename `calc`").inner_text()
    renamed = [each.replace("calc", "multiply") for each in sources]
    assert saved("sizes.ipynb") == [each.replace("szie", "size") for each in renamed]
    assert orders.read("shut.ipynb") == json.dumps(notebook, indent=1).replace("calc", "multiply")


def test_a_function_is_added_only_when_its_diff_is_accepted(start, orders):
    before, code = orders.contents(), start()
    code.open(ORDERS)

    def propose():
        code.command("Surehand: Add a Function")
        code.answer("What should the function do?", "total_lines(prices) that counts the prices")
        code.answer("An example", "total_lines([250, 1200]) == 2")
        code.code("return len(prices)")
        code.see(".codelens-decoration a", "Accept")

    propose()
    code.picture("add")
    code.see(".codelens-decoration a", "Reject").click()
    code.see(".statusbar-item", "Rejected")
    code.gone(".tab", "edit")
    assert orders.contents() == before

    propose()
    code.see(".explorer-folders-view .monaco-list-row", "util.py").click()
    code.see(".tab.active", "util.py")
    code.see(".statusbar-item", "edit is waiting").click()
    code.see(".codelens-decoration a", "Accept").click()
    code.message("total_lines")
    code.picture("added")
    code.gone(".tab.dirty")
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
    code.reload()
    code.gone(".tab", "edit")
    code.gone(".editor-group-container.empty")

    code.command("Surehand: Repair This Text")
    code.see(".codelens-decoration a", "Accept")
    code.picture("repair")
    code.see(".tab", "notes.md").click()
    code.press("Control+End")
    code.press("Enter")
    code.press("Control+s")
    code.gone(".tab.dirty")
    code.see(".codelens-decoration a", "Accept").click()
    code.button("changed after the job read it", "Run Again")
    code.see(".codelens-decoration a", "Accept")
    code.press("Control+Enter")
    code.until(lambda: notes.read("notes.md") == "Your loop skips the last row.\n\n")

    code.command("Surehand: Choose a Model")
    code.choose("scripted")
    code.see(".statusbar-item:has(.codicon-check)", "Surehand: scripted")
    ollama.__exit__(None, None, None)
    code.see(".statusbar-item:not(:has(.codicon-check))", "Surehand: no model")


def test_a_missing_server_is_one_click_away(start, notes, path_without_server, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(Path(sys.executable).resolve())
    newest = tmp_path / "bin/python3.99"
    newest.write_text('#!/bin/sh\n[ "$2" = -c ] && exec echo 99\n: >"$0.used"\nexec python3 "$@"\n')
    newest.chmod(0o755)
    offline = {"pip/pip.conf": "[global]\nno-index = true\n", "uv/uv.toml": "offline = true\n"}
    config = Project(tmp_path / "config").write(offline).root
    path = f"{tmp_path / 'bin'}:{path_without_server}"
    code = start(
        has_server=False, PATH=path, OLLAMA_HOST=absent_host(), XDG_CONFIG_HOME=str(config)
    )
    code.open(*TYPO)
    code.see(".statusbar-item", "Surehand: no server")
    code.message("needs its language server")
    code.picture("missing-server")

    code.button("needs its language server", "Install")
    assert "pip" not in code.message("Check your network").inner_text()
    code.picture("offline")
    for name in offline:
        (config / name).unlink()
    code.button("Check your network", "Retry")
    code.page.wait_for_selector(UNDERLINE, timeout=300_000)
    assert Path(f"{newest}.used").exists() or shutil.which("uv")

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


def test_each_workspace_folder_is_a_project_of_its_own(start, orders, tmp_path, bare_python):
    Project(tmp_path / "other").write(
        {
            "sizes.py": "width = 1\nprint(widht)\n",
            ".vscode/settings.json": json.dumps({"surehand.python": bare_python}),
        }
    )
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
    code.see(".statusbar-item", "other: Reviewed")
    code.see(f".statusbar-item [aria-label*='{bare_python}']")

    code.open(*TYPO)
    code.see(UNDERLINE)
