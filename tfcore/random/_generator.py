"""A source of random values whose state is a variable."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

import tfcore as tf
from tfcore import _distribution
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    dims_of,
    index_tensor,
)
from tfcore._tensor import Tensor
from tfcore._trackable import Trackable
from tfcore.random._scaling import shift_and_scale, uniform_between
from tfcore.random._stateless import Algorithm, algorithm_number, stateless_binomial

_WORD = 2**64


def _state_size(alg: Any) -> int:
    """The words of a counter, and one for the key."""
    return 2 if algorithm_number(alg) == Algorithm.THREEFRY.value else 3


def _as_words(values: Any) -> Any:
    if tf.is_tensor(values):
        return tf.cast(values, tf.int64)
    return np.array(
        [int(word) % _WORD for word in np.ravel(np.array(values, object))], np.uint64
    ).view(np.int64)


def create_rng_state(seed: Any, alg: Any) -> Tensor:
    """A generator's state from an integer of any size, or from a vector of them."""
    size = _state_size(alg)
    if isinstance(seed, int):
        seed = [seed >> (64 * i) for i in range(size)]
    words = tf.reshape(_as_words(seed), [-1])[:size]
    return tf.pad(words, [[size - dims_of(words)[0], 0]])


class Generator(Trackable):
    """Draws random values and moves on. Make one with `from_seed` or another `from_` method."""

    def __init__(
        self, copy_from: Generator | None = None, state: Any = None, alg: Any = None
    ) -> None:
        if copy_from is not None:
            state, alg = copy_from.state.read_value(), copy_from.algorithm
        if state is None or alg is None:
            raise ValueError("A Generator needs either copy_from, or both state and alg.")
        self._alg = algorithm_number(alg)
        if not isinstance(state, tf.Variable):
            state = tf.Variable(_as_words(state), trainable=False, name="StateVar")
        state.shape.assert_is_compatible_with([_state_size(alg)])
        self._state_var: tf.Variable = state

    @classmethod
    def from_state(cls, state: Any, alg: Any) -> Generator:
        return cls(state=state, alg=alg)

    @classmethod
    def from_seed(cls, seed: Any, alg: Any = None) -> Generator:
        alg = Algorithm.PHILOX if alg is None else alg
        return cls(state=create_rng_state(seed, alg), alg=alg)

    @classmethod
    def from_non_deterministic_state(cls, alg: Any = None) -> Generator:
        return cls.from_seed(int.from_bytes(os.urandom(24), "little"), alg)

    @classmethod
    def from_key_counter(cls, key: Any, counter: Any, alg: Any) -> Generator:
        return cls(state=_join(key, counter), alg=alg)

    @property
    def state(self) -> tf.Variable:
        return self._state_var

    @property
    def algorithm(self) -> int:
        return self._alg

    @property
    def key(self) -> Tensor:
        return tf.convert_to_tensor(self._state_var[-1])

    def reset(self, state: Any) -> None:
        self._state_var.assign(_as_words(state))

    def reset_from_seed(self, seed: Any) -> None:
        self.reset(create_rng_state(seed, self._alg))

    def reset_from_key_counter(self, key: Any, counter: Any) -> None:
        self.reset(_join(key, counter))

    def skip(self, delta: Any) -> Tensor:
        """Moves on as if `delta` values had been drawn, and returns the state before."""
        return apply_single(
            "RngReadAndSkip", self._state_var.handle, self._alg, tf.cast(delta, tf.uint64)
        )

    def _draw(self, kind: str, shape: Any, *bounds: Any, **attrs: Any) -> Tensor:
        shape = index_tensor(shape)
        state = tf.bitcast(self.skip(tf.reduce_prod(shape)), tf.uint64)
        key = self._replica_key(state[2:])
        return apply_single(
            f"Stateless{kind}V2", shape, key, state[:2], self._alg, *bounds, **attrs
        )

    def _replica_key(self, key: Tensor) -> Tensor:
        """The replicas of a generator share its state, and each draws a stream of its own."""
        replica = _distribution.current_replica()
        if replica is None or self._state_var._strategy is None:
            return key
        counter = tf.cast(tf.stack([replica.replica_id_in_sync_group, 0]), tf.uint64)
        philox = Algorithm.PHILOX.value
        return apply_single(
            "StatelessRandomUniformFullIntV2", [1], key, counter, philox, dtype=tf.uint64
        )

    def normal(
        self,
        shape: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = tf.float32,
        name: str | None = None,
    ) -> Tensor:
        return shift_and_scale(self._draw("RandomNormal", shape, dtype=dtype), mean, stddev, name)

    def truncated_normal(
        self,
        shape: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = tf.float32,
        name: str | None = None,
    ) -> Tensor:
        return shift_and_scale(
            self._draw("TruncatedNormal", shape, dtype=dtype), mean, stddev, name
        )

    def uniform(
        self,
        shape: Any,
        minval: Any = 0,
        maxval: Any = None,
        dtype: Any = tf.float32,
        name: str | None = None,
    ) -> Tensor:
        def draw(kind: str, *bounds: Any, **attrs: Any) -> Tensor:
            return self._draw("Random" + kind, shape, *bounds, **attrs)

        return uniform_between(draw, minval, maxval, dtype, name)

    def uniform_full_int(
        self, shape: Any, dtype: Any = tf.uint64, name: str | None = None
    ) -> Tensor:
        """Integers from the whole range of the dtype."""
        return self._draw("RandomUniformFullInt", shape, dtype=dtype, name=name)

    def binomial(
        self, shape: Any, counts: Any, probs: Any, dtype: Any = tf.int32, name: str | None = None
    ) -> Tensor:
        return stateless_binomial(
            shape, self.uniform_full_int([2], tf.int64), counts, probs, dtype, name
        )

    def make_seeds(self, count: Any = 1) -> Tensor:
        """Seeds for stateless functions, as the columns of a matrix."""
        keys = self.uniform_full_int([count], tf.int64)
        return tf.stack([keys, tf.zeros_like(keys)])

    def split(self, count: int = 1) -> list[Generator]:
        """New generators that are independent of this one and of each other."""
        keys = tf.unstack(self.uniform_full_int([count], tf.int64))
        return [Generator.from_key_counter(key, [0, 0], self._alg) for key in keys]


def _join(key: Any, counter: Any) -> Tensor:
    return tf.concat([_as_words(counter), tf.reshape(_as_words(key), [1])], 0)


_global: Generator | None = None


def get_global_generator() -> Generator:
    """The generator that the process shares, which starts in an unpredictable state."""
    global _global
    if _global is None:
        with tf.init_scope():
            _global = Generator.from_non_deterministic_state()
    return _global


def set_global_generator(generator: Generator) -> None:
    """Replaces the shared generator. Functions that were traced keep the old one."""
    global _global
    _global = generator
