"""Values that only a running project can offer: fixtures, factories, models and requests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from surehand.runner.calls import FIXTURES
from surehand.runner.launch import collected_files
from surehand.runner.surroundings import Field, Model
from surehand.syntax.imports import Import
from surehand.testgen.stand_ins import variations
from surehand.testgen.subject import snake_case
from surehand.testgen.vocabulary import Vocabulary
from surehand.workspace.layout import module_name

_MOST_FIXTURES, _DEEPEST = 4, 3
_APPLICATIONS = ("app", "application", "flask_app")
_FACTORY = re.compile(r"^class (\w+)Factory\(.*Factory", re.MULTILINE)


class ProjectValues:
    def __init__(
        self,
        vocabulary: Vocabulary,
        words: Collection[str],
        plain: Callable[[str, str], list[str]],
    ) -> None:
        """`words` are those in the function. `plain` gives values for an annotation and a name."""
        self._vocabulary, self._words, self._plain = vocabulary, words, plain
        self._around = vocabulary.surroundings

    def fixture(self, name: str) -> list[str]:
        """Return the fixture's name, if a test can ask for it."""
        exists = name in self._around.fixtures or name == "tmp_path"
        return [name] if exists and self._vocabulary.learn(Import(FIXTURES, name)) else []

    def fixtures_for(self, name: str, kind: str) -> list[str]:
        """Return the project's fixtures that may give a parameter of this name, or this class."""
        endings = {name.strip("_"), snake_case(kind).removeprefix("base_")} - {""}

        def rank(fixture: str) -> int:
            gives = re.search(
                rf"(?:->|return|yield|=)\s*[\w.]*\b{kind}\b[(:]", self._around.fixtures[fixture]
            )
            is_like = any(fixture.endswith(f"_{each}") for each in endings)
            return 3 * (fixture in endings) + 2 * bool(kind and gives) + is_like

        own = [fixture for fixture, source in self._around.fixtures.items() if source]
        ranked = sorted(filter(rank, own), key=lambda fixture: (-rank(fixture), len(fixture)))
        return [each for fixture in ranked[:_MOST_FIXTURES] for each in self.fixture(fixture)]

    def usual_fixtures(self) -> list[str]:
        """Return the fixtures that the project's tests ask for most often."""
        own = {name for name, source in self._around.fixtures.items() if source}
        snapshot, asked = self._vocabulary.resolver.snapshot, Counter[str]()
        for document in snapshot.readable(collected_files(snapshot) if own else ()):
            for parameters in re.findall(r"def test\w*\(([^)]*)", document.text):
                asked.update(sorted(own.intersection(re.findall(r"\w+", parameters))))
        return [
            each for name, _ in asked.most_common(_MOST_FIXTURES) for each in self.fixture(name)
        ]

    def flask_applications(self) -> list[str]:
        found = [each for name in _APPLICATIONS for each in self.fixture(name)]
        learn = self._vocabulary.learn
        found = found or [n for module, n in self._around.applications if learn(Import(module, n))]
        return [*found[:1], *["Flask(__name__)"] * learn(Import("flask", "Flask"))]

    def media_folder(self) -> list[str]:
        """Return the set-up that sends a Django site's uploads to `tmp_path`."""
        override = Import("django.test", "override_settings")
        is_possible = "django" in self._around.libraries and self._vocabulary.learn(override)
        places = self.fixture("tmp_path") if is_possible else []
        return [f"with override_settings(MEDIA_ROOT={each})" for each in places]

    def by_name(self, name: str) -> list[str]:
        """Return what a parameter of this name usually is, in a project such as this."""
        if name in ("request", "http_request"):
            return self.requests()
        word = name.replace("_", "").lower()
        models = (each for each in self._around.models if each.name.lower() == word)
        usual = (
            m for m in models if not re.match(r"django\.contrib\.(?!auth|sites)", m.classes[0])
        )
        model = next(usual, None)
        found = self.instances(model) if model else []
        if model and found and {"is_staff", "is_superuser"} <= {f.name for f in model.fields}:
            # Most views let an administrator through.
            rights = {"is_staff": "True", "is_superuser": "True"}
            found[1:1] = [_call(model.name, rights), *self.saved(model, 0, "admin", **rights)[:1]]
        return found

    def requests(self, forms: Sequence[str] = ()) -> list[str]:
        """`forms` are dictionaries of the fields that the function looks up."""
        factory = Import("django.test", "RequestFactory")
        if "django" not in self._around.libraries or not self._vocabulary.learn(factory):
            return []
        data = ["", *(f", {form}" for form in forms[:4] if form != "{}" and "None" not in form)]
        return [f"RequestFactory().{verb}('/'{each})" for each in data for verb in ("get", "post")]

    def of_class(self, qualified: str, depth: int) -> list[str] | None:
        """Return instances of a model or an admin that derives from this class, if there is one."""
        for model in (each for each in self._around.models if qualified in each.admin):
            module, name = model.admin[0].rsplit(".", 1)
            needed = Import(module, name), Import("django.contrib.admin", "site")
            if self._learn(model) and all(map(self._vocabulary.learn, needed)):
                return [f"{name}({model.name}, site)"]
        models = [each for each in self._around.models if qualified in each.classes]
        models.sort(key=lambda model: (model.classes.index(qualified), "test" in model.classes[0]))
        return self.instances(models[0], depth) if models else None

    def given_to_admin(self, qualified: str, parameter: str) -> list[str]:
        """Return what Django's admin site passes to a method of this class."""
        model = next((each for each in self._around.models if qualified in each.admin), None)
        if model and parameter == "queryset" and self._learn(model):
            return [f"{model.name}.objects.all()"]
        return self.instances(model) if model and parameter in ("obj", "instance") else []

    def factories(self, name: str) -> list[str]:
        """Return calls of the class's factory_boy factory."""
        wanted = self._factories.get(name)
        is_known = wanted and self._vocabulary.learn(wanted)
        return [f"{name}Factory.build()", f"{name}Factory()"] if is_known else []

    def instances(self, model: Model, depth: int = 0) -> list[str]:
        """Unsaved ones come first. They set only the fields that the function mentions."""
        if depth > _DEEPEST or not self._learn(model):
            return []
        mentioned = [each for each in model.fields if each.name in self._words]
        shown = mentioned or [each for each in model.fields if each.is_required][:2]
        pools = {f.name: pool for f in shown if (pool := self._field(f, depth + 1, saved=False))}
        built = [_call(model.name, row) for row in variations(pools, pools)[:30]]
        for left_out in pools if mentioned else ():
            rest = {name: pool for name, pool in pools.items() if name != left_out}
            built.insert(1, _call(model.name, variations(rest, rest)[0]))
        saved = self.saved(model, depth) if depth < 2 else []
        return [*dict.fromkeys([*self.factories(model.name), built[0], *saved[:1], *built, *saved])]

    def saved(self, model: Model, depth: int = 0, role: str = "", **given: str) -> list[str]:
        """Return calls that put a row in Django's test database. `role` keeps users apart."""
        if model.library != "django" or depth > _DEEPEST or not self._learn(model):
            return []
        fields = [f for f in model.fields if f.is_required or (not role and f.name in self._words)]
        pools = {f.name: self._field(f, depth + 1, saved=True) for f in fields if f.name != "id"}
        pools = {name: pool for name, pool in pools.items() if pool}
        if "username" in pools:
            pools["username"] = [repr(role or "ada")]
        rows = variations(pools, pools)[:12]
        return [_call(f"{model.name}.objects.create", given | row | given) for row in rows]

    def _field(self, field: Field, depth: int, *, saved: bool) -> list[str]:
        related = next((m for m in self._around.models if m.classes[0] == field.kind), None)
        if related and saved:
            return self.saved(related, depth, field.name)[:1]
        if related:
            return [each for each in self.instances(related, depth + 1) if ".create(" not in each]
        values = [] if "." in field.kind.partition("[")[0] else self._plain(field.kind, field.name)
        is_aware = field.kind == "datetime" and "django" in self._around.libraries
        return sorted(values, key=lambda value: is_aware and "tzinfo" not in value)

    def _learn(self, model: Model) -> bool:
        return self._vocabulary.learn(Import(*model.classes[0].rsplit(".", 1)))

    @cached_property
    def _factories(self) -> dict[str, Import]:
        snapshot = self._vocabulary.resolver.snapshot
        paths = (path for path in snapshot.python_files() if "factor" in path)
        return {
            name: Import(module_name(snapshot, document.path), f"{name}Factory")
            for document in snapshot.readable(paths)
            for name in _FACTORY.findall(document.text)
        }


def _call(callee: str, keywords: dict[str, str]) -> str:
    return f"{callee}({', '.join(f'{key}={value}' for key, value in keywords.items())})"
