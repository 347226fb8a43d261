// Devices as eager contexts know them.
#pragma once

#include <string>
#include <string_view>

#include "core/device.h"

namespace tfcore::capi {

inline constexpr std::string_view kLocalTask = "/job:localhost/replica:0/task:0";

// A device's name, in whole or in part. A part that is left open is empty or -1.
struct DeviceName {
  // From "/job:a/replica:0/task:0/device:CPU:0", any of its parts, or "/cpu:0". Throws on others.
  static DeviceName Parse(std::string_view text);
  bool IsComplete() const;
  // Whether every part that this one has is the same in `other`.
  bool Matches(const DeviceName& other) const;

  std::string job;
  int replica = -1;
  int task = -1;
  std::string type;
  int index = -1;
};
std::string ToString(const DeviceName& name);

// Where a handle is, or an op runs. It never changes.
struct Place : RefCounted {
  explicit Place(DeviceName complete, Device* device = nullptr)
      : parts(std::move(complete)), name(ToString(parts)), accelerator(device) {}
  static const Ref<const Place>& Host();

  const DeviceName parts;
  const std::string name;
  Device* const accelerator;  // null for a CPU, which is the host whatever its number
};

}  // namespace tfcore::capi
