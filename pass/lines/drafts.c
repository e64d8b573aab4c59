/* Copies a function, and inlines the helpers that only its side has. Code that a patch only moves
 * into a helper then matches the other side. */
#include "drafts.h"

#include "ir/bridge_copies.h"

#include <string.h>

enum { MOST_INLINED = 200, MOST_INSTRUCTIONS = 100000 };

/* Each instruction is tagged with its index in `origins`. The tag is metadata, since that survives
 * copying and inlining. */
static unsigned tag_kind(LLVMValueRef value) {
  static const char name[] = "twincall.origin";
  return LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(value)), name, strlen(name));
}

const struct origin *origin_in(const struct draft *draft, LLVMValueRef instruction) {
  LLVMValueRef node = LLVMGetMetadata(instruction, tag_kind(instruction));
  return node ? draft->origins->pdata[LLVMConstIntGetZExtValue(LLVMGetOperand(node, 0))] : NULL;
}

static void tag_original(const struct draft *draft, const struct symbol *function,
                         const struct origin *call) {
  const struct ir *ir = &draft->twin->ir;
  const unsigned kind = tag_kind(function->value);
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, instruction, instructions) {
    struct origin origin = {instruction, function, call};
    LLVMMetadataRef index = LLVMValueAsMetadata(ir_number(ir, draft->origins->len));
    g_ptr_array_add(draft->origins, g_memdup2(&origin, sizeof origin));
    LLVMSetMetadata(instruction, kind,
                    LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, &index, 1)));
  }
}

static void untag_original(const struct symbol *function) {
  const unsigned kind = tag_kind(function->value);
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, instruction, instructions)
    LLVMSetMetadata(instruction, kind, NULL);
}

static bool is_one_sided(const struct symbol *symbol) {
  return symbol && symbol->is_defined && !symbol->counterpart && symbol->file &&
         (symbol->path || !g_path_is_absolute(symbol->file));
}

/* A function without a counterpart is no new helper if the other side has it too: it moved from
 * another file, or is a header's static function that one more file includes. */
static bool has_namesake_on_other_side(const struct twin *twin, const struct symbol *function) {
  FOR_EACH (const struct unit *, unit, twin->units) {
    const struct symbol *namesake = unit_find(unit, function->name);
    if (unit->side != function->unit->side && namesake &&
        (!function->is_local || g_strcmp0(namesake->file, function->file) == 0))
      return true;
  }
  return false;
}

static struct symbol *helper_called_by(const struct draft *draft, LLVMValueRef call) {
  struct symbol *callee = ir_is_call(call) ? g_hash_table_lookup(draft->symbol->unit->by_value,
                                                                 LLVMGetCalledValue(call))
                                           : NULL;
  return is_one_sided(callee) && callee->is_function &&
                 !has_namesake_on_other_side(draft->twin, callee)
             ? callee
             : NULL;
}

static bool can_inline(const struct draft *draft, LLVMValueRef call, const struct origin *origin,
                       const struct symbol *helper) {
  for (const struct origin *outer = origin; outer; outer = outer->call)
    if (outer->function == helper)
      return false;
  LLVMTypeRef type = LLVMGlobalGetValueType(helper->value);
  FOR_EACH_BLOCK (block, helper->value)
    if (bridge_is_address_taken(block))
      return false;
  return origin && !LLVMIsDeclaration(helper->value) && type == LLVMGetCalledFunctionType(call) &&
         !LLVMIsFunctionVarArg(type) &&
         bridge_count_instructions(draft->function) < MOST_INSTRUCTIONS;
}

/* Inlining a call leaves all other calls as they are, so one list serves for a whole round. */
static void inline_helpers(const struct draft *draft, GHashTable *inlined, GHashTable *refused) {
  for (unsigned count = 0, before = 1; count != before;) {
    before = count;
    g_autoptr(GPtrArray) calls = ir_instructions(draft->function);
    for (guint i = calls->len; i-- > 0;)
      if (!helper_called_by(draft, calls->pdata[i]))
        g_ptr_array_remove_index_fast(calls, i);
    FOR_EACH (LLVMValueRef, call, calls) {
      struct symbol *helper = helper_called_by(draft, call);
      const struct origin *origin = origin_in(draft, call);
      bool is_inlined = count < MOST_INLINED && can_inline(draft, call, origin, helper);
      if (is_inlined) {
        tag_original(draft, helper, origin);
        is_inlined = bridge_inline(call);
        untag_original(helper);
      }
      g_hash_table_add(is_inlined ? inlined : refused, helper);
      count += is_inlined;
    }
  }
}

static bool names_first_field(LLVMValueRef at) {
  return LLVMIsAGetElementPtrInst(at) && LLVMGetNumOperands(at) == 3 &&
         LLVMGetTypeKind(LLVMGetGEPSourceElementType(at)) == LLVMStructTypeKind &&
         LLVMIsNull(LLVMGetOperand(at, 1)) && LLVMIsNull(LLVMGetOperand(at, 2));
}

/* Folding would turn &s->first into s, and lose which field was meant; that matters if the patch
 * reorders the fields. So the getelementptr's leading 0 is hidden behind an opaque value
 * meanwhile. */
static void fold(const struct draft *draft) {
  const struct ir *ir = &draft->twin->ir;
  g_autoptr(GPtrArray) instructions = ir_instructions(draft->function);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir->context);
  LLVMPositionBuilderBefore(builder, instructions->pdata[0]);
  LLVMValueRef unknown = LLVMBuildLoad2(builder, ir->i32, LLVMConstNull(ir->pointer), "");
  LLVMSetVolatile(unknown, true);
  LLVMDisposeBuilder(builder);
  FOR_EACH (LLVMValueRef, at, instructions)
    if (names_first_field(at) && LLVMTypeOf(LLVMGetOperand(at, 1)) == ir->i32)
      LLVMSetOperand(at, 1, unknown);
  bridge_fold(draft->function);
  LLVMReplaceAllUsesWith(unknown, LLVMConstNull(ir->i32));
  LLVMInstructionEraseFromParent(unknown);
}

static void free_step(void *step) {
  g_ptr_array_unref(((struct step *)step)->jumps);
  g_free(step);
}

struct draft *draft_new(const struct twin *twin, const struct symbol *symbol, GHashTable *inlined,
                        GHashTable *refused) {
  struct draft *draft = g_new(struct draft, 1);
  *draft = (struct draft){.symbol = symbol,
                          .twin = twin,
                          .origins = g_ptr_array_new_with_free_func(g_free),
                          .locals = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          .codes = g_hash_table_new(NULL, NULL),
                          .actions = g_ptr_array_new_with_free_func(g_free),
                          .steps = g_ptr_array_new_with_free_func(free_step)};
  tag_original(draft, symbol, NULL);
  draft->function = bridge_clone_function(symbol->value);
  untag_original(symbol);
  if (inlined)
    inline_helpers(draft, inlined, refused);
  fold(draft);
  find_locals(draft);
  return draft;
}

void draft_free(struct draft *draft) {
  if (!draft)
    return;
  bridge_drop_body(draft->function);
  bridge_erase_global(draft->function);
  g_ptr_array_unref(draft->origins);
  g_hash_table_unref(draft->locals);
  g_hash_table_unref(draft->codes);
  g_ptr_array_unref(draft->actions);
  g_ptr_array_unref(draft->steps);
  g_free(draft);
}
