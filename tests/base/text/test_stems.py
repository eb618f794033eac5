import subprocess
import sys

import pytest

from nightcap.base.text.terms import content_terms, stem
from nightcap.memory.search import by_terms


@pytest.mark.parametrize(
    "forms",
    ["deploy deploys deployed deployment", "query queries queried", "run runs running", "user user's", "thirty 30"],
)
def test_the_forms_of_a_word_meet(forms):
    assert len(content_terms(forms)) == 1


@pytest.mark.parametrize(("one", "other"), [("news", "new"), ("plane", "plan"), ("string", "str"), ("1000", "100")])
def test_words_that_only_look_alike_stay_apart(one, other):
    assert stem(one) != stem(other)


def test_a_run_of_data_is_left_alone():
    data = "ay" * 1000 + "ing"
    assert stem(data) == data


@pytest.mark.parametrize(
    ("name", "asked"), [("runQuery", "queries"), ("useCachingLayer", "cache"), ("setVisibility", "visible")]
)
def test_a_part_of_a_name_is_found_however_its_stem_is_spelt(home, name, asked):
    home.remember(f"Call {name} first.")
    assert by_terms._holders_within_names(home.workspace.ledger, asked)


def test_the_quick_commands_do_not_load_the_stemmer():
    program = (
        "import sys\n"
        "from nightcap.cli.app import main\n"
        "for arguments in (['add', 'Deploys need a tag.'], ['context'], ['--help']):\n"
        "    sys.argv[1:] = arguments\n"
        "    try:\n"
        "        main()\n"
        "    except SystemExit as end:\n"
        "        assert not end.code\n"
        "    assert 'snowballstemmer' not in sys.modules, arguments\n"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
