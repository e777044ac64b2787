"""Small changes to a value that has already reached something new."""

from __future__ import annotations

import ast
import math
from collections.abc import Sequence, Sized
from functools import lru_cache
from random import Random

from surehand.syntax.parsing import expression
from surehand.syntax.unparsing import unparse
from surehand.testgen.constants import Constants

_WORDS = ("hello", "world", "Apple", "a", "42", "and so on")
_JOINS = (" ", " ", "\n", "\n\n", "", ". ", "_", "-")


@lru_cache(maxsize=4096)
def literal(source: str) -> object:
    """The value, or `...` if the source is more than a literal."""
    try:
        return ast.literal_eval(source)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return ...


def nudged(source: str, others: Sequence[str], constants: Constants, chance: Random) -> str:
    """Another value of the same type. `others` are the call's other arguments."""
    value = literal(source)
    if value is ... and (call := expression(source)) and (keywords := _plain_keywords(call)):
        keyword = chance.choice(keywords)
        keyword.value = ast.Name(nudged(unparse(keyword.value), others, constants, chance))
        return unparse(call)
    changed = _changed(value, [literal(each) for each in others], constants, chance)
    return source if changed is value or len(repr(changed)) > 100 else repr(changed)


def _plain_keywords(call: ast.expr) -> list[ast.keyword]:
    """Return the keywords with a number or a flag, as in `Parcel(grams=3)`, however deep."""
    keywords = (node for node in ast.walk(call) if isinstance(node, ast.keyword))
    return [k for k in keywords if isinstance(literal(unparse(k.value)), int | float)]


def _changed(value: object, others: list[object], constants: Constants, chance: Random) -> object:
    match value:
        case bool():
            return not value
        case int() | float() if math.isfinite(value) and abs(value) < 1e40:
            sizes = [len(each) for each in others if isinstance(each, Sized)]
            marks = [n for n in (*others, *sizes, *constants.numbers) if isinstance(n, int | float)]
            mark = chance.choice([*marks, value])
            steps = [value + 1, value - 1, value + 2, value - 3, value * 2, value // 2, -value]
            leaps = [mark, mark + 1, mark - 1, value + mark, value * mark, value * 1000]
            return round(type(value)(chance.choice([*steps, *leaps])), 6)
        case str():
            piece = chance.choice(chance.choice([constants.texts or _WORDS, _WORDS]))
            other = chance.choice([piece, *(each for each in others if isinstance(each, str))])
            join = chance.choice(_JOINS)
            return chance.choice([
                value + join + piece, piece + join + value, value + other, other + value, other,
                value[:-1], value[1:], value.upper(), value.capitalize(), value.rpartition(" ")[0],
            ])  # fmt: skip
        case list() if value:
            index = chance.randrange(len(value))
            item = _changed(value[index], [*others, *value], constants, chance)
            return chance.choice([
                [*value[:index], item, *value[index + 1 :]], [*value, item], [item, *value],
                value[:index] + value[index + 1 :], value[::-1], [*value, value[index]],
            ])  # fmt: skip
        case tuple() if value:
            index = chance.randrange(len(value))
            item = _changed(value[index], others, constants, chance)
            return (*value[:index], item, *value[index + 1 :])
        case dict() if value:
            key = chance.choice(list(value))
            return {**value, key: _changed(value[key], others, constants, chance)}
    return value
