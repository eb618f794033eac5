import pytest

SAME = [
    ("Use pnpm in the web app.", "use  pnpm in the web app"),
    ("Use pnpm in the web app.", "Please use `pnpm` in web app!"),
    ("Don't commit the lock file.", "Remember: never commit the lock file"),
    ("Do not push to main.", "Don’t push to main"),
    ("Retry three times.", "Retry 3 times"),
    ("Use Zod rather than Joi.", "- Use Zod instead of Joi"),
    ("In tests, mock the clock.", "In tests mock the clock"),
    ("Keep a log for 30 days, as I said.", "Keep log for 30 Days as i said"),
    ("Drain cluster a first, at 500 M.", "drain Cluster a first at 500 M"),
    ("Der Export läuft werktags.", "der Export la\u0308uft werktags"),
    ("部署前先运行测试。", "部署前先运行测试"),
]
DIFFERENT = [
    ("The timeout is 30 s.", "The timeout is 60 s."),
    ("The timeout is 1.5 s.", "The timeout is 15 s."),
    ("The offset is -5.", "The offset is 5."),
    ("Always squash commits.", "Never squash commits."),
    ("Squash commits.", "Do not squash commits."),
    ("Use Zod rather than Joi.", "Use Joi rather than Zod."),
    ("Run lint before tests.", "Run tests before lint."),
    ("Write it in C++.", "Write it in C."),
    ("Keep coverage >= 80.", "Keep coverage <= 80."),
    ("Pass -v to pytest.", "Pass -V to pytest."),
    ("Set TZ=UTC.", "Set TZ=utc."),
    ("The CSV delimiter is ,", "The CSV delimiter is ;"),
    ("Put , between fields.", "Put ; between fields."),
    ("Drain cluster a first.", "Drain cluster first."),
    ("Follow plan A today.", "Follow plan today."),
    ("Serve it over http.", "Serve it over https."),
    ("You must sign commits.", "You should sign commits."),
    ("Name the branch `the fix`.", "Name the branch `fix`."),
    ("部署前先运行测试。", "部署前不运行测试。"),
]


@pytest.mark.parametrize(("first", "second"), SAME)
def test_another_spelling_is_a_repeat(home, first, second):
    assert home.remember(first).id == home.remember(second).id


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_a_change_is_never_a_repeat(home, first, second):
    assert home.remember(first).id != home.remember(second).id


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The limit is 500 m.", "The limit is 500 M."),
        ("The limit is 500m.", "The limit is 500M."),
        ("The link carries 5 Mb, at most.", "The link carries 5 mb, at most."),
        ("Press q to leave.", "Press Q to leave."),
    ],
)
def test_the_case_of_a_unit_or_a_letter_is_no_spelling(home, first, second):
    assert home.remember(first).id != home.remember(second).id


def test_another_glob_or_scope_is_another_rule(home):
    places = [{}, {"paths": "src/**"}, {"paths": "lib/**"}, {"scope": "user"}]
    assert len({home.remember("Use tabs.", **place).id for place in places * 2}) == 4


def test_the_user_hears_of_a_repeat_and_of_a_changed_value(cli):
    first = cli("remember", "The cache lives 60 s.", "--json").json
    again = cli("remember", "the cache lives 60 s", "--json")
    assert (first["known"], again.json["known"], again.json["id"]) == (False, True, first["id"])
    assert "Already known" in again.err
    assert f"Core {first['id'][:8]} differs only in a number" in cli("remember", "The cache lives 300 s.").err


def test_memories_lists_and_ranks_by_terms(cli):
    texts = [
        "Deploys need a ticket.",
        "Production deploys always use --dry-run.",
        "Use tabs.",
        "Deploys need a change.",
    ]
    made = [cli("remember", text).out.strip() for text in texts]
    assert [core["content"] for core in cli("memories", "--json").json] == texts
    assert [core["id"] for core in cli("memories", "production", "deploy", "--json").json] == [
        made[i] for i in (1, 0, 3)
    ]
    cli("correct", made[2], "Use spaces.")
    assert cli("memories", "tabs", "--json").json == cli("memories", '"*(', "--json").json == []


def test_an_approved_core_in_another_spelling_becomes_evidence_too(home):
    core = home.remember("Retry svc-12 three times.")
    entry = home.add("Please retry svc-12 3 times")
    home.approve(home.propose([{"kind": "new_core", "content": entry.content, "source_ids": [entry.id]}]).id)
    assert [(each.id, entry.id in each.source_ids) for each in home.cores()] == [(core.id, True)]
