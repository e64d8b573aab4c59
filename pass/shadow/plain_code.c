/* Code outside marked calls stays as it is, except that the runtime must hear when the program
 * takes over a signal or leaves without running its exit handlers. */
#include "clones/twin.h"

static GPtrArray *plain_calls_to(LLVMModuleRef module, const char *name) {
  LLVMValueRef function = LLVMGetNamedFunction(module, name);
  return ir_calls_to(function && LLVMIsDeclaration(function) ? function : NULL);
}

static void announce_calls(struct ir *ir, const char *const *names, const char *hook) {
  for (; *names; names++) {
    g_autoptr(GPtrArray) calls = plain_calls_to(ir->module, *names);
    FOR_EACH (LLVMValueRef, call, calls) {
      ir_position_before(ir, call);
      ir_call_hook(ir, hook, ir->nothing, NULL, 0);
    }
  }
}

void watch_plain_code(struct ir *ir) {
  static const char *const replaced[][2] = {
      {"sigaction", "__twincall_sigaction"},
      {"signal", "__twincall_signal"},
      {"__sysv_signal", "__twincall_sysv_signal"},
      {"_exit", "__twincall_exit_now"},
      {"_Exit", "__twincall_exit_now"},
      {"quick_exit", "__twincall_quick_exit"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(replaced); i++) {
    g_autoptr(GPtrArray) calls = plain_calls_to(ir->module, replaced[i][0]);
    FOR_EACH (LLVMValueRef, call, calls) {
      LLVMValueRef hook = LLVMGetNamedFunction(ir->module, replaced[i][1]);
      if (!hook)
        hook = LLVMAddFunction(ir->module, replaced[i][1], LLVMGetCalledFunctionType(call));
      LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, hook);
    }
  }

  static const char *const masks[] = {"sigprocmask", "pthread_sigmask", "sigaltstack", NULL};
  static const char *const execs[] = {"execl",  "execlp", "execle",  "execv",
                                      "execvp", "execve", "execvpe", NULL};
  announce_calls(ir, masks, "__twincall_signals_changed");
  announce_calls(ir, execs, "__twincall_before_exec");
}
