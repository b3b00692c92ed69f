from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from stablenets.numerics.arguments import finite_array, real_array, size_shape, stability_index


@pytest.mark.parametrize(
    "value",
    [
        np.array([[1, 0.5], [np.False_, 2]], dtype=object),
        [[Fraction(1), Decimal("0.5")], [0, 2]],
        pd.DataFrame({"a": [True, False], "b": [0.5, 2]}),
        pd.DataFrame({"a": [1, 0], "b": [0.5, 2]}).convert_dtypes(),
    ],
)
def test_numbers_are_read_however_they_are_boxed(value):
    array = finite_array("x", value)
    assert array.dtype == np.float64 and array.tolist() == [[1, 0.5], [0, 2]]


@pytest.mark.parametrize(
    "value",
    [
        pd.DataFrame({"a": [1, None], "b": [0.5, 2]}).convert_dtypes(),
        np.ma.masked_equal([[1, 0.5], [-999, 2]], -999),
    ],
)
def test_a_missing_value_is_nan(value):
    np.testing.assert_array_equal(real_array("x", value), [[1, 0.5], [np.nan, 2]])


@pytest.mark.parametrize(
    "value", [None, "1", pd.Series(["1", "2"]), np.array([1j, 1], object), [[1], [1, 2]], 10**400]
)
def test_other_things_are_refused(value):
    with pytest.raises(ValueError, match="x must be real numbers"):
        real_array("x", value)


def test_an_array_without_axes_is_a_number():
    assert stability_index(np.array(1.5)) == 1.5
    with pytest.raises(ValueError, match="alpha"):
        stability_index(np.array([1.5]))


def test_sizes():
    assert [size_shape(size, 9) for size in (None, 3, (2, 4.0), ())] == [(), (3,), (2, 4), ()]
    for size in ((4, 4), -1, 1.5, "3"):
        with pytest.raises(ValueError, match="size"):
            size_shape(size, 9)
