/* Sessions with the example device plugin, whose path is in PLUGIN. */
#include "../graphs.h"
#include "tensorflow/c/c_api_experimental.h"

static TF_Output product_on(TF_Graph* graph, const char* device, TF_Output x) {
  TF_OperationDescription* description = describe(graph, "Mul", NULL, OUTPUTS(x, x));
  TF_SetDevice(description, device);
  return finish(description);
}

TEST(a_session_uses_a_device_that_is_loaded_later) {
  TF_Graph* graph = TF_NewGraph();
  const TF_Output on_device = product_on(graph, "/device:EXAMPLE:1", number(graph, 3));
  const TF_Output on_host = product_on(graph, "/cpu:0", on_device);
  TF_Session* session = new_session(graph);
  CHECK(!try_fetch(session, on_host));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);

  TF_DeletePluggableDeviceLibraryHandle(TF_LoadPluggableDeviceLibrary(getenv("PLUGIN"), status));
  CHECK_OK(status);
  CHECK(fetch(session, on_device) == 9);
  CHECK(fetch(session, on_host) == 81);

  TF_DeviceList* devices = TF_SessionListDevices(session, status);
  CHECK(TF_DeviceListCount(devices) == 3);
  CHECK_TEXT(TF_DeviceListName(devices, 2, status),
             "/job:localhost/replica:0/task:0/device:EXAMPLE:1");
  CHECK_TEXT(TF_DeviceListType(devices, 2, status), "EXAMPLE");
  CHECK(TF_DeviceListMemoryBytes(devices, 2, status) == 256 << 20);
  TF_DeleteDeviceList(devices);
  end_session(session);
  TF_DeleteGraph(graph);
}
