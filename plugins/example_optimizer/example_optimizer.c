/* A graph optimizer plugin: turns Mul(x, x) into Square(x), for the types where the two agree. It
 * walks the GraphDef's wire format by hand to need no library; a larger plugin would use protobuf.
 */
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/experimental/grappler/grappler.h"

enum { kGraphNode = 1, kNodeName = 1, kNodeOp = 2, kNodeInput = 3, kPropertiesType = 1 };

typedef struct {
  const unsigned char *at, *end;
} Bytes;

typedef struct {
  uint64_t number, integer; /* the latter for a varint field */
  Bytes payload, whole;
} Field;

static size_t Size(Bytes bytes) { return (size_t)(bytes.end - bytes.at); }

static int Equal(Bytes a, Bytes b) {
  return Size(a) == Size(b) && memcmp(a.at, b.at, Size(a)) == 0;
}

static Bytes View(const void* data, size_t size) {
  return (Bytes){data, (const unsigned char*)data + size};
}

static uint64_t TakeVarint(Bytes* in) {
  uint64_t value = 0;
  for (int shift = 0; in->at < in->end && shift < 64; shift += 7) {
    value |= (uint64_t)(*in->at & 127) << shift;
    if (*in->at++ < 128) break;
  }
  return value;
}

/* Returns 0 at the end of the message. */
static int TakeField(Bytes* in, Field* field) {
  const unsigned char* start = in->at;
  if (start == in->end) return 0;
  const uint64_t tag = TakeVarint(in), type = tag & 7;
  const uint64_t integer = type == 0 || type == 2 ? TakeVarint(in) : 0;
  const uint64_t size = type == 0 ? 0 : type == 2 ? integer : type == 1 ? 8 : 4;
  if (size > Size(*in)) return 0;
  *field = (Field){tag >> 3, integer, View(in->at, size), {start, in->at + size}};
  in->at += size;
  return 1;
}

/* A field's nth occurrence; all zero if there is none. */
static Field Find(Bytes message, uint64_t number, int nth) {
  Field field;
  while (TakeField(&message, &field)) {
    if (field.number == number && nth-- == 0) return field;
  }
  return (Field){0};
}

static unsigned char* Put(unsigned char* out, Bytes bytes) {
  memcpy(out, bytes.at, Size(bytes));
  return out + Size(bytes);
}

static unsigned char* PutHeader(unsigned char* out, int number, size_t size) {
  *out++ = (unsigned char)(number << 3 | 2);
  for (; size >= 128; size >>= 7) *out++ = (unsigned char)(size | 128);
  *out++ = (unsigned char)size;
  return out;
}

/* Asks the runtime, which has inferred the type and shape of every tensor. */
static int GivesFloats(TF_GraphProperties* properties, Bytes name, TF_Status* status) {
  char* text = calloc(Size(name) + 1, 1);
  if (!text) return 0;
  Put((unsigned char*)text, name);
  TF_Buffer* output = TF_NewBuffer();
  TF_GetOutputPropertiesList(properties, text, &output, 1, status);
  const uint64_t type =
      output->data ? Find(View(output->data, output->length), kPropertiesType, 0).integer : 0;
  TF_DeleteBuffer(output);
  free(text);
  return type == TF_FLOAT || type == TF_DOUBLE;
}

static int IsSquare(Bytes node, TF_GraphProperties* properties, TF_Status* status) {
  return Equal(Find(node, kNodeOp, 0).payload, View("Mul", 3)) &&
         Equal(Find(node, kNodeInput, 0).payload, Find(node, kNodeInput, 1).payload) &&
         GivesFloats(properties, Find(node, kNodeName, 0).payload, status);
}

/* The node keeps its name and its outputs, so it does not matter whether it is one to preserve. */
static unsigned char* PutSquare(unsigned char* out, Bytes node) {
  const Bytes op = View("Square", 6), old_op = Find(node, kNodeOp, 0).whole;
  const Bytes second_input = Find(node, kNodeInput, 1).whole;
  out = PutHeader(out, kGraphNode, Size(node) - Size(old_op) - Size(second_input) + 2 + Size(op));
  for (Field field; TakeField(&node, &field);) {
    if (field.whole.at != old_op.at && field.whole.at != second_input.at)
      out = Put(out, field.whole);
  }
  return Put(PutHeader(out, kNodeOp, Size(op)), op);
}

static void Release(void* data, size_t size) {
  (void)size;
  free(data);
}

static void Optimize(void* state, const TF_Buffer* input, const TF_GrapplerItem* item,
                     TF_Buffer* output, TF_Status* status) {
  (void)state;
  /* The op's name grows by three bytes, and the input that goes took at least as many. */
  unsigned char* const start = malloc(input->length + 1);
  unsigned char* out = start;
  if (!start) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "there is no memory for the graph");
    return;
  }
  TF_GraphProperties* properties = TF_NewGraphProperties(item);
  TF_InferStatically(properties, 0, 0, 0, 0, status);
  Bytes graph = View(input->data, input->length);
  for (Field field; TF_GetCode(status) == TF_OK && TakeField(&graph, &field);) {
    const int changes = field.number == kGraphNode && IsSquare(field.payload, properties, status);
    out = changes ? PutSquare(out, field.payload) : Put(out, field.whole);
  }
  TF_DeleteGraphProperties(properties);
  *output = (TF_Buffer){start, (size_t)(out - start), Release};
}

void TF_InitGraph(TP_OptimizerRegistrationParams* params, TF_Status* status) {
  params->struct_size = TP_OPTIMIZER_REGISTRATION_PARAMS_STRUCT_SIZE;
  params->device_type = "CPU";
  params->optimizer_configs->struct_size = TP_OPTIMIZER_CONFIGS_STRUCT_SIZE;
  params->optimizer->struct_size = TP_OPTIMIZER_STRUCT_SIZE;
  params->optimizer->optimize_func = Optimize;
  TF_SetStatus(status, TF_OK, "");
}
