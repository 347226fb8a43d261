import numpy as np
import pytest
from numpy.testing import assert_allclose

import tfcore as tf
from tfcore import errors, raw_ops

BATCH, INPUTS, CELLS, TIME = 3, 5, 21, 6


def random(**shapes):
    rng = np.random.default_rng(0)
    return {name: rng.uniform(-1, 1, shape).astype(np.float32) for name, shape in shapes.items()}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def lstm_inputs():
    state, weights = (BATCH, CELLS), (INPUTS + CELLS, 4 * CELLS)
    peepholes = dict.fromkeys(["wci", "wcf", "wco"], CELLS)
    return random(
        x=(TIME, BATCH, INPUTS), cs_prev=state, h_prev=state, w=weights, b=4 * CELLS, **peepholes
    )


def lstm(x, cs_prev, h_prev, w, b, wci, wcf, wco, *, order, forget_bias, cell_clip, use_peephole):
    cs, h, steps = cs_prev, h_prev.astype(np.float64), []
    for row in x:
        gates = dict(zip(order, np.split(np.hstack([row, h]) @ w + b, 4, 1), strict=True))
        i = sigmoid(gates["i"] + use_peephole * wci * cs)
        f = sigmoid(gates["f"] + use_peephole * wcf * cs + forget_bias)
        cs = i * np.tanh(gates["c"]) + f * cs
        if cell_clip > 0:
            cs = cs.clip(-cell_clip, cell_clip)
        o = sigmoid(gates["o"] + use_peephole * wco * cs)
        h = o * np.tanh(cs)
        steps.append([i, cs, f, o, np.tanh(gates["c"]), np.tanh(cs), h])
    return np.swapaxes(steps, 0, 1)


@pytest.mark.parametrize(("cell_clip", "use_peephole"), [(-1.0, False), (0.4, True)])
def test_lstm(cell_clip, use_peephole):
    inputs = lstm_inputs()
    attrs = {"cell_clip": cell_clip, "use_peephole": use_peephole}
    expected = lstm(**inputs, order="icfo", forget_bias=0.5, **attrs)
    cell = raw_ops.LSTMBlockCell(**inputs | {"x": inputs["x"][0]}, forget_bias=0.5, **attrs)
    assert_allclose(list(cell), expected[:, 0], atol=1e-5)

    expected[:, 4:] = 0
    block = raw_ops.BlockLSTM(seq_len_max=4, **inputs, forget_bias=0.5, **attrs)
    assert_allclose(list(block), expected, atol=1e-5)
    block = raw_ops.BlockLSTMV2(seq_len_max=TIME, **inputs, **attrs)
    assert_allclose(list(block), lstm(**inputs, order="ifco", forget_bias=0, **attrs), atol=1e-5)


def test_lstm_with_constant_weights():
    inputs = lstm_inputs()
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.float32)
        outputs = raw_ops.BlockLSTMV2(seq_len_max=TIME, **inputs | {"x": x})
        results = session.run(list(outputs), {x: inputs["x"]})
    expected = lstm(**inputs, order="ifco", forget_bias=0, cell_clip=0, use_peephole=False)
    assert_allclose(results, expected, atol=1e-5)


def test_lstm_refuses_bad_arguments():
    inputs = lstm_inputs()
    with pytest.raises(errors.InvalidArgumentError, match="seq_len_max must be between"):
        raw_ops.BlockLSTM(seq_len_max=TIME + 1, **inputs)
    with pytest.raises(errors.InvalidArgumentError, match=r"w must have shape \[26,84\]"):
        raw_ops.BlockLSTM(seq_len_max=1, **inputs | {"w": inputs["w"][1:]})


def test_gru():
    rows = INPUTS + CELLS
    inputs = random(
        x=(BATCH, INPUTS),
        h_prev=(BATCH, CELLS),
        w_ru=(rows, 2 * CELLS),
        w_c=(rows, CELLS),
        b_ru=2 * CELLS,
        b_c=CELLS,
    )
    x, h, w_ru, w_c, b_ru, b_c = inputs.values()
    r, u = np.split(sigmoid(np.hstack([x, h]) @ w_ru + b_ru), 2, 1)
    c = np.tanh(np.hstack([x, r * h]) @ w_c + b_c)
    assert_allclose(list(raw_ops.GRUBlockCell(**inputs)), [r, u, c, u * h + (1 - u) * c], atol=1e-5)
    with pytest.raises(errors.InvalidArgumentError, match="b_c must have shape"):
        raw_ops.GRUBlockCell(**inputs | {"b_c": b_ru})
