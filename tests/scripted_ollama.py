"""A loopback server that speaks Ollama's protocol and says what a test tells it to.

    with ScriptedOllama("first reply", {"a": "JSON reply"}, Reply("cut", "length")) as ollama:
        outcome = project.run("add", project.context(**ollama.settings), request="...")
    assert ollama.requests[0]["truncate"] is False

A step is a string, a dict (sent as JSON), Reply, Error, Drop, Hang, or a function from the
request's body to one of these. The last step repeats. For a child process use `environment`.
ScriptedOpenAI plays the same steps in the API of llama-server, LM Studio and vLLM.
"""

import json
import select
import socket
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "scripted:latest"


@dataclass
class Reply:
    text: str
    done_reason: str | None = "stop"  # None ends with `done: false`, as a repetition abort does
    after: threading.Event | None = None  # say nothing until this is set
    field: str = "content"  # where ScriptedOpenAI puts the text
    prompt_tokens: int | None = None  # what ScriptedOpenAI says that it has read


@dataclass
class Error:
    status: int  # 200 puts the error in the stream
    message: str = "scripted fault"


@dataclass
class Drop:
    """Die in mid-reply."""

    text: str = "half a rep"


@dataclass
class Hang:
    """Say nothing, as during prompt evaluation, until the client hangs up."""


def absent_host():
    """A loopback address where nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{unused.getsockname()[1]}"


class ScriptedOllama(ThreadingHTTPServer):
    def __init__(self, *steps, models=(MODEL,)):
        """Each of `models` is a name, or a whole entry of /api/tags."""
        super().__init__(("127.0.0.1", 0), self.handler())
        self.steps = list(steps)
        self.models = [{"name": m, "digest": "0" * 64} if isinstance(m, str) else m for m in models]
        self.requests = []  # the body of each chat request
        self.asked = threading.Event()
        self.hung_up = threading.Event()  # the client left while it waited
        self.closing = threading.Event()
        self.host = f"127.0.0.1:{self.server_port}"
        self.settings = {"host": self.host, "model": MODEL}
        self.environment = {"OLLAMA_HOST": self.host, "SUREHAND_MODEL": MODEL}

    def handler(self):
        return _Handler

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def prompts(self):
        return ["\n".join(each["content"] for each in body["messages"]) for body in self.requests]

    def next_step(self, body):
        self.requests.append(body)
        self.asked.set()
        if not any(
            entry["name"] in (body["model"], f"{body['model']}:latest") for entry in self.models
        ):
            return Error(404, f"model '{body['model']}' not found")
        if not self.steps:
            return Error(400, "the script has no step")
        step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        step = step(body) if callable(step) else step
        step = json.dumps(step) if isinstance(step, dict) else step
        return Reply(step) if isinstance(step, str) else step


class ScriptedOpenAI(ScriptedOllama):
    def handler(self):
        return _OpenAIHandler


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send(200, {"models": self.server.models})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        match self.server.next_step(body):
            case Error(status, message):
                self.send(status, {"error": message})
            case Drop(text):
                self.send(200, self.chunks(Reply(text))[0], missing=100)
            case Hang():
                self.wait_for(threading.Event())
            case Reply(after=after) as reply if after is None or self.wait_for(after):
                self.send(200, *self.chunks(reply))

    def chunks(self, reply):
        end = {"done": True, "done_reason": reply.done_reason} if reply.done_reason else {}
        middle = len(reply.text) // 2
        return _chunk(reply.text[:middle]), _chunk(reply.text[middle:]), _chunk("") | end

    def framed(self, status, line):
        return json.dumps(line) + "\n"

    def wait_for(self, event):
        while not event.is_set() and not self.server.closing.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                self.server.hung_up.set()
                break
        return event.is_set()

    def send(self, status, *lines, missing=0):
        data = "".join(self.framed(status, line) for line in lines).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Length", str(len(data) + missing))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            self.server.hung_up.set()


class _OpenAIHandler(_Handler):
    def do_GET(self):
        if self.path != "/v1/models":
            return self.send(404, {"error": {"message": "File Not Found"}})
        return self.send(200, {"data": [{"id": m["name"], **m} for m in self.server.models]})

    def do_POST(self):
        if self.path != "/v1/chat/completions":
            return self.send(404, {"error": {"message": "File Not Found"}})
        self.server.headers = self.headers
        return super().do_POST()

    def chunks(self, reply):
        return (
            {"choices": [{"delta": {reply.field: reply.text}}]},
            {"choices": [{"delta": {}, "finish_reason": reply.done_reason}]},
            {"choices": [], "usage": {"prompt_tokens": reply.prompt_tokens}},
        )

    def framed(self, status, line):
        text = json.dumps(line, ensure_ascii=False)
        return f"data: {text}\n\n" if (self.command, status) == ("POST", 200) else text


def _chunk(text):
    return {"message": {"role": "assistant", "content": text}, "done": False}
