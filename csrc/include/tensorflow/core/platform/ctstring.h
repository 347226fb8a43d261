/* TF_TString, the element of a string tensor, for little-endian machines.
 *
 * It is 24 bytes, and all zeros are the empty string. The low two bits of the first byte give its
 * form, and the size is stored above them. The functions are inline, so a program carries its own
 * copy of them: the layout, and that the heap is malloc's, are part of the binary interface. */
#ifndef TFCORE_CTSTRING_H_
#define TFCORE_CTSTRING_H_

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum TF_TString_Type {
  TF_TSTR_SMALL = 0,  /* the text is inside the struct */
  TF_TSTR_LARGE = 1,  /* the text is on the heap, and the string owns it */
  TF_TSTR_OFFSET = 2, /* the text is borrowed, at a distance from the struct */
  TF_TSTR_VIEW = 3,   /* the text is borrowed, at an address */
  TF_TSTR_TYPE_MASK = 3
} TF_TString_Type;

/* Counts the views of some text, for whoever has to keep it alive. */
struct TStringOwnerCApi;
typedef void (*tstring_owner_ref_t)(struct TStringOwnerCApi* self);
typedef bool (*tstring_owner_unref_t)(struct TStringOwnerCApi* self);
typedef struct TStringOwnerCApi {
  tstring_owner_ref_t ref;
  tstring_owner_unref_t unref;
  void* obj;
} TStringOwnerCApi;

enum { TF_TString_SmallCapacity = 22 };

typedef struct TF_TString_Small {
  uint8_t size;
  char str[TF_TString_SmallCapacity + 1];
} TF_TString_Small;

typedef struct TF_TString_Large {
  size_t size;
  size_t cap; /* not counting the NUL at the end */
  char* ptr;
} TF_TString_Large;

typedef struct TF_TString_Offset {
  uint32_t size;
  uint32_t offset;
  uint32_t count;
} TF_TString_Offset;

typedef struct TF_TString_View {
  size_t size;
  const char* ptr;
  TStringOwnerCApi* owner_ref; /* may be null */
} TF_TString_View;

typedef struct TF_TString_Raw {
  uint8_t raw[24];
} TF_TString_Raw;

typedef struct TF_TString {
  union {
    TF_TString_Small smll;
    TF_TString_Large large;
    TF_TString_Offset offset;
    TF_TString_View view;
    TF_TString_Raw raw;
  } u;
} TF_TString;

/* Makes uninitialised memory an empty string. Frees nothing. */
static inline void TF_TString_Init(TF_TString* string) { memset(string, 0, sizeof *string); }

static inline TF_TString_Type TF_TString_GetType(const TF_TString* string) {
  return (TF_TString_Type)(string->u.raw.raw[0] % 4);
}

static inline size_t TF_TString_GetSize(const TF_TString* string) {
  const TF_TString_Type form = TF_TString_GetType(string);
  if (form == TF_TSTR_SMALL) return (size_t)string->u.smll.size / 4;
  return (form == TF_TSTR_OFFSET ? string->u.offset.size : string->u.large.size) / 4;
}

/* How long the text can get in the memory that the string owns: 0 if it borrows its text. */
static inline size_t TF_TString_GetCapacity(const TF_TString* string) {
  const TF_TString_Type form = TF_TString_GetType(string);
  if (form == TF_TSTR_SMALL) return TF_TString_SmallCapacity;
  return form == TF_TSTR_LARGE ? string->u.large.cap : 0;
}

/* Borrowed, until the string changes. Borrowed text need not end in a NUL. */
static inline const char* TF_TString_GetDataPointer(const TF_TString* string) {
  const TF_TString_Type form = TF_TString_GetType(string);
  if (form == TF_TSTR_SMALL) return string->u.smll.str;
  if (form == TF_TSTR_OFFSET) return (const char*)string + string->u.offset.offset;
  return form == TF_TSTR_LARGE ? string->u.large.ptr : string->u.view.ptr;
}

/* Frees what the string owns, and leaves it empty. */
static inline void TF_TString_Dealloc(TF_TString* string) {
  const TF_TString old = *string;
  TF_TString_Init(string);
  if (TF_TString_GetType(&old) == TF_TSTR_LARGE) free(old.u.large.ptr);
  if (TF_TString_GetType(&old) == TF_TSTR_VIEW && old.u.view.owner_ref) {
    old.u.view.owner_ref->unref(old.u.view.owner_ref);
  }
}

/* Not for callers: sets the size of a string that owns enough memory, and returns its text. */
static inline char* TFCORE_TStringSetSize(TF_TString* string, size_t size) {
  char* text = string->u.smll.str;
  if (TF_TString_GetType(string) == TF_TSTR_LARGE) {
    text = string->u.large.ptr;
    string->u.large.size = size * 4 + TF_TSTR_LARGE;
  } else {
    string->u.smll.size = (uint8_t)(size * 4);
  }
  text[size] = '\0';
  return text;
}

/* Not for callers: makes uninitialised `fresh` own a copy of `size` bytes, with room for
 * `capacity`. Returns false if memory runs out. */
static inline bool TFCORE_TStringMake(TF_TString* fresh, const char* text, size_t size,
                                      size_t capacity) {
  TF_TString_Init(fresh);
  if (capacity > TF_TString_SmallCapacity) {
    if (capacity > SIZE_MAX / 8) return false;
    fresh->u.large.size = TF_TSTR_LARGE;
    fresh->u.large.cap = capacity | 15;
    fresh->u.large.ptr = (char*)malloc(fresh->u.large.cap + 1);
    if (!fresh->u.large.ptr) return false;
  }
  char* copy = TFCORE_TStringSetSize(fresh, size);
  if (size > 0) memcpy(copy, text, size);
  return true;
}

