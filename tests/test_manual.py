"""The manual's examples run, its links lead somewhere, and its reference is current."""

import re
import runpy
import shlex
import sys
import types

import pytest

from support import REPOSITORY
from surehand.jobs import registry
from surehand.jobs.registry import spec
from surehand_server.cli.main import TOOLS, build_parser

PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted(REPOSITORY.glob("docs/*.md"))]
RUNNABLE = "run in demo/orders"


def blocks(page, marker):
    pattern = rf"<!-- {re.escape(marker)} -->\n```\w+\n(.*?)```"
    return re.findall(pattern, page.read_text("utf-8"), re.DOTALL)


def commands(text):
    lines = re.findall(r"^(?:\$ )?surehand (.*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, RUNNABLE)], ids=lambda p: p.name)
def test_the_examples_run_and_write_what_is_shown(page, orders):
    for words in commands("".join(blocks(page, RUNNABLE))):
        done = orders.command(*words)
        assert done.returncode == 0, (words, done.stdout, done.stderr)

    for shown in blocks(page, "written to tests/test_orders.py"):
        assert shown in orders.read("tests/test_orders.py")


def test_the_readme_s_transcript_is_real(project):
    [shown] = blocks(REPOSITORY / "README.md", "transcript in demo/bakery")

    done = project.copy_of("bakery").command(*commands(shown)[0])

    assert [line.rstrip() for line in done.stdout.splitlines()] == shown.splitlines()[1:]


def test_every_job_in_an_example_has_the_flags_that_it_is_given():
    every = [words for page in PAGES for words in commands(page.read_text("utf-8"))]

    parsed = [build_parser().parse_args(words).job for words in every if words[0] not in TOOLS]

    assert set(parsed) == set(registry.JOBS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)


def test_the_reference_is_current():
    tool = runpy.run_path(str(REPOSITORY / "tools" / "write_reference.py"))

    assert tool["PAGE"].read_text("utf-8") == tool["page"](), "run tools/write_reference.py"


def test_the_guide_adds_a_job_with_one_file_and_one_row(project, monkeypatch):
    guide = REPOSITORY / "docs" / "architecture.md"
    job = eval(blocks(guide, "the toy job's row")[0], vars(spec).copy())
    module = types.ModuleType(job.module)
    exec(blocks(guide, "the toy job")[0], vars(module))
    monkeypatch.setitem(sys.modules, job.module, module)
    monkeypatch.setitem(registry.JOBS, job.name, job)
    project.write({"a.py": b"x = 1\r\ny = 2"})

    project.apply(project.run(job.name, file="a.py"))

    assert project.read("a.py") == "x = 1\r\ny = 2\r\n"
    assert build_parser().parse_args([job.name, "a.py", "--dry-run"]).dry_run
