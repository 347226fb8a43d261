"""Devices and threads."""

from typing import NamedTuple

from tfcore import _missing
from tfcore.config import threading

__all__ = ["PhysicalDevice", "list_physical_devices", "threading"]


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The devices that can run ops; with `device_type`, such as "CPU", those of that type."""
    devices = [PhysicalDevice("/physical_device:CPU:0", "CPU")]
    return [device for device in devices if device_type in (None, device.device_type)]


__getattr__ = _missing.module_getattr(__name__)
