"""Cases for csrc/ops/string."""

import base64

import numpy as np

from tests.compat import case, laxer, other_values, stricter

PIECES = ["a", "b", "ab", "B", "Z", " ", "  ", "\t", "\n", ",", ".", "0", "17", "_", "é", "€", "😀"]
CASED = [*PIECES, "ß", "Σ", "ΟΣ", "İ", "ǆ", "Ж", "ﬁ", "ÿ"]


def exact(*ops, **options):
    return case(*ops, tolerance=0, **options)


def strings(shape, draw):
    items = [draw() for _ in range(int(np.prod(shape)))]
    encoded = [item.encode() if isinstance(item, str) else item for item in items]
    return np.array(encoded, object).reshape(shape)


def text(value):
    return strings([], lambda: value)


def texts(g, shape, pieces=PIECES, longest=8):
    return strings(shape, lambda: "".join(g.choice(pieces) for _ in range(g.int(0, longest))))


def row_splits(g, total):
    cuts = sorted(g.int(0, total) for _ in range(g.int(0, 3)))
    return np.array([0, *cuts, total], g.dtype("Tsplits"))


@exact(
    "StringLower",
    "StringUpper",
    differences=[
        other_values(
            "With `encoding='utf-8'`, a string does not end at its first NUL.",
            when=lambda args: args.encoding and any(b"\0" in item for item in args.input.flat),
        )
    ],
)
def change_case(g):
    return {"input": texts(g, g.shape(), CASED), "encoding": g.choice(["", "utf-8"])}


@exact("StringStrip")
def strip(g):
    return {"input": texts(g, g.shape())}


@exact("StringLength")
def length(g):
    return {"input": texts(g, g.shape()), "unit": g.choice(["BYTE", "UTF8_CHAR"])}


NEGATIVE_LENGTH = {
    "reason": "A negative `len` takes the rest of the string in either unit.",
    "when": lambda args: args.unit == "UTF8_CHAR" and (args.len < 0).any(),
}


@exact(
    "Substr",
    differences=[
        other_values(**NEGATIVE_LENGTH),
        laxer(**NEGATIVE_LENGTH),
        laxer(
            "Broadcasting works at any rank.",
            when=lambda args: max(args.input.ndim, args.pos.ndim) > 2,
        ),
    ],
)
def substr(g):
    dtype, shape = g.dtype(), g.shape(0, 2)
    bounds = g.choice([[], shape, g.broadcastable(shape)])
    return {
        "input": np.asarray(texts(g, shape) + b"abc", object),
        "pos": g.array(bounds, dtype, -3, 3),
        "len": g.array(bounds, dtype, 0, 6),
        "unit": g.choice(["BYTE", "UTF8_CHAR"]),
    }


@exact("StringJoin")
def join(g):
    shape = g.shape()
    inputs = [texts(g, g.choice([shape, shape, []])) for _ in range(g.int(1, 3))]
    return {"inputs": inputs, "separator": g.choice(["", "--"])}


@exact("ReduceJoin")
def reduce_join(g):
    x = texts(g, g.shape(1), longest=2)
    axes = [axis - x.ndim * g.bool() for axis in g.permutation(x.ndim)[: g.int(0, x.ndim)]]
    return {
        "inputs": x,
        "reduction_indices": np.array(axes, np.int32),
        "keep_dims": g.bool(),
        "separator": g.choice(["", ", "]),
    }


@exact("StringSplit")
def split(g):
    delimiter = text(g.choice(["", " ", ", ", "ab"]))
    return {"input": texts(g, g.shape(1, 1)), "delimiter": delimiter, "skip_empty": g.bool()}


@exact("StringSplitV2")
def split_v2(g):
    sep = text(g.choice(["", "", " ", "ab"]))
    return {"input": texts(g, g.shape(1, 1), PIECES[:9]), "sep": sep, "maxsplit": g.int(-1, 2)}


