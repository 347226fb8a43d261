#pragma once

#include <string>
#include <string_view>

namespace tfcore {

// A device's name, whole or in part: "/GPU:0", "cpu", "/job:localhost/replica:0/device:CPU:1".
// A part that is left out, or is "*", matches anything.
struct DeviceSpec {
  // Throws kInvalidArgument on a malformed name.
  static DeviceSpec Parse(std::string_view name);
  // With the parts that it lacks taken from `outer`.
  DeviceSpec Within(const DeviceSpec& outer) const;

  // Whether the job, replica and task allow this process.
  bool is_local() const { return (job.empty() || job == "localhost") && replica <= 0 && task <= 0; }
  bool Allows(std::string_view device_type, int device_index) const {
    return (type.empty() || type == device_type) && (index < 0 || index == device_index);
  }
  bool operator==(const DeviceSpec&) const = default;

  std::string job;
  int replica = -1;
  int task = -1;
  std::string type;
  int index = -1;
};

std::string ToString(const DeviceSpec& spec);

}  // namespace tfcore
