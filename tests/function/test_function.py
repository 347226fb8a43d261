import concurrent.futures
import copy
import dataclasses
import gc
import pickle
import sys
import weakref

import numpy as np
import pytest

import tfcore as tf

v1 = tf.compat.v1


@tf.function
def double(x):
    return x * 2


def test_what_causes_a_new_trace():
    @dataclasses.dataclass(frozen=True)
    class Settings:
        rate: float

    traces = []
    f = tf.function(lambda x, k=1, **rest: traces.append(x))
    one, other = tf.ones([2]), object()
    for is_new, args, kwargs in [
        (True, [one], {}),
        (False, [tf.zeros([2])], {}),
        (False, [np.ones(2, "f"), 1], {}),
        (False, [], {"k": 1, "x": one}),
        (True, [one, True], {}),
        (True, [one, 1.0], {}),
        (True, [one, float("nan")], {}),
        (False, [one, float("nan")], {}),
        (True, [tf.ones([3])], {}),
        (True, [tf.ones([2], tf.int32)], {}),
        (True, [[one]], {}),
        (True, [(one,)], {}),
        (True, [{"a": one, "b": 1}], {}),
        (False, [{"b": 1, "a": one}], {}),
        (True, [Settings(0.1)], {}),
        (False, [Settings(0.1)], {}),
        (True, [other], {}),
        (False, [other], {}),
        (True, [one], {"extra": None}),
    ]:
        count = len(traces)
        for _ in range(3):
            f(*args, **kwargs)
        assert len(traces) == count + is_new, (args, kwargs)


def test_repeated_calls_pass_the_right_tensors():
    default = (tf.constant(7),)
    f = tf.function(lambda a, b, c=default: {"z": a - b, "a": [c[0], None]})
    for i in range(3):
        a, b = tf.constant(10 + i), tf.constant(i * 2)
        for result in (f(a, b), f(b=b, a=a), f(a, b=b), f(a.numpy(), b, (tf.constant(7),))):
            assert list(result) == ["z", "a"]
            assert (int(result["z"]), int(result["a"][0]), result["a"][1]) == (10 - i, 7, None)


def test_general_traces_serve_specific_calls():
    f = tf.function(lambda x: x.shape[0] or -1, reduce_retracing=True)
    assert [int(f(tf.ones([n]))) for n in (1, 2, 3, 1)] == [1, -1, -1, 1]
    assert f.experimental_get_tracing_count() == 2


def test_input_signature():
    spec = tf.TensorSpec([None], tf.int64)
    f = tf.function(lambda x, scale=3: x["a"] * scale, input_signature=[{"a": spec}])
    assert f({"a": [1, 2]}).numpy().tolist() == [3, 6]
    assert f(x={"a": np.int32([4])}).numpy().tolist() == [12]
    assert f.experimental_get_tracing_count() == 1
    for wrong in ({"a": [[1]]}, {"a": tf.ones([1])}, {"b": [1]}, {"a": [0.5]}):
        with pytest.raises(TypeError, match="input_signature"):
            f(wrong)
    with pytest.raises(TypeError, match="only nests of TensorSpec"):
        tf.function(lambda x: x, input_signature=[3])


def test_concrete_functions():
    weight = tf.Variable(2.0)
    f = tf.function(lambda pair, power: (pair[0] * weight + pair[1]) ** power)
    spec = tf.TensorSpec([None])
    concrete = f.get_concrete_function([spec, spec], 2)
    x = tf.ones([1])
    assert concrete([x, x]) == concrete([x, x], power=2) == concrete(pair=x, pair_1=x) == 9
    assert f.get_concrete_function([spec, spec], 2) is concrete
    assert concrete.variables[0] is weight
    assert concrete.outputs[0].shape.as_list() == [None]
    assert "Pow" in {node.op for node in concrete.graph.as_graph_def().node}
    assert "power (POSITIONAL_OR_KEYWORD): Literal[2]" in str(concrete)
    with pytest.raises(TypeError, match="power must be 2"):
        concrete([x, x], 3)


