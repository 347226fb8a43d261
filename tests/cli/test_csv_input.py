"""CSV as people save it gives the clean file's values, or a message that names the doubt."""

import pytest

import tfcore as tf

WIDE = (tf.float32, [None, 3])
COLUMN = (tf.float32, [None])
TEXT = (tf.string, [None])
VALUES = [[1.5, -2.0, 1234.5], [0.25, 5.0, 6.0]]


@pytest.mark.parametrize(
    "content",
    [
        "1.5,-2,1234.5\n0.25,5,6",
        "\ufeffa,b,c\r\n1.5,-2,1234.5\r\n0.25,5,6\r\n",
        "1.5,-2,1234.5\r0.25,5,6\r\x1a",
        "\n\n1.5,-2,1234.5\n,,\n  \n0.25,5,6\n\n",
        "Results; final, 2024\n\na,b,c\n1.5,-2,1234.5\n0.25,5,6\n",
        "2024 results,,\na,b,c\n1.5,-2,1234.5\na,b,c\n0.25,5,6\n",
        "a;b;c\n1,5;-2;1.234,5\n0,25;5;6\n",
        "1.5;-2;1234.5\n0.25;5;6\n",
        "sep=|\n1.5|-2|1'234.5\n.25|+5|6e0\n",
        '"1,5","-2","1 234,5"\n"0,25","5","6"\n',
        '1.5, -2, "1,234.5"\n0.25, 5, 6\n',
        "# a b c\n1.5  -2 1234.5 \n 0.25 5 6\n",
        "1.5,\u22122,1234.5,\n0.25,5,6,\n",
        ",0,1,2\n0,1.5,-2,1234.5\n1,0.25,5,6\n",
        "x,y,z\n1.5,-2,1234.5\n0.25,5,6\n",
        "x_2,id,x_0,x_1\n1234.5,a,1.5,-2\n6,b,0.25,5\n",
        "a\tb\tc\n1.5\t-2\t1234.5\n0.25\t5\t6\n".encode("utf-16"),
        "Größe,b,c\n1.5,-2,1234.5\n0.25,5,6\n".encode("cp1252"),
    ],
    ids=repr,
)
def test_the_same_table(echo, content):
    assert echo("in.CsV", content, x=WIDE).json() == {"x_out": VALUES}


@pytest.mark.parametrize(
    ("content", "spec", "message"),
    [
        ("", WIDE, "is empty"),
        ("a,b,c\n", WIDE, "no rows of data"),
        ("p2,p0,p1\n1,2,3\n", WIDE, "the numbered columns are out of order"),
        ("1,2\n3,4\n", WIDE, "2 rows of 2 values, but input 'x' is float32 [?, 3]"),
        ("1,2,3\n4,5,6\n7,8\n", WIDE, "line 3: the row has 2 cells"),
        ("1,2\n4,5,6\n7,8,9\n", WIDE, "line 1: the row has 2 cells"),
        ("1,two,3\n4,5,6\n", WIDE, "line 1, column 2: 'two' is not a number"),
        ("a,b,c\n\n1,,3\n4,5,6\n", WIDE, "line 3, column 2: the value is missing"),
        ("NA,NA,NA\n4,5,6\n", WIDE, "line 1, column 1: the value is missing"),
        ("#DIV/0!,2,3\n4,5,6\n", WIDE, "'#DIV/0!' is not a number"),
        ("1,2,3\n4,5,1e60\n", WIDE, "cannot hold 1e+60"),
        ('1,2,"3\n4,5,6\n', WIDE, "line 1: a quoted cell"),
        ("1.234;2;3\n", WIDE, "--decimal point or --decimal comma"),
        ("1.5;2,5;3\n", WIDE, "mixes decimal points"),
        ("0,1,2\n0.5,1.5,2.5\n", WIDE, "--header yes or --header no"),
        ("1,5\n2,5\n", COLUMN, "one number with a decimal comma, or two numbers"),
        ("height\nabout 1.5\n2\n", COLUMN, "a heading or a mistyped number"),
        ('height\n""\n2\n', COLUMN, "line 2, column 1: the value is missing"),
        ("1\n2\u00b2\n", COLUMN, "is not a number"),
        ("1\n2.5\n", (tf.int32, [None]), "'2.5' is not a whole number"),
        ("1\n256\n", (tf.uint8, [None]), "outside the range 0 to 255"),
        ("1,2\n3,4\n", (tf.float32, [None, None, 2]), "[1, 2, 2] or [2, 1, 2]"),
        ("text\nhello\n", TEXT, "a heading or data"),
        ("x\ncaf\xe9\n".encode("cp1252"), TEXT, "--encoding"),
        (b"PK\x03\x04...", WIDE, "spreadsheet"),
    ],
)
def test_refusals(echo, content, spec, message):
    assert message in echo("in.csv", content, x=spec).refusal()


