import pytest

from ownbench.analysis.formats import dollars, duration, percent, plain_number, unit_cost


@pytest.mark.parametrize(
    ("write", "value", "expected"),
    [
        (percent, 0.9999, ">99.9%"),
        (percent, 1.0, "100.0%"),
        (percent, 0.0001, "<0.1%"),
        (percent, 0.0, "0.0%"),
        (dollars, None, "unknown"),
        (dollars, 0.00001, "<$0.0001"),
        (dollars, 0.054399, "$0.0544"),
        (dollars, 1234.5, "$1,234.50"),
        (unit_cost, 0.00029545, "$0.000295"),
        (unit_cost, 0.0000123, "$0.0000123"),
        (unit_cost, 0.001, "$0.0010"),
        (unit_cost, 0.25, "$0.2500"),
        (duration, 0.0123, "12 ms"),
        (duration, 0.9999, "1.0 s"),
        (plain_number, 100.0, "100"),
        (plain_number, 2.25, "2.25"),
    ],
)
def test_rounding_never_makes_another_claim(write, value, expected):
    assert write(value) == expected
