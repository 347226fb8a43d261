"""Fine-tuning models that TensorFlow saved."""

import json
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf
from tfcore._protos import message_class

FIXTURES = Path(__file__).parents[1] / "fixtures"


def load(name):
    """The model's float variables, and a loss on its stored inputs."""
    folder = FIXTURES / name
    case = json.loads((folder / "case.json").read_text())
    model = tf.saved_model.load(folder / case["model"], case["tags"])
    signature = model.signatures[case["signature"]]
    inputs = {key: tf.constant(value) for key, value in np.load(folder / "inputs.npz").items()}

    def loss():
        outputs = [y for y in signature(**inputs).values() if y.dtype.is_floating]
        return tf.add_n([tf.reduce_sum(tf.sin(y + 0.3)) for y in outputs])

    return model, [v for v in model.variables if v.trainable and v.dtype.is_floating], loss


@pytest.mark.parametrize("name", ["keras_cnn", "keras2_optimizer", "keras3_optimizer", "tf1_model"])
def test_a_small_step_changes_the_loss_as_the_gradient_says(name, run):
    _model, variables, loss = load(name)

    def gradients():
        with tf.GradientTape() as tape:
            value = loss()
        found = tape.gradient(value, variables, unconnected_gradients="zero")
        return [tf.convert_to_tensor(g) for g in found]

    found = run(gradients)
    slope = float(tf.linalg.global_norm(found))
    assert slope > 0.01
    losses, step = [], 2e-3
    for move in (step, -2 * step):
        for variable, gradient in zip(variables, found, strict=True):
            variable.assign_add(gradient * (move / slope))
        losses.append(float(loss()))
    assert (losses[0] - losses[1]) / (2 * step) == pytest.approx(slope, rel=0.02)


def save_v1_graph(folder, build):
    """Loads `build(x)`, a graph that may have the control flow of TensorFlow 1, as a function."""
    with tf.Graph().as_default() as graph:
        tf.identity(build(tf.compat.v1.placeholder(tf.float32, [], name="x")), name="y")
    return load_graph(folder, graph.as_graph_def()).prune("x:0", "y:0")


def load_graph(folder, graph_def):
    model = message_class("SavedModel")()
    meta = model.meta_graphs.add(graph_def=graph_def)
    meta.meta_info_def.tags.append("serve")
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())
    return tf.saved_model.load(folder)


def test_a_v1_conditional_takes_one_branch(tmp_path):
    def build(x):
        negative, positive = tf.raw_ops.Switch(data=x, pred=x > 0)
        with tf.control_dependencies([tf.identity(negative)]):
            floor = tf.constant(7.0)
        return tf.raw_ops.Merge(inputs=[floor, positive * positive]).output * x

    function = save_v1_graph(tmp_path, build)
    for value, expected in ((3.0, (27, 27)), (-1.0, (-7, 7))):
        x = tf.constant(value)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        assert (y, tape.gradient(y, x)) == expected


def test_a_v1_loop_runs_under_a_tape_and_refuses_only_its_gradient(tmp_path):
    folder = FIXTURES / "tf1_control_flow"
    case = json.loads((folder / "case.json").read_text())
    inputs = {case["feeds"][k]: tf.constant(v) for k, v in np.load(folder / "inputs.npz").items()}
    model = load_graph(
        tmp_path, tf.compat.v1.GraphDef.FromString((folder / "graph.pb").read_bytes())
    )
    function = model.prune(list(inputs), list(case["fetches"].values()))
    floats, w = [x for x in inputs.values() if x.dtype.is_floating], tf.Variable(2.0)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(floats)
        total = sum(tf.reduce_sum(y) for y in function(*inputs.values()) if y.dtype.is_floating)
        y = total * w
    assert tape.gradient(y, w) == total
    with pytest.raises(LookupError, match="TensorFlow 1"):
        tape.gradient(y, floats)
