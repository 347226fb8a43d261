import numpy as np

from tests.compat import case, stricter


def steps_that_ran(args, arrays):
    """TensorFlow leaves the gates beyond `seq_len_max` unwritten."""
    steps = int(getattr(args, "seq_len_max", len(arrays[0])))
    return [a if i in (1, 6) else a[:steps] for i, a in enumerate(arrays)]


@case(
    "LSTMBlockCell",
    "BlockLSTM",
    "BlockLSTMV2",
    view=steps_that_ran,
    differences=[
        stricter("The peephole weights must hold one value a cell.", mutated=("wci", "wcf", "wco"))
    ],
)
def lstm(g):
    dtype = g.dtype("T")
    batch, inputs, cells = g.int(1, 4), g.int(1, 9), g.choice([1, 3, 20])
    time = [] if g.op == "LSTMBlockCell" else [g.int(1, 6)]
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
