import sys
import threading
import time

import numpy as np
import pytest

import tfcore as tf
from tfcore import monitoring


def test_a_counter_keeps_a_cell_for_each_choice_of_labels():
    counter = monitoring.Counter("/test/requests", "Requests.", "route", "code")
    counter.get_cell("/", "200").increase_by(2)
    counter.get_cell("/", "200").increase_by(np.int64(3))
    assert counter.get_cell("/", "404").value() == 0
    assert monitoring.snapshot("/test/req") == {
        "/test/requests": monitoring.MetricSnapshot(
            "counter", "Requests.", ("route", "code"), {("/", "200"): 5, ("/", "404"): 0}
        )
    }


@pytest.mark.parametrize(
    ("kind", "first", "later"),
    [("IntGauge", 0, -(2**62)), ("StringGauge", "", "größe"), ("BoolGauge", False, True)],
)
def test_gauges(kind, first, later):
    cell = getattr(monitoring, kind)("/test/gauge", "A gauge.").get_cell()
    assert cell.value() == first
    cell.set(later)
    assert (cell.value(), type(cell.value())) == (later, type(later))
    assert monitoring.snapshot()["/test/gauge"].values == {(): later}


def test_a_sampler_agrees_with_numpy():
    values = [*np.random.default_rng(0).uniform(-1, 20, 200).tolist(), 1.0, 2.0, 8.0]
    cell = monitoring.Sampler("/test/s", monitoring.ExponentialBuckets(1, 2, 4), "").get_cell()
    for value in values:
        cell.add(value)
    histogram = cell.value()
    assert histogram.bucket_limit == [1, 2, 4, 8, sys.float_info.max]
    assert histogram.bucket == np.histogram(values, [-np.inf, 1, 2, 4, 8, np.inf])[0].tolist()
    assert (histogram.min, histogram.max, histogram.num) == (min(values), max(values), 203)
    assert (histogram.sum, histogram.sum_squares) == pytest.approx(
        (sum(values), np.dot(values, values))
    )


def test_threads_lose_no_counts():
    counter = monitoring.Counter("/test/threads", "")

    def count():
        for _ in range(1000):
            counter.get_cell().increase_by(1)

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counter.get_cell().value() == 4000


def test_the_latest_metric_has_the_name_until_it_goes():
    old, new = monitoring.Counter("/test/name", "old"), monitoring.Counter("/test/name", "new")
    del old
    assert monitoring.snapshot()["/test/name"].description == "new"
    del new
    assert "/test/name" not in monitoring.snapshot()


def test_a_timer_counts_microseconds():
    cell = monitoring.Counter("/test/time", "").get_cell()
    nap = monitoring.monitored_timer(cell)(lambda: time.sleep(0.002))
    nap()
    nap()
    assert cell.value() >= 4000


def test_bad_use_is_refused():
    counter = monitoring.Counter("/test/bad", "", "label")
    with pytest.raises(ValueError, match="takes 1 labels, but got 0"):
        counter.get_cell()
    with pytest.raises(ValueError, match="only goes up"):
        counter.get_cell("a").increase_by(-1)
    with pytest.raises(TypeError):
        counter.get_cell(3)
    with pytest.raises(tf.errors.InvalidArgumentError, match="ascend"):
        monitoring.Sampler("/test/bad", monitoring.ExponentialBuckets(1, 0.5, 3), "")


def test_the_runtime_counts_its_own_work():
    def read():
        values = {
            name: metric.values[()] for name, metric in monitoring.snapshot("/tfcore/").items()
        }
        compiled = values["/tfcore/programs/compile_microseconds"].num
        return np.array([values["/tfcore/eager/ops"], values["/tfcore/programs/runs"], compiled])

    x = tf.constant([1.0])
    double = tf.function(lambda x: x + x).get_concrete_function(x)
    before = read()
    for _ in range(3):
        double(x * x)
    assert (read() - before).tolist() == [3, 3, 1]
