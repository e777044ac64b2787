def explained(project, source, **settings):
    project.write({"lib.py": source})
    outcome = project.run("explain", project.context(**settings), target="lib.py::job")
    assert (outcome.status, outcome.proposal, outcome.model_calls) == ("answered", None, 0)
    return outcome.summary


def test_the_answer_has_the_formula_the_rounding_and_a_true_example(orders):
    summary = orders.run("explain", target="apply_discount").summary

    assert "def apply_discount(total: int, percent: int) -> int:" in summary
    assert "total - (total * percent) // 100" in summary
    assert "rounds down" in summary
    assert "`percent` is divided by 100: 10 means 10%" in summary
    assert "apply_discount(1999, 15) -> 1700" in summary


def test_a_format_string_is_quoted_as_written(orders):
    source = orders.read("src/receipt.py")
    returned = source.partition("def render_line")[2].partition("return ")[2].splitlines()[0]

    summary = orders.run("explain", target="render_line").summary

    assert "-> str:" in summary
    assert returned in summary


def test_each_way_out_has_its_condition(project):
    summary = explained(
        project,
        """
        def job(n: int):
            if n < 0:
                raise ValueError("negative")
            if n:
                return n * 2
        """,
    )

    assert 'Raises, if `n < 0`:\n    ValueError("negative")' in summary
    assert "Returns, if `n`:\n    n * 2" in summary
    assert "Otherwise it returns None." in summary


def test_an_untrusted_project_is_explained_but_not_run(project):
    summary = explained(project, "def job(n):\n    return n + 1\n", trusted=False)

    assert "n + 1" in summary
    assert "No example was run" in summary


def test_a_function_that_reads_the_clock_shows_the_time_that_was_pinned(project):
    summary = explained(project, "import time\n\ndef job():\n    return time.time()\n")

    assert "return_value=1_710_495_000.0); job() -> 1710495000.0" in summary


def test_a_percentage_is_explained_only_by_what_the_code_divides_by(project):
    source = "def job(total: int, pct_basis_points: int):\n    return total * pct_basis_points{}\n"

    assert "10 means 0.1%" in explained(project, source.format(" // 10_000"))
    assert "means" not in explained(project, source.format(""))
