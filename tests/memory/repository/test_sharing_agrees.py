"""Three clones change memory at once and sync in a random order. SHARING_RUNS sets how many times."""

import os
import random

import pytest

FACTS = ("cache", "queue", "mailer")


class Run:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.said = set()
        self.ended = set()
        """The words that somebody replaced, retired or purged on purpose."""

    def words(self, fact):
        # Few values, so that two people often say the same, and go back to what was said before.
        words = f"The {fact} waits {self.random.choice((10, 20, 30, 40))} seconds."
        self.said.add(words)
        return words

    def remember(self, member):
        member.home.remember(self.words(self.random.choice(FACTS)))

    def some_core(self, member):
        found = member.home.cores()
        return self.random.choice(found) if found else None

    def correct(self, member):
        core = self.some_core(member)
        before = set(self.said)
        words = core and self.words(core.content.split()[1])
        if core and words != core.content:
            self.ended.add(core.content)
            member.home.correct(core.id, words)
        else:
            self.said = before

    def retire(self, member):
        core = self.some_core(member)
        if core:
            self.ended.add(core.content)
            member.home.retire(core.id)

    def forget(self, member):
        core = self.some_core(member)
        if core:
            self.ended.add(core.content)
            member.home.forget(core.id)

    def settle(self, member):
        for conflict in member.home.conflicts()[:1]:
            keep = self.random.choice(("older", "newer"))
            self.ended.add((conflict.newer if keep == "older" else conflict.older).content)
            member.home.resolve(conflict.id, keep)

    def approve_one(self, member):
        pending = member.pending()
        if pending:
            member.home.approve(self.random.choice(pending).id)

    def exchange(self, member):
        member.exchange()

    def receive(self, member):
        member.receive()

    def step(self, member):
        changes = (self.remember, self.correct, self.retire, self.forget, self.settle)
        syncs = (self.approve_one, self.exchange, self.receive)
        self.random.choices([*changes, *syncs], (2, 5, 1, 1, 2, 5, 1, 4))[0](member)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHARING_RUNS", "2"))))
def test_three_clones_come_to_agree_and_lose_nothing(team, seed):
    run = Run(seed)
    members = [team.join() for _ in range(3)]
    for fact in FACTS:
        members[0].home.remember(run.words(fact))
    members[0].send()
    for member in members[1:]:
        member.accept()
    for _ in range(40):
        run.step(run.random.choice(members))
    for _ in range(6):
        for member in run.random.sample(members, 3):
            member.receive()
            member.home.approve("all")
        if all(not member.pending() and member.files() == members[0].files() for member in members):
            break
    else:
        pytest.fail("they go on writing to each other")
    newcomer = team.join()
    for member in (*members, newcomer):
        member.accept()
    for member in (*members, newcomer):
        assert (member.knows(), member.files()) == (members[0].knows(), members[0].files())
    assert run.said - run.ended <= set(newcomer.knows())
