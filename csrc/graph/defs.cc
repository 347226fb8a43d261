// NodeDef, FunctionDef and GraphDef, to and from the wire format.
#include "graph/defs.h"

#include "core/codec.h"
#include "core/codec_parts.h"

namespace tfcore {
namespace {

using proto::Field;
using proto::Fields;
using proto::Writer;

enum NodeField : uint8_t { kName = 1, kOp = 2, kInputs = 3, kDevice = 4, kAttrs = 5 };
enum FunctionField : uint8_t {
  kSignature = 1,
  kBody = 3,
  kResults = 4,
  kFunctionAttrs = 5,
  kControlResults = 6,
};
enum GraphField : uint8_t { kNodes = 1, kLibrary = 2, kVersions = 4 };
enum LibraryField : uint8_t { kFunctions = 1 };
enum VersionField : uint8_t { kProducer = 1, kMinConsumer = 2 };

std::pair<std::string, std::string> DecodePair(const Field& field) {
  const proto::MapEntry entry(field);
  return {std::string(entry.key), std::string(entry.value)};
}

void DecodeLibrary(std::string_view bytes, GraphDef& graph) {
  for (const Field& field : Fields(bytes)) {
    if (field.number == kFunctions) {
      const std::string_view signature = proto::FindBytes(field.as_bytes(), kSignature);
      graph.functions.push_back(
          {std::string(proto::FindBytes(signature, kName)), std::string(field.as_bytes())});
    } else {
      graph.unknown_library_fields += field.raw;
    }
  }
}

}  // namespace

NodeDef DecodeNodeDef(std::string_view bytes) {
  NodeDef node;
  try {
    for (const Field& field : Fields(bytes)) {
      switch (field.number) {
        case kName:
          node.name = field.as_bytes();
          break;
        case kOp:
          node.op = field.as_bytes();
          break;
        case kInputs:
          node.inputs.emplace_back(field.as_bytes());
          break;
        case kDevice:
          node.device = field.as_bytes();
          break;
        case kAttrs:
          DecodeAttrEntry(field, node.attrs);
          break;
        default:
          node.unknown_fields += field.raw;
      }
    }
  } catch (const Error& error) {
    if (node.op.empty()) throw;
    Fail(error.code(), "node '", node.name, "': ", error.message());
  }
  return node;
}

std::string EncodeNodeDef(const NodeDef& node) {
  Writer writer;
  writer.BytesIfSet(kName, node.name).BytesIfSet(kOp, node.op);
  for (const std::string& input : node.inputs) writer.Bytes(kInputs, input);
  writer.BytesIfSet(kDevice, node.device);
  EncodeAttrMap(kAttrs, node.attrs, writer);
  return writer.Raw(node.unknown_fields).Take();
}

FunctionDef DecodeFunctionDef(std::string_view bytes) {
  FunctionDef function;
  for (const Field& field : Fields(bytes)) {
    if (field.number == kSignature) function.signature = DecodeOpDef(field.as_bytes());
    if (field.number == kBody) function.nodes.push_back(DecodeNodeDef(field.as_bytes()));
    if (field.number == kFunctionAttrs) DecodeAttrEntry(field, function.attrs);
    if (field.number == kResults) function.results.push_back(DecodePair(field));
    if (field.number == kControlResults) function.control_results.push_back(DecodePair(field));
  }
  return function;
}

GraphDef DecodeGraphDef(std::string_view bytes) {
  GraphDef graph;
  for (const Field& field : Fields(bytes)) {
    switch (field.number) {
      case kNodes:
        graph.nodes.push_back(DecodeNodeDef(field.as_bytes()));
        break;
      case kLibrary:
        DecodeLibrary(field.as_bytes(), graph);
        break;
      case kVersions: {
        Writer unknown;
        for (const Field& part : Fields(field.as_bytes())) {
          if (part.number == kProducer) {
            graph.producer = static_cast<int>(part.as_int());
          } else if (part.number == kMinConsumer) {
            graph.min_consumer = static_cast<int>(part.as_int());
          } else {
            unknown.Raw(part.raw);
          }
        }
        // A message field that occurs twice is read as one, so the rest can be written apart.
        graph.unknown_fields += Writer().BytesIfSet(kVersions, unknown.bytes()).bytes();
        break;
      }
      default:
        graph.unknown_fields += field.raw;
    }
  }
  return graph;
}

std::string EncodeGraphDef(const GraphDef& graph) {
  Writer writer;
  for (const NodeDef& node : graph.nodes) writer.Bytes(kNodes, EncodeNodeDef(node));
  Writer library;
  for (const EncodedFunction& function : graph.functions) library.Bytes(kFunctions, function.bytes);
  writer.BytesIfSet(kLibrary, library.Raw(graph.unknown_library_fields).bytes());
  Writer versions;
  versions.IntIfSet(kProducer, graph.producer).IntIfSet(kMinConsumer, graph.min_consumer);
  return writer.BytesIfSet(kVersions, versions.bytes()).Raw(graph.unknown_fields).Take();
}

}  // namespace tfcore
