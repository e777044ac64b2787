"""What is kept from one job to the next never hides a change to the project."""

from dataclasses import replace

import pytest

from surehand.workspace import listing


@pytest.mark.parametrize("settled_seconds", [-1, 3])
def test_a_later_job_sees_new_changed_and_deleted_files(project, monkeypatch, settled_seconds):
    monkeypatch.setattr(listing, "SETTLED_SECONDS", settled_seconds)
    project.write({"app/a.py": "class Base: ...\n", "app/b.py": "from app.a import Base\n"})
    project.write({"app/c.py": "SIZE = 1\n"})

    warm = project.context()

    def users():
        context = replace(warm, snapshot=project.context().snapshot)
        outcome = project.run("references", context, target="app/a.py::Base")
        return sorted({each.path for each in outcome.findings})

    assert users() == ["app/a.py", "app/b.py"]
    (project.root / "app/b.py").unlink()
    project.write(
        {"app/c.py": "from app.a import Base\n", "app/new/d.py": "from app.a import Base\n"}
    )
    assert users() == ["app/a.py", "app/c.py", "app/new/d.py"]
