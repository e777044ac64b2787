"""Every job. The command line, the LSP commands, the menus and the reference derive from this."""

from __future__ import annotations

from surehand.jobs.spec import Action, Job, Parameter

PATHS = Parameter(
    "paths", "files or folders; the whole project if none", "texts", metavar="PATH",
    from_editor="path",
)  # fmt: skip
TARGET = Parameter(
    "target", "path.py::name, path.py:LINE:COLUMN, or a unique name", required=True,
    from_editor="position",
)  # fmt: skip
REQUEST = Parameter("request", "what you want, in plain words", required=True)
BUDGET = Parameter("budget", "time for the whole job (240)", "number", "--budget", "SECONDS")

_ROWS = (
    Job(
        "review",
        "surehand.jobs.review",
        "Report the faults that are certain. Never edits.",
        (PATHS,),
        action=Action("Review this file", "source.review.surehand", "python"),
    ),
    Job(
        "fix",
        "surehand.jobs.fix",
        "Fix the undefined names that have one clear fix.",
        (
            PATHS,
            Parameter("name", "fix only this undefined name", flag="--name"),
            Parameter("pick", "settle a tie with this choice", flag="--pick", metavar="CHOICE"),
        ),
        edits=True,
    ),
    Job(
        "rename",
        "surehand.jobs.rename",
        "Rename across the project, or say why that is not safe.",
        (
            TARGET,
            Parameter("new_name", "the new name", metavar="NEW", required=True),
            Parameter("verify", "run the project's tests before and after", "flag", "--verify"),
            Parameter("also", "a doubtful PATH:LINE to rename too", "texts", "--also", "PLACE"),
            Parameter("skip", "a doubtful PATH:LINE to leave", "texts", "--skip", "PLACE"),
        ),
        edits=True,
        action=Action("Rename across the project", "refactor.rename.surehand", "name"),
    ),
    Job(
        "write-tests",
        "surehand.jobs.write_tests",
        "Write arrange-act-assert tests for a function, a class or a file.",
        (TARGET,),
        edits=True,
        action=Action("Write tests", "refactor.writeTests.surehand", "definition"),
    ),
    Job(
        "add",
        "surehand.jobs.add",
        "Add a function and its test, in the module where it belongs.",
        (
            REQUEST,
            Parameter("examples", "must hold, as in 'f(2) == 4'", "texts", "--example", "EXPR"),
            Parameter("in_file", "the module to add to", flag="--in", metavar="FILE", key="in"),
            BUDGET,
        ),
        edits=True,
        uses_model=True,
        action=Action("Add a function", "refactor.addFeature.surehand", "python"),
        lsp_name="addFeature",
    ),
    Job(
        "where",
        "surehand.jobs.where",
        "Rank the modules that a new function could go in.",
        (REQUEST,),
    ),
    Job(
        "explain",
        "surehand.jobs.explain",
        "Say what a function returns and raises, with worked examples.",
        (TARGET,),
        action=Action("Explain", "refactor.explain.surehand", "definition"),
    ),
    Job(
        "repair",
        "surehand.jobs.repair",
        "Repair one defect in a text, or the function behind a failing test.",
        (
            Parameter("file", "the text to repair", from_editor="path"),
            Parameter("lines", "only these lines", flag="--lines", metavar="A-B"),
            Parameter(
                "selection", "only this range; an empty one is a cursor", flag="--selection",
                metavar="L:C-L:C", from_editor="selection",
            ),
            Parameter("instruction", "what the text is for", flag="--instruction", metavar="TEXT"),
            Parameter("source", "what the text is based on", flag="--source", metavar="FILE"),
            Parameter("defect", "the kind of defect, if you know", flag="--defect", metavar="KIND"),
            Parameter("test", "a failing test to make pass", flag="--test", metavar="ID"),
            BUDGET,
        ),
        edits=True,
        uses_model=True,
        action=Action("Repair this text", "refactor.rewrite.repair.surehand", "text"),
    ),
    Job(
        "workflow",
        "surehand.jobs.workflow",
        "Write a GitHub Actions workflow that runs the project's tests.",
        edits=True,
    ),
    Job("brief", "surehand.jobs.brief", "Map the project on one screen."),
    Job(
        "do",
        "surehand.jobs.do.job",
        "Do the job that your words mean.",
        (
            REQUEST,
            Parameter("plan", "only say which job that is", "flag", "--plan"),
            Parameter(
                "at", "where the request was made; a `# surehand:` comment there is removed",
                flag="--at", metavar="PATH:LINE:COLUMN", from_editor="position",
            ),
        ),
        edits=True,
        uses_model=True,
        action=Action("Do this request", "quickfix.do.surehand", "request comment"),
    ),
)  # fmt: skip

JOBS = {job.name: job for job in _ROWS}
