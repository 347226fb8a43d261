import pytest

import tfcore as tf

gfile = tf.io.gfile


def test_the_scheme_is_registered_at_import():
    assert "example" in gfile.get_registered_schemes()


def test_files_are_written_and_read():
    tf.io.write_file("example:///notes/first.txt", "one\n")
    with gfile.GFile("example:///notes/first.txt", "a") as file:
        file.write("two\n")
    assert list(gfile.GFile("example:///notes/first.txt")) == ["one\n", "two\n"]
    assert gfile.stat("example:///notes/first.txt").length == 8


def test_the_runtime_supplies_the_other_operations():
    gfile.makedirs("example:///tree/branch")
    tf.io.write_file("example:///tree/a.txt", "leaf")
    gfile.copy("example:///tree/a.txt", "example:///tree/b.txt")
    gfile.rename("example:///tree/a.txt", "example:///tree/branch/c.txt")
    assert gfile.listdir("example:///tree") == ["b.txt", "branch"]
    assert gfile.glob("example:///tree/*/*.txt") == ["example:///tree/branch/c.txt"]
    gfile.rmtree("example:///tree")
    assert not gfile.exists("example:///tree")


def test_a_missing_file_is_reported():
    with pytest.raises(tf.errors.NotFoundError, match="nowhere"):
        tf.io.read_file("example:///nowhere")
