// Messages, checkpoints and SavedModels. Paths cross as bytes.
#include "core/codec.h"
#include "core/file_access.h"
#include "core/kernel.h"
#include "core/variable.h"
#include "formats/checkpoint.h"
#include "formats/message_file.h"
#include "fs/files.h"
#include "graph/confine.h"
#include "proto/text_format.h"
#include "python/bindings.h"
#include "python/messages.h"
#include "runtime/device_scope.h"
#include "runtime/load_saved_model.h"

namespace tfcore::python {
namespace {

using Names = std::vector<std::string>;

py::object Steal(Owned object) { return py::reinterpret_steal<py::object>(object.Leak()); }

py::bytes ReadMessage(const std::string& path, std::string_view name) {
  const std::string bytes = [&] {
    const WithoutGil released;
    return ReadMessageFile(path, name);
  }();
  return bytes;
}

void BindMessages(py::module_& module) {
  module.def("decode_message",
             [](std::string_view name, std::string_view bytes, const Names& opaque) {
               return Steal(DecodeMessage(name, bytes, opaque));
             });
  module.def("decode_tensor", DecodeTensor);
  module.def("read_message_file", ReadMessage);
  module.def("text_to_wire", [](std::string_view name, std::string_view text) {
    return py::bytes(proto::TextToWire(proto::GetMessage(name), text));
  });
  module.def("file_descriptors", [] {
    py::list files;
    for (const std::string& file : proto::ExportDescriptors()) files.append(py::bytes(file));
    return files;
  });
}

py::dict ListEntries(const CheckpointReader& reader) {
  py::dict entries;
  for (const auto& [name, entry] : reader.entries()) {
    entries[Steal(NewStr(name))] = py::make_tuple(entry.dtype, entry.shape);
  }
  return entries;
}

void BindCheckpoints(py::module_& module) {
  module.def("is_file", fs::IsFile, ReleaseGil());
  module.def("is_directory", fs::IsDirectory, ReleaseGil());
  module.def("checkpoint_exists", CheckpointReader::Exists, ReleaseGil());
  RefClass<CheckpointReader>(module, "CheckpointReader")
      .def("entries", ListEntries)
      .def("read", &CheckpointReader::ReadAll, ReleaseGil());
  module.def("open_checkpoint", CheckpointReader::Open, ReleaseGil());
}

// All that the object graph needs of a GraphDef: its functions, and the values of some constants.
std::pair<Ref<FunctionLibrary>, std::vector<Tensor>> ReadLibrary(std::string_view graph_def,
                                                                 const Names& constants,
                                                                 const Names& places) {
  GraphDef graph = DecodeGraphDef(graph_def);
  Confine(graph, places);
  auto library = MakeRef<FunctionLibrary>();
  for (EncodedFunction& function : graph.functions) library->Add(std::move(function));
  std::map<std::string_view, const NodeDef*> nodes;
  for (const NodeDef& node : graph.nodes) {
    if (node.op == "Const") nodes[node.name] = &node;
  }
  std::vector<Tensor> values;
  for (const std::string& name : constants) {
    const auto found = nodes.find(name);
    if (found == nodes.end()) Fail(Code::kDataLoss, "the graph lacks the constant '", name, "'");
    values.push_back(AsModelData(found->second->attrs.GetTensor("value")));
  }
  return {std::move(library), std::move(values)};
}

Tensor MakeVariable(std::string name, const Shape& shape, Tensor value) {
  auto variable = MakeRef<Variable>(std::move(name), value.dtype(), shape);
  variable->Settle(DeviceForNew(value.dtype()));
  variable->Assign(std::move(value));
  return Tensor::OfObject(DType::kResource, std::move(variable));
}

// The handle that a variable's node gives in this session. Fetching a V1 variable would read it.
Tensor VariableOfSession(Session& session, std::string_view node_name) {
  const Lock lock(session.graph()->mutex());
  const Node& node = *session.graph()->GetOutput(node_name).node;
  TFC_REQUIRE(IsVariableNode(node), "node '", node.name, "' is not a variable");
  KernelSetup setup(node);
  Tensor handle;
  KernelContext context(node, nullptr, &handle, *session.resources());
  KernelRegistry::Global().Create(setup)->Compute(context);
  return handle;
}

// A MetaGraph, and the model whose bytes it points into.
struct BoundMetaGraph {
  Ref<SavedModel> model;
  const MetaGraph* meta;
};

std::vector<BoundMetaGraph> ReadSavedModel(const std::string& directory) {
  const auto model = MakeRef<SavedModel>(directory);
  std::vector<BoundMetaGraph> graphs;
  for (const MetaGraph& meta : model->meta_graphs()) graphs.push_back({model, &meta});
  return graphs;
}

Ref<Session> LoadSession(const std::string& directory, const Names& tags) {
  const auto model = MakeRef<SavedModel>(directory);
  return LoadSavedModel(*model, model->Find(tags), MakeRef<Graph>());
}

void BindSavedModels(py::module_& module) {
  py::class_<BoundMetaGraph>(module, "MetaGraph")
      .def("tags",
           [](const BoundMetaGraph& self) {
             py::list tags;
             for (const std::string& tag : self.meta->tags) tags.append(Steal(NewStr(tag)));
             return tags;
           })
      .def("asset_paths",
           [](const BoundMetaGraph& self) {
             py::list paths;
             for (const MetaGraph::Asset& asset : self.meta->assets)
               paths.append(py::bytes(asset.path));
             return paths;
           })
      .def("serialized",
           [](const BoundMetaGraph& self) { return Steal(NewBytes(self.meta->bytes)); })
      .def(
          "add_initialization",
          [](const BoundMetaGraph& self, Requirements& requirements, Graph& graph) {
            const Lock lock(graph.mutex());
            AddInitialization(requirements, graph, *self.model, *self.meta);
          },
          ReleaseGil())
      .def(
          "initialize",
          [](const BoundMetaGraph& self, Session& session, std::string_view prefix) {
            InitializeSession(session, *self.model, *self.meta, prefix);
          },
          ReleaseGil());
  module.def("read_saved_model", ReadSavedModel, ReleaseGil());
  module.def("load_session", LoadSession, ReleaseGil());
  module.def("contains_saved_model", ContainsSavedModel, ReleaseGil());
  module.def("read_library", ReadLibrary, ReleaseGil());
  module.def("as_model_data", AsModelData);
  module.attr("CONFINEMENT_ATTR") = kConfinementAttr;
  module.def("make_variable", MakeVariable);
  module.def("variable_of_session", VariableOfSession, ReleaseGil());
}

}  // namespace

void BindFormats(py::module_& module) {
  BindMessages(module);
  BindCheckpoints(module);
  BindSavedModels(module);
}

}  // namespace tfcore::python
