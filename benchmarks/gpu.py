"""Times serving and training on a GPU, in tfcore and in PyTorch, and compares their losses.

Each framework has a process of its own, and computes in full float32. tfcore runs a tf.function and
PyTorch runs eagerly. Inputs are on the device already. A time is the median of several rounds of
calls, each of which ends by reading a result. Without a GPU this says why, and times nothing.
"""

import argparse
import importlib
import importlib.util
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import gpu_models
from gpu_models import Model

LEARNING_RATE = 0.1
WARM_UP_CALLS = 3
# Of the loss after the warm-up's steps.
TOLERANCE = 1e-3

#: Both give a scalar tensor: the sum of the logits, and the loss before the step.
Calls = tuple[Callable[[], Any], Callable[[], Any]]


def in_tfcore(model: Model, on_gpu: bool) -> Calls:
    tf = importlib.import_module("tfcore")
    if not on_gpu:
        tf.config.set_visible_devices([], "GPU")
    weights = [tf.Variable(array) for array in model.weights]
    inputs, labels = tf.constant(model.inputs), tf.constant(model.labels)
    optimizer = tf.optimizers.SGD(LEARNING_RATE, momentum=0.9)

    def train(x: Any) -> Any:
        with tf.GradientTape() as tape:
            logits = model.in_tfcore(tf, weights, x)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        return loss

    serve = tf.function(lambda x: tf.reduce_sum(model.in_tfcore(tf, weights, x)))
    step = tf.function(train)
    return lambda: serve(inputs), lambda: step(inputs)


def in_torch(model: Model, on_gpu: bool) -> Calls:
    torch = importlib.import_module("torch")
    torch.backends.cudnn.allow_tf32 = False
    device = "cuda" if on_gpu else "cpu"
    weights = [torch.tensor(array, device=device, requires_grad=True) for array in model.weights]
    inputs, labels = (torch.tensor(array, device=device) for array in (model.inputs, model.labels))
    optimizer = torch.optim.SGD(weights, LEARNING_RATE, momentum=0.9)

    def serve() -> Any:
        with torch.inference_mode():
            return model.in_torch(torch, weights, inputs).sum()

    def train() -> Any:
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model.in_torch(torch, weights, inputs), labels)
        loss.backward()
        optimizer.step()
        return loss.detach()

    return serve, train


def measure(
    framework: Callable[[Model, bool], Calls], name: str, options: argparse.Namespace
) -> tuple[float, list[float]]:
    """Return the loss after a few steps, and the seconds that serving and training take."""
    medians = []
    for call in framework(getattr(gpu_models, name)(), not options.cpu):
        warm = [float(call()) for _ in range(WARM_UP_CALLS)]
        rounds = []
        for _ in range(options.rounds):
            start = time.perf_counter()
            float([call() for _ in range(options.calls)][-1])
            rounds.append((time.perf_counter() - start) / options.calls)
        medians.append(statistics.median(rounds))
    return warm[-1], medians


def find_tfcores_gpu() -> tuple[str, str]:
    """Return its name, or else why there is none."""
    tf = importlib.import_module("tfcore")
    for gpu in tf.config.list_physical_devices("GPU"):
        return tf.config.experimental.get_device_details(gpu)["device_name"], ""
    reasons = [record.reason for record in tf.plugins.status() if "cuda" in record.path]
    return "", reasons[0] if reasons else "the wheel tfcore-cuda is not installed"


def torch_can_run(on_gpu: bool) -> bool:
    is_installed = importlib.util.find_spec("torch") is not None
    return is_installed and (not on_gpu or importlib.import_module("torch").cuda.is_available())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--calls", type=int, default=50, help="in a round")
    parser.add_argument("--cpu", action="store_true", help="check the models without a GPU")
    options = parser.parse_args()
    if min(options.rounds, options.calls) < 1:
        parser.error("--rounds and --calls must be positive")
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as ours, ProcessPoolExecutor(1, spawn) as theirs:
        device, reason = ("CPU", "") if options.cpu else ours.submit(find_tfcores_gpu).result()
        if device and not theirs.submit(torch_can_run, not options.cpu).result():
            reason = f"no PyTorch is installed that can use the {device}"
        if reason:
            print(f"Skipped the GPU rows: {reason}.")
            return 0
        print(f"| {device} | PyTorch | tfcore | Times faster |\n| --- | ---: | ---: | ---: |")
        faults = []
        for name in ("mlp", "cnn", "transformer"):
            their_loss, their_times = theirs.submit(measure, in_torch, name, options).result()
            our_loss, our_times = ours.submit(measure, in_tfcore, name, options).result()
            for task, a, b in zip(("serving", "training"), their_times, our_times, strict=True):
                print(f"| {name}, {task} | {a * 1e3:.2f} ms | {b * 1e3:.2f} ms | {a / b:.2f} |")
            if not abs(our_loss - their_loss) <= TOLERANCE * abs(their_loss):
                faults.append(f"{name}: the loss is {our_loss}, but PyTorch's is {their_loss}")
    print(*faults, sep="\n", end="\n" * bool(faults), file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
