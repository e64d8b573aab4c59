#include "safeguards.h"

#include <fcntl.h>
#include <string.h>

enum safeguard {
  ORDERS = 1 << 0, /* any atomic or volatile access */
  ACQUIRES = 1 << 1,
  RELEASES = 1 << 2,
  UPDATES = 1 << 3, /* reads and writes in one step */
  LEARNS_FROM_UPDATE = 1 << 4,
  WIPES = 1 << 5,
  WAKES = 1 << 6,
  WAKES_ALL = 1 << 7,
  MINDS_LINKS = 1 << 8,
  OF_A_LOCK = ORDERS | ACQUIRES | RELEASES | UPDATES | LEARNS_FROM_UPDATE,
};

static unsigned safeguards_of_ordering(LLVMAtomicOrdering ordering) {
  switch (ordering) {
  case LLVMAtomicOrderingAcquire:
    return ACQUIRES;
  case LLVMAtomicOrderingRelease:
    return RELEASES;
  case LLVMAtomicOrderingAcquireRelease:
  case LLVMAtomicOrderingSequentiallyConsistent:
    return ACQUIRES | RELEASES;
  default:
    return 0;
  }
}

/* Whether the value is really used. Unoptimized code stores a result in a temporary even if nothing
 * reads it. */
static bool is_used(LLVMValueRef value) {
  FOR_EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    const bool is_put_aside = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == value;
    if (!is_put_aside && !LLVMIsABinaryOperator(user) && !LLVMIsACastInst(user))
      return true;
    if (!is_put_aside && is_used(user))
      return true;
    if (is_put_aside && !LLVMIsAAllocaInst(LLVMGetOperand(user, 1)))
      return true;
    if (!is_put_aside)
      continue;
    FOR_EACH_USE (reading, LLVMGetOperand(user, 1))
      if (LLVMIsALoadInst(LLVMGetUser(reading)) && LLVMGetFirstUse(LLVMGetUser(reading)))
        return true;
  }
  return false;
}

static unsigned safeguards_of_access(LLVMValueRef at) {
  const bool is_store = LLVMIsAStoreInst(at) != NULL;
  const bool is_local = LLVMIsAAllocaInst(bridge_underlying_object(LLVMGetOperand(at, is_store)));
  if (is_local || is_sanitizer_check(at) ||
      (!LLVMGetVolatile(at) && LLVMGetOrdering(at) == LLVMAtomicOrderingNotAtomic))
    return 0;
  return ORDERS | (safeguards_of_ordering(LLVMGetOrdering(at)) & (is_store ? RELEASES : ACQUIRES));
}

static bool has_flag(LLVMValueRef call, unsigned number, uint64_t flag) {
  LLVMValueRef flags = number < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, number) : NULL;
  return flags && LLVMIsAConstantInt(flags) && LLVMConstIntGetZExtValue(flags) & flag;
}

static unsigned safeguards_of_call(LLVMValueRef call) {
  static const char *const wipers[] = {
      "explicit_bzero", "__explicit_bzero_chk", "explicit_memset", "memset_explicit",
      "memset_s",       "OPENSSL_cleanse",      "sodium_memzero",  NULL};
  static const char *const wakers[] = {"pthread_cond_signal", "cnd_signal", "sem_post", NULL};
  static const char *const criers[] = {"pthread_cond_broadcast", "cnd_broadcast", NULL};
  const char *name = ir_callee_name(call);
  const bool minds_links =
      g_str_has_prefix(name, "lstat") || strcmp(name, "lchown") == 0 ||
      (g_str_has_prefix(name, "open") &&
       has_flag(call, 1 + (strstr(name, "at") != NULL), O_NOFOLLOW)) ||
      (g_str_has_prefix(name, "fstatat") && has_flag(call, 3, AT_SYMLINK_NOFOLLOW));
  return (g_strv_contains(wipers, name) ? WIPES : 0) | (g_strv_contains(wakers, name) ? WAKES : 0) |
         (g_strv_contains(criers, name) ? WAKES | WAKES_ALL : 0) | (minds_links ? MINDS_LINKS : 0);
}

static unsigned safeguards_at(LLVMValueRef at) {
  if (LLVMIsALoadInst(at) || LLVMIsAStoreInst(at))
    return safeguards_of_access(at);
  if (LLVMIsAAtomicCmpXchgInst(at))
    return ORDERS | UPDATES | LEARNS_FROM_UPDATE |
           safeguards_of_ordering(LLVMGetCmpXchgSuccessOrdering(at));
  if (LLVMIsAAtomicRMWInst(at))
    return ORDERS | UPDATES | (is_used(at) ? LEARNS_FROM_UPDATE : 0) |
           safeguards_of_ordering(LLVMGetOrdering(at));
  if (LLVMIsAFenceInst(at))
    return ORDERS | safeguards_of_ordering(LLVMGetOrdering(at));
  return ir_is_call(at) ? safeguards_of_call(at) : 0;
}

/* The safeguards that this instruction can replace: a pthread or mtx call replaces any atomic, and
 * a volatile store replaces explicit_bzero. */
static unsigned substitutes_at(LLVMValueRef at) {
  const char *callee = ir_callee_name(at);
  const bool is_threads = g_str_has_prefix(callee, "pthread_") || g_str_has_prefix(callee, "mtx_");
  if ((is_threads && g_str_has_suffix(callee, "lock")) || g_str_equal(callee, "pthread_once"))
    return OF_A_LOCK;
  return LLVMIsAStoreInst(at) && LLVMGetVolatile(at) ? WIPES : 0;
}

static unsigned collect(const struct symbol *function, unsigned (*of)(LLVMValueRef)) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  unsigned safeguards = 0;
  FOR_EACH (LLVMValueRef, at, instructions)
    safeguards |= of(at);
  return safeguards;
}

const char *find_lost_safeguard(struct symbol *new_function) {
  unsigned lost = new_function->is_changed ? collect(new_function->counterpart, safeguards_at) : 0;
  if (!lost)
    return NULL;
  g_autoptr(GHashTable) reach = reach_of(new_function);
  FOR_EACH_SYMBOL (function, reach)
    if (function->is_function)
      lost &= ~(collect(function, safeguards_at) | collect(function, substitutes_at));
  if (lost & ORDERS)
    return "no longer makes an atomic or volatile access, which no single thread shows";
  if (lost & (UPDATES | LEARNS_FROM_UPDATE))
    return "no longer reads and writes in one atomic step, which no single thread shows";
  if (lost & (ACQUIRES | RELEASES))
    return "orders its atomic accesses less strictly, which no single thread shows";
  if (lost & (WAKES | WAKES_ALL))
    return "wakes fewer threads that wait, which no single thread shows";
  if (lost & MINDS_LINKS)
    return "now follows symbolic links, and no generated file is one";
  return lost ? "no longer wipes memory in a way that a compiler must keep, which no call shows"
              : NULL;
}
