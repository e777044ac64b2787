"""Installed packages that are built on the project."""

import pytest

from support import Project

FORUM = {
    "forum/__init__.py": "",
    "forum/core.py": """
        LIMIT = 1
        def greet(who, loud=False): pass
        class Post:
            def render(self): pass
            def spare(self): pass
        """,
}
PLUGIN = "from forum.core import (\n    greet,\n)\ndef f(post): greet(post.render(), loud=True)\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def write(requirement):
        files = {
            "portal.py": PLUGIN,
            "portal-1.dist-info/METADATA": f"Name: portal\nRequires-Dist: {requirement}\n",
            "portal-1.dist-info/RECORD": "portal.py,,\n",
        }
        monkeypatch.setenv("PYTHONPATH", str(Project(tmp_path / "site-packages").write(files).root))

    return write


@pytest.mark.parametrize(
    ("job", "arguments"),
    [
        *(("rename", {"target": e, "newName": "fresh"}) for e in ("greet", "render", "loud")),
        ("rename", {"target": "forum/core.py", "newName": "base"}),
        ("move", {"targets": ["forum/core.py::greet"], "to": "forum/words.py"}),
        ("signature", {"target": "greet", "remove": ["loud"]}),
        ("delete", {"target": "greet"}),
    ],
)
def test_stops_at_what_a_plugin_uses(project, install, job, arguments):
    install("Forum>=2")
    (finding,) = project.write(FORUM).run(job, **arguments).findings
    assert "The installed portal may use" in finding.message


@pytest.mark.parametrize(
    ("requirement", "target"), [("forum", "LIMIT"), ("forum", "spare"), ("forums", "greet")]
)
def test_goes_on_otherwise(project, install, requirement, target):
    install(requirement)
    assert project.write(FORUM).run("rename", target=target, newName="NEW").status == "proposed"
