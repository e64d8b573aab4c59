/* Models of the Itanium C++ ABI. The real unwinder does the throwing on both sides; the exception
 * object is an ordinary fresh block, so that it is undone, compared and freed like any other. */
#include "exceptions.h"

#include "hooks.h"
#include "machine.h"
#include "registry.h"
#include "support/asan.h"

#include <string.h>
#include <unwind.h>

struct type_info {
  const void *virtual_table;
  const char *name;
};

/* What precedes a thrown object, in libstdc++ and libc++abi alike. */
struct header {
  uintptr_t reference_count[2];
  const struct type_info *type;
  void (*destroy)(void *object);
  uintptr_t state[8];
  struct _Unwind_Exception unwind;
};
_Static_assert(sizeof(struct header) == TC_EXCEPTION_HEADER, "compare/ skips the header by size");

TC_WEAK void *__cxa_allocate_exception(size_t size);
TC_WEAK void __cxa_free_exception(void *object);
TC_WEAK void __cxa_throw(void *object, const struct type_info *type, void (*destroy)(void *));
TC_WEAK void *__cxa_begin_catch(struct _Unwind_Exception *exception);
TC_WEAK void __cxa_end_catch(void);
TC_WEAK void __cxa_rethrow(void);
TC_WEAK void *__cxa_get_exception_ptr(void *exception);
TC_WEAK struct tc_exception_state *__cxa_get_globals(void);
TC_WEAK int __cxa_guard_acquire(uint64_t *guard);
TC_WEAK void __cxa_guard_release(uint64_t *guard);
TC_WEAK void __cxa_guard_abort(uint64_t *guard);
TC_WEAK void __dynamic_cast(void);
TC_WEAK void real_terminate(void) __asm__("_ZSt9terminatev");
TC_WEAK void destroy_base_exception(void) __asm__("_ZNSt9exceptionD2Ev");
TC_WEAK void tree_next(void) __asm__("_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base");
TC_WEAK void tree_next_const(void) __asm__("_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base");
TC_WEAK void tree_previous(void) __asm__("_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base");
TC_WEAK void tree_previous_const(void) __asm__("_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base");

static _Atomic(_Unwind_Exception_Cleanup_Fn) library_cleanup;

static struct header *header_of(const struct _Unwind_Exception *exception) {
  return (struct header *)(exception + 1) - 1;
}

static bool is_own(const struct header *header) {
  return tc_is_librarys_block(header) || tc_heap_is_fresh(&tc_this_thread()->heap, header);
}

void tc_expect_exceptions(struct tc_thread *thread) {
  if (thread->phase == TC_RUNNING_REPLAY && !thread->has_saved_exceptions && __cxa_get_globals) {
    thread->saved_exceptions = *__cxa_get_globals();
    thread->has_saved_exceptions = true;
  }
}

static void *allocate_exception(size_t size) {
  tc_expect_exceptions(tc_this_thread());
  struct header *header = tc_allocate(TC_MALLOC, sizeof *header + size, 0);
  if (!header) {
    tc_give_up("has no memory for an exception");
    return __cxa_allocate_exception(size);
  }
  tc_will_write(header, sizeof *header);
  memset(header, 0, sizeof *header);
  return header + 1;
}

void tc_forget_exceptions(struct tc_thread *thread) {
  *__cxa_get_globals() = thread->saved_exceptions;
  thread->has_saved_exceptions = false;
}

static void free_exception(void *object) {
  if (tc_mode() == TC_IDLE)
    __cxa_free_exception(object);
  else
    tc_release(TC_MALLOC, (struct header *)object - 1);
}

static void clean_up(_Unwind_Reason_Code reason, struct _Unwind_Exception *exception) {
  struct header *header = header_of(exception);
  if (!tc_this_thread() || tc_mode() == TC_IDLE || !is_own(header)) {
    if (tc_this_thread())
      tc_give_up("destroys an exception that is older than the call");
    library_cleanup(reason, exception);
    return;
  }
  if (header->destroy)
    ((void (*)(void *))tc_callback((tc_code *)header->destroy))(header + 1);
  tc_release(TC_MALLOC, header);
}

