"""Fakes and mocks, which no type connects to the code that they replace. `?` marks a doubt."""

import pytest

SEND = {"post.py": "def send($to): pass\ndef notify(): send($to=1)\n"}
MAILER = {
    "post.py": """
        class Mailer:
            def $deliver(self): pass
        def notify(mailer: Mailer): mailer.$deliver()
        """
}
FETCH = {"web.py": "import requests\ndef f(): requests.get('u', timeout=1).raise_for_status()\n"}
TEST = "tests/test_post.py"

DOUBTED = {
    "an assertion on a mock from a fixture": SEND | {
        TEST: "def test_it(sent):\n    sent.assert_called_with(?to=1)\n",
    },
    "an expected call": SEND | {
        TEST: "from unittest import mock\nEXPECTED = [mock.call(?to=1)]\n",
    },
    "a lambda that is patched in": SEND | {
        TEST: "def test_it(monkeypatch):\n    monkeypatch.setattr('post.send', lambda ?to: 1)\n",
    },
    "a function as a side effect": SEND | {
        TEST: """
            from unittest import mock
            def fake(?to): pass
            mock.patch("post.send", side_effect=fake)
            """,
    },
    "keywords that a double records": SEND | {
        TEST: """
            def test_it(monkeypatch, seen):
                monkeypatch.setattr("post.send", lambda **given: seen.append(given))
                assert seen == [{"?to": 1}]
            """,
    },
    "a mock's list of members": MAILER | {
        TEST: "from unittest import mock\nmock.Mock(spec=['?deliver'])\n",
    },
    "a fake's method": MAILER | {
        "tests/conftest.py": """
            class Recorder:
                def ?deliver(self): pass
                def assert_quiet(self): pass
            """,
    },
}  # fmt: skip
UNHARMED = {
    "an assertion on the mock of another function": SEND | {
        "fax.py": "def dial(**options): pass\n",
        TEST: "def test_it(fax):\n    fax.dial.assert_called_with(to=1)\n",
    },
    "a helper that the tests call themselves": SEND | {
        TEST: "def letter(to): pass\nletter(to=1)\n",
    },
    "a fake of something else": MAILER | {
        "van.py": "def go(van): van.refuel()\n",
        TEST: "class FakeVan:\n    def deliver(self): pass\n    def refuel(self): pass\n",
    },
    "several names patched at once": {
        "post.py": "def $send(): pass\n",
        TEST: "from unittest import mock\nmock.patch.multiple('post', $send=print)\n",
    },
}  # fmt: skip


@pytest.mark.parametrize("files", DOUBTED.values(), ids=DOUBTED)
def test_stops_at_a_double_and_renames_it_on_request(marked, files):
    source = marked(files)

    outcome = source.rename()

    assert [(each.path, each.line) for each in outcome.findings] == [
        (path, line) for path, line, _ in source.places("?")
    ]
    renamed = source.rename(**outcome.choices[0].arguments)
    assert source.project.apply(renamed).contents() == source.expected("$?")


@pytest.mark.parametrize("files", UNHARMED.values(), ids=UNHARMED)
def test_goes_on_where_nothing_stands_in(marked, files):
    source = marked(files)
    assert source.project.apply(source.rename()).contents() == source.expected()


@pytest.mark.parametrize(
    "double",
    [
        "class Reply:\n    def $raise_for_status(self): pass\n",
        "def get(url, $timeout=None): pass\nPATCHES = {'requests.get': get}\n",
    ],
)
def test_a_double_keeps_the_names_that_real_code_uses(marked, double):
    findings = marked({TEST: double} | FETCH).rename().findings
    assert any("web.py:2" in each.message for each in findings)


@pytest.mark.parametrize(("other", "status"), [("headers", "proposed"), ("weight", "refused")])
def test_the_attributes_that_a_mock_is_given_tell_what_it_stands_for(marked, other, status):
    source = marked({
        "post.py": """
            class Parcel:
                $method = weight = 1
            class Call:
                method = headers = weight = 1
            """,
        TEST: f"""
            import post
            from unittest.mock import Mock
            def test_it():
                thing = Mock()
                thing.method = thing.{other} = 1
            """,
    })  # fmt: skip

    assert source.rename().status == status
