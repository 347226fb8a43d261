// Loading a SavedModel into a session, through its saver and its init op. This works for files of
// TensorFlow 1 and 2 alike. The part of the graph that saves is never run.
#pragma once

#include "formats/saved_model.h"
#include "runtime/session.h"
#include "runtime/support.h"

namespace tfcore {

// Imports the MetaGraph's graph into `graph`, and returns an initialised session on it.
Ref<Session> LoadSavedModel(const SavedModel& model, const MetaGraph& meta, Ref<Graph> graph);

// Restores the variables and runs the init op. The session's graph holds the MetaGraph's, imported
// with `prefix` (see ImportOptions). Throws kNotFound, listing them all, if that needs ops we lack.
void InitializeSession(Session& session, const SavedModel& model, const MetaGraph& meta,
                       std::string_view prefix = "");

// Adds what InitializeSession needs. The caller holds the graph's mutex.
void AddInitialization(Requirements& requirements, Graph& graph, const SavedModel& model,
                       const MetaGraph& meta, std::string_view prefix = "");

// Whether the node makes a resource variable or a V1 reference variable.
bool IsVariableNode(const Node& node);

}  // namespace tfcore
