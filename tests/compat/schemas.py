"""What a TensorFlow worker reads from TensorFlow's registries."""

from tests.compat.draw import COMMON, STORAGE

_FLAGS = ("is_stateful", "is_commutative", "is_aggregate", "allows_uninitialized_input")
_ARG_FIELDS = ("name", "type", "type_attr", "number_attr", "type_list_attr", "is_ref")


def _op_def(op):
    from tensorflow.python.framework import op_def_registry

    definition = op_def_registry.get(op)
    if definition is None:
        raise ValueError(f"TensorFlow has no op named {op}")
    return definition


def kernel_dtypes(tf, op):
    """For each type attribute, the dtypes of the CPU kernels, and whether they all list theirs."""
    from tensorflow.python.framework import kernels

    registered = kernels.get_registered_kernels_for_op(op).kernel
    limits = [
        {limit.name: limit.allowed_values.list.type for limit in kernel.constraint}
        for kernel in registered
        if kernel.device_type == "CPU" and not kernel.label
    ] or [{}]
    result = {}
    for attr in _op_def(op).attr:
        if attr.type not in ("type", "list(type)"):
            continue
        allowed = {tf.as_dtype(number).name for number in attr.allowed_values.list.type}
        names = [name for name in (*COMMON, *STORAGE) if not allowed or name in allowed]
        is_listed = all(attr.name in limit for limit in limits)
        if is_listed:
            taken = {tf.as_dtype(number).name for limit in limits for number in limit[attr.name]}
            names = [name for name in names if name in taken]
        result[attr.name] = names, is_listed
    return result


def _facts(definition):
    facts = {flag: getattr(definition, flag) for flag in _FLAGS}
    facts["deprecation version"] = definition.deprecation.version
    for part in ("input_arg", "output_arg"):
        facts[part] = [
            tuple(getattr(arg, field) for field in _ARG_FIELDS) for arg in getattr(definition, part)
        ]
    facts["attributes"] = [attr.name for attr in definition.attr]
    for attr in definition.attr:
        allowed = attr.allowed_values.list
        facts[f"{attr.name}'s type"] = attr.type
        facts[f"{attr.name}'s default"] = " ".join(str(attr.default_value).split())
        facts[f"{attr.name}'s minimum"] = attr.minimum if attr.has_minimum else None
        facts[f"{attr.name}'s allowed values"] = sorted({*allowed.type, *allowed.s})
    return facts


def schema_differences(tf, op, serialized):
    theirs = _op_def(op)
    ours = _facts(type(theirs).FromString(serialized))
    return [
        f"{fact}: {ours[fact]!r}, but TensorFlow has {value!r}"
        for fact, value in _facts(theirs).items()
        if fact in ours and ours[fact] != value
    ]
