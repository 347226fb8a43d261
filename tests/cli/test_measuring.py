"""`tfcore bench` and `tfcore profile`."""

import json
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf


def repeat_sort(x):
    return {"y": tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, tf.sort(-y)), (0, x))[1]}


@pytest.fixture
def model(freeze):
    return freeze(repeat_sort, x=(tf.float32, [None, 5]))


def test_bench_reports_latency_and_memory(cli, model):
    outcome = cli("bench", model, "--runs", 7, "--batch-size", 3, "--json")
    assert "float32 [3, 5], random" in outcome.err
    report = outcome.json()
    assert report["runs"] == 7
    latency = [report["latency_ms"][key] for key in ("min", "p50", "p90", "p99", "max")]
    assert latency[0] > 0
    assert latency == sorted(latency)
    assert 10 < report["memory_before_loading_mib"] <= report["peak_memory_mib"]
    assert "p99" in cli("bench", model, "--runs", 1).out


def test_inputs_of_each_kind_are_made_up(cli, freeze):
    model = freeze(a=(tf.string, [None]), b=(tf.int64, []), c=(tf.bool, [2]), d=(tf.half, []))
    assert cli("bench", model, "--runs", 1).err.count("is made up") == 4


def test_an_input_of_unknown_size_needs_a_file(cli, freeze):
    model = freeze(x=(tf.float32, [None, None]))
    assert "Add --input x=FILE" in cli("bench", model).refusal()
    np.save("x.npy", np.ones((2, 3), np.float32))
    outcome = cli("bench", model, "--input", "x.npy", "--runs", 1)
    assert (outcome.status, outcome.err) == (0, "")


def test_profile_counts_ops_and_writes_a_trace(cli, model):
    report = cli("profile", model, "--runs", 4, "--trace", "t.json", "--json").json()
    ops = {row["name"]: row for row in report["ops"]}
    assert ops["TopKV2"]["calls"] == 3
    assert 0 < sum(row["ms"] for row in ops.values()) < report["run_ms"]
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    sorts = [event for event in events if event["name"].endswith(":TopKV2")]
    assert len(sorts) == 12
    assert sum(event["dur"] for event in sorts) == pytest.approx(4e3 * ops["TopKV2"]["ms"])
    assert ":TopKV2" in cli("profile", model, "--nodes").out


def test_a_trace_does_not_replace_the_model(cli, model):
    assert "must end in .json" in cli("profile", model, "--trace", model).refusal()
