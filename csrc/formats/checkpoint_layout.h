// What the implementations of the two checkpoint formats share.
#pragma once

#include "formats/checkpoint.h"

namespace tfcore {

Ref<CheckpointReader> OpenBundle(const std::string& prefix);
Ref<CheckpointReader> OpenV1Checkpoint(const std::string& pattern,
                                       const std::vector<std::string>& files);

// Rethrows the Error being handled, with the name of the file that was being read.
[[noreturn]] void FailDamaged(const std::string& path, const Error& error);

// A VersionDef for the files that we write, and the check of one that we read.
std::string CheckpointVersion();
void CheckCheckpointVersion(std::string_view version_def);

// Lists a tensor, or more slices of one. Throws kInvalidArgument if that contradicts what is there.
void AddEntry(CheckpointReader::Entries& entries, std::string_view name,
              const CheckpointReader::Entry& entry);
// Throws kInvalidArgument unless the slices fit the shape and are disjoint.
void CheckSlices(std::string_view name, const CheckpointReader::Entry& entry);
// The entry of a tensor about to be saved. Throws if it cannot be.
CheckpointReader::Entry EntryFor(const TensorToSave& tensor);

}  // namespace tfcore