def test_effects_happen_in_program_order(tmp_path):
    v = tf.Variable(1.0)
    log = f"file://{tmp_path}/log"
    add = tf.function(lambda amount: v.assign_add(amount, read_value=False))

    @tf.function
    def f():
        before = v + 0
        v.assign(v * 2)
        tf.print("doubled", v, output_stream=log)
        add(tf.constant(1.0))
        if v > 0:
            v.assign(v * 10)
        tf.print({"v": v}, tf.range(9), sep="|", output_stream=log)
        return before, v

    assert [[float(x) for x in f()] for _ in range(2)] == [[1, 30], [30, 610]]
    assert (tmp_path / "log").read_text().splitlines()[:2] == [
        "doubled 2",
        "{'v': 30}|[0 1 2 ... 6 7 8]",
    ]


def test_eager_print(capsys):
    tf.print("a", tf.constant("b"), [1, tf.constant([2.5])], output_stream=sys.stdout, end="!")
    assert capsys.readouterr().out == 'a "b" [1, [2.5]]!'


def test_variables_are_made_once_per_instance():
    class Accumulator:
        total = None

        @tf.function
        def __call__(self, x):
            if self.total is None:
                self.total = tf.Variable(x * 100)
                self.copy = tf.Variable(self.total + 1)
            return self.total.assign_add(x)

    first, second = Accumulator(), Accumulator()
    one = tf.constant(1)
    assert [int(f(x)) for f, x in [(first, one), (first, one), (second, one + 1)]] == [
        101,
        102,
        202,
    ]
    assert int(first.copy) == 101
    assert int(Accumulator()(one)) == 101
    watcher = weakref.ref(first.total)
    del first
    assert watcher() is None
    with pytest.raises(ValueError, match="created on the first call"):
        tf.function(lambda: tf.Variable(1.0) + 1)()


def test_traces_do_not_keep_their_arguments_alive():
    f = tf.function(lambda model: model.v + 1)
    watchers = []
    for value in range(3):
        model = tf.Module()
        model.v = tf.Variable(value)
        assert f(model) == value + 1
        watchers.append(weakref.ref(model.v.handle))
    gc.collect()
    assert [watcher() is None for watcher in watchers] == [True, True, False]


def test_init_scope_and_running_eagerly():
    modes = []

    @tf.function
    def f():
        with tf.init_scope():
            modes.append(tf.executing_eagerly())
        modes.append(tf.inside_function())

    f(), f()
    tf.config.run_functions_eagerly(True)
    try:
        f()
    finally:
        tf.config.run_functions_eagerly(False)
    assert modes == [True, True, True, False]


def test_a_closure_over_a_graphs_tensor_is_traced_again_for_another_graph():
    holder = []
    inner = tf.function(lambda: holder[-1] + 1)

    def outer(x):
        holder.append(x)
        return inner()

    assert [int(tf.function(outer)(tf.constant(n))) for n in (1, 5)] == [2, 6]
    with pytest.raises(TypeError, match="out of scope"):
        holder[0] + 1


def test_endless_recursion_is_refused():
    @tf.function
    def factorial(n):
        return n * factorial(n - 1) if n > 1 else 1

    assert factorial(4) == 24
    with pytest.raises(RecursionError, match="calls itself"):
        factorial(tf.constant(4))


def test_threads_share_one_trace():
    f = tf.function(lambda x: x * x)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: int(f(tf.constant(n))), range(200)))
    assert results == [n * n for n in range(200)]
    assert f.experimental_get_tracing_count() == 1


def test_changing_an_argument_is_refused():
    batch = {"x": tf.ones([2])}
    assert list(tf.function(lambda items: {**items, "y": 1})(batch)) == ["x", "y"]
    with pytest.raises(ValueError, match="should not modify"):
        tf.function(lambda items: items.pop("x"))(batch)


def test_copying():
    assert pickle.loads(pickle.dumps(double)) is double
    assert copy.deepcopy(tf.function(lambda: 3))() == 3


