"""The cases that benchmarks/cases.py puts to any server, run against the job itself."""

import re
import tomllib

import pytest

from support import REPOSITORY
from surehand.workspace.document import Document

CASES = tomllib.loads((REPOSITORY / "tests/cases/rename.toml").read_text("utf-8"))["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(project, case):
    if version := case.get("python"):
        case["files"][".python-version"] = version
    project.write({path: text.encode() for path, text in case["files"].items()})
    file, name, nth = (case["at"][key] for key in ("file", "name", "nth"))
    document = Document(file, case["files"][file])
    line, column = document.position(
        list(re.finditer(rf"\b{name}\b", document.text))[nth - 1].start()
    )

    outcome = project.run("rename", target=f"{file}:{line}:{column}", newName=case["to"])

    if case.get("refuse"):
        assert outcome.status == "refused", outcome.summary
    else:
        expected = {path: text.encode() for path, text in (case["files"] | case["after"]).items()}
        assert project.apply(outcome).contents() == expected
