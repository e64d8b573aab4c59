/* A table's initialiser never runs. So a changed value in it counts as run once code has read it,
 * or has passed on the address of something that contains it. */
#include "drafts.h"

#include <string.h>

enum { BYTES_OF_A_CELL = 4 };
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

/* The size of one array element, or of the whole variable if it is no array. */
static size_t size_of_entry(const struct symbol *variable) {
  const struct tc_type *type = type_table_get(variable->unit->types, variable->type);
  type = type && type->kind == TC_ARRAY ? tc_target_of(type) : type;
  return type ? type->size : 0;
}

static size_t size_of_cell(const struct symbol *variable) {
  return size_of_entry(variable) % BYTES_OF_A_CELL == 0 ? BYTES_OF_A_CELL : 1;
}

/* The offsets of the cells (units of 4 bytes or 1) that differ from the other side's. If the length
 * changed, equal entries at the end have only moved, and are skipped. On the old side, only removed
 * entries count. */
static GArray *find_changed_cells(const struct symbol *variable, LLVMTargetDataRef layout) {
  static const uint8_t zeros[BYTES_OF_A_CELL];
  const size_t each = size_of_entry(variable);
  const size_t cell = size_of_cell(variable);
  const struct image other = image_of(variable->counterpart, layout);
  const struct image own = image_of(variable, layout);
  size_t other_end = other.size;
  size_t end = own.size;
  while (other.size != own.size && MIN(end, other_end) >= each &&
         memcmp(other.bytes + other_end - each, own.bytes + end - each, each) == 0) {
    other_end -= each;
    end -= each;
  }
  GArray *cells = g_array_new(false, false, sizeof(uint64_t));
  for (uint64_t at = variable->unit->side == TC_NEW ? 0 : other_end; at + cell <= end; at += cell)
    if (memcmp(at + cell <= other_end ? other.bytes + at : zeros, own.bytes + at, cell) != 0)
      g_array_append_val(cells, at);
  g_free(other.bytes);
  g_free(own.bytes);
  return cells;
}

/* An instruction that reads through an address in the variable, or passes that address on. */
struct site {
  const struct symbol *function;
  LLVMValueRef instruction;
  unsigned operand;
  /* How many bytes from that address it may read; 0 for the whole variable. */
  uint64_t extent;
};

/* The size of the element or field that an address selects, or 0 for the whole variable. Code may
 * walk on from &text[i] or &table[0], so a byte gives 0, and an index of 0 gives the whole
 * array. */
static uint64_t extent_of(LLVMValueRef address, LLVMTargetDataRef layout) {
  if (!LLVMIsAGetElementPtrInst(address))
    return 0;
  LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
  for (int i = 2; i < LLVMGetNumOperands(address); i++) {
    LLVMValueRef index = LLVMGetOperand(address, i);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
      type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
    else if (!LLVMIsAConstant(index) || !LLVMIsNull(index))
      type = LLVMGetElementType(type);
  }
  return LLVMABISizeOfType(layout, type) > 1 ? LLVMABISizeOfType(layout, type) : 0;
}

static bool may_read(LLVMValueRef at, int operand) {
  return !is_bookkeeping(at) && !LLVMIsAGetElementPtrInst(at) && !LLVMIsAICmpInst(at) &&
         !LLVMIsAPtrToIntInst(at) && !(LLVMIsAStoreInst(at) && operand == 1);
}

static void add_sites(GArray *sites, const struct symbol *function, const struct symbol *named) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(function->unit->module);
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, at, instructions) {
    for (int i = 0; i < LLVMGetNumOperands(at); i++) {
      LLVMValueRef address = LLVMGetOperand(at, i);
      if (LLVMGetTypeKind(LLVMTypeOf(address)) != LLVMPointerTypeKind || !may_read(at, i) ||
          bridge_underlying_object(address) != named->value)
        continue;
      struct site site = {function, at, i, 0};
      if (LLVMIsAPHINode(at))
        site.instruction = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(at, i));
      else
        site.extent = LLVMIsALoadInst(at) ? LLVMStoreSizeOfType(layout, LLVMTypeOf(at))
                                          : extent_of(address, layout);
      g_array_append_val(sites, site);
    }
  }
}

