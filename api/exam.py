"""Whether a model can write at all. The sleep's checks hide one that cannot, by falling back on the note's words."""

from ..base.errors import ModelError
from ..base.progress import Progress
from .nightcap import Nightcap

# Each note needs rewriting, and any right statement holds the words beside it.
NOTES = (
    ("Ugh, lost an hour on this one. Turns out the invoice export only works with LANG=C set. Moving on.", "LANG=C"),
    ("So I asked around and checked again today, and yes, the rota is published every Thursday.", "Thursday"),
    ("ok finally figured it out lol, the label printer needs firmware 7.1 or it jams", "7.1"),
    ("Spent the morning reading old tickets. Good to know: parking permits are valid for 18 months.", "18 months"),
    ("Heads up, just heard from the team that the newsletter is sent with Listmonk, in case anyone asks.", "Listmonk"),
    ("Tried a few things, none helped. In the end I learnt that the tile server listens on port 8731.", "8731"),
)
PASS_MARK = 2


def sit(scratch: Nightcap, name: str, progress: Progress) -> None:
    """Raises ModelError unless enough of the model's own statements come through a sleep in this empty home."""
    for note, _ in NOTES:
        scratch.add(note, scope="global")
    scratch.sleep(progress=progress)
    written = [case.operation.content for case in scratch.show() if case.operation.worded_by == "model"]
    right = sum(any(words in statement for statement in written) for _, words in NOTES)
    if right < PASS_MARK:
        raise ModelError(
            f"{name} failed the exam: it wrote a usable statement for {right} of {len(NOTES)} notes, and {PASS_MARK} "
            "are needed. The settings are unchanged; choose an instruction-tuned model, or `--model small`."
        )
