// Putting a subgraph's nodes in an order in which they can run one after another.
#pragma once

#include "graph/subgraph.h"

namespace tfcore {

struct ScheduleItem {
  enum Kind : uint8_t { kNode, kLoopBegin, kLoopEnd };
  Kind kind = kNode;
  Node* node = nullptr;
};

// Prunes and sorts, keeping as close to the graph's own order as the edges allow: that is the order
// in which its author wrote the effects. The nodes of each V1 frame stand together between a pair
// of marks, after all of its Enter nodes, and each NextIteration comes after the Merge it feeds.
std::vector<ScheduleItem> Schedule(const Subgraph& subgraph);

}  // namespace tfcore
