import numpy as np
import pandas as pd
import pytest
from figure_checks import assert_fit_to_print
from scipy.optimize import approx_fprime

from stablenets import Network
from stablenets.experiments.prediction import scores
from stablenets.experiments.prediction.bands import observations
from stablenets.experiments.prediction.gaussian_limit import (
    GaussianLimitRegressor,
    erf_kernel,
    loss,
)
from stablenets.experiments.prediction.problem import Encoder, Problem
from stablenets.plots.prediction import bands_figure, prediction_figure
from stablenets.plots.style import figure_style


def table(rows=12, **columns):
    frame = pd.DataFrame({"x": np.arange(rows, dtype=float), "y": np.arange(rows) % 3.0})
    return frame.assign(**columns).set_axis(range(2, rows + 2))


def test_the_baseline_has_the_kernel_of_the_gaussian_limit():
    x = np.random.default_rng(0).standard_normal((6, 2))
    inputs, logs = np.column_stack([x, np.ones(6)]), np.log(np.sqrt(2) * np.array([0.7, 0.7, 0.4]))
    expected = Network(2, 2, 0.7, 0.4, "erf").limit(x).covariance()
    np.testing.assert_allclose(2 * 0.7**2 * erf_kernel(inputs, inputs, logs) + 2 * 0.4**2, expected)


def test_the_baseline_has_the_right_gradient_and_learns_the_noise():
    rng = np.random.default_rng(0)
    x, logs, targets = (
        rng.standard_normal((300, 3)),
        rng.standard_normal(5),
        rng.normal(size=(20, 2)),
    )
    slopes = approx_fprime(logs, lambda logs: loss(logs, x[:20], targets)[0], 1e-7)
    np.testing.assert_allclose(loss(logs, x[:20], targets)[1], slopes, rtol=1e-4, atol=1e-4)
    y = 10 * np.sin(x[:, 0]) + rng.standard_normal(300)
    model = GaussianLimitRegressor(x[:150], y[:150], rng)
    assert -model.log_density(x[150:], y[150:]).mean() == pytest.approx(1.42, abs=0.2)


def test_text_and_gaps_become_numbers():
    training = pd.DataFrame(
        {"a": [1, np.nan, 3, 9], "b": ["7", "z", "7", "z"], "id": list("pqrs"), "empty": np.nan}
    )
    new = pd.DataFrame({"empty": 1.0, "id": "p", "b": [7, 8, np.nan], "a": [np.nan, 5, 6]})
    assert Encoder(training)(new).tolist() == [[3, 1, 0], [5, 0, 0], [6, 0, 0]]  # a single gap
    training.loc[4] = np.nan, "y", "t", np.nan
    assert Encoder(training)(new).tolist() == [[3, 1, 1, 0], [5, 0, 0, 0], [6, 0, 0, 0]]


def test_folds_are_even_and_hold_no_whole_class():
    problem = Problem.of(table(23, y=["a"] * 2 + ["b"] * 21), None, 5)
    for seed in range(20):
        folds = problem.folds(5, np.random.default_rng(seed))
        assert folds[0] != folds[1] and set(np.bincount(folds)[1:]) == {4, 5}


@pytest.mark.parametrize(
    ("data", "target", "message"),
    [
        (table(), "z", "no column 'z', only x, y"),
        (table(9), None, "9 rows"),
        (table(y=1.0), None, "only one value"),
        (table(y=["a"] * 11 + ["b"]), None, "'b' of 'y' occurs only in row 13"),
        (table(300, y=list(map(str, range(300)))), None, "more than 200 classes"),
        (table(x=list("abcdefghijkl")), None, "no column from which"),
        (table(x=[0] * 11 + [np.inf]), None, "row 13, column x is infinite"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_by_name(data, target, message):
    with pytest.raises(ValueError, match=message):
        Problem.of(data, target, 5)


def test_new_data_must_fit():
    problem = Problem.of(table(), None, 5)
    for new, message in (
        (table()[["y"]], "lacks the column 'x'"),
        (table(x="a"), "text in the column 'x'"),
    ):
        with pytest.raises(ValueError, match=message):
            problem.checked_new(new)


def tables_of(problem, arrays):
    arrays |= {"gaussian_" + name: values for name, values in arrays.items()}
    rows = np.arange(len(problem.target))
    arrays |= {"place": rows, "r_hat": 1.0 + 0 * rows, "effective_size": 9.0 + 0 * rows}
    held_out = scores.joined(
        [{name: a[start::2] for name, a in arrays.items()} for start in (1, 0)]
    )
    tables = (
        scores.predictions(problem, held_out, {}, None),
        scores.scores(problem, held_out),
        scores.calibration(problem, held_out),
    )
    for width in 3.3, 7.2:
        with figure_style(width):
            assert_fit_to_print(prediction_figure(*tables), width)
    return tables


def test_scores_of_values():
    problem = Problem.of(table(20), None, 2)
    y = problem.target.to_numpy()
    arrays = {
        "prediction": y + 2,
        "lower_90": y,
        "upper_90": y + 3,
        "log_density": -y,
        "cdf": (np.arange(20) + 0.6) / 20,
    }
    predictions, summary, _ = tables_of(problem, arrays)
    assert predictions[["row", "fold", "prediction"]][:2].to_numpy().tolist() == [
        [2, 2, 2],
        [3, 1, 3],
    ]
    assert summary.loc[0, ["rmse", "nlpd", "coverage_90"]].tolist() == pytest.approx([2, 0.95, 0.9])


def test_scores_of_classes():
    problem = Problem.of(table(y=["yes $5$"] * 9 + ["no"] * 3), None, 2)
    predictions, summary, calibration = tables_of(
        problem, {"probabilities": np.tile([0.1, 0.9], (12, 1))}
    )
    assert set(predictions["prediction"]) == {"yes $5$"} and set(predictions["probability_no"]) == {
        0.1
    }
    assert summary.loc[0, "log_loss"] == pytest.approx(-0.75 * np.log(0.9) - 0.25 * np.log(0.1))
    assert calibration["observed"].tolist() == [0.25, 0.75] * 2


@pytest.mark.parametrize("width", [3.3, 7.2])
def test_the_bands_are_fit_to_print(width):
    grid = pd.DataFrame({"x": [-1, 1], "truth": 0, "median": 0.1, "lower_90": -1, "upper_90": 1})
    rows = pd.concat([grid, observations(np.random.default_rng(0))])
    with figure_style(width):
        both = pd.concat([rows.assign(alpha=alpha) for alpha in (0.5, 1, 2)], ignore_index=True)
        assert_fit_to_print(bands_figure(both.assign(prior="One hidden layer. " * 7)), width)
