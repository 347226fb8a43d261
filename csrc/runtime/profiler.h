// Profiles: what the host ran, and what plugins add about their devices. One runs at a time.
#pragma once

#include <atomic>
#include <string>
#include <utility>
#include <vector>

namespace tfcore {

// A source of planes. Its functions throw on failure.
class Profiler {
 public:
  virtual ~Profiler();
  virtual std::string name() const = 0;
  virtual void Start() = 0;
  // Returns a serialized XSpace.
  virtual std::string Stop() = 0;
};

// Takes the profiler over for good.
void RegisterProfiler(Profiler* profiler);

// At `host_level` 1 the host records the user's spans, and from 2 on each op too. Throws
// kAlreadyExists if a profile is running.
void StartProfile(int host_level, bool with_plugins);
// Returns an XSpace. A plugin that fails costs a warning and an entry among its errors. Throws
// kUnavailable if no profile is running.
std::string StopProfile(std::string_view host_name);

extern std::atomic<int> host_trace_level;
inline bool IsTracingOps() { return host_trace_level.load(std::memory_order_relaxed) >= 2; }

// A stretch of the calling thread's time, in nanoseconds since 1970.
struct HostSpan {
  std::string name;
  int64_t start = 0;
  int64_t end = 0;
  std::vector<std::pair<std::string, std::string>> notes;
};
// Does nothing unless a profile was running all through the span.
void RecordSpan(HostSpan span);

// Records its own lifetime, under TensorFlow's "node:Op" and with the note "op".
class OpSpan {
 public:
  OpSpan(std::string_view node, std::string_view op);
  OpSpan(const OpSpan&) = delete;
  OpSpan& operator=(const OpSpan&) = delete;
  ~OpSpan();

 private:
  HostSpan span_;
};

}  // namespace tfcore
