"""Device memory, the policy on copies, and switches that TensorFlow programs set at their start."""

from typing import Any

from tfcore import _core, _missing
from tfcore._device import DeviceSpec
from tfcore.config import _devices
from tfcore.config._devices import (
    LogicalDeviceConfiguration as VirtualDeviceConfiguration,
    PhysicalDevice,
    get_logical_device_configuration as get_virtual_device_configuration,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_logical_device_configuration as set_virtual_device_configuration,
    set_visible_devices,
)

__all__ = [
    "VirtualDeviceConfiguration",
    "enable_op_determinism",
    "enable_tensor_float_32_execution",
    "get_device_details",
    "get_device_policy",
    "get_memory_growth",
    "get_memory_info",
    "get_memory_usage",
    "get_synchronous_execution",
    "get_virtual_device_configuration",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "reset_memory_stats",
    "set_device_policy",
    "set_memory_growth",
    "set_synchronous_execution",
    "set_virtual_device_configuration",
    "set_visible_devices",
    "tensor_float_32_execution_enabled",
]

# In the order of the runtime's CopyPolicy.
_POLICIES = ("explicit", "warn", "silent", "silent_for_int32")
_policy = "silent"
_memory_growth: dict[PhysicalDevice, bool] = {}
_permissions = {"tensor_float_32": True, "asynchrony": False}


def get_device_details(device: PhysicalDevice) -> dict[str, Any]:
    """`device_name` is what the plugin calls the hardware. The CPU has no details."""
    accelerator = _devices.accelerator_of(device)
    return {} if accelerator is None else {"device_name": accelerator.description}


def _position_of(device: str) -> int:
    spec = DeviceSpec.from_string(device)
    if spec.device_type is None or spec.device_index is None:
        raise ValueError(f"'{device}' must have a type and an index, as 'GPU:0' has.")
    for entry in _devices.accelerators():
        if (entry.physical.device_type, entry.logical_index) == (
            spec.device_type,
            spec.device_index,
        ):
            return entry.position
    if why := _core.why_absent(spec.device_type):
        raise ValueError(f"Cannot count the memory of '{device}', since {why}")
    raise ValueError(
        f"Memory is counted only on accelerators, and '{device}' is not a visible one."
    )


def get_memory_info(device: str) -> dict[str, int]:
    """The bytes that tensors take on an accelerator such as "GPU:0": `current` and `peak`."""
    current, peak = _core.accelerator_memory(_position_of(device))
    return {"current": current, "peak": peak}


def get_memory_usage(device: str) -> int:
    return get_memory_info(device)["current"]


def reset_memory_stats(device: str) -> None:
    """Sets `peak` to `current`."""
    _core.reset_accelerator_peak(_position_of(device))


def get_memory_growth(device: PhysicalDevice) -> bool | None:
    """What `set_memory_growth` was last told; None if nothing."""
    _devices.accelerator_of(device)
    return _memory_growth.get(device)


def set_memory_growth(device: PhysicalDevice, enable: bool) -> None:
    """Only records the wish: tfcore always takes an accelerator's memory as it needs it."""
    if _devices.accelerator_of(device) is None:
        raise ValueError("Memory growth can be set only for an accelerator.")
    _memory_growth[device] = bool(enable)


def get_device_policy() -> str:
    return _policy


def set_device_policy(device_policy: str | None) -> None:
    """What an eager op does about an input on another device.

    "silent", the default, copies it; "warn" also says so; "explicit" raises InvalidArgumentError;
    "silent_for_int32" raises unless the input is int32.
    """
    global _policy
    policy = "silent" if device_policy is None else device_policy
    if policy not in _POLICIES:
        raise ValueError(f"The device policy must be one of {_POLICIES}, not {device_policy!r}.")
    _core.set_copy_policy(_POLICIES.index(policy))
    _policy = policy


def get_synchronous_execution() -> bool:
    return not _permissions["asynchrony"]


def set_synchronous_execution(enable: bool | None) -> None:
    """False permits ops to return before they have run. tfcore makes no use of that."""
    _permissions["asynchrony"] = enable is not None and not enable


def tensor_float_32_execution_enabled() -> bool:
    return _permissions["tensor_float_32"]


def enable_tensor_float_32_execution(enabled: bool) -> None:
    """Permits float32 products of lower precision. No kernel of tfcore makes use of that."""
    _permissions["tensor_float_32"] = bool(enabled)


def enable_op_determinism() -> None:
    """Changes nothing: given their seeds, tfcore's ops always give the same results."""


__getattr__ = _missing.module_getattr(__name__)
