import pytest
from hypothesis import given
from hypothesis import strategies as st

from photonic_traces.units import RATE, SIZE, TIME


@pytest.mark.parametrize(
    ("dimension", "text", "count"),
    [
        (TIME, "20us", 20_000_000),
        (TIME, "20 \N{MICRO SIGN}s", 20_000_000),
        (TIME, "20\N{NO-BREAK SPACE}\N{GREEK SMALL LETTER MU}s", 20_000_000),
        (TIME, "86400.000000000001s", 86_400_000_000_000_001),
        (TIME, "1e-3 s", 10**9),
        (TIME, 0, 0),
        (RATE, "10Gbps", 10**10),
        (RATE, "10 Gb/s", 10**10),
        (RATE, "1.25GB/s", 10**10),
        (SIZE, "1000KB", 10**6),
        (SIZE, "4KiB", 4096),
        (SIZE, 1500, 1500),
        (SIZE, 1e6, 10**6),
    ],
)
def test_quantities_are_read_exactly(dimension, text, count):
    assert dimension.parse(text) == count


@pytest.mark.parametrize(
    ("dimension", "text", "cause"),
    [
        (TIME, 20, "no unit"),
        (TIME, "-1us", "negative"),
        (TIME, "0.1ps", "whole number"),
        (TIME, "10Gbps", "unknown unit"),
        (RATE, "10", "no unit"),
        (RATE, "10G", "unknown unit"),
        (SIZE, "1Mb", "unknown unit"),
        (SIZE, "1,5KB", "not a size"),
        (SIZE, 1.5, "whole number"),
        (SIZE, True, "not a size"),
        (SIZE, float("nan"), "not a size"),
        (SIZE, "1e999999999B", "unknown unit"),
    ],
)
def test_doubtful_quantities_are_refused(dimension, text, cause):
    with pytest.raises(ValueError, match=cause):
        dimension.parse(text)


@given(
    st.sampled_from([TIME, RATE, SIZE]),
    st.integers(0, 10**6),
    st.sampled_from([1, 1000, 1024, 10**9, 2**30, 10**13]),
)
def test_a_written_quantity_reads_back_the_same(dimension, count, scale):
    assert dimension.parse(dimension.format(count * scale)) == count * scale
