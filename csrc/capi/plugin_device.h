// A device of a plugin: memory and copies over its SP_StreamExecutor.
#pragma once

#include <deque>
#include <map>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "core/device.h"
#include "tensorflow/c/experimental/stream_executor/stream_executor.h"

namespace tfcore::capi {

// Kernels and copies share one stream. A block of device memory can therefore be reused as soon as
// its tensor dies: whatever writes to it next comes later on the stream than its last reader.
class PluginDevice final : public Device {
 public:
  // The three structs must outlive it.
  PluginDevice(const SP_Platform& platform, const SP_Device& device,
               const SP_StreamExecutor& executor, int index);

  bool is_used() const override { return is_used_; }
  Ref<Buffer> Allocate(size_t bytes) override;
  void CopyToHost(const void* memory, void* host, size_t bytes) override;
  void CopyFromHost(const void* host, void* memory, size_t bytes) override;
  void CopyWithin(const void* from, void* to, size_t bytes) override;
  void Synchronize() override;
  void* stream() override { return Stream(); }
  void BeginWork() override;
  void EndWork() noexcept override;
  MemoryUse memory_use() const override;
  void ResetPeakMemory() override;
  void LimitMemory(int64_t bytes) override;

 private:
  class DeviceBuffer;
  // Of device memory, or of the host memory that copies go through.
  struct Block {
    SP_DeviceMemoryBase memory;
    size_t size;
    bool is_host;
  };
  struct Retired {
    Block block;
    bool is_kept;
    SP_Event event;  // null if there was none to be had: then only Synchronize ends the wait
    uint64_t work;   // how much had been begun by then
  };

  void RequireOwnProcess() const;
  SP_Stream Stream();
  Block Obtain(size_t bytes, bool is_host);
  Block TryToObtain(size_t size, bool is_host);
  void OnTensorGone(const Block& block, size_t bytes) noexcept;
  // Calls `copy` with a host block, an offset and a size, for each piece of a copy.
  void ThroughStage(size_t bytes, FunctionRef<void(void*, size_t, size_t)> copy);
  // The caller holds the mutex for these three. Recycle makes a block spare or gives it back to the
  // plugin, and Retire has that done once the stream has finished the work that it has now.
  void Retire(const Block& block, bool is_kept = false);
  void RecycleFinished();
  void Recycle(Block block, bool is_kept);

  const SP_Device* const device_;
  const SP_StreamExecutor& executor_;
  const bool keeps_blocks_;
  std::atomic<bool> is_used_{false};
  std::atomic<size_t> retired_bytes_{0};

  mutable Mutex mutex_;
  bool has_stream_ = false;
  SP_Stream stream_ = nullptr;                           // never changes once it is made
  std::multimap<std::pair<bool, size_t>, Block> spare_;  // by is_host and size
  std::deque<Retired> retired_;
  std::vector<SP_Event> spare_events_;
  // Counts of BeginWork and EndWork, and of the work that Synchronize has seen done.
  uint64_t begun_ = 0, ended_ = 0, finished_ = 0;
  MemoryUse use_;
};

}  // namespace tfcore::capi
