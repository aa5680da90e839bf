"""A short run of the guard's simulation."""

from benchmarks.simulation import Simulation


def test_weeks_beside_an_organisation(tmp_path):
    tally = Simulation(tmp_path, seed=1).run(40)
    assert (tally.leaked, tally.wrongly_blocked) == (set(), 0)
    assert tally.published == 4 and tally.rightly_blocked