static void *begin_catch(struct _Unwind_Exception *exception) {
  if (tc_mode() != TC_IDLE && !is_own(header_of(exception)))
    tc_give_up("catches an exception that is older than the call");
  if (tc_mode() != TC_IDLE && exception->exception_cleanup != clean_up) {
    library_cleanup = exception->exception_cleanup;
    exception->exception_cleanup = clean_up;
  }
  tc_running_outcome(tc_this_thread())->is_throwing = false;
  return __cxa_begin_catch(exception);
}

static void throw(void *object, const struct type_info *type, void (*destroy)(void *)) {
  if (tc_mode() != TC_IDLE)
    tc_running_outcome(tc_this_thread())->throw_site = tc_site();
  __cxa_throw(object, type, destroy);
}

static void rethrow(void) {
  const char *caught = __cxa_get_globals()->caught;
  if (tc_mode() != TC_IDLE && (!caught || !is_own((const struct header *)caught)))
    tc_give_up("rethrows an exception that is older than the call");
  __cxa_rethrow();
}

static void terminate(void) {
  tc_fault("std::terminate");
  real_terminate();
}

/* The first byte of a local static's guard says that it is initialised; the rest belongs to the C++
 * library. A side sets only that byte, so that the journal can undo it. */
static int acquire_guard(uint64_t *guard) {
  tc_synchronise("the initialisation of a static");
  return tc_mode() == TC_IDLE ? __cxa_guard_acquire(guard) : !*(char *)guard;
}

static void release_guard(uint64_t *guard) {
  if (tc_mode() == TC_IDLE && *guard) {
    __cxa_guard_release(guard);
    return;
  }
  tc_will_write(guard, 1);
  *(char *)guard = 1;
}

static void abort_guard(uint64_t *guard) {
  if (tc_mode() == TC_IDLE && *guard)
    __cxa_guard_abort(guard);
}

tc_code *tc_exception_model(const char *name) {
  const struct {
    const char *name;
    tc_code *model;
  } models[] = {
      {"__cxa_allocate_exception", (tc_code *)allocate_exception},
      {"__cxa_free_exception", (tc_code *)free_exception},
      {"__cxa_throw", (tc_code *) throw},
      {"__cxa_rethrow", rethrow},
      {"__cxa_begin_catch", (tc_code *)begin_catch},
      {"__cxa_end_catch", __cxa_end_catch},
      {"__cxa_get_exception_ptr", (tc_code *)__cxa_get_exception_ptr},
      {"__cxa_guard_acquire", (tc_code *)acquire_guard},
      {"__cxa_guard_release", (tc_code *)release_guard},
      {"__cxa_guard_abort", (tc_code *)abort_guard},
      {"__dynamic_cast", __dynamic_cast},
      {"_ZSt9terminatev", terminate},
      {"_ZNSt9exceptionD2Ev", destroy_base_exception},
      {"_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base", tree_next},
      {"_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base", tree_next_const},
      {"_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base", tree_previous},
      {"_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base", tree_previous_const},
  };
  for (size_t i = 0; __cxa_get_globals && i < sizeof models / sizeof *models; i++)
    if (strcmp(name, models[i].name) == 0)
      return models[i].model;
  return NULL;
}

/* The personality routine of the frames from which sides start. The unwinder calls it once when it
 * looks for a handler, and again when the side's destructors have run. A replay ends there; the
 * live run's exception goes on to the caller. */
_Unwind_Reason_Code tc_personality(int version, _Unwind_Action actions, uint64_t kind,
                                   struct _Unwind_Exception *exception, void *context);
_Unwind_Reason_Code tc_personality(int version, _Unwind_Action actions, uint64_t kind,
                                   struct _Unwind_Exception *exception, void *context) {
  (void)version, (void)kind, (void)context;
  struct tc_thread *thread = tc_this_thread();
  if (!tc_is_running_side(thread))
    return _URC_CONTINUE_UNWIND;
  struct tc_outcome *outcome = tc_running_outcome(thread);
  if (actions & _UA_FORCE_UNWIND || !is_own(header_of(exception))) {
    tc_give_up("is unwound from outside, as by the cancellation of its thread");
  } else if (actions & _UA_SEARCH_PHASE) {
    outcome->is_throwing = true;
    return thread->phase == TC_RUNNING_REPLAY ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
  } else {
    outcome->goal[0] = (uintptr_t)header_of(exception);
    outcome->what = header_of(exception)->type->name;
    outcome->what += *outcome->what == '*'; /* marks a type that is local to its file */
    tc_end_side(thread, TC_THREW);
  }
  return _URC_CONTINUE_UNWIND;
}
