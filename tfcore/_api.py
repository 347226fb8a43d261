"""The classes, functions and dtypes at the top level of the package."""

from tfcore._arrays.creation import (
    eye as eye,
    fill as fill,
    linspace as linspace,
    meshgrid as meshgrid,
    one_hot as one_hot,
    ones as ones,
    ones_like as ones_like,
    range as range,
    sequence_mask as sequence_mask,
    zeros as zeros,
    zeros_like as zeros_like,
)
from tfcore._arrays.joining import (
    concat as concat,
    dynamic_partition as dynamic_partition,
    dynamic_stitch as dynamic_stitch,
    extract_volume_patches as extract_volume_patches,
    pad as pad,
    parallel_stack as parallel_stack,
    repeat as repeat,
    reverse as reverse,
    reverse_sequence as reverse_sequence,
    roll as roll,
    split as split,
    stack as stack,
    tile as tile,
    unstack as unstack,
)
from tfcore._arrays.ordering import (
    argsort as argsort,
    searchsorted as searchsorted,
    sort as sort,
    unique as unique,
    unique_with_counts as unique_with_counts,
)
from tfcore._arrays.selection import (
    boolean_mask as boolean_mask,
    gather as gather,
    gather_nd as gather_nd,
    scatter_nd as scatter_nd,
    slice as slice,
    strided_slice as strided_slice,
    tensor_scatter_nd_add as tensor_scatter_nd_add,
    tensor_scatter_nd_max as tensor_scatter_nd_max,
    tensor_scatter_nd_min as tensor_scatter_nd_min,
    tensor_scatter_nd_sub as tensor_scatter_nd_sub,
    tensor_scatter_nd_update as tensor_scatter_nd_update,
    unravel_index as unravel_index,
    where as where,
)
from tfcore._arrays.shapes import (
    batch_to_space as batch_to_space,
    broadcast_dynamic_shape as broadcast_dynamic_shape,
    broadcast_static_shape as broadcast_static_shape,
    broadcast_to as broadcast_to,
    ensure_shape as ensure_shape,
    expand_dims as expand_dims,
    rank as rank,
    required_space_to_batch_paddings as required_space_to_batch_paddings,
    reshape as reshape,
    shape as shape,
    shape_n as shape_n,
    size as size,
    space_to_batch as space_to_batch,
    space_to_batch_nd as space_to_batch_nd,
    squeeze as squeeze,
    transpose as transpose,
)
from tfcore._arrays.values import (
    fingerprint as fingerprint,
    group as group,
    guarantee_const as guarantee_const,
    identity as identity,
    identity_n as identity_n,
    is_symbolic_tensor as is_symbolic_tensor,
    is_tensor as is_tensor,
    make_ndarray as make_ndarray,
    make_tensor_proto as make_tensor_proto,
    no_op as no_op,
    stop_gradient as stop_gradient,
    timestamp as timestamp,
    tuple as tuple,
)
from tfcore._autodiff.aggregation import AggregationMethod as AggregationMethod
from tfcore._autodiff.backward import UnconnectedGradients as UnconnectedGradients
from tfcore._autodiff.custom import (
    custom_gradient as custom_gradient,
    grad_pass_through as grad_pass_through,
    recompute_grad as recompute_grad,
)
from tfcore._autodiff.graphs import gradients as gradients, hessians as hessians
from tfcore._autodiff.registry import (
    RegisterGradient as RegisterGradient,
    no_gradient as no_gradient,
)
from tfcore._autodiff.tape import GradientTape as GradientTape
from tfcore._context import (
    executing_eagerly as executing_eagerly,
    init_scope as init_scope,
    inside_function as inside_function,
)
from tfcore._control_flow.branches import case as case, cond as cond, switch_case as switch_case
from tfcore._control_flow.loops import while_loop as while_loop
from tfcore._control_flow.sweeps import (
    foldl as foldl,
    foldr as foldr,
    map_fn as map_fn,
    scan as scan,
    vectorized_map as vectorized_map,
)
from tfcore._control_flow.tensor_array import (
    TensorArray as TensorArray,
    TensorArraySpec as TensorArraySpec,
)
from tfcore._convert import (
    constant as constant,
    convert_to_tensor as convert_to_tensor,
    register_tensor_conversion_function as register_tensor_conversion_function,
)
from tfcore._device import DeviceSpec as DeviceSpec, device as device
from tfcore._dtypes import (
    DType as DType,
    as_dtype as as_dtype,
    bfloat16 as bfloat16,
    bool as bool,
    complex64 as complex64,
    complex128 as complex128,
    double as double,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    half as half,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    qint8 as qint8,
    qint16 as qint16,
    qint32 as qint32,
    quint8 as quint8,
    quint16 as quint16,
    resource as resource,
    string as string,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
    variant as variant,
)
from tfcore._graph import Graph as Graph
from tfcore._graph_functions import control_dependencies as control_dependencies
from tfcore._importer import import_graph_def as import_graph_def
from tfcore._indexed_slices import (
    IndexedSlices as IndexedSlices,
    IndexedSlicesSpec as IndexedSlicesSpec,
)
from tfcore._indexing import newaxis as newaxis
from tfcore._logging import get_logger as get_logger
from tfcore._module import Module as Module
from tfcore._name_scope import (
    get_current_name_scope as get_current_name_scope,
    name_scope as name_scope,
)
from tfcore._operation import Operation as Operation
from tfcore._plugins._named import load_library as load_library, load_op_library as load_op_library
from tfcore._print import print as print
from tfcore._py_function import numpy_function as numpy_function, py_function as py_function
from tfcore._shape import TensorShape as TensorShape
from tfcore._spec import (
    TensorSpec as TensorSpec,
    TypeSpec as TypeSpec,
    type_spec_from_value as type_spec_from_value,
)
from tfcore._static import get_static_value as get_static_value
from tfcore._tensor import Tensor as Tensor
from tfcore._tracing.decorator import function as function
from tfcore._variable import Variable as Variable
from tfcore._variable_options import (
    VariableAggregation as VariableAggregation,
    VariableSynchronization as VariableSynchronization,
    variable_creator_scope as variable_creator_scope,
)
from tfcore.data._elements import NoneTensorSpec as NoneTensorSpec
from tfcore.data._optional import OptionalSpec as OptionalSpec
from tfcore.debugging._types import assert_rank as assert_rank
from tfcore.debugging._values import (
    Assert as Assert,
    assert_equal as assert_equal,
    assert_greater as assert_greater,
    assert_less as assert_less,
)
from tfcore.dtypes._casts import (
    bitcast as bitcast,
    cast as cast,
    complex as complex,
    saturate_cast as saturate_cast,
)
from tfcore.initializers._classic import (
    constant_initializer as constant_initializer,
    ones_initializer as ones_initializer,
    random_normal_initializer as random_normal_initializer,
    random_uniform_initializer as random_uniform_initializer,
    zeros_initializer as zeros_initializer,
)
from tfcore.linalg._decompositions import eig as eig, eigvals as eigvals
from tfcore.linalg._products import einsum as einsum, matmul as matmul, tensordot as tensordot
from tfcore.linalg._solvers import matrix_square_root as matrix_square_root
from tfcore.linalg._structure import norm as norm
from tfcore.math._clipping import (
    clip_by_global_norm as clip_by_global_norm,
    clip_by_norm as clip_by_norm,
    clip_by_value as clip_by_value,
)
from tfcore.math._elementwise import (
    abs as abs,
    acos as acos,
    acosh as acosh,
    add as add,
    add_n as add_n,
    asin as asin,
    asinh as asinh,
    atan as atan,
    atan2 as atan2,
    atanh as atanh,
    cos as cos,
    cosh as cosh,
    divide as divide,
    equal as equal,
    exp as exp,
    floor as floor,
    greater as greater,
    greater_equal as greater_equal,
    less as less,
    less_equal as less_equal,
    logical_and as logical_and,
    logical_not as logical_not,
    logical_or as logical_or,
    maximum as maximum,
    minimum as minimum,
    multiply as multiply,
    negative as negative,
    not_equal as not_equal,
    pow as pow,
    realdiv as realdiv,
    round as round,
    scalar_mul as scalar_mul,
    sigmoid as sigmoid,
    sign as sign,
    sin as sin,
    sinh as sinh,
    sqrt as sqrt,
    square as square,
    subtract as subtract,
    tan as tan,
    tanh as tanh,
    truediv as truediv,
    truncatediv as truncatediv,
    truncatemod as truncatemod,
)
from tfcore.math._reductions import (
    argmax as argmax,
    argmin as argmin,
    cumsum as cumsum,
    reduce_all as reduce_all,
    reduce_any as reduce_any,
    reduce_logsumexp as reduce_logsumexp,
    reduce_max as reduce_max,
    reduce_mean as reduce_mean,
    reduce_min as reduce_min,
    reduce_prod as reduce_prod,
    reduce_sum as reduce_sum,
)
from tfcore.math._scores import (
    approx_top_k as approx_top_k,
    histogram_fixed_width as histogram_fixed_width,
    histogram_fixed_width_bins as histogram_fixed_width_bins,
)
from tfcore.nn._convolution import (
    conv as conv,
    conv2d_backprop_filter_v2 as conv2d_backprop_filter_v2,
    conv2d_backprop_input_v2 as conv2d_backprop_input_v2,
)
from tfcore.signal._top_level import (
    fftnd as fftnd,
    ifftnd as ifftnd,
    irfftnd as irfftnd,
    rfftnd as rfftnd,
)
from tfcore.strings._conversion import as_string as as_string
