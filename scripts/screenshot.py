"""Make docs/viewer.png from two real sleeps on the sample notes. It needs the small preset and Chromium."""

import sys
import tempfile
from datetime import datetime
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser import chromium, serving

from nightcap.api import Nightcap, sample

PICTURE = Path(__file__).parents[1] / "docs" / "viewer.png"


def second_morning(home):
    sample.write_day(home, 0)
    home.sleep("small")
    home.approve("all")
    sample.write_day(home, 1)
    home.sleep("small")


def photograph(home):
    shown = max(home.show(), key=lambda case: case.operation.kind == "supersede").operation
    with serving(home) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1180, "height": 720}, device_scale_factor=1.25, color_scheme="dark")
        page.clock.set_fixed_time(datetime.now().replace(hour=8))
        page.goto(f"{address}#/review?id={shown.id}")
        page.locator(".case").wait_for()
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Nightcap(folder) as opened:
        second_morning(opened)
        photograph(opened)