def test_datasets_and_iterators():
    @tf.function
    def total(items, limit):
        result = tf.constant(0, tf.int64)
        for i, value in enumerate(items):
            if i >= limit:
                break
            result += value
        return result

    assert [int(total(tf.data.Dataset.range(n), 4)) for n in (3, 9)] == [3, 6]
    assert total.experimental_get_tracing_count() == 1

    @tf.function(input_signature=[tf.data.IteratorSpec(tf.TensorSpec([], tf.int64))])
    def until_odd_square(iterator):
        first = next(iterator)
        for value in iterator:
            if value % 2 == 1:
                return first + value * value
        return first

    iterator = iter(tf.data.Dataset.range(5))
    assert [int(until_odd_square(iterator)) for _ in range(3)] == [1, 11, 4]


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_tensor_array(wrap):
    rows = np.arange(8, dtype="f").reshape(4, 2)

    def use(x):
        array = tf.TensorArray(tf.float32, 4, clear_after_read=False).unstack(x)
        sparse = tf.TensorArray(tf.float32, 3).scatter([2, 0], x[:2])
        pieces = tf.TensorArray(tf.float32, 2, infer_shape=False).split(x, [1, 3])
        return array.gather([3, 1]), array.concat(), sparse.stack(), pieces.read(1), array.size()

    expected = rows[[3, 1]], rows.ravel(), [rows[1], [0, 0], rows[0]], rows[1:], 4
    for actual, wanted in zip(wrap(use)(tf.constant(rows)), expected, strict=True):
        np.testing.assert_array_equal(actual, wanted)
    append = wrap(lambda array, x: array.write(array.size(), x))
    array = tf.TensorArray(tf.int32, 0, dynamic_size=True)
    for n in range(3):
        array = append(array, tf.constant(n))
    assert array.stack().numpy().tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="infer_shape=False"):
        wrap(lambda: tf.TensorArray(tf.int32, 2).write(0, 1).write(1, [1]))()


def test_mismatched_branches_and_loops():
    def traced(body):
        return tf.function(body).get_concrete_function(tf.TensorSpec([], tf.bool))

    with pytest.raises(TypeError, match="int32 in one and float32"):
        traced(lambda p: tf.cond(p, lambda: 1, lambda: 1.0))
    with pytest.raises(ValueError, match="same structure"):
        traced(lambda p: tf.cond(p, lambda: [1, 2], lambda: [1]))

    def grow(p, **options):
        return tf.while_loop(
            lambda _: p, lambda x: [tf.concat([x, x], 0)], [tf.ones([1])], **options
        )

    with pytest.raises(ValueError, match="shape_invariants"):
        traced(lambda p: grow(p))
    relaxed = traced(lambda p: grow(p, shape_invariants=[[None]], maximum_iterations=3))
    assert relaxed(True)[0].shape == [8]
    with pytest.raises(tf.errors.InvalidArgumentError, match="More than one"):
        traced(lambda p: tf.case([(p, lambda: 1), (p, lambda: 2)], exclusive=True))(True)


def test_control_flow_and_functions_in_a_session():
    with tf.Graph().as_default(), v1.Session() as session:
        n = v1.placeholder(tf.int32, [])
        steps = tf.Variable(0)

        def body(i, total):
            with tf.control_dependencies([steps.assign_add(1)]):
                return i + 1, total + tf.cond(i % 2 > 0, lambda: double(i), lambda: n)

        _, total = tf.while_loop(lambda i, _: i < n, body, [0, 0])
        session.run(v1.global_variables_initializer())
        assert session.run(total, {n: 4}) == 4 + 2 + 4 + 6
        assert session.run(steps) == 4


def test_a_seeded_sequence_survives_changes_to_variables_and_restarts_with_the_seed():
    offset = tf.Variable(0.0)
    draw = tf.function(lambda: tf.random.uniform([]) + offset * 0)
    runs = []
    for _ in range(2):
        tf.random.set_seed(1)
        runs.append([float(draw()) + 0 * float(offset.assign_add(1)) for _ in range(6)])
    tf.random.set_seed(None)
    assert len(set(runs[0])) == 6
    assert runs[0] == runs[1]


def test_training_and_saving_in_a_session(tmp_path):
    with tf.Graph().as_default():
        x, w = v1.placeholder(tf.float32, [None]), tf.Variable(0.0, name="w")
        step = v1.assign_sub(w, 0.1 * tf.gradients(tf.reduce_mean((x * w - 2 * x) ** 2), w)[0])
        saver = v1.train.Saver()
        with v1.Session() as session:
            session.run(v1.variables_initializer([w]))
            assert [session.run(step, {x: [1, 2]}) for _ in range(3)] == [1, 1.5, 1.75]
            saver.save(session, tmp_path / "model", global_step=3)
        with v1.Session() as session:
            saver.restore(session, tf.train.latest_checkpoint(tmp_path))
            assert session.run(v1.while_loop(lambda i: i < 5, lambda i: i + w, [0.0])) == 5.25
    by_name = tf.Variable(0.0, name="w")
    tf.train.Checkpoint(v=by_name).read(tmp_path / "model-3").assert_existing_objects_matched()
    assert by_name.numpy() == 1.75
