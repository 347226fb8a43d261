// Turning a traced graph into a function, and taking functions from one library to another.
#pragma once

#include "graph/subgraph.h"

namespace tfcore {

// The nodes that a trace must run although nothing uses their results.
std::vector<Node*> NodesWithEffects(const Graph& graph);

// A FunctionDef of what the fetches and targets need. Control edges hold its effects, and the reads
// between them, in the order in which they were traced. The caller holds the graph's mutex.
EncodedFunction EncodeTracedFunction(std::string name, const Subgraph& body,
                                     const AttrMap& attrs = {});

// Copies a function and all that it calls, and returns its name in `to`. A name that another
// function has there gets a suffix.
std::string CopyFunction(const FunctionLibrary& from, const std::string& name, FunctionLibrary& to);

}  // namespace tfcore
