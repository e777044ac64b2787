"""The jobs that report places in the code, and fix the faults among them."""

from surehand.jobs.registry.spec import PATHS, TARGET, Action, Job, Parameter

ROWS = (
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
        "references",
        "surehand.jobs.references",
        "List every use of a name, with its certainty. Never edits.",
        (TARGET,),
    ),
)  # fmt: skip
