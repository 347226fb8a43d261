// Graphs as files hold them: nodes that refer to each other by name, checked in no way. Fields that
// we do not model are kept as wire bytes in `unknown_fields`, and are written back.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/op_def.h"

namespace tfcore {

struct NodeDef {
  std::string name;
  std::string op;
  // "node", "node:1" or "^node"; in a function, "arg", "node:output_arg:1" or "^node".
  std::vector<std::string> inputs;
  std::string device;
  AttrMap attrs;
  std::string unknown_fields;
};

struct FunctionDef {
  OpDef signature;
  AttrMap attrs;
  std::vector<NodeDef> nodes;
  std::vector<std::pair<std::string, std::string>> results;          // output argument, tensor
  std::vector<std::pair<std::string, std::string>> control_results;  // control output, node
};

// Real libraries hold many functions that never run, so each is decoded when it is first needed.
struct EncodedFunction {
  std::string name;
  std::string bytes;  // a FunctionDef
};

struct GraphDef {
  std::vector<NodeDef> nodes;
  std::vector<EncodedFunction> functions;
  std::string unknown_library_fields;
  int producer = 0;
  int min_consumer = 0;
  std::string unknown_fields;
};

// Decoders throw as those of core/codec.h do.
NodeDef DecodeNodeDef(std::string_view bytes);
std::string EncodeNodeDef(const NodeDef& node);
FunctionDef DecodeFunctionDef(std::string_view bytes);
GraphDef DecodeGraphDef(std::string_view bytes);
std::string EncodeGraphDef(const GraphDef& graph);

}  // namespace tfcore
