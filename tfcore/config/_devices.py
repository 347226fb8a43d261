"""The devices of this process: listing them, hiding them and limiting them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tfcore import _core, errors
from tfcore.config import _settings


class PhysicalDevice(NamedTuple):
    """A device that the host has, whether ops may use it or not."""

    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    """A device that ops may use. Pass it, or its name, to `tf.device`."""

    name: str
    device_type: str


class LogicalDeviceConfiguration(NamedTuple):
    """One logical device of a physical one. `memory_limit` is in MiB."""

    memory_limit: float | None = None
    experimental_priority: int | None = None
    experimental_device_ordinal: int | None = None


class Accelerator(NamedTuple):
    position: int  # in the runtime's list
    physical: PhysicalDevice
    logical_index: int  # -1 if it is hidden
    description: str
    is_used: bool


HOST = PhysicalDevice("/physical_device:CPU:0", "CPU")
_configurations: dict[PhysicalDevice, list[LogicalDeviceConfiguration]] = {}


def accelerators() -> list[Accelerator]:
    found: list[Accelerator] = []
    for kind, index, description, is_used in _core.list_accelerators():
        ordinal = sum(other.physical.device_type == kind for other in found)
        physical = PhysicalDevice(f"/physical_device:{kind}:{ordinal}", kind)
        found.append(Accelerator(len(found), physical, index, description, is_used))
    return found


def accelerator_of(device: PhysicalDevice) -> Accelerator | None:
    """None for the CPU."""
    found = next((entry for entry in accelerators() if entry.physical == device), None)
    if found is None and device != HOST:
        raise ValueError(f"{device!r} is not one of tf.config.list_physical_devices().")
    return found


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The CPU and the devices of plugins; with `device_type`, such as "GPU", those of that type."""
    devices = [HOST, *(entry.physical for entry in accelerators())]
    return [device for device in devices if device_type in (None, device.device_type)]


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The physical devices that ops may use."""
    devices = [HOST, *(entry.physical for entry in accelerators() if entry.logical_index >= 0)]
    return [device for device in devices if device_type in (None, device.device_type)]


def set_visible_devices(
    devices: PhysicalDevice | Iterable[PhysicalDevice], device_type: str | None = None
) -> None:
    """Hides all other accelerators; with `device_type`, only those of that type.

    The visible ones are numbered from 0, in the order given. Call it before they are used.
    """
    given = list(dict.fromkeys([devices] if isinstance(devices, PhysicalDevice) else devices))
    chosen = [entry for entry in map(accelerator_of, given) if entry is not None]
    if any(device_type not in (None, device.device_type) for device in given):
        raise ValueError(f"All of the devices must be of type {device_type}, unlike {given}.")
    kept = [
        entry
        for entry in sorted(accelerators(), key=lambda entry: entry.logical_index)
        if entry.logical_index >= 0 and device_type not in (None, entry.physical.device_type)
    ]
    try:
        _core.set_visible_accelerators([entry.position for entry in kept + chosen])
    except errors.FailedPreconditionError as error:
        raise RuntimeError(error.message) from None


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """The devices that ops may use, by the names that `tf.device` takes."""
    ids = [("CPU", index) for index in range(_settings.current.cpu_count)]
    ids += sorted((entry.physical.device_type, entry.logical_index) for entry in accelerators())
    return [
        LogicalDevice(f"/device:{kind}:{index}", kind)
        for kind, index in ids
        if index >= 0 and device_type in (None, kind)
    ]


def gpu_device_name() -> str:
    """The name of the first GPU that ops may use; empty if there is none."""
    return next((device.name for device in list_logical_devices("GPU")), "")


def is_gpu_available() -> bool:
    return bool(gpu_device_name())


def get_logical_device_configuration(
    device: PhysicalDevice,
) -> list[LogicalDeviceConfiguration] | None:
    accelerator_of(device)
    return _configurations.get(device)


def set_logical_device_configuration(
    device: PhysicalDevice, logical_devices: Sequence[LogicalDeviceConfiguration]
) -> None:
    """Gives the CPU several names, or limits the memory that an accelerator's tensors may take."""
    accelerator = accelerator_of(device)
    limits = [configuration.memory_limit for configuration in logical_devices]
    if accelerator is None:
        if not limits or any(limit is not None for limit in limits):
            raise ValueError("The CPU needs one or more configurations, without a memory limit.")
        _settings.update(cpu_count=len(limits))
    elif len(limits) != 1 or limits[0] is None or not limits[0] > 0:
        raise ValueError(
            f"tfcore cannot split {device.name}: give it one configuration, with a memory limit."
        )
    else:
        _core.limit_accelerator_memory(accelerator.position, int(limits[0] * 2**20))
    _configurations[device] = list(logical_devices)


def get_soft_device_placement() -> bool:
    return _settings.current.soft_placement


def set_soft_device_placement(enabled: bool) -> None:
    """Whether an op may run elsewhere if its device is absent or has no kernel for it.

    It may by default. If it may not, the op raises InvalidArgumentError.
    """
    _settings.update(soft_placement=bool(enabled))


def get_log_device_placement() -> bool:
    return _settings.current.log_placement


def set_log_device_placement(enabled: bool) -> None:
    """Writes each op's device to standard error as it runs, or as its function is compiled."""
    _settings.update(log_placement=bool(enabled))
