#include "capi/plugin_device.h"

#include <algorithm>
#include <bit>

#include "capi/plugin_struct.h"
#include "core/device_registry.h"

namespace tfcore::capi {
namespace {

// Copies go through host blocks, which are kept for reuse up to this size.
constexpr size_t kLargestStage = size_t{4} << 20;
// The host waits for the stream rather than let more than this wait for it to be recycled.
constexpr size_t kMostRetiredBytes = size_t{256} << 20;

// Eight sizes for each power of two, so that a block suits later requests and wastes at most 1/8.
size_t SizeClass(size_t bytes) {
  const size_t step = std::max<size_t>(256, std::bit_floor(bytes) / 8);
  return (bytes + step - 1) / step * step;
}

SP_DeviceMemoryBase Range(const void* memory, size_t offset, size_t bytes) {
  void* start = const_cast<char*>(static_cast<const char*>(memory) + offset);
  return {.struct_size = SP_DEVICE_MEMORY_BASE_STRUCT_SIZE, .opaque = start, .size = bytes};
}

}  // namespace

class PluginDevice::DeviceBuffer final : public Buffer {
 public:
  DeviceBuffer(PluginDevice& owner, const Block& block, size_t bytes)
      : Buffer(block.memory.opaque, bytes, true, &owner), owner_(owner), block_(block) {}

 private:
  ~DeviceBuffer() override {
    if (size() > 0 && !AcceleratorsAreLost()) owner_.OnTensorGone(block_, size());
  }

