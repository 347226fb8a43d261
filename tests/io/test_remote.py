"""Caching and uploads, seen from a store of our own that counts what is asked of it."""

import itertools
import time

import pytest

import tfcore as tf

memory = pytest.importorskip("fsspec.implementations.memory")
fsspec = pytest.importorskip("fsspec")
gfile = tf.io.gfile
NUMBERS = itertools.count()


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setenv("TFCORE_READ_BLOCK_MB", "1")
    monkeypatch.setenv("TFCORE_READ_CACHE_MB", "2")
    monkeypatch.setenv("TFCORE_STAT_CACHE_ENTRIES", "2")
    scheme = f"counted{next(NUMBERS)}"

    class Counted(memory.MemoryFileSystem):
        protocol = scheme
        root = f"{scheme}://"
        store, pseudo_dirs, fetched, examined = {}, [""], [], []
        breaks = False

        @classmethod
        def _strip_protocol(cls, path):
            return super()._strip_protocol(path.removeprefix(cls.root))

        def cat_file(self, path, start=None, end=None, **options):
            self.fetched.append(start)
            return super().cat_file(path, start, end)

        def info(self, path, **options):
            self.examined.append(path)
            return super().info(path)

        def put_file(self, local, path, **options):
            if self.breaks:
                self.pipe_file(path, b"ha")
                raise ConnectionError("cut off")
            super().put_file(local, path)

    fsspec.register_implementation(scheme, Counted)
    return Counted


def test_blocks_are_shared_and_bounded(store):
    data = bytes(range(256)) * (4 << 12)
    store().pipe_file("/f", data)
    for megabyte in (0, 1, 0, 2, 0, 1):
        file = gfile.GFile(store.root + "f", "rb")
        file.seek((megabyte << 20) + 5)
        assert file.read(3) == bytes([5, 6, 7])
    assert [start >> 20 for start in store.fetched] == [0, 1, 2, 1]


def test_statuses_are_evicted_and_expire(store, monkeypatch):
    for name in "abc":
        store().pipe_file(f"/{name}", b"1")
    for name in "abacab":
        gfile.stat(store.root + name)
    assert store.examined == ["/a", "/b", "/c", "/b"]
    store().pipe_file("/b", b"longer")
    later = time.monotonic() + 6
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert gfile.stat(store.root + "b").length == 6


def test_a_file_that_another_process_replaced_is_read_anew(store):
    for contents in (b"first", b"other", b"a longer one"):
        store().pipe_file("/f", contents)
        assert tf.io.read_file(store.root + "f").numpy() == contents


def test_a_failed_upload_leaves_the_old_file_and_nothing_else(store):
    tf.io.write_file(store.root + "d/f", "old")
    store.breaks = True
    with pytest.raises(tf.errors.UnavailableError, match="cut off"):
        tf.io.write_file(store.root + "d/f", "half of this")
    assert gfile.listdir(store.root + "d") == ["f"]
    assert tf.io.read_file(store.root + "d/f").numpy() == b"old"


def test_an_exception_abandons_an_upload(store):
    with pytest.raises(KeyError), gfile.GFile(store.root + "f", "w") as file:
        file.write("half")
        raise KeyError
    assert not gfile.exists(store.root + "f")


def test_a_bad_setting_is_named(store, monkeypatch):
    monkeypatch.setenv("TFCORE_READ_CACHE_MB", "lots")
    with pytest.raises(tf.errors.InvalidArgumentError, match="TFCORE_READ_CACHE_MB"):
        gfile.exists(store.root + "f")
