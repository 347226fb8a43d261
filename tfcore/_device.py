"""Naming devices, and asking for one: `tf.DeviceSpec` and `tf.device`."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from typing import Any

from tfcore import _context, _core, errors

# These types may be named without "device:" even where no plugin provides them.
_WELL_KNOWN_TYPES = ("CPU", "GPU", "TPU", "CUSTOM", "EPU")


@dataclass(frozen=True)
class DeviceSpec:
    """A device's name, whole or in part. A part that is None matches anything."""

    job: str | None = None
    replica: int | None = None
    task: int | None = None
    device_type: str | None = None
    device_index: int | None = None

    def __post_init__(self) -> None:
        if self.device_type in ("cpu", "gpu"):
            object.__setattr__(self, "device_type", self.device_type.upper())

    @classmethod
    def from_string(cls, spec: str) -> DeviceSpec:
        """Reads a name such as "/job:localhost/device:GPU:0", "/cpu:0" or "GPU"."""
        try:
            job, replica, task, device_type, index = _core.parse_device(spec)
        except errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None
        if device_type and "device:" not in spec:
            known = {*_WELL_KNOWN_TYPES, *(entry[0] for entry in _core.list_accelerators())}
            if device_type not in known:
                raise ValueError(f"'{spec}' names no known type of device, such as CPU or GPU.")
        replica_id, task_id, device_id = (None if n < 0 else n for n in (replica, task, index))
        return cls(job or None, replica_id, task_id, device_type or None, device_id)

    def parse_from_string(self, spec: str) -> DeviceSpec:
        return self.from_string(spec)

    def to_string(self) -> str:
        parts = {"job": self.job, "replica": self.replica, "task": self.task}
        name = "".join(f"/{key}:{value}" for key, value in parts.items() if value is not None)
        if self.device_type is None:
            return name
        index = "*" if self.device_index is None else self.device_index
        return f"{name}/device:{self.device_type}:{index}"

    def replace(self, **kwargs: Any) -> DeviceSpec:
        return replace(self, **kwargs)

    def make_merged_spec(self, dev: DeviceSpec) -> DeviceSpec:
        """This, with each part that `dev` has replaced by that."""
        parts = {field.name: getattr(dev, field.name) for field in fields(self)}
        return self.replace(**{name: part for name, part in parts.items() if part is not None})


def nested_name(outer: str, device: Any) -> str:
    """The request of a block for `device` inside one for `outer`. None lifts the outer one."""
    if device is None:
        return ""
    if callable(device):
        raise RuntimeError("A device cannot be chosen by a function; pass its name.")
    # A LogicalDevice stands for its name.
    name = getattr(device, "name", None) if type(device).__name__ == "LogicalDevice" else device
    if not isinstance(name, str | DeviceSpec):
        raise ValueError(f"Expected the name of a device, such as '/CPU:0', not {device!r}.")
    inner = DeviceSpec.from_string(name) if isinstance(name, str) else name
    around = DeviceSpec.from_string(outer)
    if inner.device_type not in (None, around.device_type) and around.device_type is not None:
        around = around.replace(device_index=None)
    return around.make_merged_spec(inner).to_string()


class _ThreadState(threading.local):
    name = ""


_thread = _ThreadState()


def _set_thread_device(name: str) -> None:
    _core.set_thread_device(name)
    _thread.name = name


class DeviceScope:
    """A block in which ops, and the nodes of a graph being built, ask for a device."""

    def __init__(self, device_name: Any) -> None:
        self._device = device_name
        self._entries: list[ExitStack] = []

    def __enter__(self) -> None:
        with ExitStack() as entry:
            entry.callback(_set_thread_device, _thread.name)
            _set_thread_device(nested_name(_thread.name, self._device))
            graph = _context.building_graph()
            if graph is not None:
                entry.enter_context(graph.device(self._device))
            self._entries.append(entry.pop_all())

    def __exit__(self, *exception: object) -> None:
        self._entries.pop().close()


def device(device_name: Any) -> DeviceScope:
    """In this `with` block, ops run on the named device, and new tensors and variables live there.

    The name may be partial, as "CPU" is. Blocks nest, and None lifts the outer ones. An op runs
    elsewhere if the device is absent or has no kernel for it: see
    `config.set_soft_device_placement`.
    """
    return DeviceScope(device_name)
