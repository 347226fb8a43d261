// TF_Session and TF_DeprecatedSession.
#include <cstdlib>
#include <memory>

#include "base/cancellation.h"
#include "base/logging.h"
#include "capi/graph/run_options.h"
#include "capi/graph/types.h"
#include "graph/confine.h"
#include "graph/import.h"
#include "graph/link.h"
#include "runtime/load_saved_model.h"
#include "runtime/partial_run.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace tfcore;
using namespace tfcore::capi;

// It runs a copy of the graph, which takes in new nodes before each run and never sees a change to
// an old one. The graph's mutex guards the members.
struct TF_Session {
  TF_Session(Ref<TF_Graph> source, const TF_SessionOptions* options);
  TF_Session(const TF_Session&) = delete;
  TF_Session& operator=(const TF_Session&) = delete;
  ~TF_Session();

  // Brings the copy up to date, and returns what runs it. Throws if the session is closed.
  Ref<Session> Extend();
  // Takes the graph's mutex itself. Runs that are under way keep what they need until they stop.
  void Close();

  const Ref<TF_Graph> graph;
  const std::string config;
  const Ref<Cancellation> cancellation = MakeRef<Cancellation>();
  Ref<Session> runtime;  // null once closed
  SessionLink link;
  std::map<std::string, Ref<PartialRun>> partial_runs;
  int64_t partial_runs_started = 0;
};

struct TF_DeprecatedSession : TF_Session {
  using TF_Session::TF_Session;
  bool has_graph = false;
};

namespace {

// For TF_Reset. Its mutex is taken before a graph's.
struct AllSessions {
  static AllSessions& Get() {
    static auto* all = new AllSessions;
    return *all;
  }

  Mutex mutex;
  std::set<TF_Session*> sessions;
};

const std::string& LocalConfig(const TF_SessionOptions* options) {
  static const auto* const kDefaults = new TF_SessionOptions;
  const auto& [target, config] = options ? *options : *kDefaults;
  if (target.empty()) return config;
  Fail(target.starts_with("grpc://") ? Code::kUnimplemented : Code::kNotFound,
       "cannot reach the target '", target,
       "': sessions run in this process, whose target is \"\"");
}

}  // namespace

TF_Session::TF_Session(Ref<TF_Graph> source, const TF_SessionOptions* options)
    : graph(std::move(source)), config(LocalConfig(options)) {
  TFC_REQUIRE(graph, "the graph is null");
  ApplyThreadCount(config);
  AllSessions& all = AllSessions::Get();
  const Lock all_lock(all.mutex), lock(graph->mutex);
  runtime = MakeRef<Session>(MakeRef<Graph>(graph->graph->library()), OptionsFromConfig(config));
  graph->sessions.push_back(&link);
  all.sessions.insert(this);
}

TF_Session::~TF_Session() {
  AllSessions& all = AllSessions::Get();
  const Lock all_lock(all.mutex), lock(graph->mutex);
  std::erase(graph->sessions, &link);
  all.sessions.erase(this);
}

Ref<Session> TF_Session::Extend() {
  if (!runtime) Fail(Code::kCancelled, "the session has been closed");
  if (!link.missed_change.empty()) Warn(std::exchange(link.missed_change, ""));
  const Graph& source = *graph->graph;
  if (link.known_nodes == source.nodes().size()) return runtime;
  Graph& copy = *runtime->graph();
  const Lock lock(copy.mutex());
  if (copy.library().get() != source.library().get()) {  // A function was removed from the source.
    for (EncodedFunction& function : source.library()->Export()) {
      if (!copy.library()->Has(function.name)) copy.library()->Add(std::move(function));
    }
  }
  copy.CopyNewNodes(source);
  link.known_nodes = source.nodes().size();
  return runtime;
}

void TF_Session::Close() {
  cancellation->Cancel();
  Ref<Session> dropped;
  std::map<std::string, Ref<PartialRun>> dropped_runs;
  const Lock lock(graph->mutex);
  dropped = std::move(runtime);
  dropped_runs.swap(partial_runs);
}

namespace {

// Tensors or operations as the caller gave them: by handle, or else by name.
struct Items {
  Items(const TF_Output* items, int size) : outputs(items), count(size) {}
  Items(const TF_Operation* const* items, int size) : opers(items), count(size) {}
  Items(const char** items, int size) : names(items), count(size) {}

  const TF_Output* outputs = nullptr;
  const TF_Operation* const* opers = nullptr;
  const char** names = nullptr;
  int count;
};

// What a call asks for, in terms of the session's copy of the graph.
class Request {
 public:
  Request(TF_Session* session, Items fed, Items fetched, Items targeted) {
    TFC_REQUIRE(session, "the session is null");
    const Lock lock(session->graph->mutex);
    runtime = session->Extend();
    source_ = session->graph.get();
    for (int i = 0; i < Count(fed); ++i) feeds.push_back(TensorAt(fed, i));
    for (int i = 0; i < Count(fetched); ++i) fetches.push_back(TensorAt(fetched, i));
    for (int i = 0; i < Count(targeted); ++i) {
      targets.push_back(
          targeted.opers ? &CopyOf(targeted.opers[i])
                         : &Named(ParseTensorName(Text(targeted.names[i])).node, Code::kNotFound));
    }
  }

