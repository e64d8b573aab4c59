/* Compiles a huge worker in parts, side by side and with the quick register allocator. Each part is
 * a fork of this process, since copying the module would take as long as compiling it. */
#include "check.h"
#include "pass.h"

#include <llvm-c/Support.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The number is fixed, so that the worker does not depend on --jobs. */
enum { PARTS = 4 };

static void share_between_parts(LLVMValueRef global) {
  if (!ir_is_local(global))
    return;
  if (!*ir_name(global))
    ir_rename(global, "twincall.unnamed");
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
}

static bool has_label_addresses(LLVMValueRef function) {
  FOR_EACH_BLOCK (block, function)
    if (bridge_is_address_taken(block))
      return true;
  return false;
}

/* Of a variable that one instruction uses, as each check of UBSan has one; else NULL. */
static LLVMValueRef only_user(LLVMValueRef global) {
  LLVMUseRef use = LLVMGetFirstUse(global);
  LLVMValueRef user = use && !LLVMGetNextUse(use) ? LLVMIsAInstruction(LLVMGetUser(use)) : NULL;
  return user && ir_is_local(global) ? LLVMGetBasicBlockParent(LLVMGetInstructionParent(user))
                                     : NULL;
}

static unsigned part_in(GHashTable *parts, LLVMValueRef global) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(parts, global));
}

/* Shared variables are in part 0. A table of labels must stay with its function. */
static GHashTable *share_out(LLVMModuleRef module) {
  GHashTable *parts = g_hash_table_new(NULL, NULL);
  size_t load[PARTS] = {0};
  FOR_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    share_between_parts(function);
    unsigned part = 0;
    for (unsigned other = has_label_addresses(function) ? PARTS : 1; other < PARTS; other++)
      part = load[other] < load[part] ? other : part;
    load[part] += bridge_count_instructions(function);
    g_hash_table_insert(parts, function, GUINT_TO_POINTER(part));
  }
  FOR_EACH_GLOBAL (global, module) {
    LLVMValueRef user = only_user(global);
    if (user)
      g_hash_table_insert(parts, global, GUINT_TO_POINTER(part_in(parts, user)));
    else
      share_between_parts(global);
  }
  return parts;
}

/* The passes skip the functions of other parts, whose bodies would take longer to delete. */
static void keep_only(LLVMModuleRef module, GHashTable *parts, unsigned part) {
  FOR_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function) || part_in(parts, function) == part)
      continue;
    LLVMSetLinkage(function, LLVMAvailableExternallyLinkage);
    LLVMAddTargetDependentFunctionAttr(function, CLONE_ATTRIBUTE, "elsewhere");
    ir_add_attribute(function, "optnone");
  }
  simplify_worker(module, true);
  for (LLVMValueRef global = LLVMGetFirstGlobal(module), next; global; global = next) {
    next = LLVMGetNextGlobal(global);
    bool is_ours = part_in(parts, global) == part;
    if (is_ours ? ir_is_local(global) && !LLVMGetFirstUse(global)
                : LLVMGetLinkage(global) == LLVMAppendingLinkage)
      LLVMDeleteGlobal(global);
    else if (!is_ours)
      LLVMSetInitializer(global, NULL);
  }
}

/* To spare a few locals their red zones, each part would analyse the functions of all. */
static void skip_stack_safety_analysis(void) {
  LLVMParseCommandLineOptions(2, (const char *[]){"clang", "-asan-use-stack-safety=false"}, NULL);
}

static _Noreturn void compile_part(const struct check *check, GHashTable *parts, unsigned part) {
  LLVMModuleRef module = check->twin.ir.module;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  keep_only(module, parts, part);
  pass_after_optimizer(module, 0);
  skip_stack_safety_analysis();
  bridge_add_address_sanitizer(module);
  pass_after_sanitizers(module, 0);
  char *path =
      g_strdup_printf("%s.%u.o", json_string_value(json_object_get(check->plan, "analysis")), part);
  char *error = bridge_emit_unoptimized(module, path);
  if (error)
    fprintf(stderr, "cannot write %s: %s\n", path, error);
  _exit(error != NULL);
}

static bool has_succeeded(pid_t child) {
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

void compile_in_parts(struct check *check) {
  LLVMModuleRef module = check->twin.ir.module;
  g_autoptr(GHashTable) parts = share_out(module);
  unsigned jobs = MAX(json_integer_value(json_object_get(check->plan, "jobs")), 1);
  pid_t children[PARTS] = {0};
  unsigned finished = 0;
  bool ok = true;
  for (unsigned part = 0; part < PARTS; part++) {
    if (part - finished == jobs)
      ok &= has_succeeded(children[finished++]);
    children[part] = fork();
    if (children[part] == 0)
      compile_part(check, parts, part);
  }
  bridge_empty_module(module);
  while (finished < PARTS)
    ok &= has_succeeded(children[finished++]);
  json_object_set_new(check->analysis, "parts", json_integer(PARTS));
  if (!ok)
    ir_diagnose(module, NULL, LLVMDSError, "cannot compile a part of the worker");
}
