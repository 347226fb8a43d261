"""A function for each registered op, those of plugins included: `raw_ops.AddV2(x=1, y=2)`."""

from tfcore import _core, _missing, _raw_op, _schema


def __getattr__(name: str) -> _raw_op.RawOp:
    if name.startswith("_") or _schema.find_schema(name) is None:
        raise _missing.attribute_error(__name__, name)
    function = globals()[name] = _raw_op.raw_op(name)
    return function


def __dir__() -> list[str]:
    return [name for name in _core.op_names() if not name.startswith("_")]