@exact(
    "StringNGrams",
    differences=[
        other_values(
            "Empty `data_splits` give no n-grams.", when=lambda args: args.data_splits.size == 0
        )
    ],
)
def ngrams(g):
    data = texts(g, [g.int(0, 8)], longest=2)
    return {
        "data": data,
        "data_splits": row_splits(g, len(data)),
        "separator": g.choice(["", "|"]),
        "ngram_widths": [g.int(1, 5) for _ in range(g.int(0, 2))],
        "left_pad": "<",
        "right_pad": ">",
        "pad_width": g.int(-1, 2),
        "preserve_short_sequences": g.bool(),
    }


@exact("AsString")
def as_string(g):
    x = g.with_specials(g.array(g.shape(), g.dtype()))
    arguments = {"input": x, "width": g.choice([-1, 0, 9]), "fill": g.choice(["", *"0 +-#"])}
    if x.dtype.kind not in "iubO":
        arguments |= {"precision": g.int(-1, 8), g.choice(["scientific", "shortest"]): g.bool()}
    return arguments


NUMBERS = ["0", "17", " 42 ", "+5", "007", "\t1\n", "2147483647"]
DOUBTFUL = [
    *("-3", "-0", "1.5", ".5", "5.", "1e3", "1E-50", "1e400", "inf", "-Infinity", "nan", "0x10"),
    *("", " ", "1 2", "+-1", "1,5", "e", "2147483648", "4294967296", "9223372036854775808", "1\0"),
]


@exact("StringToNumber")
def to_number(g):
    dtype = g.dtype("out_type")
    if g.round % 5 == 0:
        return {"string_tensor": strings(g.shape(), lambda: g.choice(NUMBERS)), "out_type": dtype}
    return {"string_tensor": text(g.choice(DOUBTFUL)), "out_type": dtype}


@exact(
    "StringFormat",
    differences=[
        other_values(
            "An empty tensor always prints as `[]`, and `summarize=0` still prints a scalar.",
            when=lambda args: args.summarize == 0 or any(x.size == 0 for x in args.inputs),
        )
    ],
)
def format_tensors(g):
    dtypes = ["float32", "float64", "float16", "int32", "uint8", "int64", "bool", "string"]
    inputs = [g.array(g.shape(0, 3), g.choice(dtypes)) for _ in range(g.int(1, 2))]
    template = " and ".join(["{}"] * len(inputs))
    return {"inputs": inputs, "template": template, "placeholder": "{}", "summarize": g.int(-1, 3)}


@exact("EncodeBase64")
def encode_base64(g):
    return {"input": strings(g.shape(), lambda: g.rng.bytes(g.int(0, 9))), "pad": g.bool()}


@exact("DecodeBase64")
def decode_base64(g):
    def draw():
        encoded = base64.urlsafe_b64encode(g.rng.bytes(g.int(0, 9)))
        return g.choice([encoded, encoded.rstrip(b"=")])

    if g.bool(0.3):
        return {"input": text(g.choice(["a", "ab=", "a+b/", "====", "ab==ab==", "ab c"]))}
    return {"input": strings(g.shape(), draw)}


def encoded_input(g):
    encoding = g.choice(["UTF-8", "utf8", "UTF-16-BE", "UTF-16-LE", "UTF-32-BE", "ISO-8859-1"])
    errors = g.choice(["strict", "replace", "ignore"])

    def draw():
        data = "".join(g.choice(PIECES) for _ in range(g.int(0, 6))).encode(encoding, "replace")
        cut = g.int(0, len(data))
        is_damaged = g.bool(0.05 if errors == "strict" else 0.4)
        return data[:cut] + data[cut + is_damaged :]

    return {
        "input": strings(g.shape(1, 1), draw),
        "input_encoding": encoding,
        "errors": errors,
        "replacement_char": g.choice([65533, 63, 0x1F600]),
        "replace_control_characters": g.bool(),
    }


def output_encoding(g):
    return {"output_encoding": g.choice(["UTF-8", "UTF-16-BE", "UTF-32-BE"])}


