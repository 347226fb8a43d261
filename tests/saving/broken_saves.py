"""Breaks a save at each of its calls to the filesystem in turn, and checks what is left.

Run it with faults.c preloaded: broken_saves.py LIBRARY FOLDER. It prints its findings as JSON.
"""

import ctypes
import itertools
import json
import os
import signal
import sys
import traceback
from pathlib import Path

import tfcore as tf

LIBRARY = ctypes.CDLL(sys.argv[1])
os.chdir(sys.argv[2])


def control(name, value):
    ctypes.c_int.in_dll(LIBRARY, name).value = value


class Overwritten:
    """One prefix, whose index and data are two files."""

    def __init__(self, folder):
        self.folder = folder
        self.weights = tf.Variable([0.0], shape=[None])
        self.checkpoint = tf.train.Checkpoint(weights=self.weights)

    def save(self, version):
        self.weights.assign([float(version)] * (version + 1))
        self.write()

    def write(self):
        self.checkpoint.write(f"{self.folder}/model")

    def prefix(self):
        return f"{self.folder}/model"

    def load(self):
        weights = tf.Variable([-1.0], shape=[None])
        tf.train.Checkpoint(weights=weights).restore(self.prefix()).assert_consumed()
        values = weights.numpy().tolist()
        assert values == [len(values) - 1] * len(values)
        return len(values) - 1


class Managed(Overwritten):
    """A manager that may keep only one."""

    def write(self):
        manager = tf.train.CheckpointManager(self.checkpoint, self.folder, max_to_keep=1)
        manager.save(checkpoint_number=len(self.weights.numpy()))

    def prefix(self):
        return tf.train.latest_checkpoint(self.folder)


class Model(tf.Module):
    """Its function, its weights and its asset each tell the version."""

    def __init__(self, version):
        self.weight = tf.Variable(float(version))
        Path(f"source{version}").mkdir(exist_ok=True)
        Path(f"source{version}/notes").write_text(str(version))
        self.notes = tf.saved_model.Asset(f"source{version}/notes")
        self.parts = tf.function(lambda: (self.weight + 0, tf.constant(version)))
        self.parts()


class Exported:
    def __init__(self, folder):
        self.folder = folder
        self.models = [Model(0), Model(1)]

    def save(self, version):
        tf.saved_model.save(self.models[version], self.folder, signatures={})

    def load(self):
        loaded = tf.saved_model.load(self.folder)
        notes = Path(os.fsdecode(loaded.notes.asset_path.numpy())).read_text()
        (version,) = {int(notes), *map(int, loaded.parts())}
        return version


def killed(store, calls):
    if (child := os.fork()) == 0:
        try:
            control("calls_left", calls)
            store.save(1)
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def filled(store, calls):
    control("fills_disk", 1)
    control("calls_left", calls)
    try:
        store.save(1)
    except tf.errors.ResourceExhaustedError as error:
        assert "No space left" in error.message and store.folder in error.message, error.message
        return True
    finally:
        control("calls_left", -1)
        control("fills_disk", 0)
    return False


def names_in(folder):
    return {str(path) for path in Path(folder).rglob("*") if "ckpt-2." not in path.name}


def survivors(store, fault):
    """The version that each fault left."""
    store.save(0)
    tidy, found = names_in(store.folder), []
    for calls in itertools.count():
        if not fault(store, calls):
            assert store.load() == 1
            return found
        found.append(store.load())
        store.save(0)
        assert store.load() == 0
        assert names_in(store.folder) == tidy, (calls, names_in(store.folder) ^ tidy)
        assert not any(map(os.path.islink, tidy))


def unsynced(store):
    """What a power cut could lose of a first and a second save: names, or inodes named too soon."""
    lost = []
    for version in (0, 1):
        with open("log", "w+") as log:
            control("log_descriptor", log.fileno())
            store.save(version)
            control("log_descriptor", -1)
            log.seek(0)
            events = [line.split() for line in log]
        files = {str(path.stat().st_ino): path for path in [Path(), *Path().rglob("*")]}
        dirty = set()
        for event, inode in events:
            if event == "named" and inode in dirty and inode in files and files[inode].is_file():
                lost.append(str(files[inode]))
            if event != "named":
                (dirty.add if event == "changed" else dirty.discard)(inode)
        assert any(event == "changed" for event, _ in events)
        lost += [str(files[inode]) for inode in dirty if inode in files]
    return lost


def main():
    tf.config.threading.set_intra_op_parallelism_threads(1)
    findings = {"killed": {}, "filled": {}, "unsynced": {}}
    for kind, has_no_links in itertools.product([Overwritten, Managed, Exported], [0, 1]):
        name = kind.__name__ + " without links" * has_no_links
        control("has_no_links", has_no_links)
        findings["unsynced"][name] = unsynced(kind(f"synced {name}/deep"))
        for fault in (killed, filled):
            findings[fault.__name__][name] = survivors(kind(f"{fault.__name__} {name}"), fault)
    print(json.dumps(findings))


main()
