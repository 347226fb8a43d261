#include "base/platform/sibling_library.h"

#include <dlfcn.h>

namespace tfcore::platform {

void* LoadSiblingSymbol(const char* file_name, const char* symbol, std::string& failure) {
  static const char anchor = 0;
  Dl_info info{};
  std::string folder = dladdr(&anchor, &info) ? info.dli_fname : "";
  folder.erase(folder.rfind('/') + 1);
#ifdef __GLIBC__
  // The working directory may have changed since a relative path was resolved.
  if (!folder.starts_with('/')) folder = "$ORIGIN/";
#endif
  void* library = dlopen((folder + file_name).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = library ? dlsym(library, symbol) : nullptr;
  if (!address) {
    const char* reason = dlerror();
    failure = reason ? reason : "no reason given";
  }
  return address;
}

}  // namespace tfcore::platform
