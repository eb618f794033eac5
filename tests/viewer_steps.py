"""What several browser tests do."""

from contextlib import contextmanager

from playwright.sync_api import expect
from viewer_memories import proposed


def showing(page, text):
    expect(page.locator(".statement")).to_have_text(text)


def finished(page):
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()


def say_yes(page):
    expect(page.get_by_role("dialog").get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")


def answer(page, key):
    page.keyboard.press(key)
    say_yes(page)


def look_again(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def shards(home, many):
    return [proposed(home, f"Shard {n} is warm.") for n in range(many)]


def statuses(home, operations):
    return [home.show(operation.id)[0].operation.status for operation in operations]


@contextmanager
def slow(page, path):
    """The server is not asked for this until the block ends."""
    held, holding = [], True
    page.route(f"**/viewer/api/{path}*", lambda route: held.append(route) if holding else route.continue_())
    yield
    while not held:
        page.wait_for_timeout(20)
    holding = False
    for route in held:
        route.continue_()
