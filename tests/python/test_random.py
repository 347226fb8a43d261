"""Seeds, generators, and the distributions whose samples are not TensorFlow's."""

import math

import numpy as np
import pytest

import tfcore as tf

COUNT = 20_000


@pytest.fixture(autouse=True)
def unseeded_afterwards():
    yield
    tf.random.set_seed(None)


def test_a_seed_restarts_the_sequence():
    def draws():
        tf.random.set_seed(1)
        return [float(tf.random.uniform([], seed=seed)) for seed in (None, None, 2, 2)]

    assert draws() == draws()
    assert len(set(draws())) == 4


def test_a_generator_goes_on_alike_in_a_function_and_after_a_checkpoint(tmp_path):
    expected = tf.random.Generator.from_seed(3)
    traced, restored = tf.random.Generator(copy_from=expected), tf.random.Generator.from_seed(0)
    draw = tf.function(lambda: traced.normal([]))
    assert [float(draw()) for _ in range(2)] == [float(expected.normal([])) for _ in range(2)]
    path = tf.train.Checkpoint(rng=traced).write(str(tmp_path / "state"))
    tf.train.Checkpoint(rng=restored).read(path)
    assert float(restored.uniform([])) == float(expected.uniform([]))


def assert_moments(samples, mean, variance):
    values = samples.numpy().astype(float)
    assert values.mean() == pytest.approx(mean, abs=4 * math.sqrt(variance / COUNT))
    assert values.var() == pytest.approx(variance, rel=0.1)


@pytest.mark.parametrize("size", [0.3, 1.0, 7.0, 40.0, 1e9])
def test_gamma_and_poisson(size):
    size64 = np.float64(size)
    assert_moments(
        tf.random.stateless_gamma([COUNT], [1, 2], size64, 2, tf.float64), size / 2, size / 4
    )
    assert_moments(tf.random.stateless_poisson([COUNT], [1, 2], size64, tf.int64), size, size)


@pytest.mark.parametrize(("count", "p"), [(5, 0.3), (17, 0.5), (1000, 0.01), (10**7, 0.9)])
def test_binomial(count, p):
    samples = tf.random.stateless_binomial([COUNT], [1, 2], count, p)
    assert_moments(samples, count * p, count * p * (1 - p))


@pytest.mark.parametrize(("low", "high"), [(-1.0, 3.0), (9.0, 10.0)])
def test_truncated_normal_with_any_limits(low, high):
    x = np.linspace(low, high, 100_001)
    weights = np.exp(-x * x / 2)
    mean = np.average(x, weights=weights)
    samples = tf.random.stateless_parameterized_truncated_normal(
        [COUNT], [1, 2], 0.0, 1.0, low, high
    )
    assert_moments(samples, mean, np.average((x - mean) ** 2, weights=weights))


@pytest.mark.parametrize("unique", [False, True])
def test_candidates_turn_up_as_often_as_expected(unique):
    tf.random.set_seed(0)
    draws = [
        tf.random.log_uniform_candidate_sampler([range(40)], 40, 12, unique, 40) for _ in range(300)
    ]
    counts = np.mean([np.bincount(draw.sampled_candidates, minlength=40) for draw in draws], 0)
    np.testing.assert_allclose(counts, np.mean([draw[1][0] for draw in draws], 0), 0.1, 0.1)
    assert all(len(set(draw[0].numpy())) == 12 for draw in draws) == unique


def test_unigrams_without_weight_are_never_drawn():
    arguments = {"unigrams": [1, 0, 3], "num_reserved_ids": 1, "seed": 1}
    sampled, true_count, _ = tf.random.fixed_unigram_candidate_sampler(
        [[3]], 1, 200, False, 4, **arguments
    )
    assert (set(sampled.numpy()), float(true_count[0, 0])) == ({1, 3}, 150)


def test_a_distorted_crop_keeps_to_its_limits():
    sizes = set()
    for seed in range(20):
        begin, size, box = tf.image.stateless_sample_distorted_bounding_box(
            [60, 80, 3], [[[0.5, 0.5, 1.0, 1.0]]], [seed, 0], 0.5, area_range=[0.2, 0.5]
        )
        (top, left, _), (height, width, _) = begin.numpy(), size.numpy()
        assert 0.2 <= height * width / 4800 <= 0.5
        assert (top + height - max(top, 30)) * (left + width - max(left, 40)) >= 600
        np.testing.assert_allclose(
            box[0, 0] * [60, 80, 60, 80], [top, left, top + height, left + width], 1e-5
        )
        sizes.add((height, width))
    assert len(sizes) > 10
