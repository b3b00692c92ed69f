import numpy as np
import pytest
from matplotlib.path import Path
from same_law import plausible_count
from scipy import stats

from stablenets import SpectralMeasure
from stablenets.experiments.comparison.contours import exact_outline, sample_outline
from stablenets.experiments.comparison.densities import estimated_density
from stablenets.experiments.comparison.panel_contents import exact_panel, sampled_panel
from stablenets.experiments.comparison.warping import WarpedAxes

RNG = np.random.default_rng(0)


def test_cauchy_density_is_not_flattened_by_outliers():
    sample = RNG.standard_cauchy((100_000, 1))
    at = np.array([[0.0], [1.0], [-5.0]])
    found = estimated_density(sample, WarpedAxes(sample)).at(at)
    np.testing.assert_allclose(found, stats.cauchy.pdf(at[:, 0]), rtol=0.04)


def test_density_is_normalised_by_all_points_and_not_those_on_its_grid(monkeypatch):
    monkeypatch.setattr("stablenets.experiments.comparison.densities._OUTSIDE", 0.4)
    sample = RNG.standard_cauchy((100_000, 1))
    found = estimated_density(sample, WarpedAxes(sample)).at(np.zeros((1, 1)))
    assert found[0] == pytest.approx(1 / np.pi, rel=0.04)


@pytest.mark.parametrize("ridge", [(1, 1), (1, -1), (1, 0.3), (0, 1)])
def test_a_thin_ridge_is_not_smeared(ridge):
    mixing = np.array([ridge, [-1e-5 * ridge[1], 1e-5 * ridge[0]]])
    sample = RNG.standard_cauchy((100_000, 2)) @ mixing
    at = np.array([[0, 0], [1, -1], [-2, 0.5]])
    wanted = stats.cauchy.pdf(at).prod(axis=1) / abs(np.linalg.det(mixing))
    np.testing.assert_allclose(
        estimated_density(sample, WarpedAxes(sample)).at(at @ mixing), wanted, rtol=0.1
    )


def test_gaussian_contours_are_the_known_circles():
    measure = SpectralMeasure(2, np.eye(2) / 2**0.5)
    radius = np.sqrt(-2 * np.log(1 - 0.75))
    for outline, tolerance in [
        (exact_outline(measure, [0.75]), 2e-3),
        (sample_outline(RNG.normal(size=(100_000, 2)), [0.75]), 0.04),
    ]:
        np.testing.assert_allclose(np.hypot(*outline.lines[0][1].T), radius, rtol=tolerance)


@pytest.mark.parametrize("size", [1e-250, 1e250])
def test_contours_of_a_law_whose_density_is_out_of_range(size):
    measure = SpectralMeasure(2, size * np.eye(2) / 2**0.5)
    for outline in exact_outline(measure, [0.75]), sample_outline(measure.sample(10**5, 0), [0.75]):
        radii = np.hypot(*outline.lines[0][1].T)
        np.testing.assert_allclose(radii, size * np.sqrt(2 * np.log(4)), rtol=0.04)


@pytest.mark.parametrize("exact", [False, True])
def test_drawn_contours_enclose_their_probability_of_fresh_draws(exact):
    measure = SpectralMeasure(1, [[1, 1], [0.1, -0.05], [0.3, 0.2]])
    for probability in 0.25, 0.75:
        if exact:
            lines = exact_outline(measure, [probability]).lines
        else:
            lines = sample_outline(measure.sample(200_000, rng=1), [probability]).lines
        inside = Path(max((points for _, points in lines), key=len)).contains_points(
            measure.sample(20_000, rng=2)
        )
        assert plausible_count(inside.sum(), 20_000, probability)
        assert not plausible_count(inside.sum(), 20_000, probability + 0.03)


@pytest.mark.parametrize("atoms", [[[1, 1]], [[0, 1]], [[1, -3]], [[0, 0]], [[0]]])
def test_a_law_without_a_density_is_marked(atoms):
    measure = SpectralMeasure(1.5, atoms)
    sample = measure.sample(1000, rng=0)
    for panel in (
        sampled_panel(sample, sample, measure, [0.5]),
        exact_panel(sample, measure, [0.5])[0],
    ):
        assert "network" in panel.framing["degenerate"] and np.isfinite(panel.lines["first"]).all()
