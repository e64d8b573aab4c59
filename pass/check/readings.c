/* Makes the code tell the worker the type of each variable argument just before it reads one. Clang
 * expands `va_arg` to a load through a phi of two addresses: one in the register save area and one
 * in memory. The worker builds its va_lists with all arguments in memory, so only that path is
 * hooked. */
#include "caller.h"
#include "types/made_up.h"

#include <string.h>

enum { NEXT_IN_MEMORY = 2 }; /* the index of overflow_arg_area in a va_list */

struct reader {
  struct check *check;
  GArray *readings;
  const struct symbol *function;
  GHashTable *variables; /* the address of a local to its debug variable */
};

static unsigned add_reading(struct reader *reader, struct made_up_parameter parameter,
                            enum tc_role role, unsigned uses) {
  struct type_table *types = reader->check->twin.types;
  type_id id = made_up_signature(types, &parameter, 1);
  member_at(type_table_get(types, id), 0)->role = role;
  member_at(type_table_get(types, id), 0)->uses = uses;
  g_array_append_val(reader->readings, id);
  return reader->readings->len - 1;
}

/* In the order of enum tc_plain_reading. */
static void add_plain_readings(struct reader *reader) {
  struct type_table *types = reader->check->twin.types;
  const struct made_up_parameter plain[TC_PLAIN_READINGS] = {
      {"", "int", made_up_number(types, TC_SIGNED, "int", sizeof(int))},
      {"", "long", made_up_number(types, TC_SIGNED, "long", sizeof(long))},
      {"", "double", made_up_number(types, TC_FLOAT, "double", sizeof(double))},
      {"", "const char *", made_up_pointer(types, made_up_number(types, TC_CHAR, "char", 1), true)},
      {"", "void *", made_up_pointer(types, 0, false)}};
  for (unsigned i = 0; i < TC_PLAIN_READINGS; i++)
    add_reading(reader, plain[i], i == TC_READS_ONLY_NULL ? TC_OBJECT : TC_GENERATED, 0);
}

static unsigned reading_of_number(LLVMTypeRef type) {
  unsigned bits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
  if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind)
    return TC_READS_DOUBLE;
  return bits == 32 ? TC_READS_INT : bits == 64 ? TC_READS_LONG : TC_READS_UNKNOWN;
}

/* The debug type of parameter `number`, counted from 1, or of the result for 0. */
static LLVMMetadataRef part_of_function(LLVMValueRef function, unsigned number) {
  LLVMMetadataRef subprogram = LLVMIsAFunction(function) ? LLVMGetSubprogram(function) : NULL;
  LLVMMetadataRef signature = subprogram ? bridge_describe(subprogram).type : NULL;
  return signature && number < bridge_describe(signature).element_count
             ? bridge_element(signature, number)
             : NULL;
}

/* The declared type of the variable, parameter or result that takes the pointer. */
static LLVMMetadataRef type_of_taker(const struct reader *reader, LLVMValueRef user,
                                     LLVMValueRef pointer) {
  if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer) {
    LLVMMetadataRef variable = g_hash_table_lookup(reader->variables, LLVMGetOperand(user, 1));
    return variable ? bridge_describe(variable).type : NULL;
  }
  if (LLVMIsAReturnInst(user))
    return part_of_function(reader->function->value, 0);
  const struct symbol *body = body_of_callee(reader->function->unit, user);
  for (unsigned i = 0; ir_is_call(user) && i < LLVMGetNumArgOperands(user); i++)
    if (LLVMGetOperand(user, i) == pointer)
      return part_of_function(body ? body->value : LLVMGetCalledValue(user), i + 1);
  return NULL;
}

/* Infers the pointer's type from a load or store through it, as in `*va_arg(list, int *) = 5`. */
static struct made_up_parameter pointer_for_access(const struct reader *reader, LLVMValueRef user,
                                                   LLVMValueRef pointer) {
  struct type_table *types = reader->check->twin.types;
  bool is_store = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer;
  unsigned number = is_store || LLVMIsALoadInst(user)
                        ? reading_of_number(LLVMTypeOf(is_store ? LLVMGetOperand(user, 0) : user))
                        : TC_READS_UNKNOWN;
  if (number == TC_READS_UNKNOWN)
    return (struct made_up_parameter){0};
  const struct tc_type *plain =
      type_table_get(types, g_array_index(reader->readings, type_id, number));
  return (struct made_up_parameter){
      "", "", made_up_pointer(types, id_of_type(types, type_of(plain, 0)), false)};
}

static struct made_up_parameter find_pointer_type(const struct reader *reader,
                                                  LLVMValueRef pointer) {
  struct made_up_parameter found = {0};
  FOR_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    LLVMMetadataRef type = type_of_taker(reader, user, pointer);
    if (type)
      found = parameter_of_type(reader->check->twin.types, type);
    else if (LLVMIsASelectInst(user) || LLVMIsAPHINode(user))
      found = find_pointer_type(reader, user);
    else if (!is_sanitizer_check(user))
      found = pointer_for_access(reader, user, pointer);
    if (found.type)
      break;
  }
  return found;
}

/* Whether a called function returns a pointer to this struct. If so only the library may make one,
 * even if no declared parameter takes it. */
