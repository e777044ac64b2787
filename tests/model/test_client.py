import threading
import time

import pytest

from scripted_ollama import Drop, Error, Hang, Reply, ScriptedOllama, absent_host
from surehand.model import client
from surehand.model.client import Model, user
from surehand.model.connection import host_url
from surehand.model.errors import CutOff, OutOfTime
from surehand.model.status import probe
from surehand.workspace.control import Cancelled, Control
from surehand.workspace.outcome import Failure
from surehand.workspace.settings import UserSettings


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))


def chat(settings, control=None, prompt="Hello", **options):
    return Model(UserSettings(**settings), control or Control()).chat([user(prompt)], **options)


def test_a_request_avoids_each_trap():
    schema = {"properties": {"long": {"maxLength": 16000}, "short": {"maxLength": 50}}}
    control = Control()
    with ScriptedOllama("<think>Hm.</think>\n\n  a\u2028b") as ollama:
        assert chat(ollama.settings, control, schema=schema, seed=3, stop=["END"]) == "  a\u2028b"
    (body,) = ollama.requests
    assert (body["truncate"], body["shift"], body["think"]) == (False, False, False)
    assert body["keep_alive"] == "30m"
    assert body["format"] == {"properties": {"long": {}, "short": {"maxLength": 50}}}
    assert body["options"] == {
        "temperature": 0, "seed": 3, "num_predict": 512, "num_ctx": 4096, "repeat_penalty": 1,
        "stop": ["END"],
    }  # fmt: skip
    assert control.model_calls == 1


def test_the_context_grows_with_the_prompt():
    with ScriptedOllama("ok") as ollama:
        chat(ollama.settings, prompt="x" * 16_000, max_tokens=8000)
    assert ollama.requests[0]["options"]["num_ctx"] == 16384


@pytest.mark.parametrize("step", [Reply("a", "length"), Reply("a", None), "a" * 100_001], ids=type)
def test_only_a_whole_reply_is_returned(step):
    with ScriptedOllama(step) as ollama, pytest.raises(CutOff, match="cut off"):
        chat(ollama.settings)
    assert len(ollama.requests) == 1


@pytest.mark.parametrize("fault", [Drop(), Error(503), Error(500), Error(200)], ids=str)
def test_a_passing_fault_is_tried_again(fault):
    with ScriptedOllama(fault, fault, "whole") as ollama:
        assert chat(ollama.settings) == "whole"


@pytest.mark.parametrize(
    ("fault", "tries", "remedy"),
    [
        (Drop(), 3, "dropped the connection.*restart it"),
        (Error(503), 3, "busy.*Try again"),
        (Error(404, "model 'scripted' not found"), 1, "ollama pull scripted"),
        (Error(400, "the input length exceeds the context length"), 1, "Select a smaller part"),
        (Error(400, "request exceeds the available context size"), 1, "Select a smaller part"),
        (Error(500, "model requires more system memory"), 1, "smaller model"),
        (Error(401), 1, "OLLAMA_API_KEY"),
        (Error(307), 1, "does not answer as Ollama"),
    ],
)
def test_a_failure_names_cause_and_remedy(fault, tries, remedy):
    with ScriptedOllama(fault) as ollama, pytest.raises(Failure, match=remedy):
        chat(ollama.settings)
    assert len(ollama.requests) == tries


@pytest.mark.parametrize("model", ["any", None])
def test_without_ollama_no_call_is_counted(model):
    control = Control()
    with pytest.raises(Failure, match=r"not reachable.*ollama serve"):
        chat({"host": absent_host(), "model": model}, control)
    assert control.model_calls == 0


def test_a_cancel_hangs_up_on_a_silent_server():
    control = Control()
    with ScriptedOllama(Hang()) as ollama:
        threading.Thread(target=lambda: ollama.asked.wait(30) and control.cancelled.set()).start()
        with pytest.raises(Cancelled):
            chat(ollama.settings, control)
        assert ollama.hung_up.wait(30)


def test_a_silent_server_meets_the_deadline_or_the_timeout(monkeypatch):
    with ScriptedOllama(Hang()) as ollama:
        with pytest.raises(OutOfTime, match="--budget"):
            chat(ollama.settings, deadline=time.monotonic() + 0.2)
        monkeypatch.setattr(client, "SILENCE_SECONDS", 0.5)
        with pytest.raises(Failure, match=r"said nothing|not reachable"):
            chat(ollama.settings)


def test_no_proxy_sees_a_loopback_prompt(monkeypatch):
    with ScriptedOllama("direct") as ollama, ScriptedOllama("proxied") as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{proxy.host}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert chat(ollama.settings) == "direct"


@pytest.mark.parametrize(
    ("written", "url"),
    [
        (None, "http://127.0.0.1:11434"),
        ("localhost", "http://localhost:11434"),
        ("http://localhost", "http://localhost:80"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("[::]:9000", "http://[::1]:9000"),
        (" https://gpu.example/ollama/ ", "https://gpu.example:443/ollama"),
    ],
)
def test_hosts_are_read_as_ollama_reads_them(written, url):
    assert host_url(written) == url


@pytest.mark.parametrize("written", ["localhost:port", "ftp://localhost", "[::1"])
def test_a_bad_host_is_named(written):
    with pytest.raises(Failure, match="is not an address"):
        host_url(written)


REMOTE = ["qwen3-coder:480b-cloud", "glm:cloud", {"name": "qwen3:8b", "remote_host": "elsewhere"}]


@pytest.mark.parametrize(
    ("pulled", "picked"),
    [
        (["llama3.1:8b", "qwen2.5-coder:1.5b", "qwen2.5-coder:7b"], "qwen2.5-coder:7b"),
        (["other:1b", "llama3.1:8b", *REMOTE], "llama3.1:8b"),
        (["nomic-embed-text:latest", "qwen2.5-coder:1.5b-base", "other:1b"], "other:1b"),
        ([{"name": "qwen3-e:4b", "capabilities": ["embedding"]}, "other:1b"], "other:1b"),
    ],
)
def test_with_no_model_set_the_best_local_one_is_used(pulled, picked):
    with ScriptedOllama("ok", models=pulled) as ollama:
        chat({"host": ollama.host})
    assert ollama.requests[0]["model"] == picked


def test_a_cloud_model_is_used_only_if_set():
    with ScriptedOllama("ok", models=REMOTE) as ollama:
        with pytest.raises(Failure, match=r"ollama pull qwen2\.5-coder:7b"):
            chat({"host": ollama.host})
        assert not ollama.requests
        assert chat({"host": ollama.host, "model": "glm:cloud"}) == "ok"


def test_the_probe_tells_each_problem_and_asks_no_model():
    with ScriptedOllama() as ollama:
        ready = probe(UserSettings(host=ollama.host, model="scripted"))
        unpulled = probe(UserSettings(host=ollama.host, model="other"))
    absent = probe(UserSettings(host=absent_host()))
    assert (ready.problem, ready.models, ollama.requests) == (None, ("scripted:latest",), [])
    assert unpulled.reachable and "ollama pull other" in unpulled.problem
    assert not absent.reachable and "ollama serve" in absent.problem


@pytest.mark.model
def test_real_ollama_refuses_a_long_prompt_and_reports_a_cut(real_model):
    with pytest.raises(CutOff):
        chat({"model": real_model}, prompt="Count from 1 to 100.", max_tokens=2)
    with pytest.raises(Failure, match="longer than the context"):
        chat({"model": real_model}, prompt="1" * 5000, max_tokens=2)  # a token a digit