  void RequireWork() const {
    TFC_REQUIRE(!fetches.empty() || !targets.empty(), "there is nothing to fetch or to run");
  }

  Ref<Session> runtime;
  std::vector<Output> feeds, fetches;
  std::vector<Node*> targets;

 private:
  static int Count(const Items& items) {
    CheckArray(items.outputs || items.opers || items.names ? &items : nullptr, items.count);
    return items.count;
  }

  Node& Named(std::string_view name, Code if_missing) const {
    Node* node = runtime->graph()->FindNode(name);
    if (!node) Fail(if_missing, "the session's graph has no operation named '", name, "'");
    return *node;
  }

  // As in TensorFlow, an operation of another graph stands for the one that has its name.
  Node& CopyOf(const TF_Operation* oper) const {
    TFC_REQUIRE(oper, "an operation is null: was it looked up by a name that the graph lacks?");
    return oper->graph == source_ ? *runtime->graph()->nodes()[oper->node->id]
                                  : Named(oper->node->name, Code::kInvalidArgument);
  }

  Output TensorAt(const Items& items, int i) const {
    const TensorName name = ParseTensorName(items.names ? Text(items.names[i]) : "");
    Node& node =
        items.names ? Named(name.node, Code::kInvalidArgument) : CopyOf(items.outputs[i].oper);
    const int index = items.names ? name.index : items.outputs[i].index;
    if (index < 0 || index >= std::ssize(node.output_types)) {
      Fail(Code::kOutOfRange, "operation '", node.name, "' has ", node.output_types.size(),
           " outputs, so it has no output ", index);
    }
    return {&node, index};
  }

  const TF_Graph* source_;
};

std::vector<Tensor> Borrow(TF_Tensor* const* tensors, int count) {
  std::vector<Tensor> values;
  for (const TF_Tensor* tensor : SpanOf(tensors, count)) values.push_back(BorrowTensor(tensor));
  return values;
}

// Writes what `run` gives to the caller's array, which on failure is all null.
void Deliver(TF_Tensor** outputs, int count, TF_Status* status,
             FunctionRef<std::vector<Tensor>()> run) {
  Guard(status, [&] {
    for (TF_Tensor*& output : SpanOf(outputs, count)) output = nullptr;
    std::vector<std::unique_ptr<TF_Tensor>> results;
    for (Tensor& value : run()) results.emplace_back(TensorForCaller(std::move(value)));
    for (auto& result : results) *outputs++ = result.release();
  });
}

std::vector<Tensor> Run(TF_Session* session, const TF_Buffer* run_options, Items feeds,
                        TF_Tensor* const* values, Items fetches, Items targets,
                        TF_Buffer* run_metadata) {
  const Request request(session, feeds, fetches, targets);
  request.RequireWork();
  const RunOptions options(run_options, session->config);
  TFC_REQUIRE(!run_metadata || !run_metadata->data, "the buffer for RunMetadata must be empty");
  RunEnvironment environment;
  environment.cancellation = session->cancellation.get();
  environment.deadline = options.deadline();
  std::vector<Tensor> results =
      request.runtime->MakeCallable(request.feeds, request.fetches, request.targets)
          ->Run(Borrow(values, feeds.count), &environment);
  if (run_metadata) {
    FillBuffer(run_metadata, options.Metadata({request.runtime->graph(), request.feeds,
                                               request.fetches, request.targets}));
  }
  return results;
}

void SetUpPartialRun(TF_Session* session, Items feeds, Items fetches, Items targets,
                     const char** handle) {
  Deref(handle) = nullptr;
  const Request request(session, feeds, fetches, targets);
  request.RequireWork();
  auto run = MakeRef<PartialRun>(request.runtime, request.feeds, request.fetches, request.targets);
  const Lock lock(session->graph->mutex);
  const std::string name = StrCat("partial run ", session->partial_runs_started++);
  session->partial_runs[name] = std::move(run);
  *handle = NewText(name);
}

std::vector<Tensor> ContinuePartialRun(TF_Session* session, const char* handle, Items feeds,
                                       TF_Tensor* const* values, Items fetches, Items targets) {
  const Request request(session, feeds, fetches, targets);  // The set-up's targets are what runs.
  const std::string name(Text(handle));
  Ref<PartialRun> run;
  {
    const Lock lock(session->graph->mutex);
    const auto found = session->partial_runs.find(name);
    TFC_REQUIRE(found != session->partial_runs.end(), "the handle '", name,
                "' is not that of a partial run which is under way");
    run = found->second;
  }
  RunEnvironment environment;
  environment.cancellation = session->cancellation.get();
  environment.deadline = RunOptions(nullptr, session->config).deadline();
  std::vector<Tensor> results;
  TF_Status outcome;
  Guard(&outcome, [&] {
    results =
        run->Continue(request.feeds, Borrow(values, feeds.count), request.fetches, &environment);
  });
  if (run->is_over()) {
    const Lock lock(session->graph->mutex);
    session->partial_runs.erase(name);
  }
  ThrowIfFailed(outcome);
  return results;
}

TF_Session* WithItsGraph(TF_DeprecatedSession* session) {
  const Lock lock(Deref(session).graph->mutex);
  if (!session->has_graph && session->runtime) {
    Fail(Code::kInvalidArgument, "the session has no graph yet: call TF_ExtendGraph first");
  }
  return session;
}

TF_Operation* QueueOperation(TF_Session* session, const char* stem, int id) {
  const std::string name = StrCat(stem, id);
  TF_Operation* oper = TF_GraphOperationByName(Deref(session).graph.get(), name.c_str());
  if (!oper) Fail(Code::kInternal, "the session's graph has no operation named '", name, "'");
  return oper;
}

}  // namespace

TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options, TF_Status* status) {
  return GuardOrNull(status, [&] { return new TF_Session(Ref<TF_Graph>::Share(graph), options); });
}

// The model is loaded into a graph of its own, so that a failure leaves the caller's empty.
TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* options,
                                         const TF_Buffer* run_options, const char* directory,
                                         const char* const* tags, int num_tags, TF_Graph* graph,
                                         TF_Buffer* meta_graph_def, TF_Status* status) {
  return GuardOrNull(status, [&] {
    const RunOptions checked(run_options, "");
    TFC_REQUIRE(!meta_graph_def || !meta_graph_def->data,
                "the buffer for the MetaGraphDef must be empty");
    std::vector<std::string> wanted;
    for (const char* tag : SpanOf(tags, num_tags)) wanted.emplace_back(&Deref(tag));
    auto session = std::make_unique<TF_Session>(Ref<TF_Graph>::Share(graph), options);

    const Lock lock(graph->mutex);
    TFC_REQUIRE(graph->graph->nodes().empty(), "a SavedModel must be loaded into an empty graph");
    const auto model = MakeRef<SavedModel>(&Deref(directory));
    const MetaGraph& meta = model->Find(wanted);
    auto loaded = MakeRef<Graph>();
    for (EncodedFunction& function : graph->graph->library()->Export()) {
      loaded->library()->Add(std::move(function));
    }
    GraphDef def = DecodeGraphDef(meta.graph_def);
    Confine(def, {model->directory()});
    RequireRealOps(def, *loaded->library());
    ImportGraphDef(*loaded, std::move(def));
    auto runtime =
        MakeRef<Session>(MakeRef<Graph>(loaded->library()), OptionsFromConfig(session->config));
    runtime->graph()->CopyNewNodes(*loaded);
    InitializeSession(*runtime, *model, meta);
    runtime->ForgetCallables();
    if (meta_graph_def) FillBuffer(meta_graph_def, meta.bytes);

    session->runtime = std::move(runtime);
    session->link.known_nodes = loaded->nodes().size();
    graph->graph = std::move(loaded);
    return session.release();
  });
}

void TF_CloseSession(TF_Session* session, TF_Status* status) {
  Guard(status, [&] { Deref(session).Close(); });
}

void TF_DeleteSession(TF_Session* session, TF_Status* status) {
  Guard(status, [&] { delete session; });
}

void TF_ExtendSession(TF_Session* session, TF_Status* status) {
  WithGraph(session ? session->graph.get() : nullptr, status, [&] { session->Extend(); });
}

void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options, const TF_Output* inputs,
                   TF_Tensor* const* input_values, int ninputs, const TF_Output* outputs,
                   TF_Tensor** output_values, int noutputs, const TF_Operation* const* targets,
                   int ntargets, TF_Buffer* run_metadata, TF_Status* status) {
  Deliver(output_values, noutputs, status, [&] {
    return Run(session, run_options, {inputs, ninputs}, input_values, {outputs, noutputs},
               {targets, ntargets}, run_metadata);
  });
}

void TF_SessionPRunSetup(TF_Session* session, const TF_Output* inputs, int ninputs,
                         const TF_Output* outputs, int noutputs, const TF_Operation* const* targets,
                         int ntargets, const char** handle, TF_Status* status) {
  Guard(status, [&] {
    SetUpPartialRun(session, {inputs, ninputs}, {outputs, noutputs}, {targets, ntargets}, handle);
  });
}

