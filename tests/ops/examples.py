"""Serializes Examples and SequenceExamples without a protobuf library."""

import numpy as np


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, payload):
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def feature(values):
    """From bytes, floats or integers. None gives a Feature of no kind."""
    if values is None:
        return b""
    values = np.asarray(values)
    if values.dtype.kind in "OS":
        return field(1, b"".join(field(1, value) for value in values))
    if values.dtype.kind == "f":
        number, packed = 2, values.astype("<f4").tobytes()
    else:
        number, packed = 3, b"".join(map(varint, values.tolist()))
    return field(number, packed and field(1, packed))


def string_map(messages):
    return b"".join(field(1, field(1, key.encode()) + field(2, m)) for key, m in messages.items())


def example(features):
    return field(1, string_map({key: feature(values) for key, values in features.items()}))


def sequence_example(context, lists):
    messages = {
        key: b"".join(field(1, feature(step)) for step in steps) for key, steps in lists.items()
    }
    return example(context) + field(2, string_map(messages))
