"""Fixtures: the JSON and YAML files that `loaddata` reads, whose keys are the names of fields."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import yaml

from surehand.frameworks.django.fields import app_folder
from surehand.frameworks.django.renaming import model_fields
from surehand.semantic.references.selection import Selection
from surehand.semantic.symbols import Decision, Occurrence

_SUFFIXES = (".json", ".yaml", ".yml")


def decisions(selection: Selection) -> Iterator[tuple[Occurrence, Decision]]:
    """A key in a record of the field's model is the field. The rest of a fixture is data."""
    model = selection.model
    owners = (each.owner for each in model_fields(selection))
    family = (each for cls in owners for each in (cls, *model.subclasses(cls)))
    apps = ((app_folder(model.inference, each).rpartition("/")[2], each) for each in family)
    labels = {f"{app}.{each.name}".lower() for app, each in apps}
    names = {each.rpartition(".")[2] for each in labels}
    found = (each for each in selection.others if labels and each.path.endswith(_SUFFIXES))
    for path, occurrences in groupby(found, lambda each: each.path):
        keys = _keys(model.snapshot.read(path).text)
        for each in occurrences if keys else ():
            label = keys.get((each.start, each.end), "")
            # An app may have a label that is not its folder's name, and then this stays a doubt.
            if label in labels or label.rpartition(".")[2] not in names:
                yield each, label in labels


def _keys(text: str) -> dict[tuple[int, int], str]:
    """Return the place of each field's name, with its model's label. Other files have none."""
    try:
        # This reads JSON too, and it tells where each key stands. YAML allows no tab there.
        records = (
            yaml.compose(text.replace("\t", " "), yaml.SafeLoader) if "fields" in text else None
        )
    except yaml.YAMLError:
        return {}
    keys = {}
    for record in records.value if isinstance(records, yaml.SequenceNode) else ():
        pairs = record.value if isinstance(record, yaml.MappingNode) else ()
        parts = {str(key.value): value for key, value in pairs}
        label, fields = parts.get("model"), parts.get("fields")
        if not isinstance(label, yaml.ScalarNode) or not isinstance(fields, yaml.MappingNode):
            return {}
        for key, _ in fields.value:
            quote = bool(key.style)
            keys[key.start_mark.index + quote, key.end_mark.index - quote] = label.value.lower()
    return keys
