"""Review in a real browser, by keyboard."""

from playwright.sync_api import expect
from viewer_memories import contents, in_conflict, proposed
from viewer_steps import answer, finished, look_again, say_yes, showing

from nightcap.api import ModelError, loading


def test_a_morning_by_keyboard(home, visit):
    old = home.remember("Seat holds last 10 minutes.")
    proposed(home, "Seat holds last 15 minutes.", "supersede", target_id=old.id, rationale=f"Core {old.id[:8]} is old.")
    junk, _ = proposed(home, "Thanks, that works."), proposed(home, "Tickets are PDFs.")
    page = visit()
    expect(page.locator("del")).to_have_text("10")
    expect(page.locator(".losses li")).to_have_text("10")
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
    page.reload()
    finished(page)
    answer(page, "u")
    showing(page, "Tickets are PDFs.")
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
    expect(page.get_by_label("Critique")).to_be_focused()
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


def test_a_first_attempt_is_edited(home, visit):
    old = home.remember("The voucher lifetime is 12 months.")
    proposed(home, "Lint runs first.")
    notes = [home.add(text).id for text in ("Gift cards last ages.", "The printer jams.")]
    home.propose([{"kind": "new_core", "content": "Gift cards last ages.", "source_ids": notes}])
    page = visit()
    page.keyboard.press("j")
    page.keyboard.press("e")
    page.get_by_label("Words", exact=True).fill("The voucher lifetime is 24 months.")
    page.get_by_label("Kind", exact=True).select_option("supersede")
    page.get_by_label("Words", exact=True).press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Choose the core")
    page.get_by_label("Find the target core").fill("voucher lifetime")
    page.keyboard.press("Enter")
    page.get_by_label(old.content).check()
    page.get_by_label("The printer jams.").uncheck()
    page.get_by_role("button", name="Approve as edited").click()
    showing(page, "Lint runs first.")
    assert contents(home.cores()) == ["The voucher lifetime is 24 months."]
    assert home.cores()[0].source_ids == (notes[0],)


def test_a_field_with_code_among_right_to_left_words_keeps_the_ends_of_a_path(home, visit):
    proposed(home, "קרא את הקובץ")
    page = visit()
    page.keyboard.press("e")
    box = page.get_by_label("Words", exact=True)
    expect(box).to_have_css("direction", "rtl")
    page.keyboard.insert_text(" /etc/app.yaml היום")
    expect(box).to_have_css("direction", "ltr")
    expect(page.locator(".reading .words")).to_have_css("direction", "rtl")
    expect(page.locator(".reading code")).to_have_text("/etc/app.yaml")
    page.keyboard.press("Enter")
    finished(page)
    assert contents(home.cores()) == ["קרא את הקובץ /etc/app.yaml היום"]


def test_a_harmful_rewording_needs_a_choice(home, visit):
    for rule in ("deploy on Fridays", "squash merge commits"):
        core = home.remember(f"Never {rule}.")
        proposed(home, f"We talked about whether to {rule}.", "attach", target_id=core.id, restated=f"Always {rule}.")
    page = visit()
    expect(page.locator(".warning").last).to_have_text("The rewording would turn its meaning round.")
    page.keyboard.press("a")
    expect(page.locator("#refusal")).to_contain_text("needs a choice")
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
    home.reject(home.show()[7].operation.id)
    answer(page, "A")
    showing(page, "Shard 50 is warm.")
    expect(page.get_by_role("status")).to_contain_text("49 operations approved. 1 skipped.")
    assert (len(home.cores()), home.status().pending) == (49, 2)
    answer(page, "u")
    showing(page, "Shard 0 is warm.")
    assert (home.cores(), home.status().pending) == ([], 51)


def test_verdicts_elsewhere_on_an_earlier_page_do_not_settle_this_one(home, visit):
    draft = home.propose([{"kind": "new_core", "content": f"Shard {n} is warm."} for n in range(55)])
    page = visit("review?page=2")
    home.approve(*(operation.id for operation in draft.operations[:3]))
    look_again(page)
    expect(page.locator(".heading")).to_contain_text("52 operations")
    expect(page.locator(".waiting")).to_have_count(50)
    showing(page, "Shard 50 is warm.")


def test_the_queue_is_narrowed_and_the_safe_ones_approved(home, visit):
    core = home.remember("Backups run at night and are kept for 35 days.")
    proposed(home, "Backups run at night.", "supersede", target_id=core.id, confidence=0.99)
    proposed(home, "Lint runs first.", confidence=0.9)
    proposed(home, "Tags are signed on port 99.", note="Tags are signed.", confidence=0.85)
    page = visit()
    expect(page.locator(".cautions")).to_have_text(["drops 1", "", "1 warning"])
    page.keyboard.press("A")
    listed = page.get_by_role("dialog").get_by_role("listitem")
    expect(listed).to_contain_text(["Drops: and are kept for 35 days", "85% sure", "Lint runs first."])
    page.keyboard.press("Escape")
    page.get_by_label("Order").select_option("least_sure")
    showing(page, "Tags are signed on port 99.")
    page.get_by_label("Warnings").select_option("unwarned")
    expect(page.locator(".waiting .words")).to_have_text(["Lint runs first.", "Backups run at night."])
    page.get_by_role("button", name="Approve the safe ones").click()
    expect(page.get_by_role("dialog").locator(".words")).to_have_text(["Lint runs first."])
    say_yes(page)
    expect(page.locator(".heading")).to_contain_text("1 of 2 operations")
    assert contents(home.cores()) == [core.content, "Lint runs first."]


def test_a_conflict_is_settled(home, visit):
    in_conflict(home, "The limit is 100.", "The limit is 250.")
    page = visit("conflicts")
    page.get_by_role("button", name="Keep the older").click()
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert contents(home.cores()) == ["The limit is 100."]
