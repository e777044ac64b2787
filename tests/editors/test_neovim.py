"""The plug-in in real Neovim, driven by keystrokes. Nothing of the editor is replaced."""

import re
import shutil
import subprocess
import time

import pynvim
import pytest

from scripted_ollama import Hang, absent_host
from support import REPOSITORY, unavailable

pytestmark = pytest.mark.editor

PATIENCE = 90
ORDERS = "src/orders.py"


class Neovim:
    def __init__(self, api, root):
        self.api, self.root = api, root

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"{self.messages()}\n\n{self.text()}"
            time.sleep(0.03)
        return result

    def type(self, keys):
        self.api.input(keys)

    def open(self, path, at=None):
        self.api.command(f"edit {path}")
        self.until(lambda: self.api.exec_lua("return #vim.lsp.get_clients({ bufnr = 0 }) > 0"))
        if at:
            assert self.api.funcs.search(at)

    def answer(self, prompt, keys):
        self.until(lambda: prompt in self.api.funcs.getcmdprompt())
        self.type(f"{keys}<CR>")

    def pick(self, title):
        """From the numbered list that `vim.ui.select` shows."""
        self.until(self.api.funcs.getcmdprompt)
        items = self.api.exec_lua("return offered")
        numbers = [number for number, item in enumerate(items, 1) if title in item]
        assert numbers, items
        self.type(f"{numbers[0]}<CR>")

    def messages(self):
        return self.api.funcs.execute("messages")

    def says(self, pattern):
        self.until(lambda: re.search(pattern, self.messages()))

    def text(self, path=None):
        buffer = self.api.funcs.bufnr(str(self.root / path)) if path else 0
        return "\n".join(self.api.api.buf_get_lines(buffer, 0, -1, False)) + "\n"

    def shows(self, text, path=None):
        self.until(lambda: text in self.text(path))

    def underlines(self):
        return self.api.exec_lua(
            "return vim.tbl_map(function(d)"
            "  return vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]"
            "end, vim.diagnostic.get(0))"
        )


WATCH_MENUS = """
local select = vim.ui.select
vim.ui.select = function(items, options, on_choice)
  offered = vim.tbl_map(options.format_item or tostring, items)
  return select(items, options, on_choice)
end
"""


@pytest.fixture
def start(orders, environment, ollama, tmp_path):
    program = shutil.which("nvim") or unavailable("Neovim is not on PATH")
    address, started = tmp_path / "nvim", []

    def start(**variables):
        command = [program, "--clean", "--headless", "-n", "--listen", address]
        command += ["--cmd", f"set rtp+={REPOSITORY / 'nvim-client'}"]
        variables = environment | ollama.environment | variables
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        started.append(subprocess.Popen(command, cwd=orders.root, env=variables, **quiet))
        while not address.exists() and started[0].poll() is None:
            time.sleep(0.01)
        nvim = Neovim(pynvim.attach("socket", path=str(address)), orders.root)
        started.append(nvim)
        nvim.api.exec_lua(WATCH_MENUS + "vim.lsp.enable('surehand')")
        return nvim

    yield start
    process, nvim = started
    messages = nvim.messages()
    nvim.api.close()
    process.terminate()
    process.wait()
    assert "stack traceback" not in messages


@pytest.fixture
def nvim(start):
    return start()


def test_a_typo_is_underlined_fixed_and_undone(nvim, orders):
    before = orders.contents()
    nvim.open(ORDERS, at="subtotl")
    assert nvim.until(nvim.underlines) == ["subtotl"]

    nvim.type("gra")
    nvim.pick("Change to `subtotal`")
    nvim.shows("return subtotal + tax")
    nvim.until(lambda: not nvim.underlines())

    nvim.type("u")
    assert nvim.until(nvim.underlines) == ["subtotl"]
    assert orders.contents() == before


def test_a_review_fills_the_quickfix_list(nvim, orders):
    orders.write({"src/menu.py": 'dish = "crème 🍮"; print(dihs)\n'})
    nvim.open(ORDERS)

    nvim.type(":Surehand review-project<CR>")
    items = nvim.until(nvim.api.funcs.getqflist)

    assert [(nvim.api.funcs.bufname(i["bufnr"]), i["lnum"], i["col"]) for i in items] == [
        ("src/menu.py", 1, len('dish = "crème 🍮"; print('.encode()) + 1),
        (ORDERS, 20, 12),
    ]
    assert nvim.api.current.buffer.options["buftype"] == "quickfix"


def test_rename_saves_the_files_that_were_not_open_and_one_undo_restores_them(nvim, orders):
    before = orders.contents()
    nvim.open("src/util.py", at="calc")

    nvim.type("grn")
    nvim.answer("New Name", "<C-u>multiply")
    nvim.shows("def multiply(")

    assert "def calc(" in orders.read("src/util.py")
    nvim.api.command("write")
    assert not any(b"calc" in content for content in orders.contents().values())
    assert orders.pytest().returncode == 0

    nvim.type(":Surehand undo<CR>")
    nvim.says("undone")
    assert orders.contents() == before


