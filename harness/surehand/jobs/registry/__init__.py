"""Every job. The command line, the LSP commands, the menus and the reference derive from this."""

from surehand.jobs.registry import (
    checking,
    findings,
    project,
    refactorings,
    running,
    words,
    writing,
)

_GROUPS = (findings, checking, refactorings, running, writing, project, words)

JOBS = {job.name: job for group in _GROUPS for job in group.ROWS}
