"""The guard on the real corpus, beside an organisation that was seeded from it."""

from benchmarks.guard import SetUp, measure

from support import shared


def test_copies_are_caught_and_the_owner_is_left_alone(tmp_path):
    shared("corpora/kb-public")
    shared("corpora/adr/cascade-ide")
    set_up = SetUp(tmp_path)
    assert set_up.errors_in_a_cut() == []
    scores = measure(set_up, size=40, seed=1)
    assert [score.size for score in scores] == [40] * 6
    assert [score for score in scores if not score.is_met] == []
