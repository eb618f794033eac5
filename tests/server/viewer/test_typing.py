"""Fast hands and a slow server, in a real browser."""

import pytest
from playwright.sync_api import expect
from viewer_memories import proposed
from viewer_steps import look_again, shards, showing, slow, statuses

from nightcap.memory.records import conflicts


def refusal(page):
    return page.locator("#refusal")


def burst(page, keys):
    """All in one moment, which a busy machine cannot promise of real key presses."""
    page.evaluate(
        """keys => [...keys].forEach(key =>
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))""",
        keys,
    )


def test_words_typed_at_the_page_give_no_verdict(home, visit):
    operations = shards(home, 3)
    page, posts = visit(), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    for words in ("actually, we rewrite a few", "this is a bad draft", "are we sure", "add a retry", "API and a few"):
        page.reload()
        showing(page, "Shard 0 is warm.")
        burst(page, words)
        expect(refusal(page)).not_to_be_empty()
    page.keyboard.press("Space")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.reload()
    showing(page, "Shard 0 is warm.")
    page.keyboard.type("e API ")
    expect(page.get_by_label("Words", exact=True)).to_have_value("Shard 0 is warm. API ")
    assert posts == [] and statuses(home, operations) == ["pending"] * 3


def with_stopped_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(600)
    page.reload()
    showing(page, "Shard 0 is warm.")
    return page


def peck(page, keys, milliseconds):
    for key in keys:
        page.keyboard.press(key)
        page.clock.run_for(milliseconds)


def test_a_word_at_two_letters_a_second_sends_nothing(home, visit):
    shards(home, 2)
    page, posts = with_stopped_clock(visit()), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    peck(page, "add a", 500)
    peck(page, " bad", 2000)
    expect(refusal(page)).to_contain_text("looked like typing")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    showing(page, "Shard 1 is warm.")
    assert posts == []


@pytest.mark.parametrize("rest", ["ct", "re", "t h"])
def test_an_approval_that_proves_to_be_a_slow_word_goes_back(home, visit, rest):
    operations = shards(home, 2)
    page = with_stopped_clock(visit())
    peck(page, "a", 1000)
    showing(page, "Shard 1 is warm.")
    peck(page, rest, 1000)
    expect(page.get_by_role("status")).to_contain_text("went back to the queue")
    showing(page, "Shard 0 is warm.")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert statuses(home, operations) == ["pending"] * 2 and home.cores() == []


def test_escape_stops_an_approval_enter_hurries_it_and_a_later_slip_leaves_it(home, visit):
    operations = shards(home, 2)
    page = with_stopped_clock(visit())
    peck(page, ["a", "Escape"], 100)
    expect(refusal(page)).to_have_text("Not approved.")
    peck(page, ["a", "Enter"], 0)
    showing(page, "Shard 1 is warm.")
    page.clock.run_for(6000)
    page.keyboard.press("x")
    expect(refusal(page)).to_contain_text("looked like typing")
    assert statuses(home, operations) == ["approved", "pending"]


def test_keys_wait_their_turn_while_a_verdict_is_in_flight(home, visit):
    operations = shards(home, 5)
    page = visit()
    with slow(page, "approve"):
        page.keyboard.type("aja")
    showing(page, "Shard 3 is warm.")
    with slow(page, "approve"):
        burst(page, "adActually")
        page.keyboard.type(", it is colf")
        page.keyboard.press("Backspace")
        page.keyboard.type("d.\n")
    expect(page.get_by_label("Critique")).to_have_value("Actually, it is cold.")
    expect(refusal(page)).to_contain_text("press Enter")
    assert statuses(home, operations) == ["approved", "pending", "approved", "approved", "pending"]


def test_a_waiting_key_never_reaches_another_operation_than_the_one_listed_next(home, visit):
    operations = shards(home, 3)
    page = visit()
    with slow(page, "approve"):
        page.keyboard.type("aa")
        home.reject(operations[1].id)
    expect(refusal(page)).to_contain_text("These keys did nothing: a")
    showing(page, "Shard 2 is warm.")
    assert statuses(home, operations) == ["approved", "rejected", "pending"]


def test_a_warning_is_not_approved_before_it_is_shown(home, visit):
    first, doubted = shards(home, 2)
    conflicts.flag(home.workspace.ledger, doubted.id, home.remember("Shard 1 is cold.").id, 0.5)
    page = visit()
    with slow(page, "approve"):
        page.keyboard.type("aa")
    expect(refusal(page)).to_contain_text("has a warning")
    expect(page.locator(".target")).to_have_text("Shard 1 is cold.")
    assert statuses(home, [first, doubted]) == ["approved", "pending"]


def test_a_key_pressed_before_the_queue_is_there_approves_nothing(home, visit):
    shards(home, 1)
    page = visit("long")
    with slow(page, "queue"):
        page.keyboard.type("1a")
    expect(refusal(page)).to_contain_text("before this list was shown")
    assert home.cores() == []


def test_keys_behind_a_verdict_that_failed_are_refused(home, visit):
    operations = shards(home, 3)
    page = visit()
    with slow(page, "approve"):
        page.keyboard.type("aja")
        home.reject(operations[0].id)
    expect(page.get_by_role("status")).to_contain_text("already rejected")
    expect(refusal(page)).to_contain_text("did nothing: ja")
    assert home.cores() == []


def test_a_search_can_be_typed_before_its_page_is_there(home, visit):
    home.remember("The 2 tests take a minute.")
    page = visit()
    with slow(page, "overview"):
        page.keyboard.type("/2 tests\n")
    expect(page.locator(".row .words")).to_have_text(["The 2 tests take a minute."])


def test_a_critique_outlives_a_look_elsewhere_and_a_verdict_elsewhere(home, visit):
    first, _ = shards(home, 2)
    page = visit()
    page.keyboard.type("dHalf a thought")
    page.locator(".waiting").last.click()
    expect(page.locator(".waiting").first).to_contain_text("unsent words")
    page.locator(".waiting").first.click()
    proposed(home, "Shard 2 is warm.")
    home.reject(first.id)
    look_again(page)
    expect(page.get_by_role("button", name="Deny and redraft")).to_be_disabled()
    page.keyboard.type(", just a tad\n")
    expect(page.get_by_label("Critique")).to_have_value("Half a thought, just a tad")
    page.keyboard.press("Escape")
    expect(page.get_by_text("That one was settled elsewhere")).to_be_visible()
    page.keyboard.press("a")
    expect(refusal(page)).to_have_text("No operation is on show.")
    assert home.status().pending == 2
