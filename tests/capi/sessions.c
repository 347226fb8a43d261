/* TF_Session and TF_DeprecatedSession. */
#include <pthread.h>
#include <unistd.h>

#include "graphs.h"

TEST(new_nodes_and_a_deleted_graph) {
  TF_Graph* g = TF_NewGraph();
  TF_Session *first = new_session(g), *second = new_session(g);
  TF_Output x = number(g, 2);
  CHECK(fetch(first, x) == 2);
  TF_Output y = OP(g, "Neg", x);
  TF_DeleteGraph(g);
  CHECK(fetch(first, y) == -2);
  end_session(first);
  CHECK(fetch(second, y) == -2);
  CHECK_TEXT(TF_OperationOpType(y.oper), "Neg");
  end_session(second);
}

TEST(a_change_after_a_run) {
  TF_Graph* g = TF_NewGraph();
  TF_Output y = NAMED(g, "Neg", "changed", number(g, 1));
  TF_Session *before = new_session(g), *unused = new_session(g);
  CHECK(fetch(before, y) == -1);
  TF_UpdateEdge(g, number(g, 2), (TF_Input){y.oper, 0}, status);
  TF_Output z = OP(g, "Neg", y);

  FILE* log = tmpfile();
  const int screen = dup(2);
  dup2(fileno(log), 2);
  const double results[] = {fetch(before, y), fetch(before, z), fetch(unused, y)};
  dup2(screen, 2);
  CHECK(results[0] == -1 && results[1] == 1 && results[2] == -2);
  char text[4096] = "";
  rewind(log);
  CHECK(fread(text, 1, sizeof text - 1, log) > 0 && strstr(text, "after it was run by a session"));
  CHECK(!strstr(strstr(text, "after it was run") + 1, "after it was run"));
  fclose(log);
  close(screen);
  end_session(before);
  end_session(unused);
  TF_DeleteGraph(g);
}

TEST(tensors_stay_apart_from_the_session) {
  TF_Graph* g = TF_NewGraph();
  TF_Output x = placeholder(g, "x", TF_FLOAT), v = variable(g, "v"), seven = number(g, 7);
  const TF_Operation* assign = OP(g, "Assign", v, x).oper;
  TF_Session* session = new_session(g);
  CHECK(!try_fetch(session, v));
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  TF_Tensor* fed = float_tensor(1);
  TF_SessionRun(session, NULL, &x, &fed, 1, NULL, NULL, 0, &assign, 1, NULL, status);
  *(float*)TF_TensorData(fed) = 2;
  TF_DeleteTensor(fed);
  CHECK(fetch(session, v) == 1);
  if (ON_TFCORE) {
    TF_Tensor* result = try_fetch(session, seven);
    *(float*)TF_TensorData(result) = 8;
    TF_DeleteTensor(result);
    CHECK(fetch(session, seven) == 7);
  }
  end_session(session);
  TF_DeleteGraph(g);
}

