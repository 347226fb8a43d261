import numpy as np

from tests.compat import case, stricter


def _operands(g, dtypes, batches, transposes):
    m, n, k = g.dim(20), g.dim(20), g.dim(8)
    shapes = [[m, k][:: -1 if transposes[0] else 1], [k, n][:: -1 if transposes[1] else 1]]
    return [
        g.array(batch + shape, dtype)
        for batch, shape, dtype in zip(batches, shapes, dtypes, strict=True)
    ]


@case("MatMul")
def matmul(g):
    transposes = g.bool(), g.bool()
    a, b = _operands(g, [g.dtype("T", without=["int16"])] * 2, [[], []], transposes)
    return {"a": a, "b": b, "transpose_a": transposes[0], "transpose_b": transposes[1]}


@case("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def batch_matmul(g):
    batch, adjoints, extra = g.shape(0, 3, high=3), (g.bool(), g.bool()), {}
    batches = [batch if g.op == "BatchMatMul" else g.broadcastable(batch) for _ in "xy"]
    if g.op == "BatchMatMulV3":
        extra["Tout"] = g.dtype("Tout")
        is_mixed = extra["Tout"] == np.int32 and g.bool()
        dtypes = [g.choice(["int8", "uint8"]) if is_mixed else extra["Tout"] for _ in "xy"]
    else:
        dtypes = [g.dtype("T", without=["int16"] if g.op == "BatchMatMul" else [])] * 2
    x, y = _operands(g, dtypes, batches, adjoints)
    return {"x": x, "y": y, "adj_x": adjoints[0], "adj_y": adjoints[1], **extra}


_EMPTY_LABEL = stricter(
    "A label has one size throughout. TensorFlow lets a size of 0 disagree with later ones.",
    lambda args: any(operand.size == 0 for operand in args.inputs),
    mutated=("inputs", "equation"),
)


@case("Einsum", differences=[_EMPTY_LABEL])
def einsum(g):
    dtype, sizes, batch = g.dtype("T"), {label: g.dim(3) for label in "abcd"}, g.shape(0, 2, high=3)
    has_ellipsis = g.bool(0.4)

    def spell(labels, at):
        return "".join([*labels[:at], "..." * has_ellipsis, *labels[at:]])

    terms, inputs, used = [], [], []
    for _ in range(g.int(1, 2)):
        labels = [g.choice("abcd") for _ in range(g.int(0, 3))]
        at, shape = g.int(0, len(labels)), [sizes[label] for label in labels]
        shape[at:at] = g.broadcastable(batch) if has_ellipsis else []
        terms.append(spell(labels, at))
        inputs.append(g.array(shape, dtype, -1, 1))
        used += labels
    output = [g.choice(used) for _ in range(g.int(0, min(3, len(used))))]
    equation = f"{','.join(terms)}->{spell(output, g.int(0, len(output)))}"
    return {"inputs": inputs, "equation": equation}
