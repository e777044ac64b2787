import sys
import tomllib

import pytest

from support import REPOSITORY
from surehand.jobs.fix import faults_in

CASES = tomllib.loads((REPOSITORY / "tests/cases/names.toml").read_text("utf-8"))["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_exactly_the_undefined_names_are_flagged_and_fixed(project, case):
    if tuple(map(int, case.get("python", "3.8").split("."))) > sys.version_info:
        pytest.skip(f"needs Python {case['python']}")
    project.write({path: text.encode() for path, text in case["files"].items()})

    faults = faults_in(project.context(), case.get("check", "main.py"))

    assert {fault.word for fault in faults} == set(case["undefined"])
    preferred = {f.word: fix.label for f in faults for fix in f.fixes if fix.preferred}
    assert preferred.items() >= case.get("fix", {}).items()
