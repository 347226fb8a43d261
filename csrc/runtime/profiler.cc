#include "runtime/profiler.h"

#include <charconv>
#include <ctime>
#include <map>

#include "base/error.h"
#include "base/logging.h"
#include "base/mutex.h"
#include "proto/wire.h"

namespace tfcore {

std::atomic<int> host_trace_level{0};

namespace {

// A forgotten profile must not use all memory up.
constexpr size_t kMostSpans = 2'000'000;

struct Profile {
  Mutex control;  // held while starting, stopping and registering
  std::vector<Profiler*> registered, started;
  std::vector<std::string> errors;
  bool is_running = false;

  Mutex recording;
  int64_t start = 0;
  size_t span_count = 0;
  std::map<int, std::vector<HostSpan>> by_thread;
};

Profile& TheProfile() {
  static auto* const profile = new Profile;
  return *profile;
}

int64_t Now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * int64_t{1'000'000'000} + time.tv_nsec;
}

int ThreadNumber() {
  static std::atomic<int> count{0};
  thread_local const int number = ++count;
  return number;
}

// A plane refers to the names of its events and stats by number.
class NameTable {
 public:
  int64_t IdOf(const std::string& name) {
    return ids_.try_emplace(name, std::ssize(ids_) + 1).first->second;
  }
  void WriteTo(proto::Writer& plane, uint32_t field) const {
    for (const auto& [name, id] : ids_) {
      const std::string metadata = proto::Writer().Int(1, id).Bytes(2, name).Take();
      plane.Bytes(field, proto::Writer().Int(1, id).Bytes(2, metadata).bytes());
    }
  }

 private:
  std::map<std::string, int64_t> ids_;
};

std::string EncodeStat(int64_t id, const std::string& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  proto::Writer stat;
  stat.Int(1, id);
  const bool is_number = error == std::errc() && StrCat(number) == text;
  return (is_number ? stat.Int(4, number) : stat.Bytes(5, text)).Take();
}

std::string EncodeHostPlane(const std::map<int, std::vector<HostSpan>>& by_thread, int64_t start) {
  constexpr int64_t kPicoseconds = 1000;
  NameTable event_names, stat_names;
  proto::Writer plane;
  plane.Bytes(2, "/host:CPU");
  for (const auto& [thread, spans] : by_thread) {
    proto::Writer line;
    line.Int(1, thread).Bytes(2, StrCat("thread ", thread));
    for (const HostSpan& span : spans) {
      proto::Writer event;
      event.Int(1, event_names.IdOf(span.name));
      event.Int(2, (span.start - start) * kPicoseconds)
          .Int(3, (span.end - span.start) * kPicoseconds);
      for (const auto& [key, value] : span.notes)
        event.Bytes(4, EncodeStat(stat_names.IdOf(key), value));
      line.Bytes(4, event.bytes());
    }
    plane.Bytes(3, line.bytes());
  }
  event_names.WriteTo(plane, 4);
  stat_names.WriteTo(plane, 5);
  return plane.Take();
}

// Viewers count in picoseconds, which times since 1970 would overflow. Throws on damaged bytes.
std::string WithTimesFrom(int64_t start, std::string_view message, int depth = 0) {
  constexpr uint32_t kPathToTimestamp[] = {1, 3, 3};  // planes, lines, timestamp_ns
  proto::Writer out;
  for (const proto::Field& field : proto::Fields(message)) {
    if (field.number != kPathToTimestamp[depth]) {
      out.Raw(field.raw);
    } else if (depth < 2) {
      out.Bytes(field.number, WithTimesFrom(start, field.as_bytes(), depth + 1));
    } else {
      out.Int(field.number, field.as_int() - (field.as_int() >= start ? start : 0));
    }
  }
  return out.Take();
}

std::string EncodeEnvironmentPlane(int64_t start, int64_t stop) {
  NameTable names;
  proto::Writer plane;
  plane.Bytes(2, "Task Environment");
  plane.Bytes(6, proto::Writer().Int(1, names.IdOf("profile_start_time")).Int(3, start).bytes());
  plane.Bytes(6, proto::Writer().Int(1, names.IdOf("profile_stop_time")).Int(3, stop).bytes());
  names.WriteTo(plane, 5);
  return plane.Take();
}

void NoteFailure(Profile& profile, const Profiler& profiler) {
  profile.errors.push_back(
      StrCat("the profiler plugin for ", profiler.name(), " failed: ", CurrentError().message()));
  Warn(profile.errors.back());
}

}  // namespace

Profiler::~Profiler() = default;

void RegisterProfiler(Profiler* profiler) {
  Lock lock(TheProfile().control);
  TheProfile().registered.push_back(profiler);
}

void StartProfile(int host_level, bool with_plugins) {
  Profile& profile = TheProfile();
  Lock lock(profile.control);
  if (std::exchange(profile.is_running, true))
    Fail(Code::kAlreadyExists, "a profile is running already");
  const int64_t start = Now();
  for (Profiler* profiler : with_plugins ? profile.registered : std::vector<Profiler*>()) {
    try {
      profiler->Start();
      profile.started.push_back(profiler);
    } catch (...) {
      NoteFailure(profile, *profiler);
    }
  }
  Lock recording(profile.recording);
  profile.start = start;
  host_trace_level = host_level;
}

std::string StopProfile(std::string_view host_name) {
  Profile& profile = TheProfile();
  Lock lock(profile.control);
  if (!std::exchange(profile.is_running, false)) Fail(Code::kUnavailable, "no profile is running");
  proto::Writer space;
  {
    Lock recording(profile.recording);
    host_trace_level = 0;
    space.Bytes(1, EncodeHostPlane(std::exchange(profile.by_thread, {}), profile.start));
    if (std::exchange(profile.span_count, 0) > kMostSpans) {
      space.Bytes(3, StrCat("only the first ", kMostSpans, " events of the host were kept"));
    }
  }
  // Messages that are joined merge, so each plugin's planes follow ours.
  for (Profiler* profiler : std::exchange(profile.started, {})) {
    try {
      space.Raw(WithTimesFrom(profile.start, profiler->Stop()));
    } catch (...) {
      NoteFailure(profile, *profiler);
    }
  }
  for (const std::string& error : std::exchange(profile.errors, {})) space.Bytes(2, error);
  space.Bytes(1, EncodeEnvironmentPlane(profile.start, Now()));
  return space.Bytes(4, host_name).Take();
}

void RecordSpan(HostSpan span) {
  Profile& profile = TheProfile();
  Lock lock(profile.recording);
  if (host_trace_level < 1 || span.start < profile.start) return;
  if (++profile.span_count <= kMostSpans)
    profile.by_thread[ThreadNumber()].push_back(std::move(span));
}

OpSpan::OpSpan(std::string_view node, std::string_view op)
    : span_{.name = StrCat(node.empty() ? op : node, ':', op), .notes = {{"op", std::string(op)}}} {
  span_.start = Now();
}

OpSpan::~OpSpan() {
  span_.end = Now();
  RecordSpan(std::move(span_));
}

}  // namespace tfcore
