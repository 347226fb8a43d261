// Bytes that cross the C interface.
#include <cstdlib>
#include <cstring>
#include <new>

#include "capi/internal.h"
#include "proto/schema.h"

namespace tfcore::capi {
namespace {

// As in protobuf, a field of another wire type than the schema's counts as an unknown one.
void CheckFields(const proto::TypeSchema& message, std::string_view bytes, int depth) {
  proto::CheckDepth(depth);
  for (const proto::Field& field : proto::Fields(bytes)) {
    const proto::Member* member = message.Find(field.number);
    if (member && member->type == proto::FieldType::kMessage &&
        field.type == proto::WireType::kBytes) {
      CheckFields(*member->target, field.payload, depth + 1);
    }
  }
}

}  // namespace

std::string_view BytesOf(const void* data, size_t size) {
  TFC_REQUIRE(data || size == 0, "the pointer to ", size, " bytes is null");
  return {data ? static_cast<const char*>(data) : "", size};
}

std::string_view BytesOf(const TF_Buffer* buffer) {
  const TF_Buffer& bytes = Deref(buffer);
  return BytesOf(bytes.data, bytes.length);
}

char* NewText(std::string_view text) {
  auto* copy = static_cast<char*>(std::malloc(text.size() + 1));
  if (!copy) throw std::bad_alloc();
  copy[text.copy(copy, text.size())] = '\0';
  return copy;
}

void FillBuffer(TF_Buffer* buffer, std::string_view bytes) {
  TFC_REQUIRE(!Deref(buffer).data, "the TF_Buffer to be filled must be empty");
  *buffer = {NewText(bytes), bytes.size(), [](void* data, size_t) { std::free(data); }};
}

TF_Buffer* NewBuffer(std::string_view bytes) {
  TF_Buffer buffer{};
  FillBuffer(&buffer, bytes);
  return new TF_Buffer(buffer);
}

void RequireMessage(std::string_view type, std::string_view bytes) {
  const proto::TypeSchema& message = proto::GetMessage(type);
  try {
    CheckFields(message, bytes, 0);
  } catch (const Error& error) {
    Fail(Code::kInvalidArgument, "the bytes are not a serialized ", type, ": ", error.message());
  }
}

}  // namespace tfcore::capi

using namespace tfcore::capi;

TF_Buffer* TF_NewBuffer() { return new TF_Buffer{}; }

TF_Buffer* TF_NewBufferFromString(const void* data, size_t length) {
  return GuardOrNull(nullptr, [&] { return NewBuffer(BytesOf(data, length)); });
}

void TF_DeleteBuffer(TF_Buffer* buffer) {
  if (buffer && buffer->data_deallocator) {
    buffer->data_deallocator(const_cast<void*>(buffer->data), buffer->length);
  }
  delete buffer;
}

TF_Buffer TF_GetBuffer(TF_Buffer* buffer) { return buffer ? *buffer : TF_Buffer{}; }
