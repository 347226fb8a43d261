// The handles that the graph and the eager halves of the C API share.
#pragma once

#include "capi/internal.h"
#include "graph/defs.h"
#include "tensorflow/c/c_api.h"

struct TF_Function {
  tfcore::EncodedFunction encoded;
};

struct TF_SessionOptions {
  std::string target;
  std::string config;  // a ConfigProto
};

struct TF_DeviceList {
  struct Entry {
    std::string name;
    std::string type;
    int64_t memory_bytes = 0;
    uint64_t incarnation = 0;
  };
  std::vector<Entry> devices;
};

namespace tfcore::capi {

// Throws kInvalidArgument unless the bytes are a FunctionDef.
TF_Function* NewFunction(std::string_view function_def);

// As many CPUs as the ConfigProto's `device_count` asks for, and then the accelerators.
TF_DeviceList* ListDevices(std::string_view config);

}  // namespace tfcore::capi
