#include "formats/mixups.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "formats/saved_model.h"
#include "fs/files.h"

namespace tfcore {
namespace {

constexpr const char* kKerasAdvice =
    "is a Keras model. Load it with Keras, and write a SavedModel with model.export(FOLDER)";
constexpr const char* kHdf5Advice =
    "is an HDF5 (.h5) file. Load it with Keras, and write a SavedModel with model.export(FOLDER)";
constexpr const char* kArchiveAdvice = "is an archive. Unpack it, and use what is inside";
constexpr const char* kWebPageAdvice = "is a web page. Download the raw file instead";
constexpr const char* kOnnxAdvice =
    "is an ONNX model. Use an ONNX runtime, or the SavedModel that it was converted from";
constexpr const char* kPyTorchAdvice = "is a PyTorch or safetensors file, not a TensorFlow one";

struct Magic {
  size_t offset;
  std::string_view bytes;
  const char* advice;
};
constexpr Magic kMagics[] = {
    {0, "version https://git-lfs",
     "is a Git LFS pointer, not the file itself. Run `git lfs pull` in its repository"},
    {0, "\x89HDF\r\n", kHdf5Advice},
    {4, "TFL3",
     "is a TensorFlow Lite (.tflite) model. Use LiteRT, or the SavedModel that it was converted "
     "from"},
    {0, "PK\3\4", kArchiveAdvice},
    {0, "\x1f\x8b\x08", kArchiveAdvice},
    {0, "BZh9", kArchiveAdvice},
    {1, "7zXZ", kArchiveAdvice},
    {0, "7z\xbc\xaf", kArchiveAdvice},
    {0, "\x28\xb5\x2f\xfd", kArchiveAdvice},
    {257, "ustar", kArchiveAdvice},
    {0, "<!DOCTYPE", kWebPageAdvice},
    {0, "<!doctype", kWebPageAdvice},
    {0, "<html", kWebPageAdvice},
};

// Formats that have no mark of their own, or that are zip files underneath.
constexpr std::pair<std::string_view, const char*> kExtensions[] = {
    {".keras", kKerasAdvice},
    {".h5", kHdf5Advice},
    {".onnx", kOnnxAdvice},
    {".pt", kPyTorchAdvice},
    {".pth", kPyTorchAdvice},
    {".safetensors", kPyTorchAdvice},
    {".npz", ""},
};

// How many of a folder's entries are looked into.
constexpr size_t kMaxEntries = 200;

bool IsNumber(const std::string& name) {
  return std::all_of(name.begin(), name.end(), [](char c) { return c >= '0' && c <= '9'; });
}

// Orders version numbers by value, and after other names.
bool IsOlder(const std::string& a, const std::string& b) {
  if (!IsNumber(a) || !IsNumber(b)) return IsNumber(b);
  return std::strtod(a.c_str(), nullptr) < std::strtod(b.c_str(), nullptr);
}

std::string IdentifyEntries(const std::string& path, const std::vector<std::string>& names) {
  std::string newest;
  for (const std::string& name : names) {
    if ((newest.empty() || IsOlder(newest, name)) && ContainsSavedModel(fs::JoinPath(path, name))) {
      newest = name;
    }
  }
  if (!newest.empty()) {
    return StrCat("is the parent of a model's folder. Use ", fs::JoinPath(path, newest));
  }
  for (const std::string& name : names) {
    const std::string file = fs::JoinPath(path, name);
    if (name == "model.json")
      return "is a TensorFlow.js model. Use the SavedModel that it came from";
    if (name == "checkpoint" || name.ends_with(".index")) {
      return "holds a checkpoint, which has weights but no signatures. Read it with "
             "train.load_checkpoint or compat.v1.train.import_meta_graph";
    }
    const std::string advice = fs::IsFile(file) ? IdentifyFile(file) : "";
    if (!advice.empty()) return StrCat("holds ", name, ", which ", advice);
  }
  return "";
}

}  // namespace

std::string IdentifyFile(const std::string& path) {
  std::string start(512, '\0');
  start.resize(fs::Open(path)->Read(0, start.size(), start.data()));
  const char* advice = "";
  for (const Magic& magic : kMagics) {
    if (magic.offset < start.size() && start.substr(magic.offset).starts_with(magic.bytes)) {
      advice = magic.advice;
    }
  }
  if (*advice != '\0' && advice != kArchiveAdvice) return advice;
  std::string name = fs::BaseNameOf(path);
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const auto& [extension, extension_advice] : kExtensions) {
    if (name.ends_with(extension)) return extension_advice;
  }
  return advice;
}

std::string IdentifyFolder(const std::string& path) {
  try {
    std::vector<std::string> names = fs::ListDirectory(path);
    if (names.size() > kMaxEntries) names.erase(names.begin(), names.end() - kMaxEntries);
    return IdentifyEntries(path, names);
  } catch (const Error&) {
    return "";  // an entry that cannot be read is not what the caller needs to hear about
  }
}

void FailUnreadable(const std::string& path, std::string_view cause) {
  const std::string advice = IdentifyFile(path);
  if (!advice.empty()) Fail(Code::kDataLoss, path, " ", advice);
  Fail(Code::kDataLoss, path, " is damaged: ", cause);
}

}  // namespace tfcore
