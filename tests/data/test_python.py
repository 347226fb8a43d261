"""Generators and other Python in pipelines, and how the threads that call it end."""

import gc
import subprocess
import sys
import textwrap
import threading
import time

import numpy as np
import pytest

import tfcore as tf

Dataset = tf.data.Dataset
SCALAR = tf.TensorSpec([], tf.int32)


def test_each_pass_has_its_own_generator():
    dataset = Dataset.from_generator(range, args=[3], output_signature=SCALAR)
    pairs = Dataset.zip(dataset, dataset.skip(1)).prefetch(1)
    del dataset
    gc.collect()
    assert [(int(a), int(b)) for a, b in pairs] == [(0, 1), (1, 2)]


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        (lambda: [1 // 0], tf.errors.UnknownError, "ZeroDivisionError"),
        (lambda: [[1, 2]], tf.errors.InvalidArgumentError, r"shape \(2,\)"),
        (lambda: ["a"], tf.errors.InvalidArgumentError, "Cannot convert"),
    ],
)
def test_faults_of_a_generator_are_reported(items, error, message):
    with pytest.raises(error, match=message):
        list(Dataset.from_generator(items, output_signature=SCALAR).prefetch(1))


def test_stop_iteration_in_a_map_does_not_pass_for_the_end():
    dataset = Dataset.range(3).map(lambda n: tf.py_function(lambda: next(iter([])), [], tf.int32))
    with pytest.raises(tf.errors.InvalidArgumentError):
        list(dataset)


def test_parallel_calls_overlap():
    barrier = threading.Barrier(3, timeout=20)

    def meet(n):
        barrier.wait()
        return n

    def call(n):
        return tf.numpy_function(meet, [n], tf.int64)

    assert list(Dataset.range(6).map(call, 3).as_numpy_iterator()) == list(range(6))
    lanes = Dataset.range(3).interleave(lambda n: Dataset.from_tensors(n).map(call), 3, 1, 3)
    assert list(lanes.as_numpy_iterator()) == [0, 1, 2]


def test_a_tuned_map_moves_slow_work_to_threads():
    def slow(n):
        time.sleep(0.03)
        return n, threading.get_ident() == threading.main_thread().ident

    types = [tf.int64, tf.bool]
    dataset = Dataset.range(4).map(lambda n: tf.numpy_function(slow, [n], types), tf.data.AUTOTUNE)
    assert list(dataset.as_numpy_iterator()) == [(0, True), (1, False), (2, False), (3, False)]


def test_dropping_an_iterator_ends_its_work():
    closed = threading.Event()

    def endless():
        try:
            while True:
                yield 1
        finally:
            closed.set()

    dataset = Dataset.from_generator(endless, output_signature=SCALAR).map(tf.abs, 2).prefetch(2)
    assert int(next(iter(dataset))) == 1
    assert closed.wait(20)


def test_threads_share_an_iterator():
    iterator, seen = Dataset.range(3000).map(tf.identity, 2).as_numpy_iterator(), []
    threads = [threading.Thread(target=lambda: seen.extend(list(iterator))) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(seen) == list(range(3000))


def test_py_function_in_a_function():
    @tf.py_function(Tout=tf.float32)
    def doubled(x):
        return x.numpy() * 2

    total = tf.function(lambda x: doubled(x) + tf.numpy_function(np.negative, [x], tf.float32))
    assert float(total(3.0)) == float(doubled(1.5)) == 3


SCRIPT = """
import os, signal, threading, time
import tfcore as tf
Dataset = tf.data.Dataset

def stuck():
    threading.Event().wait()
    yield 0

def busy():
    while True:
        yield sum(range(1000))

def of(generator):
    return Dataset.from_generator(generator, tf.int64)

nothing = Dataset.range(5).repeat().filter(lambda n: n < 0)
"""


def run(code):
    command = [sys.executable, "-c", SCRIPT + textwrap.dedent(code)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_ctrl_c_ends_any_wait_and_exit_is_clean():
    output = run("""
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        kept = []
        for dataset in (nothing, nothing.ignore_errors(), nothing.prefetch(1), of(stuck),
                        of(stuck).ignore_errors(), of(stuck).prefetch(1)):
            kept.append(iter(dataset))
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.1)
                next(kept[-1])
            except KeyboardInterrupt:
                print("interrupted")
        kept.append(iter(of(busy).map(tf.abs, 4).prefetch(10**6)))
        next(kept[-1])
        for dataset in (of(busy), nothing):
            threading.Thread(target=list, args=[dataset.as_numpy_iterator()], daemon=True).start()
        time.sleep(0.05)
    """)
    assert output == "interrupted\n" * 6


def test_after_a_fork_new_iterators_work_and_old_ones_say_why_not():
    output = run("""
        import warnings
        warnings.simplefilter("ignore")
        dataset = Dataset.range(100).prefetch(1)
        old = iter(dataset)
        next(old)
        time.sleep(0.05)
        if os.fork() == 0:
            print(len(list(dataset)))
            try:
                list(old)
            except tf.errors.FailedPreconditionError as error:
                print("fork" in error.message)
        else:
            assert os.wait()[1] == 0
    """)
    assert output == "100\nTrue\n"


def test_py_function_has_a_gradient():
    calls = []

    def cube(x, n):
        calls.append(1)
        return x ** int(n), n

    @tf.function
    def slope(x, times):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = x
            for _ in tf.range(times):
                y = tf.reshape(tf.py_function(cube, [y, 3], [tf.float32, tf.int32])[0], [])
        return tape.gradient(y, x)

    assert float(slope(tf.constant(2.0), tf.constant(1))) == 3 * 2**2
    assert len(calls) == 1
    assert float(slope(tf.constant(2.0), tf.constant(2))) == 9 * 2**8
