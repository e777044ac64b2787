"""The jobs that judge a change which someone else made."""

from surehand.jobs.registry.spec import Action, Job, Parameter

ROWS = (
    Job(
        "check",
        "surehand.jobs.check",
        "Report what a change broke, anywhere in the project. Never edits.",
        (
            Parameter("since", "compare with this revision (HEAD)", flag="--since", metavar="REV"),
            Parameter("patch", "judge this patch, unapplied", flag="--patch", metavar="FILE"),
            Parameter("tests", "run the related tests before and after", "flag", "--tests"),
            Parameter("compare", "run changed functions, old and new", "flag", "--compare"),
        ),
        action=Action("Review my changes", "source.check.surehand", "python"),
    ),
)  # fmt: skip
