#include "graph/to_function.h"

#include <cctype>
#include <map>

#include "core/codec.h"
#include "core/codec_parts.h"

namespace tfcore {
namespace {

using proto::Writer;

enum FunctionField : uint8_t {
  kSignature = 1,
  kBody = 3,
  kResults = 4,
  kControlResults = 6,
  kArgumentAttrs = 7,
};
constexpr uint32_t kDescriptionField = 6;

// An argument's name matches [a-z][a-z0-9_]*.
std::string ArgumentName(std::string_view node_name) {
  std::string name;
  for (const unsigned char c : node_name) {
    if (name.empty() && !std::isalpha(c)) continue;
    name += std::isalnum(c) ? static_cast<char>(std::tolower(c)) : '_';
  }
  return name.empty() ? "unknown" : name;
}

// FNV-1a, in letters and digits.
std::string HashText(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string text(11, ' ');
  for (char& digit : text) digit = kDigits[std::exchange(hash, hash / 62) % 62];
  return text;
}

class FunctionWriter {
 public:
  explicit FunctionWriter(const FunctionPlan& plan) : plan_(plan) {}

  EncodedFunction Run() {
    DeclareOutputs();
    DeclareInputs();
    for (const Node* node : plan_.body) NameNode(*node);
    for (const Node* node : plan_.body) WriteNode(*node);
    for (size_t i = 0; i < plan_.outputs.size(); ++i) {
      rest_.Entry(kResults, signature_.outputs[i].name,
                  Reference(plan_.outputs[i], StrCat("output ", i)));
    }
    WriteControlOutputs();
    signature_.name = plan_.name;
    if (plan_.append_hash) signature_.name += '_' + HashText(Encode());
    return {signature_.name, Encode()};
  }

 private:
  using TensorKey = std::pair<const Node*, int>;

  std::string Encode() const {
    Writer signature;
    signature.Raw(EncodeOpDef(signature_)).BytesIfSet(kDescriptionField, plan_.description);
    return Writer().Bytes(kSignature, signature.bytes()).Raw(rest_.bytes()).Take();
  }

  // Arguments and nodes share one namespace.
  std::string Unique(const std::string& wanted) {
    const auto [entry, is_new] = next_suffix_.try_emplace(wanted, 0);
    if (is_new) return wanted;
    while (true) {
      std::string name = StrCat(wanted, '_', entry->second++);
      if (next_suffix_.try_emplace(name, 0).second) return name;
    }
  }

  void DeclareOutputs() {
    for (size_t i = 0; i < plan_.outputs.size(); ++i) {
      const Output output = plan_.outputs[i];
      TFC_REQUIRE(!output.is_ref(), "output ", i, " of function '", plan_.name, "', ", output,
                  ", is a reference");
      const bool is_named = !plan_.output_names.empty();
      std::string name = Unique(is_named ? plan_.output_names[i] : ArgumentName(output.node->name));
      TFC_REQUIRE(!is_named || name == plan_.output_names[i], "function '", plan_.name,
                  "' has two outputs named '", plan_.output_names[i], "'");
      signature_.outputs.push_back({std::move(name), output.dtype()});
    }
  }

  void DeclareInputs() {
    for (int i = 0; i < std::ssize(plan_.inputs); ++i) {
      const Output input = plan_.inputs[i];
      TFC_REQUIRE(!input.is_ref(), "input ", i, " of function '", plan_.name, "', ", input,
                  ", is a reference");
      const std::string name = Unique(ArgumentName(input.node->name));
      TFC_REQUIRE(tensor_names_.try_emplace({input.node, input.index}, name).second, input,
                  " is given twice as an input of function '", plan_.name, "'");
      argument_names_[input.node] = name;
      signature_.inputs.push_back({name, input.dtype()});

      AttrMap notes;
      for (const auto& [key, value] : input.node->attrs) {
        if (key.starts_with('_') && input.node->output_types.size() == 1) notes.Set(key, value);
        if (key == "shape" && input.node->Is("Placeholder")) {
          notes.Set("_output_shapes", AttrValue::List({value}));
        }
      }
      if (notes.size() == 0) continue;
      Writer attrs;
      EncodeAttrMap(1, notes, attrs);
      rest_.Bytes(kArgumentAttrs, Writer().Int(1, i).Bytes(2, attrs.bytes()).bytes());
    }
  }

