import numpy as np

from ownbench import stats


def test_the_bound_is_never_under_the_exact_p_value():
    generator = np.random.default_rng(0)
    for _ in range(200):
        gaps, points = generator.normal(0.1, 0.15, 10).round(1), generator.integers(1, 4, 10).astype(float)
        test = stats.paired(0.5 + gaps, np.full(10, 0.5), points, graded=True)
        assert test.method != "sign-flip" or test.p_value <= stats.sign_flip_bound(gaps, points)


def test_it_goes_below_what_sampling_can_show():
    gaps = np.linspace(0.01, 0.2, 60)
    assert stats.sign_flip_bound(gaps, np.ones(60)) < 1e-9
