"""Activations, and other pieces of neural networks."""

from tfcore import _missing
from tfcore._math_functions import sigmoid, tanh
from tfcore._nn_functions import leaky_relu, log_softmax, relu, relu6, softmax, top_k

__all__ = ["leaky_relu", "log_softmax", "relu", "relu6", "sigmoid", "softmax", "tanh", "top_k"]

__getattr__ = _missing.module_getattr(__name__)
