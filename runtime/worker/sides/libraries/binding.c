/* Decides which function runs when a side or a library calls an external name. */
#include "core/registry.h"
#include "internal.h"
#include "libc/given.h"
#include "support/asan.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* These are refused, since they change state that no image holds: the loader's lists, the
 * sanitizer's locks, or the stack. */
#define EACH_REFUSED(X)                                                                            \
  X(fork)                                                                                          \
  X(vfork)                                                                                         \
  X(_Fork)                                                                                         \
  X(daemon)                                                                                        \
  X(forkpty)                                                                                       \
  X(pthread_create)                                                                                \
  X(pthread_exit)                                                                                  \
  X(pthread_cancel)                                                                                \
  X(thrd_create)                                                                                   \
  X(thrd_exit)                                                                                     \
  X(dlopen)                                                                                        \
  X(dlmopen)                                                                                       \
  X(dlclose)                                                                                       \
  X(setcontext)                                                                                    \
  X(swapcontext)

#define DEFINE_REFUSAL(name)                                                                       \
  static void refuse_##name(void) {                                                                \
    tc_give_up("calls " #name ", which twincall cannot see into");                                 \
  }
EACH_REFUSED(DEFINE_REFUSAL)

static void *allocate(size_t size) {
  return tc_library_allocate(size, 0);
}

static size_t product(size_t count, size_t size) {
  size_t result;
  return __builtin_mul_overflow(count, size, &result) ? SIZE_MAX : result;
}

static void *allocate_array(size_t count, size_t size) {
  return allocate(product(count, size));
}

static void *allocate_aligned(size_t alignment, size_t size) {
  return tc_library_allocate(size, alignment);
}

static int allocate_into(void **result, size_t alignment, size_t size) {
  *result = tc_library_allocate(size, alignment);
  return *result ? 0 : ENOMEM;
}

/* Whether a library allocated the block at start-up. Both sides share it, so it is never freed. */
static bool is_from_start(const void *address) {
  return tc_has_asan() && !tc_is_in_library_heap((uintptr_t)address) &&
         !tc_lets_faults_through(tc_this_thread()) && __sanitizer_get_ownership(address);
}

static void release(void *address) {
  if (tc_is_in_library_heap((uintptr_t)address))
    tc_library_release(address);
  else if (address && !is_from_start(address))
    tc_release(TC_MALLOC, address);
}

static void *reallocate(void *address, size_t size) {
  if (tc_is_in_library_heap((uintptr_t)address))
    return tc_library_reallocate(address, size);
  if (address && !is_from_start(address))
    return tc_reallocate(address, size);
  void *moved = allocate(size);
  if (moved && address)
    tc_copy(moved, address, tc_min(size, malloc_usable_size(address)));
  return moved;
}

static void *reallocate_array(void *address, size_t count, size_t size) {
  return reallocate(address, product(count, size));
}

/* Writes to the libraries' heap bypass the models, which would record them in the journal. */
static void *move_bytes(void *to, const void *from, size_t size) {
  if (!tc_is_in_library_heap((uintptr_t)to))
    return TC_LIBC(memmove)(to, from, size);
  tc_will_read(from, size);
  return memmove(to, from, size);
}

static void *set_bytes(void *to, int byte, size_t size) {
  return (tc_is_in_library_heap((uintptr_t)to) ? memset : TC_LIBC(memset))(to, byte, size);
}

static char *duplicate_part(const char *text, size_t limit) {
  size_t length = strnlen(text, limit);
  char *copy = allocate(length + 1);
  return copy ? memcpy(copy, text, length) : NULL;
}

static char *duplicate(const char *text) {
  return duplicate_part(text, strlen(text));
}

/* Unlike the model of getenv, this does not report an unset variable to the search, which would
 * then make up values for a library's own settings. */
static char *look_up_variable(const char *name) {
  char *const *given = tc_given_variable(name);
  return given ? *given : getenv(name);
}

static int do_nothing(void) {
  return 0;
}

struct binding {
  const char *name;
  tc_code *target;
};

static tc_code *find(const struct binding *bindings, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (tc_is_same_name(bindings[i].name, name))
      return bindings[i].target;
  return NULL;
}

static tc_code *refusal_of(const char *name) {
#define REFUSAL(name) {#name, refuse_##name},
  static const struct binding refusals[] = {EACH_REFUSED(REFUSAL)};
  return find(refusals, sizeof refusals / sizeof *refusals, name);
}

/* The mangled names at the end are C++'s operators new and delete. */
static tc_code *replacement_of(const char *name) {
  static const struct binding replacements[] = {
      {"malloc", (tc_code *)allocate},
      {"calloc", (tc_code *)allocate_array},
      {"realloc", (tc_code *)reallocate},
      {"reallocarray", (tc_code *)reallocate_array},
      {"free", (tc_code *)release},
      {"memalign", (tc_code *)allocate_aligned},
      {"aligned_alloc", (tc_code *)allocate_aligned},
      {"posix_memalign", (tc_code *)allocate_into},
      {"strdup", (tc_code *)duplicate},
      {"strndup", (tc_code *)duplicate_part},
      {"getenv", (tc_code *)look_up_variable},
      {"secure_getenv", (tc_code *)look_up_variable},
      {"memcpy", (tc_code *)move_bytes},
      {"memmove", (tc_code *)move_bytes},
      {"memset", (tc_code *)set_bytes},
      {"__cxa_atexit", (tc_code *)do_nothing},
      {"__cxa_thread_atexit_impl", (tc_code *)do_nothing},
      {"_Znwm", (tc_code *)allocate},
      {"_Znam", (tc_code *)allocate},
      {"_ZdlPv", (tc_code *)release},
      {"_ZdlPvm", (tc_code *)release},
      {"_ZdaPv", (tc_code *)release},
      {"_ZdaPvm", (tc_code *)release},
  };
  return find(replacements, sizeof replacements / sizeof *replacements, name);
}

/* Finds libc's function behind a sanitizer's interceptor, which lies in the program. The
 * interceptor would end the whole process on a bad access. */
static tc_code *past_interceptor(tc_code *function, const char *name) {
  bool is_in_program = tc_range_has(tc_objects.program, (uintptr_t)function);
  return is_in_program && name ? (tc_code *)dlsym(RTLD_NEXT, name) : function;
}

/* These run without a model, since libraries call them all the time and they touch only the memory
 * that they are passed. */
static bool needs_no_model(const char *name) {
  static const char *const names[] = {"strlen", "strcmp", "strncmp", "strchr", "memcmp", "memchr"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (tc_is_same_name(name, names[i]))
      return true;
  return strncmp(name, "pthread_rwlock_", strlen("pthread_rwlock_")) == 0;
}

/* Every import is bound up front. With lazy binding, the sides' images would differ merely because
 * they called different functions. */
tc_code *tc_binding_for_libraries(const char *name) {
  tc_code *target = replacement_of(name);
  target = target ? target : refusal_of(name);
  target = target || needs_no_model(name) ? target : tc_libc_by_name(name);
  return target ? target : past_interceptor((tc_code *)dlsym(RTLD_DEFAULT, name), name);
}

tc_code *tc_library_function(tc_code *function, const char *name) {
  tc_code *real = past_interceptor(function, name);
  return tc_is_library_code((uintptr_t)real) && !(name && refusal_of(name)) ? real : NULL;
}
