#include "ops/parsing/feature_reader.h"

#include <algorithm>

#include "ops/common/text.h"
#include "proto/wire.h"

namespace tfcore {
namespace {

// Features, FeatureLists, FeatureList and the three lists of values each have this one field.
constexpr uint32_t kItemsField = 1;
constexpr uint32_t kFeaturesField = 1;  // of an Example, and a SequenceExample's context
constexpr uint32_t kFeatureListsField = 2;
// By the number of a Feature's field.
constexpr DType kFeatureKinds[] = {DType::kInvalid, DType::kString, DType::kFloat32, DType::kInt64};

}  // namespace

Tensor FeatureColumn::Values() const {
  if (dtype_ == DType::kString) return StringVector(strings_);
  Tensor values(dtype_, {row_splits_.back()});
  numbers_.copy(values.data<char>(), numbers_.size());
  return values;
}

void FeatureColumn::AddValues(std::string_view list) {
  for (const proto::Field& field : proto::Fields(list)) {
    if (field.number != kItemsField) continue;
    if (dtype_ == DType::kString) {
      strings_.push_back(field.as_bytes());
    } else if (dtype_ == DType::kFloat32) {
      numbers_ += field.as_packed(proto::WireType::kFixed32);
    } else {
      for (std::string_view rest = field.as_packed(proto::WireType::kVarint); !rest.empty();) {
        proto::AppendFixed(numbers_, proto::TakeVarint(rest));
      }
    }
  }
}

bool FeatureColumn::AddRow(std::string_view feature) {
  bool has_kind = false;
  for (const proto::Field& field : proto::Fields(feature)) {
    if (field.number >= std::size(kFeatureKinds)) continue;
    const DType kind = kFeatureKinds[field.number];
    TFC_REQUIRE(kind == dtype_, "feature '", key_, "' holds ", kind, " values, not ", dtype_);
    AddValues(field.as_bytes());
    has_kind = true;
  }
  row_splits_.push_back(std::ssize(strings_) +
                        static_cast<int64_t>(numbers_.size() / SizeOf(dtype_)));
  return has_kind;
}

void FeatureColumn::AddRecord(const std::string_view* message, bool is_list) {
  const std::string_view bytes = message ? *message : std::string_view();
  if (is_list) {
    for (const proto::Field& step : proto::Fields(bytes)) {
      if (step.number == kItemsField) AddRow(step.as_bytes());
    }
  }
  is_present_.push_back(is_list ? message != nullptr : AddRow(bytes));
  record_splits_.push_back(std::ssize(row_splits_) - 1);
}

namespace {

// Finds, in one record after another, the messages that the columns' keys map to.
class KeyFinder {
 public:
  explicit KeyFinder(std::span<FeatureColumn> columns) {
    for (FeatureColumn& column : columns) slots_.push_back({&column});
    std::sort(slots_.begin(), slots_.end(),
              [](const Slot& a, const Slot& b) { return a.column->key() < b.column->key(); });
  }

  void Read(std::string_view record, bool from_lists) {
    // Records may be concatenated, which merges their maps. The last entry for a key wins.
    for (const proto::Field& map : proto::Fields(record)) {
      if (map.number != (from_lists ? kFeatureListsField : kFeaturesField)) continue;
      for (const proto::Field& entry : proto::Fields(map.as_bytes())) {
        if (entry.number == kItemsField) Note(proto::MapEntry(entry));
      }
    }
    for (Slot& slot : slots_) {
      slot.column->AddRecord(std::exchange(slot.is_found, false) ? &slot.message : nullptr,
                             from_lists);
    }
  }

 private:
  struct Slot {
    FeatureColumn* column;
    std::string_view message;
    bool is_found = false;
  };

  void Note(const proto::MapEntry& entry) {
    auto slot = std::partition_point(slots_.begin(), slots_.end(),
                                     [&](const Slot& s) { return s.column->key() < entry.key; });
    for (; slot != slots_.end() && slot->column->key() == entry.key; ++slot) {
      slot->message = entry.value;
      slot->is_found = true;
    }
  }

  std::vector<Slot> slots_;  // in order of key
};

}  // namespace

void ReadFeatures(std::span<const TString> records, bool from_lists,
                  std::span<FeatureColumn> columns) {
  KeyFinder finder(columns);
  for (size_t i = 0; i < records.size(); ++i) {
    try {
      finder.Read(records[i], from_lists);
    } catch (const Error& error) {
      Fail(Code::kInvalidArgument, "cannot parse example ", i, ": ", error.message());
    }
  }
}

}  // namespace tfcore
