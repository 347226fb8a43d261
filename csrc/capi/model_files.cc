// Reading a SavedModel's signatures and a checkpoint's tensors, without a graph.
#include <algorithm>
#include <deque>
#include <memory>

#include "capi/internal.h"
#include "core/codec.h"
#include "formats/checkpoint.h"
#include "formats/saved_model.h"
#include "graph/link.h"
#include "proto/wire.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tfcore/c_api.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TF_CheckpointReader {
  Ref<CheckpointReader> reader;
  std::vector<const char*> names;
};

struct TFCORE_SignatureList {
  std::vector<TFCORE_Signature> signatures;
  // What they point at.
  std::deque<std::string> texts;
  std::deque<Shape> shapes;
  std::deque<TFCORE_TensorInfo> tensors;
  std::deque<std::vector<const TFCORE_TensorInfo*>> arrays;
};

namespace {

enum TensorInfoField : uint8_t { kName = 1, kDType = 2, kShape = 3, kSparse = 4, kComposite = 5 };

std::map<std::string_view, std::string_view> SortedMap(std::string_view message, uint32_t number) {
  std::map<std::string_view, std::string_view> entries;
  for (const proto::Field& field : proto::Fields(message)) {
    if (field.number == number) entries[proto::MapEntry(field).key] = proto::MapEntry(field).value;
  }
  return entries;
}

class SignatureReader {
 public:
  TFCORE_SignatureList* Read(std::string_view meta_graph) {
    for (const auto& [name, signature] : SortedMap(meta_graph, 5)) {
      if (name.starts_with("__saved_model_")) continue;  // the ops that initialise and train it
      const auto &inputs = ReadTensors(signature, 1), &outputs = ReadTensors(signature, 2);
      list_->signatures.push_back(
          {Keep(name), Keep(proto::FindBytes(signature, 3)), static_cast<int>(inputs.size()),
           static_cast<int>(outputs.size()), inputs.data(), outputs.data()});
    }
    return list_.release();
  }

 private:
  const char* Keep(std::string_view text) { return list_->texts.emplace_back(text).c_str(); }

  const std::vector<const TFCORE_TensorInfo*>& ReadTensors(std::string_view signature,
                                                           uint32_t number) {
    list_->arrays.emplace_back();
    for (const auto& [key, info] : SortedMap(signature, number)) ReadTensor(key, info, 0);
    return list_->arrays.back();
  }

  void ReadTensor(std::string_view key, std::string_view info, int depth) {
    proto::CheckDepth(depth);
    const DType dtype = DTypeFromNumber(proto::FindInt(info, kDType));
    const Shape shape = DecodeShape(proto::FindBytes(info, kShape));
    const std::string_view sparse = proto::FindBytes(info, kSparse);
    const std::string_view composite = proto::FindBytes(info, kComposite);
    if (!sparse.empty()) {
      Add(StrCat(key, "/dense_shape"), proto::FindBytes(sparse, 3), DType::kInt64, {shape.rank()});
      Add(StrCat(key, "/indices"), proto::FindBytes(sparse, 2), DType::kInt64,
          {kUnknownDim, shape.rank()});
      Add(StrCat(key, "/values"), proto::FindBytes(sparse, 1), dtype, {kUnknownDim});
    } else if (!composite.empty()) {
      int position = 0;
      for (const proto::Field& field : proto::Fields(composite)) {
        if (field.number == 2)
          ReadTensor(StrCat(key, '/', position++), field.as_bytes(), depth + 1);
      }
    } else {
      Add(key, proto::FindBytes(info, kName), dtype, shape);
    }
  }

  void Add(std::string_view key, std::string_view tensor, DType dtype, const Shape& shape) {
    const TensorName name = ParseTensorName(tensor);
    list_->tensors.push_back({Keep(key), Keep(name.node), name.index, ToC(dtype), shape.rank(),
                              list_->shapes.emplace_back(shape).begin()});
    list_->arrays.back().push_back(&list_->tensors.back());
  }

