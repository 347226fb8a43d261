from tests.processes import run_python

PRELUDE = """
import faulthandler, os, signal, sys, threading, time, traceback
import numpy as np, tfcore as tf
tf.config.threading.set_intra_op_parallelism_threads(3)

def in_child(check):
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        try:
            faulthandler.register(signal.SIGALRM, chain=True)
            signal.alarm(120)
            check()
            sys.stdout.flush()
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0

def keep_doing(work):
    def repeat():
        while True:
            work()
    work()
    threading.Thread(target=repeat, daemon=True).start()
"""


def test_children_compute_though_other_threads_were_computing():
    run_python(
        PRELUDE,
        """
        counts, ones = tf.Variable(tf.zeros([200_000])), tf.ones([200_000])
        table = tf.lookup.experimental.MutableHashTable(tf.int32, tf.int32, -1)
        keys = tf.range(5000)
        square = tf.ones([150, 150])
        serve = tf.function(lambda: square @ square + counts[0] * 0)
        bumped = tf.data.Dataset.range(1).repeat().map(lambda _: counts.assign_add(ones)[0], 2)
        iterator = iter(bumped.filter(lambda n: n < 3).prefetch(1))
        next(iterator)
        numbers = tf.data.Dataset.range(9).map(lambda n: n * 2, 2).prefetch(1)
        for work in (lambda: counts.assign_add(ones), lambda: table.insert(keys, keys), serve,
                     lambda: list(numbers)):
            keep_doing(work)

        def check():
            values = counts.assign_add(ones).numpy()
            assert (values == values[0]).all()
            assert (table.lookup(keys).numpy() == keys.numpy()).all()
            assert (serve().numpy() == 150).all()
            assert sum(numbers.as_numpy_iterator()) == 72

        check()
        for _ in range(15):
            in_child(check)
        """,
    )


def test_a_fork_does_not_wait_for_an_endless_loop_or_a_stuck_generator():
    output = run_python(
        PRELUDE,
        """
        began = threading.Semaphore(0)

        def stuck():
            began.release()
            threading.Event().wait()
            yield 0

        @tf.function
        def endless(go):
            tf.numpy_function(lambda: began.release(), [], [])
            turns = tf.constant(0)
            while go:
                turns += 1
            return turns

        iterator = iter(tf.data.Dataset.from_generator(stuck, tf.int32).prefetch(1))
        for work in (lambda: endless(tf.constant(True)), lambda: next(iterator)):
            threading.Thread(target=work, daemon=True).start()
            began.acquire()

        def check():
            endless(tf.constant(False))
            try:
                next(iterator)
            except tf.errors.FailedPreconditionError as error:
                print("fork" in error.message)

        start = time.monotonic()
        in_child(check)
        print(time.monotonic() - start < 10)  # after which a fork gives up waiting
        """,
    )
    assert output == "True\nTrue\n"


def test_a_child_traces_what_another_thread_was_tracing():
    run_python(
        PRELUDE,
        """
        began, parent = threading.Event(), os.getpid()

        @tf.function(autograph=False)
        def double(x):
            if os.getpid() == parent:
                began.set()
                threading.Event().wait()
            return 2 * x

        threading.Thread(target=double, args=[tf.constant(1)], daemon=True).start()
        began.wait()
        in_child(lambda: np.testing.assert_equal(int(double(tf.constant(4))), 8))
        """,
    )


def test_an_iterator_that_has_not_begun_works_in_a_child():
    output = run_python(
        PRELUDE,
        """
        def slow():
            time.sleep(0.1)
            yield 5

        iterator = iter(tf.data.Dataset.from_generator(slow, tf.int32).prefetch(1))
        in_child(lambda: print(int(next(iterator))))
        """,
    )
    assert output == "5\n"


def test_children_repeat_each_other_only_with_a_seed():
    output = run_python(
        PRELUDE,
        """
        def draw():
            print(*(tf.random.uniform([4], seed=s).numpy().tobytes().hex() for s in (None, 1)))

        draw()
        for _ in range(3):
            in_child(draw)
        """,
    )
    unseeded, seeded = zip(*map(str.split, output.splitlines()[1:]), strict=True)
    assert (len(set(unseeded)), len(set(seeded))) == (3, 1)
