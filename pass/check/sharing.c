#include "sharing.h"

#include "flow.h"
#include "worker/sharing.h"

#include <string.h>

enum { NO_LOCKING = -1 };

struct watch {
  struct ir *ir;
  GHashTable *records; /* interned place name to its tc_shared_place; NULL until that is made */
  bool is_of_all;      /* watch all places, not only those that `records` lists */
};

typedef void touch_visitor(struct watch *watch, const char *place, LLVMValueRef at,
                           LLVMValueRef pointer, bool is_write);

static int locking_by(const char *function) {
  static const struct {
    const char *pattern;
    enum tc_locking locking;
  } functions[] = {{"pthread_*_unlock", TC_UNLOCKS},
                   {"mtx_unlock", TC_UNLOCKS},
                   {"pthread_rwlock_*rdlock", TC_LOCKS_FOR_READING},
                   {"pthread_*_t*lock", TC_TRIES_TO_LOCK},
                   {"mtx_t*lock", TC_TRIES_TO_LOCK},
                   {"pthread_*_*lock", TC_LOCKS},
                   {"mtx_*lock", TC_LOCKS},
                   {"*_lock", TC_SYNCHRONISES_OTHERWISE},
                   {"*_once*", TC_SYNCHRONISES_OTHERWISE},
                   {"sem_*wait", TC_SYNCHRONISES_OTHERWISE},
                   {"flockfile", TC_SYNCHRONISES_OTHERWISE},
                   {"pthread_getspecific", TC_SYNCHRONISES_OTHERWISE},
                   {"tss_get", TC_SYNCHRONISES_OTHERWISE}};
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
    if (g_pattern_match_simple(functions[i].pattern, function))
      return (int)functions[i].locking;
  return NO_LOCKING;
}

static bool is_lock_function(const struct symbol *symbol) {
  return symbol->is_function && !symbol->definition && locking_by(symbol->name) != NO_LOCKING &&
         locking_by(symbol->name) != TC_SYNCHRONISES_OTHERWISE;
}

static bool uses_locks(const struct symbol *function) {
  FOR_EACH (const struct symbol *, used, function->references)
    if (is_lock_function(used))
      return true;
  return false;
}

static bool is_compiled_code(const struct symbol *symbol) {
  return symbol->is_function && symbol->is_wanted && symbol->value;
}

/* False if the code has no locks, or takes the address of a lock function: locking through a
 * function pointer would go unseen, and look like no locking. */
static bool can_follow_locks(const struct check *check) {
  bool has_locks = false;
  FOR_EACH (const struct unit *, unit, check->twin.units) {
    FOR_EACH (const struct symbol *, symbol, unit->symbols) {
      if (symbol->is_address_taken && is_lock_function(symbol))
        return false;
      has_locks |= is_compiled_code(symbol) && uses_locks(symbol);
    }
  }
  return has_locks;
}

static bool is_atomic(LLVMValueRef at) {
  return LLVMIsAAtomicRMWInst(at) || LLVMIsAAtomicCmpXchgInst(at) ||
         ((LLVMIsALoadInst(at) || LLVMIsAStoreInst(at)) &&
          LLVMGetOrdering(at) != LLVMAtomicOrderingNotAtomic);
}

/* For a libc string or memory function, how many of its leading arguments it writes through: 1 for
 * strcpy, 0 for strlen. -1 for any other call. */
static int written_arguments(const struct unit *unit, LLVMValueRef call) {
  static const char *const writers[] = {"memcpy",  "memmove",  "memset", "strcpy",
                                        "strncpy", "stpcpy",   "strcat", "strncat",
                                        "sprintf", "snprintf", NULL};
  const struct symbol *callee = named_callee(unit, call);
  if (LLVMIsAMemIntrinsic(call))
    return 1;
  if (!callee || callee->definition)
    return -1;
  if (g_strv_contains(writers, callee->name))
    return 1;
  return libc_kind_of(callee->name) == LIBC_READER || strcmp(callee->name, "strdup") == 0 ? 0 : -1;
}

