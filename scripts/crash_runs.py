"""Kill -9 at seeded points in each kind of work that writes, and check what is left.

Usage: python scripts/crash_runs.py [--points 240] [--seed 1] [--no-clock] [--only JOB].
POSIX only; the models are scripted.

A point is the nth SQL statement or file operation. Every other one is a moment on the clock instead, which
can fall inside a commit or inside Chroma. One in four is next to the replacing of a file, where the ledger and the
file are most likely to disagree.
"""

import argparse
import json
import math
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import checkouts
from forked import Child, rehearsal, use_scripted_models
from home_checks import assert_sound, files_holding

from nightcap.api import Nightcap
from nightcap.memory.backup import backups, restore
from nightcap.memory.store import migrations
from nightcap.memory.store.ledger import FILE_NAME, Damaged

FORMAT_1 = Path(__file__).parents[1] / "tests" / "memory" / "format_1" / "ledger.db"
RULES = "# Rules\n\n- Use pnpm in the web app.\n- The cache lives 60 s.\n- Never push to main.\n"
MARK = "quokka7731"
NOTES = [f"Shard s{number} needs fixture set f{number}." for number in range(12)]
FILE_EVENTS = ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir")


def prepare(place):
    """The home that every run starts from."""
    with Nightcap(place / "home") as home:
        home.remember(f"The vault opens with {MARK}.")
        cores = [home.promote(home.add(f"Queue q{number} keeps 60 jobs.").id) for number in range(4)]
        home.backup(place / "earlier.sqlite3")
        kinds = ["supersede", "supersede", "attach", "attach", "new_core", "verbatim"]
        operations = []
        for number, kind in enumerate(kinds):
            entry = home.add(f"Queue q{number} keeps {60 if kind == 'attach' else 300} jobs now.")
            target = {"target_id": cores[number].id} if number < len(cores) else {}
            operations.append({"kind": kind, "content": entry.content, "source_ids": [entry.id], **target})
        home.propose(operations)
        for number in range(4):
            home.add(f"Worker w{number} restarts at hour {number}.")
        home.complete(home.intend("Renew the certificate.").id)
        home.search("vault")
        home.backup()
    lines = [json.dumps({"id": f"shard-{number}", "content": note}) for number, note in enumerate(NOTES)]
    (place / "notes.jsonl").write_text("\n".join(lines))
    checkouts.commit(checkouts.start(place / "checkout"), {"AGENTS.md": RULES})
    with Nightcap(place / "teammate", project=place / "checkout") as teammate:
        teammate.remember("Releases are cut on Tuesdays.")
        teammate.share()
    checkouts.commit(place / "checkout")


def state(home):
    """What a user would see, without ids and times."""
    cores, shop = home.cores(scope="all", history=True), home.home.with_name("shop")
    return {
        "cores": sorted([core.content, core.status, len(core.source_ids)] for core in cores),
        "entries": sorted(entry.content for entry in home.entries(scope="all")),
        "operations": sorted([op.content, op.status] for draft in home.drafts("all") for op in draft.operations),
        "file": (shop / "AGENTS.md").read_text(),
        "shared": sorted(path.read_text().splitlines()[-1] for path in shop.glob(".nightcap/cores/*.md")),
    }


# Each job can be run again after a crash, and acknowledges a write as a command would by exiting.


def importing(home, place, acknowledge):
    home.import_notes(place / "notes.jsonl")
    acknowledge("SELECT count(*) = 12 FROM entries WHERE id LIKE 'shard-%'")


def sleeping(home, place, acknowledge):
    acknowledge(f"SELECT 1 FROM sleeps WHERE status = 'done' AND id = '{home.sleep().sleep.id}'")


def approving(home, place, acknowledge):
    for case in home.show():
        home.approve(case.operation.id)
        acknowledge(f"SELECT 1 FROM operations WHERE status = 'approved' AND id = '{case.operation.id}'")


def purging(home, place, acknowledge):
    for core in (core for core in home.cores() if MARK in core.content):
        home.forget(core.id)
        acknowledge(f"SELECT count(*) = 0 FROM documents WHERE id = '{core.id}'")
    home.purge()
    acknowledge("SELECT count(*) FROM tombstones")


def migrating(home, place, acknowledge):
    """Opening the home, which a release wrote in format 1, has done it."""
    acknowledge(f"SELECT user_version = {migrations.FORMAT} FROM pragma_user_version")


def restoring(home, place, acknowledge):
    home.restore(place / "earlier.sqlite3")
    acknowledge("SELECT count(*) = 0 FROM drafts")


def recovering(home, place, acknowledge):
    """The ledger was emptied, and opening the home has set it aside, as the command does."""
    restoring(home, place, acknowledge)


def adopting(home, place, acknowledge):
    """Then memory changes, and the file with it."""
    home.adopt(place / "shop" / "AGENTS.md")
    acknowledge("SELECT count(*) = 1 FROM cores WHERE content = 'Never push to main.'")
    for core in home.cores(scope="project"):
        if "60 s" in core.content:
            home.correct(core.id, "The cache lives 300 s.")
            acknowledge("SELECT count(*) = 1 FROM cores WHERE content = 'The cache lives 300 s.'")
    home.remember("Invoices are numbered per year.", scope="project")
    acknowledge("SELECT count(*) = 1 FROM cores WHERE content = 'Invoices are numbered per year.'")


