"""The tasks in eager PyTorch. Images are channels-last, which is its faster layout."""

from collections.abc import Callable
from typing import Any

import tasks
import torch
from tasks import Call, Floats, values
from torch.nn import functional

VERSION = torch.__version__


def _images(array: Floats) -> Any:
    return torch.from_numpy(array).permute(0, 3, 1, 2)


def _kernel(array: Floats) -> Any:
    return torch.from_numpy(array).permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)


def add(size: int) -> Call:
    a, b = torch.from_numpy(values(size)), torch.from_numpy(values(size, seed=1))
    return lambda: a + b


def matmul(size: int) -> Call:
    a, b = torch.from_numpy(values(size, size)), torch.from_numpy(values(size, size, seed=1))
    return lambda: a @ b


def convolution(shape: tuple[int, ...], filters: int) -> Call:
    x, kernel = _images(values(*shape)), _kernel(tasks.weights(3, 3, shape[-1], filters))
    return lambda: functional.conv2d(x, kernel, padding=1).permute(0, 2, 3, 1)


def gelu(size: int) -> Call:
    x = torch.from_numpy(values(size))
    return lambda: 0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def softmax(shape: tuple[int, ...]) -> Call:
    x = torch.from_numpy(values(*shape))
    return lambda: torch.softmax(x, -1)


def _training(network: Callable[..., Any], start: list[Floats], x: Any) -> Call:
    parameters = [(_kernel if a.ndim == 4 else torch.from_numpy)(a).requires_grad_() for a in start]
    optimizer = torch.optim.Adam(parameters, tasks.LEARNING_RATE, eps=tasks.EPSILON, fused=True)
    y = torch.from_numpy(tasks.labels(len(x))).long()

    def step() -> Any:
        optimizer.zero_grad()
        loss = functional.cross_entropy(network(x, *parameters), y)
        loss.backward()
        optimizer.step()
        return loss.detach()

    return step


def train_mlp(batch: int, _traced: bool) -> Call:
    def network(x: Any, *p: Any) -> Any:
        return torch.relu(torch.relu(x @ p[0] + p[1]) @ p[2] + p[3]) @ p[4] + p[5]

    start, x = tasks.mlp_data(batch)
    return _training(network, start, torch.from_numpy(x))


def train_cnn(batch: int) -> Call:
    def network(x: Any, *p: Any) -> Any:
        for kernel, bias in (p[0:2], p[2:4]):
            x = functional.max_pool2d(torch.relu(functional.conv2d(x, kernel, bias, padding=1)), 2)
        return x.permute(0, 2, 3, 1).reshape(batch, -1) @ p[4] + p[5]

    start, x = tasks.cnn_data(batch)
    return _training(network, start, _images(x))
