/* The stages of the pass, in order. TWINCALL_RECORD and TWINCALL_BASE choose between recording the
 * old revision and building the twin: clang accepts no options for a plugin of this kind. */
#include "pass.h"

#include "check/check.h"
#include "check/widths.h"
#include "run/files.h"
#include "run/run.h"

#include <llvm-c/Analysis.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

static const char *setting(const char *name) {
  const char *value = g_getenv(name);
  return value && *value ? value : NULL;
}

/* Clang's release builds skip the verifier; tests ask for it. */
static void verify(LLVMModuleRef module) {
  char *message = NULL;
  if (setting("TWINCALL_VERIFY") && LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
    ir_diagnose(module, NULL, LLVMDSError, "internal error: emitted invalid IR: %s", message);
  LLVMDisposeMessage(message);
}

static bool has_code(LLVMModuleRef module) {
  FOR_EACH_FUNCTION (function, module)
    if (!LLVMIsDeclaration(function))
      return true;
  return false;
}

static bool can_work_on(LLVMModuleRef module) {
  unsigned major;
  unsigned minor;
  unsigned patch;
  LLVMGetVersion(&major, &minor, &patch);
  if (major != LLVM_VERSION_MAJOR)
    ir_diagnose(module, NULL, LLVMDSError,
                "this plugin is for clang %d, not %u; use `twincall config --cc`",
                LLVM_VERSION_MAJOR, major);
  else if (!g_str_has_prefix(LLVMGetTarget(module), "x86_64") ||
           !strstr(LLVMGetTarget(module), "linux") ||
           LLVMPointerSize(LLVMGetModuleDataLayout(module)) != sizeof(void *))
    ir_diagnose(module, NULL, LLVMDSError, "the target is %s; only x86-64 Linux is supported",
                LLVMGetTarget(module));
  else if (has_code(module) && !bridge_has_type_information(module))
    ir_diagnose(module, NULL, LLVMDSError,
                "types come from debug information; compile with -g, and without a later -g0, -g1 "
                "or -gline-tables-only");
  else
    return true;
  return false;
}

static void instrument(struct twin *twin) {
  if (twin->run) {
    choose_targets(twin);
    account_for_changes(twin);
  }
  prepare_clones(twin);
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols) {
    if (symbol->is_function && symbol->is_defined && (symbol->is_changed || !symbol->counterpart)) {
      ir_position_at_entry(&twin->ir, symbol->value);
      IR_HOOK(&twin->ir, "__twincall_enter", twin->ir.pointer, function_record(twin, symbol));
    }
  }
  bind_symbols(twin);
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols)
    if (symbol->is_function && symbol->is_defined && symbol->marks & MARK_DIFF)
      add_shim(twin, symbol);
  emit_tables(twin);
  remove_leftovers(twin);
}

static void build_twin(LLVMModuleRef module, struct base *base) {
  struct twin twin = twin_open(module, base);
  const char *run_folder = setting(RUN_VARIABLE);
  twin.run = run_folder ? run_open(module, run_folder) : NULL;
  if ((twin.run || !run_folder) && pair_revisions(&twin)) {
    marks_remove_assumptions(module);
    watch_plain_code(&twin.ir);
    guard_changed_layouts(&twin);
    if (link_units(&twin))
      instrument(&twin);
  }
  if (twin.run)
    run_close(twin.run, module);
  twin_close(&twin);
}

void pass_before_optimizer(LLVMModuleRef module, unsigned level) {
  const char *record = setting("TWINCALL_RECORD");
  const char *folder = setting("TWINCALL_BASE");
  LLVMValueRef target = marks_first_target(module);
  if (LLVMGetNamedGlobal(module, "twincall.module"))
    return; /* bitcode that has been through here, as with -save-temps or -emit-llvm */
  if (setting(WIDTHS_VARIABLE)) {
    print_widths(module);
  } else if (setting("TWINCALL_PLAN")) {
    if (can_work_on(module))
      build_worker(module, setting("TWINCALL_PLAN"));
  } else if (record && folder) {
    ir_diagnose(module, NULL, LLVMDSError, "set TWINCALL_RECORD or TWINCALL_BASE, not both");
  } else if (record) {
    if (can_work_on(module))
      base_record(module, level, record);
    marks_remove_assumptions(module);
  } else if (folder) {
    struct base *base = can_work_on(module) ? base_open(module, level, folder) : NULL;
    if (base) {
      build_twin(module, base);
      base_close(base);
    }
  } else if (target) {
    ir_diagnose(module, target, LLVMDSError,
                "%s is marked, but there is no base to compare it with; set TWINCALL_BASE, or "
                "TWINCALL_RECORD if this is the old revision",
                ir_name(target));
  } else {
    marks_remove_assumptions(module);
  }
  verify(module);
}

