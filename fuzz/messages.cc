// Protobuf in both forms, and the grammar of op specs.
#include "base/platform/platform.h"
#include "core/codec.h"
#include "formats/saved_model.h"
#include "fuzz.h"
#include "graph/confine.h"
#include "graph/import.h"
#include "proto/text_format.h"
#include "runtime/session.h"

namespace tfcore::fuzz {
namespace {

// What a message is printed as must parse, and print the same again.
void CheckText(const proto::TypeSchema& message, std::string_view bytes) {
  const std::string text = proto::WireToText(message, bytes);
  try {
    const std::string again = proto::WireToText(message, proto::TextToWire(message, text));
    Expect(again == text, StrCat("this survives a round trip:\n", text, "\nIt became:\n", again));
  } catch (const Error& error) {
    Expect(false, StrCat("this parses:\n", text, "\n", error.message()));
  }
}

void RunBriefly(Callable& callable, const std::vector<Output>& feeds) {
  std::vector<Tensor> arguments;
  arguments.reserve(feeds.size());
  for (const Output& feed : feeds) arguments.push_back(Tensor::Zeros(feed.dtype(), {}));
  RunEnvironment limits;
  limits.deadline = platform::MonotonicSeconds() + 0.02;
  callable.Run(std::move(arguments), &limits);
}

// Imports it, infers its shapes, and runs its last node and its first function.
void UseGraph(std::string_view graph_def) {
  GraphDef def = DecodeGraphDef(graph_def);
  Confine(def, {""});  // No file is open to it.
  const std::string function = def.functions.empty() ? "" : def.functions[0].name;
  const auto graph = MakeRef<Graph>();
  ImportGraphDef(*graph, std::move(def));
  std::vector<Output> feeds;
  for (Node* node : graph->nodes()) {
    if (!node->output_types.empty()) graph->ShapeOf({node, 0});
    if (node->Is("Placeholder") && !node->output_types.empty()) feeds.push_back({node, 0});
  }
  DecodeGraphDef(EncodeGraphDef(WithoutConfinement(ExportGraphDef(*graph))));
  const auto session = MakeRef<Session>(graph);
  if (!graph->nodes().empty()) {
    Attempt([&] { RunBriefly(*session->MakeCallable(feeds, {}, {graph->nodes().back()}), feeds); });
  }
  const Subgraph body = InstantiateFunction(graph->library(), {function});
  RunBriefly(*session->Compile(body), body.feeds);
}

void UseSavedModel(std::string_view bytes) {
  const std::string path = PutFile("saved_model.pb", std::string(bytes));
  MakeRef<SavedModel>(path.substr(0, path.rfind('/')))->Find({"serve"});
}

// The number of each field says what it holds.
void Wire(std::string_view input) {
  for (const proto::Field& field : proto::Fields(input)) {
    const std::string_view bytes = field.as_bytes();
    if (field.number == 1) UseGraph(bytes);
    if (field.number == 2) UseSavedModel(bytes);
    if (field.number == 3) DecodeTensor(EncodeTensor(DecodeTensor(bytes)));
    if (field.number == 4) proto::WireToText(proto::GetMessage("MetaGraphDef"), bytes);
  }
}

// The first line is the name of the message.
void Text(std::string_view input) {
  const std::string_view name = input.substr(0, input.find('\n'));
  const proto::TypeSchema& message = proto::GetMessage(name);
  CheckText(message, proto::TextToWire(message, input.substr(name.size())));
}

// Each line is a spec, after a letter that tells an attribute from an input and an output.
void OpSpec(std::string_view input) {
  OpDef op{.name = "Fuzzed"};
  while (!input.empty()) {
    const std::string_view line = input.substr(0, input.find('\n', 1));
    input.remove_prefix(std::min(input.size(), line.size() + 1));
    if (line[0] == 'A') {
      op.attrs.push_back(ParseAttrSpec(line.substr(1)));
    } else {
      (line[0] == 'I' ? op.inputs : op.outputs).push_back(ParseArgSpec(line.substr(1), op.attrs));
    }
  }
  const NodeSpec node(DecodeOpDef(EncodeOpDef(op)), {});
}

}  // namespace

const Target kWire{"wire", Wire, MutateMessage};
const Target kText{"text", Text, nullptr};
const Target kOpSpec{"op_spec", OpSpec, nullptr};

}  // namespace tfcore::fuzz
