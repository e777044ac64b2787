"""The jobs about the project as a whole."""

from surehand.jobs.registry.spec import REQUEST, Job

ROWS = (
    Job(
        "where",
        "surehand.jobs.where",
        "Rank the modules that a new function could go in.",
        (REQUEST,),
    ),
    Job(
        "workflow",
        "surehand.jobs.workflow",
        "Write a GitHub Actions workflow that runs the project's tests.",
        edits=True,
    ),
    Job("brief", "surehand.jobs.brief", "Map the project on one screen."),
)  # fmt: skip
