import json
import subprocess
import sys

import pytest

from support import SUREHAND
from surehand.workspace.shell import command_line


def test_tests_are_written_for_code_that_uses_the_users_environment(project):
    project.write({
        "a.py": """
            import getpass, os

            def greet(name: str) -> str:
                with open(os.devnull, "w") as sink:
                    print(os.environ["APPDATA"], getpass.getuser(), file=sink)
                return f"Hello, {name}" if name else "Hello"
        """
    })  # fmt: skip
    project.apply(project.run("write-tests", target="greet"))
    assert "passed" in project.pytest().stdout


def test_a_module_does_not_hide_one_that_differs_in_case(project):
    project.write({"Random.py": "SEED = 1\n", "a.py": "import random\nrandom.choise([1])\n"})
    (finding,) = project.run("review").findings
    assert "`choice`" in finding.message


def test_piped_output_is_utf_8_with_the_files_own_line_ends(project):
    project.write({"a.py": "größe = '→'\r\nprint(größe)\r\n".encode()})
    command = [*SUREHAND, "rename", "größe", "size", "--dry-run"]
    printed = subprocess.run(command, cwd=project.root, input=b"", capture_output=True).stdout
    assert "-größe = '→'\r\n".encode() in printed
    assert b"\r\r" not in printed


@pytest.mark.parametrize("word", ["a b", 'say "hi" & go', "C:\\my dir\\", "%PATH%", "a|b>c^", ""])
def test_cmd_hands_on_the_words_of_a_suggested_command(project, word):
    project.write({"echo.py": "import json, sys\nprint(json.dumps(sys.argv[1:]))\n"})
    line = command_line([sys.executable, "echo.py", word, "end"])
    done = subprocess.run(line, shell=True, cwd=project.root, input=b"", capture_output=True)
    assert json.loads(done.stdout) == [word, "end"]


def test_an_edit_is_written_and_taken_back(project):
    before = project.write({"pkg/a.py": b"def f(): pass\r\n", "b.py": "from pkg.a import f\n"})
    before = before.contents()
    assert project.command("rename", "f", "g", input="").returncode == 0
    assert project.read("b.py") == "from pkg.a import g\n"
    assert project.command("undo", input="").returncode == 0
    assert project.contents() == before
