"""The daily jobs on demo/orders, as an editor asks for them."""

import pytest

from scripted_ollama import ScriptedOllama
from support import Project

ORDERS = "src/orders.py"


@pytest.fixture
async def editor(orders, start):
    """A model is there to be asked. None of these jobs may ask it, or write to the disk."""
    before = orders.contents()
    with ScriptedOllama("unused") as ollama:
        yield await start(**ollama.settings)
    assert ollama.requests == []
    assert orders.contents() == before


@pytest.fixture
def saved(editor, tmp_path):
    """A second copy of the project, as it would be if the editor saved."""
    return lambda: Project(tmp_path / "saved").copy_of("orders").write(editor.unsaved())


async def test_a_misspelt_name_is_underlined_and_fixed(editor, orders):
    editor.open(ORDERS)
    assert await editor.underlined(ORDERS) == ["subtotl"]
    assert (await editor.underlines(ORDERS))[0].code == "undefined-name"

    fix = await editor.code_action_resolve_async(await editor.quick_fix(ORDERS, "subtotl"))
    editor.apply(fix.edit)

    assert editor.text(ORDERS) == orders.read(ORDERS).replace("subtotl", "subtotal")
    assert await editor.underlines(ORDERS) == []


async def test_a_dry_run_sends_nothing_until_it_is_applied_once(editor):
    dry = await editor.command("fix", dryRun=True)
    assert (dry["status"], dry["model_calls"], editor.edits) == ("proposed", 0, [])
    assert "+    return subtotal + tax" in dry["diff"]

    applied = await editor.command("apply", proposal=dry["proposal"])
    again = await editor.command("apply", proposal=dry["proposal"])

    assert (applied["status"], again["status"], len(editor.edits)) == ("changed", "refused", 1)
    assert "subtotl" not in editor.text(ORDERS)


async def test_review_names_the_fault_and_invents_nothing(editor):
    review = await editor.command("review")
    clean = await editor.command("review", uri=editor.uri("src/util.py"))

    (finding,) = review["findings"]
    assert (finding["path"], finding["line"]) == (ORDERS, 20)
    assert finding["source_line"] == "    return subtotl + tax" and "subtotl" in finding["message"]
    assert (clean["status"], clean["findings"], bool(clean["checks"])) == ("answered", [], True)
    assert (review["model_calls"], editor.edits) == (0, [])


async def test_calc_becomes_multiply_everywhere(editor, orders, saved):
    editor.open("src/util.py")

    editor.apply(await editor.rename("src/util.py", "calc", "multiply"))

    renamed = {path: data.replace(b"calc", b"multiply") for path, data in orders.contents().items()}
    assert len(editor.texts) == 4 and saved().contents() == renamed
    assert saved().pytest().returncode == 0


async def test_written_tests_pass_and_catch_a_changed_division(editor, saved):
    editor.open(ORDERS)
    actions = await editor.actions(ORDERS, "apply_discount")
    (action,) = [each for each in actions if each.kind == "refactor.writeTests.surehand"]

    outcome = await editor.command("writeTests", **action.command.arguments[0])

    assert (outcome["status"], outcome["model_calls"]) == ("changed", 0)
    project = saved()
    assert project.pytest("-k", "apply_discount").returncode == 0
    project.write({ORDERS: project.read(ORDERS).replace("percent) // 100", "percent) / 100")})
    assert project.pytest("-k", "apply_discount").returncode == 1
    kinds = [
        type(each).__name__ for reports in editor.progress_reports.values() for each in reports
    ]
    assert (kinds[0], kinds[-1]) == ("WorkDoneProgressBegin", "WorkDoneProgressEnd")
