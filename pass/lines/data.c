/* The lines of a table do not run. A changed entry counts as run once code has picked it out, or
 * has handed on the table as a whole. */
#include "drafts.h"

#include <string.h>

enum { MOST_PARTS = 32, MOST_STRETCHES_OF_A_VARIABLE = 256, LARGEST_VARIABLE = 16 << 20 };

/* An initial value as bytes, with a hash in place of each address. */
struct image {
  const struct symbol *variable;
  LLVMTargetDataRef layout;
  uint8_t *bytes;
  size_t size;
};

static uint64_t hash_of(const struct unit *unit, LLVMValueRef constant) {
  const struct symbol *named = g_hash_table_lookup(unit->by_value, constant);
  if (named) {
    named = named->definition ? named->definition : named;
    const bool is_new = unit->side == TC_NEW;
    return shape_of_text((is_new && named->counterpart ? named->counterpart : named)->name);
  }
  if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))
    return mix_codes(0, bridge_hash_number(constant));
  size_t size = 0;
  const char *bytes =
      LLVMIsAConstantDataSequential(constant) ? bridge_raw_data(constant, &size) : "";
  uint64_t hash = size;
  for (size_t i = 0; i < size; i++)
    hash = mix_codes(hash, (uint8_t)bytes[i]);
  for (int i = 0; !LLVMIsABlockAddress(constant) && i < LLVMGetNumOperands(constant); i++)
    hash = mix_codes(hash, hash_of(unit, LLVMGetOperand(constant, i)));
  return hash;
}

static void paint(const struct image *image, LLVMValueRef constant, size_t start) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  size_t size = LLVMStoreSizeOfType(image->layout, type);
  if (LLVMIsNull(constant) || LLVMIsUndef(constant))
    return;
  if (LLVMIsAConstantDataSequential(constant)) {
    const char *bytes = bridge_raw_data(constant, &size);
    memcpy(image->bytes + start, bytes, size);
  } else if (LLVMIsAConstantStruct(constant)) {
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
      paint(image, LLVMGetOperand(constant, i),
            start + LLVMOffsetOfElement(image->layout, type, i));
  } else if (LLVMIsAConstantArray(constant)) {
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
      paint(image, LLVMGetOperand(constant, i),
            start + i * LLVMABISizeOfType(image->layout, LLVMGetElementType(type)));
  } else {
    const uint64_t value = LLVMIsAConstantInt(constant) && size <= sizeof value
                               ? LLVMConstIntGetZExtValue(constant)
                               : hash_of(image->variable->unit, constant);
    memcpy(image->bytes + start, &value, MIN(size, sizeof value));
  }
}

static struct image image_of(const struct symbol *variable, LLVMTargetDataRef layout) {
  LLVMValueRef value = LLVMGetInitializer(variable->value);
  const size_t size = LLVMABISizeOfType(layout, LLVMTypeOf(value));
  const struct image image = {variable, layout, g_malloc0(size + 1), size};
  paint(&image, value, 0);
  return image;
}

/* A variable that is no array is its own only entry. */
static size_t size_of_entry(const struct symbol *variable) {
  const struct tc_type *type = type_table_get(variable->unit->types, variable->type);
  type = type && type->kind == TC_ARRAY ? tc_target_of(type) : type;
  return type ? type->size : 0;
}

/* Where the length changed, the entries after the edit have only moved. */
static GArray *find_changed_entries(const struct symbol *variable, LLVMTargetDataRef layout) {
  const size_t each = size_of_entry(variable);
  const struct image before = image_of(variable->counterpart, layout);
  const struct image now = image_of(variable, layout);
  size_t old_end = before.size;
  size_t end = now.size;
  while (before.size != now.size && MIN(end, old_end) >= each &&
         memcmp(before.bytes + old_end - each, now.bytes + end - each, each) == 0) {
    old_end -= each;
    end -= each;
  }
  GArray *entries = g_array_new(false, false, sizeof(uint64_t));
  for (size_t at = 0; at + each <= end; at += each)
    if (at + each > old_end || memcmp(before.bytes + at, now.bytes + at, each) != 0)
      g_array_append_vals(entries, &(uint64_t){at / each}, 1);
  g_free(before.bytes);
  g_free(now.bytes);
  return entries;
}

/* An instruction that names the variable. */
struct site {
  const struct symbol *function;
  LLVMValueRef instruction;
  unsigned index; /* the operand that picks an entry, or 0 */
  uint64_t first; /* otherwise, the entries that it may lead to */
  uint64_t last;
};

static unsigned index_operand(LLVMValueRef at, LLVMTargetDataRef layout, size_t each) {
  LLVMTypeRef type = LLVMGetGEPSourceElementType(at);
  const bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind && LLVMGetNumOperands(at) > 2 &&
                        LLVMIsNull(LLVMGetOperand(at, 1));
  const unsigned index = is_array ? 2 : 1;
  return (int)index < LLVMGetNumOperands(at) &&
                 LLVMABISizeOfType(layout, is_array ? LLVMGetElementType(type) : type) == each &&
                 LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(at, index))) == LLVMIntegerTypeKind &&
                 !LLVMIsAConstant(LLVMGetOperand(at, index))
             ? index
             : 0;
}

