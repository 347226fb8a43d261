#pragma once

#include <cstddef>
#include <string>

namespace tfcore {

// Memory that the host cannot address. Host tensors have no Device.
class Device {
 public:
  virtual ~Device();

  // As in "/job:localhost/replica:0/task:0/device:GPU:0".
  virtual const std::string& name() const = 0;
  // Blocks until `host` holds the bytes.
  virtual void CopyToHost(const void* memory, void* host, size_t bytes) = 0;
};

inline constexpr const char* kHostDeviceName = "/job:localhost/replica:0/task:0/device:CPU:0";

}  // namespace tfcore
