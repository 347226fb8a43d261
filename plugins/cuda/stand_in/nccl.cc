// NCCL, between processes that swap files in the folder STAND_IN_EXCHANGE.
#include "nccl.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "stand_in.h"

struct StandInCommunicator {
  std::string prefix;
  int size, rank;
  int calls = 0;
};

namespace {

using Bytes = std::vector<char>;

size_t SizeOf(ncclDataType_t type) {
  constexpr size_t kSizes[] = {1, 8, 2, 2, 4, 8};
  return kSizes[type];
}

// Every rank's bytes, one after the other.
Bytes Exchange(StandInCommunicator& comm, const void* mine, size_t bytes) {
  const std::string stem = comm.prefix + "." + std::to_string(comm.calls++) + ".";
  const std::string own = stem + std::to_string(comm.rank), draft = own + ".draft";
  if (FILE* file = std::fopen(draft.c_str(), "wb")) {
    std::fwrite(mine, 1, bytes, file);
    std::fclose(file);
    std::rename(draft.c_str(), own.c_str());
  }
  Bytes all(comm.size * bytes, -1);
  for (int rank = 0; rank < comm.size; ++rank) {
    FILE* file = nullptr;
    while (!(file = std::fopen((stem + std::to_string(rank)).c_str(), "rb"))) usleep(500);
    if (std::fread(&all[rank * bytes], 1, bytes, file) != bytes) std::perror("the counts differ");
    std::fclose(file);
  }
  return all;
}

// Merges the ranks' elements in [first, first + count) of their `total`.
template <typename T>
void Merge(const Bytes& all, size_t total, size_t first, size_t count, ncclRedOp_t op, void* to) {
  const size_t ranks = all.size() / sizeof(T) / total;
  const T* values = reinterpret_cast<const T*>(all.data()) + first;
  for (size_t i = 0; i < count; ++i) {
    T x = values[i];
    for (size_t rank = 1; rank < ranks; ++rank) {
      const T y = values[rank * total + i];
      x = op == ncclProd  ? x * y
          : op == ncclMax ? std::max(x, y)
          : op == ncclMin ? std::min(x, y)
                          : x + y;
    }
    static_cast<T*>(to)[i] = op == ncclAvg ? x / static_cast<T>(ranks) : x;
  }
}

ncclResult_t Collective(const void* from, size_t sent, void* to, size_t received, ncclComm_t comm,
                        cudaStream_t stream, const std::function<void(const Bytes&)>& use) {
  const bool ok = stand_in::IsOnDevice(from, sent) && stand_in::IsOnDevice(to, received) &&
                  stand_in::Enqueue(stream, [=] { use(Exchange(*comm, from, sent)); });
  // Other ranks wait for this one, so here the work cannot be put off.
  cudaStreamSynchronize(stream);
  return ok ? ncclSuccess : ncclInvalidArgument;
}

ncclResult_t ReduceRange(const void* from, void* to, size_t total, size_t first, size_t count,
                         ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm,
                         cudaStream_t stream) {
  const auto merge = type == ncclFloat32   ? Merge<float>
                     : type == ncclFloat64 ? Merge<double>
                     : type == ncclInt64   ? Merge<int64_t>
                                           : nullptr;
  if (!merge) return ncclInvalidArgument;
  return Collective(from, total * SizeOf(type), to, count * SizeOf(type), comm, stream,
                    [=](const Bytes& all) { merge(all, total, first, count, op, to); });
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t) { return "an argument is invalid"; }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  static int count = 0;
  *id = {};
  std::snprintf(id->internal, sizeof id->internal, "%d-%d", getpid(), count++);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int size, ncclUniqueId id, int rank) {
  const char* folder = std::getenv("STAND_IN_EXCHANGE");
  if (!folder) return ncclInvalidArgument;
  *comm = new StandInCommunicator{std::string(folder) + "/" + id.internal, size, rank};
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return ReduceRange(from, to, count, 0, count, type, op, comm, stream);
}

ncclResult_t ncclReduceScatter(const void* from, void* to, size_t count_of_one, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return ReduceRange(from, to, comm->size * count_of_one, comm->rank * count_of_one, count_of_one,
                     type, op, comm, stream);
}

ncclResult_t ncclAllGather(const void* from, void* to, size_t count_of_one, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream) {
  const size_t bytes = count_of_one * SizeOf(type);
  return Collective(from, bytes, to, comm->size * bytes, comm, stream,
                    [=](const Bytes& all) { std::memcpy(to, all.data(), all.size()); });
}

ncclResult_t ncclBroadcast(const void* from, void* to, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream) {
  const size_t bytes = count * SizeOf(type);
  return Collective(from, bytes, to, bytes, comm, stream,
                    [=](const Bytes& all) { std::memcpy(to, &all[root * bytes], bytes); });
}
