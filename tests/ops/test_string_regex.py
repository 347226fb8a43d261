"""Regular expressions, against Python's `re` where the two syntaxes agree."""

import random
import re
import sys

import pytest

import tfcore as tf

ATOMS = ["a", "b", "é", ".", "[ab]", "[^a ]", r"\d", r"\w", r"\W", r"\s", r"\.", r"\x61"]
REPEATS = ["", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,}", "{0,2}", "{1,2}?"]


def replace(texts, pattern, rewrite, **options):
    result = tf.raw_ops.StaticRegexReplace(input=texts, pattern=pattern, rewrite=rewrite, **options)
    return [text.decode() for text in result.numpy()]


def matches(texts, pattern):
    return tf.raw_ops.RegexFullMatch(input=texts, pattern=pattern).numpy().tolist()


def random_pattern(rng, depth=2):
    """Each branch consumes something: engines differ on loops that may match nothing."""

    def term(repeats):
        atom = (
            f"({random_pattern(rng, depth - 1)})"
            if depth and rng.random() < 0.3
            else rng.choice(ATOMS)
        )
        return atom + rng.choice(repeats)

    def branch():
        return rng.choice(["", "", "^", r"\b"]) + term(["", "+", "+?"]) + term(REPEATS)

    return "|".join(branch() for _ in range(rng.randint(1, 2)))


def test_random_patterns():
    # Before 3.11, `re` can leave an inner group with what it matched before backtracking.
    last_group = 2 if sys.version_info >= (3, 11) else 1
    rng = random.Random(4)
    for _ in range(300):
        pattern = f"({random_pattern(rng)})"
        compiled = re.compile(pattern, re.ASCII)
        rewrite = f"<\\{min(compiled.groups, last_group)}>"
        texts = ["".join(rng.choices("aabé1 .\n", k=rng.randint(0, 8))) for _ in range(20)]
        assert matches(texts, pattern) == [bool(compiled.fullmatch(t)) for t in texts], pattern
        assert replace(texts, pattern, rewrite) == [compiled.sub(rewrite, t) for t in texts], (
            pattern
        )


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r'[!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\']', "It's (a) test!", "It_s _a_ test_"),
        ("b*", "abéb", "_a_é_"),
        ("(?i)straße|k", "STRAßE \N{KELVIN SIGN}", "_ _"),
        ("a(?i)b|c", "aB AB C", "_ AB _"),
        (r"\p{Han}+|\p{Lu}", "Éa漢字", "_a_"),
        (r"[^\pL[:space:]]", "é 1", "é _"),
        ("(?m)^a$", "a\na\nab", "_\n_\nab"),
        ("a$", "a\n", "a\n"),
        ("(?sU)a.+b", "a\nbb", "_b"),
        (r"\Qa.\E+|x{,2}|\101", "a..ab x{,2}A", "_ab __"),
        ("(?P<first>[]-])", "a]-", "a__"),
    ],
)
def test_syntax(pattern, text, expected):
    assert replace([text], pattern, "_") == [expected]


def test_rewrites():
    assert replace(["ab ab"], "(a)(b)", r"\2\\\1\0", replace_global=False) == [r"b\aab ab"]
    assert replace(["ab"], "a", r"\1") == ["ab"]
    with pytest.raises(tf.errors.InvalidArgumentError, match="backslash"):
        replace(["ab"], "a", r"\n")


def test_malformed_utf8_matches_nothing():
    assert matches([b"a\xff", b"a\xc3\xa9"], "a.*") == [False, True]


def test_no_pattern_backtracks():
    assert matches(["a" * 50_000], "(a*)*(a|aa)+b") == [False]


@pytest.mark.parametrize(
    "pattern",
    [
        *("(", ")", "[a", "[b-a]", "a**", "+", "a{2,1}", "a{1001}", r"\1", r"\y", "\\", "(?=a)"),
        *("(?<!a)", r"\p{Nope}", "[[:nope:]]", r"\x{110000}", "((a{1000}){1000}){1000}"),
        pytest.param("(" * 100_000, id="deep"),
    ],
)
def test_bad_patterns(pattern):
    with pytest.raises(tf.errors.InvalidArgumentError, match="bad regular expression"):
        matches(["a"], pattern)
