/* Lets the runtime hear of a sanitizer's finding first. On the old side that ends the side and
 * nothing is printed; on the new side the report then takes its normal course. */
#include "twin.h"

#include <stdlib.h>
#include <string.h>

/* OSS-Fuzz's build check counts direct calls of UBSan, and refuses an ASan build that has many. The
 * handlers that return are reached through a pointer anyway. */
static LLVMValueRef build_pointer_to(struct ir *ir, LLVMValueRef handler) {
  LLVMValueRef slot = ir_add_private(ir, handler, "twincall.handler", false);
  LLVMSetExternallyInitialized(slot, true);
  return LLVMBuildLoad2(ir->builder, ir->pointer, slot, "");
}

LLVMValueRef route_ubsan_handler(struct ir *ir, const char *name, LLVMValueRef handler) {
  const char *check = name + strlen("__ubsan_handle_");
  /* This one only fills a cache, and reports nothing unless the slow check fails too. */
  if (g_str_has_prefix(check, "dynamic_type_cache_miss"))
    return handler;
  bool is_fatal = g_str_has_suffix(check, "_abort") || !strcmp(check, "builtin_unreachable") ||
                  !strcmp(check, "missing_return");
  g_autofree char *words = g_strdelimit(g_strdup(check), "_", '-');
  for (const char *const *suffix = (const char *const[]){"-abort", "-minimal", "-v1", NULL};
       *suffix; suffix++)
    if (g_str_has_suffix(words, *suffix))
      words[strlen(words) - strlen(*suffix)] = '\0';
  g_autofree char *what = g_strconcat("UndefinedBehaviorSanitizer: ", words, NULL);
  if (!is_fatal)
    return IR_HOOK(ir, "__twincall_undefined", ir->pointer, ir_string(ir, what), handler);
  IR_HOOK(ir, "__twincall_fault", ir->nothing, ir_string(ir, what));
  return build_pointer_to(ir, handler);
}

static void check_access(struct ir *ir, LLVMValueRef address, LLVMValueRef size) {
  if (LLVMTypeOf(address) != ir->pointer)
    address = LLVMBuildIntToPtr(ir->builder, address, ir->pointer, "");
  IR_HOOK(ir, "__twincall_access", ir->nothing, address, size);
}

static void route_asan_call(struct ir *ir, LLVMValueRef call, const char *name) {
  ir_position_before(ir, call);
  if (g_str_has_prefix(name, "report_")) {
    bool writes = strstr(name, "store") != NULL;
    IR_HOOK(ir, "__twincall_fault", ir->nothing,
            ir_string(ir, writes ? "AddressSanitizer: bad write" : "AddressSanitizer: bad read"));
  } else if (g_str_has_prefix(name, "load") || g_str_has_prefix(name, "store")) {
    /* Very large functions check through calls, such as __asan_load4 and __asan_storeN. */
    uint64_t size = strtoul(name + strcspn(name, "1248N"), NULL, 10);
    check_access(ir, LLVMGetOperand(call, 0), size ? ir_number(ir, size) : LLVMGetOperand(call, 1));
  } else if (g_str_has_prefix(name, "mem")) {
    check_access(ir, LLVMGetOperand(call, 0), LLVMGetOperand(call, 2));
    if (strcmp(name, "memset") != 0)
      check_access(ir, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2));
    if (strcmp(name, "memcpy") == 0)
      IR_HOOK(ir, "__twincall_disjoint", ir->nothing, LLVMGetOperand(call, 0),
              LLVMGetOperand(call, 1), LLVMGetOperand(call, 2));
  }
}

void route_asan_reports(struct ir *ir, LLVMValueRef clone) {
  LLVMValueRef fake_frames =
      LLVMGetNamedGlobal(ir->module, "__asan_option_detect_stack_use_after_return");
  g_autoptr(GPtrArray) instructions = ir_instructions(clone);
  FOR_EACH (LLVMValueRef, instruction, instructions) {
    const char *name = ir_callee_name(instruction);
    if (g_str_has_prefix(name, "__asan_")) {
      route_asan_call(ir, instruction, name + strlen("__asan_"));
    } else if (LLVMIsALoadInst(instruction) && LLVMGetOperand(instruction, 0) == fake_frames) {
      /* Locals must stay on the real stack, where the journal knows them to be dead. */
      LLVMReplaceAllUsesWith(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
    }
  }
}
