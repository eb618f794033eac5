"""A line of an instruction file, and its later editions and neighbours."""

import pytest
from days import on, slept

LINE = "Thumbnails are cut for albums and posters."
LONGER = "Thumbnails are cut for albums, banners and posters."
EDITED = "Thumbnails are cut for albums and flyers."
UNLIKE = "Thumbnails come from one resizer."


def test_an_edited_line_replaces_its_earlier_edition_though_the_judge_is_torn(home, script):
    old, new = "Format the web app with `fmt` before a commit.", "Format the web app with `tidy` before a push."
    core = home.remember(old)
    script.opinion.told["relation", (new, old)] = {"adds": 0.5, "replaces": 0.45}
    script.opinion.tell("entailment", "neutral", old)
    assert [(op.kind, op.target_id, op.content) for op in slept(home, new)] == [("supersede", core.id, new)]


def test_a_command_that_gains_an_argument_is_a_new_edition_though_the_judge_is_torn(home, script):
    old, new = "Seed the shop with `seed shop`.", "Seed the shop with `seed --fresh shop`."
    home.remember(old)
    script.opinion.told["relation", (new, old)] = {"adds": 0.5, "replaces": 0.45}
    assert [(op.kind, op.content) for op in slept(home, new)] == [("supersede", new)]


@pytest.mark.parametrize("relation", ["same", "adds"])
def test_an_item_that_is_slipped_into_a_list_restates_the_core(home, script, relation):
    home.remember(LINE)
    script.opinion.told |= {("relation", (LONGER, LINE)): relation, ("relation", (LINE, LONGER)): "replaces"}
    assert [(op.kind, op.restated) for op in slept(home, LONGER)] == [("attach", LONGER)]


def test_a_longer_line_that_lacks_a_word_of_the_core_does_not_restate_it_unjudged(home, script):
    core = "Thumbnails are cut nightly for albums, covers and posters."
    note = "Thumbnails are cut for albums, banners, covers and posters."
    home.remember(core)
    script.opinion.told["relation", (note, core)] = "adds"
    (operation,) = slept(home, note)
    assert "nightly" in operation.restated


@pytest.mark.parametrize(
    ("note", "chance", "kind"), [(EDITED, 0.6, "supersede"), (UNLIKE, 0.8, "new_core"), (UNLIKE, 0.9, "supersede")]
)
def test_the_less_alike_a_change_is_the_surer_the_judge_must_be(home, script, note, chance, kind):
    home.remember(LINE)
    script.opinion.told["relation", (note, LINE)] = {"replaces": chance, "different": 1 - chance}
    assert [operation.kind for operation in slept(home, note)] == [kind]


@pytest.mark.parametrize(
    ("hour", "chance", "kept"), [(9, 0.9, {LINE, EDITED}), (10, 0.9, {EDITED}), (9, 0.99, {EDITED})]
)
def test_lines_of_one_moment_hold_together_unless_the_judge_is_very_sure(home, script, hour, chance, kept):
    home.add(LINE, observed_at=on(3))
    home.add(EDITED, observed_at=on(3, hour))
    script.opinion.told["relation", (EDITED, LINE)] = {"replaces": chance}
    operations = slept(home)
    assert {operation.content for operation in operations} == kept
    assert any("may contradict" in warning for op in operations for warning in op.warnings) is (len(kept) == 2)


def test_like_lines_under_two_headings_of_one_file_are_both_kept(home, script, tmp_path):
    (tmp_path / "AGENTS.md").write_text(f"## Web\n\n- {LINE}\n\n## Print\n\n- {EDITED}\n", encoding="utf-8")
    home.import_notes(tmp_path / "AGENTS.md")
    script.opinion.relate("replaces", LINE, EDITED)
    assert {operation.content for operation in slept(home)} == {LINE, EDITED}


def test_words_that_are_put_in_at_two_places_are_not_lost(home, script):
    note = "Thumbnails are cut for all albums and posters and flyers."
    home.remember(LINE)
    script.opinion.told["relation", (note, LINE)] = "same"
    assert [(op.kind, op.restated) for op in slept(home, note)] == [("attach", note)]


def test_a_line_that_is_cut_short_confirms_its_core_only_under_a_warning(home, script):
    note = "Thumbnails are cut for albums."
    home.remember(LINE)
    script.opinion.told["relation", (note, LINE)] = "same"
    (operation,) = slept(home, note)
    assert (operation.kind, operation.restated) == ("attach", None)
    assert 'without "and posters"' in operation.warnings[0] and operation.confidence < 0.9


def test_a_later_row_of_an_undated_log_is_the_newer(home, script, tmp_path):
    (tmp_path / "log.csv").write_text(f"topic,content\nweb,{LINE}\nprint,{EDITED}\n", encoding="utf-8")
    home.import_notes(tmp_path / "log.csv")
    script.opinion.relate("replaces", LINE, EDITED)
    assert [operation.content for operation in slept(home)] == [EDITED]
