/* SavedModels and checkpoints. */
#include <sys/resource.h>

#include "graphs.h"

static const char* const kServe[] = {"serve"};

static TF_Session* load(const char* name, TF_Graph* graph, TF_Buffer* meta_graph) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_LoadSessionFromSavedModel(options, NULL, fixture(name), kServe, 1, graph,
                                                     meta_graph, status);
  TF_DeleteSessionOptions(options);
  return session;
}

/* Loads a model with a table and variables, and looks up a word that is in the table. */
static void load_run_and_delete(void) {
  TF_Graph* g = TF_NewGraph();
  TF_Session* session = load("tf2_tables/saved_model", g, NULL);
  CHECK_OK(status);
  TF_Tensor *words = TF_AllocateTensor(TF_STRING, (int64_t[]){1}, 1, sizeof(TF_TString)), *ids;
  TF_StringInit(TF_TensorData(words));
  TF_StringCopy(TF_TensorData(words), BYTES("green"));
  TF_Output input = named(g, "serving_default_words"), output = named(g, "StatefulPartitionedCall");
  TF_SessionRun(session, NULL, &input, &words, 1, &output, &ids, 1, NULL, 0, NULL, status);
  CHECK_OK(status);
  CHECK(TF_TensorType(ids) == TF_INT64 && *(int64_t*)TF_TensorData(ids) == 1);
  TF_StringDealloc(TF_TensorData(words));
  TF_DeleteTensor(words);
  TF_DeleteTensor(ids);
  end_session(session);
  TF_DeleteGraph(g);
}

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  usage.ru_maxrss /= 1024;
#endif
  return usage.ru_maxrss;
}

/* AddressSanitizer holds freed memory back, and looks for leaks itself. */
TEST(a_thousand_cycles_do_not_grow_memory) {
  const int cycles = ON_TFCORE ? 1000 : 1;
  for (int i = 0; i < cycles / 50; i++) load_run_and_delete();
  const long before = peak_kilobytes();
  for (int i = 0; i < cycles; i++) load_run_and_delete();
  const long growth = peak_kilobytes() - before;
  if (ON_TFCORE && !getenv("TFCORE_SANITIZED") && growth > 256) FAIL("it grew by %ld kB", growth);
}

TEST(failures) {
  TF_Graph* g = TF_NewGraph();
  TF_SessionOptions* options = TF_NewSessionOptions();
  CHECK(!TF_LoadSessionFromSavedModel(options, NULL, fixture("tf1_model/saved_model"),
                                      (const char*[]){"other"}, 1, g, NULL, status));
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_Buffer* meta_graph = TF_NewBuffer();
  TF_Session* session = load("tf1_model/saved_model", g, meta_graph);
  CHECK_OK(status);
  CHECK_HOLDS(meta_graph, "serving_default");
  CHECK(fetch(session, OP(g, "Neg", number(g, 1))) == -1);
  CHECK(!load("tf1_model/saved_model", g, NULL));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  end_session(session);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(g);
}

TEST(checkpoint) {
  CHECK(!TF_NewCheckpointReader("absent", status));
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_CheckpointReader* reader = TF_NewCheckpointReader(fixture("checkpoint_sharded/model"), status);
  CHECK_OK(status);
  CHECK(TF_CheckpointReaderSize(reader) > 1 && !TF_CheckpointReaderHasTensor(reader, "absent"));
  for (int i = 0; i < TF_CheckpointReaderSize(reader); i++) {
    const char* name = TF_CheckpointReaderGetVariable(reader, i);
    TF_Tensor* value = TF_CheckpointReaderGetTensor(reader, name, status);
    const int rank = TF_CheckpointReaderGetVariableNumDims(reader, name);
    int64_t dims[8];
    TF_CheckpointReaderGetVariableShape(reader, name, dims, rank, status);
    CHECK_OK(status);
    CHECK(TF_CheckpointReaderHasTensor(reader, name) && rank == TF_NumDims(value));
    CHECK(TF_CheckpointReaderGetVariableDataType(reader, name) == TF_TensorType(value));
    for (int axis = 0; axis < rank; axis++) CHECK(dims[axis] == TF_Dim(value, axis));
    TF_DeleteTensor(value);
  }
  CHECK(!TF_CheckpointReaderGetTensor(reader, "absent", status));
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_DeleteCheckpointReader(reader);
}

#if ON_TFCORE
#include "tfcore/c_api.h"

TEST(signatures) {
  TF_Graph* g = TF_NewGraph();
  TF_Buffer* meta_graph = TF_NewBuffer();
  end_session(load("tf2_tables/saved_model", g, meta_graph));
  TFCORE_SignatureList* lists[] = {
      TFCORE_ParseSignatures(meta_graph, status),
      TFCORE_ReadSignatures(fixture("tf2_tables/saved_model"), kServe, 1, status)};
  TF_DeleteBuffer(meta_graph);
  for (int i = 0; i < 2; i++) {
    const TFCORE_Signature* signature = TFCORE_SignatureListFind(lists[i], "serving_default");
    CHECK(TFCORE_SignatureListCount(lists[i]) == 1 &&
          TFCORE_SignatureListAt(lists[i], 0) == signature);
    CHECK(!TFCORE_SignatureListAt(lists[i], 1) && !TFCORE_SignatureListFind(lists[i], "absent"));
    CHECK(signature->num_inputs == 1 && signature->num_outputs == 3);
    const TFCORE_TensorInfo *words = signature->inputs[0], *lengths = signature->outputs[1];
    CHECK_TEXT(words->key, "words");
    CHECK(words->dtype == TF_STRING && words->num_dims == 1 && words->dims[0] == -1);
    CHECK_TEXT(lengths->key, "lengths");
    CHECK(TF_OperationOutputType((TF_Output){named(g, lengths->operation).oper, lengths->index}) ==
          lengths->dtype);
    TFCORE_DeleteSignatureList(lists[i]);
  }
  CHECK(!TFCORE_ReadSignatures("absent", kServe, 1, status));
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_DeleteGraph(g);
}
#endif
