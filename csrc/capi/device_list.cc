#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "capi/handles.h"
#include "passes/placer.h"
#include "proto/wire.h"
#include "runtime/options.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

constexpr uint32_t kDeviceCountField = 1;
constexpr int64_t kMostCpuDevices = 1024;
// What TensorFlow reports for a CPU. It is no limit there either.
constexpr int64_t kNominalHostMemory = int64_t{256} << 20;

int64_t CpuCount(std::string_view config) {
  int64_t count = 1;
  for (const proto::Field& field : proto::Fields(config)) {
    if (field.number == kDeviceCountField && proto::FindBytes(field.as_bytes(), 1) == "CPU") {
      count = proto::FindInt(field.as_bytes(), 2);
    }
  }
  return std::clamp<int64_t>(count, 1, kMostCpuDevices);
}

uint64_t Incarnation(size_t position) {
  static const uint64_t process = static_cast<uint64_t>(std::time(nullptr)) << 22 ^ getpid();
  return (process << 11) + position + 1;
}

const TF_DeviceList::Entry& DeviceAt(const TF_DeviceList* list, int index) {
  const auto& devices = Deref(list).devices;
  TFC_REQUIRE(index >= 0 && index < std::ssize(devices), "the list has ", devices.size(),
              " devices, and none at index ", index);
  return devices[index];
}

}  // namespace

TF_DeviceList* tfcore::capi::ListDevices(std::string_view config) {
  std::vector<TF_DeviceList::Entry> devices;
  for (int64_t i = 0, count = CpuCount(config); i < count; ++i) {
    devices.push_back(
        {StrCat("/job:localhost/replica:0/task:0/device:CPU:", i), "CPU", kNominalHostMemory});
  }
  const Ref<const CompileOptions> options = OptionsFromConfig(config);
  const Placer placer(*options);
  for (const Device* device : placer.devices()) {
    devices.push_back({device->name(), device->type(), device->memory_use().limit});
  }
  for (size_t i = 0; i < devices.size(); ++i) devices[i].incarnation = Incarnation(i);
  return new TF_DeviceList{std::move(devices)};
}

void TF_DeleteDeviceList(TF_DeviceList* list) { delete list; }

int TF_DeviceListCount(const TF_DeviceList* list) {
  return list ? static_cast<int>(list->devices.size()) : 0;
}

const char* TF_DeviceListName(const TF_DeviceList* list, int index, TF_Status* status) {
  return GuardOrNull(status, [&] { return DeviceAt(list, index).name.c_str(); });
}

const char* TF_DeviceListType(const TF_DeviceList* list, int index, TF_Status* status) {
  return GuardOrNull(status, [&] { return DeviceAt(list, index).type.c_str(); });
}

int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index, TF_Status* status) {
  return GuardOr<int64_t>(status, -1, [&] { return DeviceAt(list, index).memory_bytes; });
}

uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index, TF_Status* status) {
  return GuardOr<uint64_t>(status, 0, [&] { return DeviceAt(list, index).incarnation; });
}
