"""Use one release of Surehand as a script or an editor would, on a small fixed project."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"
ROOT = "{root}"  # stands for the project's folder in a sample

PROJECT = {
    "pyproject.toml": """\
[project]
name = "shop"

[tool.pytest.ini_options]
pythonpath = ["."]

[tool.surehand]
version = 1
exclude = ["old/"]
builtins = ["_"]
disable = ["undefined-keyword"]
""",
    "NOTES.md": "Prices are in cents. Prices are in cents. Tax comes on top.\n",
    "prices.py": "def calc(price: int, count: int) -> int:\n    return price * count\n",
    "orders.py": """\
from prices import calc


def total(price, count):
    subtotal = calc(price, count)
    return subtotl
""",
    # The settings keep each fault in these two from being reported.
    "old/report.py": "print(missing)\n",
    "labels.py": "def label(text):\n    return _(text)\n\n\nlabel('a', colour='red')\n",
    "boxes.py": """\
class Crate:
    def heft(self): ...


class Shoe:
    def heft(self): ...


def show(thing):
    return thing.heft()
""",
    "tests/test_prices.py": """\
from prices import calc


def test_calc():
    assert calc(2, 3) == 6
""",
}


class Release:
    def __init__(self, program, folder):
        self.program, self.root, self.state = program, folder.resolve() / "shop", folder / "state"
        self.environment = {
            **os.environ,
            "XDG_STATE_HOME": str(self.state),
            "VIRTUAL_ENV": sys.prefix,
        }
        for path, text in PROJECT.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())

    def run(self, *arguments):
        options = {"cwd": self.root, "env": self.environment, "encoding": "utf-8"}
        return subprocess.run([*self.program, *arguments], capture_output=True, **options)

    def command(self, arguments):
        """Return the exit status, what was printed, and the files that differ afterwards."""
        done = self.run(*arguments)
        printed = json.loads(done.stdout) if "--json" in arguments else done.stdout
        return {"exit": done.returncode, "printed": printed, "written": self.written()}

    def written(self):
        files = (file for file in sorted(self.root.rglob("*")) if file.is_file())
        texts = {file.relative_to(self.root).as_posix(): file.read_text("utf-8") for file in files}
        return {path: text for path, text in texts.items() if PROJECT.get(path) != text}

    def flags(self, subcommand):
        usage = self.run(*subcommand.split(), "--help").stdout.partition("\n\n")[0]
        return sorted(set(re.findall(r"--[a-z-]+", usage)))

    def session(self, requests):
        """Return the server's result for each request. Its edits are accepted, and not saved."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [*self.program, "server", "--stdio"]
        with subprocess.Popen(command, cwd=self.root, env=self.environment, **pipes) as server:
            results, proposal = [], ""
            for number, (method, params) in enumerate(requests):
                text = json.dumps(params).replace(ROOT, self.root.as_uri())
                params = json.loads(text.replace("{proposal}", proposal))
                _send(server, id=number, method=method, params=params)
                results.append(_result(server))
                proposal = results[-1].get("proposal") or proposal
                if method == "initialize":
                    _send(server, method="initialized", params={})
            server.stdin.close()
        return json.loads(json.dumps(results).replace(self.root.as_uri(), ROOT))


def _send(server, **message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.stdin.flush()


def _result(server):
    while True:
        headers = b"".join(iter(lambda: server.stdout.readline().strip(), b""))
        message = json.loads(server.stdout.read(int(re.search(rb"Length: (\d+)", headers)[1])))
        if "method" not in message:
            return message.get("result") or message["error"]
        if "id" in message:
            is_edit = message["method"] == "workspace/applyEdit"
            _send(server, id=message["id"], result={"applied": True} if is_edit else None)
