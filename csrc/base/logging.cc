#include "base/logging.h"

#include <atomic>
#include <cstdio>

namespace tfcore {
namespace {

struct Listener {
  void (*function)(const char*);
  std::atomic<Listener*> next{nullptr};
};
std::atomic<Listener*> first_listener{nullptr};

}  // namespace

void Warn(std::string_view message) {
  std::fprintf(stderr, "tfcore: %.*s\n", static_cast<int>(message.size()), message.data());
}

void AddLogListener(void (*listener)(const char*)) {
  auto* added = new Listener{listener};
  std::atomic<Listener*>* link = &first_listener;
  for (Listener* taken = nullptr; !link->compare_exchange_strong(taken, added); taken = nullptr) {
    link = &taken->next;
  }
}

bool SendToLogListeners(const std::string& text) {
  for (const Listener* at = first_listener; at; at = at->next) at->function(text.c_str());
  return first_listener != nullptr;
}

}  // namespace tfcore
