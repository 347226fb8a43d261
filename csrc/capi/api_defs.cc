// TF_ApiDefMap: the names and texts that a generator of bindings gives to ops.
#include <algorithm>
#include <map>

#include "base/mutex.h"
#include "capi/internal.h"
#include "proto/text_format.h"
#include "tensorflow/c/c_api.h"

using namespace tfcore;
using namespace tfcore::capi;
using proto::Field;
using proto::Fields;
using proto::FindBytes;
using proto::Writer;

namespace {

enum ApiField : uint8_t {
  kName = 1,
  kVisibility = 2,
  kEndpoints = 3,
  kInputs = 4,
  kOutputs = 5,
  kAttrs = 6,
  kSummary = 7,
  kDescription = 8,
  kDescriptionPrefix = 9,
  kDescriptionSuffix = 10,
  kInputOrder = 11,
};

// An input, an output or an attribute.
struct Parameter {
  ApiField kind;
  std::string name, rename_to, description, default_value;
};

struct ApiDef {
  std::string name, summary, description;
  int64_t visibility = 1;
  std::vector<std::string> endpoints;  // serialized
  std::vector<std::string> input_order;
  std::vector<Parameter> parameters;
};

std::vector<std::string> Repeated(std::string_view message, uint32_t number) {
  std::vector<std::string> items;
  for (const Field& field : Fields(message)) {
    if (field.number == number) items.emplace_back(field.as_bytes());
  }
  return items;
}

void ReplaceIfGiven(std::string& text, std::string_view message, uint32_t number) {
  if (const std::string_view given = FindBytes(message, number); !given.empty()) text = given;
}

ApiDef FromOpDef(std::string_view op) {
  ApiDef api;
  ReplaceIfGiven(api.name, op, 1);
  ReplaceIfGiven(api.summary, op, 5);
  ReplaceIfGiven(api.description, op, 6);
  api.endpoints = {Writer().Bytes(kName, api.name).Take()};
  // An OpDef has these in its fields 2, 3 and 4.
  for (const ApiField kind : {kInputs, kOutputs, kAttrs}) {
    for (const std::string& item : Repeated(op, kind - 2)) {
      const std::string name(FindBytes(item, 1));
      Parameter& parameter = api.parameters.emplace_back(Parameter{kind, name, name});
      ReplaceIfGiven(parameter.description, item, kind == kAttrs ? 4 : 2);
      if (kind == kAttrs) ReplaceIfGiven(parameter.default_value, item, 3);
      if (kind == kInputs) api.input_order.push_back(name);
    }
  }
  return api;
}

void MergeParameter(ApiDef& api, ApiField kind, std::string_view change) {
  for (Parameter& parameter : api.parameters) {
    if (parameter.kind != kind || parameter.name != FindBytes(change, kName)) continue;
    ReplaceIfGiven(parameter.rename_to, change, 2);
    ReplaceIfGiven(parameter.description, change, kind == kAttrs ? 4 : 3);
    if (kind == kAttrs) ReplaceIfGiven(parameter.default_value, change, 3);
    return;
  }
  Fail(Code::kFailedPrecondition, "the ApiDef of ", api.name, " names '", FindBytes(change, kName),
       "', which the op lacks");
}

void Merge(ApiDef& api, std::string_view change) {
  if (const int64_t given = proto::FindInt(change, kVisibility)) api.visibility = given;
  if (auto given = Repeated(change, kEndpoints); !given.empty()) api.endpoints = std::move(given);
  for (const ApiField kind : {kInputs, kOutputs, kAttrs}) {
    for (const std::string& item : Repeated(change, kind)) MergeParameter(api, kind, item);
  }
  if (auto order = Repeated(change, kInputOrder); !order.empty()) {
    if (!std::is_permutation(order.begin(), order.end(), api.input_order.begin(),
                             api.input_order.end())) {
      Fail(Code::kFailedPrecondition, "the arg_order of ", api.name, " must have each of ",
           StrJoin(api.input_order), " once");
    }
    api.input_order = std::move(order);
  }
  ReplaceIfGiven(api.summary, change, kSummary);
  ReplaceIfGiven(api.description, change, kDescription);
  if (const auto prefix = FindBytes(change, kDescriptionPrefix); !prefix.empty()) {
    api.description = StrCat(prefix, '\n', api.description);
  }
  if (const auto suffix = FindBytes(change, kDescriptionSuffix); !suffix.empty()) {
    api.description += StrCat('\n', suffix);
  }
}

// Texts mention parameters in backquotes.
std::string WithNewNames(std::string text, const ApiDef& api) {
  for (const Parameter& parameter : api.parameters) {
    const std::string from = StrCat('`', parameter.name, '`'),
                      to = StrCat('`', parameter.rename_to, '`');
    for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

std::string Encode(const ApiDef& api) {
  Writer writer;
  writer.Bytes(kName, api.name).IntIfSet(kVisibility, api.visibility);
  for (const std::string& endpoint : api.endpoints) writer.Bytes(kEndpoints, endpoint);
  for (const Parameter& parameter : api.parameters) {
    Writer item;
    item.Bytes(kName, parameter.name).Bytes(2, parameter.rename_to);
    item.BytesIfSet(3, parameter.default_value);
    item.BytesIfSet(parameter.kind == kAttrs ? 4 : 3, WithNewNames(parameter.description, api));
    writer.Bytes(parameter.kind, item.bytes());
  }
  writer.BytesIfSet(kSummary, WithNewNames(api.summary, api));
  writer.BytesIfSet(kDescription, WithNewNames(api.description, api));
  for (const std::string& name : api.input_order) writer.Bytes(kInputOrder, name);
  return writer.Take();
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// ApiDef files write a long text as `field: <<END`, its lines, and a line that starts with END.
std::string QuoteLongTexts(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    const size_t colon = line.find(':');
    const size_t mark = colon == line.npos ? colon : line.find_first_not_of(' ', colon + 1);
    if (mark == line.npos || !line.substr(mark).starts_with("<<")) {
      out += StrCat(line, '\n');
      continue;
    }
    const std::string_view end = line.substr(mark + 2);
    out += StrCat(line.substr(0, colon), ": \"");
    std::string_view inner;
    for (bool is_first = true; !text.empty() && !(inner = TakeLine(text)).starts_with(end);) {
      if (!std::exchange(is_first, false)) out += "\\n";
      for (const char c : inner) out += c == '"' || c == '\\' ? StrCat('\\', c) : StrCat(c);
    }
    out += StrCat('"', inner.starts_with(end) ? inner.substr(end.size()) : "", '\n');
  }
  return out;
}

}  // namespace

struct TF_ApiDefMap {
  Mutex mutex;
  std::map<std::string, ApiDef, std::less<>> ops;
  bool was_read = false;
};

TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list, TF_Status* status) {
  return GuardOrNull(status, [&] {
    RequireMessage("OpList", BytesOf(op_list));
    decltype(TF_ApiDefMap::ops) ops;
    for (const std::string& op : Repeated(BytesOf(op_list), 1)) {
      ops[std::string(FindBytes(op, kName))] = FromOpDef(op);
    }
    return new TF_ApiDefMap{.ops = std::move(ops)};
  });
}

void TF_DeleteApiDefMap(TF_ApiDefMap* map) { delete map; }

void TF_ApiDefMapPut(TF_ApiDefMap* map, const char* text, size_t text_len, TF_Status* status) {
  Guard(status, [&] {
    const Lock lock(Deref(map).mutex);
    if (map->was_read) {
      Fail(Code::kFailedPrecondition, "TF_ApiDefMapPut cannot be called after TF_ApiDefMapGet");
    }
    std::string changes;
    try {
      changes =
          proto::TextToWire(proto::GetMessage("ApiDefs"), QuoteLongTexts(BytesOf(text, text_len)));
    } catch (const Error& error) {
      Fail(Code::kInvalidArgument, "the text is not ApiDefs: ", error.message());
    }
    for (const std::string& change : Repeated(changes, 1)) {
      const auto found = map->ops.find(FindBytes(change, kName));
      if (found != map->ops.end()) Merge(found->second, change);
    }
  });
}

TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* map, const char* op_type, size_t op_type_len,
                           TF_Status* status) {
  return GuardOrNull(status, [&] {
    const Lock lock(Deref(map).mutex);
    map->was_read = true;
    const auto found = map->ops.find(BytesOf(op_type, op_type_len));
    return found == map->ops.end() ? nullptr : NewBuffer(Encode(found->second));
  });
}
