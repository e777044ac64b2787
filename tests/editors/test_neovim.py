"""The plug-in in real Neovim, driven by keystrokes. Nothing of the editor is replaced."""

import re
import shutil
import socket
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

    def quickfix(self):
        items, name = self.api.funcs.getqflist(), self.api.funcs.bufname
        return [f"{name(item['bufnr'])}:{item['lnum']}" for item in items]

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


def is_listening(address):
    """The socket's file appears a moment before Neovim accepts connections on it."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(address)) == 0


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
        while not is_listening(address) and started[0].poll() is None:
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


def test_the_list_of_a_review_stays_true(nvim, faulty):
    def lists(*wanted):
        nvim.until(lambda: nvim.quickfix() == list(wanted))

    calls, typo, user = [f"src/calls.py:{n}" for n in (3, 4, 5)], f"{ORDERS}:20", "src/user.py:1"
    nvim.open("src/calls.py")
    nvim.type(":Surehand review-project<CR>")
    lists(*calls, typo, user)

    nvim.type("<C-w>p3Gdd")
    lists(*calls[:2], typo, user)
    nvim.type(":Surehand review<CR>")
    nvim.says("Reviewed src/calls.py")
    lists(*calls[:2], typo, user)

    nvim.type("<C-w>p:edit src/util.py<CR>Gohalve = 0.5<Esc>")
    lists(*calls[:2], typo)


def test_a_rename_is_whole_on_disk_and_so_are_its_undo_and_redo(nvim, orders):
    before = orders.contents()
    after = {path: content.replace(b"calc", b"multiply") for path, content in before.items()}
    nvim.open("src/util.py", at="calc")

    nvim.type("grn")
    nvim.answer("New Name", "<C-u>multiply")
    nvim.says("Rename `calc`")
    assert orders.contents() == after

    for keys, wanted in [("u", before), ("<C-r>", after), (":Surehand undo<CR>", before)]:
        nvim.type(keys)
        nvim.until(lambda wanted=wanted: orders.contents() == wanted)
    assert not any(each["changed"] for each in nvim.api.funcs.getbufinfo())


def test_a_buffer_with_changes_of_the_users_is_named_and_not_saved(nvim, orders):
    before = orders.read("src/util.py")
    nvim.open("src/util.py")
    nvim.type("O# Mine.<Esc>/calc<CR>:Surehand rename multiply<CR>")

    nvim.says(r"Not saved yet: src/util\.py\.")
    assert orders.read("src/util.py") == before and "calc" not in orders.read("src/receipt.py")


def test_no_edit_lands_in_unsaved_text_that_the_server_has_not_seen(nvim, orders):
    script = '\n[project.scripts]\ncalculate = "src.util:calc"\n'
    before = orders.write({"pyproject.toml": orders.read("pyproject.toml") + script}).contents()
    nvim.type(":edit pyproject.toml<CR>O# Mine.<Esc>")
    nvim.shows("# Mine.")
    nvim.open("src/util.py", at="calc")

    nvim.type(":Surehand rename multiply<CR>")

    nvim.says("pyproject.toml has unsaved changes")
    assert orders.contents() == before and "multiply" not in nvim.text("pyproject.toml")


def test_each_doubt_is_previewed_and_ticked_or_left(nvim, doubtful):
    before = doubtful.contents()
    nvim.open("src/goods.py", at="heft")
    home = nvim.api.current.window

    def rename():
        nvim.type("grn")
        nvim.answer("New Name", "<C-u>weight")
        nvim.shows("[ ] src/ship.py:7  return box.heft() * 10\n[ ] src/wear.py:5  return foot")

    rename()
    nvim.type("xj")
    nvim.until(lambda: home.buffer.name.endswith("wear.py") and home.cursor[0] == 5)
    nvim.type("<Esc>")
    nvim.says("Cancelled")
    assert doubtful.contents() == before and home.buffer.name.endswith("goods.py")

    rename()
    nvim.type("x<CR>")
    nvim.says("Rename `heft`")
    assert "box.weight()" in doubtful.read("src/ship.py") and doubtful.pytest().returncode == 0
    assert "--" not in nvim.messages()


def test_each_refactoring_is_whole_on_disk(nvim, orders, committed):
    def offered(path, at):
        nvim.open(path, at)
        nvim.type("gra")
        nvim.until(nvim.api.funcs.getcmdprompt)
        nvim.type("<Esc>")
        return " ".join(nvim.api.exec_lua("return offered"))

    def done(path, text, is_there=True):
        nvim.until(
            lambda: (orders.root / path).exists() and (text in orders.read(path)) == is_there
        )
        nvim.until(lambda: not any(each["changed"] for each in nvim.api.funcs.getbufinfo()))

    assert not re.search("Move|signature|Extract|Inline|Delete", offered(ORDERS, "return total"))
    nvim.type("$F(v$h:Surehand extract-variable discount<CR>")
    done(ORDERS, "    discount = ")
    nvim.type("?discount =<CR>gra")
    nvim.pick("Inline")
    done(ORDERS, "discount = ", False)
    nvim.type(":19Surehand extract tax_on<CR>")
    done(ORDERS, "def tax_on(")

    nvim.open("src/util.py", "calc")
    nvim.type("gra")
    nvim.pick("Change the signature")
    nvim.answer("Add, remove or reorder", "<C-u>y, x, scale: int")
    nvim.answer("pass for scale", "1")
    done("src/util.py", "def calc(y: int, x: int, scale: int)")

    before = orders.contents()
    nvim.type(":Surehand move src/maths.py<CR>")
    done("src/maths.py", "def calc(")
    assert orders.pytest().returncode == 0
    nvim.type(":Surehand undo<CR>")
    nvim.until(lambda: orders.contents() == before)

    nvim.open("src/util.py")
    nvim.type(":Surehand move-file src/helpers.py<CR>")
    done("src/helpers.py", "def calc(")
    assert not (orders.root / "src/util.py").exists() and orders.pytest().returncode == 0
    nvim.type(":Surehand undo<CR>")
    nvim.until(lambda: orders.contents() == before)

    nvim.open("src/spare.py", "unused")
    nvim.type(":Surehand delete<CR>")
    done("src/spare.py", "unused", False)
    assert orders.pytest().returncode == 0


def test_the_uses_of_a_name_and_what_a_change_broke_are_listed(nvim, committed):
    nvim.open("src/util.py", at="calc")
    nvim.type(":Surehand references<CR>")
    assert len(nvim.until(nvim.quickfix)) == 7

    nvim.type("<C-w>pcwtimes<Esc>:Surehand check<CR>")
    nvim.until(lambda: nvim.api.funcs.getqflist({"title": 0})["title"] == "Surehand check")
    assert "src/receipt.py:3" in nvim.quickfix()

    nvim.type("<C-w>pu")
    nvim.until(lambda: not nvim.quickfix())


def test_the_failing_test_is_the_one_at_the_cursor(nvim, orders):
    orders.write({"src/util.py": orders.read("src/util.py").replace("x * y", "x + y")})
    nvim.open("tests/test_util.py", at="assert")

    nvim.type(":Surehand repair-test<CR>")
    nvim.shows("+    return x * y")
    nvim.type("a")

    nvim.until(lambda: "x * y" in orders.read("src/util.py"))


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

    (orders.root / "tests/test_receipt.py").unlink()  # as `git clean` does
    nvim.type("<C-w>p:Surehand write-tests<CR>")
    nvim.until((orders.root / "tests/test_receipt.py").exists)
    nvim.type("/def render_line<CR>:Surehand write-tests<CR>")
    nvim.shows("def test_render_line", "tests/test_receipt.py")

    assert nvim.text("tests/test_receipt.py") == orders.read("tests/test_receipt.py")
    for name in ("format_cents", "render_line"):
        assert orders.pytest("tests/test_receipt.py", "-k", name).returncode == 0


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
    nvim.until(lambda: "def total_lines(" in orders.read(ORDERS))
    nvim.says("total_lines")
    assert orders.pytest("-k", "total_lines").returncode == 0


def test_a_function_is_changed_once_its_diff_is_accepted(nvim, orders):
    nvim.open("src/receipt.py", at="def format_cents")

    nvim.type(":Surehand edit put a negative amount in brackets<CR>")
    nvim.answer("An example", "format_cents(-150) == '(1.50)'")
    nvim.shows('+    return f"({-cents')
    nvim.type("a")

    nvim.until(lambda: "if cents < 0" in orders.read("src/receipt.py"))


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

    nvim.type("<C-w>p:Surehand brief<CR>")
    nvim.until(lambda: "brief in project" in nvim.api.eval("&winbar"))
    assert [each.buffer.options["filetype"] for each in nvim.api.windows].count("surehand") == 1

    nvim.type("q:Surehand clean this up<CR>")
    nvim.pick("orders.py")
    nvim.says("Reviewed")
    assert nvim.quickfix() == [f"{ORDERS}:20"]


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
