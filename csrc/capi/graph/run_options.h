// What the ConfigProto and the RunOptions ask of a run, beyond how to compile it.
#pragma once

#include "graph/subgraph.h"
#include "tensorflow/c/tf_buffer.h"

namespace tfcore::capi {

// Threads belong to the process. As in TensorFlow, the first session's ConfigProto sets their
// number.
void ApplyThreadCount(std::string_view config);

// Made when the run starts.
class RunOptions {
 public:
  // Throws kInvalidArgument unless the buffer is null or holds a RunOptions.
  RunOptions(const TF_Buffer* run_options, std::string_view config);

  // For RunEnvironment::deadline.
  double deadline() const { return deadline_; }
  // The RunMetadata asked for, of a run of the subgraph that has just ended.
  std::string Metadata(const Subgraph& subgraph) const;

 private:
  double deadline_ = 0;
  uint64_t start_micros_ = 0;  // set if the run is traced
  bool wants_graph_ = false;
};

}  // namespace tfcore::capi
