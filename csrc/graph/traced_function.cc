#include "graph/traced_function.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "core/codec.h"
#include "core/codec_parts.h"
#include "core/op_registry.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

using proto::Field;
using proto::Fields;
using proto::Writer;

enum FunctionField : uint8_t {
  kSignature = 1,
  kBody = 3,
  kResults = 4,
  kAttrs = 5,
  kControlResults = 6,
};
enum SignatureField : uint8_t {
  kName = 1,
  kInputs = 2,
  kOutputs = 3,
  kIsStateful = 17,
  kControlOutputs = 20,
};
enum ArgField : uint8_t { kArgType = 3, kHandleData = 7 };
enum HandleField : uint8_t { kHandleType = 1, kHandleShape = 2 };

bool OnlyReads(const Node& node) {
  return node.Is("ReadVariableOp") || node.Is("ResourceGather") || node.Is("ResourceGatherNd") ||
         node.Is("VariableShape") || node.Is("VarIsInitializedOp");
}

bool HasEffects(const Node& node) { return node.op->is_stateful && !OnlyReads(node); }

class Encoder {
 public:
  explicit Encoder(const Subgraph& body) : body_(body), nodes_(Prune(body)) {
    for (const Node* node : nodes_) {
      taken_.insert(node->name);
      has_v1_flow_ = has_v1_flow_ || node->Is("Switch") || node->Is("RefSwitch");
    }
  }

  std::string Run(const std::string& name) {
    signature_.Bytes(kName, name);
    std::vector<AttrValue> shapes;
    for (const Output& feed : body_.feeds) {
      parameters_.try_emplace({feed.node->id, feed.index}, Declare(kInputs, feed));
      shapes.emplace_back(body_.graph->ShapeOf(feed));
    }
    function_.Entry(kAttrs, "_input_shapes", EncodeAttrValue(AttrValue::List(std::move(shapes))));
    for (Node* node : nodes_) AddNode(*node);
    for (const Output& fetch : body_.fetches) {
      function_.Entry(kResults, Declare(kOutputs, fetch), Reference(fetch));
    }
    for (const Node* target : body_.targets) {
      signature_.Bytes(kControlOutputs, target->name);
      function_.Entry(kControlResults, target->name, target->name);
    }
    signature_.IntIfSet(kIsStateful, last_effect_ || !reads_.empty() ? 1 : 0);
    return Writer().Bytes(kSignature, signature_.bytes()).Raw(function_.bytes()).Take();
  }

 private:
  // An argument's name is in lower case, and differs from those of nodes.
  std::string ArgumentName(std::string base) {
    for (char& letter : base) {
      const auto code = static_cast<unsigned char>(letter);
      letter = std::isalnum(code) ? static_cast<char>(std::tolower(code)) : '_';
    }
    if (!std::isalpha(static_cast<unsigned char>(base[0]))) base.insert(0, "arg");
    std::string name = base;
    while (!taken_.insert(name).second) name = StrCat(base, '_', suffixes_[base]++);
    return name;
  }

  std::string Declare(SignatureField field, Output tensor) {
    std::string name = ArgumentName(tensor.node->name);
    Writer arg;
    arg.Bytes(kName, name).Int(kArgType, static_cast<int>(tensor.dtype()));
    const HandleInfo held = body_.graph->HandleOf(tensor);
    if (tensor.dtype() == DType::kResource && held.dtype != DType::kInvalid) {
      Writer data;
      data.Int(kHandleType, static_cast<int>(held.dtype));
      arg.Bytes(kHandleData, data.Bytes(kHandleShape, EncodeShape(held.shape)).bytes());
    }
    signature_.Bytes(field, arg.bytes());
    return name;
  }

  std::string Reference(Output output) const {
    const auto parameter = parameters_.find({output.node->id, output.index});
    if (parameter != parameters_.end()) return parameter->second;
    const std::string& arg = output.node->OutputArg(output.index).name;
    const int position = output.index - output.node->OutputRange(arg).begin;
    return StrCat(output.node->name, ':', arg, ':', position);
  }

  // A read waits for the last effect, and an effect also for the reads since.
  std::vector<const Node*> Predecessors(const Node& node) {
    std::vector<const Node*> before(node.control_inputs.begin(), node.control_inputs.end());
    if (!node.op->is_stateful) return before;
    if (last_effect_) before.push_back(last_effect_);
    if (OnlyReads(node)) {
      reads_.push_back(&node);
    } else {
      before.insert(before.end(), reads_.begin(), reads_.end());
      reads_.clear();
      last_effect_ = &node;
    }
    // In a V1 graph, a further edge could cross a frame or carry a branch's deadness.
    if (has_v1_flow_) before.resize(node.control_inputs.size());
    return before;
  }

