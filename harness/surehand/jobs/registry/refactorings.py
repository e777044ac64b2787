"""The jobs that restructure code and keep its behaviour."""

from surehand.jobs.registry.spec import TARGET, Action, Job, Parameter

ROWS = (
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
)  # fmt: skip
