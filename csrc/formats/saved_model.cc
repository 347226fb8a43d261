#include "formats/saved_model.h"

#include <algorithm>

#include "base/error.h"
#include "formats/message_file.h"
#include "formats/mixups.h"
#include "fs/files.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

using proto::Field;
using proto::Fields;
using proto::FindBytes;

constexpr uint32_t kMetaGraphs = 2;
enum MetaGraphField : uint8_t {
  kInfo = 1,
  kGraph = 2,
  kSaver = 3,
  kCollections = 4,
  kSignatures = 5,
  kAssets = 6,
};
constexpr uint32_t kTags = 4;
enum SaverField : uint8_t { kPrefixTensor = 1, kRestoreOp = 3 };
enum CollectionField : uint8_t { kNodeList = 1, kAnyList = 5 };
constexpr uint32_t kListItems = 1;
constexpr uint32_t kAnyValue = 2;
constexpr uint32_t kSignatureOutputs = 2;
constexpr uint32_t kTensorName = 1;
enum AssetField : uint8_t { kAssetTensor = 1, kAssetFile = 2 };

std::vector<std::string_view> FindAll(std::string_view message, uint32_t number) {
  std::vector<std::string_view> values;
  for (const Field& field : Fields(message)) {
    if (field.number == number) values.push_back(field.as_bytes());
  }
  return values;
}

std::string_view FindInMap(std::string_view message, uint32_t number, std::string_view key) {
  std::string_view value;
  for (const Field& field : Fields(message)) {
    if (field.number != number) continue;
    const proto::MapEntry entry(field);
    if (entry.key == key) value = entry.value;
  }
  return value;
}

std::vector<std::string_view> Collection(std::string_view meta_graph, std::string_view name,
                                         CollectionField kind) {
  return FindAll(FindBytes(FindInMap(meta_graph, kCollections, name), kind), kListItems);
}

// Three generations of exporters name it in three ways.
std::string_view FindInitOp(std::string_view meta_graph) {
  constexpr std::string_view kKey = "__saved_model_init_op";
  const std::string_view signature = FindInMap(meta_graph, kSignatures, kKey);
  if (!signature.empty()) {
    return FindBytes(FindInMap(signature, kSignatureOutputs, kKey), kTensorName);
  }
  for (const char* name : {"saved_model_main_op", "legacy_init_op"}) {
    const std::vector<std::string_view> nodes = Collection(meta_graph, name, kNodeList);
    TFC_REQUIRE(nodes.size() <= 1, "its ", name, " is ", nodes.size(), " ops instead of one");
    if (!nodes.empty()) return nodes[0];
  }
  return "";
}

MetaGraph::Asset DecodeAsset(std::string_view bytes, const std::string& directory) {
  const std::string_view file = FindBytes(bytes, kAssetFile);
  const bool escapes = file.starts_with('/') || file.find('\0') != file.npos ||
                       StrCat("/", file, "/").find("/../") != file.npos;
  TFC_REQUIRE(!escapes, "the asset '", file, "' lies outside the model's folder");
  return {std::string(FindBytes(FindBytes(bytes, kAssetTensor), kTensorName)),
          fs::JoinPath(fs::JoinPath(directory, "assets"), file)};
}

MetaGraph DecodeMetaGraph(std::string_view bytes, const std::string& directory) {
  MetaGraph meta{.bytes = bytes, .graph_def = FindBytes(bytes, kGraph)};
  for (std::string_view tag : FindAll(FindBytes(bytes, kInfo), kTags)) meta.tags.emplace_back(tag);
  const std::string_view saver = FindBytes(bytes, kSaver);
  meta.restore_prefix_tensor = FindBytes(saver, kPrefixTensor);
  meta.restore_op = FindBytes(saver, kRestoreOp);
  meta.init_op = FindInitOp(bytes);
  std::vector<std::string_view> assets = FindAll(bytes, kAssets);
  if (assets.empty()) {
    for (std::string_view any : Collection(bytes, "saved_model_assets", kAnyList)) {
      assets.push_back(FindBytes(any, kAnyValue));
    }
  }
  for (std::string_view asset : assets) meta.assets.push_back(DecodeAsset(asset, directory));
  return meta;
}

// Empty if there is none.
std::string FindModelFile(const std::string& directory) {
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
    std::string path = fs::JoinPath(directory, name);
    if (fs::IsFile(path)) return path;
  }
  return "";
}

// A clause that follows the path.
std::string WhyNoModel(const std::string& path) {
  if (fs::IsDirectory(path)) {
    const std::string advice = IdentifyFolder(path);
    return advice.empty() ? "has no saved_model.pb or saved_model.pbtxt" : advice;
  }
  if (!fs::IsFile(path)) return "does not exist";
  if (std::string advice = IdentifyFile(path); !advice.empty()) return advice;
  if (fs::BaseNameOf(path).starts_with("saved_model.pb")) {
    return "is one file of a model. Use the folder that holds it";
  }
  return "is a file, and a SavedModel is a folder. Read a frozen graph with import_graph_def";
}

bool Includes(const std::vector<std::string>& tags, const std::vector<std::string>& wanted) {
  return std::all_of(wanted.begin(), wanted.end(), [&](const std::string& tag) {
    return std::find(tags.begin(), tags.end(), tag) != tags.end();
  });
}

}  // namespace

SavedModel::SavedModel(const std::string& directory) : directory_(ModelFolder(directory)) {
  const std::string path = FindModelFile(directory_);
  if (path.empty()) {
    Fail(Code::kNotFound, "there is no SavedModel at ", directory_, ": it ",
         WhyNoModel(directory_));
  }
  bytes_ = ReadMessageFile(path, "SavedModel");
  try {
    for (std::string_view bytes : FindAll(bytes_, kMetaGraphs)) {
      meta_graphs_.push_back(DecodeMetaGraph(bytes, directory_));
    }
    TFC_REQUIRE(!meta_graphs_.empty(), "it holds no MetaGraph. Is it a frozen graph, renamed?");
  } catch (const Error& error) {
    FailUnreadable(path, error.message());
  }
}

const MetaGraph& SavedModel::Find(const std::vector<std::string>& tags) const {
  std::vector<std::string> choices;
  for (const MetaGraph& meta : meta_graphs_) {
    if (Includes(meta.tags, tags) && Includes(tags, meta.tags)) return meta;
    choices.push_back(StrCat("[", StrJoin(meta.tags), "]"));
  }
  Fail(Code::kNotFound, directory_, " has no MetaGraph with the tags [", StrJoin(tags),
       "]. It has: ", StrJoin(choices));
}

std::string SavedModel::variables_prefix() const {
  return fs::JoinPath(directory_, "variables/variables");
}

bool SavedModel::has_variables() const { return fs::IsFile(variables_prefix() + ".index"); }

std::string ModelFolder(const std::string& directory) {
  if (!FindModelFile(directory).empty()) return directory;
  std::string pending = fs::JoinPath(directory, ".tfcore-pending");
  return FindModelFile(pending).empty() ? directory : pending;
}

bool ContainsSavedModel(const std::string& directory) {
  return !FindModelFile(ModelFolder(directory)).empty();
}

}  // namespace tfcore