@exact("UnicodeDecode", "UnicodeDecodeWithOffsets")
def unicode_decode(g):
    return {"Tsplits": g.dtype("Tsplits"), **encoded_input(g)}


@exact("UnicodeTranscode")
def unicode_transcode(g):
    return encoded_input(g) | output_encoding(g)


@exact("UnicodeEncode")
def unicode_encode(g):
    codes = [
        0,
        65,
        97,
        0xE9,
        0x20AC,
        0x1F600,
        0x10FFFD,
        *([-1, 0xD800, 0xFFFF, 0x110000] * g.bool()),
    ]
    values = np.array([g.choice(codes) for _ in range(g.int(0, 9))], np.int32)
    return {
        "input_values": values,
        "input_splits": row_splits(g, len(values)),
        "errors": g.choice(["strict", "replace", "ignore"]),
        "replacement_char": g.choice([65533, 63]),
        **output_encoding(g),
    }


def random_bytes(g, shape):
    return strings(shape, lambda: g.rng.bytes(g.int(0, g.choice([17, 65, 300]))))


@exact("StringToHashBucket", "StringToHashBucketFast", "StringToHashBucketStrong")
def to_bucket(g):
    name = "string_tensor" if g.op == "StringToHashBucket" else "input"
    key = {"key": [g.int(-(2**62), 2**62) for _ in range(2)]} if g.op.endswith("Strong") else {}
    return {name: random_bytes(g, g.shape()), "num_buckets": g.choice([7, 2**62 + 1]), **key}


@exact("Fingerprint")
def fingerprint(g):
    return {"data": g.array(g.shape(1, 3, empty=False), g.dtype()), "method": text("farmhash64")}


@exact(
    "SparseCross",
    "SparseCrossV2",
    "SparseCrossHashed",
    differences=[
        stricter(
            "A sparse column's rows must be in order and within its shape.",
            mutated=("indices", "shapes"),
        ),
        stricter(
            "`num_buckets` and `strong_hash` must be scalars.",
            mutated=("num_buckets", "strong_hash"),
        ),
    ],
)
def sparse_cross(g):
    rows = g.int(1, 3)

    def features(shape):
        return texts(g, shape, longest=2) if g.bool() else g.array(shape, "int64", -(2**40), 2**40)

    masks = [g.rng.random([rows, 3]) < 0.7 for _ in range(g.int(0, 2))]
    arguments = {
        "indices": [np.argwhere(mask) for mask in masks],
        "values": [features([mask.sum()]) for mask in masks],
        "shapes": [np.array(mask.shape) for mask in masks],
        "dense_inputs": [features([rows, g.int(1, 2)]) for _ in range(g.int(int(not masks), 2))],
    }
    buckets = g.choice([0, 100])
    if g.op == "SparseCrossV2":
        return {**arguments, "sep": text("+")}
    if g.op == "SparseCrossHashed":
        salt = g.array([2], "int64", 0, 2**62)
        # TensorFlow crashes on the strong hash of a dense integer.
        is_strong = g.bool() and all(x.dtype == object for x in arguments["dense_inputs"])
        return {
            **arguments,
            "num_buckets": np.array(buckets),
            "strong_hash": np.array(is_strong),
            "salt": salt,
        }
    is_hashed = g.bool()
    dtype = np.dtype(np.int64 if is_hashed else object)
    hashing = {"hashed_output": is_hashed, "num_buckets": buckets, "hash_key": 0xDECAFCAFFE}
    return {
        **arguments,
        **hashing,
        "out_type": dtype,
        "internal_type": np.dtype(np.int64 if is_hashed or g.bool(0.7) else object),
    }


