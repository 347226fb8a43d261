"""Functions of the API against NumPy and against their definitions."""

import itertools

import numpy as np
import pytest

import tfcore as tf
from tfcore import _api, _lazy

RNG = np.random.default_rng(0)
NODES, WEIGHTS = np.polynomial.legendre.leggauss(400)


def integral(function, start, stop):
    return (stop - start) / 2 * WEIGHTS @ function(start + (stop - start) / 2 * (NODES + 1))


DEFINITIONS = {
    "bessel_i0e": lambda x: integral(lambda t: np.exp(x * (np.cos(t) - 1)), 0, np.pi) / np.pi,
    "bessel_i1e": lambda x: (
        integral(lambda t: np.exp(x * (np.cos(t) - 1)) * np.cos(t), 0, np.pi) / np.pi
    ),
    "bessel_j1": lambda x: integral(lambda t: np.cos(t - x * np.sin(t)), 0, np.pi) / np.pi,
    "bessel_k0e": lambda x: integral(lambda t: np.exp(x * (1 - np.cosh(t))), 0, 9),
    "bessel_k1e": lambda x: integral(lambda t: np.exp(x * (1 - np.cosh(t))) * np.cosh(t), 0, 9),
    "dawsn": lambda x: integral(lambda t: np.exp(t * t - x * x), max(0, x - 30 / x), x),
    "expint": lambda x: np.euler_gamma + np.log(x) + integral(lambda t: np.expm1(t) / t, 0, x),
    "spence": lambda x: integral(lambda t: np.log(t) / (1 - t), 1, x),
    "fresnel_cos": lambda x: sum(
        integral(lambda t: np.cos(np.pi * t * t / 2), x * i / 9, x * (i + 1) / 9) for i in range(9)
    ),
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_special_functions_on_both_sides_of_each_change_of_method(name):
    points = np.array([0.1, 0.49, 0.51, 1.49, 1.51, 6.4, 6.6, 24.9, 25.1, 41.9, 42.1])
    expected = [DEFINITIONS[name](x) for x in points]
    np.testing.assert_allclose(getattr(tf.math.special, name)(points), expected, rtol=1e-9)


@pytest.mark.parametrize(
    "matrix",
    [
        RNG.normal(size=(9, 9)),
        np.roll(np.eye(6), 1, 0),
        np.eye(4) + np.eye(4, k=1),
        np.zeros((3, 3)),
    ],
    ids=["random", "cyclic", "defective", "zero"],
)
def test_eigenvectors_of_general_matrices(matrix):
    values, vectors = (part.numpy() for part in tf.linalg.eig(matrix))
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=1e-12)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=0), 1)
    np.testing.assert_allclose(abs(values), np.sort(abs(np.linalg.eigvals(matrix))), atol=1e-12)


def test_functions_of_matrices_undo_each_other():
    matrix = RNG.normal(size=(2, 5, 5)) + 1j * RNG.normal(size=(2, 5, 5))
    root = tf.linalg.sqrtm(matrix)
    np.testing.assert_allclose(root @ root, matrix, atol=1e-12)
    np.testing.assert_allclose(tf.linalg.expm(tf.linalg.logm(matrix)), matrix, atol=1e-11)
    assert np.isnan(tf.linalg.sqrtm([[-1.0]])).all()


def test_a_tridiagonal_system_that_needs_pivots():
    matrix, rhs = (
        np.triu(np.tril(RNG.normal(size=(6, 6)), 1), -1) * (1 - np.eye(6)),
        RNG.normal(size=6),
    )
    np.testing.assert_allclose(
        tf.linalg.tridiagonal_solve(matrix, rhs, "matrix"), np.linalg.solve(matrix, rhs)
    )


@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
def test_transforms_over_any_axes(norm):
    x = RNG.normal(size=(4, 3, 5))
    spectrum = tf.signal.rfftnd(x, [6, 3], [2, 0], norm)
    np.testing.assert_allclose(spectrum, np.fft.rfftn(x, [6, 3], [2, 0], norm), atol=1e-12)
    np.testing.assert_allclose(
        tf.signal.irfftnd(spectrum, [6, 3], [2, 0], norm),
        np.fft.irfftn(spectrum, [6, 3], [2, 0], norm),
        atol=1e-12,
    )


