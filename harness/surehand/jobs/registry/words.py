"""The job that takes plain words."""

from surehand.jobs.registry.spec import REQUEST, Action, Job, Parameter

ROWS = (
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
            Parameter("reading", "which of a question's readings you mean", "number", "--reading"),
        ),
        edits=True,
        uses_model=True,
        action=Action("Do this request", "quickfix.do.surehand", "request comment"),
    ),
)  # fmt: skip
