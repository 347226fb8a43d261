"""Deliberate differences that several families share."""

from tests.compat.declare import stricter

GUESSED_SHAPE = "Where an input's value is unknown, TensorFlow guesses it; tfcore does not."
WHEN_EMPTY = "Empty tensors work."
NEGATIVE_SIZE = stricter(
    "Negative sizes and offsets are refused.", when=lambda a: "must not be negative" in a.error
)