  void NameNode(const Node& node) {
    TFC_REQUIRE(node.is_known_op, "node '", node.name, "' has the op ", node.op->name,
                ", which tfcore lacks, so it cannot be part of a function");
    const auto [entry, is_new] = node_names_.try_emplace(&node, Unique(node.name));
    TFC_REQUIRE(is_new, "node '", node.name, "' is listed twice for function '", plan_.name, "'");
    for (const ArgDef& arg : node.op->outputs) {
      const NodeSpec::Range range = node.OutputRange(arg.name);
      for (int i = range.begin; i < range.end; ++i) {
        tensor_names_.try_emplace({&node, i},
                                  StrCat(entry->second, ':', arg.name, ':', i - range.begin));
      }
    }
    signature_.is_stateful |= node.op->is_stateful;
  }

  const std::string& Reference(Output output, const std::string& use) const {
    const auto found = tensor_names_.find({output.node, output.index});
    TFC_REQUIRE(found != tensor_names_.end(), "function '", plan_.name, "' needs ", output, " as ",
                use, ", but that is neither among its inputs nor in its body");
    return found->second;
  }

  void WriteNode(const Node& node) {
    NodeDef def{node_names_[&node], node.op->name, {},
                node.device,        node.attrs,    node.unknown_fields};
    for (const Output& input : node.inputs) {
      def.inputs.push_back(Reference(input, StrCat("an input of node '", node.name, "'")));
    }
    for (const Node* control : node.control_inputs) {
      const auto& names = node_names_.contains(control) ? node_names_ : argument_names_;
      TFC_REQUIRE(names.contains(control), "node '", node.name, "' of function '", plan_.name,
                  "' waits for '", control->name, "', which is not in the body");
      def.inputs.push_back('^' + names.at(control));
    }
    rest_.Bytes(kBody, EncodeNodeDef(def));
    for (const auto& [name, value] : node.attrs) {
      if (value.kind() == AttrValue::Kind::kPlaceholder) DeclareAttr(node, name, value);
    }
  }

  void DeclareAttr(const Node& node, const std::string& name, const AttrValue& placeholder) {
    if (signature_.FindAttr(placeholder.as_placeholder())) return;
    const AttrDef* attr = node.op->FindAttr(name);
    TFC_REQUIRE(attr, "the type of the placeholder for '", name, "' of node '", node.name,
                "' is unknown, because its op has no such attribute");
    signature_.attrs.push_back({placeholder.as_placeholder(), attr->kind, attr->is_list});
  }

  void WriteControlOutputs() {
    std::map<std::string, std::string> results;
    for (size_t i = 0; i < plan_.control_outputs.size(); ++i) {
      const Node* node = plan_.control_outputs[i];
      const std::string& name =
          plan_.control_output_names.empty() ? node->name : plan_.control_output_names[i];
      TFC_REQUIRE(node_names_.contains(node), "the control output '", node->name,
                  "' is not in the body of function '", plan_.name, "'");
      TFC_REQUIRE(results.try_emplace(name, node_names_[node]).second, "function '", plan_.name,
                  "' has two control outputs named '", name, "'");
    }
    for (const auto& [name, node] : results) {
      signature_.control_outputs.push_back(name);
      rest_.Entry(kControlResults, name, node);
    }
  }

  const FunctionPlan& plan_;
  OpDef signature_;
  Writer rest_;  // all fields but the signature
  std::map<std::string, int> next_suffix_;
  std::map<TensorKey, std::string> tensor_names_;
  std::map<const Node*, std::string> node_names_, argument_names_;
};

}  // namespace

EncodedFunction GraphToFunction(Graph& graph, const FunctionPlan& plan) {
  TFC_REQUIRE(!plan.name.empty(), "a function needs a name");
  for (const Node* node : plan.body) {
    TFC_REQUIRE(node->id < std::ssize(graph.nodes()) && graph.nodes()[node->id] == node, "node '",
                node->name, "' belongs to another graph");
  }
  return FunctionWriter(plan).Run();
}

}  // namespace tfcore
