"""A short run of the guard's simulation."""

from benchmarks.simulation import Simulation


def test_weeks_beside_an_organisation(tmp_path):
    simulation = Simulation(tmp_path, seed=1)
    # So short a run may have no paste of its own.
    paragraph = simulation._paragraph("org")
    simulation._add(tmp_path / "org", paragraph, "work/")
    for person in ("first", "second"):
        simulation._add(tmp_path / person, paragraph, "")
    tally = simulation.run(20)
    assert (tally.leaked, tally.wrongly_blocked) == (set(), 0)
    assert tally.published == 2 and tally.rightly_blocked
