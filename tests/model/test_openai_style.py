"""llama-server, LM Studio and vLLM."""

import shutil
import subprocess
import time

import pytest

from scripted_ollama import Drop, Error, Reply, ScriptedOllama, ScriptedOpenAI, absent_host
from support import unavailable
from surehand.model import client
from surehand.model.client import Model, user
from surehand.model.errors import CutOff
from surehand.model.status import probe
from surehand.workspace.control import Control
from surehand.workspace.outcome import Failure
from surehand.workspace.settings import UserSettings


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))


def chat(settings, prompt="Hello", **options):
    return Model(UserSettings(**settings), Control()).chat([user(prompt)], **options)


@pytest.mark.parametrize("form", ["{}", "http://{}/v1/"])
def test_the_api_and_the_model_are_found(form):
    with ScriptedOpenAI("a\u2028b", models=["text-embedding-small", "coder"]) as server:
        assert chat({"host": form.format(server.host)}, schema={"type": "object"}) == "a\u2028b"
    (body,) = server.requests
    assert (body["model"], body["stream"]) == ("coder", True)
    assert body["response_format"]["json_schema"]["schema"] == {"type": "object"}


def test_ollama_is_spoken_to_in_its_own_api_even_under_v1():
    with ScriptedOllama("ok") as ollama:
        chat({"host": f"{ollama.host}/v1"})
    assert ollama.requests[0]["truncate"] is False


@pytest.mark.parametrize(
    ("step", "told"),
    [
        (Reply("a", "length"), "cut off"),
        (Reply("a", None), "dropped the connection"),
        (Drop(), "dropped the connection"),
        (Reply("a", prompt_tokens=512), "longer than the context"),
        (Error(400, "This model's maximum context length is 512"), "longer than the context"),
        (Error(200, "the request exceeds the available context size"), "longer than the context"),
        (Error(307), "does not answer as"),
        (Error(401), "SUREHAND_API_KEY"),
    ],
    ids=str,
)
def test_a_fault_is_never_taken_for_a_reply(step, told):
    with ScriptedOpenAI(step) as server, pytest.raises(Failure, match=told):
        chat(server.settings, "word " * 900)


def test_reasoning_counts_only_as_misfiled_json():
    with ScriptedOpenAI(Reply('{"a": 1}', field="reasoning_content")) as server:
        assert chat(server.settings) == ""
        assert chat(server.settings, schema={"type": "object"}) == '{"a": 1}'


def test_no_model_is_picked_at_a_server_that_may_forward():
    with ScriptedOpenAI("ok", models=["one", "two"]) as server:
        with pytest.raises(Failure, match="SUREHAND_MODEL: one, two"):
            chat({"host": server.host})
        assert not server.requests
        assert chat({"host": server.host, "model": "two"}) == "ok"


def test_no_proxy_sees_the_prompt_and_only_our_own_key_is_sent(monkeypatch):
    with ScriptedOpenAI("direct") as server, ScriptedOpenAI("proxied") as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{proxy.host}")
        for name in ("NO_PROXY", "no_proxy", "SUREHAND_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("OPENAI_API_KEY", "made-up")
        assert chat(server.settings) == "direct"
        assert "Authorization" not in server.headers
        monkeypatch.setenv("SUREHAND_API_KEY", "ours")
        chat(server.settings)
        assert server.headers["Authorization"] == "Bearer ours"


@pytest.fixture
def llama_server(real_model):
    """A real llama-server, on the weights of Ollama's test model."""
    program = shutil.which("llama-server") or unavailable("llama-server is not on PATH")
    shown = subprocess.check_output(["ollama", "show", real_model, "--modelfile"], text=True)
    weights = next(line[5:] for line in shown.splitlines() if line.startswith("FROM "))
    host = absent_host()
    address, _, port = host.partition(":")
    command = [program, "-m", weights, "--host", address, "--port", port, "-c", "1024", "-t", "1"]
    with subprocess.Popen([*command, "--log-disable"]) as process:
        try:
            deadline = time.monotonic() + 120
            while probe(UserSettings(host=host)).problem:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield {"host": host}
        finally:
            process.kill()


@pytest.mark.model
def test_a_job_runs_against_a_real_llama_server(project, llama_server):
    project.write({"numbers_of.py": "def triple(n):\n    return n * 3\n"})
    outcome = project.run(
        "add",
        project.context(**llama_server),
        request="a function double(n) that returns n times 2",
        examples=["double(4) == 8"],
        budget=900,
        **{"in": "numbers_of.py"},
    )
    assert "def double(n" in project.apply(outcome).read("numbers_of.py")
    with pytest.raises(CutOff):
        chat(llama_server, "Count from 1 to 100.", max_tokens=2)
    with pytest.raises(Failure, match="longer than the context"):
        chat(llama_server, "1" * 5000, max_tokens=2)
