import numpy as np

from tests.compat import case, stricter

PEEPHOLES = stricter(
    "The peephole weights must hold one value a cell.", mutated=("wci", "wcf", "wco")
)


def steps_that_ran(args, arrays):
    """TensorFlow leaves the gates beyond `seq_len_max` unwritten."""
    steps = int(getattr(args, "seq_len_max", len(arrays[0])))
    return [a if i in (1, 6) else a[:steps] for i, a in enumerate(arrays)]


@case(
    "LSTMBlockCell",
    "BlockLSTM",
    "BlockLSTMV2",
    view=steps_that_ran,
    differences=[PEEPHOLES],
)
def lstm(g):
    dtype = g.dtype("T")
    batch, inputs, cells = g.int(1, 4), g.int(1, 9), g.choice([1, 3, 20])
    time = [] if g.op.startswith("LSTMBlockCell") else [g.int(1, 6)]
    shapes = {
        "x": [*time, batch, inputs],
        "cs_prev": [batch, cells],
        "h_prev": [batch, cells],
        "w": [inputs + cells, 4 * cells],
        "wci": [cells],
        "wcf": [cells],
        "wco": [cells],
        "b": [4 * cells],
    }
    arguments = {name: g.array(shape, dtype, -0.7, 0.7) for name, shape in shapes.items()}
    if time:
        arguments["seq_len_max"] = g.indices([], time[0] + 1, np.int64)
    if g.op != "BlockLSTMV2":
        arguments["forget_bias"] = g.float(-1, 1)
    return arguments | {"cell_clip": g.choice([-1.0, 0.0, 0.3]), "use_peephole": g.bool()}


@case("GRUBlockCell")
def gru(g):
    batch, inputs, cells = g.int(1, 4), g.int(1, 9), g.choice([1, 3, 20])
    shapes = {
        "x": [batch, inputs],
        "h_prev": [batch, cells],
        "w_ru": [inputs + cells, 2 * cells],
        "w_c": [inputs + cells, cells],
        "b_ru": [2 * cells],
        "b_c": [cells],
    }
    return {name: g.array(shape, low=-1, high=1) for name, shape in shapes.items()}


@case(
    "LSTMBlockCellGrad",
    "BlockLSTMGrad",
    "BlockLSTMGradV2",
    tolerance=10,
    differences=[
        PEEPHOLES,
        stricter(
            "The input, the saved outputs and their gradients must agree in shape.",
            when=lambda a: "must be equal" in a.error,
        ),
    ],
)
def lstm_gradient(g):
    arguments = lstm(g)
    del arguments["cell_clip"]
    arguments.pop("forget_bias", None)
    x = arguments["x"]
    shape = [*x.shape[:-1], len(arguments["wci"])]
    saved = ["i", "cs", "f", "o", "ci", "co", "cs_grad", "h_grad", *["h"] * (x.ndim == 3)]
    return arguments | {name: g.array(shape, x.dtype, 0, 1) for name in saved}


@case("GRUBlockCellGrad")
def gru_gradient(g):
    arguments = gru(g)
    shape = arguments["h_prev"].shape
    return arguments | {name: g.array(shape, low=0, high=1) for name in ("r", "u", "c", "d_h")}
