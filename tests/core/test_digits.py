import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from densitylib.core import digits


def read(written):
    return float(written.replace(",", "").replace("−", "-"))


@pytest.mark.parametrize(
    ("value", "written"),
    [(0.25, "0.25"), (-1234567.8, "−1,234,568"), (1.5e-7, "1.5e-07"), (43.921, "43.92"), (0, "0")],
)
def test_without_an_uncertainty_there_are_four_digits(value, written):
    assert digits.number(value) == written


@pytest.mark.parametrize(
    ("value", "error", "written"),
    [
        (1000.35, 0.044, "1,000.350 ± 0.044"),
        (43.921, 12.3, "44 ± 12"),
        (-0.0001, 0.0996, "0.00 ± 0.10"),
        (2.51234e-7, 3e-10, "2.5123e-07 ± 3.0e-10"),
    ],
)
def test_a_value_ends_where_its_error_does(value, error, written):
    assert digits.with_error(value, error) == written


def test_the_ends_of_a_narrow_interval_differ_and_the_small_end_of_a_wide_one_is_kept():
    assert digits.interval(10.00104, 10.00296) == "10.0010 to 10.0030"
    assert digits.interval(0.003117, 5200.4) == "0.00312 to 5,200"


def test_a_recorded_value_keeps_its_digits_without_float_noise():
    assert digits.exact(0.1 + 0.2) == "0.3"
    assert digits.exact(1_700_000_000.125) == "1,700,000,000.125"


def test_a_probability_has_digits_enough_for_its_interval():
    assert digits.percent(0.250137, 0.0004) == "25.01%"


@settings(max_examples=500, derandomize=True, database=None)
@given(st.floats(-1, 1), st.integers(-30, 30), st.floats(-11, 3))
def test_rounding_moves_a_value_by_a_small_part_of_its_uncertainty(mantissa, power, relative):
    value, uncertainty = mantissa * 10.0**power, 10 ** (power + relative)
    for written in (digits.number(value, uncertainty), digits.with_error(value, uncertainty)):
        assert abs(read(written.partition(" ±")[0]) - value) <= 0.051 * uncertainty
