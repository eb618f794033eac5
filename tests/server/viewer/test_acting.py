"""Acting on what the viewer shows, in a real browser."""

from playwright.sync_api import expect
from viewer_memories import contents, proposed
from viewer_steps import say_yes, showing

from nightcap.memory.repository import citations
from nightcap.memory.repository.citations import Citation


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_core_is_corrected_pinned_moved_retired_and_forgotten(home, visit):
    page = visit(f"record?id={home.remember('Cache TTL is 60 s.').id}")
    click(page, "Correct")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("already says that")
    page.get_by_label("What is true now").fill("Cache TTL is 300 s.")
    page.keyboard.press("Enter")
    showing(page, "Cache TTL is 300 s.")
    click(page, "Pin")
    expect(page.locator(".story")).to_contain_text("pinned")
    click(page, "Move")
    page.get_by_label("Scope").select_option("user")
    page.get_by_label("Only for these files").fill("src/**")
    page.keyboard.press("Enter")
    expect(page.locator(".story")).to_contain_text("user (src/**)")
    (core,) = home.cores()
    assert (core.content, core.pinned, core.scope, core.paths) == ("Cache TTL is 300 s.", True, "user", "src/**")
    click(page, "Retire")
    page.get_by_label("Reason").fill("The cache is gone.")
    page.keyboard.press("Enter")
    expect(page.locator(".story .badge").first).to_have_text("retired")
    expect(page.get_by_text("The cache is gone.")).to_be_visible()
    click(page, "Forget")
    say_yes(page)
    expect(page.get_by_role("status")).to_have_text("Forgotten.")
    assert core.id not in [each.id for each in home.cores(history=True)]


def test_a_note_is_added_and_kept_and_an_intent_completed(home, visit):
    home.intend("Renew the domain.")
    page = visit("short")
    click(page, "Add a note")
    page.keyboard.type("Lint runs first.\n")
    click(page, "Keep")
    expect(page.get_by_text("Nothing here")).to_be_visible()
    page.keyboard.press("6")
    click(page, "Complete")
    expect(page.get_by_role("status")).to_have_text("Completed.")
    assert (contents(home.cores()), home.intents()) == (["Lint runs first."], [])


def test_a_core_shows_what_the_repository_says_of_it_and_where_it_was_noted(home, visit):
    core = home.remember("Deploy with scripts/deploy.sh.")
    gone = Citation(
        literal="scripts/deploy.sh", kind="path", path="scripts/deploy.sh", commit_id="c" * 40, doubt="Gone."
    )
    citations.save(home.workspace.ledger, core, [gone], gone.commit_id)
    home.workspace.ledger.update("entries", core.source_ids[0], branch="main", commit_id=gone.commit_id)
    page = visit("long")
    page.get_by_text("doubtful").click()
    expect(page.locator("section", has_text="In the repository").locator(".warning")).to_have_text("Gone.")
    expect(page.locator(".story")).to_contain_text("noted on main, at commit cccccccc")


def test_a_brief_is_forgotten(home, visit):
    home.brief("Talked about the merger.")
    page = visit("briefs")
    click(page, "Forget")
    say_yes(page)
    expect(page.get_by_text("No briefs")).to_be_visible()
    assert home.briefs(history=True) == []


def test_an_undo_that_must_wait_leads_to_the_operation_in_its_way(home, visit):
    first = home.approve(proposed(home, "Cache TTL is 60 s.").id).decided[0]
    later = home.correct(first.core_id, "Cache TTL is 300 s.")
    page = visit()
    for _ in range(2):
        page.keyboard.press("Escape")
        page.keyboard.press("u")
        say_yes(page)
        expect(page.get_by_role("alert")).to_contain_text(f"depend on {first.id[:8]}")
    page.get_by_role("link", name=later.operation_id[:8]).click()
    showing(page, later.content)
    click(page, "Undo")
    expect(page.get_by_role("dialog").locator("section", has_text="Comes back")).to_contain_text("60 s")
    say_yes(page)
    expect(page.locator(".case")).to_contain_text("undone")
    assert contents(home.cores()) == ["Cache TTL is 60 s."]


def test_a_withdrawal_is_announced_until_it_is_dismissed(home, visit):
    core = home.remember("Cache TTL is 60 s.")
    proposed(home, "It is still 60 s.", "attach", target_id=core.id)
    home.retire(core.id)
    home.redraft("none")
    page = visit()
    expect(page.locator(".withdrawn .words")).to_have_text("It is still 60 s.")
    expect(page.locator(".withdrawn")).to_contain_text(home.drafts("all")[0].operations[0].note)
    click(page, "Dismiss")
    page.reload()
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    expect(page.locator(".withdrawn")).to_have_count(0)
