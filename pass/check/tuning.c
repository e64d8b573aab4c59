/* Spends compile time and coverage only where they help the search. */
#include "check.h"
#include "coverage.h"
#include "parts.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Sizes in unoptimized instructions; the optimizer takes about a second for 20,000. It pays off
 * more with a harness, which spends most of its time in the project's code, unlike a sequence of
 * calls. */
enum { MOST_TO_OPTIMIZE = 15000, MOST_TO_OPTIMIZE_FOR_HARNESS = 100000 };
enum { MOST_IN_ONE_PIECE = 200000 };

/* Unchanged old functions get no coverage, as the new side's says the same. Changed ones are kept
 * from being inlined into them, where they would lose theirs. */
static void spare_coverage(const struct check *check) {
  FOR_EACH (const struct symbol *, symbol, check->definitions[TC_OLD]) {
    if (!symbol->is_function || !symbol->value || !symbol->is_wanted || !symbol->counterpart)
      continue;
    if (symbol->is_changed)
      ir_remove_attribute(symbol->value, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_add_attribute(symbol->value, symbol->is_changed ? "noinline" : "nosanitize_coverage");
  }
}

static size_t count_instructions(LLVMModuleRef module) {
  size_t count = 0;
  FOR_EACH_FUNCTION (function, module)
    count += bridge_count_instructions(function);
  return count;
}

static void run_passes(LLVMModuleRef module, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, options);
  LLVMDisposePassBuilderOptions(options);
  if (error) {
    char *message = LLVMGetErrorMessage(error);
    ir_diagnose(module, NULL, LLVMDSError, "internal error: %s", message);
    LLVMDisposeErrorMessage(message);
  }
}

static void forbid_optimizing(LLVMModuleRef module) {
  FOR_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    static const char *const rivals[] = {"alwaysinline", "optsize", "minsize"};
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
      ir_remove_attribute(function, LLVMAttributeFunctionIndex, rivals[i]);
    ir_add_attribute(function, "noinline");
    ir_add_attribute(function, "optnone");
  }
}

/* A large worker gets its locals into registers and no more. It builds three times sooner, and its
 * code runs about a quarter slower. */
void simplify_worker(LLVMModuleRef module, bool is_large) {
  run_passes(module, "function(sroa,early-cse)");
  drop_repeated_checks(module);
  if (is_large) {
    run_passes(module, "function(simplifycfg)");
    forbid_optimizing(module);
  }
}

void tune_worker(struct check *check) {
  LLVMModuleRef module = check->twin.ir.module;
  spare_coverage(check);
  run_passes(module, "strip-nonlinetable-debuginfo,always-inline");
  size_t size = count_instructions(module);
  size_t most = check->harness[TC_NEW] ? MOST_TO_OPTIMIZE_FOR_HARNESS : MOST_TO_OPTIMIZE;
  if (size > MOST_IN_ONE_PIECE)
    compile_in_parts(check);
  else
    simplify_worker(module, size > most);
}

static bool is_address(LLVMValueRef number) {
  if (LLVMIsAPtrToIntInst(number))
    return true;
  LLVMOpcode operation = LLVMIsABinaryOperator(number) ? LLVMGetInstructionOpcode(number) : 0;
  return (operation == LLVMAnd || operation == LLVMAdd) &&
         (is_address(LLVMGetOperand(number, 0)) || is_address(LLVMGetOperand(number, 1)));
}

/* Drops libFuzzer's tracing of UBSan's comparisons and of comparisons of addresses, which no input
 * can steer. */
static void drop_idle_traces(LLVMModuleRef host, const char *hook) {
  g_autoptr(GPtrArray) calls = ir_calls_to(LLVMGetNamedFunction(host, hook));
  FOR_EACH (LLVMValueRef, call, calls)
    if (is_sanitizer_check(LLVMGetNextInstruction(call)) || is_address(LLVMGetOperand(call, 0)) ||
        is_address(LLVMGetOperand(call, 1)))
      LLVMInstructionEraseFromParent(call);
}

static void listen_to_narrow_traces(LLVMModuleRef host) {
  static const char *const traces[] = {"cmp1",       "cmp4",       "cmp8",
                                       "const_cmp1", "const_cmp4", "switch"};
  for (size_t i = 0; i < G_N_ELEMENTS(traces); i++) {
    g_autofree char *theirs = g_strconcat("__sanitizer_cov_trace_", traces[i], NULL);
    g_autofree char *ours = g_strconcat("__twincall_trace_", traces[i], NULL);
    if (LLVMGetNamedFunction(host, theirs))
      ir_rename(LLVMGetNamedFunction(host, theirs), ours);
  }
}

/* Runs before the barriers go in, so that their branches and comparisons do not steer the
 * search. */
void add_fuzzing_coverage(LLVMModuleRef host) {
  FOR_EACH_FUNCTION (function, host)
    if (!LLVMIsDeclaration(function) && !*ir_string_attribute(function, CLONE_ATTRIBUTE))
      ir_add_attribute(function, "nosanitize_coverage");
  add_coverage_of_own_branches(host);
  drop_idle_traces(host, "__sanitizer_cov_trace_cmp8");
  drop_idle_traces(host, "__sanitizer_cov_trace_const_cmp8");
  listen_to_narrow_traces(host);
  FOR_EACH_FUNCTION (function, host)
    if (!LLVMIsDeclaration(function))
      ir_add_attribute(function, "nosanitize_coverage");
}
