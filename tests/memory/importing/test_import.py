import io
import json
import sys
from datetime import UTC, datetime

import pytest
from scanner_cases import TOKEN

from nightcap.api import importing
from nightcap.memory.importing import sources
from nightcap.memory.records import entries

WHEN = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
NOTE = "Zoë says “use pnpm”, for €5"
TABLE = f'content,topic,ts\n"{NOTE}",tools,2026-03-14T09:30Z\n'
OBJECT = json.dumps({"content": NOTE, "topic": "tools", "ts": WHEN.timestamp()}, ensure_ascii=False)


@pytest.fixture
def load(cli, home, tmp_path):
    def run(name, content, *options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        done = cli("import", name, *options)
        done.entries = entries.select(home.workspace.ledger, "1")
        return done

    return run


SAVED = {
    **{f"{name}.csv": TABLE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
    "crlf.csv": TABLE.replace("\n", "\r\n"),
    "cr.CSV": TABLE.replace("\n", "\r"),
    "excel.csv": f"sep=;\nNotes;;\n;;\nCreated At ;NOTE;Category;\n\n14.03.2026 09:30 UTC;{NOTE};tools;\n;;;\n",
    "two-columns.csv": f'Date,Time,Text,Tags\n3/14/2026,9:30 AM UTC,"{NOTE}",tools\n',
    "unicode.txt": f"Text\tSubject\tTimestamp\r\n{NOTE}\ttools\t{WHEN.timestamp() * 1000:.0f}\r\n".encode("utf-16"),
    "fenced.csv": f"```csv\n{TABLE}```\n",
    "lines.jsonl": f"\n{OBJECT}\r\n  \n",
    "array.jsonl": f"[\n{OBJECT},\n]",
    "wrapped.json": f'{{"about": {{"notes": 1}}, "Memories": [{OBJECT}], "count": 1}}',
    "indented.json": json.dumps(json.loads(OBJECT), indent=2).encode("utf-16"),
    "no-suffix": OBJECT,
    "decomposed.csv": TABLE.replace("ë", "e\u0308").replace(" ", "\u00a0"),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_note_however_it_was_saved(load, name):
    assert [(e.content, e.topic, e.observed_at) for e in load(name, SAVED[name]).entries] == [(NOTE, "tools", WHEN)]
    assert load("again.jsonl", OBJECT, "--json").json["known"] == 1


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("cp1252", "Ação não é válida"), ("cp1252", "It’s 5 °C, and the plan costs £5 a month."),
        ("cp1252", "Größe prüfen, café, niño"),
        ("cp1250", "Zażółć gęślą jaźń"), ("cp1250", "Příliš žluťoučký kůň"), ("cp1254", "Değişiklikleri gönder"),
        ("cp1251", "Используйте pnpm в веб-приложении."), ("cp932", "ウェブアプリではpnpmを使う。"),
    ],
)  # fmt: skip
def test_a_code_page_is_detected_and_named(load, page, text):
    done = load("notes.txt", text.encode(page))
    assert ([entry.content for entry in done.entries], page in done.err) == ([text], True)


def test_a_file_too_short_to_judge_is_read_with_a_warning_or_as_told(load):
    raw = "It’s 5 °C and £5".encode("cp1252")
    assert "--encoding names another" in load("notes.txt", raw, "--dry-run").err
    assert load("notes.txt", raw, "--encoding", "cp1252").entries[0].content == "It’s 5 °C and £5"


def test_a_named_encoding_is_obeyed(load):
    assert load("notes.txt", "Größe".encode("cp850"), "--encoding", "cp850").entries[0].content == "Größe"
    assert "no encoding called rot13" in load("notes.txt", "a", "--encoding", "rot13").err


def test_json_lines_keep_their_fields(load):
    first = {"id": 7, "content": "a\u2028b\x85c", "topic": None, "verbatim": True, "scope": "user", "paths": "*.py"}
    rows = [first, {"content": "Twice."}, {"content": "Twice."}]
    text = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    assert len(load("notes.jsonl", text).entries) == 3
    entry, *others = load("notes.jsonl", text).entries
    assert ({name: getattr(entry, name) for name in first}, len(others)) == (first | {"id": "7"}, 2)


GOOD = '{"content": "Fine."}\n'
MALFORMED = [
    ("a.jsonl", GOOD + '{"content": "cut"\n' + GOOD, "line 2: It is not valid JSON"),
    ("a.jsonl", GOOD + '{"topic": "a"}\n{"content": 5}\n', "line 2 (also at fault: line 3): It has no content"),
    ("a.jsonl", GOOD + '{"content": "a", "topic": {}}', "line 2: Its topic is not text"),
    ("a.jsonl", GOOD + '{"content": "a", "verbatim": "maybe"}', "line 2: Its verbatim mark"),
    ("a.jsonl", GOOD + '{"content": "a", "scope": "team"}', "line 2: The scope must be"),
    ("a.jsonl", GOOD + '{"content": "a", "ts": "1969-01-01"}', "line 2: 1969-01-01 cannot be"),
    ("a.jsonl", GOOD + '{"content": "\\ud800"}', "line 2: The note is not valid Unicode"),
    ("a.jsonl", GOOD + f'{{"content": "a", "ts": "{TOKEN}"}}', "line 2: The value is not a time"),
    ("a.jsonl", '{"id": "a", "content": "x"}\n{"id": "a", "content": "y"}', "line 2: The id a is already"),
    ("a.jsonl", GOOD + json.dumps({"content": "a" * 100_001}), "line 2: The note has 100,001 characters"),
    ("a.jsonl", GOOD + '{"a":' * 100_000, "line 2: It is nested"),
    ("a.json", '[\n"Fine.",\n{"content": "a", "b": ' + "[" * 40 + "]" * 40 + "}]", "line 3: It is nested"),
    ("a.json", '[\n"Fine.",\n', "line 1: The array that starts here is never closed"),
    ("a.csv", 'content,ts\n"two\nlines",2026-01-02\nb,01/02/2026\n', "line 4: The date 01/02/2026 can be read"),
    ("a.csv", "content,topic\na,b\nUse x, not y,b\n", "line 3: The header has 2 columns and this row has 3"),
    ("a.csv", "content,topic\na,b\nTotal: 1\n", "line 3: The header has 2 columns and this row has 1"),
    ("a.csv", 'content,topic\na,b\n"open,b\nc,d\n', "line 3: A quote is out of place"),
    ("a.csv", "a,b\nc,d\n", "line 1: No header"),
    ("a.csv", b"PK\x03\x04\x14\x00", "is not a text file"),
    ("a.txt", "Größe\nZoë\n".encode() + b"\xff", "line 3: It is not valid utf-8"),
    ("a.txt", "Don’t push to the main branch.\n".encode() * 30 + b"\xff", "line 31: It is not valid utf-8"),
    ("a.md", "Fine.\n\n" + ">" * 200 + " deep", "line 3: It is nested"),
    ("a.txt", "a\n" * 1_000_001, "over the limit of 1,000,000 lines"),
    ("a.md", "Fine.\n\n" + "a" * 200_000, "line 3: The note is over the limit"),
]


@pytest.mark.parametrize("case", range(len(MALFORMED)))
def test_a_malformed_row_is_named_and_nothing_is_imported(load, case):
    name, content, said = MALFORMED[case]
    done = load(name, content)
    assert (done.code, done.entries) == (1, [])
    assert said in done.err


@pytest.mark.parametrize(("order", "month"), [("day-first", 2), ("month-first", 1)])
def test_an_option_settles_an_ambiguous_date(load, order, month):
    assert load("a.csv", "note;date\na;01/02/2026\n", "--dates", order).entries[0].observed_at.month == month


def test_commas_and_quotes_that_are_only_text(load):
    assert load("a.csv", "Note\nUse x, not y\n").entries[0].content == "Use x, not y"
    assert load("a.tsv", 'note\ttopic\n"Done" means merged\tb\n').entries[1].content == '"Done" means merged'


def test_refused_rows_are_skipped_and_named_unless_strict(load):
    text = f"id,content\n1,Use {TOKEN}\n2,Fine.\n{TOKEN},Also fine.\n"
    strict, lenient = load("a.csv", text, "--strict"), load("a.csv", text, "--json")
    assert (strict.code, strict.entries, lenient.code, len(lenient.entries)) == (1, [], 0, 1)
    for done in (strict, lenient):
        assert "line 2: The scanner refused the note: credential at character 5" in done.err
        assert "line 4: The scanner refused the id" in done.err
        assert TOKEN[4:] not in done.out + done.err


def test_a_dry_run_shows_the_notes_and_writes_nothing(load, tmp_path):
    (tmp_path / ".git").mkdir()
    done = load("a.csv", TABLE, "--dry-run")
    assert (done.entries, list((tmp_path / ".git").iterdir())) == ([], [])
    assert f"a.csv:2\ttools\t{NOTE}" in done.out


@pytest.mark.parametrize("text", [TABLE, OBJECT, f"# tools\n\n- {NOTE}\n"])
def test_stdin_is_told_by_its_content(cli, home, monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
    assert cli("import", "-").code == 0
    assert [(entry.content, entry.topic) for entry in entries.select(home.workspace.ledger, "1")] == [(NOTE, "tools")]


def test_a_folder_is_all_or_nothing_and_skips_what_is_no_note(cli, home, tmp_path):
    files = {"a.md": "One.", "b/c.txt": "Two.", ".git/d.txt": "No.", "LICENSE.txt": "No.", "e.py": "no", "z.json": "{"}
    for name, text in files.items():
        (tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "notes" / name).write_text(text)
    assert (cli("import", "notes").code, entries.select(home.workspace.ledger, "1")) == (1, [])
    (tmp_path / "notes/z.json").unlink()
    assert cli("import", "notes").code == 0
    assert [entry.content for entry in entries.select(home.workspace.ledger, "1")] == ["One.", "Two."]


def test_limits_on_size_and_count(load, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 100)
    monkeypatch.setattr(importing, "MAX_NOTES", 2)
    assert "over the limit of 0 MB" in load("a.txt", "a" * 101).err
    assert "over the limit of 2 notes" in load("a.txt", "a\nb\nc").err
    assert len(load("a.txt", "a\nb").entries) == 2


def test_a_whole_export_is_restored_into_an_empty_home_only(cli, home, monkeypatch, tmp_path):
    entry = home.add("Use tabs.")
    home.export_all(tmp_path / "all.jsonl")
    assert "this home is not empty" in cli("import", "all.jsonl").err
    monkeypatch.setenv("NIGHTCAP_HOME", str(tmp_path / "other"))
    assert cli("import", "all.jsonl").code == 0
    assert [found["id"] for found in cli("list", "--tier", "short", "--json").json] == [entry.id]


def test_wrong_usage_and_a_missing_file(cli):
    codes = [cli("import", *rest).code for rest in ([], ["a", "--seren", "x"], ["a", "--format", "x"], ["absent.md"])]
    assert codes == [2, 2, 2, 1]


TYPED = "rule,Use pnpm.\nnote,Staging is on port 8443.\nnote,Lint first\n"


@pytest.mark.parametrize("title", ["", "Notes\n", "Notes,\nExported today,\n"])
def test_the_earliest_plausible_header_wins(load, title):
    found = load("a.csv", f"{title}Type,Description\n{TYPED}").entries
    assert [entry.content for entry in found] == ["Use pnpm.", "Staging is on port 8443.", "Lint first"]


@pytest.mark.parametrize(
    ("name", "text", "notes"),
    [
        ("a.csv", "Note\nOne\ntext\nnote, and a sentence.\n", ["One", "text", "note, and a sentence."]),
        ("a.csv", ",Type,Description\n0,rule,One\n1,note,Two\n", ["One", "Two"]),
        ("a.csv", "Notes,2026\ntopic,text\ntools,One\n", ["One"]),
        ("a.json", '{"notes":["a"],"facts":["b"]}', ["a", "b"]),
        ("a.json", '{"text":"Use pnpm.","items":[]}', ["Use pnpm."]),
        ("a.json", '{"text":"Deploy in this order","items":["db","api"]}', ["Deploy in this order"]),
        ("a.json", '{"memory":"a","notes":["b"]}', ["a", "b"]),
        ("a.json", '{"message":"ok","results":[{"text":"a"}]}', ["a"]),
        ("a.json", '{"notes":[]}', []),
    ],
)
def test_no_note_is_taken_for_a_header_or_a_wrapper(load, name, text, notes):
    done = load(name, text)
    assert (done.code, [entry.content for entry in done.entries]) == (0, notes)


def test_other_words_under_an_aged_or_purged_id_are_not_dropped_in_silence(load, home):
    first, other = (json.dumps({"id": "n1", "content": text}) for text in ("Use npm.", "Use pnpm."))
    load("a.jsonl", first)
    home.workspace.ledger.update("entries", "n1", outcome="left", created_at=0)
    entries.age_out(home.workspace.ledger, 8)
    assert load("a.jsonl", first, "--json").json["known"] == 1
    refusal = load("a.jsonl", other)
    assert refusal.code == 1 and "already belongs to another entry" in refusal.err
    home.forget("n1", now=True)
    for text in (first, other):
        done = load("a.jsonl", text, "--strict")
        assert (done.code, done.entries) == (0, [])
        assert "line 1 was skipped because its id was purged" in done.err
