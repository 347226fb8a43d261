import numpy as np
import pytest

import tfcore as tf
from tests import flow_programs

ops = tf.raw_ops
v1 = tf.compat.v1


@pytest.mark.parametrize("style", ["v1", "v2", "mixed"])
def test_random_programs_match_python(style, optimization):
    rng = np.random.default_rng(7)
    feeds = [{"x": np.float32(x), "y": np.float32(y)} for x, y in [(0, 3), (3, 1), (-1, 2), (2, 2)]]
    for _ in range(60):
        program = flow_programs.draw(rng, ["x", "y", "z"], 4)
        expected = [flow_programs.interpret(program, {**f, "z": np.float32(2)}) for f in feeds]
        assert flow_programs.run(tf, program, style, feeds) == expected, program


def test_only_the_taken_branch_has_effects(optimization):
    with tf.Graph().as_default(), v1.Session() as session:
        counter = ops.VariableV2(shape=[], dtype=tf.int32)
        taken = v1.placeholder(tf.bool, [])
        _, inside = ops.RefSwitch(data=counter, pred=taken)
        bump = ops.AssignAdd(ref=inside, value=1).op
        session.run(ops.Assign(ref=counter, value=0))
        for value in (True, False, True, False, False):
            session.run(bump, {taken: value})
        assert session.run(counter) == 2


def test_merge_tells_which_input_was_live(optimization):
    with tf.Graph().as_default(), v1.Session() as session:
        taken = v1.placeholder_with_default(False, [])
        value, index = ops.Merge(inputs=list(ops.Switch(data=5.0, pred=taken)))
        assert session.run([value, index]) == [5, 0]
        assert session.run([value, index], {taken: True}) == [5, 1]


def test_fetching_from_an_untaken_branch_fails(optimization):
    with tf.Graph().as_default(), v1.Session() as session:
        untaken, _ = ops.Switch(data=1.0, pred=True)
        with pytest.raises(tf.errors.InvalidArgumentError, match="not taken"):
            session.run(untaken + 1.0)


def test_a_failure_in_an_untaken_branch_is_not_reported(optimization):
    with tf.Graph().as_default(), v1.Session() as session:
        taken = v1.placeholder(tf.bool, [])
        other, inside = ops.Switch(data=1, pred=taken)
        with tf.control_dependencies([ops.Identity(input=inside)]):
            bad = ops.FloorDiv(x=1, y=0)
        result, _ = ops.Merge(inputs=[other, bad])
        assert session.run(result, {taken: False}) == 1
        with pytest.raises(tf.errors.InvalidArgumentError, match="FloorDiv"):
            session.run(result, {taken: True})


def import_built(build):
    builder = flow_programs.Builder(v1.GraphDef(), "v1")
    fetch = build(builder)
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(builder.graph_def, name="")
    return v1.Session(graph=graph), fetch


def test_a_cycle_is_refused():
    session, fetch = import_built(lambda b: b.op("Identity", "loop:0", name="loop"))
    with pytest.raises(tf.errors.InvalidArgumentError, match="cycle"):
        session.run(fetch)


def test_a_tensor_inside_a_loop_cannot_be_fetched():
    session, fetch = import_built(lambda b: b.op("Enter", b.constant(1), frame_name="f"))
    with pytest.raises(tf.errors.InvalidArgumentError, match="inside a loop"):
        session.run(fetch)


def test_a_recursive_function_is_refused():
    def build(builder):
        def body(inner, values):
            return [inner.apply("PartitionedCall", [], values, f=inner.function.signature.name)]

        name = builder.define(["x"], body)
        return builder.apply("PartitionedCall", [], {"x": builder.constant(1)}, f=name)

    session, fetch = import_built(build)
    with pytest.raises(tf.errors.InvalidArgumentError, match="recursive"):
        session.run(fetch)


def test_a_call_with_the_wrong_types_is_refused():
    def build(builder):
        name = builder.define(["x", "y"], lambda inner, values: [values["x"]])
        return builder.apply("PartitionedCall", [], {"x": builder.constant(1)}, f=name)

    session, fetch = import_built(build)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"takes \(float32, float32\)"):
        session.run(fetch)
