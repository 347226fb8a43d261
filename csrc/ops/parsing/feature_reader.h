// Reading the features of serialized Examples and SequenceExamples, a batch at a time.
#pragma once

#include "core/tensor.h"

namespace tfcore {

// The values that one key has in a batch of records. A row is a record's Feature or, in a feature
// list, the Feature of one step.
class FeatureColumn {
 public:
  FeatureColumn(std::string_view key, DType dtype) : key_(key), dtype_(dtype) {}

  std::string_view key() const { return key_; }
  // Whether the record has the key. A Feature that is of no kind does not count.
  bool is_present(int64_t record) const { return is_present_[record] != 0; }
  // Record r has rows [record_splits[r], record_splits[r + 1]), and likewise a row has values.
  const std::vector<int64_t>& record_splits() const { return record_splits_; }
  const std::vector<int64_t>& row_splits() const { return row_splits_; }
  Tensor Values() const;

  // Adds the next record from its Feature or FeatureList, or null if it lacks the key.
  void AddRecord(const std::string_view* message, bool is_list);

 private:
  // Returns whether the Feature is of any kind.
  bool AddRow(std::string_view feature);
  void AddValues(std::string_view list);

  std::string_view key_;
  DType dtype_;
  std::vector<uint8_t> is_present_;
  std::vector<int64_t> record_splits_{0};
  std::vector<int64_t> row_splits_{0};
  std::string numbers_;                    // as a tensor stores them
  std::vector<std::string_view> strings_;  // parts of the records
};

// Fills the columns from the features (or context) of each record, or else from its feature lists.
// The columns borrow from the records.
void ReadFeatures(std::span<const TString> records, bool from_lists,
                  std::span<FeatureColumn> columns);

}  // namespace tfcore
