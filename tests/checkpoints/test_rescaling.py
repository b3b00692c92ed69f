import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from stablenets import fit_model, stable
from stablenets.checkpoints import rescaling
from stablenets.checkpoints.rescaling import Lines, Matrix
from stablenets.checkpoints.tensors import array_tensor

TOLERANCE = 0.03  # over four standard errors of α at 256 × 256


def row_of(matrix, name="fc.weight"):
    return fit_model({name: matrix}).iloc[0]


def with_scales(matrix, spread, rng):
    rows, columns = (rng.lognormal(sigma=spread, size=side) for side in matrix.shape)
    return rows[:, None] * matrix * columns


@pytest.mark.parametrize("spread", [0.7, 2.5])
@pytest.mark.parametrize("alpha", [0.5, 1.2, 1.7, 2])
def test_alpha_is_recovered_where_the_pooled_fit_misses_it(alpha, spread):
    rng = np.random.default_rng(0)
    matrix = with_scales(stable.rvs(alpha, size=(320, 280), rng=rng), spread, rng)
    matrix[:32] = 0
    matrix[32:64] = 10 ** rng.uniform(-30, -12, (32, 280))
    matrix[:, :14] *= 1e-12
    row = row_of(matrix.astype(np.float32))
    assert abs(row["alpha_rescaled"] - alpha) < TOLERANCE < abs(row["alpha"] - alpha)
    assert row["sound_rescaled"]
    if spread < 1:  # else some living lines are small enough to count as dead
        assert (row["dead_rows"], row["dead_columns"]) == (0.2, 0.05)


def test_after_shuffling_there_are_no_scales_to_remove():
    rng = np.random.default_rng(0)
    matrix = with_scales(rng.normal(size=(256, 256)), 0.5, rng)
    shuffled = row_of(rng.permutation(matrix.ravel()).reshape(256, 256))
    assert abs(shuffled["alpha_rescaled"] - shuffled["alpha"]) < TOLERANCE
    assert row_of(matrix)["alpha_rescaled"] > shuffled["alpha_rescaled"] + 0.4


def test_every_rescaled_line_has_the_student_scale_one():
    rng = np.random.default_rng(0)
    matrix = with_scales(stable.rvs(1.3, size=(60, 90), rng=rng), 1, rng)
    rescaled = np.concatenate(list(Lines.of(Matrix.of(array_tensor("w", matrix))).rescaled()))
    for line in (*rescaled[:5], *rescaled.T[:5]):
        best = optimize.minimize_scalar(lambda s, x=line: -stats.t.logpdf(x, 2, 0, np.exp(s)).sum())
        assert abs(best.x) < 0.02


@pytest.mark.parametrize(
    ("share", "low", "high"), [(0.4, -30, -12), (0.4, -8, -6), (0.05, -30, -12), (0.9, -20, -19)]
)
def test_dead_filters_are_counted_and_the_living_fitted(share, low, high):
    rng, dead = np.random.default_rng(0), round(100 * share)
    filters = stable.rvs(1.8, scale=0.02, size=(100, 16, 3, 3), rng=rng)
    filters[:dead] *= 10 ** rng.uniform(low, high, (dead, 1, 1, 1)) / 0.02
    row, living = row_of(filters), stable.fit(filters[dead:])
    assert (row["alpha"], row["n"], row["dead"]) == (living.alpha, living.n, dead * 144)
    assert (row["dead_rows"], row["dead_columns"]) == (share, 0)
    assert row["loglik_student"] > row["loglik_gaussian"]


def test_the_scales_of_dead_channels_do_not_take_over_either():
    scales = np.random.default_rng(0).normal(1, 0.2, 200)
    scales[:80] *= 1e-15
    row = row_of(scales, "bn.weight")
    assert (row["dead"], row["alpha"]) == (80, stable.fit(scales[80:]).alpha)


@pytest.mark.parametrize(("name", "shape"), [("fc.bias", 2000), ("fc.weight", (1000, 2))])
@pytest.mark.parametrize("alpha", [0.15, 0.3, 0.4])
def test_the_small_values_of_a_very_heavy_law_are_not_dead(alpha, name, shape):
    values = stable.rvs(alpha, size=shape, rng=0)
    row = row_of(values, name)
    assert (row["dead"], row["alpha"]) == (0, stable.fit(values).alpha)


def test_a_few_small_filters_stay_in_the_pooled_fit_as_in_the_paper():
    matrix = stable.rvs(1.8, size=(100, 100), rng=0)
    matrix[:5] *= 1e-6
    row = row_of(matrix)
    assert (row["alpha"], row["dead"], row["dead_rows"]) == (stable.fit(matrix).alpha, 0, 0.05)


def test_layout_and_streaming_change_nothing(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    filters = with_scales(stable.rvs(1.6, size=(48, 360), rng=rng), 1, rng).reshape(48, 40, 3, 3)
    filters[:12] = 0
    expected = row_of(filters)
    monkeypatch.setattr(rescaling, "HELD_VALUES", 0)
    monkeypatch.setattr("stablenets.checkpoints.tensors.CHUNK_VALUES", 1000)
    np.save(tmp_path / "w.npy", np.asfortranarray(filters))
    keras = row_of(filters.transpose(2, 3, 1, 0), "conv/kernel:0")
    for row in (row_of(filters), keras, fit_model(tmp_path / "w.npy").iloc[0]):
        assert row["alpha_rescaled"] == pytest.approx(expected["alpha_rescaled"], abs=2e-3)
        assert (row["dead_rows"], row["dead_columns"]) == (0.25, 0)


def test_short_lines_are_marked():
    rows = [row_of(stable.rvs(1.5, size=(200, length), rng=0)) for length in (2, 9)]
    assert [row["status_rescaled"] for row in rows] == ["short lines"] * 2
    assert np.isnan(rows[0]["alpha_rescaled"]) and not rows[1]["sound_rescaled"]


@settings(max_examples=25)
@given(st.lists(st.sampled_from([0, 1e-310, 1e-30, 1, 1e30, 1e300]), min_size=8, max_size=8))
def test_extreme_rows_give_a_row_and_no_error(sizes):
    matrix = np.repeat(sizes, 2)[:, None] * np.random.default_rng(0).normal(size=(16, 40))
    row = row_of(matrix)
    assert row["n"] + row["zeros"] + row["dead"] == matrix.size
