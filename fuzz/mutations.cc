// Mutations of bytes, and of protobuf messages whose schema is not known.
#include "fuzz.h"
#include "proto/wire.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace tfcore::fuzz {
namespace {

std::string MutateField(const proto::Field& field, Random& random) {
  proto::Writer writer;
  if (field.type == proto::WireType::kVarint) {
    writer.Int(field.number, random.OneIn(3) ? random.Below(36) : random.Integer());
  } else if (field.type == proto::WireType::kBytes) {
    writer.Bytes(field.number, MutateMessage(field.payload, random));
  } else {
    std::string payload = MutateBytes(field.payload);
    payload.resize(field.payload.size());
    writer.Raw(field.raw.substr(0, field.raw.size() - payload.size())).Raw(payload);
  }
  return writer.Take();
}

}  // namespace

int64_t Random::Integer() {
  if (OneIn(2)) return Below(12) - 3;
  constexpr int kBits[] = {5, 7, 8, 15, 16, 30, 31, 31, 32, 33, 61, 62, 63, 63};
  const uint64_t edge = uint64_t{1} << Pick(kBits);
  return static_cast<int64_t>((OneIn(3) ? -edge : edge) + Below(3) - 1);
}

std::string MutateBytes(std::string_view bytes) {
  std::string room(bytes);
  room.resize(bytes.size() + 64);
  room.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(room.data()), bytes.size(), room.size()));
  return room;
}

std::string MutateMessage(std::string_view message, Random& random) {
  std::vector<proto::Field> fields;
  const bool is_message = Attempt([&] {
    for (const proto::Field& field : proto::Fields(message)) fields.push_back(field);
  });
  if (!is_message || fields.empty() || random.OneIn(30)) return MutateBytes(message);
  const proto::Field& chosen = random.Pick(fields);
  const proto::Field& other = random.Pick(fields);
  std::string replacement;
  switch (random.Below(24)) {
    case 0:
      break;
    case 1:
      replacement = StrCat(chosen.raw, other.raw);
      break;
    case 2:
      replacement = proto::Writer().Bytes(chosen.number, other.payload).Take();
      break;
    case 3:
      replacement = proto::Writer().Bytes(1 + random.Below(18), chosen.payload).Take();
      break;
    case 4:
      replacement =
          proto::Writer().Raw(chosen.raw).Int(1 + random.Below(9), random.Integer()).Take();
      break;
    default:
      replacement = MutateField(chosen, random);
  }
  return std::string(message).replace(chosen.raw.data() - message.data(), chosen.raw.size(),
                                      replacement);
}

}  // namespace tfcore::fuzz