  PluginDevice& owner_;
  const Block block_;
};

PluginDevice::PluginDevice(const SP_Platform& platform, const SP_Device& device,
                           const SP_StreamExecutor& executor, int index)
    : Device(platform.type, index, device.hardware_name ? device.hardware_name : platform.name),
      device_(&device),
      executor_(executor),
      keeps_blocks_(platform.use_bfc_allocator != 0) {}

void PluginDevice::RequireOwnProcess() const {
  if (!AcceleratorsAreLost()) return;
  Fail(Code::kFailedPrecondition, name(),
       " cannot be used after a fork: start the process with 'spawn', or fork before the first use "
       "of a device");
}

// Made on first use, so that a program that only imports, or that forks first, has none.
SP_Stream PluginDevice::Stream() {
  Lock lock(mutex_);
  if (!has_stream_) {
    CallPlugin(executor_.create_stream, device_, &stream_);
    has_stream_ = true;
    is_used_ = true;
  }
  return stream_;
}

void PluginDevice::BeginWork() {
  RequireOwnProcess();
  Lock lock(mutex_);
  ++begun_;
}

void PluginDevice::EndWork() noexcept {
  Lock lock(mutex_);
  ++ended_;
}

void PluginDevice::Synchronize() {
  if (AcceleratorsAreLost()) return;
  uint64_t work = 0;
  SP_Event event = nullptr;
  {
    Lock lock(mutex_);
    if (!has_stream_) return;
    // Work that another thread is still queueing may come after our wait.
    work = begun_ == ended_ ? begun_ : 0;
  }
  TF_Status status;
  if (executor_.block_host_until_done) {
    executor_.block_host_until_done(device_, stream_, &status);
  } else {
    CallPlugin(executor_.create_event, device_, &event);
    executor_.record_event(device_, stream_, event, &status);
    if (status.code == TF_OK) executor_.block_host_for_event(device_, event, &status);
    executor_.destroy_event(device_, event);
  }
  if (status.code == TF_OK) {
    Lock lock(mutex_);
    finished_ = std::max(finished_, work);
    RecycleFinished();
  }
  if (status.code == TF_OK && executor_.get_stream_status)
    executor_.get_stream_status(device_, stream_, &status);
  if (status.code != TF_OK)
    Fail(static_cast<Code>(status.code), name(), " failed: ", status.message);
}

PluginDevice::Block PluginDevice::TryToObtain(size_t size, bool is_host) {
  Lock lock(mutex_);
  RecycleFinished();
  if (const auto spare = spare_.find({is_host, size}); spare != spare_.end()) {
    return spare_.extract(spare).mapped();
  }
  PluginStruct<SP_DeviceMemoryBase> memory(SP_DEVICE_MEMORY_BASE_STRUCT_SIZE);
  if (is_host) {
    memory->opaque = executor_.host_memory_allocate(device_, size);
  } else {
    executor_.allocate(device_, size, 0, &memory.value);
  }
  return {memory.value, size, is_host};
}

PluginDevice::Block PluginDevice::Obtain(size_t bytes, bool is_host) {
  const size_t size = is_host || keeps_blocks_ ? SizeClass(bytes) : bytes;
  if (retired_bytes_ > kMostRetiredBytes) Synchronize();
  if (const Block block = TryToObtain(size, is_host); block.memory.opaque) return block;
  {
    Lock lock(mutex_);
    for (const auto& [key, block] : std::exchange(spare_, {})) Retire(block);
  }
  Synchronize();
  if (const Block block = TryToObtain(size, is_host); block.memory.opaque) return block;
  Stream();  // If the device does not work at all, this says why.
  Fail(Code::kResourceExhausted, name(), " cannot allocate ", bytes, " bytes of ",
       is_host ? "host memory for copies" : "memory", "; its tensors hold ", memory_use().current,
       " bytes");
}

Ref<Buffer> PluginDevice::Allocate(size_t bytes) {
  RequireOwnProcess();
  if (!is_used_) Stream();  // A device that cannot start stays unused, and can still be hidden.
  {
    Lock lock(mutex_);
    if (use_.limit > 0 && std::cmp_greater(bytes, use_.limit - use_.current)) {
      Fail(Code::kResourceExhausted, name(), " cannot allocate ", bytes,
           " bytes: its tensors hold ", use_.current, ", and it is limited to ", use_.limit);
    }
  }
  auto buffer = MakeRef<DeviceBuffer>(*this, bytes > 0 ? Obtain(bytes, false) : Block{}, bytes);
  Lock lock(mutex_);
  use_.current += static_cast<int64_t>(bytes);
  use_.peak = std::max(use_.peak, use_.current);
  return buffer;
}

void PluginDevice::OnTensorGone(const Block& block, size_t bytes) noexcept {
  Lock lock(mutex_);
  use_.current -= static_cast<int64_t>(bytes);
  if (keeps_blocks_) {
    spare_.emplace(std::pair(false, block.size), block);
  } else {
    Retire(block);
  }
}

void PluginDevice::Retire(const Block& block, bool is_kept) {
  if (!has_stream_ || finished_ == begun_) return Recycle(block, is_kept);
  SP_Event event = nullptr;
  TF_Status status;
  if (spare_events_.empty()) {
    executor_.create_event(device_, &event, &status);
  } else {
    event = spare_events_.back();
    spare_events_.pop_back();
  }
  if (status.code == TF_OK) executor_.record_event(device_, stream_, event, &status);
  retired_.push_back({block, is_kept, status.code == TF_OK ? event : nullptr, begun_});
  retired_bytes_ += block.size;
  RecycleFinished();
}

void PluginDevice::RecycleFinished() {
  for (; !retired_.empty(); retired_.pop_front()) {
    const Retired& first = retired_.front();
    const bool is_complete =
        first.event && executor_.get_event_status(device_, first.event) == SE_EVENT_COMPLETE;
    if (!is_complete && (first.event || first.work > finished_)) return;
    if (first.event) spare_events_.push_back(first.event);
    retired_bytes_ -= first.block.size;
    Recycle(first.block, first.is_kept);
  }
}

void PluginDevice::Recycle(Block block, bool is_kept) {
  if (is_kept) {
    spare_.emplace(std::pair(block.is_host, block.size), block);
  } else if (block.is_host) {
    executor_.host_memory_deallocate(device_, block.memory.opaque);
  } else {
    executor_.deallocate(device_, &block.memory);
  }
}

void PluginDevice::ThroughStage(size_t bytes, FunctionRef<void(void*, size_t, size_t)> copy) {
  RequireOwnProcess();
  // The addresses of a plugin that manages each block itself may be mere handles, with no offsets.
  const size_t piece = keeps_blocks_ ? kLargestStage : bytes;
  for (size_t offset = 0; offset < bytes; offset += piece) {
    const size_t size = std::min(piece, bytes - offset);
    const Block stage = Obtain(size, true);
    const auto retire = [&] {
      Lock lock(mutex_);
      Retire(stage, size <= kLargestStage);
    };
    try {
      copy(stage.memory.opaque, offset, size);
    } catch (...) {
      retire();
      throw;
    }
    retire();
  }
}

void PluginDevice::CopyToHost(const void* memory, void* host, size_t bytes) {
  ThroughStage(bytes, [&](void* stage, size_t offset, size_t size) {
    const SP_DeviceMemoryBase from = Range(memory, offset, size);
    {
      const DeviceWork work(*this);
      CallPlugin(executor_.memcpy_dtoh, device_, Stream(), stage, &from, size);
    }
    Synchronize();
    std::memcpy(static_cast<char*>(host) + offset, stage, size);
  });
}

void PluginDevice::CopyFromHost(const void* host, void* memory, size_t bytes) {
  ThroughStage(bytes, [&](void* stage, size_t offset, size_t size) {
    std::memcpy(stage, static_cast<const char*>(host) + offset, size);
    SP_DeviceMemoryBase to = Range(memory, offset, size);
    const DeviceWork work(*this);
    CallPlugin(executor_.memcpy_htod, device_, Stream(), &to, stage, size);
  });
}

void PluginDevice::CopyWithin(const void* from, void* to, size_t bytes) {
  if (bytes == 0) return;
  const SP_DeviceMemoryBase source = Range(from, 0, bytes);
  SP_DeviceMemoryBase destination = Range(to, 0, bytes);
  const DeviceWork work(*this);
  CallPlugin(executor_.memcpy_dtod, device_, Stream(), &destination, &source, bytes);
}

MemoryUse PluginDevice::memory_use() const {
  Lock lock(mutex_);
  MemoryUse use = use_;
  if (use.limit > 0) return use;
  int64_t free = 0;
  if (!executor_.device_memory_usage ||
      !executor_.device_memory_usage(device_, &free, &use.limit)) {
    use.limit = 0;
  }
  return use;
}

void PluginDevice::LimitMemory(int64_t bytes) {
  Lock lock(mutex_);
  use_.limit = bytes;
}

void PluginDevice::ResetPeakMemory() {
  Lock lock(mutex_);
  use_.peak = use_.current;
}

}  // namespace tfcore::capi