TEST(faulty_runs) {
  TF_Graph* g = TF_NewGraph();
  TF_Output x = placeholder(g, "x", TF_FLOAT), y = number(g, 1);
  TF_Session* session = new_session(g);
  TF_Tensor *fed = float_tensor(1), *result = fed;
  TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, NULL, 0, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_SessionRun(session, NULL, (TF_Output[]){x, x}, (TF_Tensor*[]){fed, fed}, 2, &y, &result, 1,
                NULL, 0, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!result && !try_fetch(session, (TF_Output){y.oper, 1}));
  CHECK_CODE(status, TF_OUT_OF_RANGE);
  TF_Buffer junk = {BYTES(JUNK), NULL};
  TF_SessionRun(session, &junk, NULL, NULL, 0, &y, &result, 1, NULL, 0, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_SessionRun(session, NULL, NULL, NULL, 0, &y, &result, 1, NULL, 0, &junk, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteTensor(fed);
  end_session(session);

  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_SetTarget(options, "nowhere");
  CHECK(!TF_NewSession(g, options, status));
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(g);
}

TEST(run_options) {
  TF_Graph* g = TF_NewGraph();
  TF_Output x = placeholder(g, "x", TF_FLOAT), y = NAMED(g, "Neg", "negated", x);
  TF_Output endless = power_loop(g, "loop", x, INT32_MAX);
  TF_Session* session = new_session(g);
  TF_Tensor *fed = float_tensor(1), *result;
  TF_Buffer *trace = TF_CreateRunOptions(1), *metadata = TF_NewBuffer();
  TF_SessionRun(session, trace, &x, &fed, 1, &y, &result, 1, NULL, 0, metadata, status);
  CHECK(take(result) == -1);
  CHECK_HOLDS(metadata, "device:CPU:0");
  TF_Buffer graphs = {BYTES("\x28\x01"), NULL}, timeout = {BYTES("\x10\x14"), NULL};
  TF_SessionRun(session, &graphs, &x, &fed, 1, &y, &result, 1, NULL, 0, metadata = TF_NewBuffer(),
                status);
  CHECK(take(result) == -1);
  CHECK_HOLDS(metadata, "negated");
  if (ON_TFCORE) { /* TensorFlow waits for such a loop all the same. */
    TF_SessionRun(session, &timeout, &x, &fed, 1, &endless, &result, 1, NULL, 0, NULL, status);
    CHECK_CODE(status, TF_DEADLINE_EXCEEDED);
  }
  TF_DeleteBuffer(trace);
  TF_DeleteTensor(fed);
  end_session(session);
  TF_DeleteGraph(g);
}

TEST(devices) {
  TF_Graph* g = TF_NewGraph();
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Buffer* config = TF_CreateConfig(0, 1, 2);
  TF_SetConfig(options, config->data, config->length, status);
  TF_Session* session = TF_NewSession(g, options, status);
  TF_DeviceList* list = TF_SessionListDevices(session, status);
  CHECK(TF_DeviceListCount(list) == 2 && TF_DeviceListMemoryBytes(list, 0, status) > 0);
  CHECK_TEXT(TF_DeviceListName(list, 1, status), "/job:localhost/replica:0/task:0/device:CPU:1");
  CHECK_TEXT(TF_DeviceListType(list, 1, status), "CPU");
  CHECK(TF_DeviceListIncarnation(list, 0, status) != TF_DeviceListIncarnation(list, 1, status));
  CHECK(!TF_DeviceListName(list, 2, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_Output y = OP(g, "Neg", number(g, 1));
  TF_SetRequestedDevice(g, y.oper, "/device:CPU:1");
  CHECK(fetch(session, y) == -1);
  TF_SetRequestedDevice(g, (y = OP(g, "Neg", y)).oper, "/device:GPU:0");
  CHECK(!try_fetch(session, y));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteDeviceList(list);
  TF_DeleteBuffer(config);
  TF_DeleteSessionOptions(options);
  end_session(session);
  TF_DeleteGraph(g);
}

TEST(reset) {
  TF_Graph* g = TF_NewGraph();
  TF_Output v = variable(g, "v"), assign = OP(g, "Assign", v, number(g, 1));
  TF_Session* session = new_session(g);
  CHECK(fetch(session, assign) == 1);
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Reset(options, (const char*[]){"localhost"}, 1, status);
  CHECK_OK(status);
  CHECK(!try_fetch(session, v));
  CHECK_CODE(status, TF_CANCELLED);
  end_session(session);
  CHECK(!try_fetch(session = new_session(g), v));
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  TF_DeleteSessionOptions(options);
  end_session(session);
  TF_DeleteGraph(g);
}

TEST(deprecated) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_DeprecatedSession* session = TF_NewDeprecatedSession(options, status);
  const char *x = "x:0", *y = "y", *absent = "absent", *handle;
  TF_Tensor *fed = float_tensor(3), *result;
  TF_Run(session, NULL, NULL, NULL, 0, &y, &result, 1, NULL, 0, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);

  TF_Graph* g = TF_NewGraph();
  placeholder(g, "x", TF_FLOAT);
  TF_Buffer* first = graph_def(g);
  TF_ExtendGraph(session, first->data, first->length, status);
  CHECK_OK(status);
  TF_ExtendGraph(session, first->data, first->length, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_ExtendGraph(session, BYTES(JUNK), status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  /* y = Neg(x), with the graph's version */
  TF_ExtendGraph(session,
                 BYTES("\x0a\x14\x0a\x01y\x12\x03Neg\x1a\x01x\x2a\x07\x0a\x01T\x12\x02\x30\x01\x22"
                       "\x03\x08\xaa\x13"),
                 status);
  CHECK_OK(status);
  TF_Run(session, NULL, &x, &fed, 1, &y, &result, 1, &y, 1, NULL, status);
  CHECK(take(result) == -3);
  TF_Run(session, NULL, NULL, NULL, 0, &absent, &result, 1, NULL, 0, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_Run(session, NULL, NULL, NULL, 0, NULL, NULL, 0, &absent, 1, NULL, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_PRunSetup(session, &x, 1, &y, 1, NULL, 0, &handle, status);
  TF_PRun(session, handle, &x, &fed, 1, &y, &result, 1, NULL, 0, status);
  CHECK(take(result) == -3);
  TF_DeviceList* list = TF_DeprecatedSessionListDevices(session, status);
  CHECK(TF_DeviceListCount(list) == 1);

  TF_CloseDeprecatedSession(session, status);
  TF_Run(session, NULL, &x, &fed, 1, &y, &result, 1, NULL, 0, NULL, status);
  CHECK_CODE(status, TF_CANCELLED);
  TF_DeleteDeprecatedSession(session, status);
  TF_DeleteDeviceList(list);
  TF_DeletePRunHandle(handle);
  TF_DeleteTensor(fed);
  TF_DeleteBuffer(first);
  TF_DeleteGraph(g);
  TF_DeleteSessionOptions(options);
}

TEST(named_tensors) {
  TF_Graph* g = TF_NewGraph();
  TF_Output v = variable(g, "v");
  NAMED(g, "Assign", "fifo_queue_enqueue_1", v, placeholder(g, "arg_tensor_enqueue_1", TF_FLOAT));
  NAMED(g, "Identity", "fifo_queue_dequeue_1", v);
  TF_Session* session = new_session(g);
  TF_Tensor* fed = float_tensor(4);
  TF_EnqueueNamedTensor(session, 1, fed, status);
  CHECK(take(TF_DequeueNamedTensor(session, 1, status)) == 4);
  CHECK(!TF_DequeueNamedTensor(session, 2, status));
  CHECK_CODE(status, TF_INTERNAL);
  TF_DeleteTensor(fed);
  end_session(session);
  TF_DeleteGraph(g);
}

struct Worker {
  TF_Graph* graph;
  TF_Session* session;
  TF_Output output;
  int number;
};

static void* extend_and_run(void* argument) {
  struct Worker* worker = argument;
  TF_Status* own = TF_NewStatus();
  for (int i = 1; i <= 20; i++) {
    char name[32];
    snprintf(name, sizeof name, "worker%d_%d", worker->number, i);
    TF_OperationDescription* d = TF_NewOperation(worker->graph, "Neg", name);
    TF_AddInput(d, worker->output);
    worker->output.oper = TF_FinishOperation(d, own);
    TF_Tensor* result;
    TF_SessionRun(worker->session, NULL, NULL, NULL, 0, &worker->output, &result, 1, NULL, 0, NULL,
                  own);
    CHECK_OK(own);
    CHECK(take(result) == (i % 2 ? -1 : 1));
  }
  TF_DeleteStatus(own);
  return NULL;
}

TEST(threads) {
  TF_Graph* g = TF_NewGraph();
  TF_Session* session = new_session(g);
  struct Worker workers[4];
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) {
    workers[i] = (struct Worker){g, session, number(g, 1), i};
    pthread_create(&threads[i], NULL, extend_and_run, &workers[i]);
  }
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  end_session(session);
  TF_DeleteGraph(g);
}
