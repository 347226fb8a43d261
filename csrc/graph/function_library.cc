#include "graph/function_library.h"

#include <deque>
#include <map>

#include "base/mutex.h"
#include "graph/confine.h"

namespace tfcore {

struct FunctionLibrary::State {
  struct Entry {
    EncodedFunction encoded;
    std::optional<FunctionDef> decoded;
  };

  Mutex mutex;
  std::deque<Entry> entries;
  std::map<std::string_view, Entry*> by_name;
};

FunctionLibrary::FunctionLibrary() : state_(new State) {}

FunctionLibrary::~FunctionLibrary() { delete state_; }

namespace {

// Protobuf maps have no fixed order, so equal functions may differ in their bytes. Two copies of a
// model may share a function too, whose nodes then have the first one's folder.
bool SameFunction(const std::string& a, const std::string& b) {
  if (a == b) return true;
  const FunctionDef x = DecodeFunctionDef(FunctionWithoutConfinement(a));
  const FunctionDef y = DecodeFunctionDef(FunctionWithoutConfinement(b));
  using Results = std::map<std::string, std::string>;
  if (x.nodes.size() != y.nodes.size() ||
      Results(x.results.begin(), x.results.end()) != Results(y.results.begin(), y.results.end())) {
    return false;
  }
  for (size_t i = 0; i < x.nodes.size(); ++i) {
    const NodeDef &m = x.nodes[i], &n = y.nodes[i];
    if (m.name != n.name || m.op != n.op || m.inputs != n.inputs || m.attrs != n.attrs)
      return false;
  }
  return true;
}

}  // namespace

void FunctionLibrary::Add(EncodedFunction function) {
  Lock lock(state_->mutex);
  if (const auto known = state_->by_name.find(function.name); known != state_->by_name.end()) {
    TFC_REQUIRE(SameFunction(known->second->encoded.bytes, function.bytes),
                "the graph already has a different function named '", function.name, "'");
    return;
  }
  State::Entry& entry = state_->entries.emplace_back(State::Entry{std::move(function)});
  state_->by_name[entry.encoded.name] = &entry;
}

bool FunctionLibrary::Has(std::string_view name) const {
  Lock lock(state_->mutex);
  return state_->by_name.contains(name);
}

const FunctionDef* FunctionLibrary::Find(std::string_view name) const {
  Lock lock(state_->mutex);
  const auto found = state_->by_name.find(name);
  if (found == state_->by_name.end()) return nullptr;
  State::Entry& entry = *found->second;
  if (!entry.decoded) entry.decoded = DecodeFunctionDef(entry.encoded.bytes);
  return &*entry.decoded;
}

const FunctionDef& FunctionLibrary::Get(std::string_view name) const {
  const FunctionDef* function = Find(name);
  if (!function) Fail(Code::kNotFound, "the graph's library has no function named '", name, "'");
  return *function;
}

std::string FunctionLibrary::Bytes(std::string_view name) const {
  Lock lock(state_->mutex);
  const auto found = state_->by_name.find(name);
  return found == state_->by_name.end() ? "" : found->second->encoded.bytes;
}

std::vector<EncodedFunction> FunctionLibrary::Export() const {
  Lock lock(state_->mutex);
  std::vector<EncodedFunction> functions;
  functions.reserve(state_->entries.size());
  for (const State::Entry& entry : state_->entries) functions.push_back(entry.encoded);
  return functions;
}

}  // namespace tfcore
