"""These tests hold for any number of ranks. ../test_jobs.py runs them under mpiexec as well."""

import pytest

import tfcore as tf


@pytest.fixture
def strategy():
    return tf.distribute.MultiWorkerMirroredStrategy()


@pytest.fixture
def rank(strategy):
    return strategy.cluster_resolver.task_id


@pytest.fixture
def size(strategy):
    return strategy.num_replicas_in_sync


@pytest.fixture(params=["eager", "traced"])
def mode(request):
    return tf.function if request.param == "traced" else lambda function: function


@pytest.fixture
def folder(strategy, tmp_path):
    """One that all ranks share."""
    with strategy.scope():
        return tf.Variable(str(tmp_path)).numpy().decode()
