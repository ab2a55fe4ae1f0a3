"""Faults of acquisition are removed, and files without any, or in another order, are left alone."""

import flowkit
import numpy as np
import panels
import pytest

from benchmarks.acquisition import removed
from levelgate.io.gatingml import write_gatingml
from levelgate.io.source import Source
from levelgate.plots.acquisition import pages
from levelgate.preprocess.chunks import clean_files
from levelgate.preprocess.parent_gates import parent_gates

N, FAULT = 8000, slice(3000, 3800)


def columns(n=N, seed=0, **changes):
    """Three populations, measured at a steady rate. A change multiplies a column in `FAULT`."""
    rng = np.random.default_rng(seed)
    kind = rng.choice(3, n, p=[0.8, 0.15, 0.05])
    own = {f"CD{at + 3}": rng.lognormal(5 + 3 * (kind == at), 0.4) for at in range(3)}
    own["Time"] = rng.exponential(0.01, n)
    for name, factor in changes.items():
        own[name][FAULT] *= factor
    return own | {"Time": own["Time"].cumsum()}


@pytest.fixture
def clean(tmp_path):
    def cleaner(own, rows=slice(None), without=(), **settings):
        kept = {name: values[rows] for name, values in own.items() if name not in without}
        source = panels.save(tmp_path / "one.fcs", kept)
        return panels.cleaned(panels.calibration_of(source, **settings), source)

    return cleaner


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"Time": 5}, "clog in"),
        ({"Time": 0.1}, "burst in"),
        ({"CD4": 0.01}, "CD4 dark in"),
        ({"CD5": np.geomspace(1, 5, 800)}, "CD5 drifts up in"),
    ],
)
def test_a_fault_is_removed_and_named(clean, changes, said):
    _, rows, notes, _ = clean(columns(**changes))
    is_left = np.isin(np.arange(N), rows)
    assert is_left[FAULT].mean() < 0.05 and np.delete(is_left, FAULT).mean() > 0.98
    assert notes["acquisition_faults"].startswith(said)
    assert notes["dropped_acquisition"] == N - len(rows)
    assert len(clean(columns(**changes), clean_acquisition=False).rows) == N


@pytest.mark.parametrize(
    ("rows", "time"), [(-1, 0), (0, 1e9), (50, 1e9), (slice(6000, 6800), np.nan)]
)
def test_odd_times_neither_hide_a_fault_nor_make_one(clean, rows, time):
    own = columns(CD4=0.01)
    own["Time"][rows] = time
    assert 800 <= clean(own).notes["dropped_acquisition"] < 900


def test_a_change_in_a_mass_cytometer_s_made_up_zeros_is_no_fault(clean):
    own = panels.stains(panels.MASS, N, mass=True)
    own = {
        name: np.floor(values) - np.random.default_rng(0).random(N) for name, values in own.items()
    }
    for values in own.values():
        values[FAULT] = values[FAULT].clip(min=0)
    assert len(clean(own | {"Time": columns()["Time"]}).rows) == N


def test_a_gap_is_named_and_costs_no_event(clean):
    own = columns()
    own["Time"][5000:] += 30
    _, rows, notes, _ = clean(own)
    assert len(rows) == N and notes["acquisition_faults"] == "gap before event 5001"


@pytest.mark.parametrize("n", [150, 250, 1000, 40_000])
@pytest.mark.parametrize("tick", [1e-6, 0.5, 20])
def test_a_steady_file_keeps_every_event_whatever_its_clock(clean, n, tick):
    for seed in range(3):
        own = columns(n, seed)
        _, rows, notes, _ = clean(own | {"Time": own["Time"] // tick})
        assert len(rows) == n and not notes["acquisition_faults"]


@pytest.mark.parametrize("without", [(), ["Time"]])
def test_sorted_shuffled_and_joined_rows_all_stay(clean, without):
    own, other = columns(), columns(1000, 1)
    other["CD3"] *= 4
    kind = np.argmax([own["CD3"], own["CD4"], own["CD5"]], axis=0)
    orders = [own["CD4"].argsort(), np.random.default_rng(0).permutation(N)]
    orders += [((kind + first) % 3).argsort(kind="stable") for first in range(3)]
    for rows in orders:
        assert len(clean(own, rows, without).rows) == N
    for pair in (own, other), (other, own):
        joined = {name: np.concatenate([one[name] for one in pair]) for name in own}
        assert len(clean(joined, without=without).rows) == N + 1000


def test_a_join_with_running_time_is_known_by_its_column_or_its_length(clean):
    own = columns(CD4=0.01) | {"SampleID": np.arange(N) // 3000}
    assert len(clean(own).rows) == N
    own = columns()
    own["CD3"][:2500] *= 4
    _, rows, notes, _ = clean(own)
    assert len(rows) == N and notes["acquisition"] == "unsteady"


def test_without_times_a_fault_is_removed_where_the_file_recovers(clean):
    assert not np.isin(np.arange(N)[FAULT], clean(columns(CD4=0.01), without=["Time"]).rows).any()


def test_the_gate_on_time_keeps_the_same_events_and_the_file_is_drawn(tmp_path):
    own = columns(CD4=0.01)
    own["CD3"][:300] *= 0.01
    source = panels.save(
        tmp_path / "one.fcs", own | {"Time": own["Time"] // 0.05}, **{"$TIMESTEP": "0.05"}
    )
    calibration = panels.calibration_of(source)
    write_gatingml(tmp_path / "g.xml", parent_gates(calibration, calibration.read(source)), None)
    strategy = flowkit.parse_gating_xml(str(tmp_path / "g.xml"))
    inside = strategy.gate_sample(flowkit.Sample(source.path)).get_gate_membership("steady")
    np.testing.assert_array_equal(np.flatnonzero(inside), panels.cleaned(calibration, source).rows)
    ((_, notes),) = clean_files(calibration, {"one.fcs": source}, {})
    first, second = pages(dict.fromkeys("abcdefghijklm", notes))
    assert (len(first.axes), len(second.axes), len(second.axes[0].patches)) == (12, 1, 2)


def test_the_real_file_loses_its_dark_first_stretch(shared):
    source = Source(str(shared / "data/acquisition/111.fcs"))
    _, rows, notes, _ = panels.cleaned(panels.calibration_of(source), source)
    assert 850 < rows[0] < 1100 and len(rows) == 10_000 - rows[0]
    assert "dark in events 1 to" in notes["acquisition_faults"]


@pytest.mark.slow
def test_faults_planted_in_real_files(shared):
    table = removed("ours", 1)
    assert table.faulty.mean() > 0.95 and table.sound[table.kind == "none"].mean() < 0.01