  AttrValue OutputShapes(Node& node) const {
    std::vector<AttrValue> shapes;
    for (Output output{&node, 0}; shapes.size() < node.output_types.size(); ++output.index) {
      shapes.emplace_back(body_.graph->ShapeOf(output));
    }
    return AttrValue::List(std::move(shapes));
  }

  void AddNode(Node& node) {
    if (!node.is_known_op) OpRegistry::Global().Get(node.op->name);
    NodeDef def{node.name, node.op->name, {}, node.device, node.attrs, node.unknown_fields};
    // A call has no shape function that could work these out again.
    if (def.op.ends_with("PartitionedCall")) def.attrs.Set("_output_shapes", OutputShapes(node));
    for (const Output& input : node.inputs) def.inputs.push_back(Reference(input));
    std::set<int> listed;
    for (const Node* before : Predecessors(node)) {
      const bool is_in_body =
          std::binary_search(nodes_.begin(), nodes_.end(), before,
                             [](const Node* a, const Node* b) { return a->id < b->id; });
      if (is_in_body && listed.insert(before->id).second) def.inputs.push_back('^' + before->name);
    }
    function_.Bytes(kBody, EncodeNodeDef(def));
  }

  const Subgraph& body_;
  const std::vector<Node*> nodes_;
  std::set<std::string> taken_;
  std::map<std::string, int> suffixes_;
  std::map<std::pair<int, int>, std::string> parameters_;
  bool has_v1_flow_ = false;
  const Node* last_effect_ = nullptr;
  std::vector<const Node*> reads_;
  Writer signature_;
  Writer function_;
};

class Copier {
 public:
  Copier(const FunctionLibrary& from, FunctionLibrary& to) : from_(from), to_(to) {}

  std::string Copy(const std::string& name) {
    if (const auto known = copied_.find(name); known != copied_.end()) return known->second;
    TFC_REQUIRE(++depth_ <= kMaxCallDepth, "function '", name, "' calls itself");
    const std::string bytes = from_.Bytes(name);
    Writer rest;
    for (const Field& field : Fields(bytes)) {
      if (field.number == kBody) {
        rest.Bytes(kBody, WithCalleesCopied(field.as_bytes()));
      } else if (field.number != kSignature) {
        rest.Raw(field.raw);
      }
    }
    --depth_;
    for (int attempt = 0;; ++attempt) {
      std::string candidate = attempt == 0 ? name : StrCat(name, '_', attempt);
      Writer signature;
      signature.Bytes(kName, candidate);
      for (const Field& field : Fields(proto::FindBytes(bytes, kSignature))) {
        if (field.number != kName) signature.Raw(field.raw);
      }
      std::string copy = Writer().Bytes(kSignature, signature.bytes()).Raw(rest.bytes()).Take();
      if (to_.Has(candidate) && to_.Bytes(candidate) != copy) continue;
      to_.Add({candidate, std::move(copy)});
      return copied_[name] = std::move(candidate);
    }
  }

 private:
  AttrValue WithCalleesCopied(const AttrValue& value) {
    if (value.kind() == AttrValue::Kind::kFunction && from_.Has(value.as_function().name)) {
      return FunctionName{Copy(value.as_function().name), value.as_function().attrs};
    }
    if (value.kind() != AttrValue::Kind::kList) return value;
    std::vector<AttrValue> items;
    for (const AttrValue& item : value.as_list()) items.push_back(WithCalleesCopied(item));
    return AttrValue::List(std::move(items));
  }

  std::string WithCalleesCopied(std::string_view node_def) {
    NodeDef node = DecodeNodeDef(node_def);
    AttrMap attrs;
    for (const auto& [key, value] : node.attrs) attrs.Set(key, WithCalleesCopied(value));
    node.attrs = std::move(attrs);
    if (from_.Has(node.op)) node.op = Copy(node.op);
    return EncodeNodeDef(node);
  }

  const FunctionLibrary& from_;
  FunctionLibrary& to_;
  std::map<std::string, std::string> copied_;
  int depth_ = 0;
};

}  // namespace

std::vector<Node*> NodesWithEffects(const Graph& graph) {
  std::vector<Node*> nodes;
  for (Node* node : graph.nodes()) {
    if (HasEffects(*node)) nodes.push_back(node);
  }
  return nodes;
}

EncodedFunction EncodeTracedFunction(std::string name, const Subgraph& body, const AttrMap& attrs) {
  constexpr uint32_t kAttrsField = 5;
  proto::Writer encoded_attrs;
  EncodeAttrMap(kAttrsField, attrs, encoded_attrs);
  std::string bytes = Encoder(body).Run(name) + encoded_attrs.Take();
  return {std::move(name), std::move(bytes)};
}

std::string CopyFunction(const FunctionLibrary& from, const std::string& name,
                         FunctionLibrary& to) {
  return &from == &to ? name : Copier(from, to).Copy(name);
}

}  // namespace tfcore