void TF_SessionPRun(TF_Session* session, const char* handle, const TF_Output* inputs,
                    TF_Tensor* const* input_values, int ninputs, const TF_Output* outputs,
                    TF_Tensor** output_values, int noutputs, const TF_Operation* const* targets,
                    int ntargets, TF_Status* status) {
  Deliver(output_values, noutputs, status, [&] {
    return ContinuePartialRun(session, handle, {inputs, ninputs}, input_values, {outputs, noutputs},
                              {targets, ntargets});
  });
}

void TF_DeletePRunHandle(const char* handle) { std::free(const_cast<char*>(handle)); }

TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status) {
  return GuardOrNull(status, [&] { return ListDevices(Deref(session).config); });
}

// TensorFlow closes the sessions too, whichever containers are named. Since a container belongs to
// one session, nothing can then reach the others either, and all of them are freed.
void TF_Reset(const TF_SessionOptions* options, const char** containers, int ncontainers,
              TF_Status* status) {
  Guard(status, [&] {
    LocalConfig(options);
    CheckArray(containers, ncontainers);
    AllSessions& all = AllSessions::Get();
    const Lock lock(all.mutex);
    for (TF_Session* session : all.sessions) session->Close();
  });
}

TF_DeprecatedSession* TF_NewDeprecatedSession(const TF_SessionOptions* options, TF_Status* status) {
  return GuardOrNull(status,
                     [&] { return new TF_DeprecatedSession(MakeRef<TF_Graph>(), options); });
}

void TF_CloseDeprecatedSession(TF_DeprecatedSession* session, TF_Status* status) {
  TF_CloseSession(session, status);
}

void TF_DeleteDeprecatedSession(TF_DeprecatedSession* session, TF_Status* status) {
  Guard(status, [&] { delete session; });
}

TF_DeviceList* TF_DeprecatedSessionListDevices(TF_DeprecatedSession* session, TF_Status* status) {
  return TF_SessionListDevices(session, status);
}

void TF_ExtendGraph(TF_DeprecatedSession* session, const void* proto, size_t proto_len,
                    TF_Status* status) {
  WithGraph(session ? session->graph.get() : nullptr, status, [&] {
    session->Extend();
    GraphDef def = ParseGraphDef(BytesOf(proto, proto_len));
    RequireRealOps(def, *session->graph->graph->library());
    ImportGraphDef(*session->graph->graph, std::move(def),
                   {.extends_graph = true, .is_strict = true});
    session->has_graph = true;
  });
}

void TF_Run(TF_DeprecatedSession* session, const TF_Buffer* run_options, const char** input_names,
            TF_Tensor** inputs, int ninputs, const char** output_names, TF_Tensor** outputs,
            int noutputs, const char** target_names, int ntargets, TF_Buffer* run_metadata,
            TF_Status* status) {
  Deliver(outputs, noutputs, status, [&] {
    return Run(WithItsGraph(session), run_options, {input_names, ninputs}, inputs,
               {output_names, noutputs}, {target_names, ntargets}, run_metadata);
  });
}

void TF_PRunSetup(TF_DeprecatedSession* session, const char** input_names, int ninputs,
                  const char** output_names, int noutputs, const char** target_names, int ntargets,
                  const char** handle, TF_Status* status) {
  Guard(status, [&] {
    SetUpPartialRun(WithItsGraph(session), {input_names, ninputs}, {output_names, noutputs},
                    {target_names, ntargets}, handle);
  });
}

void TF_PRun(TF_DeprecatedSession* session, const char* handle, const char** input_names,
             TF_Tensor** inputs, int ninputs, const char** output_names, TF_Tensor** outputs,
             int noutputs, const char** target_names, int ntargets, TF_Status* status) {
  Deliver(outputs, noutputs, status, [&] {
    return ContinuePartialRun(session, handle, {input_names, ninputs}, inputs,
                              {output_names, noutputs}, {target_names, ntargets});
  });
}

TF_Tensor* TF_DequeueNamedTensor(TF_Session* session, int id, TF_Status* status) {
  TF_Tensor* result = nullptr;
  Deliver(&result, 1, status, [&] {
    const TF_Output output{QueueOperation(session, "fifo_queue_dequeue_", id), 0};
    return Run(session, nullptr, {&output, 0}, nullptr, {&output, 1}, {&output, 0}, nullptr);
  });
  return result;
}

void TF_EnqueueNamedTensor(TF_Session* session, int id, TF_Tensor* tensor, TF_Status* status) {
  Guard(status, [&] {
    const TF_Operation* target = QueueOperation(session, "fifo_queue_enqueue_", id);
    const TF_Output input{QueueOperation(session, "arg_tensor_enqueue_", id), 0};
    Run(session, nullptr, {&input, 1}, &tensor, {&input, 0}, {&target, 1}, nullptr);
  });
}