static const char *side_of(LLVMValueRef function) {
  return LLVMIsDeclaration(function) ? "" : ir_string_attribute(function, CLONE_ATTRIBUTE);
}

static LLVMValueRef load_thread_state(struct ir *ir, LLVMValueRef clone) {
  LLVMValueRef variable = LLVMGetNamedGlobal(ir->module, "__twincall_thread");
  if (!variable) {
    variable = LLVMAddGlobal(ir->module, ir->pointer, "__twincall_thread");
    LLVMSetThreadLocalMode(variable, LLVMInitialExecTLSModel);
  }
  bridge_gather_allocas(clone);
  ir_position_at_entry(ir, clone);
  return load_state(ir, ir_call_intrinsic(ir, "llvm.threadlocal.address", &variable, 1),
                    ir->pointer, 0);
}

/* What the optimizer learnt about a clone's effects does not cover the barriers, and under LTO it
 * runs again. */
static void forget_effects(LLVMValueRef holder, unsigned parameters) {
  static const char *const of_function[] = {"memory", "willreturn", "nosync", "nofree",
                                            "speculatable"};
  for (size_t i = 0; i < G_N_ELEMENTS(of_function); i++)
    ir_remove_attribute(holder, LLVMAttributeFunctionIndex, of_function[i]);
  static const char *const of_parameter[] = {"writeonly", "initializes", "nocapture", "captures"};
  for (unsigned parameter = 1; parameter <= parameters; parameter++)
    for (size_t i = 0; i < G_N_ELEMENTS(of_parameter); i++)
      ir_remove_attribute(holder, parameter, of_parameter[i]);
}

void pass_after_optimizer(LLVMModuleRef module, unsigned level) {
  (void)level;
  bool is_worker = LLVMGetNamedGlobal(module, PLAN_SYMBOL);
  if (is_worker)
    add_fuzzing_coverage(module);
  /* A worker compares what a call writes into the locals of a harness. */
  g_autoptr(GHashTable) local_parameters = is_worker ? NULL : find_local_parameters(module);
  struct ir ir = ir_open(module);
  FOR_EACH_FUNCTION (function, module) {
    bool is_old = strcmp(side_of(function), "old") == 0;
    if (!is_old && strcmp(side_of(function), "new") != 0)
      continue;
    LLVMValueRef state = load_thread_state(&ir, function);
    g_autoptr(GPtrArray) own_code = ir_instructions(function);
    if (is_old || is_worker)
      add_step_counts(&ir, function, state, !is_worker);
    add_barriers(&ir, own_code, state, local_parameters);
    fill_large_locals(&ir, function, state);
    expand_hooks(&ir, function, state);
    if (!is_worker)
      look_up_callees_inline(&ir, function, state, is_old ? TC_OLD : TC_NEW);
    forget_effects(function, LLVMCountParams(function));
    LLVMAddTargetDependentFunctionAttr(function, CLONE_ATTRIBUTE, "guarded");
  }
  ir_close(&ir);
  verify(module);
}

void pass_after_sanitizers(LLVMModuleRef module, unsigned level) {
  (void)level;
  struct ir ir = ir_open(module);
  FOR_EACH_FUNCTION (function, module) {
    if (strcmp(side_of(function), "guarded") != 0)
      continue;
    if (ir_has_attribute(function, LLVMAttributeFunctionIndex, "sanitize_address"))
      route_asan_reports(&ir, function);
    LLVMAddTargetDependentFunctionAttr(function, CLONE_ATTRIBUTE, "done");
  }
  ir_close(&ir);
  verify(module);
}
