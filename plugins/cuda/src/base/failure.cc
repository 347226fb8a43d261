#include "base/failure.h"

#include <new>

namespace tfcore::gpu {

Text::Text(int64_t number) : value(std::to_string(number)) {}

Text::Text(const Dims& dims) : value("[") {
  for (size_t i = 0; i < dims.size(); ++i) value += (i > 0 ? "," : "") + std::to_string(dims[i]);
  value += ']';
}

std::string Join(std::initializer_list<Text> parts) {
  std::string text;
  for (const Text& part : parts) text += part.value;
  return text;
}

void Fail(TF_Code code, std::initializer_list<Text> parts) { throw Failure{code, Join(parts)}; }

void SetToCurrentFailure(TF_Status* status) {
  try {
    throw;
  } catch (const Failure& failure) {
    TF_SetStatus(status, failure.code, failure.message.c_str());
  } catch (const std::bad_alloc&) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "the host is out of memory");
  } catch (const std::exception& error) {
    TF_SetStatus(status, TF_INTERNAL, error.what());
  }
}

void Status::ThrowIfFailed() const {
  if (!ok()) Fail(TF_GetCode(status_), {TF_Message(status_)});
}

}  // namespace tfcore::gpu
