// A SavedModel's folder: its MetaGraphs, and what it takes to initialise one. Nothing here runs
// ops.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/ref.h"

namespace tfcore {

// Its views point into the SavedModel.
struct MetaGraph {
  struct Asset {
    std::string tensor;  // to feed with the path
    std::string path;
  };

  std::string_view bytes;  // the whole MetaGraphDef
  std::string_view graph_def;
  std::vector<std::string> tags;
  std::vector<Asset> assets;
  // To restore variables, feed the tensor with their prefix and run the op. Empty without a saver.
  std::string restore_prefix_tensor;
  std::string restore_op;
  std::string init_op;  // runs after that; empty if there is none
};

class SavedModel : public RefCounted {
 public:
  // Throws kNotFound if the path is no SavedModel, saying what it is if that is known, and
  // kDataLoss if it is damaged or names an asset outside its folder.
  explicit SavedModel(const std::string& directory);

  const std::string& directory() const { return directory_; }
  const std::vector<MetaGraph>& meta_graphs() const { return meta_graphs_; }
  // The one with exactly these tags. Throws kNotFound, listing the tags that there are.
  const MetaGraph& Find(const std::vector<std::string>& tags) const;

  // The checkpoint's prefix, whether or not there is one.
  std::string variables_prefix() const;
  bool has_variables() const;

 private:
  std::string directory_;
  std::string bytes_;
  std::vector<MetaGraph> meta_graphs_;
};

// Where the model's files are. That is the folder itself, unless a save on a filesystem without
// links has removed the old model and not finished copying the new one into its place.
std::string ModelFolder(const std::string& directory);

bool ContainsSavedModel(const std::string& directory);

}  // namespace tfcore
