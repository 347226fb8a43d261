#include "python/messages.h"

#include "proto/schema.h"

namespace tfcore::python {
namespace {

using proto::Field;
using proto::FieldType;
using proto::Member;
using proto::TypeSchema;
using proto::WireType;

void Check(int status) {
  if (status < 0) throw PythonError();
}

// Consumes one number from a packed run of them.
Owned TakeNumber(FieldType type, std::string_view& input) {
  switch (type) {
    case FieldType::kDouble:
      return Owned(PyFloat_FromDouble(proto::TakeFixed<double>(input)));
    case FieldType::kFloat:
      return Owned(PyFloat_FromDouble(proto::TakeFixed<float>(input)));
    case FieldType::kFixed64:
      return Owned(PyLong_FromUnsignedLongLong(proto::TakeFixed<uint64_t>(input)));
    case FieldType::kFixed32:
      return Owned(PyLong_FromUnsignedLong(proto::TakeFixed<uint32_t>(input)));
    case FieldType::kUInt32:
    case FieldType::kUInt64:
      return Owned(PyLong_FromUnsignedLongLong(proto::TakeVarint(input)));
    case FieldType::kBool:
      return Owned::Share(proto::TakeVarint(input) != 0 ? Py_True : Py_False);
    case FieldType::kSInt64: {
      const uint64_t value = proto::TakeVarint(input);
      return Owned(PyLong_FromLongLong(static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)))));
    }
    case FieldType::kInt64:
      return Owned(PyLong_FromLongLong(static_cast<int64_t>(proto::TakeVarint(input))));
    default:
      return Owned(PyLong_FromLong(static_cast<int32_t>(proto::TakeVarint(input))));
  }
}

bool IsMap(const Member& member) { return member.target && member.target->is_map_entry; }

// Shared by all instances, and therefore immutable.
Owned DefaultOf(const Member& member) {
  if (IsMap(member)) return Owned(PyDictProxy_New(Owned(PyDict_New()).get()));
  if (member.is_repeated) return Owned(PyTuple_New(0));
  if (member.type == FieldType::kMessage || !member.oneof.empty()) return Owned::Share(Py_None);
  if (member.type == FieldType::kString) return NewStr("");
  if (member.type == FieldType::kBytes) return NewBytes("");
  std::string_view zeros("\0\0\0\0\0\0\0\0", 8);
  return TakeNumber(member.type, zeros);
}

// A class that holds a message's defaults, so that an instance stores only what is present.
struct MessageClass {
  PyObject* type = nullptr;
  PyObject* field_names = nullptr;  // a tuple, in the order of the members
};

// Made on first use, and kept for good. The GIL guards the cache.
MessageClass ClassOf(const TypeSchema& message) {
  static auto& cache = *new std::vector<MessageClass>(proto::AllSchemas().size());
  MessageClass& cached = cache[&message - proto::AllSchemas().data()];
  if (cached.type) return cached;
  const Owned defaults(Py_BuildValue("{ss}", "__module__", "tfcore._protos"));
  Owned names(PyTuple_New(static_cast<Py_ssize_t>(message.members.size())));
  Py_ssize_t position = 0;
  for (const Member& member : message.members) {
    Owned name(PyUnicode_InternFromString(std::string(member.name).c_str()));
    Check(PyDict_SetItem(defaults.get(), name.get(), DefaultOf(member).get()));
    PyTuple_SET_ITEM(names.get(), position++, name.Leak());
  }
  Owned type(PyObject_CallFunction(reinterpret_cast<PyObject*>(&PyType_Type), "s()O",
                                   message.name.c_str(), defaults.get()));
  cached = {type.Leak(), names.Leak()};
  return cached;
}

class Decoder {
 public:
  explicit Decoder(const std::vector<std::string>& opaque) {
    for (const std::string& name : opaque) opaque_.push_back(&proto::GetMessage(name));
  }

  Owned Decode(const TypeSchema& message, std::string_view bytes, int depth) const {
    proto::CheckDepth(depth);
    const MessageClass cls = ClassOf(message);
    Owned object(PyObject_CallNoArgs(cls.type));
    const Owned fields(PyObject_GenericGetDict(object.get(), nullptr));
    for (const Field& field : proto::Fields(bytes)) {
      const Member* member = message.Find(field.number);
      if (!member) continue;
      PyObject* name = PyTuple_GET_ITEM(cls.field_names, member - message.members.data());
      if (member->is_repeated) {
        const Owned empty(IsMap(*member) ? PyDict_New() : PyList_New(0));
        PyObject* items = PyDict_SetDefault(fields.get(), name, empty.get());
        if (!items) throw PythonError();
        AddItems(*member, field, items, depth);
      } else {
        Check(PyDict_SetItem(fields.get(), name, ValueOf(*member, field, depth).get()));
      }
    }
    return object;
  }

 private:
  Owned FromBytes(const Member& member, std::string_view bytes, int depth) const {
    if (member.type == FieldType::kString) return NewStr(bytes);
    bool stays_bytes = member.type == FieldType::kBytes;
    for (const TypeSchema* type : opaque_) stays_bytes |= type == member.target;
    return stays_bytes ? NewBytes(bytes) : Decode(*member.target, bytes, depth + 1);
  }

  Owned ValueOf(const Member& member, const Field& field, int depth) const {
    const WireType wire_type = WireTypeOf(member.type);
    if (wire_type == WireType::kBytes) return FromBytes(member, field.as_bytes(), depth);
    std::string_view number = field.as_packed(wire_type);
    return TakeNumber(member.type, number);
  }

  // An entry's key or value. A value that is left out is an empty message, not None.
  Owned PartOf(const Member& part, std::string_view entry, int depth) const {
    Field last;
    for (const Field& field : proto::Fields(entry)) {
      if (field.number == static_cast<uint32_t>(part.number)) last = field;
    }
    if (last.number != 0) return ValueOf(part, last, depth);
    return part.type == FieldType::kMessage ? FromBytes(part, "", depth) : DefaultOf(part);
  }

  void AddItems(const Member& member, const Field& field, PyObject* items, int depth) const {
    const WireType wire_type = WireTypeOf(member.type);
    if (IsMap(member)) {
      const Owned key = PartOf(member.target->members[0], field.as_bytes(), depth);
      const Owned value = PartOf(member.target->members[1], field.as_bytes(), depth);
      Check(PyDict_SetItem(items, key.get(), value.get()));
    } else if (wire_type == WireType::kBytes) {
      Check(PyList_Append(items, ValueOf(member, field, depth).get()));
    } else {
      for (std::string_view rest = field.as_packed(wire_type); !rest.empty();) {
        Check(PyList_Append(items, TakeNumber(member.type, rest).get()));
      }
    }
  }

  std::vector<const TypeSchema*> opaque_;
};

}  // namespace

Owned DecodeMessage(std::string_view name, std::string_view bytes,
                    const std::vector<std::string>& opaque) {
  return Decoder(opaque).Decode(proto::GetMessage(name), bytes, 0);
}

}  // namespace tfcore::python