def sharing(home, place, acknowledge):
    """A teammate's core is queued and approved, and one of this home's is written and then corrected."""
    if not home.cores(scope="project"):
        home.remember("The cache lives 60 s.", scope="project")
    home.share()
    acknowledge("SELECT count(*) = 1 FROM operations WHERE content = 'Releases are cut on Tuesdays.'")
    for case in home.show():
        if "Releases" in case.operation.content:
            home.approve(case.operation.id)
    for core in home.cores(scope="project"):
        if "60 s" in core.content:
            home.correct(core.id, "The cache lives 300 s.")
    home.share()
    acknowledge("SELECT count(*) = 1 FROM cores WHERE content = 'The cache lives 300 s.'")


JOBS = (importing, sleeping, approving, purging, migrating, restoring, recovering, adopting, sharing)
ALL_OR_NOTHING = (importing, migrating, restoring)
IN_A_CHECKOUT = (adopting, sharing)


def opened(job, place):
    project = place / "shop" if job in IN_A_CHECKOUT else None
    if job is recovering:
        try:
            Nightcap(place / "run").close()
        except Damaged:
            restore.set_damaged_ledger_aside(place / "run", place / "earlier.sqlite3")
    return Nightcap(place / "run", project=project)


def work(send, job, place, fatal_step):
    steps, renames, connect = [0], [], sqlite3.connect

    def step(*_):
        steps[0] += 1
        if steps[0] == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **keywords):
        connection = connect(*arguments, **keywords)
        if arguments[0] != ":memory:":
            connection.set_trace_callback(step)
        return connection

    def heard(event, about):
        if event in FILE_EVENTS and str(place) in str(about[0]):
            step()
            if event == "os.rename":
                renames.append(steps[0])

    sqlite3.connect = traced
    sys.addaudithook(heard)
    with opened(job, place) as home:
        job(home, place, send)
    send([steps[0], renames])


def look(send, job, place):
    with opened(job, place) as home:
        send(state(home))


def check(send, job, place, acknowledged, before, after):
    with opened(job, place) as home:
        assert_sound(home)
        lost = [query for query in acknowledged if not home.workspace.ledger.value(query)]
        assert not lost, f"acknowledged and lost: {lost}"
        assert job not in ALL_OR_NOTHING or state(home) in (before, after), "half applied"
        job(home, place, lambda query: None)
        assert state(home) == after, "a second run did not end where an unbroken one does"
        assert_sound(home)
        wanted = "pnpm" if job is migrating else "Queue q3"
        assert wanted in home.search(wanted, scope="all")[0].record.content
        assert job is not purging or not files_holding(home.home, MARK)
        assert job is not migrating or any("before-migration" in path.name for path in backups.listed(home.home))
        for path in backups.listed(home.home):
            with closing(sqlite3.connect(path)) as backup:
                assert backup.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def afresh(job, place):
    for start, copy in (("home", "run"), ("checkout", "shop")):
        shutil.rmtree(place / copy, ignore_errors=True)
        shutil.copytree(place / start, place / copy)
    if job is migrating:
        shutil.rmtree(place / "run")
        (place / "run").mkdir()
        shutil.copy(FORMAT_1, place / "run" / FILE_NAME)
    elif job is recovering:
        (place / "run" / FILE_NAME).write_bytes(b"")


def rehearse(job, place):
    afresh(job, place)
    with opened(job, place) as home:
        job(home, place, lambda query: None)


def crash(job, place, points, chance, use_clock):
    """Gives how many kills landed, which a job that ends before its moment on the clock does not count as."""
    afresh(job, place)
    [before] = Child(look, job, place).finish()
    afresh(job, place)
    started = time.monotonic()
    steps, renames = Child(work, job, place, None).finish()[-1]
    seconds = time.monotonic() - started
    [after] = Child(look, job, place).finish()
    assert job is migrating or before != after
    landed = 0
    while landed < points:
        afresh(job, place)
        by_clock, share = use_clock and landed % 2, chance.random()
        fatal_step = 1 + int(share * steps)
        if renames and landed % 4 == 2:
            fatal_step = min(steps, chance.choice(renames) + chance.randrange(3))
        child = Child(work, job, place, None if by_clock else fatal_step)
        if by_clock:
            time.sleep(share * seconds)
            os.kill(child.pid, signal.SIGKILL)
        said = child.finish(may_be_killed=True)
        Child(check, job, place, [query for query in said if isinstance(query, str)], before, after).finish()
        landed += child.was_killed
        if by_clock and not child.was_killed:
            seconds *= share  # The job is quicker than when it was timed.
    print(f"{job.__name__}: {landed} kills over {steps} steps, nothing lost or applied twice", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=240)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-clock", action="store_true", help="only points that are the same on every run")
    parser.add_argument("--only", choices=[job.__name__ for job in JOBS], help="one job's share of the points")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        place = Path(folder).resolve()
        use_scripted_models(place)
        Child(lambda send: prepare(place)).finish()
        jobs = [job for job in JOBS if options.only in (None, job.__name__)]
        with rehearsal():
            for job in jobs:
                rehearse(job, place)
        for job in jobs:
            chance = random.Random(f"{options.seed} {job.__name__}")
            crash(job, place, math.ceil(options.points / len(JOBS)), chance, not options.no_clock)


if __name__ == "__main__":
    main()
