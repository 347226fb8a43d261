// The accelerators of this process. All of this is safe to use from any thread.
#pragma once

#include "core/device.h"

namespace tfcore {

// Takes the device over for good.
void RegisterDevice(Device* device);
// Whether any tensor can be elsewhere than on the host.
bool HasAccelerators();
// In the order registered, which is also the order of preference.
std::vector<Device*> AllDevices();
// Those that ops may run on.
std::vector<Device*> VisibleDevices();
// Hides all others, and numbers these from 0 within each type. Throws kFailedPrecondition if that
// would hide or rename a device that has been used.
void SetVisibleDevices(const std::vector<Device*>& devices);

// Keeps a plugin's words for why it has no device of its type, such as a missing driver.
void RegisterAbsence(std::string type, std::string reason);
bool HasAbsences();
// Empty unless such words are known.
std::string WhyAbsent(std::string_view type);
// For a request that the CPU serves instead. Says why, if that is known, once for each type.
void WarnIfAbsent(std::string_view type);

// Whether this process was forked from one that had used an accelerator. No driver survives that,
// so all of them are then hidden, and what was in their memory is out of reach.
bool AcceleratorsAreLost();

// Changes whenever what was compiled or placed earlier may be out of date: with the devices, their
// kernels, the graph optimizers and the default options.
uint64_t SettingsVersion();
void NoteSettingsChange();

}  // namespace tfcore
