// Marking the nodes of a loaded model that could touch files: see core/file_access.h.
#pragma once

#include "graph/defs.h"

namespace tfcore {

// `places` are the model's folder, which may be empty, and then the paths that the caller allows.
// Marks that the file came with are replaced.
void Confine(GraphDef& graph, const std::vector<std::string>& places);

// For what is shown to users or saved, in which the marks have no place.
GraphDef WithoutConfinement(GraphDef graph);
NodeDef WithoutConfinement(NodeDef node);
std::string FunctionWithoutConfinement(std::string function_def);

}  // namespace tfcore
