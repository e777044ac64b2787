"""Columns that Alembic's revisions have not kept up with."""

from __future__ import annotations

import re
from collections.abc import Iterator

from surehand.frameworks.inspection import Inspection, assigned_to
from surehand.frameworks.reading import argument, assignments_in, text_of
from surehand.frameworks.sqlalchemy.models import COLUMNS, mapped, table_of
from surehand.syntax.nodes import last_name
from surehand.workspace.outcome import Finding


def unmigrated(inspection: Inspection) -> Iterator[Finding]:
    """Yield each column of a migrated table that no revision of that table spells."""
    if not inspection.uses("down_revision"):
        return
    inference, texts = inspection.inference, inspection.texts
    for top in inspection.blocks(inspection.changed, COLUMNS):
        for cls, name, value in assignments_in(top):
            if last_name(value.node) not in COLUMNS or not mapped(inference, cls):
                continue
            table, column = table_of(inference, cls), text_of(argument(value, 0, "name")) or name
            every = (texts.sources[p].content for p in texts.sources_holding("down_revision"))
            revisions = [each for each in every if re.search(rf"""['"]{table}['"]""", each)]
            if revisions and not any(re.search(rf"\b{re.escape(column)}\b", e) for e in revisions):
                message = f"No revision gives `{table}` the column `{column}`. Add one."
                yield inspection.finding(assigned_to(value), "missing-migration", message)
