"""The jobs that judge a change which someone else made."""

from surehand.jobs.registry.spec import Job

ROWS: tuple[Job, ...] = ()
