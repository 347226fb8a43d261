// The order in which a cluster does its work, for one choice of input shapes.
#pragma once

#include "fusion/loop.h"

namespace tfcore::fusion {

struct Schedule {
  // Where a value's tensor is during a run.
  struct Place {
    enum Kind : uint8_t { kInput, kKnown, kResult, kTemporary };

    Kind kind = kKnown;
    int index = 0;
  };

  struct Operand {
    Place place;
    bool is_last_use = false;
  };

  struct Output {
    Place place;
    DType dtype = DType::kInvalid;
    Shape shape;  // unless a kernel makes it
    // Of a loop: its stream, and the inputs that it may overwrite.
    int stream = 0;
    std::vector<Place> donors;
  };

  struct Stage {
    enum class Kind : uint8_t { kLoop, kKernel, kReshape };

    Kind kind = Kind::kLoop;
    const Member* member = nullptr;  // to run, or else to blame
    std::vector<Operand> inputs;     // of a loop, one for each stream
    std::vector<Output> outputs;
    std::vector<int> frees;  // temporaries that are done with afterwards
    Loop loop;
  };

  std::vector<Stage> stages;
  std::vector<Tensor> known;
  int num_temporaries = 0;
};

// Puts as many tasks into each loop as it can, and stores only what is needed outside.
Schedule MakeSchedule(const Members& members, const Dataflow& flow);

}  // namespace tfcore::fusion
