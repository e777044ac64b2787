"""A dotted path in a string follows a move, or stops it. It is never left behind."""

import pytest

from refactor.refactoring import run

SHOP = {"shop/__init__.py": "", "shop/api.py": "def total(): return 1\ndef keep(): pass\n"}
MOVE, RENAME = "move shop/api.py::total --to shop/sums.py", "rename shop/api.py sums"

FOLLOWED = [
    'ENTRY_POINTS = """\n[console_scripts]\ntotal = shop.api:total\n"""\n',
    'COMMAND = "gunicorn -w 2 shop.api:total"\n',
    'def command(port): return f"uvicorn shop.api:total --port {port}"\n',
]
DOUBTED = [
    'HOOKS = ["shop."\n         "api.total"]\n',
    'PACKAGE = "shop"\nHOOKS = [f"{PACKAGE}.api.total"]\n',
    'PACKAGE = "shop"\nHOOKS = ["%s.api.total" % PACKAGE]\n',
    'HOOKS = "json.loads shop.api.total".split()\n',
    'PROGRAM = "import shop.api\\nshop.api.total()"\n',
    'PROGRAM = "from shop import api; api.total()"\n',
]


@pytest.mark.parametrize("command", [MOVE, RENAME])
@pytest.mark.parametrize("code", FOLLOWED)
def test_a_path_with_a_colon_follows(project, command, code):
    project.write({**SHOP, "use.py": code})
    assert project.apply(run(project, command)).read("use.py") == code.replace(".api", ".sums")


@pytest.mark.parametrize("command", [MOVE, RENAME, "rename shop/ store", "delete shop/api.py"])
@pytest.mark.parametrize("code", DOUBTED)
def test_a_path_in_pieces_is_not_left_behind(project, command, code):
    outcome = run(project.write({**SHOP, "use.py": code}), command)
    if outcome.proposal:
        assert command == "rename shop/ store"
        assert project.apply(outcome).read("use.py") == code.replace("shop", "store")
    else:
        assert {each.path for each in outcome.findings} == {"use.py"}


def test_a_constant_that_follows_takes_its_paths_along(project):
    code = 'API = "shop.api"\nHOOKS = [API + ".total"]\n'
    project.write({**SHOP, "use.py": code})
    assert [each.line for each in run(project, MOVE).findings] == [2]
    assert project.apply(run(project, RENAME)).read("use.py") == code.replace(".api", ".sums")


@pytest.mark.parametrize("command", [MOVE, RENAME])
def test_a_sentence_stays(project, command):
    code = 'def tell(n): print(f"Now shop.api.total has run {n} times.")\n'
    project.write({**SHOP, "use.py": code})
    assert project.apply(run(project, command)).read("use.py") == code


TOOLS = {
    "start.sh": "gunicorn --chdir shop api:total\n",
    "site.service.j2": "ExecStart=gunicorn {{ name }}.api:total\n",
    "template.yaml": "CodeUri: shop/\nHandler: api.total\n",
    "serverless.yml": "handler: shop/api.total\n",
    "logging.yaml": "(): ext://shop.api.total\n",
    "uwsgi.ini": "module = shop.api\ncallable = total\n",
    "bin/tool": "#!/usr/bin/env python\nfrom shop import api\napi.total()\n",
    "Makefile": 'run:\n\tpython -c "from shop.api import keep, total"\n',
    "run.sh": 'python -c "import shop.api as it; it.total()"\n',
}
JOBS = [MOVE, RENAME, "rename shop/api.py::total sums", "delete shop/api.py::total"]


@pytest.mark.parametrize("command", JOBS)
@pytest.mark.parametrize(("path", "text"), TOOLS.items(), ids=TOOLS)
def test_what_a_tool_loads_is_not_left_behind(project, command, path, text):
    outcome = run(project.write({**SHOP, path: text}), command)
    if outcome.proposal:
        assert project.apply(outcome).read(path) == text.replace(".api", ".sums") != text
    else:
        assert {each.path for each in outcome.findings} == {path}


@pytest.mark.parametrize("command", JOBS)
def test_a_scripts_own_names_and_a_files_name_are_no_paths(project, command):
    files = {"page.js": "api.total()\n", "build.yml": "spec: api.json\nother: web.api.total\n"}
    project.write({**SHOP, "shop/api.py": "import json\n" + SHOP["shop/api.py"], **files})
    assert run(project, command).status == "proposed"


RUNNERS = {
    "compose.yml": "command: python /app/shop/api.py\n",
    "start.sh": "cd shop && python api.py\n",
    "start.bat": "python shop\\api.py\r\n",
    "worker.sh": "celery --workdir shop -A api worker\n",
    "run.py": 'import os\nos.system("streamlit run shop/api.py")\n',
    "shop/run.py": 'import os\nPATH = os.path.dirname(__file__) + "/api.py"\n',
    "urls.py": 'def routes(app): return f"{app}.api"\n',
    "shop/load.py": 'from importlib import import_module\nimport_module(".api", __package__)\n',
}


@pytest.mark.parametrize("command", ["move shop/api.py --to lib/api.py", "delete shop/api.py"])
@pytest.mark.parametrize(("path", "text"), RUNNERS.items(), ids=RUNNERS)
def test_a_path_from_another_folder_is_a_doubt(project, command, path, text):
    outcome = run(project.write({**SHOP, path: text.encode()}), command)
    assert {each.path for each in outcome.findings} == {path}


def test_a_namesake_a_link_and_a_sentence_do_not_lead_to_the_file(project):
    files = {
        "web/api.py": 'ADVICE = "Look at api.py first."\n',
        "CHANGELOG": "Moved api.total to api.py.\n",
        "start.sh": "python /app/web/api.py\ncurl https://example.org/shop/api.py\n",
    }
    assert run(project.write({**SHOP, **files}), RENAME).status == "proposed"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Dockerfile", "COPY shop /app/shop\n"),
        ("MANIFEST.in", "graft shop\n"),
        ("setup.py", 'from setuptools import setup\nsetup(package_data={"shop": ["*.html"]})\n'),
        ("site.service", "ExecStart=python /srv/shop/api.py\n"),
    ],
)
def test_a_packages_folder_is_doubted_where_a_tool_names_it(project, path, text):
    routes = {"nginx.conf": "location /shop/orders {}\n"}
    outcome = run(project.write({**SHOP, **routes, path: text}), "rename shop/ store")
    assert {each.path for each in outcome.findings} == {path}
