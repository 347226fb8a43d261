#include "graph/confine.h"

#include <algorithm>

#include "core/codec.h"
#include "core/file_access.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

using proto::Field;
using proto::Fields;

constexpr uint32_t kFunctionBody = 3;
enum NodeField : uint8_t { kOp = 2, kAttrs = 5 };

bool NeedsMark(const Field& field) {
  return field.number == kFunctionBody && NeedsConfinement(proto::FindBytes(field.as_bytes(), kOp));
}

// Works on the bytes, since most functions are never decoded. With no mark, it only removes them.
void Remark(std::string& function_def, std::string_view mark) {
  bool is_affected = false;
  for (const Field& field : Fields(function_def)) is_affected = is_affected || NeedsMark(field);
  if (!is_affected) return;
  proto::Writer function;
  for (const Field& field : Fields(function_def)) {
    if (!NeedsMark(field)) {
      function.Raw(field.raw);
      continue;
    }
    proto::Writer node;
    for (const Field& part : Fields(field.as_bytes())) {
      if (part.number != kAttrs || proto::MapEntry(part).key != kConfinementAttr) {
        node.Raw(part.raw);
      }
    }
    if (!mark.empty()) node.Entry(kAttrs, kConfinementAttr, mark);
    function.Bytes(kFunctionBody, node.bytes());
  }
  function_def = function.Take();
}

// Bytes that are malformed here cannot be decoded either, so that function never runs.
void RemarkIfSound(std::string& function_def, std::string_view mark) {
  try {
    Remark(function_def, mark);
  } catch (const Error& error) {
    if (error.code() != Code::kDataLoss) throw;
  }
}

}  // namespace

void Confine(GraphDef& graph, const std::vector<std::string>& places) {
  std::vector<AttrValue> items;
  items.reserve(places.size());
  for (const std::string& place : places) items.emplace_back(AnchoredPath(place));
  const AttrValue mark = AttrValue::List(std::move(items));
  for (NodeDef& node : graph.nodes) {
    if (NeedsConfinement(node.op)) node.attrs.Set(kConfinementAttr, mark);
  }
  const std::string encoded = EncodeAttrValue(mark);
  for (EncodedFunction& function : graph.functions) RemarkIfSound(function.bytes, encoded);
}

GraphDef WithoutConfinement(GraphDef graph) {
  for (NodeDef& node : graph.nodes) node.attrs.Erase(kConfinementAttr);
  for (EncodedFunction& function : graph.functions) {
    function.bytes = FunctionWithoutConfinement(std::move(function.bytes));
  }
  return graph;
}

NodeDef WithoutConfinement(NodeDef node) {
  node.attrs.Erase(kConfinementAttr);
  return node;
}

std::string FunctionWithoutConfinement(std::string function_def) {
  if (function_def.find(kConfinementAttr) != std::string::npos) RemarkIfSound(function_def, "");
  return function_def;
}

}  // namespace tfcore
