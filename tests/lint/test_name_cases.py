import tomllib

import pytest

from support import REPOSITORY
from surehand.jobs.shared.faults import faults_in

CASES = tomllib.loads((REPOSITORY / "tests/cases/names.toml").read_text("utf-8"))["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_exactly_the_undefined_names_are_flagged_and_fixed(project, case):
    if version := case.get("python"):
        project.write({".python-version": version})
    project.write({path: text.encode() for path, text in case["files"].items()})

    faults = faults_in(project.context(), case.get("check", "main.py"))

    assert {fault.word for fault in faults} == set(case["undefined"])
    preferred = {f.word: fix.label for f in faults for fix in f.fixes if fix.preferred}
    assert preferred.items() >= case.get("fix", {}).items()


def test_a_dataclass_without_its_own_init_takes_what_its_base_does(project):
    text = (
        "from dataclasses import dataclass\n"
        "class Base:\n    def __init__(self, parsed=False): pass\n"
        "@dataclass(init=False)\nclass Reply(Base):\n    code: int = 0\n"
        "Reply(parsed=True)\nReply(parsde=True)\n"
    )
    assert [each.line for each in project.write({"a.py": text}).run("review").findings] == [8]


def test_a_file_can_be_emptied(project):
    project.write({"a.py": "import os\nprint(os.getcdw)\n"})
    context = project.context()
    assert context.analyzer.findings(context.snapshot, "a.py")
    assert context.analyzer.findings(project.context({"a.py": ""}).snapshot, "a.py") == []


@pytest.mark.parametrize(
    ("more", "is_flagged"),
    [
        ("", True),
        ("User.posts = orm.relationship('Post')", False),
        ("def owner(cls): return orm.relationship(User, backref=cls.__tablename__)", False),
        ("def owner(cls): return orm.relationship(User, backref='notes')", True),
    ],
)
def test_a_table_may_get_a_member_after_its_class(project, more, is_flagged):
    text = (
        "from sqlalchemy import orm\nclass Base(orm.DeclarativeBase): pass\n"
        f"class User(Base):\n    id: orm.Mapped[int]\n{more}\nUser(posts=[])\n"
    )
    assert bool(project.write({"a.py": text}).run("review").findings) == is_flagged