static bool may_read(LLVMValueRef at, int operand) {
  return !is_bookkeeping(at) && !LLVMIsAICmpInst(at) && !LLVMIsAPtrToIntInst(at) &&
         !(LLVMIsAStoreInst(at) && operand == 1);
}

static void add_sites(GArray *sites, const struct symbol *function, const struct symbol *named,
                      size_t each) {
  LLVMModuleRef module = function->unit->module;
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, at, instructions) {
    for (int i = 0; i < LLVMGetNumOperands(at); i++) {
      LLVMValueRef operand = LLVMGetOperand(at, i);
      int64_t offset = 0;
      if (!LLVMIsAConstant(operand) ||
          LLVMGetTypeKind(LLVMTypeOf(operand)) != LLVMPointerTypeKind ||
          bridge_strip_offset(operand, module, &offset) != named->value || !may_read(at, i))
        continue;
      struct site site = {function, at, .last = UINT64_MAX};
      if (LLVMIsAPHINode(at))
        site.instruction = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(at, i));
      else if (LLVMIsALoadInst(at))
        site.first = site.last = (uint64_t)offset / each;
      else if (LLVMIsAGetElementPtrInst(at) && offset == 0)
        site.index = index_operand(at, LLVMGetModuleDataLayout(module), each);
      g_array_append_val(sites, site);
    }
  }
}

/* None if another variable leads to it, since any pointer may then. */
static GArray *find_sites(const struct twin *twin, const struct symbol *variable) {
  GArray *sites = g_array_new(false, false, sizeof(struct site));
  FOR_EACH (const struct unit *, unit, twin->units) {
    const struct symbol *named = unit->side == TC_NEW ? unit_find(unit, variable->name) : NULL;
    if (!named || named->definition != variable)
      continue;
    FOR_EACH (const struct symbol *, user, unit->symbols) {
      if (!g_ptr_array_find(user->references, named, NULL))
        continue;
      if (!user->is_function)
        return g_array_set_size(sites, 0);
      add_sites(sites, user, named, size_of_entry(variable));
    }
  }
  return sites;
}

static json_t *describe_part(const struct symbol *variable, uint64_t first, uint64_t last) {
  const struct tc_type *type = type_table_get(variable->unit->types, variable->type);
  g_autofree char *label =
      type->kind != TC_ARRAY ? g_strdup(variable->source_name)
      : first == last        ? g_strdup_printf("%s[%lu]", variable->source_name, first)
                             : g_strdup_printf("%s[%lu...%lu]", variable->source_name, first, last);
  g_autofree char *file = g_path_get_basename(file_of_symbol(variable));
  const uint64_t key =
      mix_codes(mix_codes(shape_of_text(label), shape_of_text(file)), variable->line);
  return json_pack("{so so so s[] s[o] sb sb s[i] so}", "function", valid_text(label), "file",
                   valid_text(file_of_symbol(variable)), "key", hexadecimal(key), "lines",
                   "changes", valid_text(variable->source_name), "is_changed", true, "is_data",
                   true, "changed", variable->line, "novelty", hexadecimal(key));
}

static void add_part(GPtrArray *stretches, const struct symbol *variable, const GArray *sites,
                     uint64_t first, uint64_t last) {
  for (guint i = 0; i < sites->len; i++) {
    const struct site *site = &g_array_index(sites, struct site, i);
    if (site->first > last || site->last < first)
      continue;
    const struct stretch stretch = {.function = site->function,
                                    .start = site->instruction,
                                    .guard = {site->index > 0, site->index, first, last},
                                    .is_changed = true,
                                    .probe = describe_part(variable, first, last)};
    g_ptr_array_add(stretches, g_memdup2(&stretch, sizeof stretch));
  }
}

static void add_parts(const struct twin *twin, const struct symbol *variable,
                      GPtrArray *stretches) {
  g_autoptr(GArray) sites = find_sites(twin, variable);
  if (sites->len == 0)
    return;
  g_autoptr(GArray) entries = find_changed_entries(variable, twin->ir.layout);
  const size_t most = CLAMP(MOST_STRETCHES_OF_A_VARIABLE / sites->len, 1, MOST_PARTS);
  const size_t parts = MIN(entries->len, most);
  for (size_t i = 0; i < parts; i++)
    add_part(stretches, variable, sites, g_array_index(entries, uint64_t, i * entries->len / parts),
             g_array_index(entries, uint64_t, (i + 1) * entries->len / parts - 1));
}

static bool has_changed_entries(const struct twin *twin, const struct symbol *symbol) {
  return !symbol->is_function && symbol->is_changed && symbol->counterpart && symbol->file &&
         !symbol->is_test && !symbol->is_thread_local &&
         !g_path_is_absolute(file_of_symbol(symbol)) && size_of_entry(symbol) > 0 &&
         size_of_entry(symbol) == size_of_entry(symbol->counterpart) &&
         LLVMABISizeOfType(twin->ir.layout, LLVMGlobalGetValueType(symbol->value)) <=
             LARGEST_VARIABLE;
}

void add_readings_of_data(const struct twin *twin, GPtrArray *stretches) {
  FOR_EACH (const struct unit *, unit, twin->units)
    FOR_EACH (const struct symbol *, symbol, unit->symbols)
      if (unit->side == TC_NEW && has_changed_entries(twin, symbol))
        add_parts(twin, symbol, stretches);
}
