"""Generated requests, and many clients at once. Both are short shares of what docs/serving.md reports."""

import json
import os
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from nightcap.api import InvalidInput, NotFound, Refused
from nightcap.server.access import Access
from nightcap.server.jobs.background import Background
from nightcap.server.seren import bodies, draft_rows, posting, verdicts

THOROUGH = os.environ.get("FUZZ_EXAMPLES")
EXAMPLES = THOROUGH or "8"


def test_schemathesis_finds_no_server_error(start, home, tmp_path, caplog):
    web = start("t")
    entry, cores = home.add("Lint runs first."), [home.remember(f"Shard {n} is warm.").id for n in range(9)]
    # Generated ids name nothing, so real ones are mixed in to get past each 404.
    known = {
        "drafts": [home.propose([{"kind": "attach", "source_ids": [entry.id], "target_id": cores[0]}] * 2).id],
        "short": [home.add(f"Note {n}.", verbatim=True).id for n in range(9)],
        "near": [home.intend(f"Tag build {n}.").id for n in range(9)],
        "brief": [home.brief("A day.").id],
        "long": cores[1:],
        "memory": [entry.id, cores[0]],
    }
    config = tmp_path / "schemathesis.toml"
    config.write_text(
        "".join(
            f"[dictionaries.{tier}]\nvalues = {json.dumps(ids)}\n[[operations]]\ninclude-path-regex = '^/{tier}/.id'\n"
            f'parameters = {{ "path.id" = {{ dictionary = "{tier}", probability = 0.8 }} }}\n'
            for tier, ids in known.items()
        )
    )
    command = [sys.executable, "-m", "schemathesis.cli", "--config-file", config, "run", f"{web.base_url}/openapi.json"]
    options = ["--checks", "not_a_server_error,status_code_conformance,response_schema_conformance", "--seed", "1"]
    options += ["--phases", "coverage,fuzzing" if THOROUGH else "fuzzing", "--max-examples", EXAMPLES]
    options += ["--header", "Authorization: Bearer t", "--request-timeout", "120", "--suppress-health-check", "all"]
    ran = subprocess.run(command + options, capture_output=True, encoding="utf-8", errors="replace", check=False)
    print(ran.stdout)
    assert ran.returncode == 0, ran.stderr
    assert "bug in Nightcap" not in caplog.text
    assert any(found.source != "user" for found in home.entries(scope="all")), "no generated write got through"


def test_random_drafts_and_reviews_end_well_or_in_a_refusal(home):
    """A schema cannot say which ids and indexes fit together, so schemathesis seldom gets this far."""
    chance, access, approvals = random.Random(5), Access(home, Background(home)), 0

    def some(**choices):
        return {name: chance.choice(values) for name, values in choices.items() if chance.random() < 0.25}

    for turn in range(int(EXAMPLES) * 10):
        entries = [[home.add(f"Worker {turn} has {n} threads.").id] for n in range(2)] + [[]]
        cores = [home.remember(f"Queue {turn // 3} is durable.").id, *(core.id for core in home.cores()[-2:])]
        texts, kinds = (
            [f"Queue {turn // 3} is durable, always.", "Other."],
            ["attach", "supersede", "retell", "verbatim"],
        )
        operations = [
            {"kind": kind, "content": chance.choice(texts), "source_short_ids": chance.choice(entries)}
            | (
                {"target_op": 0}
                if kind == "attach" and chance.random() < 0.4
                else {"target_core_id": chance.choice(cores)}
            )
            | some(restated_content=texts, redraft_of=[0, 1, 7], left_short_ids=entries)
            for kind in ("new_core", chance.choice(kinds), chance.choice(kinds))
        ]
        edits = {"edited_kind": [*kinds, "new_core"], "edited_target_core_id": cores, "edited_content": texts}
        edits |= {"edited_source_short_ids": entries, "edited_restated_content": texts, "restate": [True, False]}
        with suppress(InvalidInput, NotFound, Refused):
            body = bodies.Draft(operations=operations, terminal=turn % 4 > 0, cluster_id="c", attempt=turn + 1)
            draft = posting.submit(access, body)
            for index in range(3):
                verdict = chance.choice(["approve", "approve", "deny"])
                with suppress(InvalidInput, Refused):
                    decision = bodies.Decision(op=index, verdict=verdict, critique="No.", **some(**edits))
                    approvals += "long_term_id" in verdicts.decide(access, draft.id, [decision], None)["results"][0]
            json.dumps(draft_rows.for_review(access, draft.id))
            posting.close(access, draft.id)
    assert approvals > int(EXAMPLES) * 4


def test_sixteen_clients_lose_no_write():
    script = Path(__file__).parents[2] / "scripts" / "load_server.py"
    ran = subprocess.run([sys.executable, script, "--requests", "12"], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    counts = json.loads(ran.stdout)
    assert (counts["requests"], counts["lost"], counts["failed"]) == (192, 0, 0) and counts["writes"] > 140
