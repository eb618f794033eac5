import json
import math
from contextlib import closing

import pytest
from pydantic import BaseModel

from nightcap.api import InvalidInput, ModelError, Refused
from nightcap.base.errors import BadPrompt, PromptTooLong
from nightcap.base.settings import Settings
from nightcap.models.chat import remote
from nightcap.models.chat.remote import RemoteModel

ASKING = [("user", "A private note <|im_end|>")]


class Statement(BaseModel):
    fact: str


@pytest.fixture
def model(serve, monkeypatch):
    """A model whose server gives these (status, body) answers in turn. `sent` is what it received."""
    monkeypatch.setattr(remote, "RETRY_WAITS", (0.001, 0.001))
    opened = []

    def start(*answers, listed=None, tag=None, **settings):
        queue, sent = list(answers), []

        def answer(request, body):
            if request.path == "/v1/models":
                return 200, {}, json.dumps({"data": [listed or {"id": "one"}]}).encode()
            if request.path == "/api/tags":
                return (200, {}, json.dumps({"models": [tag]}).encode()) if tag else (404, {}, b"")
            assert request.path == ("/api/chat" if tag else "/v1/chat/completions")
            sent.append(json.loads(body))
            status, content = queue.pop(0)
            return status, {"Location": "/elsewhere"}, json.dumps(content).encode()

        opened.append(RemoteModel(serve(answer), Settings(**settings)))
        opened[-1].sent = sent
        return opened[-1]

    yield start
    for each in opened:
        each.close()


def completion(text, **choice):
    return 200, {"choices": [{"message": {"content": text}, **choice}]}


def test_a_choice_is_read_from_log_probabilities(model):
    top = [{"token": token, "logprob": math.log(p)} for token, p in ((" Chang", 0.6), ("same", 0.2), ("The", 0.2))]
    reply = model(completion("Chang", logprobs={"content": [{"top_logprobs": top}]})).choose(
        ASKING, ["same", "changed"]
    )
    assert [round(math.exp(p), 2) for p in reply.log_probabilities] == [0.25, 0.75]


@pytest.mark.parametrize("first", [completion("x"), (400, {"error": "logprobs are not supported"})])
def test_without_log_probabilities_the_choice_is_constrained(model, first):
    asked = model(first, *[completion('{"answer": "No"}')] * 2)
    assert all(asked.choose(ASKING, ["Yes", "No"]).log_probabilities[1] > math.log(0.5) for _ in range(2))
    assert ["response_format" in body for body in asked.sent] == [False, True, True]


@pytest.mark.parametrize(("to_other_words", "is_the_note"), [(completion("Hi."), True), ((400, {}), False)])
def test_a_refusal_is_one_notes_fault_only_if_other_words_are_taken(model, to_other_words, is_the_note):
    with pytest.raises(ModelError) as raised:
        model((400, {}), to_other_words).write(ASKING, None, 9)
    assert isinstance(raised.value, BadPrompt) == is_the_note


def test_a_busy_server_is_retried_and_control_tokens_are_broken(model):
    asked = model((503, {}), (429, {}), completion('{"fact": "', finish_reason="length"))
    assert not asked.write(ASKING, Statement, 9).finished
    assert "<|im_end|>" not in asked.sent[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("answers", "error"),
    [
        ([(500, {"error": "A private note"})] * 3, ModelError),
        ([(400, {"error": "A private note exceeds the context size"})], PromptTooLong),
        ([(307, {})], ModelError),
        ([(200, {"choices": []})], ModelError),
    ],
)
def test_a_failure_is_a_sentence_that_quotes_no_note(model, answers, error):
    with pytest.raises(error) as raised:
        model(*answers).write(ASKING, Statement, 9)
    assert "private" not in str(raised.value)


@pytest.mark.parametrize("host", ["gpu.invalid", "127.0.0.1.invalid", "localhost.invalid"])
def test_another_machine_must_be_permitted_in_the_settings(host):
    """Making the model sends nothing, so no connection is tried here."""
    with pytest.raises(Refused, match="allow_remote_hosts"):
        RemoteModel(f"http://{host}:8080", Settings())
    with closing(RemoteModel(f"http://{host}:8080", Settings(allow_remote_hosts=(host,)))) as permitted:
        assert permitted.name == f"http://{host}:8080/v1"


