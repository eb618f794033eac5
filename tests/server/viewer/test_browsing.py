"""Reading memory in a real browser."""

import itertools
import math
from datetime import timedelta

import pytest
from browser import serving
from playwright.sync_api import Error, expect
from viewer_memories import contents, in_conflict, make_terminal, proposed
from viewer_steps import look_again, say_yes

from nightcap.base.times import now
from nightcap.memory.records import sleeps
from nightcap.server import tokens

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
PAGES = ("review", "night", "conflicts", "topics", "long", "near", "short", "briefs", "drafts", "search")


def open_page(page, place):
    page.locator(".page").evaluate("old => old.remove()")
    page.evaluate("place => { location.hash = `#/${place}` }", place)
    page.locator(".page").wait_for()


def test_a_new_home_says_what_to_do_on_every_page(visit):
    page = visit("nowhere")
    expect(page.get_by_text("No such page")).to_be_visible()
    for place in PAGES[:-1]:
        open_page(page, place)
        assert page.locator(".nothing").count() == page.locator("h1").count() == 1, place


def test_text_stays_text_and_fits_a_phone_on_every_page(home, visit):
    text = f"{MARKUP} {'x' * 150}"
    for _ in range(2):
        entry = home.add(text, topic=MARKUP)
    home.intend(text, when=MARKUP)
    home.brief(text, promote=[MARKUP])
    (draft,) = home.sleep("none").drafts
    make_terminal(home, draft.operations[0])
    in_conflict(home, f"{text} 1", f"{text} 2")
    page = visit("nowhere", viewport={"width": 360, "height": 700})
    details = ("search?q=onerror", f"draft?id={draft.id}", f"record?id={entry.id}", f"record?id={home.cores()[0].id}")
    for place in (*PAGES[:-1], *details):
        open_page(page, place)
        shown = page.locator("main").inner_text()
        assert MARKUP in shown, place
        assert page.locator("main b, main img[src=x]").count() == 0, place
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, place


def test_a_character_that_reorders_text_is_spelt_out(home, visit):
    # The scanner refuses it at the door, so it is put in behind its back.
    home.workspace.ledger.update("entries", home.add("Plain.").id, content="left\u202eright")
    expect(visit("short").locator(".words")).to_have_text("left\\u{202e}right")


def test_the_browser_itself_refuses_markup(home, browser):
    with serving(home) as address, browser.new_page() as page:
        page.goto(address)
        with pytest.raises(Error, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>bold</b>'")


def test_the_token_is_asked_for_kept_and_dropped(home, visit):
    home.remember("Lint runs first.")
    page = visit("long", token="right-tökén")
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_have_text("That token was not accepted.")
    page.get_by_label("Token").fill("right-tökén")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Lint runs first.")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Lint runs first.")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0 and not any("right" in address for address in addresses)
    page.get_by_role("button", name="Lock").click()
    page.get_by_label("Token").fill("right-tökén")
    page.get_by_label("Remember").check()
    page.get_by_role("button", name="Unlock").click()
    expect(page.get_by_text("Lint runs first.")).to_be_visible()
    tomorrow = page.context.new_page()
    tomorrow.goto(page.url)
    expect(tomorrow.get_by_text("Lint runs first.")).to_be_visible()


def unlocked(page, token, remember=False):
    page.get_by_label("Token").fill(token)
    page.get_by_label("Remember").set_checked(remember)
    page.get_by_role("button", name="Unlock").click()
    expect(page.get_by_role("heading", name="Long-term")).to_be_visible()
    return page


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def test_lock_reaches_every_tab_and_an_old_token_does_not_erase_a_new_one(home, visit):
    old_token = tokens.generate(home.home)
    old = unlocked(visit("long"), old_token)
    new_token = tokens.generate(home.home)
    new = unlocked(another_tab(old), new_token, remember=True)
    with old.expect_response(lambda response: response.ok and "overview" in response.url):
        look_again(old)
    assert new.evaluate("localStorage.getItem('nightcap.token')") == new_token
    new.get_by_role("button", name="Lock").click()
    unlocked(old, new_token)
    unlocked(new, new_token)
    new.get_by_role("button", name="Lock").click()
    expect(old.get_by_text("Nightcap is locked")).to_be_visible()


# The left edge of each character of an element's text.
EDGES = """code => [...code.textContent].map((_, place) => {
    const range = new Range();
    range.setStart(code.firstChild, place);
    range.setEnd(code.firstChild, place + 1);
    return range.getBoundingClientRect().left;
})"""


def test_code_is_monospaced_and_runs_left_to_right(home, visit):
    home.add("Put `max connections` in config/app.yaml (not .env), and/or pass --force, e.g. at 10.30.")
    home.add("להריץ ./deploy.sh --env=prod; ואז לערוך את /etc/app.yaml או `a -> b`.")
    code = visit("short").locator(".words code")
    right_to_left = ["./deploy.sh --env=prod;", "/etc/app.yaml", "`a -> b`"]
    expect(code).to_have_text([*right_to_left, "`max connections`", "config/app.yaml", ".env", "--force"])
    for each in code.all():
        steps = [right - left for left, right in itertools.pairwise(each.evaluate(EDGES))]
        assert min(steps) > 0 and max(steps) - min(steps) < 0.1


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    page = visit(color_scheme="dark")
    dark, light = "rgb(20, 21, 31)", "rgb(247, 244, 238)"
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