static bool is_returned(const struct check *check, const struct tc_type *type) {
  FOR_EACH (const struct entry *, entry, check->entries) {
    const struct tc_type *signature = is_called(entry) ? signature_of(check, entry, TC_NEW) : NULL;
    const struct tc_type *result = signature ? tc_target_of(signature) : NULL;
    if (is_pointer(result) && is_kind(tc_target_of(result), TC_STRUCT) &&
        tc_is_same_name(tc_name_at(&tc_target_of(result)->name), tc_name_at(&type->name)))
      return true;
  }
  return false;
}

static bool can_generate_target(const struct check *check, const struct tc_type *pointer) {
  const struct tc_type *target = is_pointer(pointer) ? tc_target_of(pointer) : NULL;
  if (!target)
    return false;
  if (target->kind != TC_STRUCT)
    return tc_is_integer(target) || target->kind == TC_FLOAT || is_pointer(target);
  return !(target->flags & (TC_HOLDS_POINTERS | TC_IS_PRIVATE)) && !tc_has_open_end(target) &&
         target->size <= TC_FRAME_BYTES && !kind_of_type(check, target) &&
         !is_returned(check, target);
}

static bool is_only_a_number(LLVMValueRef pointer) {
  FOR_EACH_USE (use, pointer)
    if (!LLVMIsAPtrToIntInst(LLVMGetUser(use)))
      return false;
  return true;
}

static unsigned reading_of_pointer(struct reader *reader, LLVMValueRef pointer) {
  const struct made_up_parameter parameter = find_pointer_type(reader, pointer);
  unsigned uses = uses_of_value(reader->function->unit, pointer);
  if (can_generate_target(reader->check, type_table_get(reader->check->twin.types, parameter.type)))
    return add_reading(reader, parameter, TC_GENERATED, uses);
  FOR_EACH_USE (use, pointer) /* clang's built-ins, like strlen, have no debug types */
    if (!parameter.type && name_suggests(ir_callee_name(LLVMGetUser(use)), HINT_LIBC_READS_STRING))
      return TC_READS_STRING;
  return uses & TC_TESTED_FOR_NULL || is_only_a_number(pointer) ? TC_READS_ONLY_NULL
                                                                : TC_READS_UNKNOWN;
}

static unsigned reading_at(struct reader *reader, LLVMValueRef slot) {
  FOR_EACH_USE (use, slot) {
    LLVMUseRef only = LLVMIsAPHINode(LLVMGetUser(use)) ? LLVMGetFirstUse(LLVMGetUser(use)) : NULL;
    LLVMValueRef value = only ? LLVMIsALoadInst(LLVMGetUser(only)) : NULL;
    if (value)
      return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind
                 ? reading_of_pointer(reader, value)
                 : reading_of_number(LLVMTypeOf(value));
  }
  return TC_READS_UNKNOWN;
}

static bool loads_next_slot(LLVMValueRef at) {
  LLVMValueRef field = LLVMIsALoadInst(at) ? LLVMIsAGetElementPtrInst(LLVMGetOperand(at, 0)) : NULL;
  const char *name = field ? struct_of_field(field) : NULL;
  return name && strcmp(name, "__va_list_tag") == 0 &&
         LLVMConstIntGetZExtValue(LLVMGetOperand(field, 2)) == NEXT_IN_MEMORY;
}

static void note_variable(LLVMMetadataRef variable, LLVMValueRef address, void *variables) {
  g_hash_table_insert(variables, address, variable);
}

static void announce_in(struct reader *reader) {
  struct ir *ir = &reader->check->twin.ir;
  g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) instructions = ir_instructions(reader->function->value);
  reader->variables = variables;
  FOR_EACH (LLVMValueRef, at, instructions) {
    const struct symbol *callee = named_callee(reader->function->unit, at);
    if (callee && !callee->definition && LLVMGetNumArgOperands(at) >= 2 &&
        name_suggests(callee->name, HINT_LIBC_PRINTS_LIST)) {
      unsigned list = LLVMGetNumArgOperands(at) - 1;
      ir_position_before(ir, at);
      IR_HOOK(ir, "__twincall_va_printf", ir->nothing, LLVMGetOperand(at, list - 1),
              LLVMGetOperand(at, list));
    } else if (loads_next_slot(at)) {
      if (g_hash_table_size(variables) == 0)
        bridge_each_local(reader->function->value, note_variable, variables);
      unsigned reading = reading_at(reader, at);
      ir_position_before(ir, LLVMGetNextInstruction(at));
      IR_HOOK(ir, "__twincall_va_arg", ir->nothing, at, ir_number(ir, reading));
    }
  }
  reader->variables = NULL;
}

GArray *announce_readings(struct check *check) {
  struct reader reader = {.check = check, .readings = g_array_new(false, false, sizeof(type_id))};
  add_plain_readings(&reader);
  bool is_needed = false;
  FOR_EACH (const struct entry *, entry, check->entries)
    is_needed |= is_called(entry) && entry->flags & TC_IS_VARIADIC;
  for (int side = 0; is_needed && side < TC_SIDES; side++) {
    FOR_EACH (const struct symbol *, function, check->definitions[side]) {
      reader.function = function;
      if (function->is_function && function->is_wanted)
        announce_in(&reader);
    }
  }
  return reader.readings;
}
