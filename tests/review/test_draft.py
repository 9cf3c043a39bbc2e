from random import Random

import pytest

from rrspider.errors import UserError
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.rule import Change, Rule
from rrspider.review.draft import Draft, DraftStep

T = "a.test/product"
MINE = f'# ours\nversion = 1\n\n["{T}"]\n# why\na = {{css = ".a"}}  # mine\n'


def step(path, rule, template=T):
    return DraftStep(path, T, path, [Change(template, path, rule)])


@pytest.fixture
def file(tmp_path):
    (tmp_path / "rrspider.toml").write_text(MINE)
    return tmp_path / "rrspider.toml"


@pytest.mark.parametrize("seed", range(10))
def test_the_file_gets_what_was_previewed_and_undoing_all_restores_it(file, seed):
    random, draft = Random(seed), Draft(file)
    rules = [Rule(), Rule(drop=True), Rule(rename="x"), Rule(css="b", pattern=r"\d"), Rule(keep=True)]
    for _ in range(15):
        if random.random() < 0.2 and draft.last:
            draft.undo()
        else:
            draft.add(step(random.choice("abc"), random.choice(rules), random.choice([T, "a.test/*"])))
        if random.random() < 0.3:
            previewed = draft.fixes.rules(T)
            draft.save()
            assert Fixes.load(file).rules(T) == previewed and "# ours" in file.read_text()
    while draft.last:
        draft.undo()
    assert file.read_text() == MINE


def test_an_edit_meanwhile_is_shown_before_saving_and_both_sides_are_kept(file):
    draft = Draft(file)
    draft.add(step("a", Rule(drop=True)))
    draft.add(step("b", Rule(rename="c")))
    file.write_text(theirs := MINE.replace(".a", ".z") + "d = {drop = true}\n")
    with pytest.raises(UserError, match=r"Nothing was saved yet.*edited meanwhile.*replace its new entry for a\."):
        draft.save()
    assert file.read_text() == theirs
    draft.save()
    assert Fixes.load(file).rules(T) == {"a": Rule(drop=True), "b": Rule(rename="c"), "d": Rule(drop=True)}


def test_a_broken_file_is_not_written_over(file):
    draft = Draft(file)
    draft.add(step("b", Rule(drop=True)))
    file.write_text("[oops")
    with pytest.raises(UserError, match="not valid TOML"):
        draft.save()
    assert (file.read_text(), draft.unsaved) == ("[oops", 1)


def test_undoing_a_saved_step_spares_later_edits(file):
    draft = Draft(file)
    draft.add(step("a", Rule(drop=True)))
    draft.add(step("b", Rule(drop=True)))
    draft.save()
    file.write_text(file.read_text().replace("a = {drop = true}", 'a = {rename = "y"}') + "d = {drop = true}\n")
    draft.undo()
    with pytest.raises(UserError, match=r"entry for a .* was edited meanwhile"):
        draft.undo()
    assert Fixes.load(file).rules(T) == {"a": Rule(rename="y"), "d": Rule(drop=True)}
