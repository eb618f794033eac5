"""Chat templates in the manner of other families of model, each in a real GGUF."""

from contextlib import closing

import pytest
from tiny_models import CHATML, random_gguf

from nightcap.api import ModelError, loading
from nightcap.base.settings import Settings

CHAT = [("system", "Judge."), ("user", "One?"), ("assistant", "Yes"), ("user", "Two?")]
TURNS = "{% for m in messages %}[{{ m.role }}]{{ m.content }}[end]{% endfor %}[assistant]"
CHANNELS = TURNS.replace("{{ m.content }}", "{{ '[final]' if m.role == 'assistant' }}{{ m.content }}")
NO_SYSTEM = "{{ raise_exception('No system role.') if messages[0].role == 'system' }}"
ENDINGS = {
    "plain": (CHATML, "Two?<|im_end|>\n<|im_start|>assistant\n"),
    "an open thought": (TURNS + "<think>{{ '\\n' }}", "Two?[end][assistant]<think>\n\n</think>\n\n"),
    "a closed thought": (TURNS + "<think></think>", "Two?[end][assistant]<think></think>"),
    "channels": (CHANNELS, "Two?[end][assistant][final]"),
    "a list of tools": ("{% for tool in tools %}{{ tool }}{% endfor %}" + TURNS, "Two?[end][assistant]"),
    "a text of functions": ("{{ 'Functions: ' + functions }}" + TURNS, "Two?[end][assistant]"),
    "no system role": (NO_SYSTEM + TURNS, "Two?[end][assistant]"),
}


def opened(folder, template):
    return closing(loading.chat_model(Settings(model=str(random_gguf(folder, template)), threads=1)))


@pytest.mark.parametrize(("template", "ending"), ENDINGS.values(), ids=ENDINGS)
def test_a_vote_is_read_where_the_answer_starts(tmp_path, template, ending):
    with opened(tmp_path, template) as model:
        assert model.choose(CHAT, ["Yes", "No"]).text in ("Yes", "No")
        read = model._decoder._text(model._decoder._context.tokens)
    assert read.endswith(ending) and "Judge." in read


def test_a_template_that_takes_no_chat_is_one_sentence(tmp_path):
    with opened(tmp_path, "{{ messages[0].content + 1 }}") as model, pytest.raises(ModelError, match="chat template"):
        model.choose(CHAT, ["Yes", "No"])