ATOMS = [
    *("a", "b", "B", "é", " ", ".", "[ab]", "[^a ]", "[a-z€]", "[]a]", "[[:punct:]]", "[\\d_-]"),
    *("\\d", "\\w", "\\W", "\\s", "\\S", "\\.", "\\x61", "\\x{20AC}", "\\n", "\\141", "\\Qa.\\E"),
    *("\\pL", "\\p{Lu}", "\\P{Latin}", "\\p{^So}", "^", "$", "\\b", "\\B", "\\A", "\\z", ""),
]
REPEATS = ["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,}", "{0,2}", "{1,2}?"]
MALFORMED = [
    "(",
    ")",
    "[a",
    "a**",
    "*",
    "a{2,1}",
    "a{1001}",
    "\\1",
    "\\e",
    "(?=a)",
    "\\p{Nope}",
    "\\",
]


def pattern(g, depth=2):
    def term():
        if depth and g.bool(0.3):
            opener = g.choice(["(", "(", "(?:", "(?i:", "(?s:", "(?m:", "(?U:"])
            return f"{opener}{pattern(g, depth - 1)}){g.choice(REPEATS)}"
        atom = g.choice(ATOMS)
        return atom and atom + g.choice(REPEATS)

    return "|".join("".join(term() for _ in range(g.int(1, 2))) for _ in range(g.int(1, 2)))


@exact(
    "RegexFullMatch",
    "RegexReplace",
    "StaticRegexFullMatch",
    "StaticRegexReplace",
    differences=[
        other_values(
            "`\\B` never matches between the bytes of one character.",
            when=lambda args: "\\B" in str(args.pattern),
        ),
        stricter(
            "`\\C` is not supported, and a rewrite with a stray backslash is refused.",
            when=lambda args: "\\C" in str(args.pattern),
        ),
    ],
)
def regex(g):
    wrap = str if g.op.startswith("Static") else text
    chosen = g.choice(MALFORMED) if g.bool(0.1) else g.choice(["", "", "(?i)"]) + pattern(g)
    if g.op.endswith("Match"):
        return {"input": texts(g, [8, 8], longest=3), "pattern": wrap(chosen)}
    return {
        "input": texts(g, g.shape(1, 2)),
        "pattern": wrap(chosen),
        "rewrite": wrap(g.choice(["", "<\\0>", "<\\0>", "[\\1]", "\\\\"])),
        "replace_global": g.bool(0.7),
    }


@case(
    "RaggedCross",
    differences=[
        stricter("A sparse column must be well formed.", when=lambda a: "sparse column" in a.error)
    ],
)
def ragged_cross(g):
    rows, hashed = g.int(1, 3), g.bool()
    order = "".join(g.choice("RSD") for _ in range(g.int(1, 3)))
    names = [
        "ragged_values",
        "ragged_row_splits",
        "sparse_indices",
        "sparse_values",
        "sparse_shape",
    ]
    arguments = {name: [] for name in (*names, "dense_inputs")}
    for kind in order:
        dense = g.array([rows, g.int(1, 3)], g.choice(["int64", "string"]))
        kept = g.rng.random(dense.shape) < 0.7
        columns = {
            "R": {"ragged_values": dense[kept], "ragged_row_splits": np.cumsum([0, *kept.sum(1)])},
            "S": {
                "sparse_indices": np.argwhere(kept),
                "sparse_values": dense[kept],
                "sparse_shape": np.array(dense.shape),
            },
            "D": {"dense_inputs": dense},
        }
        for name, value in columns[kind].items():
            arguments[name].append(value)
    return arguments | {
        "input_order": order,
        "hashed_output": hashed,
        "num_buckets": g.choice([0, 11]),
        "hash_key": g.int(0, 2**40),
        "out_values_type": np.dtype(np.int64 if hashed else object),
        "out_row_splits_type": g.dtype("out_row_splits_type"),
    }


@case("UnsortedSegmentJoin")
def unsorted_segment_join(g):
    shape, count = g.shape(1, 2, high=4), g.int(1, 4)
    return {
        "inputs": g.array([*shape, *g.shape(0, 2, high=2)], "string"),
        "segment_ids": g.indices(shape, count, g.dtype("Tindices")),
        "num_segments": np.array(count, g.dtype("Tnumsegments")),
        "separator": g.choice(["", ", "]),
    }
