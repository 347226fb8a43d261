/* A library with one of TensorFlow's sonames. It has to define the functions, and not just depend
 * on libtfcore, or no program could be linked against it. Each is a jump through a slot, which
 * leaves the arguments as they are, and the slots are filled when the library is loaded.
 *
 * shim_functions.inc has a line FUNCTION(slot, name, name in libtfcore) for each. */
#include <dlfcn.h>
#include <stddef.h>

static const char kTargets[] =
#define FUNCTION(slot, name, target) #target "\0"
#include "shim_functions.inc"
#undef FUNCTION
    ;

__attribute__((visibility("hidden"), used)) void* tfcore_slots[NUM_FUNCTIONS];

#if defined(__x86_64__)
#define JUMP(address) "endbr64\n jmp *" address "(%rip)\n"
#elif defined(__aarch64__)
#define JUMP(address) \
  "hint 34\n adrp x16, " address "\n ldr x16, [x16, :lo12:" address "]\n br x16\n"
#endif

#define FUNCTION(slot, name, target)                                                            \
  __asm__(".pushsection .text\n .p2align 2\n .globl " #name "\n .type " #name                   \
          ", %function\n" #name ":\n" JUMP("tfcore_slots+8*" #slot) ".size " #name ", .-" #name \
                                                                    "\n .popsection");
#include "shim_functions.inc"

__attribute__((constructor)) static void fill_slots(void) {
  /* It is loaded already, as a dependency. Its handle finds its own definitions first. */
  void* library = dlopen("libtfcore.so", RTLD_LAZY | RTLD_NOLOAD);
  void** slot = tfcore_slots;
  for (const char* name = kTargets; *name; name += __builtin_strlen(name) + 1) {
    *slot++ = dlsym(library, name);
  }
}
