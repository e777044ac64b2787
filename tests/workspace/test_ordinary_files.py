"""An edit changes its own bytes and no others, however the file was saved."""

import re

import pytest

SOURCE = '''"""Caf\xe9."""


def calc(x):
    if x:
        return "\xe9" * x


print("\xe9", calc(1))
print(os.sep, clac(2))
'''
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: (
        text.replace("x):\n", "x):\r\n").replace("))\n", "))\r").encode()
    ),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: f"# -*- coding: latin-1 -*-\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "form feed": lambda text: text.replace("\ndef", "\x0c\ndef").encode(),
    "U+2028 and emoji": lambda text: text.replace("\xe9", "\u2028😀\x85").encode(),
}
PATH = "mes données/é prix.py"


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_only_the_edits_own_bytes_change(project, save):
    project.write({PATH: save(SOURCE)})

    project.apply(project.run("fix"))
    project.apply(project.run("rename", target="calc", newName="times"))

    wanted = re.sub("calc|clac", "times", SOURCE).replace('."""\n', '."""\n\nimport os\n')
    assert project.contents() == {PATH: save(wanted)}


def test_new_tests_follow_the_style_of_the_file_that_they_join(project):
    old = b"\xef\xbb\xbffrom shop import half\r\n\r\n\r\ndef test_it():\r\n\tassert half"
    project.write({"shop.py": "def half(n: int):\n    return n // 2\n", "tests/test_shop.py": old})

    project.apply(project.run("write-tests", target="half"))

    new = project.contents()["tests/test_shop.py"]
    assert new.startswith(b"\xef\xbb\xbf") and old[3:] in new and new.count(b"def test_") > 1
    assert new.count(b"\n") == new.count(b"\r\n") and b"\n " not in new


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda text: text.encode() + b"# caf\xe9\n", "cannot be decoded"),
        (lambda text: text.encode("utf-16"), "cannot be decoded"),
        (lambda text: f"# coding: klingon\n{text}".encode(), "cannot be decoded"),
        (lambda text: f"# coding: hex\n{text}".encode(), "cannot be decoded"),
        (lambda text: f"{text[:-1]} )(\n".encode(), "unmatched"),
        (lambda text: f"{text[:-1]}\0\n".encode(), "null"),
    ],
    ids=["stray byte", "UTF-16", "unknown coding", "no text coding", "syntax error", "null byte"],
)
def test_a_bad_file_is_named_and_stops_only_a_rename_of_its_words(orders, spoil, said):
    orders.write({"src/bad.py": spoil("from src.util import calc\n")})

    findings = {each.path: each.message for each in orders.run("review").findings}
    blocked = orders.run("rename", target="src/util.py::calc", newName="multiply")

    assert said in findings["src/bad.py"] and "subtotl" in findings["src/orders.py"]
    assert orders.run("fix").status == "proposed"
    assert orders.run("rename", target="format_cents", newName="money").status == "proposed"
    assert blocked.status == "refused" and "src/bad.py" in str(blocked.to_json())
