import os
import sys
from pathlib import Path

import pytest

from tests.processes import preloading, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and CPU affinity")

UNSET = {"OMP_NUM_THREADS": None, "TFCORE_NUM_THREADS": None, "TF_NUM_INTRAOP_THREADS": None}
PRELUDE = """
import os, threading, time, numpy as np, tfcore as tf
from tfcore import _core

def threads():
    return set(os.listdir("/proc/self/task"))

def limit():
    tf.config.threading.set_intra_op_parallelism_threads(0)
    return _core.num_threads()
"""


def run(code, **variables):
    return run_python(PRELUDE, code, OPENBLAS_NUM_THREADS="1", **{**UNSET, **variables})


def test_quotas_and_variables(tmp_path):
    v1, v2 = "cgroup cgroup rw,cpu,cpuacct", "cgroup2 cgroup2 rw"
    quota, period = "cpu.cfs_quota_us", "cpu.cfs_period_us"
    # The mount's root and type, the process's group, the files, and the CPUs that they come to.
    cases = [
        ("/", v2, "0::/", {"cpu.max": "max 100000"}, 64),
        ("/", v2, "0::/", {"cpu.max": "250000 100000"}, 3),
        ("/", v2, "0::/a/b", {"a/cpu.max": "400 100", "a/b/cpu.max": "max 100"}, 4),
        ("/", v2, "0::/a/b", {"a/cpu.max": "900 100", "a/b/cpu.max": "5 100"}, 1),
        ("/", v2, "0::/a", {"cpu.max": "99999 100", "b/cpu.max": "100 100"}, 64),
        ("/", v1, "3:cpu,cpuacct:/", {quota: "-1", period: "100"}, 64),
        ("/", v1, "4:cpuset:/b\n3:cpu,cpuacct:/a", {f"a/{quota}": "500", f"a/{period}": "100"}, 5),
        ("/docker/x", v1, "3:cpu,cpuacct:/docker/x", {quota: "600", period: "100"}, 6),
        ("/", "cgroup cgroup rw,cpuset", "3:cpuset:/", {quota: "600", period: "100"}, 64),
    ]
    for number, (root, kind, group, files, _) in enumerate(cases):
        folder = tmp_path / str(number)
        mounts = f"1 0 8:1 / / rw - ext4 /dev/a rw\n9 1 0:9 {root} {folder} rw shared:1 - {kind}"
        for name, text in {**files, "cgroup": group, "mountinfo": mounts}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text + "\n")
    output = run(
        f"""
        for number in range({len(cases)}):
            os.environ["FAKE_PROC"] = f"{tmp_path}/{{number}}"
            print(limit())
        for name, value in [("OMP_NUM_THREADS", "junk"), ("OMP_NUM_THREADS", "100"),
                            ("OMP_NUM_THREADS", "7,2"), ("TF_NUM_INTRAOP_THREADS", "8"),
                            ("TFCORE_NUM_THREADS", "9")]:
            os.environ[name] = value
            print(limit())
        """,
        LD_PRELOAD=preloading(Path(__file__).with_name("fake_groups.c"), tmp_path)[1],
        FAKE_PROC=str(tmp_path),
    )
    assert list(map(int, output.split())) == [case[-1] for case in cases] + [64, 64, 7, 8, 9]


def test_a_forked_worker_follows_its_own_affinity():
    output = run("""
        tf.ones([300, 300]) @ tf.ones([300, 300])
        if os.fork() == 0:
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
            print(_core.num_threads())
        else:
            os.wait()
    """)
    assert output == "1\n"


@pytest.mark.parametrize(
    "limit",
    [
        "os.environ['OMP_NUM_THREADS'] = '1'",
        "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])",
        "tf.config.threading.set_intra_op_parallelism_threads(1)",
    ],
)
def test_with_a_limit_of_one_no_thread_starts(limit, tmp_path):
    output = run(f"""
        {limit}
        before = threads()

        def note(n):
            assert threads() == before and threading.current_thread() is threading.main_thread()
            return n

        big = tf.Variable(tf.ones([1100, 1100]))
        tf.function(lambda: tf.exp(big[:200] @ big))()
        tf.saved_model.save(tf.train.Checkpoint(big=big), {str(tmp_path)!r})
        tf.saved_model.load({str(tmp_path)!r})
        Dataset = tf.data.Dataset
        dataset = Dataset.range(4).interleave(lambda n: Dataset.range(n).prefetch(1), 2, 1, 2)
        for calls in (4, tf.data.AUTOTUNE):
            dataset = dataset.map(lambda n: tf.numpy_function(note, [n], tf.int64), calls)
        print(sum(dataset.batch(1, num_parallel_calls=2).prefetch(2).as_numpy_iterator()))
        print(threads() == before)
    """)
    assert output == "[4]\nTrue\n"


@pytest.mark.skipif("tsan" in os.environ.get("LD_PRELOAD", ""), reason="it has a thread of its own")
def test_workers_keep_to_the_limit_and_sleep_when_idle():
    output = run("""
        def activity(ids):
            return [open(f"/proc/self/task/{i}/status").read().split("ctxt", 1)[1] for i in ids]

        def is_asleep(i):
            return open(f"/proc/self/task/{i}/stat").read().rsplit(")")[1].split()[0] == "S"

        def settle():
            while not all(map(is_asleep, workers)):
                time.sleep(0.01)
            time.sleep(0.05)

        before, x = threads(), tf.ones([400, 400])
        tf.config.threading.set_intra_op_parallelism_threads(4)
        x @ x
        workers = sorted(threads() - before, key=int)
        print(len(workers))
        settle()
        idle = activity(workers)
        time.sleep(0.1)
        print(activity(workers) == idle)

        # Those that a lower limit leaves over come to sleep through other calls too.
        tf.config.threading.set_intra_op_parallelism_threads(2)
        for _ in range(500):
            idle = activity(workers)
            x @ x
            settle()
            if (woken := sum(map(str.__ne__, idle, activity(workers)))) == 1:
                break
        print(woken)
    """)
    assert output == "3\nTrue\n1\n"
