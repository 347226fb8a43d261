"""Cases for csrc/ops/activation."""

from tests.compat import case, knows_less
from tests.compat.draw import COMMON, FLOATS


def features(g):
    among = FLOATS if g.op.startswith("Leaky") else COMMON
    return g.with_specials(g.array(g.shape(), g.dtype(among=among), -8, 8))


def alpha(g):
    return {"alpha": g.float(-1, 2)} if g.op.startswith("Leaky") else {}


@case("Relu", "Relu6", tolerance=0)
@case("LeakyRelu", "Elu", "Selu", "Softplus", "Softsign")
def activation(g):
    return {"features": features(g), **alpha(g)}


@case("Sigmoid", "Tanh")
def squashing(g):
    return {"x": features(g)}


@case("ReluGrad", "Relu6Grad", "LeakyReluGrad", "SoftplusGrad", "SoftsignGrad")
def gradient_from_input(g):
    x = features(g)
    return {"gradients": g.array(x.shape, x.dtype), "features": x, **alpha(g)}


@case("EluGrad", "SeluGrad")
def gradient_from_output(g):
    y = g.array(g.shape(), g.dtype(), -1, 2)
    return {"gradients": g.array(y.shape, y.dtype), "outputs": y}


@case("SigmoidGrad", "TanhGrad")
def squashing_gradient(g):
    y = g.array(g.shape(), g.dtype(), 0, 1)
    return {"y": y, "dy": g.array(y.shape, y.dtype)}


@case("BiasAdd", "BiasAddV1", tolerance=0)
def bias_add(g):
    value = g.array(g.shape(2, 5), g.dtype())
    attrs = {} if g.op == "BiasAddV1" else {"data_format": g.choice(["NHWC", "NCHW"])}
    channels = value.shape[1 if attrs.get("data_format") == "NCHW" else -1]
    return {"value": value, "bias": g.array([channels], value.dtype), **attrs}


@case("BiasAddGrad", tolerance=4)
def bias_add_grad(g):
    gradient = g.array(g.shape(2, 5, high=3), g.dtype())
    return {"out_backprop": gradient, "data_format": g.choice(["NHWC", "NCHW"])}


@case("Softmax", "LogSoftmax", tolerance=2)
def softmax(g):
    logits = g.array([*g.shape(0, 2), g.dim(40)], g.dtype(), -8, 8)
    return {"logits": g.with_specials(logits, 0.01)}


BATCH_MAY_BROADCAST = knows_less(
    "An unknown dimension beside a dimension of 1 stays unknown, since the two broadcast."
    " TensorFlow infers 1."
)


@case("SoftmaxCrossEntropyWithLogits", tolerance=4, differences=[BATCH_MAY_BROADCAST])
def cross_entropy(g):
    logits = g.array(g.shape(2, 2), g.dtype())
    return {
        "features": logits,
        "labels": g.array(g.broadcastable(logits.shape), logits.dtype, 0, 1),
    }


@case("SparseSoftmaxCrossEntropyWithLogits", tolerance=2)
def sparse_cross_entropy(g):
    logits = g.array(g.shape(2, 2), g.dtype())
    batch, classes = logits.shape
    return {"features": logits, "labels": g.indices([batch], classes, g.dtype("Tlabels"))}
