"""Einsum against NumPy."""

import numpy as np
import pytest

import tfcore as tf


def operands(rng, shapes, dtype="float32"):
    return [rng.integers(-3, 4, shape).astype(dtype) for shape in shapes]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "complex64"])
@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("abc,cde->abde", [(2, 9, 20), (20, 4, 5)]),
        ("aecd,abcd->acbe", [(2, 9, 4, 5), (2, 7, 4, 5)]),
        ("acbe,aecd->abcd", [(2, 4, 7, 9), (2, 9, 4, 5)]),
        ("abcd,cde->abe", [(2, 7, 4, 5), (4, 5, 20)]),
        ("...i,ji->...j", [(2, 3, 5), (6, 5)]),
        ("...ij,...jk->...ik", [(2, 1, 3, 4), (5, 4, 6)]),
        ("i...,i...->...", [(3, 1, 4), (3, 2, 1)]),
        ("a...b->b...a", [(2, 3, 4, 5)]),
        ("ii->", [(4, 4)]),
        ("iji->ji", [(3, 2, 3)]),
        (",i->i", [(), (5,)]),
        ("->", [()]),
        ("ij,jk->ik", [(3, 0), (0, 4)]),
        ("ij,jk->ki", [(0, 3), (3, 4)]),
    ],
)
def test_common_equations(run_op, equation, shapes, dtype):
    inputs = operands(np.random.default_rng(0), shapes, dtype)
    got = run_op("Einsum", "inputs", inputs=inputs, equation=equation)
    np.testing.assert_array_equal(got, np.einsum(equation, *inputs), strict=True)


def test_random_equations(run_op):
    rng = np.random.default_rng(1)
    for _ in range(400):
        sizes = dict(zip("abcde", rng.integers(1, 6, 5).tolist(), strict=True))
        terms = [
            "".join(rng.choice(list(sizes), rng.integers(0, 5), replace=rng.random() < 0.3))
            for _ in range(1 if rng.random() < 0.2 else 2)
        ]
        kept = [label for label in sorted(set("".join(terms))) if rng.random() < 0.6]
        equation = f"{','.join(terms)}->{''.join(rng.permutation(kept))}"
        inputs = operands(rng, [[sizes[label] for label in term] for term in terms])
        got = run_op("Einsum", "inputs", inputs=inputs, equation=equation)
        np.testing.assert_array_equal(got, np.einsum(equation, *inputs), equation, strict=True)


def test_a_label_repeated_in_the_output_fills_the_diagonal(run_op):
    x, w = operands(np.random.default_rng(2), [(3,), (3, 5)])
    got = run_op("Einsum", "inputs", inputs=[x, w], equation="i,ij->jj")
    np.testing.assert_array_equal(got, np.diag(x @ w))


@pytest.mark.parametrize(
    ("equation", "shapes", "message"),
    [
        ("ij,jk", [(2, 3), (3, 4)], "exactly one '->'"),
        ("i,i,i->", [(2,), (2,), (2,)], "more than two operands"),
        ("i,i->", [(2,)], "has 2 operands"),
        ("i.j->i", [(2, 3)], "period"),
        ("ij->k", [(2, 3)], "label 'k'"),
        ("ij->i", [(2,)], "names 2 axes"),
        ("ij,jk->ik", [(2, 1), (3, 4)], "sizes 1 and 3"),
        ("...i->i", [(2, 3)], "needs an ellipsis"),
    ],
)
def test_bad_equations_are_refused(equation, shapes, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tf.raw_ops.Einsum(inputs=[np.ones(shape) for shape in shapes], equation=equation)
