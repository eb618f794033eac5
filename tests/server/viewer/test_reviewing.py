"""Review in a real browser, by keyboard."""

from playwright.sync_api import expect
from viewer_memories import contents, in_conflict, make_terminal, proposed

from nightcap.api import ModelError, loading


def showing(page, text):
    expect(page.locator(".statement")).to_have_text(text)


def finished(page):
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()


def answer(page, key):
    page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Enter")


def look_again(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_a_morning_by_keyboard(home, visit):
    old = home.remember("Seat holds last 10 minutes.")
    proposed(home, "Seat holds last 15 minutes.", "supersede", target_id=old.id, rationale=f"Core {old.id[:8]} is old.")
    junk, _ = proposed(home, "Thanks, that works."), proposed(home, "Tickets are PDFs.")
    page = visit()
    expect(page.locator("del")).to_have_text("10")
    expect(page.locator("ins")).to_have_text("15")
    expect(page.locator(".rationale a")).to_have_attribute("href", f"#/record?id={old.id[:8]}")
    expect(page).to_have_title("(3) Review · Nightcap")
    page.keyboard.press("a")
    showing(page, junk.content)
    page.keyboard.press("j")
    page.locator(".sources a").click()
    expect(page.get_by_text("It is held by operation")).to_be_visible()
    page.go_back()
    expect(page.locator(".case .statement")).to_have_text("Tickets are PDFs.")
    page.keyboard.press("k")
    answer(page, "r")
    showing(page, "Tickets are PDFs.")
    page.keyboard.press("a")
    finished(page)
    assert contents(home.cores()) == ["Seat holds last 15 minutes.", "Tickets are PDFs."]
    assert home.show(junk.id)[0].operation.status == "rejected"
    answer(page, "u")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    assert contents(home.cores()) == ["Seat holds last 15 minutes."]


def test_a_key_just_after_a_confirmation_does_not_overtake_it(home, visit):
    junk = proposed(home, "Thanks, that works.")
    page = visit()
    showing(page, junk.content)
    page.keyboard.press("r")
    # Only promises settle between the click and the key, so the dialog's close event is still to come.
    page.locator("dialog button.primary").evaluate("""async (button) => {
        button.click();
        for (let turn = 0; turn < 20; turn++) await null;
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
    }""")
    finished(page)
    assert home.show(junk.id)[0].operation.status == "rejected" and home.cores() == []


def test_a_denial_comes_back_redrafted_with_its_critique(home, visit):
    proposed(home, "Seat holds last 15 minutes because checkout was timing out.")
    page = visit()
    page.keyboard.press("d")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("needs a critique")
    # These letters are verdicts anywhere else.
    page.keyboard.type("Leave out the reason about checkout.")
    page.keyboard.press("Enter")
    expect(page.locator(".attempts blockquote")).to_have_text("Leave out the reason about checkout.")
    (case,) = home.show()
    showing(page, case.operation.content)
    assert case.operation.attempt > 1 and home.cores() == []


def test_a_failed_redraft_says_why(home, visit, monkeypatch):
    def missing(settings):
        raise ModelError("The model is not on disk.")

    monkeypatch.setattr(loading, "chat_model", missing)
    home.deny(proposed(home, "Lint runs first.").id, "Shorter.")
    page = visit()
    page.get_by_role("button", name="Redraft now").click()
    expect(page.locator(".redrafting")).to_contain_text("The model is not on disk.")


def test_only_the_terminal_attempt_is_edited(home, visit):
    old = home.remember("The voucher lifetime is 12 months.")
    proposed(home, "Lint runs first.")
    make_terminal(home, proposed(home, "Gift cards last ages."))
    page = visit()
    page.keyboard.press("e")
    expect(page.get_by_role("status")).to_contain_text("Only the terminal attempt")
    page.keyboard.press("j")
    page.keyboard.press("e")
    page.get_by_label("Words", exact=True).fill("The voucher lifetime is 24 months.")
    page.get_by_label("Kind").select_option("supersede")
    page.get_by_label("Words", exact=True).press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Choose the core")
    page.get_by_label("Find the target core").fill("voucher lifetime")
    page.keyboard.press("Enter")
    page.get_by_label(old.content).check()
    page.get_by_role("button", name="Approve as edited").click()
    showing(page, "Lint runs first.")
    assert contents(home.cores()) == ["The voucher lifetime is 24 months."]


def test_a_harmful_rewording_needs_a_choice(home, visit):
    for rule in ("deploy on Fridays", "squash merge commits"):
        core = home.remember(f"Never {rule}.")
        proposed(home, f"We talked about whether to {rule}.", "attach", target_id=core.id, restated=f"Always {rule}.")
    page = visit()
    expect(page.locator(".warning").last).to_have_text("The rewording would turn its meaning round.")
    page.keyboard.press("a")
    expect(page.get_by_role("status")).to_contain_text("needs a choice")
    page.keyboard.press("w")
    showing(page, "We talked about whether to squash merge commits.")
    page.keyboard.press("f")
    finished(page)
    assert contents(home.cores()) == ["Always squash merge commits.", "Never deploy on Fridays."]


def test_no_slip_of_the_hand_gives_a_verdict(home, visit):
    for n in range(4):
        proposed(home, f"Shard {n} is warm.")
    page, verdicts = visit(), []
    page.on("request", lambda request: request.method == "POST" and verdicts.append(request.url))
    page.keyboard.press("Control+a")
    page.keyboard.press("r")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.down("a")
    showing(page, "Shard 1 is warm.")
    page.keyboard.down("a")  # Still held, so this is a repeat.
    page.keyboard.up("a")
    approve = page.get_by_role("button", name="Approve", exact=True)
    approve.dispatch_event("click", {"detail": 2})
    page.keyboard.press("j")
    showing(page, "Shard 2 is warm.")
    assert len(verdicts) == 1 and contents(home.cores()) == ["Shard 0 is warm."]


def test_a_change_from_elsewhere_never_swaps_what_is_on_show(home, visit):
    first, _ = proposed(home, "Shard 1 is warm."), proposed(home, "Shard 2 is warm.")
    page = visit()
    page.keyboard.press("d")
    page.keyboard.type("Half a thought")
    proposed(home, "Shard 3 is warm.")
    look_again(page)
    expect(page.locator(".waiting")).to_have_count(3)
    expect(page.get_by_label("Critique")).to_have_value("Half a thought")
    page.keyboard.press("Escape")
    home.reject(first.id)
    look_again(page)
    expect(page.get_by_text("settled elsewhere")).to_be_visible()
    page.keyboard.press("a")
    page.keyboard.press("j")
    showing(page, "Shard 2 is warm.")
    assert home.cores() == []


def test_approving_a_page_leaves_the_rest_pending(home, visit):
    home.propose([{"kind": "new_core", "content": f"Shard {n} is warm."} for n in range(52)])
    page = visit()
    answer(page, "A")
    showing(page, "Shard 50 is warm.")
    assert (len(home.cores()), home.status().pending) == (50, 2)


def test_a_conflict_is_settled(home, visit):
    in_conflict(home, "The limit is 100.", "The limit is 250.")
    page = visit("conflicts")
    page.get_by_role("button", name="Keep the older").click()
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert contents(home.cores()) == ["The limit is 100."]