@pytest.mark.parametrize(
    ("content", "options", "spec", "expected"),
    [
        ("1,5\n2,5\n", ["--decimal", "comma"], COLUMN, [1.5, 2.5]),
        ("height\n1,5\n2,5\n", [], COLUMN, [1.5, 2.5]),
        ("1,5\n2\n", [], COLUMN, [1.5, 2]),
        ("1.234;2;3\n", ["--decimal", "comma"], WIDE, [[1234, 2, 3]]),
        ("0,1,2\n0.5,1,2\n", ["--header", "yes"], WIDE, [[0.5, 1, 2]]),
        ("0,1,2\n0.5,1,2\n", ["--header", "no"], WIDE, [[0, 1, 2], [0.5, 1, 2]]),
        ("1:2:3\n", ["--delimiter", ":"], WIDE, [[1, 2, 3]]),
        ("x\ncaf\xe9\n".encode("cp1252"), ["--encoding", "cp1252"], TEXT, ["café"]),
        ('X\n"a, ""b""\nc"\n""\n 007\n', [], TEXT, ['a, "b"\nc', "", " 007"]),
        ("1,2,3\n", [], COLUMN, [1, 2, 3]),
        ("7\n", [], (tf.int32, []), 7),
        (f"{2**63 - 1}\n3.0\n", [], (tf.int64, [None]), [2**63 - 1, 3]),
        ("yes\nFALSE\n1\n", [], (tf.bool, [None]), [True, False, True]),
        ("1,2,3,4\n", [], (tf.int32, [None, 2, 2]), [[[1, 2], [3, 4]]]),
        ("1,2\n3,4\n", [], (tf.int32, [None, 2, 2, 1]), [[[[1], [2]], [[3], [4]]]]),
    ],
)
def test_options_dtypes_and_shapes(echo, content, options, spec, expected):
    assert echo("in.csv", content, *options, x=spec).json() == {"x_out": expected}


def test_a_first_string_that_may_be_a_header_is_pointed_out(echo):
    outcome = echo("in.csv", "good film\nbad film\n", x=TEXT)
    assert outcome.json() == {"x_out": ["good film", "bad film"]}
    assert "--header yes" in outcome.err


@pytest.mark.parametrize(
    "content",
    [
        'age,home_town\n31,"Paris, France"\n45,Oslo\n',
        'age, home_town\n31, "Paris, France"\n45, Oslo\n',
        "Customers\nHome Town;id; AGE\nParis, France;1;31\nOslo;2;45\n",
    ],
)
def test_columns_go_to_the_inputs_that_they_name(echo, content):
    outcome = echo("in.csv", content, age=(tf.int64, [None, 1]), home_town=TEXT)
    assert outcome.json() == {"age_out": [[31], [45]], "home_town_out": ["Paris, France", "Oslo"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2\n", "no header"),
        ("a\n1\n", "no value was given for 'b'"),
        ("a,b,b\n1,2,3\n", "two columns"),
    ],
)
def test_columns_that_do_not_match_the_inputs(echo, content, message):
    assert message in echo("in.csv", content, a=COLUMN, b=COLUMN).refusal()
