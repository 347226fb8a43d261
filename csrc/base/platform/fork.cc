#include "base/platform/fork.h"

#include <pthread.h>
#include <unistd.h>

#include <bit>

#include "base/platform/platform.h"

namespace tfcore::platform {
namespace {

// A thread may be waiting for the one that forks, in code that we know nothing of.
constexpr double kLongestWaitSeconds = 10;
constexpr useconds_t kPollMicroseconds = 100;

// Both lists only grow, so that they can be read without a lock.
struct alignas(64) Seat {
  std::atomic<bool> is_inside{false};
  std::atomic<bool> is_taken{true};
  Seat* next = nullptr;
};
struct Handlers {
  void (*before)();
  void (*in_parent)();
  void (*in_child)();
  Handlers* next = nullptr;
};

std::atomic<Seat*> seats{nullptr};
std::atomic<Handlers*> handlers{nullptr};
std::atomic<bool> is_forking{false};
std::atomic<uint64_t> fork_token{0};
Handlers* prepared = nullptr;  // those of the fork that is under way
pthread_key_t seat_key;
thread_local Seat* own_seat = nullptr;
thread_local bool was_inside_at_fork = false;

template <typename Item>
Item* Push(std::atomic<Item*>& list, Item* item) {
  item->next = list.load();
  while (!list.compare_exchange_weak(item->next, item)) {
  }
  return item;
}

void Prepare() {
  was_inside_at_fork = own_seat && own_seat->is_inside.exchange(false);
  while (is_forking.exchange(true)) usleep(kPollMicroseconds);
  const double deadline = MonotonicSeconds() + kLongestWaitSeconds;
  for (const Seat* seat = seats.load(); seat; seat = seat->next) {
    while (seat->is_inside.load() && MonotonicSeconds() < deadline) usleep(kPollMicroseconds);
  }
  // Only now, since these take locks that the other threads needed to get this far.
  prepared = handlers.load();
  for (const Handlers* entry = prepared; entry; entry = entry->next) {
    if (entry->before) entry->before();
  }
}

void Resume(void (*Handlers::*side)()) {
  for (const Handlers* entry = prepared; entry; entry = entry->next) {
    if (entry->*side) (entry->*side)();
  }
  is_forking.store(false);
  if (was_inside_at_fork) EnterRuntime();
}

void ResumeChild() {
  for (Seat* seat = seats.load(); seat; seat = seat->next) {
    seat->is_inside.store(false);
    seat->is_taken.store(seat == own_seat);
  }
  // Process ids come round again, and the clock tells those apart.
  const uint64_t identity = std::bit_cast<uint64_t>(MonotonicSeconds()) * 0x9e3779b97f4a7c15;
  fork_token.store((identity + static_cast<uint64_t>(getpid())) << 1 | 1);
  Resume(&Handlers::in_child);
}

void Install() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_key_create(&seat_key, [](void* seat) {
      own_seat = nullptr;
      static_cast<Seat*>(seat)->is_inside.store(false);
      static_cast<Seat*>(seat)->is_taken.store(false);
    });
    pthread_atfork(Prepare, [] { Resume(&Handlers::in_parent); }, ResumeChild);
  });
}

[[gnu::cold]] Seat* TakeSeat() {
  Install();
  Seat* seat = seats.load();
  while (seat && seat->is_taken.exchange(true)) seat = seat->next;
  own_seat = seat ? seat : Push(seats, new Seat);
  pthread_setspecific(seat_key, own_seat);
  return own_seat;
}

}  // namespace

std::atomic<bool>& InsideFlag() {
  Seat* seat = own_seat;
  return (seat ? seat : TakeSeat())->is_inside;
}

void EnterRuntime() {
  std::atomic<bool>& is_inside = InsideFlag();
  for (is_inside.store(true); is_forking.load(); is_inside.store(true)) {
    is_inside.store(false);
    while (is_forking.load()) usleep(kPollMicroseconds);
  }
}

void YieldToFork() {
  if (is_forking.load(std::memory_order_relaxed)) const Resting resting;
}

uint64_t ForkToken() {
  Install();
  return fork_token.load(std::memory_order_relaxed);
}

void AroundFork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  Install();
  Push(handlers, new Handlers{before, in_parent, in_child});
}

}  // namespace tfcore::platform
