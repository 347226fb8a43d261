"""Ctrl-C and exit. Waits are measured in work done, since a loaded machine stretches time."""

from tests.processes import run_python

PRELUDE = """
import os, signal, threading, time, tfcore as tf
tf.config.threading.set_intra_op_parallelism_threads(2)
Dataset = tf.data.Dataset
"""


def test_ctrl_c_stops_slow_steps_within_a_second():
    output = run_python(
        PRELUDE,
        """
        tf.config.threading.set_intra_op_parallelism_threads(1)
        signal.signal(signal.SIGVTALRM, signal.default_int_handler)

        def slow(n):
            return tf.linalg.det(tf.eye(size) + tf.cast(n, tf.float32) * 0)

        size = 100
        while True:
            start = time.thread_time()
            slow(0)
            if time.thread_time() - start > 0.08:
                break
            size += size // 4

        def loop(n):
            while slow(n) > 0:
                n += 1
            return n

        def straight(x):
            for _ in range(1000):
                x = tf.matmul(x, x)
            return x

        loop, straight = tf.function(loop), tf.function(straight)
        straight.get_concrete_function(tf.TensorSpec([None, None]))(tf.eye(1))
        loop.get_concrete_function(tf.constant(0))
        nothing, big = Dataset.counter().filter(lambda n: slow(n) < 0), tf.eye(500)
        for work in (lambda: loop(tf.constant(0)), lambda: straight(big), lambda: list(nothing)):
            start = time.thread_time()
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
                work()
            except KeyboardInterrupt:
                print(time.thread_time() - start < 1.1, int(tf.constant(1) + 1))
        """,
    )
    assert output == "True 2\n" * 3


def test_a_handler_never_sees_half_of_a_step():
    output = run_python(
        PRELUDE,
        """
        first, second, seen = tf.Variable(0.0), tf.Variable(0.0), []

        def look(*_):
            seen.append(float(first) == float(second))

        @tf.function
        def step(x):
            first.assign_add(1.0)
            for _ in range(60):
                x = x @ x
            second.assign_add(x[0, 0])

        size = 100
        signal.signal(signal.SIGALRM, look)
        while True:
            x = tf.eye(size)
            step.get_concrete_function(x)
            start = time.monotonic()
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            step(x)
            signal.setitimer(signal.ITIMER_REAL, 0)
            if time.monotonic() - start > 0.25:
                break
            size += size // 2
        print(set(seen))
        """,
    )
    assert output == "{True}\n"


def test_exit_is_clean_with_work_in_flight(tmp_path):
    run_python(
        PRELUDE,
        f"""
        import itertools
        model = tf.Module()
        model.weights = tf.Variable(tf.ones([300, 300]))
        square = tf.function(lambda: model.weights @ model.weights)
        counted = Dataset.from_generator(itertools.count, tf.int64)
        through_python = counted.map(lambda n: tf.py_function(abs, [n], tf.int64), 3).prefetch(9)
        running = iter(Dataset.counter().map(lambda _: square(), 2).prefetch(200))
        next(running)
        began = threading.Semaphore(0)

        def repeat(work):
            work()
            began.release()
            while True:
                work()

        works = [
            square,
            lambda: list(through_python.take(20)),
            lambda: tf.function(lambda x: tf.nn.softmax(x * 2))(tf.ones([3])),
            lambda: tf.train.Checkpoint(model).write({str(tmp_path / "local")!r}),
            lambda: tf.train.Checkpoint(model).write("ram://remote"),
        ]
        for work in works:
            threading.Thread(target=repeat, args=[work], daemon=True).start()
        for work in works:
            began.acquire()
        """,
    )
