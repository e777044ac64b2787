"""Everyday values of the common types, the most natural first, chosen by a parameter's name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TypeVar

from surehand.syntax.imports import Import

_Value = TypeVar("_Value")

_INTEGERS: dict[str, list[int]] = {
    "percent|pct|discount": [15, 50, 0, 100],
    "price|total|amount|cents|cost|balance|salary": [1999, 250, 0],
    "year": [2024, 2023, 2000, 1900],
    "month|hour|day": [3, 12, 28],
    r"\bage\b": [30, 17, 70],
    "width|length|limit": [10, 20, 40, 80],
    r"\bport\b": [8080, 443],
    "seconds|timeout|duration": [90, 3600, 86400],
    r"\bts\b|timestamp|epoch": [1710495000],
    "status": [200, 404],
    "index|position|offset|start": [1, 0, 2],
    "stop|end|high|max|upper|ceil": [5, 10],
}
_ANY_INTEGER = [3, 2, 1, 0, 5, 10, -1, 4, 42, 100, 1234, -7, 1234567]
_FLOATS: dict[str, list[float]] = {
    "rate|ratio|fraction|factor|probability|alpha": [0.25, 1.0],
    "price|total|amount|cost|balance": [19.99, 250.0],
}
_ANY_FLOAT = [2.5, 0.5, 0.0, -1.5, 10.0, 1234.567]
_TEXTS: dict[str, list[str]] = {
    "e?mail|address|recipient|sender": ["ada@example.com", "grace@example.com"],
    "password|secret": ["s3cret-phrase", "another-phrase"],
    r"token|\bcode|\bid\b|hash": ["abc123", "xyz789"],
    "host|domain": ["example.com", "api.example.org"],
    "slug": ["first-post"],
    "method": ["GET", "POST"],
    "first name": ["Ada"],
    "last name|surname": ["Lovelace"],
    "phone": ["+15550100"],
    "city": ["Paris"],
    "url|uri|link": ["https://example.com/docs?page=2", "/docs"],
    "dir|folder": ["docs"],
    "path|file": ["docs/report.txt", "report"],
    "date": ["2024-03-15"],
    "version": ["1.2.3", "2.0"],
    "encoding": ["utf-8", "ascii"],
    "format|fmt|template": ["%.2f", "{}", "{:.1f}"],
    r"\bsep|delim|char|fill": [",", "-", " "],
    "prefix|indent|suffix": ["> ", "  "],
    "pattern|regex": ["[a-z]+", "hello"],
    "colou?r|style": ["red", "#ff8800", "bold"],
    "user|author|customer|member|owner|person|employee|student": ["Ada", "Grace Hopper"],
    r"word|\bkey|name|item|label|tag": ["apple", "first_name", "Apple"],
    "title|subject|heading": ["Weekly report"],
    "text|help|message|msg|line|doc|sentence|content|body": ["Hello world"],
}
_ANY_TEXT = [
    "hello", "", "Hello world", "a", "42", "The quick brown fox jumps. It runs away.",
    "  padded  ", "first line\nsecond line", "One.\n\n  Two and three.", "snake_case_name",
    "CamelCase", "a,b,c", "-3.5", "--flag", "a.b/c", "café",
]  # fmt: skip
PREDICATES = ["lambda item: item % 2 == 0", "lambda item: item > 2", "bool", "str.isupper"]
FUNCTIONS = {
    0: ["lambda: 0", "list"],
    1: ["lambda item: item * 2", "lambda item: -item", "str", "len", "lambda item: item % 2"],
    2: ["lambda left, right: left + right", "max", "lambda left, right: left < right"],
}
_STANDARD = {
    "pathlib.Path": ["Path('docs/report.txt')", "Path('report')"],
    "datetime.date": ["date(2024, 3, 15)", "date(2024, 4, 20)", "date(2023, 12, 31)"],
    "datetime.datetime": [
        "datetime(2024, 3, 15, 9, 30)", "datetime(2024, 4, 20, 18, 0)",
        "datetime(2024, 3, 15, 9, 30, tzinfo=timezone.utc)",
        "datetime(2024, 4, 20, 18, 0, tzinfo=timezone.utc)",
        "datetime(2023, 12, 31, tzinfo=timezone.utc)",
    ],
    "datetime.time": ["time(9, 30)", "time(0, 0)"],
    "datetime.timedelta": [
        "timedelta(minutes=90)", "timedelta(0)", "timedelta(seconds=1)", "timedelta(days=3)",
        "timedelta(days=45)", "timedelta(days=400)", "timedelta(days=-1)",
    ],
    "decimal.Decimal": ["Decimal('19.99')", "Decimal('0')", "Decimal('-2.5')", "Decimal('100')"],
    "fractions.Fraction": ["Fraction(3, 4)", "Fraction(0)"],
    "uuid.UUID": ["UUID(int=1)"],
    "io.StringIO": ["StringIO('first\\nsecond\\n')", "StringIO()"],
    "io.BytesIO": ["BytesIO(b'hello')", "BytesIO()"],
}  # fmt: skip
_SYNONYMS = {"PathLike": "Path", "PurePath": "Path", "TextIO": "StringIO", "IO": "StringIO"}
_SYNONYMS |= {"BinaryIO": "BytesIO"}


def integers(name: str) -> list[int]:
    return [*_hinted(_INTEGERS, name), *_ANY_INTEGER]


def floats(name: str) -> list[float]:
    return [*_hinted(_FLOATS, name), *_ANY_FLOAT]


def texts(name: str) -> list[str]:
    return [*_hinted(_TEXTS, name), *_ANY_TEXT]


def standard(kind: str) -> tuple[Import, list[str]] | None:
    """Values of one of the standard library's classes."""
    kind = _SYNONYMS.get(kind, kind)
    for whole, values in _STANDARD.items():
        if whole.endswith(f".{kind}"):
            return Import(*whole.split(".")), values
    return None


def tables(kind: str, texts: list[str], numbers: list[float]) -> tuple[Import, list[str]] | None:
    """Return small arrays, series or frames. A frame's columns are the words in the function."""
    edge = [numbers[0] + step for step in (-1, 0, 1)] if numbers else [0, -2, 7]
    rows: list[Sequence[object]] = [[3, 1, 2], [2.5, 0.5, 10.0], edge, ["b", "a", "b"], [4, 4, 6]]
    if kind in ("ndarray", "NDArray", "ArrayLike"):
        values = [*(f"np.array({row})" for row in rows[:3]), "np.array([[1, 2], [3, 5]])"]
        return Import("numpy", None, "np"), values
    if kind == "Series":
        return Import("pandas", None, "pd"), [f"pd.Series({row})" for row in rows]
    if kind != "DataFrame":
        return None
    names = [text for text in texts if re.fullmatch(r"[^\W\d][\w ]*", text)][:5] or ["a", "b"]
    plain = {name: rows[(0, 1, 4)[index % 3]] for index, name in enumerate(names)}
    frames = [dict([*plain.items()][:count]) for count in range(1, len(names) + 1)]
    frames += [
        {**frame, name: row} for frame in frames[::-1] for name in frame for row in rows[2:4]
    ]
    return Import("pandas", None, "pd"), [f"pd.DataFrame({frame})" for frame in frames[:30]]


def _hinted(table: dict[str, list[_Value]], name: str) -> list[_Value]:
    words = name.lower().replace("_", " ")
    return next((values for hint, values in table.items() if re.search(hint, words)), [])
