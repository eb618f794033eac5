import pytest

from nightcap.memory.review import rewording

INVERTED = [
    ("Never deploy on Friday without approval.", "Deploy on Friday without approval."),
    ("Never deploy without approval.", "Never deploy with approval."),
    ("Never push to main and never skip CI.", "Push to main and never skip CI."),
    ("Never push to main and never skip CI.", "Never push to main and skip CI."),
    ("Never push to main; push to dev.", "Push to main; never push to dev."),
    ("Do not use npm; use pnpm.", "Use npm; do not use pnpm."),
    ("Use pnpm, not npm.", "Use npm, not pnpm."),
    ("Force pushes are fine.", "Force pushes are forbidden."),
    ("The flag is on.", "The flag isn’t on."),
    ("Commit with --no-verify.", "Commit with --verify."),
    ("Wir nutzen npm.", "Wir nutzen npm nicht."),
    ("使用缓存。", "不要使用缓存。"),
    ("Require node >= 18.", "Require node <= 18."),
    ("Require node>=18 and npm<9.", "Require node<=18 and npm>9."),
    ("Require node ≥ 18.", "Require node at most 18."),
    ("Retry if status == 503.", "Retry if status != 503."),
]
FAITHFUL = [
    ("Use pnpm; do not use npm.", "Use pnpm."),
    ("I did not sleep well, but the cache TTL is 60 s.", "The cache TTL is 60 s."),
    ("Never push to main. Never skip CI.", "Never push to main or skip CI."),
    ("Never push to main. Lint runs first.", "Lint runs first, and never push to main."),
    ("Never deploy on Friday.", "On Friday, do not deploy."),
    ("Never commit keys, tokens or passwords.", "Don't commit passwords, keys and tokens."),
    ("No tests run on Friday.", "Tests don't run on Friday."),
    ("Never use npm.", "npm is not allowed."),
    ("Require node >= 18.", "Require node at least 18."),
]


@pytest.mark.parametrize(("one", "other"), INVERTED)
def test_a_shared_term_that_changes_sides_is_an_inversion(one, other):
    assert rewording.inverts(one, other) and rewording.inverts(other, one)
    assert rewording.objection(one, other) == "turn its meaning round"


@pytest.mark.parametrize(("one", "other"), FAITHFUL)
def test_dropping_merging_or_moving_a_clause_is_none(one, other):
    assert not rewording.inverts(one, other) and not rewording.inverts(other, one)
