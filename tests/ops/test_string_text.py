"""String ops, against Python's own string handling."""

import base64

import numpy as np
import pytest

import tfcore as tf

ops = tf.raw_ops
TEXTS = ["", "  Two  Words\t", "Straße İÉ", "ΟΔΟΣ ΣΑΣ.", "a,b,,c,", "€😀ﬁ"]
BYTES = [text.encode() for text in TEXTS]


def values(tensor):
    return np.asarray(tensor.numpy()).tolist()


def rows_of(sparse):
    indices, tokens, shape = map(values, sparse)
    rows = [[] for _ in range(shape[0])]
    for (row, _), token in zip(indices, tokens, strict=True):
        rows[row].append(token)
    return rows


def refused(message):
    return pytest.raises(tf.errors.InvalidArgumentError, match=message)


@pytest.mark.parametrize(("op", "method"), [("StringLower", "lower"), ("StringUpper", "upper")])
def test_case(op, method):
    change = getattr(ops, op)
    assert values(change(input=BYTES)) == [getattr(text, method)() for text in BYTES]
    # Unicode 16 gave two of these a capital. Python 3.14 knows them, and TensorFlow does not.
    codes = {*range(1, 0x500), *range(0x1E00, 0x2000)} - {0x19B, 0x264}
    texts = TEXTS + [chr(code) for code in sorted(codes)]
    expected = [getattr(text, method)().encode() for text in texts]
    assert values(change(input=texts, encoding="utf-8")) == expected


def test_strip_length_and_substr():
    assert values(ops.StringStrip(input=BYTES)) == [text.strip() for text in BYTES]
    assert values(ops.StringLength(input=BYTES)) == list(map(len, BYTES))
    assert values(ops.StringLength(input=BYTES, unit="UTF8_CHAR")) == list(map(len, TEXTS))
    parts = ops.Substr(input=TEXTS[1:], pos=[[1], [-2]], len=[[2], [-1]], unit="UTF8_CHAR")
    assert values(parts) == [
        [t[s].encode() for t in TEXTS[1:]] for s in (slice(1, 3), slice(-2, None))
    ]
    with refused("pos 3 is outside string 0"):
        ops.Substr(input=["ab"], pos=3, len=1)


def test_joins():
    grid = tf.constant([["a", "b"], ["c", "d"]])
    joined = ops.StringJoin(inputs=[grid, tf.constant("!")], separator="-")
    assert values(joined) == [[b"a-!", b"b-!"], [b"c-!", b"d-!"]]
    for axes, expected in [([0], [b"ac", b"bd"]), ([0, 1], b"acbd"), ([-1, 0], b"abcd")]:
        assert values(ops.ReduceJoin(inputs=grid, reduction_indices=axes)) == expected
    with refused("twice"):
        ops.ReduceJoin(inputs=grid, reduction_indices=[1, -1])


@pytest.mark.parametrize(("sep", "maxsplit"), [(b"", -1), (b",", -1), (b",", 2), (b"  ", 1)])
def test_split_v2(sep, maxsplit):
    split = ops.StringSplitV2(input=BYTES, sep=sep, maxsplit=maxsplit)
    assert rows_of(split) == [text.split(sep or None, maxsplit) for text in BYTES]


def test_split_at_any_delimiter():
    assert rows_of(ops.StringSplit(input=["a, b", ""], delimiter=" ,")) == [[b"a", b"b"], []]
    assert rows_of(ops.StringSplit(input=["a,"], delimiter=",", skip_empty=False)) == [[b"a", b""]]
    assert rows_of(ops.StringSplit(input=["ab"], delimiter="")) == [[b"a", b"b"]]


def test_ngrams():
    def ngrams(splits=(0, 3, 4), **options):
        pads = {"separator": "", "left_pad": "<", "right_pad": ">"}
        return [
            *map(values, ops.StringNGrams(data=[*"abcd"], data_splits=splits, **pads, **options))
        ]

    padded = ngrams(ngram_widths=[2], pad_width=-1, preserve_short_sequences=False)
    assert padded == [b"<a ab bc c> <d d>".split(), [0, 4, 6]]
    short = {"ngram_widths": [3], "pad_width": 0, "preserve_short_sequences": True}
    assert ngrams(**short) == [[b"abc", b"d"], [0, 1, 2]]
    with refused("splits"):
        ngrams((0, 5, 4), **short)


@pytest.mark.parametrize(
    ("value", "options", "spec"),
    [
        (-1.5, {}, "%f"),
        (1e30, {"precision": 40}, "%.40f"),
        (1234.5, {"scientific": True, "precision": 2, "width": 12, "fill": "0"}, "%012.2e"),
        (1e-7, {"shortest": True}, "%g"),
        (-7, {"width": 5, "fill": "0"}, "%05d"),
        (7, {"width": 5, "fill": "-"}, "%-5d"),
    ],
)
def test_as_string(value, options, spec):
    assert values(ops.AsString(input=np.array(value), **options)) == (spec % value).encode()


def test_to_number():
    numbers = ops.StringToNumber(string_tensor=[" 1.5 ", "-2e3", "inf"], out_type=tf.float64)
    assert values(numbers) == [1.5, -2000, np.inf]
    for text in ["", "1.5", "1 2", "2147483648"]:
        with refused("not a valid int32"):
            ops.StringToNumber(string_tensor=text, out_type=tf.int32)


def test_format():
    inputs = [
        tf.constant(np.arange(9).reshape(3, 3)),
        tf.constant([0.5, 1 / 3]),
        tf.constant(["a\n"]),
    ]
    text = ops.StringFormat(inputs=inputs, template="%s, %s, %s", summarize=1)
    assert values(text) == b'[[0 ... 2]\n ...\n [6 ... 8]], [0.5 0.333333343], ["a\\n"]'


def test_base64():
    data = [bytes(range(250, 250 + count)) for count in range(6)]
    expected = list(map(base64.urlsafe_b64encode, data))
    assert values(ops.EncodeBase64(input=data, pad=True)) == expected
    assert values(ops.DecodeBase64(input=expected)) == data
    assert values(ops.DecodeBase64(input=ops.EncodeBase64(input=data))) == data
    with refused("URL-safe"):
        ops.DecodeBase64(input="ab+/")


@pytest.mark.parametrize("errors", ["replace", "ignore"])
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16-BE", "UTF-32-BE"])
def test_transcoding_malformed_utf8(encoding, errors):
    rng = np.random.default_rng(3)
    alphabet = np.frombuffer(b"a\x80\x90\xa0\xbf\xc0\xc3\xe0\xe2\xed\xf0\xf4\xff", np.uint8)
    data = BYTES + [rng.choice(alphabet, 12).tobytes() + b"." for _ in range(200)]
    expected = [item.decode(errors=errors).encode(encoding) for item in data]
    options = {"input_encoding": "UTF-8", "output_encoding": encoding}
    assert values(ops.UnicodeTranscode(input=data, errors=errors, **options)) == expected
    with refused("strict"):
        ops.UnicodeTranscode(input=data, errors="strict", **options)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16-LE", "UTF-32-BE"])
def test_decode_and_encode(encoding):
    data = np.array([text.encode(encoding) for text in TEXTS], object)
    splits, codes = ops.UnicodeDecode(input=data, input_encoding=encoding)
    assert values(codes) == list(map(ord, "".join(TEXTS)))
    encoded = ops.UnicodeEncode(input_values=codes, input_splits=splits, output_encoding="UTF-8")
    assert values(encoded) == BYTES
