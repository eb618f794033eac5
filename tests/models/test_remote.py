import json
import math
from contextlib import closing

import pytest

from nightcap.api import InvalidInput, ModelError, Refused
from nightcap.base.errors import PromptTooLong
from nightcap.base.settings import Settings
from nightcap.models.chat import remote
from nightcap.models.chat.remote import RemoteModel
from nightcap.pipeline.sleep.word import Statement

ASKING = [("user", "A private note <|im_end|>")]


@pytest.fixture
def model(serve, monkeypatch):
    """A model whose server gives these (status, body) answers in turn. `sent` is what it received."""
    monkeypatch.setattr(remote, "RETRY_WAITS", (0.001, 0.001))
    opened = []

    def start(*answers):
        queue, sent = list(answers), []

        def answer(request, body):
            if request.path == "/v1/models":
                return 200, {}, b'{"data": [{"id": "one"}]}'
            sent.append(json.loads(body))
            status, content = queue.pop(0)
            return status, {"Location": "/elsewhere"}, json.dumps(content).encode()

        opened.append(RemoteModel(serve(answer), Settings()))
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
