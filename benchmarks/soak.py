"""Type, run jobs and cancel them at random, against one server. Linux only.

    python benchmarks/soak.py [--steps 10000] [--model NAME]

Typing moves the code about, so a rename that was worked out on older text lands in the wrong
place. Each edit that arrives is held against the version of the buffer that it names.
With --model, keystrokes are then timed while that model writes, and the job is cancelled.
"""

from __future__ import annotations

import argparse
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter, deque
from pathlib import Path

from common import table, tree_usage, wait_idle
from lspclient import Client, LspError, apply_edits, operations, uri_to_path

SERVER = [sys.executable, "-m", "surehand_server", "server", "--stdio"]
FILES = ("src/orders.py", "src/util.py")
RENAME = {"target": "calc", "newName": "multiply"}
JOBS = [
    ("review", {}),
    ("rename", RENAME),
    ("rename", RENAME),
    ("where", {"request": "a function that counts the lines of an order"}),
    ("brief", {}),
]
IN_FLIGHT = 3


def start(client: Client, job: str, arguments: dict) -> int:
    command = {"command": f"surehand.{job}", "arguments": [arguments]}
    return client.ask("workspace/executeCommand", command)


def span(first_line: int, last_line: int) -> dict:
    return {
        "start": {"line": first_line, "character": 0},
        "end": {"line": last_line, "character": 0},
    }


class Soak:
    def __init__(self, client: Client, seed: int) -> None:
        self.client, self.random = client, random.Random(seed)
        self.tally = Counter(dict.fromkeys(("UNANSWERED", "FAILED", "STALE"), 0))
        self.waiting: deque[int] = deque()
        self.history = {(client.path(name), 1): client.open(name) for name in FILES}

    def type_in(self, name: str) -> None:
        path = self.client.path(name)
        if self.client.texts[path].startswith("#") and self.random.random() < 0.55:
            self.client.change(path, "", span(0, 1))
        else:
            self.client.change(path, f"# é🙂 {self.random.random()}\n", span(0, 0))
        self.history[path, self.client.versions[path]] = self.client.texts[path]

    def keystroke(self) -> None:
        name = self.random.choice(FILES)
        self.type_in(name)
        self.client.diagnostics(name)

    def job(self) -> None:
        self.waiting.append(start(self.client, *self.random.choice(JOBS)))
        self.collect(leave=IN_FLIGHT)

    def cancellation(self) -> None:
        self.job()
        time.sleep(self.random.random() / 100)
        self.client.notify("$/cancelRequest", {"id": self.waiting[-1]})

    def late_apply(self) -> None:
        """Type between a dry run and its apply, which must then send nothing."""
        self.collect()
        dry_run = self.client.result(start(self.client, "rename", RENAME | {"dryRun": True}))
        self.type_in("src/util.py")
        late = self.client.result(start(self.client, "apply", {"proposal": dry_run["proposal"]}))
        self.tally["STALE"] += late["status"] != "refused"

    def collect(self, leave: int = 0) -> None:
        while len(self.waiting) > leave:
            try:
                status = self.client.result(self.waiting.popleft())["status"]
                self.tally["FAILED" if status == "failed" else status] += 1
            except LspError as error:
                self.tally["cancelled" if error.code == -32800 else "FAILED"] += 1
            except TimeoutError:
                self.tally["UNANSWERED"] += 1

    def judge_edits(self) -> None:
        for edit in self.client.applied_edits:
            for change in operations(edit):
                path = self.client.path(uri_to_path(change["textDocument"]["uri"]))
                if path in self.client.texts:
                    old = self.history[path, change["textDocument"]["version"]]
                    new = apply_edits(old, change["edits"])
                    self.tally["STALE"] += new != old.replace("calc(", "multiply(")

    def run(self, steps: int) -> list[dict]:
        """The server's memory, with its workers', after each fifth of the steps."""
        kinds = (self.keystroke, self.job, self.cancellation, self.late_apply)
        memory = []
        for done, step in enumerate(self.random.choices(kinds, (76, 18, 4, 2), k=steps), 1):
            step()
            self.tally[step.__name__] += 1
            if done % max(steps // 5, 1) == 0:
                self.collect()
                megabytes, _ = tree_usage(self.client.proc.pid)
                memory.append({"steps": done, "MB": round(megabytes)})
        self.collect()
        self.judge_edits()
        return memory


def keystroke_ms(client: Client, name: str) -> float:
    times = []
    for number in range(40):
        client.change(name, f"# {number}\n", span(0, 1))
        client.diagnostics(name)
        times.append((time.perf_counter() - client.changed_at) * 1000)
        time.sleep(0.05)
    return round(statistics.median(times), 1)


def beside_a_model(client: Client) -> dict:
    client.open("long.py", "#\n" + Path(argparse.__file__).read_text("utf-8"))
    wait_idle(client)
    idle = keystroke_ms(client, "long.py")
    request = "a function roman(number) that writes a number in Roman numerals"
    job = start(client, "addFeature", {"request": request, "in": "src/util.py", "dryRun": True})
    time.sleep(3)
    busy = keystroke_ms(client, "long.py")
    client.notify("$/cancelRequest", {"id": job})
    asked = time.perf_counter()
    try:
        outcome = client.result(job)
    except LspError:
        cancel = round((time.perf_counter() - asked) * 1000)
        return {"keystroke ms, idle": idle, "during a model job": busy, "cancel ms": cancel}
    raise SystemExit(f"The job ended too soon to be timed: {outcome['summary']}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(Path(__file__).parents[1] / "demo/orders", Path(folder, "orders"))
        with Client(SERVER, root, {"model": args.model} if args.model else None) as client:
            soak = Soak(client, args.seed)
            memory = soak.run(args.steps)
            print(table([dict(sorted(soak.tally.items()))]), table(memory), sep="\n\n")
            if args.model:
                print("\n" + table([beside_a_model(client)]))
    return int(any(count for name, count in soak.tally.items() if name.isupper()))


if __name__ == "__main__":
    sys.exit(main())
