// The structs that the runtime lends a plugin to fill in.
#pragma once

#include <cstring>

#include "capi/internal.h"

namespace tfcore::capi {

// A zeroed struct that starts with its `struct_size`, and room for a newer plugin's longer one.
template <typename T>
struct PluginStruct {
  explicit PluginStruct(size_t known_size) { value.struct_size = known_size; }

  // Forgets the members past the size that the plugin declares, which its version does not have.
  void Accept(const char* type_name) {
    const size_t size = value.struct_size;
    if (size < sizeof(size_t) + sizeof(void*)) {
      Fail(Code::kFailedPrecondition, "it sets the struct_size of ", type_name, " to ", size,
           ", which no version of that struct has");
    }
    if (size < sizeof(T)) std::memset(reinterpret_cast<char*>(&value) + size, 0, sizeof(T) - size);
  }

  T* operator->() { return &value; }
  const T* operator->() const { return &value; }

  T value{};
  char room[512] = {};
};

template <typename Member>
void RequireMember(Member member, const char* name) {
  if (!member) Fail(Code::kFailedPrecondition, "it leaves ", name, " unset");
}

// The version fields start as the runtime's. A plugin that writes its own there must agree.
template <typename Params>
void RequireMajorVersion(const Params& params, int major, const char* interface) {
  if (params.major_version == major) return;
  Fail(Code::kFailedPrecondition, "it is for version ", params.major_version, '.',
       params.minor_version, " of the ", interface, " interface, and tfcore has version ", major,
       ".x");
}

// Calls a plugin's function with a status as the last argument, and throws if that is an error.
template <typename Function, typename... Args>
void CallPlugin(Function function, Args... args) {
  TF_Status status;
  function(args..., &status);
  ThrowIfFailed(status);
}

}  // namespace tfcore::capi
