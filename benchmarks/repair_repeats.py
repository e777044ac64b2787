"""Print every repeat that code would repair in the prose of real projects, to be read.

python benchmarks/repair_repeats.py ~/.cache/surehand-measure/src
"""

import argparse
from pathlib import Path

from surehand.jobs.repair.passages import passages
from surehand.jobs.repair.region import Region
from surehand.jobs.repair.repeats import find_repeat
from surehand.workspace.outcome import Refusal
from surehand.workspace.snapshot import load


def texts_in(file):
    document = load(str(file), file.name)
    if file.suffix != ".py":
        return [Region.trimmed(document, (0, len(document.text)), "text").text]
    return [Region.trimmed(document, p.inner, p.kind, p.margin).text for p in passages(document)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    read = found = 0
    for folder in parser.parse_args().folders:
        for file in sorted(folder.rglob("*")):
            if file.suffix not in (".py", ".md", ".rst"):
                continue
            try:
                texts = texts_in(file)
            except Refusal:
                continue
            read += len(texts)
            for text in texts:
                if repeat := find_repeat(text):
                    found += 1
                    evidence = repeat.diagnosis.evidence
                    at = text.index(evidence)
                    around = text[max(0, at - 60) : at + len(evidence) + 100]
                    print(f"{file.relative_to(folder)}: {evidence[:80]!r} in {around[:300]!r}")
    print(f"{found} repeats in {read:,} texts")


if __name__ == "__main__":
    main()
