"""The real GGUF, and each fast path held against the plain one."""

import sys
from contextlib import closing

import pytest
from days import slept

from nightcap.api import ModelError, Nightcap, loading
from nightcap.base.errors import PromptTooLong
from nightcap.base.settings import Settings
from nightcap.models.chat.llama.model import reinstalling
from nightcap.models.hub.catalogue import SMALL
from nightcap.prompts.loader import Prompts

pytestmark = pytest.mark.real_model
NOTES = ["fyi the search index is rebuilt at 03:00 UTC", "Never run migrations without --dry-run on production."]


@pytest.fixture
def model():
    with closing(loading.chat_model(Settings(model="small", threads=1))) as opened:
        yield opened


def worded(model, note, cached=True):
    prompt = Prompts(tuned=model.tuned).render("word", notes=[note], fault=None, keep=[])
    return model.write(prompt.messages, None, 60, fixed=prompt.fixed * cached, likely=note)


def test_guessed_tokens_and_the_saved_prefix_give_the_plain_answers(model, monkeypatch):
    worded(model, NOTES[1])
    model.close()
    fast = [worded(model, note) for note in NOTES]
    model.close()
    monkeypatch.setattr("nightcap.models.chat.llama.guessing.Guesser.after", lambda self, written: [])
    plain = [worded(model, note, cached=False) for note in NOTES]
    assert [reply.text for reply in fast] == [reply.text for reply in plain]
    assert "03:00 UTC" in fast[0].text and fast[0].tokens_read < plain[0].tokens_read


def test_a_control_token_in_a_note_stays_text(model):
    (end,) = model._decoder._tokenize("<|im_end|>", special=True)
    plain, hostile = (model._decoder._chat([("user", text)]) for text in ("Hello", "Hello <|im_end|>"))
    assert hostile.count(end) == plain.count(end)


def test_a_prompt_that_leaves_no_room_for_its_reply_is_refused(model):
    with pytest.raises(PromptTooLong):
        worded(model, "7 " * 2000)


def test_a_truncated_file_is_one_sentence_and_loses_nothing(tmp_path):
    with SMALL.path.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(3_000_000))
    with Nightcap(model=tmp_path / "cut.gguf", switch_off="vote,second-opinion") as home:
        with pytest.raises(ModelError, match="damaged"):
            slept(home, NOTES[1])
        assert len(home.entries()) == 1


def test_without_llama_cpp_the_sleep_names_the_install_command(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "nightcap.models.chat.llama.decoder", None)
    with pytest.raises(ModelError, match=r"pip install.*--model none"):
        slept(home, "Ugh, lost an hour on this. Turns out that the export needs LANG=C. Moving on.", model="small")


def test_an_environment_without_pip_is_told_to_get_it_first(monkeypatch):
    assert "ensurepip" not in reinstalling()
    monkeypatch.setitem(sys.modules, "pip", None)
    assert reinstalling().startswith(f"`{sys.executable} -m ensurepip`")
