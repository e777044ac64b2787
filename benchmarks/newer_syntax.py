"""Compare the trees that Surehand builds on this Python with those of Python 3.14's own parser.

    python benchmarks/newer_syntax.py PYTHON3.14 [FOLDER...]

The default folder is that Python's standard library. Only files that this Python rejects count.
A tree is the same if every field and every position is, except the places of literal text.
"""

import ast
import hashlib
import json
import subprocess
import sys
import sysconfig
import time
import warnings
from pathlib import Path


def shape(node, parent=None):
    if isinstance(node, list):
        return [shape(each, parent) for each in node]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = {
        name: shape(value, node) for name, value in ast.iter_fields(node) if value or value == 0
    }
    is_text = isinstance(node, ast.Constant) and type(parent).__name__ in (
        "JoinedStr",
        "TemplateStr",
    )
    place = [] if is_text else [getattr(node, name) for name in node._attributes]
    return [type(node).__name__, sorted(fields.items()), place]


def digest(parse, file):
    try:
        return hashlib.sha256(repr(shape(parse(file.read_text("utf-8")))).encode()).hexdigest()
    except (SyntaxError, ValueError, RecursionError):
        return None


def is_rejected(file):
    try:
        ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return True
    return False


def main():
    warnings.simplefilter("ignore")
    if sys.argv[1] == "--library":
        print(sysconfig.get_path("stdlib"))
    elif sys.argv[1] == "--digests":
        print(json.dumps([digest(ast.parse, Path(each)) for each in json.load(sys.stdin)]))
    else:
        compare()


def compare():
    from surehand.syntax.parsing import parse_text

    def ask(flag, given=""):
        return subprocess.check_output([sys.argv[1], __file__, flag], input=given, text=True)

    folders = sys.argv[2:] or [ask("--library").strip()]
    files = [f for each in folders for f in sorted(Path(each).rglob("*.py")) if is_rejected(f)]
    theirs = json.loads(ask("--digests", json.dumps([str(file) for file in files])))
    different = [f for f, d in zip(files, theirs, strict=True) if digest(parse_text, f) != d]
    texts = [
        f.read_text("utf-8") for f, d in zip(files, theirs, strict=True) if d and f not in different
    ]
    start = time.process_time()
    for text in texts:
        parse_text(text)
    seconds, lines = time.process_time() - start, sum(text.count("\n") for text in texts)
    print(*different, sep="\n")
    print(f"{len(files) - len(different)} of {len(files)} files agree. {len(texts)} are valid.")
    print(f"{seconds / max(lines, 1) * 5e6:.0f} ms of CPU for each 5,000 lines.")


if __name__ == "__main__":
    main()
