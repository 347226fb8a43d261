// What this machine has of all that the backend needs.
#pragma once

#include <string>
#include <vector>

namespace tfcore::gpu {

struct Card {
  int number;  // CUDA's
  std::string name;
};

struct Survey {
  std::vector<Card> cards;
  // If there are none: all that is missing, a full stop, and what to do.
  std::string absence;
  int process;  // that started the driver
};

// Made once.
const Survey& TheSurvey();

}  // namespace tfcore::gpu
