"""`--verify` runs the project's tests. Nothing else does."""

APP = "def $double(x):\n    return 2 * x\n"
TEST = "import app\ndef test_it():\n    assert app.$double(2) == 4\n"


def test_offers_the_rename_if_nothing_new_fails(marked):
    source = marked({"app.py": APP, "test_app.py": TEST + "def test_old():\n    assert False\n"})
    outcome = source.rename(verify=True)
    assert outcome.checks[-1].detail == "1 test passed before and after; 1 failed both times"
    assert source.project.apply(outcome).contents() == source.expected()


def test_catches_what_no_analysis_can(marked):
    hidden = "def test_hidden():\n    assert vars(app)['elbuod'[::-1]]\n"
    source = marked({"app.py": APP, "test_app.py": TEST + hidden})
    assert source.rename().status == "proposed"
    outcome = source.rename(verify=True)
    assert outcome.status == "refused"
    assert "test_app.py::test_hidden" in outcome.summary


def test_no_passing_test_is_no_proof(marked):
    outcome = marked({"app.py": APP}).rename(verify=True)
    assert (outcome.status, outcome.checks[-1].passed) == ("refused", False)


def test_only_verify_runs_code_and_only_if_trusted(marked, tmp_path):
    trace = tmp_path / "ran"
    source = marked({"app.py": f"{APP}open({str(trace)!r}, 'w')\n", "test_app.py": TEST})
    assert source.rename().status == "proposed"
    assert (
        source.rename(context=source.project.context(trusted=False), verify=True).status
        == "refused"
    )
    assert not trace.exists()