def test_a_long_list_is_paged_and_filtered(home, visit):
    with home.workspace.ledger.transaction():
        home.add("I prefer tabs.", scope="user")
        for n in range(60):
            home.add(f"Shard {n} is warm.")
    page = visit("short")
    expect(page.locator(".row")).to_have_count(50)
    page.locator(".row").nth(40).scroll_into_view_if_needed()
    depth = page.evaluate("scrollY")
    page.locator(".row").nth(40).click()
    expect(page.locator(".story")).to_be_visible()
    page.go_back()
    expect(page.locator(".row")).to_have_count(50)
    assert page.evaluate("scrollY") == depth > 0
    page.keyboard.press("]")
    expect(page.locator(".row")).to_have_count(11)
    page.get_by_label("Scope").select_option("user")
    expect(page.locator(".row .words")).to_have_text(["I prefer tabs."])
    page.get_by_label("Scope").select_option(label="Every scope")
    expect(page.locator(".row")).to_have_count(50)


def test_search_leads_to_a_core_with_its_evidence_and_history(home, visit):
    core = home.correct(home.remember("Cache TTL is 60 s.").id, "Cache TTL is 300 s.")
    reworded = "Cache TTL is 300 s everywhere."
    home.approve(proposed(home, "It is 300 s everywhere.", "attach", target_id=core.id, restated=reworded).id)
    page = visit()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("cache ttl\n")
    expect(page.locator(".row .words")).to_have_text([reworded])
    page.keyboard.press("j")
    page.keyboard.press("Enter")

    def part(title):
        return page.locator("section", has=page.get_by_role("heading", name=title))

    expect(part("Evidence").locator(".words")).to_have_text(["It is 300 s everywhere.", "Cache TTL is 300 s."])
    expect(part("Rewordings").locator("ins")).to_have_text("everywhere")
    expect(part("What it outdates").locator(".words")).to_have_text("Cache TTL is 60 s.")
    part("History").get_by_role("button", name="Undo").first.click()
    say_yes(page)
    expect(page.locator(".statement")).to_have_text("Cache TTL is 300 s.")
    assert contents(home.cores()) == ["Cache TTL is 300 s."]


def test_search_is_narrowed_and_a_hit_says_its_age(home, visit):
    home.add("The cache is warm.")
    home.add("The cache lives 60 s.", topic="cache", observed_at=now() - timedelta(days=40))
    page = visit("search?q=cache")
    expect(page.locator(".row")).to_have_count(2)
    page.get_by_label("Until").fill(str((now() - timedelta(days=20)).date()))
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".row .words")).to_have_text(["The cache lives 60 s."])
    expect(page.locator(".row .facts")).to_contain_text("40 days oldunreviewed")


def test_the_report_says_why_a_note_was_left_and_when_a_sleep_failed(home, visit):
    for text in ("Lint runs first.", "Lint runs first!", "Opening the folder now."):
        home.add(text)
    (left,) = (decision for decision in home.sleep("none").decisions if decision.outcome == "left")
    sleeps.finish(
        home.workspace.ledger,
        sleeps.begin(home.workspace.ledger, "unavailable"),
        "failed",
        {},
        "The model is not on disk.",
    )
    page = visit()
    expect(page.locator(".heading")).to_contain_text("The last sleep failed.")
    page.keyboard.press("2")
    expect(page.get_by_text("This sleep failed. The model is not on disk.")).to_be_visible()
    page.get_by_role("link", name="Earlier").click()
    page.get_by_role("link", name="1 left").click()
    notes = page.locator("section", has_text="What became of each note")
    expect(notes.locator(".words")).to_have_text(["Opening the folder now."])
    expect(notes.locator(".reason")).to_have_text(left.reason)


def test_the_report_shows_the_core_that_absorbed_a_note(home, script, visit):
    core, note = home.remember("Lint runs before the tests."), home.add("Before the tests, lint runs.")
    script.opinion.relate("same", core.content, note.content)
    home.sleep()
    expect(visit("night").locator(".row", has_text="absorbed")).to_contain_text(f"Evidence for: {core.content}")


def test_the_topic_picture_keeps_topics_apart_and_leads_to_records(home, visit):
    with home.workspace.ledger.transaction():
        topics = {home.add(f"Note {n} of {t}.", topic=f"topic {t}").id: t for t in range(12) for n in range(t + 1)}
        edges = [(first, second, 0.5) for first, second in itertools.pairwise(topics)]
        sleeps.save_graph(home.workspace.ledger, topics, edges)
    page = visit("topics")
    expect(page.locator(".graph .node")).to_have_count(len(topics))
    expect(page.locator(".graph .edge")).to_have_count(len(edges))
    discs = page.locator(".ground").evaluate_all("all => all.map(c => [c.cx, c.cy, c.r].map(n => n.baseVal.value))")
    assert len(discs) == 12
    assert all(math.dist(a[:2], b[:2]) > a[2] + b[2] for a, b in itertools.combinations(discs, 2))
    lone = page.get_by_role("group", name="topic 0", exact=True)
    lone.focus()
    expect(page.locator(".members .words")).to_have_text(["Note 0 of 0."])
    page.set_viewport_size({"width": 360, "height": 200})
    page.get_by_role("group", name="topic 11").dispatch_event("click")
    expect(page.locator(".members h2")).to_be_in_viewport()
    lone.locator(".node").click()
    expect(page.locator(".statement")).to_have_text("Note 0 of 0.")


def test_a_server_that_is_gone_is_reported_and_tried_again(home, visit):
    home.remember("Lint runs first.")
    page = visit()
    page.route("**/viewer/api/**", lambda route: route.abort())
    page.keyboard.press("5")
    expect(page.get_by_role("alert")).to_contain_text("Nightcap is not answering")
    page.unroute("**/viewer/api/**")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("Lint runs first.")).to_be_visible()
