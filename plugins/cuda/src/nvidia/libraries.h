// NVIDIA's libraries are opened at run time, so that the plugin loads without them and can say
// which are missing.
#pragma once

#include "base/failure.h"

namespace tfcore::gpu {

struct Library {
  // Throws if the size is too large for the library's functions, which take an int.
  int Int(int64_t size) const;

  const char* name;
  const char* file;
  const char* requirement;  // for pip
  const char* folder;       // where pip puts it, below nvidia/
};

inline constexpr Library kCublas{"cuBLAS", "libcublas.so.13", "nvidia-cublas==13.*", "cu13"};
inline constexpr Library kCudnn{"cuDNN", "libcudnn.so.9", "nvidia-cudnn-cu13==9.*", "cudnn"};

// Each is a clause, or empty if all is well. The first opens no library that it finds a file of.
std::string WhyNotFound(const Library& library);
std::string WhyNotOpen(const Library& library);
// A sentence.
std::string HowToInstall(const Library& library);

// Throws if the library or the function is missing.
void* FindFunction(const Library& library, const char* name);

// A library's function, with the type that its header gives it. It is looked up once.
#define TFC_IMPORTED(library, function)                                           \
  ([] {                                                                           \
    static void* const address = ::tfcore::gpu::FindFunction(library, #function); \
    return reinterpret_cast<decltype(&function)>(address);                        \
  }())

}  // namespace tfcore::gpu