/* Returns none if another variable holds its address, since any pointer might then lead to it. */
static GArray *find_sites(const struct twin *twin, const struct symbol *variable) {
  GArray *sites = g_array_new(false, false, sizeof(struct site));
  FOR_EACH (const struct unit *, unit, twin->units) {
    const struct symbol *named = unit_find(unit, variable->name);
    if (!named || named->definition != variable)
      continue;
    FOR_EACH (const struct symbol *, user, unit->symbols) {
      if (!g_ptr_array_find(user->references, named, NULL))
        continue;
      if (!user->is_function)
        return g_array_set_size(sites, 0);
      add_sites(sites, user, named);
    }
  }
  return sites;
}

/* A range of a variable's bytes. It counts as run once any of them is read. */
struct part {
  const struct symbol *variable;
  uint64_t first;
  uint64_t last;
};

static char *label_of(const struct part *part) {
  const struct symbol *variable = part->variable;
  const uint64_t first = part->first / size_of_entry(variable);
  const uint64_t last = part->last / size_of_entry(variable);
  if (type_table_get(variable->unit->types, variable->type)->kind != TC_ARRAY)
    return g_strdup(variable->source_name);
  return first == last ? g_strdup_printf("%s[%lu]", variable->source_name, first)
                       : g_strdup_printf("%s[%lu...%lu]", variable->source_name, first, last);
}

static json_t *describe_part(const struct part *part) {
  const struct symbol *variable = part->variable;
  const bool is_old = variable->unit->side == TC_OLD;
  g_autofree char *label = label_of(part);
  g_autofree char *file = g_path_get_basename(file_of_symbol(variable));
  const uint64_t key = mix_codes(mix_codes(shape_of_text(label), shape_of_text(file)),
                                 mix_codes(mix_codes(variable->line, is_old), part->first));
  return json_pack("{so so so s[] s[o] sb sb sb s[i] so}", "function", valid_text(label), "file",
                   valid_text(file_of_symbol(variable)), "key", hexadecimal(key), "lines",
                   "changes", valid_text((is_old ? variable->counterpart : variable)->source_name),
                   "is_old", is_old, "is_changed", true, "is_data", true, "changed", variable->line,
                   "novelty", hexadecimal(key));
}

static void add_part(GPtrArray *stretches, const struct part *part, const GArray *sites) {
  for (guint i = 0; i < sites->len; i++) {
    const struct site *site = &g_array_index(sites, struct site, i);
    const struct stretch stretch = {
        .function = site->function,
        .start = site->instruction,
        .guard = {site->extent > 0, site->operand, part->first - (site->extent - 1), part->last},
        .is_changed = true,
        .probe = describe_part(part)};
    g_ptr_array_add(stretches, g_memdup2(&stretch, sizeof stretch));
  }
}

static void add_parts(const struct twin *twin, const struct symbol *variable,
                      GPtrArray *stretches) {
  g_autoptr(GArray) sites = find_sites(twin, variable);
  if (sites->len == 0)
    return;
  g_autoptr(GArray) cells = find_changed_cells(variable, twin->ir.layout);
  const size_t most = CLAMP(MOST_STRETCHES_OF_A_VARIABLE / sites->len, 1, MOST_PARTS);
  const size_t count = MIN(cells->len, most);
  for (size_t i = 0; i < count; i++) {
    const uint64_t last = g_array_index(cells, uint64_t, (i + 1) * cells->len / count - 1);
    const struct part part = {variable, g_array_index(cells, uint64_t, i * cells->len / count),
                              last + size_of_cell(variable) - 1};
    add_part(stretches, &part, sites);
  }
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
      if (has_changed_entries(twin, symbol))
        add_parts(twin, symbol, stretches);
}
