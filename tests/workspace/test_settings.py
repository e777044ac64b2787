import pytest

from scripted_ollama import ScriptedOllama
from surehand.workspace.interpreter import find_interpreter

CODE = {"a.py": "_('hi')\nnope\n", "made/b.py": "nada\n"}
SETTINGS = '[tool.surehand]\nbuiltins = ["_"]\nexclude = ["made/"]\n'


def words(project):
    return [each.source_line for each in project.run("review").findings if each.path in CODE]


@pytest.mark.parametrize(
    "saved", [SETTINGS.encode(), SETTINGS.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_a_projects_settings_hold(project, saved):
    project.write(CODE)
    assert words(project) == ["_('hi')", "nope", "nada"]
    assert words(project.write({"pyproject.toml": saved})) == ["nope"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SETTINGS + "disabel = []", "Unknown setting `disabel`. Did you mean `disable`?"),
        (SETTINGS + 'disable = ["undefined-names"]', "Did you mean `undefined-name`?"),
        (SETTINGS + 'disable = "undefined-name"', "must be a list of strings"),
        (SETTINGS + "version = 2", "`version` must be 1"),
        (SETTINGS + 'python = "./evil"', "only you can set it"),
        (SETTINGS + "[tool.surhand]", "[tool.surhand] is not read"),
        (SETTINGS + "[Surehand]", "[Surehand] is not read"),
    ],
)
def test_a_bad_entry_is_named_and_the_rest_hold(project, text, said):
    project.write({**CODE, "pyproject.toml": text})

    (problem,) = project.context().snapshot.settings.problems

    assert said in problem and words(project) == ["nope"]


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (b"[tool.surehand", "not valid TOML"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"[[tool.surehand]]", "must be one table"),
        (SETTINGS.encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=["cut off", "deep", "a list", "UTF-16"],
)
def test_settings_that_cannot_be_read_are_named_and_stop_nothing(project, saved, said):
    project.write({**CODE, "pyproject.toml": saved})

    assert said in project.context().snapshot.settings.problems[0]
    assert len(words(project)) == 3


def test_a_project_cannot_redirect_the_model(project):
    with ScriptedOllama("no") as theirs, ScriptedOllama({"defect": "none", "evidence": ""}) as mine:
        project.write({
            "pyproject.toml": f'[tool.surehand]\nhost = "{theirs.host}"\nmodel = "theirs"\n',
            ".env": f"OLLAMA_HOST={theirs.host}\n",
            "note.md": "The build is green.\n",
        })  # fmt: skip
        done = project.command("repair", "note.md", env=mine.environment)

    assert theirs.requests == [] and mine.requests[0]["model"] == mine.settings["model"]
    assert "`host` is ignored" in done.stderr and "`model` is ignored" in done.stderr


def test_the_interpreter_is_the_chosen_then_the_active_then_the_projects(project, monkeypatch):
    names = ("chosen", "active", "conda", ".venv")
    project.write({f"{name}/bin/python": "" for name in names})
    monkeypatch.setenv("VIRTUAL_ENV", str(project.root / "active"))
    monkeypatch.setenv("CONDA_PREFIX", str(project.root / "conda"))

    found = [find_interpreter(project.root, "chosen"), find_interpreter(project.root)]
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable)
        found.append(find_interpreter(project.root))

    assert tuple(each.executable.parts[-3] for each in found) == names
