"""gfile does the same on each kind of backend, and agrees with Python's own files."""

import io
import os
import random
import uuid

import pytest

import tfcore as tf

gfile = tf.io.gfile


@pytest.fixture(params=["", "file", "ram", "memory", "local"])
def root(request, tmp_path):
    if request.param in ("memory", "local"):
        pytest.importorskip("fsspec")
    if request.param in ("ram", "memory"):
        path = f"{request.param}://{uuid.uuid4().hex}"
        gfile.makedirs(path)
        return path
    return f"{request.param}://{tmp_path}" if request.param else str(tmp_path)


def write(path, data, mode="w"):
    with gfile.GFile(path, mode) as file:
        file.write(data)


def read(path, mode="r"):
    with gfile.GFile(path, mode) as file:
        return file.read()


def test_text_bytes_and_appending(root):
    path = gfile.join(root, "größe [1].txt")
    write(path, "é\r\n")
    write(path, b"two", "ab")
    assert read(path) == "é\r\ntwo"
    assert read(path, "rb") == "é\r\ntwo".encode()
    assert gfile.GFile(path).readlines() == ["é\n", "two"]
    assert gfile.GFile(path).read(1) == "é"
    assert gfile.stat(path).length == gfile.GFile(path).size() == 7
    assert gfile.listdir(root) == ["größe [1].txt"]


def test_random_reads_agree_with_a_python_file(root):
    draw = random.Random(0)
    data = draw.randbytes(1_300_000)
    write(f"{root}/data", data, "wb")
    ours, truth = gfile.GFile(f"{root}/data", "rb"), io.BytesIO(data)
    for _ in range(60):
        whence = draw.choice([0, 2])
        offset = draw.randrange(len(data)) * (-1 if whence else 1)
        ours.seek(offset, whence), truth.seek(offset, whence)
        count = draw.choice([0, 1, 1000, 600_000, -1, 10**12])
        assert ours.read(count) == truth.read(min(count, len(data)))
        assert ours.readline() == truth.readline()
        assert ours.tell() == truth.tell()


def test_trees(root):
    gfile.makedirs(f"{root}/a/b/")
    gfile.makedirs(f"{root}/a/b")
    gfile.mkdir(f"{root}/a/b")
    write(f"{root}/a/one.txt", "1")
    gfile.copy(f"{root}/a/one.txt", f"{root}/a/b/two.txt")
    with pytest.raises(tf.errors.AlreadyExistsError):
        gfile.rename(f"{root}/a/one.txt", f"{root}/a/b/two.txt")
    gfile.rename(f"{root}/a", f"{root}/z")
    assert not gfile.exists(f"{root}/a")
    assert list(gfile.walk(f"{root}/z")) == [
        (f"{root}/z", ["b"], ["one.txt"]),
        (f"{root}/z/b", [], ["two.txt"]),
    ]
    assert gfile.glob([f"{root}/*/b/t?o.*", f"{root}/nothing*"]) == [f"{root}/z/b/two.txt"]
    gfile.rmtree(f"{root}/z")
    assert gfile.listdir(root) == []


def test_a_file_survives_being_copied_or_moved_onto_itself(root):
    write(f"{root}/f", "kept")
    gfile.copy(f"{root}/f", f"{root}/f", overwrite=True)
    gfile.rename(f"{root}/f", f"{root}/f", overwrite=True)
    with pytest.raises(tf.errors.NotFoundError):
        gfile.copy(f"{root}/missing", f"{root}/f", overwrite=True)
    assert read(f"{root}/f") == "kept"


def test_failures_name_the_path(root):
    for action in (read, gfile.stat, gfile.remove, gfile.rmtree, gfile.listdir, tf.io.read_file):
        with pytest.raises(tf.errors.NotFoundError, match="missing"):
            action(f"{root}/missing")
    write(f"{root}/file", "")
    for action in (read, gfile.remove):
        with pytest.raises(tf.errors.FailedPreconditionError):
            action(root)
    with pytest.raises(tf.errors.FailedPreconditionError):
        gfile.makedirs(f"{root}/file")
    with pytest.raises(tf.errors.OutOfRangeError):
        gfile.GFile(f"{root}/file").seek(1)
    with pytest.raises(tf.errors.PermissionDeniedError):
        gfile.GFile(f"{root}/file").write("x")
    with pytest.raises(tf.errors.InvalidArgumentError):
        gfile.GFile(f"{root}/file", "x")


def test_ops_and_copies_between_filesystems(root, tmp_path):
    tf.io.write_file(f"{root}/made/on/demand", b"\0\xff")
    gfile.copy(f"{root}/made/on/demand", tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == b"\0\xff"
    assert tf.io.read_file(f"{root}/made/on/demand").numpy() == b"\0\xff"


def test_a_dropped_file_is_closed(root):
    gfile.GFile(f"{root}/f", "w").write("whole")
    assert read(f"{root}/f") == "whole"


def test_links_are_not_followed_by_rmtree_nor_replaced_by_write_file(tmp_path):
    (tmp_path / "precious").mkdir()
    (tmp_path / "precious/file").write_text("old")
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/folder").symlink_to(tmp_path / "precious")
    (tmp_path / "tree/file").symlink_to(tmp_path / "precious/file")
    tf.io.write_file(tmp_path / "tree/file", "new")
    gfile.rmtree(tmp_path / "tree")
    assert os.listdir(tmp_path) == ["precious"]
    assert (tmp_path / "precious/file").read_text() == "new"


def test_an_unknown_scheme_says_what_to_install():
    for action in (gfile.exists, read, tf.io.read_file, tf.saved_model.load):
        with pytest.raises(tf.errors.UnimplementedError, match=r"'nosuch'.*Install"):
            action("nosuch://a/b")


def test_the_older_names(tmp_path):
    older = tf.compat.v1.gfile
    older.MakeDirs(tmp_path / "a")
    with older.FastGFile(tmp_path / "a/f", "wb") as file:
        file.write(b"x")
    assert older.ListDirectory(tmp_path / "a") == ["f"]
    older.DeleteRecursively(tmp_path / "a")
    assert not older.Exists(tmp_path / "a")
