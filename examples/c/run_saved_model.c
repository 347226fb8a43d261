/* Runs a SavedModel that takes one float matrix, on the rows of a CSV file.
 *
 *     cc examples/c/run_saved_model.c $(tfcore config --cflags --libs) -o run_saved_model
 *     ./run_saved_model examples/digits/saved_model examples/digits/images.csv
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tensorflow/c/c_api.h"
#include "tfcore/c_api.h"

static void require(int condition, const char* problem) {
  if (condition) return;
  fprintf(stderr, "run_saved_model: %s\n", problem);
  exit(1);
}

static void require_ok(const TF_Status* status) {
  require(TF_GetCode(status) == TF_OK, TF_Message(status));
}

static void free_values(void* values, size_t size, void* unused) {
  (void)size, (void)unused;
  free(values);
}

static TF_Tensor* read_rows(const char* path, int64_t columns) {
  FILE* file = fopen(path, "r");
  require(file != NULL, "cannot open the CSV file");
  float *values = NULL, value;
  size_t count = 0, capacity = 0;
  while (fscanf(file, "%f ,", &value) == 1) {
    if (count == capacity) values = realloc(values, (capacity = 2 * count + 64) * sizeof(float));
    require(values != NULL, "out of memory");
    values[count++] = value;
  }
  require(feof(file) && count > 0 && count % columns == 0,
          "the CSV file must hold only numbers, in rows as long as the model's input");
  fclose(file);
  const int64_t dims[] = {(int64_t)count / columns, columns};
  return TF_NewTensor(TF_FLOAT, dims, 2, values, count * sizeof(float), free_values, NULL);
}

static TF_Output find(TF_Graph* graph, const TFCORE_TensorInfo* info) {
  return (TF_Output){TF_GraphOperationByName(graph, info->operation), info->index};
}

static void print(const char* key, const TF_Tensor* tensor) {
  const void* data = TF_TensorData(tensor);
  printf("%s:", key);
  for (int64_t i = 0; i < TF_TensorElementCount(tensor); i++) {
    if (TF_TensorType(tensor) == TF_FLOAT) printf(" %.3f", ((const float*)data)[i]);
    if (TF_TensorType(tensor) == TF_INT32) printf(" %" PRId32, ((const int32_t*)data)[i]);
    if (TF_TensorType(tensor) == TF_INT64) printf(" %" PRId64, ((const int64_t*)data)[i]);
  }
  printf("\n");
}

int main(int argc, char** argv) {
  require(argc == 3, "give a SavedModel's folder and a CSV file");
  TF_Status* status = TF_NewStatus();
  TF_Graph* graph = TF_NewGraph();
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Buffer* meta_graph = TF_NewBuffer();
  const char* tags[] = {"serve"};
  TF_Session* session =
      TF_LoadSessionFromSavedModel(options, NULL, argv[1], tags, 1, graph, meta_graph, status);
  require_ok(status);

  /* The signature tells which tensors of the graph to feed and to fetch. */
  TFCORE_SignatureList* signatures = TFCORE_ParseSignatures(meta_graph, status);
  require_ok(status);
  const TFCORE_Signature* signature = TFCORE_SignatureListFind(signatures, "serving_default");
  require(signature && signature->num_inputs == 1, "serving_default must have one input");
  const TFCORE_TensorInfo* input = signature->inputs[0];
  require(input->num_dims == 2 && input->dims[1] > 0, "the input must be a matrix of fixed width");

  const int count = signature->num_outputs;
  TF_Output feed = find(graph, input), *fetches = calloc(count, sizeof *fetches);
  TF_Tensor *rows = read_rows(argv[2], input->dims[1]), **results = calloc(count, sizeof *results);
  require(fetches && results, "out of memory");
  for (int i = 0; i < count; i++) fetches[i] = find(graph, signature->outputs[i]);
  TF_SessionRun(session, NULL, &feed, &rows, 1, fetches, results, count, NULL, 0, NULL, status);
  require_ok(status);
  for (int i = 0; i < count; i++) {
    print(signature->outputs[i]->key, results[i]);
    TF_DeleteTensor(results[i]);
  }

  free(results);
  free(fetches);
  TF_DeleteTensor(rows);
  TFCORE_DeleteSignatureList(signatures);
  TF_DeleteSession(session, status);
  TF_DeleteBuffer(meta_graph);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
  return 0;
}
