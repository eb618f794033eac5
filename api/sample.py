"""Two days of notes on a made-up project, for the demo and for the trial sleep of `init`."""

from datetime import timedelta

from ..base.times import now
from .nightcap import Nightcap

DAYS = (
    (
        ("Good morning, picking up the seat map work.", None),
        ("Seat holds expire after 10 minutes, and cover at most 8 seats.", "booking"),
        (
            "Lost an hour to the refund cases, which failed here and passed in CI. Reinstalled everything and cleared "
            "the cache, no change. Turns out the payment tests need TZ=UTC, because the refund cut-off is at midnight. "
            "All 212 are green again.",
            "tests",
        ),
        ("Running the test suite now.", "tests"),
        ("Tickets are rendered as PDF with WeasyPrint.", "tickets"),
        ("A held seat is released again after 10 minutes.", "booking"),
        ("The staging database is restored from backup every Monday.", "staging"),
    ),
    (
        ("10 was too short for checkout, made the holds 15", "booking"),
        ("Checked again today, WeasyPrint is what renders the ticket PDFs.", "tickets"),
        ("Gift vouchers expire after 24 months.", "vouchers"),
        ("On Windows the box office printer needs driver 4.2.", "printing"),
        ("Thanks, that fixed it!", None),
    ),
)
VERBATIM = "Footer on every ticket: No refunds within 24 hours of the performance."


def write_day(home: Nightcap, day: int) -> None:
    morning = now().astimezone() - timedelta(days=len(DAYS) - day)
    for minute, (content, topic) in enumerate(DAYS[day]):
        home.add(content, topic=topic, scope="global", observed_at=morning + timedelta(minutes=minute))
    if day == 0:
        home.add(VERBATIM, topic="tickets", scope="global", verbatim=True, observed_at=morning + timedelta(hours=1))