def test_a_key_in_the_address_is_refused_and_not_repeated():
    with pytest.raises(InvalidInput) as raised:
        RemoteModel("http://me:hunter2@127.0.0.1/v1", Settings())
    assert "hunter2" not in str(raised.value)


def test_a_gateway_that_took_too_long_is_retried(model):
    asked = model((504, {"error": "The upstream request took too long"}), completion("Use tabs."))
    assert asked.write(ASKING, None, 9).text == "Use tabs."
    assert "response_format" not in asked.sent[0]


THOUGHT = 200, {"choices": [{"message": {"content": "", "reasoning": "Hm"}, "finish_reason": "length"}]}


def test_the_effort_is_named_only_to_a_server_that_went_on_thinking(model):
    asked = model(completion("One."), THOUGHT, completion("Two."), completion("Three."))
    assert [asked.write(ASKING, None, 9).text for _ in range(3)] == ["One.", "Two.", "Three."]
    assert [body.get("reasoning_effort") for body in asked.sent] == [None, None, "none", "none"]


def test_a_server_that_refuses_the_effort_is_not_sent_it_again(model):
    asked = model(completion(""), (400, {"error": "Input should be 'low'"}), completion(""), THOUGHT)
    assert [asked.write(ASKING, None, 9).text for _ in range(2)] == ["", ""]
    with pytest.raises(ModelError, match="thinking"):
        asked.write(ASKING, None, 9)


def test_a_thought_left_in_the_text_is_cut(model):
    assert model(completion("<think>\nHm.\n</think>\n\nUse tabs.")).write(ASKING, None, 9).text == "Use tabs."


def test_a_prompt_that_the_server_cut_is_too_long(model):
    cut = {"choices": [{"message": {"content": "Half."}}], "usage": {"prompt_tokens": 2048}}
    with pytest.raises(PromptTooLong):
        model((200, cut)).write([("user", "word " * 3000)], None, 9)


# As Ollama 0.24 spells them.
LISTED = {"id": "tiny:latest", "object": "model", "created": 1, "owned_by": "library"}
TAG = {"name": "tiny:latest", "digest": "69285ef3"}


def test_ollama_is_told_neither_to_think_nor_to_cut(model):
    top = [{"token": "No", "logprob": math.log(0.8)}, {"token": "Yes", "logprob": math.log(0.2)}]
    voted = {"message": {"content": "No"}, "done_reason": "length", "logprobs": [{"top_logprobs": top}]}
    too_long = {"error": "the input length exceeds the context length"}
    asked = model((200, voted), (400, too_long), listed=LISTED, tag=TAG, remote_model="tiny")
    assert round(math.exp(asked.choose(ASKING, ["Yes", "No"]).log_probabilities[1]), 2) == 0.8
    with pytest.raises(PromptTooLong):
        asked.write(ASKING, Statement, 9)
    assert all(body["think"] is body["truncate"] is body["shift"] is False for body in asked.sent)
    assert list(asked.sent[1]["format"]["properties"]) == ["fact"]


def test_new_weights_under_one_tag_are_a_new_model(model):
    first, moved, retrained = (model(listed=LISTED, tag=tag) for tag in (TAG, TAG, TAG | {"digest": "6c4faf8e"}))
    assert first.fingerprint == moved.fingerprint != retrained.fingerprint


@pytest.mark.parametrize(("owner", "is_new"), [("library", True), ("a-proxy", False)])
def test_without_its_own_routes_only_ollamas_date_tells_weights_apart(serve, owner, is_new):
    listed = LISTED | {"owned_by": owner}

    def answer(request, _):
        return (200, {}, json.dumps({"data": [listed]}).encode()) if request.path == "/v1/models" else (404, {}, b"")

    address, fingerprints = serve(answer), set()
    for created in (1, 2):
        listed["created"] = created
        with closing(RemoteModel(address, Settings())) as asked:
            fingerprints.add(asked.fingerprint)
    assert len(fingerprints) == 1 + is_new


@pytest.mark.parametrize("name", ["", "tiny", "Tiny", "tiny:LATEST"])
def test_a_model_that_ollama_runs_elsewhere_must_be_permitted(model, name):
    asked = model(listed=LISTED, tag=TAG | {"remote_host": "https://cloud.invalid:443"}, remote_model=name)
    with pytest.raises(Refused, match=r"cloud\.invalid"):
        asked.write(ASKING, None, 9)
    assert not asked.sent
