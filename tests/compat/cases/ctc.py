"""Cases for csrc/ops/ctc."""

import numpy as np

from tests.compat import case, laxer, other_values

FLOAT64 = other_values(
    "With float64 inputs the result has float64's accuracy. TensorFlow's has float32's.",
    when=lambda a: a.inputs.dtype == np.float64,
)
COLLAPSED = laxer(
    "Labels need fit the sequence only after `preprocess_collapse_repeated` has shortened them.",
    when=lambda a: a.preprocess_collapse_repeated and "Not enough time" in a.error,
)


@case("CTCGreedyDecoder")
def ctc_greedy_decoder(g):
    steps, batch, classes = g.int(1, 9), g.int(1, 4), g.int(1, 4)
    return {
        "inputs": g.array([steps, batch, classes], g.dtype("T")),
        "sequence_length": g.indices([batch], steps + 1),
        "merge_repeated": g.bool(),
        "blank_index": g.axis(classes),
    }


@case("CTCBeamSearchDecoder", differences=[FLOAT64])
def ctc_beam_search_decoder(g):
    steps, batch, classes, width = g.int(2, 12), g.int(1, 3), g.int(2, 6), g.choice([1, 2, 5, 30])
    return {
        "inputs": g.array([steps, batch, classes], g.dtype("T")),
        "sequence_length": g.array([batch], "int32", 2, steps),
        "beam_width": width,
        "top_paths": g.int(1, min(width, 2)),
        "merge_repeated": g.bool(),
    }


@case("CTCLoss", tolerance=10, differences=[FLOAT64, COLLAPSED])
def ctc_loss(g):
    steps, batch, classes = g.int(3, 9), g.int(1, 3), g.int(2, 5)
    indices = np.array([(row, i) for row in range(batch) for i in range(g.int(1, 4))], np.int64)
    return {
        "inputs": g.array([steps, batch, classes], g.dtype("T")),
        "labels_indices": indices,
        "labels_values": g.indices([len(indices)], classes - 1),
        "sequence_length": g.array([batch], "int32", 3, steps),
        "preprocess_collapse_repeated": g.bool(),
        "ctc_merge_repeated": g.bool(),
        "ignore_longer_outputs_than_inputs": g.bool(),
    }