def test_a_rename_that_would_clash_is_refused_with_the_reason(nvim, orders):
    nvim.open(ORDERS, at="compute_total")

    nvim.type("grn")
    nvim.answer("New Name", "<C-u>apply_discount")

    nvim.says("`apply_discount`")
    assert nvim.text(ORDERS) == orders.read(ORDERS)


def test_written_tests_are_saved_and_shown(nvim, orders):
    nvim.open("src/receipt.py", at="def format_cents")

    nvim.type("gra")
    nvim.pick("Write tests")
    nvim.shows("def test_format_cents")

    assert nvim.text() == orders.read("tests/test_receipt.py")
    assert orders.pytest("tests/test_receipt.py").returncode == 0


def test_a_function_is_added_only_when_its_diff_is_accepted(nvim, orders):
    before = orders.contents()
    nvim.open(ORDERS)

    def propose():
        nvim.type(":Surehand add<CR>")
        nvim.answer("What should the function do?", "total_lines(prices) that counts the prices")
        nvim.answer("An example", "total_lines([250, 1200]) == 2")
        nvim.shows("+def total_lines(")
        assert "✓" in nvim.text()

    propose()
    nvim.type("q")
    nvim.says("Rejected")
    assert (orders.contents(), nvim.text(ORDERS)) == (before, orders.read(ORDERS))

    propose()
    nvim.type("a")
    nvim.shows("def total_lines(", ORDERS)
    nvim.api.command("wall")
    assert orders.pytest("-k", "total_lines").returncode == 0


def test_a_range_of_prose_is_repaired(nvim, notes):
    notes.write({"notes.md": f"Keep this. Keep this.\n\n{notes.read('notes.md')}"})
    nvim.api.command("edit notes.md")

    nvim.type(":3Surehand repair<CR>")
    nvim.shows("+Your loop skips the last row.\n")
    nvim.type("a")

    nvim.shows("Keep this. Keep this.\n\nYour loop skips the last row.\n", "notes.md")


def test_an_edit_is_refused_if_the_text_changed_while_it_was_on_show(nvim, notes):
    nvim.api.command("edit notes.md")
    buffer = nvim.api.current.buffer
    nvim.type(":Surehand repair<CR>")
    nvim.shows("+Your loop")

    buffer[:] = ["Something else."]
    nvim.type("a")

    nvim.says("changed after the job read it")
    assert buffer[:] == ["Something else."]


def test_cancel_hangs_up_on_the_model(nvim, notes, ollama):
    ollama.steps = [Hang()]
    nvim.api.command("edit notes.md")
    nvim.type(":Surehand repair<CR>")
    assert ollama.asked.wait(PATIENCE)

    nvim.type(":Surehand cancel<CR>")

    assert ollama.hung_up.wait(PATIENCE)
    assert nvim.text() == notes.read("notes.md")
    assert nvim.messages().strip().endswith("Cancelled.")


def test_plain_words_are_completed_answered_and_asked_about(nvim):
    nvim.open(ORDERS)
    complete = nvim.api.funcs.getcompletion
    assert complete("Surehand wr", "cmdline") == ["write-tests"]
    assert complete("Surehand what does app", "cmdline") == ["apply_discount"]

    nvim.type(":Surehand what does apply_discount return?<CR>")
    nvim.until(lambda: nvim.api.current.buffer.options["filetype"] == "surehand")
    assert "total - (total * percent) // 100" in nvim.text()

    nvim.type("q:Surehand clean this up<CR>")
    nvim.pick("orders.py")
    assert "subtotl" in nvim.until(nvim.api.funcs.getqflist)[0]["text"]


def test_the_interpreter_and_the_model_can_be_chosen(nvim, bare_python):
    nvim.open(ORDERS)

    nvim.type(f":Surehand python {bare_python}<CR>")
    nvim.says(f"uses {bare_python}")
    nvim.type(":Surehand model<CR>")
    nvim.pick("scripted")
    nvim.says("uses scripted")

    nvim.api.command("checkhealth surehand")
    nvim.shows("WARNING pytest: Not installed")
    assert "OK model: scripted" in nvim.text()


def test_a_missing_model_is_explained(start, notes):
    nvim = start(OLLAMA_HOST=absent_host())
    nvim.api.command("edit notes.md")

    nvim.type(":Surehand repair<CR>")

    nvim.says("ollama serve")


def test_a_missing_server_is_explained(start):
    nvim = start()
    nvim.api.exec_lua("vim.lsp.config('surehand', { cmd = { 'no-surehand', 'server' } })")

    nvim.api.command(f"edit {ORDERS}")

    nvim.says("cannot find its server, `no-surehand`. Install it with")
    nvim.api.command("checkhealth surehand")
    nvim.shows("ERROR `no-surehand` is not found")
