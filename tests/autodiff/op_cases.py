"""For every op with a gradient, arguments at which to check it.

Each float or complex array is differentiated, unless it is wrapped in `fixed`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

import tfcore as tf

ops = tf.raw_ops
rng = np.random.default_rng(7)
fixed = tf.constant


@dataclass
class Case:
    ops: str
    function: Callable
    arguments: list
    #: Whether the rule works on inputs of unknown size, and whether it can be differentiated.
    any_size: bool = True
    twice: bool = True


CASES = []


def u(*shape, low=-2.0, high=2.0, dtype=np.float64):
    """Values that keep their distance from each other and from the middle of the range."""
    size = int(np.prod(shape))
    slots = 2 * ((size + 1) // 2)
    places = rng.permutation(slots)[:size] + rng.uniform(0.3, 0.7, size)
    return (low + (high - low) * places / slots).reshape(shape).astype(dtype)


def pos(*shape, dtype=np.float64):
    return u(*shape, low=0.5, high=2.5, dtype=dtype)


def unit(*shape, dtype=np.float64):
    return u(*shape, low=0.05, high=0.95, dtype=dtype)


def f32(*shape):
    return u(*shape, dtype=np.float32)


def z(*shape):
    return np.asarray(u(*shape) + 1j * u(*shape))


def i64(values):
    return np.array(values, np.int64)


def is_variable(value):
    return isinstance(value, np.ndarray) and value.dtype.kind in "fc"


def case(names, post=None, any_size=True, twice=True, **arguments):
    """Checks `post(raw_ops.NAME(**arguments))` for each of the names."""
    leaves = tf.nest.flatten(arguments)

    def function_for(op):
        def function(*values):
            given = iter(values)
            flat = [next(given) if is_variable(leaf) else leaf for leaf in leaves]
            result = getattr(ops, op)(**tf.nest.pack_sequence_as(arguments, flat))
            return result if post is None else post(result)

        return function

    for op in names.split():
        variables = [leaf for leaf in leaves if is_variable(leaf)]
        CASES.append(Case(op, function_for(op), variables, any_size, twice))


def program(names, function, *arguments):
    """Checks a function that uses all of the named ops."""
    CASES.append(Case(names, function, list(arguments)))


def elementwise():
    both = "Neg Square Exp Expm1 Sin Cos Tan Sinh Cosh Tanh Atan Asinh Sigmoid Reciprocal Inv Sign"
    case(both + " Abs Erf Erfc", x=u(2, 2))
    case("Sqrt Rsqrt Log Log1p Lgamma Digamma", x=pos(3))
    case("Asin Acos Atanh Erfinv Ndtri", x=unit(3))
    bessels = "BesselI0 BesselI1 BesselJ0 BesselJ1 BesselI0e BesselI1e"
    case(bessels + " Dawsn FresnelCos FresnelSin", x=u(2))
    case("BesselK0 BesselK1 BesselK0e BesselK1e BesselY0 BesselY1 Expint", x=pos(2))
    case("BesselI1 BesselJ1", x=np.zeros(1))
    case("Spence", x=np.array([0.4, 1.0, 3.0]))
    case("Acosh", x=pos(3) + 1)
    case(both + " Sqrt Rsqrt Log Log1p Asin Acos Atanh Acosh", x=z(2))
    case("SqrtGrad RsqrtGrad ReciprocalGrad InvGrad SigmoidGrad TanhGrad", y=u(3), dy=u(3))
    case("SqrtGrad RsqrtGrad ReciprocalGrad SigmoidGrad TanhGrad", y=z(2), dy=z(2))
    binary = "Add AddV2 Sub Mul MulNoNan Div RealDiv DivNoNan SquaredDifference Xdivy"
    case(binary + " Maximum Minimum FloorMod Mod TruncateMod Atan2", x=u(2, 1), y=u(3) * 0.77)
    case("Pow Xlogy Xlog1py", x=pos(2, 1), y=pos(2))
    case(binary + " Pow Xlogy Xlog1py", x=z(2), y=z())
    case("Igamma Igammac", a=pos(2, 1), x=pos(2))
    case("Igamma", a=np.array([0.3, 40.0, 300.0]), x=np.array([9.0, 35.0, 310.0]))
    case("Polygamma", a=fixed([1.0, 2.0], tf.float64), x=pos(2))
    case("Zeta", x=fixed([2.0, 3.5], tf.float64), q=pos(2))
    case("Betainc", a=fixed(pos(3)), b=fixed(pos(3)), x=unit(3))
    case("NextAfter", x1=u(3), x2=u(3) + 9)
    case("AddN", inputs=[u(2), u(2), u(2)])
    case("AccumulateNV2", inputs=[u(2), u(2)], shape=[2])
    case("Select", condition=[True, False], x=u(2, 2), y=u(2, 2))
    case("SelectV2", condition=[[True], [False]], t=u(2), e=u())
    case("ClipByValue", t=u(6), clip_value_min=np.array(-0.7), clip_value_max=np.array(0.7))
    case("Cross", a=u(2, 3), b=u(2, 3))
    case("Cast", x=f32(3), DstT=tf.float64)
    case("Cast", x=u(2), DstT=tf.complex128)
    case("Cast", x=z(2), DstT=tf.float64)
    case("LinSpace", start=u(), stop=u(), num=4)
    case("Complex", real=u(2, 1), imag=u(2), Tout=tf.complex128)
    case("Real Imag Angle", input=z(2), Tout=tf.float64)
    case("ComplexAbs", x=z(2), Tout=tf.float64)
    case("Conj", input=z(2))


def activations():
    case("Relu Relu6 Elu Selu Softplus Softsign LeakyRelu", features=u(8) * 4)
    case(
        "ReluGrad Relu6Grad LeakyReluGrad SoftplusGrad SoftsignGrad", gradients=u(4), features=u(4)
    )
    case("EluGrad SeluGrad", gradients=u(4), outputs=u(4))
    case("Softmax LogSoftmax", logits=u(2, 3))
    case("SoftmaxCrossEntropyWithLogits", features=u(2, 3), labels=unit(2, 3))
    case("SoftmaxCrossEntropyWithLogits", features=u(2, 3), labels=unit(1, 3))
    case("SparseSoftmaxCrossEntropyWithLogits", features=u(2, 3), labels=[2, 0])
    case("BiasAdd BiasAddV1", value=u(2, 3), bias=u(3))
    case("BiasAdd", value=u(1, 2, 3), bias=u(2), data_format="NCHW")
    case("BiasAddGrad", out_backprop=u(2, 3))
    case("BiasAddGrad", out_backprop=u(2, 2, 3), data_format="NCHW")


def layout():
    case("Identity Snapshot GuaranteeConst", input=u(2))
    case("IdentityN", input=[u(2), u(3)])
    case("DeepCopy", x=u(2))
    case("EnsureShape PlaceholderWithDefault", input=u(2), shape=[None])
    case("CheckNumerics CheckNumericsV2", tensor=u(2), message="checked")
    case("Print", input=u(2), data=[1], first_n=0)
    case("Reshape", tensor=u(2, 3), shape=[-1, 2])
    case("Squeeze", input=u(2, 1), axis=[1])
    case("ExpandDims", input=u(2), axis=0)
    case("BroadcastTo", input=u(2, 1), shape=[2, 2, 3])
    case("Fill", dims=[2, 2], value=u())
    case("Transpose ConjugateTranspose", x=z(2, 1, 3), perm=[2, 0, 1])
    case("ConcatV2", values=[u(2, 1), u(2, 0), u(2, 2)], axis=-1)
    case("Concat", values=[u(1, 2), u(2, 2)], concat_dim=0)
    case("Split", axis=1, value=u(2, 4), num_split=2, post=lambda parts: parts[1])
    case("SplitV", value=u(4), size_splits=[1, -1], axis=0, num_split=2)
    case("Pack", values=[u(2), u(2)], axis=-1)
    case("Unpack", value=u(2, 3), num=3, axis=1, post=lambda parts: parts[:2])
    case("ParallelConcat", values=[u(1, 2), u(1, 2)], shape=[2, 2], any_size=False)
    case("Tile", input=u(2, 2), multiples=i64([2, 3]))
    case("Pad", input=u(2, 2), paddings=[[1, 0], [0, 2]])
    case("PadV2", input=u(2), paddings=i64([[1, 2]]), constant_values=u())
    case("MirrorPad", input=u(3, 2), paddings=[[2, 1], [0, 1]], mode="REFLECT")
    case("MirrorPadGrad", input=u(5), paddings=[[1, 1]], mode="SYMMETRIC")
    case("Reverse", tensor=u(2, 2), dims=[False, True])
    case("ReverseV2", tensor=u(2, 2), axis=[0])
    case("ReverseSequence", input=u(2, 3), seq_lengths=i64([2, 3]), seq_dim=1)
    case("Roll", input=u(2, 3), shift=[1, -1], axis=[0, 1])
    case("SpaceToDepth", input=u(1, 2, 2, 2), block_size=2)
    case("DepthToSpace", input=u(1, 1, 2, 4), block_size=2)
    case("SpaceToBatch", input=u(1, 2, 3, 1), paddings=[[0, 0], [1, 0]], block_size=2)
    case("BatchToSpace", input=u(4, 1, 2, 1), crops=[[0, 0], [1, 0]], block_size=2)
    case("SpaceToBatchND", input=u(1, 3, 2), block_shape=[2], paddings=[[0, 1]])
    case("BatchToSpaceND", input=u(2, 2, 2), block_shape=[2], crops=[[0, 1]])


def indexing():
    strided = {"begin": [2, 1], "end": [0, 2], "strides": [-1, 1], "shrink_axis_mask": 2}
    case("Slice", input=u(3, 3), begin=i64([1, 0]), size=i64([-1, 2]))
    case("StridedSlice", input=u(3, 2), **strided)
    case("StridedSliceGrad", shape=[3, 2], dy=u(2), **strided)
    case("TensorStridedSliceUpdate", input=u(3, 2), value=u(2), **strided)
    case("Gather", params=u(3, 2), indices=[[2, 0], [2, 2]])
    case("GatherV2", params=u(3, 2), indices=i64(1), axis=0)
    case("GatherV2", params=u(2, 3, 2), indices=[2, 2, 0], axis=-2)
    case("GatherV2", params=u(2, 2, 3), indices=[[2, 2], [0, 1]], axis=2, batch_dims=1)
    case("GatherNd", params=u(2, 2, 2), indices=i64([[1, 0], [1, 0], [0, 1]]))
    case("GatherNd", params=u(2, 2), indices=[1, 0])
    case("GatherNd", params=u(2, 2), indices=[[1], [1]])
    case("ScatterNd", indices=[[1], [1], [0]], updates=u(3, 2), shape=[3, 2])
    scatter = {"indices": [[1], [1], [0]], "updates": u(3) * 0.9}
    names = (
        "TensorScatterAdd TensorScatterSub TensorScatterUpdate TensorScatterMax TensorScatterMin"
    )
    case(names, tensor=u(3), **scatter)
    case("ScatterNdNonAliasingAdd", input=u(3), **scatter)
    case("DynamicPartition", data=u(3, 2), partitions=[1, 0, 1], num_partitions=3)
    case("DynamicStitch", indices=[[0, 2], [2, 1]], data=[u(2), u(2)])
    case("ParallelDynamicStitch", indices=[[0, 2], [1]], data=[u(2), u(1)])
    case("OneHot", indices=[0, 2, -1], depth=3, on_value=u(), off_value=u())
    case("Unique UniqueWithCounts", x=u(3))
    case("UniqueV2 UniqueWithCountsV2", x=u(2, 3), axis=[1])
    case("ListDiff", x=u(3), y=u(2) + 9)
    key = {"key": np.array([1], np.uint64), "counter": np.array([2, 3], np.uint64), "alg": 1}
    case("StatelessShuffle", value=u(4, 2), **key)

    case("Diag MatrixDiag", diagonal=u(2, 2))
    case("DiagPart", input=u(2, 2))
    case("MatrixDiagPart", input=u(2, 2, 3))
    case("MatrixBandPart", input=u(3, 3), num_lower=0, num_upper=1)
    band = {"k": [-1, 0], "padding_value": u()}
    case("MatrixDiagV2 MatrixDiagV3", diagonal=u(2, 3), num_rows=-1, num_cols=-1, **band)
    case("MatrixDiagPartV2 MatrixDiagPartV3", input=u(3, 3), **band)
    case("MatrixSetDiag", input=u(2, 3), diagonal=u(2))
    case("MatrixSetDiagV2 MatrixSetDiagV3", input=u(3, 3), diagonal=u(2, 3), k=[0, 1])


def reductions():
    names = "Sum Mean Max Min Prod EuclideanNorm"
    case(names, input=u(2, 2, 2), axis=[0, -1])
    case(names, input=u(2, 3), axis=i64(0), keep_dims=True)
    case("Sum Mean Prod EuclideanNorm", input=z(2, 2), axis=-1)
    case("Prod", input=np.array([[5.0, 0, 7], [0, 0, 2]]), axis=1)
    case("L2Loss", t=u(3))
    for exclusive, reverse in ((False, False), (True, True)):
        flags = {"exclusive": exclusive, "reverse": reverse}
        view = (lambda y: y[:, :-1]) if exclusive else None  # without the minus infinity
        case("Cumsum", x=u(2, 3), axis=1, **flags)
        case("CumulativeLogsumexp", x=u(2, 3), axis=1, post=view, any_size=False, **flags)
        case("Cumprod", x=np.array([[5.0, 0, 7, 0, 2]]), axis=-1, any_size=False, **flags)
    case("Cumprod", x=z(3), axis=0)
    case(
        "SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd",
        data=u(3, 2),
        segment_ids=[0, 0, 2],
    )
    unsorted = {"segment_ids": [[1, -1], [1, 0]], "num_segments": 2}
    names = "UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd"
    case(names, data=u(2, 2, 2), **unsorted)
    case("SegmentProd", data=np.array([0.0, 3, 0, 0, 2]), segment_ids=[0, 0, 1, 1, 1])
    rows = {"indices": [2, 0, 2], "segment_ids": [0, 0, 1]}
    for kind in ("Sum", "Mean", "SqrtN"):
        name = "SparseSegment" + kind
        case(name, data=u(3, 2), sparse_gradient=kind == "Sum", **rows)
        case(name + "WithNumSegments", data=u(3, 2), num_segments=3, **rows)
        case(name + "Grad", grad=u(2, 2), output_dim0=3, **rows)
        case(name + "GradV2", grad=u(2, 2), dense_output_dim0=3, **rows)
    case("Bincount", arr=[1, 1, 5, 0], size=3, weights=u(4))
    case("DenseBincount", input=[[1, 1], [5, 0]], size=2, weights=u(2, 2))


def products():
    for a, b in ((False, False), (False, True), (True, False), (True, True)):
        x, y = z(1, 2) if a else z(2, 1), z(3, 1) if b else z(1, 3)
        case("MatMul", a=x, b=y, transpose_a=a, transpose_b=b)
        case("BatchMatMulV2", x=np.stack([x, x + 1]), y=y, adj_x=a, adj_y=b)
    case("BatchMatMul", x=u(2, 1, 2), y=u(2, 2, 3))
    case("BatchMatMulV3", x=u(2, 1, 1, 2), y=u(2, 2, 2), Tout=tf.float64)
    for equation, *shapes in (
        ("ij,jk->ik", (2, 3), (3, 2)),
        ("i...j,...jk->k...i", (2, 1, 2), (2, 2, 2, 1)),
        ("...i,ij->...j", (2, 2, 2), (2, 3)),
        ("iij,kl->li", (2, 2, 2), (2, 2)),
        ("ii->", (3, 3)),
        ("i...j->...", (2, 2, 2)),
    ):
        case("Einsum", inputs=[u(*shape) for shape in shapes], equation=equation)
    case("Einsum", inputs=[z(2), z(2)], equation="i,j->ji")


def convolutions():
    flat = {"strides": [1, 2, 1, 1], "padding": "SAME"}
    image, kernel, result = (1, 3, 2, 2), (2, 2, 2, 1), (1, 2, 2, 1)
    case("Conv2D DepthwiseConv2dNative", input=u(*image), filter=u(*kernel), **flat)
    case("Conv2D", input=u(1, 2, 2, 4), filter=u(1, 2, 2, 2), **flat)  # two groups
    padded = {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 2, 0, 0, 0, 0]}
    case(
        "Conv2D",
        input=u(*image),
        filter=u(2, 1, 2, 1),
        strides=[1] * 4,
        dilations=[1, 2, 1, 1],
        **padded,
    )
    case(
        "Conv2DBackpropInput", input_sizes=image, filter=u(*kernel), out_backprop=u(*result), **flat
    )
    case(
        "Conv2DBackpropFilter",
        input=u(*image),
        filter_sizes=kernel,
        out_backprop=u(*result),
        **flat,
    )
    flat |= {"strides": [1, 2, 2, 1], "out_backprop": u(1, 2, 1, 2)}
    case("DepthwiseConv2dNativeBackpropInput", input_sizes=image, filter=u(*kernel), **flat)
    case("DepthwiseConv2dNativeBackpropFilter", input=u(*image), filter_sizes=kernel, **flat)
    solid = {"strides": [1, 1, 2, 1, 1], "padding": "VALID"}
    image, kernel, result = (1, 2, 3, 2, 1), (2, 1, 1, 1, 2), (1, 1, 2, 2, 2)
    case("Conv3D Conv", input=u(*image), filter=u(*kernel), **solid)
    case(
        "Conv3DBackpropInputV2",
        input_sizes=image,
        filter=u(*kernel),
        out_backprop=u(*result),
        **solid,
    )
    case(
        "Conv3DBackpropFilterV2",
        input=u(*image),
        filter_sizes=kernel,
        out_backprop=u(*result),
        **solid,
    )
    case(
        "Conv",
        input=u(2, 1, 2, 2, 1),
        filter=u(2, 1, 1, 2),
        strides=[1] * 4,
        padding="SAME",
        batch_dims=2,
    )


def windows():
    flat = {"ksize": [1, 2, 2, 1], "strides": [1, 1, 2, 1], "padding": "SAME"}
    solid = {"ksize": [1, 2, 1, 2, 1], "strides": [1, 1, 1, 2, 1], "padding": "SAME"}
    image, volume = u(1, 2, 3, 2), f32(1, 2, 1, 3, 1)
    case("AvgPool", value=image, **flat)
    case("MaxPool MaxPoolV2 MaxPoolWithArgmax", input=image, **flat)
    case("MaxPoolWithArgmax", input=u(2, 2, 2, 1), **flat)
    padded = flat | {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 0, 1, 0, 0]}
    case("MaxPool", input=image, **padded)
    case("AvgPool3D MaxPool3D", input=volume, **solid)
    case("AvgPoolGrad", orig_input_shape=image.shape, grad=u(1, 2, 2, 2), **flat)
    case("AvgPool3DGrad", orig_input_shape=volume.shape, grad=f32(1, 2, 1, 2, 1), **solid)
    pooled = {"orig_input": fixed(image), "orig_output": ops.MaxPool(input=image, **flat), **flat}
    case("MaxPoolGrad MaxPoolGradV2", grad=u(1, 2, 2, 2), **pooled)
    case("MaxPoolGradGrad MaxPoolGradGradV2", grad=u(*image.shape), **pooled)
    pooled = {"orig_input": fixed(volume), "orig_output": ops.MaxPool3D(input=volume, **solid)}
    case("MaxPool3DGrad", grad=f32(1, 2, 1, 2, 1), **pooled, **solid)
    case("MaxPool3DGradGrad", grad=f32(*volume.shape), **pooled, **solid)
    argmax = ops.MaxPoolWithArgmax(input=image, **flat).argmax
    case("MaxPoolGradWithArgmax", input=fixed(image), grad=u(1, 2, 2, 2), argmax=argmax, **flat)
    sliding = {"strides": [1, 1, 2, 1], "rates": [1, 1, 1, 1], "padding": "SAME"}
    case("ExtractImagePatches", images=image, ksizes=[1, 2, 2, 1], **sliding)
    case(
        "ExtractVolumePatches", input=volume, ksizes=solid["ksize"], strides=[1] * 5, padding="SAME"
    )
    case("Dilation2D", input=u(1, 2, 3, 1), filter=u(2, 2, 1) * 0.37, any_size=False, **sliding)
    case("TopKV2", input=u(2, 4), k=2)
    case("TopK", input=u(4), k=2)
    case("NthElement", input=u(2, 3), n=1)


def normalizations():
    case("LRN", input=f32(1, 1, 2, 4), depth_radius=1, alpha=0.5, beta=0.75)
    statistics = {"mean": f32(2), "variance": pos(2, dtype=np.float32)}
    batch = {"x": f32(2, 1, 2, 2), "scale": f32(2), "offset": f32(2)}
    names = "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3"
    for mode in ({"is_training": False}, {"exponential_avg_factor": 0.3, "data_format": "NHWC"}):
        case("FusedBatchNormV3", **batch, **statistics, **mode)
        case(
            names,
            **batch,
            **{k: fixed(v) for k, v in statistics.items()},
            post=lambda r: r.y,
            **mode,
        )
    saved = dict(zip(["reserve_space_1", "reserve_space_2"], statistics.values(), strict=True))
    saved |= {"y_backprop": f32(2, 2, 1, 2), "x": f32(2, 2, 1, 2), "scale": f32(2)}
    case("FusedBatchNormGrad FusedBatchNormGradV2", data_format="NCHW", **saved)
    case("FusedBatchNormGradV3", reserve_space_3=fixed(0.0), is_training=False, **saved)
    old = {"m": u(2), "v": pos(2), "beta": u(2), "gamma": u(2), "variance_epsilon": 0.01}
    case("BatchNormWithGlobalNormalization", t=u(1, 1, 2, 2), scale_after_normalization=True, **old)


def matrices():
    def hermitian(x):
        return tf.matmul(x, x, adjoint_b=True) + tf.eye(tf.shape(x)[-1], dtype=x.dtype)

    def projections(vectors):  # which do not depend on the vectors' phases
        return vectors[..., None, :] * tf.math.conj(vectors[..., None, :, :])

    def svd(x, full_matrices):
        s, left, right = ops.Svd(input=x, full_matrices=full_matrices)
        both = left[:, None, :2] * tf.math.conj(right[None, :, :2])
        return s, projections(left), projections(right), both

    def eig(x):
        values, vectors = ops.SelfAdjointEigV2(input=x)
        return values, projections(vectors)

    def general_eig(x):
        values, vectors = ops.Eig(input=x, Tout=tf.complex128)
        return values, projections(vectors)

    for draw in (u, z):
        square = draw(2, 2) + 3 * np.eye(2)
        case("MatrixDeterminant LogMatrixDeterminant MatrixInverse", input=draw(2, 2, 2))
        case("MatrixInverse", input=square, adjoint=True)
        case("MatrixSquareRoot" + (" MatrixLogarithm" if draw is z else ""), input=square)
        program("Eig", general_eig, draw(2, 2) + np.diag([0, 6]))
        case("TridiagonalSolve", diagonals=draw(3, 3) + np.array([[0], [5], [0]]), rhs=draw(3, 2))
        case("Lu", input=draw(3, 3))
        case("MatrixSolve MatrixTriangularSolve", matrix=square, rhs=draw(2, 1), adjoint=draw is z)
        case("MatrixTriangularSolve", matrix=square, rhs=draw(2, 2, 1), lower=False)
        for shape in ((3, 2), (2, 3)):
            least = {"matrix": draw(*shape), "rhs": draw(shape[0], 1), "any_size": False}
            case("MatrixSolveLs", l2_regularizer=pos(), **least)
            case("Qr", input=draw(*shape))
            program("Svd", partial(svd, full_matrices=shape == (3, 2)), draw(*shape))
        case("Svd", input=draw(2, 3), compute_uv=False, post=lambda result: result.s)
        program("Cholesky", lambda x: ops.Cholesky(input=hermitian(x)), draw(3, 3))
        program("SelfAdjointEigV2", eig, draw(3, 3))
    case("SelfAdjointEigV2", input=u(2, 2), compute_v=False, post=lambda result: result.e)
    case("Qr", input=u(3, 2), full_matrices=True)
    singular = np.array([[1.0, 2, 3], [2, 4, 6], [1, 0, 5]])
    case("MatrixDeterminant", input=np.stack([singular, u(3, 3)]))


def lists():
    double = {"element_dtype": tf.float64}

    def listed(x):
        return ops.TensorListFromTensor(tensor=x, element_shape=[-1])

    def stacked(items):
        return ops.TensorListStack(input_handle=items, element_shape=[-1], **double)

    def stack(x, y):
        pushed = ops.TensorListPushBack(input_handle=listed(x), tensor=y)
        rest, last = ops.TensorListPopBack(input_handle=listed(x), element_shape=[-1], **double)
        return stacked(pushed), stacked(rest), last

    def items(x, y):
        item = ops.TensorListGetItem(input_handle=listed(x), index=1, element_shape=[-1], **double)
        grown = {"input_handle": listed(x), "item": y, "resize_if_index_out_of_bounds": True}
        return item, [stacked(ops.TensorListSetItem(index=i, **grown)) for i in (0, 3)]

    def rows(x, y):
        picked = {"input_handle": listed(x), "indices": [1, 1]}
        into = {"input_handle": listed(x), "tensor": y[None], "indices": [1]}
        return (
            ops.TensorListGather(element_shape=[-1], **picked, **double),
            stacked(ops.TensorListScatterIntoExistingList(**into)),
            stacked(ops.TensorListResize(input_handle=listed(x), size=1)),
        )

    def scatter(x):
        spread = {"tensor": x, "indices": [2, 0], "element_shape": [2]}
        both = ops.TensorListScatter(**spread), ops.TensorListScatterV2(num_elements=4, **spread)
        return list(map(stacked, both))

    def pieces(x):
        parts = ops.TensorListSplit(tensor=x, element_shape=[-1, 2], lengths=i64([2, 1]))
        shapes = {"element_shape": [-1, 2], "leading_dims": i64([])}
        return (
            ops.TensorListGetItem(input_handle=parts, index=0, element_shape=[-1, 2], **double),
            ops.TensorListConcat(input_handle=parts, **double).tensor,
            ops.TensorListConcatV2(input_handle=parts, **shapes, **double).tensor,
        )

    def optional(x):
        held = ops.OptionalFromValue(components=[x, 1])
        kinds = {"output_types": [tf.float64, tf.int32], "output_shapes": [[2], []]}
        return ops.OptionalGetValue(optional=held, **kinds)

    names = "TensorListFromTensor TensorListStack TensorListPushBack TensorListPopBack"
    program(names, stack, u(2, 2), u(2))
    program("TensorListGetItem TensorListSetItem", items, u(2, 2), u(2))
    names = "TensorListGather TensorListScatterIntoExistingList TensorListResize"
    program(names, rows, u(2, 2), u(2))
    program("TensorListScatter TensorListScatterV2", scatter, u(2, 2))
    program("TensorListSplit TensorListConcat TensorListConcatV2", pieces, u(3, 2))
    program("OptionalFromValue OptionalGetValue", optional, u(2))


def images():
    image = f32(1, 2, 3, 2)
    names = "ResizeBilinear ResizeBicubic ResizeNearestNeighbor"
    case(names + " ResizeArea", images=image, size=[3, 2], align_corners=True)
    case(names, images=image, size=[1, 5], half_pixel_centers=True)
    moved = {"scale": fixed([1.5, 0.7]), "translation": fixed([0.2, -0.4])}
    case("ScaleAndTranslate", images=image, size=[3, 2], **moved)
    boxes = np.array([[0.1, 0.2, 0.8, 0.9], [0.3, 0.7, 1.4, 0.1]], np.float32)
    crops = {"image": f32(2, 2, 3, 1), "box_ind": [1, 0], "crop_size": [2, 2]}
    case("CropAndResize", boxes=boxes, **crops)
    case("CropAndResize", boxes=fixed(boxes), method="nearest", **crops)
    warp = {"transforms": fixed([[0.9, 0.2, 0.3, -0.1, 1.1, 0.4, 0.01, 0.02]]), "images": image}
    warp["output_shape"] = [3, 3]
    case("ImageProjectiveTransformV2", interpolation="NEAREST", fill_mode="REFLECT", **warp)
    case("ImageProjectiveTransformV3", interpolation="BILINEAR", fill_value=f32(), **warp)
    case("RGBToHSV HSVToRGB", images=unit(4, 3))
    colors = np.array([[[0.9, 0.5, 0.2], [0.3, 0.8, 0.6], [0.4, 0.25, 0.7]]], np.float32)
    case("AdjustHue", images=colors, delta=np.array(0.04, np.float32))
    case("AdjustSaturation", images=colors, scale=np.array(0.8, np.float32))
    case("AdjustContrastv2", images=image, contrast_factor=f32())


def signals():
    case("FFT IFFT FFT2D IFFT2D FFT3D IFFT3D", input=z(2, 1, 3))
    for suffix, lengths in (("", [4]), ("", [3]), ("2D", [2, 4]), ("3D", [2, 1, 3])):
        case("RFFT" + suffix, input=u(2, 2, 4), fft_length=lengths, Tcomplex=tf.complex128)
        case("IRFFT" + suffix, input=z(2, 2, 3), fft_length=lengths, Treal=tf.float64)


def sparse():
    places, others, shape = i64([[0, 1], [1, 0], [1, 2]]), i64([[0, 0], [1, 2]]), i64([3, 3])

    def named(prefix, indices=places):
        values = u(len(indices)) * rng.uniform(0.6, 1)
        return {prefix + "indices": indices, prefix + "values": values, prefix + "shape": shape}

    pair = named("a_") | named("b_", others)
    case("SparseAdd", thresh=fixed(0.0, tf.float64), **pair)
    case("SparseSparseMaximum SparseSparseMinimum", **pair)
    case(
        "SparseConcat",
        indices=[places, others],
        values=[u(3), u(2)],
        shapes=[shape] * 2,
        concat_dim=1,
    )
    case("SparseFillEmptyRows", indices=places, values=u(3), dense_shape=shape, default_value=u())
    case("SparseReorder", **named("input_", places[::-1]))
    case("SparseSlice", start=i64([0, 1]), size=i64([2, 2]), **named(""))
    case("SparseSplit", split_dim=i64(1), num_split=2, **named(""))
    case(
        "SparseToDense",
        sparse_indices=places,
        output_shape=shape,
        sparse_values=u(3),
        default_value=u(),
    )
    case("SparseReduceSum SparseReduceSumSparse", reduction_axes=[-1], **named("input_"))
    case("SparseTensorDenseAdd", b=u(3, 3), **named("a_"))
    case("SparseTensorDenseMatMul", b=u(3, 2), **named("a_"))
    flipped = named("a_") | {"a_values": z(3), "adjoint_a": True, "adjoint_b": True}
    case("SparseTensorDenseMatMul", b=z(1, 3), **flipped)
    case(
        "SparseDenseCwiseAdd SparseDenseCwiseMul SparseDenseCwiseDiv", dense=u(3, 1), **named("sp_")
    )
    case("SparseSoftmax", **named("sp_", places[::-1]))
    splits = i64([0, 2, 3])
    rows = {"params_nested_splits": [splits], "indices": [1, 0, 1], "OUTPUT_RAGGED_RANK": 1}
    case("RaggedGather", params_dense_values=u(3), **rows)
    case("RaggedTensorToSparse", rt_nested_splits=[splits], rt_dense_values=u(3))
    rows = {"row_partition_tensors": [splits], "row_partition_types": ["ROW_SPLITS"]}
    case("RaggedTensorToTensor", shape=i64(-1), values=u(3), default_value=u(), **rows)


def sequences():
    cell = {key: f32(1, 2) for key in ("cs_prev", "h_prev")}
    cell |= {key: f32(2) for key in ("wci", "wcf", "wco")}
    cell |= {"w": f32(3, 8) / 2, "b": f32(8) / 2, "use_peephole": True}
    case("LSTMBlockCell", x=f32(1, 1), **cell)
    case(
        "BlockLSTM BlockLSTMV2",
        seq_len_max=i64(2),
        x=f32(3, 1, 1),
        any_size=False,
        post=lambda r: r.h,
        **cell,
    )
    weights = {"w_ru": f32(3, 4), "w_c": f32(3, 2), "b_ru": f32(4), "b_c": f32(2)}
    case("GRUBlockCell", x=f32(1, 1), h_prev=f32(1, 2), **weights)
    labels = {"labels_indices": i64([[0, 0], [0, 1]]), "labels_values": [0, 1]}
    case(
        "CTCLoss",
        inputs=u(3, 1, 3),
        sequence_length=[3],
        post=lambda r: r.loss,
        twice=False,
        **labels,
    )


for declare in (
    *(elementwise, activations, layout, indexing, reductions, products, convolutions, windows),
    *(normalizations, matrices, lists, images, signals, sparse, sequences),
):
    declare()