/* Not for callers: TFCORE_TStringMake, in place of a string that `text` may point into. */
static inline bool TFCORE_TStringReplace(TF_TString* string, const char* text, size_t size,
                                         size_t capacity) {
  TF_TString fresh;
  if (!TFCORE_TStringMake(&fresh, text, size, capacity)) return false;
  TF_TString_Dealloc(string);
  *string = fresh;
  return true;
}

/* Sets the size, keeping the start of the text, which the string then owns. Returns the text,
 * borrowed, or null if memory runs out. */
static inline char* TF_TString_ResizeUninitialized(TF_TString* string, size_t size) {
  const size_t old_size = TF_TString_GetSize(string);
  const bool stays = size > TF_TString_SmallCapacity ? size <= TF_TString_GetCapacity(string)
                                                     : TF_TString_GetType(string) == TF_TSTR_SMALL;
  if (!stays && !TFCORE_TStringReplace(string, TF_TString_GetDataPointer(string),
                                       old_size < size ? old_size : size, size)) {
    return NULL;
  }
  return TFCORE_TStringSetSize(string, size);
}

/* The same, with any new bytes set to `fill`. */
static inline char* TF_TString_Resize(TF_TString* string, size_t size, char fill) {
  const size_t old_size = TF_TString_GetSize(string);
  char* text = TF_TString_ResizeUninitialized(string, size);
  if (text && size > old_size) memset(text + old_size, fill, size - old_size);
  return text;
}

/* Borrowed, until the string changes. A string that borrows its text copies it first. */
static inline char* TF_TString_GetMutableDataPointer(TF_TString* string) {
  if (TF_TString_GetType(string) == TF_TSTR_LARGE) return string->u.large.ptr;
  return TF_TString_ResizeUninitialized(string, TF_TString_GetSize(string));
}

/* Makes the string own room for at least `capacity` bytes, if they would not fit in the struct. */
static inline void TF_TString_Reserve(TF_TString* string, size_t capacity) {
  const size_t size = TF_TString_GetSize(string);
  if (capacity <= TF_TString_SmallCapacity || capacity <= TF_TString_GetCapacity(string)) return;
  TFCORE_TStringReplace(string, TF_TString_GetDataPointer(string), size,
                        capacity > size ? capacity : size);
}

/* The same, but it at least doubles the room if it has to grow. */
static inline void TF_TString_ReserveAmortized(TF_TString* string, size_t capacity) {
  const size_t present = TF_TString_GetCapacity(string);
  if (capacity <= present) return;
  TF_TString_Reserve(string, capacity / 2 < present ? present * 2 : capacity);
}

/* Copies the text. TF_TString_Dealloc frees the copy. */
static inline void TF_TString_Copy(TF_TString* string, const char* text, size_t size) {
  TFCORE_TStringReplace(string, text, size, size);
}

/* Borrows the text, and holds a reference to `owner`, if there is one, for as long as it does. */
static inline void TF_TString_AssignViewWithOwner(TF_TString* string, const char* text, size_t size,
                                                  TStringOwnerCApi* owner) {
  if (owner) owner->ref(owner);
  TF_TString_Dealloc(string);
  string->u.view.size = size * 4 + TF_TSTR_VIEW;
  string->u.view.ptr = text;
  string->u.view.owner_ref = owner;
}

/* Borrows the text, which must outlive the string. */
static inline void TF_TString_AssignView(TF_TString* string, const char* text, size_t size) {
  TF_TString_AssignViewWithOwner(string, text, size, NULL);
}

/* Copies `size` bytes to the end. They must not be the string's own. */
static inline void TF_TString_AppendN(TF_TString* string, const char* text, size_t size) {
  const size_t start = TF_TString_GetSize(string);
  if (size == 0) return;
  TF_TString_ReserveAmortized(string, start + size);
  char* grown = TF_TString_ResizeUninitialized(string, start + size);
  if (grown) memcpy(grown + start, text, size);
}

/* Copies the text of another string to the end. */
static inline void TF_TString_Append(TF_TString* string, const TF_TString* other) {
  TF_TString_AppendN(string, TF_TString_GetDataPointer(other), TF_TString_GetSize(other));
}

/* Copies text that `from` owns, and borrows text that it borrows. */
static inline void TF_TString_Assign(TF_TString* to, const TF_TString* from) {
  const TF_TString_Type form = TF_TString_GetType(from);
  const char* text = TF_TString_GetDataPointer(from);
  if (to == from) return;
  if (form == TF_TSTR_SMALL || form == TF_TSTR_LARGE) {
    TF_TString_Copy(to, text, TF_TString_GetSize(from));
  } else {
    TF_TString_AssignViewWithOwner(to, text, TF_TString_GetSize(from),
                                   form == TF_TSTR_VIEW ? from->u.view.owner_ref : NULL);
  }
}

/* TF_TString_Assign, but heap memory or a view passes to `to`, which leaves `from` empty. */
static inline void TF_TString_Move(TF_TString* to, TF_TString* from) {
  const TF_TString_Type form = TF_TString_GetType(from);
  if (to == from || form == TF_TSTR_SMALL || form == TF_TSTR_OFFSET) {
    TF_TString_Assign(to, from);
    return;
  }
  TF_TString_Dealloc(to);
  *to = *from;
  TF_TString_Init(from);
}

#ifdef __cplusplus
}
#endif

#endif
