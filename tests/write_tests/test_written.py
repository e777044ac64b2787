"""What the tests that we write look like, and that they can fail."""

import textwrap

import pytest

SHAPES = """
    import asyncio
    import enum
    from collections.abc import Callable
    from dataclasses import dataclass


    class Size(enum.Enum):
        SMALL = 1
        LARGE = 2


    @dataclass
    class Parcel:
        size: Size
        weight: float


    def postage(parcel: Parcel) -> float:
        return parcel.weight * (1.1 if parcel.size is Size.SMALL else 2.3)


    def grade(score: int) -> str:
        if score < 0:
            raise ValueError("a score cannot be negative")
        return "pass" if score >= 57 else "fail"


    def evens(numbers: list[int]):
        yield from (number for number in numbers if number % 2 == 0)


    async def later(value: int) -> int:
        await asyncio.sleep(0)
        return value + 1


    def twice(step: Callable[[int], int], start: int) -> int:
        return step(step(start))


    def joined(*words: str) -> str:
        return "-".join(words)


    class Counter:
        def __init__(self) -> None:
            self.count = 0

        def bump(self, step: int) -> None:
            self.count += step
"""
DOUBLE = "def double(n: int) -> int:\n    return n * 2\n"


def write_tests(project, target, **settings):
    outcome = project.run("write-tests", project.context(**settings), target=target)
    (path,) = outcome.to_json()["files"] or [outcome.summary]
    return path, project.apply(outcome).read(path)


def test_the_tests_pass_and_notice_a_changed_operator(orders):
    path, text = write_tests(orders, "apply_discount")

    assert path == "tests/test_orders.py"
    assert text.index("# Arrange") < text.index("# Act") < text.index("# Assert")
    assert orders.pytest(path).returncode == 0
    broken = orders.read("src/orders.py").replace("percent) // 100", "percent) / 100")
    assert orders.write({"src/orders.py": broken}).pytest(path).returncode == 1


def test_a_whole_file_of_every_shape_gets_tests_and_only_once(project):
    _, text = write_tests(project.write({"shapes.py": SHAPES}), "shapes.py")

    for expected in (
        "Size.LARGE",
        "pytest.approx(",
        'pytest.raises(ValueError, match="a score cannot be negative")',
        "57",
        "56",
        "list(evens(",
        "asyncio.run(later(",
        "twice(lambda",
        "joined(*words)",
        "assert counter.count ==",
    ):
        assert expected in text
    assert project.pytest().returncode == 0
    assert project.run("write-tests", target="shapes.py").status == "answered"


def test_a_unittest_project_gets_unittest(project):
    old = "import unittest\n\n\nclass TestOld(unittest.TestCase):\n    def test_a(self): ...\n"
    project.write({"maths.py": DOUBLE, "tests/test_maths.py": old})

    _, text = write_tests(project, "double")

    assert "class TestDouble(unittest.TestCase):" in text.partition("test_a")[2]
    assert "self.assertEqual(result," in text
    assert "pytest" not in text


def test_without_pytest_the_tests_need_none(project, bare_python):
    _, text = write_tests(project.write({"maths.py": DOUBLE}), "double", python=bare_python)

    assert "TestCase" in text


def test_a_src_layout_is_imported_by_its_package_and_gets_no_init(project):
    project.write({"src/shop/__init__.py": "", "src/shop/maths.py": DOUBLE})
    project.write({"pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n'})

    path, text = write_tests(project, "double")

    assert path == "tests/test_maths.py"
    assert "from shop.maths import double" in text


@pytest.mark.parametrize(
    "saved",
    [
        DOUBLE.replace("\n", "\r\n").encode(),
        DOUBLE.encode("utf-8-sig"),
        f"# coding: latin-1\n# café\n{DOUBLE}".encode("latin-1"),
        DOUBLE.replace("    ", "\t").encode(),
    ],
)
def test_a_file_as_users_save_it_gives_the_same_tests(project, saved):
    _, clean = write_tests(project.write({"maths.py": DOUBLE}), "double")
    (project.root / "tests/test_maths.py").unlink()

    _, text = write_tests(project.write({"maths.py": saved}), "double")

    assert text.split() == clean.split()


def test_an_unsaved_buffer_is_what_gets_tested(project):
    project.write({"maths.py": "def answer():\n    return 1\n"})

    _, text = write_tests(project, "answer", buffers={"maths.py": "def answer():\n    return 42\n"})

    assert "assert result == 42" in text


def test_an_object_is_made_by_its_factory_and_known_by_its_text(project):
    source = """
        class Span:
            def __init__(self):
                raise TypeError("use Span.of")
            @classmethod
            def of(cls, size: int) -> "Span":
                made = object.__new__(cls)
                made.a = made.b = made.c = made.d = made.e = None
                made._size = size
                return made
            def doubled(self):
                return Span.of(self._size * 2)
            def __str__(self):
                return f"{self._size} wide"
    """
    outcome = project.write({"lib.py": textwrap.dedent(source)}).run(
        "write-tests", target="Span.doubled"
    )
    written = outcome.proposal.changes[0].after.text
    assert "span = Span.of(" in written
    assert "assert str(result) == " in written


def test_a_long_import_is_wrapped_and_a_modules_special_function_is_left_out(project):
    names = [f"a_rather_long_function_name_{number}" for number in range(3)]
    source = "".join(f"def {name}(): return 1\n" for name in [*names, "__dir__"])
    outcome = project.write({"lib.py": source}).run("write-tests", target="lib.py")
    wrapped = "from lib import (\n" + "".join(f"    {name},\n" for name in names) + ")\n"
    assert outcome.proposal.changes[0].after.text.startswith(wrapped)