  std::unique_ptr<TFCORE_SignatureList> list_ = std::make_unique<TFCORE_SignatureList>();
};

const CheckpointReader::Entry& EntryOf(TF_CheckpointReader* reader, const char* name) {
  return Deref(reader).reader->Get(Text(name));
}

}  // namespace

TFCORE_SignatureList* TFCORE_ReadSignatures(const char* directory, const char* const* tags,
                                            int num_tags, TF_Status* status) {
  return GuardOrNull(status, [&] {
    std::vector<std::string> wanted;
    for (const char* tag : SpanOf(tags, num_tags)) wanted.emplace_back(&Deref(tag));
    return SignatureReader().Read(MakeRef<SavedModel>(&Deref(directory))->Find(wanted).bytes);
  });
}

TFCORE_SignatureList* TFCORE_ParseSignatures(const TF_Buffer* meta_graph_def, TF_Status* status) {
  return GuardOrNull(status, [&] {
    RequireMessage("MetaGraphDef", BytesOf(meta_graph_def));
    return SignatureReader().Read(BytesOf(meta_graph_def));
  });
}

void TFCORE_DeleteSignatureList(TFCORE_SignatureList* list) { delete list; }

int TFCORE_SignatureListCount(const TFCORE_SignatureList* list) {
  return list ? static_cast<int>(list->signatures.size()) : 0;
}

const TFCORE_Signature* TFCORE_SignatureListAt(const TFCORE_SignatureList* list, int index) {
  return index >= 0 && index < TFCORE_SignatureListCount(list) ? &list->signatures[index] : nullptr;
}

const TFCORE_Signature* TFCORE_SignatureListFind(const TFCORE_SignatureList* list,
                                                 const char* name) {
  for (int i = 0; i < TFCORE_SignatureListCount(list); ++i) {
    if (list->signatures[i].name == Text(name)) return &list->signatures[i];
  }
  return nullptr;
}

TF_CheckpointReader* TF_NewCheckpointReader(const char* prefix, TF_Status* status) {
  return GuardOrNull(status, [&] {
    TF_CheckpointReader reader{CheckpointReader::Open(&Deref(prefix))};
    for (const auto& [name, entry] : reader.reader->entries()) reader.names.push_back(name.c_str());
    return new TF_CheckpointReader(std::move(reader));
  });
}

void TF_DeleteCheckpointReader(TF_CheckpointReader* reader) { delete reader; }

int TF_CheckpointReaderSize(TF_CheckpointReader* reader) {
  return reader ? static_cast<int>(reader->names.size()) : 0;
}

const char* TF_CheckpointReaderGetVariable(TF_CheckpointReader* reader, int index) {
  return index >= 0 && index < TF_CheckpointReaderSize(reader) ? reader->names[index] : nullptr;
}

int TF_CheckpointReaderHasTensor(TF_CheckpointReader* reader, const char* name) {
  return reader && reader->reader->entries().contains(Text(name));
}

TF_DataType TF_CheckpointReaderGetVariableDataType(TF_CheckpointReader* reader, const char* name) {
  return GuardOr(nullptr, TF_DataType{}, [&] { return ToC(EntryOf(reader, name).dtype); });
}

int TF_CheckpointReaderGetVariableNumDims(TF_CheckpointReader* reader, const char* name) {
  return GuardOr(nullptr, -1, [&] { return EntryOf(reader, name).shape.rank(); });
}

void TF_CheckpointReaderGetVariableShape(TF_CheckpointReader* reader, const char* name,
                                         int64_t* dims, int num_dims, TF_Status* status) {
  Guard(status, [&] {
    const Shape& shape = EntryOf(reader, name).shape;
    TFC_REQUIRE(num_dims == shape.rank(), "num_dims is ", num_dims, ", but '", name, "' has shape ",
                shape);
    std::copy(shape.begin(), shape.end(), SpanOf(dims, num_dims).begin());
  });
}

TF_Tensor* TF_CheckpointReaderGetTensor(TF_CheckpointReader* reader, const char* name,
                                        TF_Status* status) {
  return GuardOrNull(status,
                     [&] { return TensorForCaller(Deref(reader).reader->Read(Text(name))); });
}