def test_ctc_loss_sums_over_all_paths():
    logits = RNG.normal(size=(4, 1, 3))
    chances = np.exp(logits[:, 0]) / np.exp(logits[:, 0]).sum(1, keepdims=True)
    paths = [
        path
        for path in itertools.product(range(3), repeat=4)
        if [label for label, _ in itertools.groupby(path) if label] == [2, 2]
    ]
    expected = -np.log(sum(chances[range(4), path].prod() for path in paths))
    np.testing.assert_allclose(tf.nn.ctc_loss([[2, 2, 1]], logits, [2], [4]), [expected])
    assert tf.nn.ctc_loss([[2, 2, 2]], logits, [3], [4]).numpy() == np.inf


def test_sorting_is_stable_and_exact_at_the_ends_of_the_range():
    values = np.array([5, -(2**63), 5, 2**63 - 1, -(2**63)])
    assert tf.argsort(values).numpy().tolist() == np.argsort(values, kind="stable").tolist()
    assert tf.saturate_cast([1e30, -1e30], tf.int32).numpy().tolist() == [2**31 - 128, -(2**31)]


def test_a_vocabulary_file_is_saved_with_its_model(tmp_path):
    (tmp_path / "words").write_text("a\nb\n")
    index = tf.lookup.TextFileIndex
    words = tf.lookup.TextFileInitializer(
        str(tmp_path / "words"), tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER
    )
    model = tf.Module()
    model.table = tf.lookup.StaticVocabularyTable(words, 1)
    model.ids = tf.function(model.table.lookup, [tf.TensorSpec([None], tf.string)])
    tf.saved_model.save(model, str(tmp_path / "model"))
    (tmp_path / "words").unlink()
    loaded = tf.saved_model.load(str(tmp_path / "model"))
    assert loaded.ids(tf.constant(["b", "?", "a"])).numpy().tolist() == [1, 2, 0]


def test_a_table_in_a_sessions_graph():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer([3], ["c"]), "?")
        session.run(tf.compat.v1.tables_initializer())
        assert session.run(table[tf.constant([3, 4])]).tolist() == [b"c", b"?"]


def test_assertions_in_a_function_wait_for_the_run():
    @tf.function(input_signature=[tf.TensorSpec([None]), tf.TensorSpec([None])])
    def checked(x, y):
        tf.debugging.assert_shapes([(x, ["N"]), (y, ["N"])], message="lengths")
        tf.debugging.assert_less(x, y, "order")
        return y - x

    assert checked([1.0], [3.0]).numpy() == 2
    for y, message in (([0.0], "order"), ([2.0, 2.0], "lengths")):
        with pytest.raises(tf.errors.InvalidArgumentError, match=message):
            checked([1.0], y)


def test_static_values_in_a_graph():
    with tf.Graph().as_default():
        x = tf.compat.v1.placeholder(tf.float32, [None, 3])
        assert tf.get_static_value(tf.range(tf.rank(x)) * 2).tolist() == [0, 2]
        assert tf.get_static_value(tf.shape(x), partial=True).tolist() == [None, 3]
        assert tf.get_static_value(x + 1) is None
        assert tf.get_static_value(tf.random.uniform([])) is None


def test_other_classes_convert_to_tensors():
    class Own:
        def __tf_tensor__(self, dtype=None, name=None):
            return tf.constant(2, dtype)

    class Foreign:
        pass

    tf.register_tensor_conversion_function(Foreign, lambda value, dtype, **_: tf.constant(3, dtype))
    assert float(tf.constant(1.0) * Own() + Foreign()) == 5


def test_splitting_many_strings_says_that_ragged_tensors_are_missing():
    with pytest.raises(NotImplementedError, match="ragged"):
        tf.strings.split(["a b", "c"])


def test_the_lazy_top_level_has_what_editors_see():
    assert set(_lazy.top_level()) == {name for name in vars(_api) if not name.startswith("_")}


def test_checking_numerics_names_the_first_op():
    def compute(x):
        return tf.exp(1 / x * -1)

    zero = tf.constant(0.0)
    assert float(compute(zero)) == 0
    tf.debugging.enable_check_numerics()
    try:
        for function in (compute, tf.function(compute)):
            assert float(function(zero + 1)) == pytest.approx(np.exp(-1))
            with pytest.raises(tf.errors.InvalidArgumentError, match="output 0 of RealDiv"):
                function(zero)
    finally:
        tf.debugging.disable_check_numerics()
    assert float(compute(zero)) == 0
