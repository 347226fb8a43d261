#pragma once

#include "graph/defs.h"

namespace tfcore {

// Functions by name. Safe to use from any thread; a function, once added, never changes.
class FunctionLibrary : public RefCounted {
 public:
  FunctionLibrary();

  // Adding the same function again does nothing; another under the same name throws.
  void Add(EncodedFunction function);
  bool Has(std::string_view name) const;
  // Null if absent. Throws if the function's bytes are damaged.
  const FunctionDef* Find(std::string_view name) const;
  const FunctionDef& Get(std::string_view name) const;  // throws kNotFound
  std::string Bytes(std::string_view name) const;       // the FunctionDef; empty if absent
  // In the order added.
  std::vector<EncodedFunction> Export() const;

 private:
  ~FunctionLibrary() override;
  struct State;
  State* state_;
};

}  // namespace tfcore