static void each_touch(struct watch *watch, const struct symbol *function, touch_visitor *visit) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (is_atomic(at) || is_sanitizer_check(at))
      continue;
    const int written = ir_is_call(at) ? written_arguments(function->unit, at) : -1;
    const int first = LLVMIsAStoreInst(at) ? 1 : 0;
    const int end = written >= 0 ? (int)LLVMGetNumArgOperands(at)
                                 : first + (LLVMIsALoadInst(at) || LLVMIsAStoreInst(at));
    for (int i = first; i < end; i++) {
      LLVMValueRef pointer = LLVMGetOperand(at, i);
      const char *place = LLVMTypeOf(pointer) == watch->ir->pointer
                              ? name_of_place(function->unit, watch->ir->module, pointer)
                              : NULL;
      if (place)
        visit(watch, place, at, pointer, LLVMIsAStoreInst(at) || i < written);
    }
  }
}

static void list_place(struct watch *watch, const char *place, LLVMValueRef at,
                       LLVMValueRef pointer, bool is_write) {
  (void)at, (void)pointer, (void)is_write;
  g_hash_table_insert(watch->records, (char *)place, NULL);
}

static void report_touch(struct watch *watch, const char *place, LLVMValueRef at,
                         LLVMValueRef pointer, bool is_write) {
  struct ir *ir = watch->ir;
  if (!watch->is_of_all && !g_hash_table_contains(watch->records, place))
    return;
  LLVMValueRef record = g_hash_table_lookup(watch->records, place);
  if (!record) {
    struct ir_record fields = {0};
    IR_FIELD(fields, struct tc_shared_place, name) = ir_string(ir, place);
    record = ir_add_private(ir, ir_record_value(ir, &fields, sizeof(struct tc_shared_place)),
                            "twincall.place", false);
    g_hash_table_insert(watch->records, (char *)place, record);
  }
  ir_position_before(ir, at);
  IR_HOOK(ir, "__twincall_touch", ir->nothing, record, pointer, ir_number(ir, is_write));
}

static int locking_at(const struct unit *unit, LLVMValueRef at) {
  const struct symbol *callee = named_callee(unit, at);
  if (is_atomic(at) || g_str_has_prefix(ir_callee_name(at), "llvm.threadlocal"))
    return TC_SYNCHRONISES_OTHERWISE;
  return callee && !callee->definition ? locking_by(callee->name) : NO_LOCKING;
}

static void report_locking(struct ir *ir, const struct symbol *function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, at, instructions) {
    const int locking = locking_at(function->unit, at);
    if (locking == NO_LOCKING)
      continue;
    const bool has_lock = locking != TC_SYNCHRONISES_OTHERWISE && LLVMGetNumArgOperands(at) > 0 &&
                          LLVMTypeOf(LLVMGetOperand(at, 0)) == ir->pointer;
    const bool has_result = has_lock && LLVMIsACallInst(at) && LLVMTypeOf(at) == ir->i32;
    ir_position_before(ir, has_result ? LLVMGetNextInstruction(at) : at);
    IR_HOOK(ir, "__twincall_locking", ir->nothing, ir_number(ir, locking),
            has_lock ? LLVMGetOperand(at, 0) : LLVMConstNull(ir->pointer),
            has_result ? at : LLVMConstNull(ir->i32));
  }
}

/* Chooses the places to watch: those that the changed code can touch. If it uses locks itself, all
 * are watched, since its callers may rely on it to lock for them, as with a lock wrapper. */
static void choose_places(const struct check *check, struct watch *watch) {
  g_autoptr(GHashTable) reach = g_hash_table_new(NULL, NULL);
  for (int side = 0; side < TC_SIDES; side++) {
    FOR_EACH (struct symbol *, symbol, check->definitions[side]) {
      watch->is_of_all |= is_new_code(symbol) && uses_locks(symbol);
      if (side == TC_NEW && is_new_code(symbol))
        add_reach(reach, symbol);
    }
  }
  FOR_EACH_SYMBOL (symbol, reach)
    if (is_compiled_code(symbol))
      each_touch(watch, symbol, list_place);
}

void watch_sharing(struct check *check) {
  if (check->is_single || !can_follow_locks(check))
    return;
  g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
  struct watch watch = {&check->twin.ir, records, false};
  choose_places(check, &watch);
  for (int side = 0; side < TC_SIDES; side++) {
    FOR_EACH (const struct symbol *, symbol, check->definitions[side]) {
      if (!is_compiled_code(symbol))
        continue;
      if (is_project_code(symbol))
        each_touch(&watch, symbol, report_touch);
      report_locking(watch.ir, symbol);
    }
  }
}
