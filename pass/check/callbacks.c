/* Tells from its signature and names what a callback is for. That decides how a generated one
 * answers, and what about its calls a refactor must keep. */
#include "shapes.h"

#include <string.h>

static bool is_size(const struct tc_type *signature, uint32_t index) {
  const char *name = name_of(signature, index);
  return decide((struct evidence){
      .code = no_if(!is_count(type_of(signature, index))),
      .name = name_suggests(name, HINT_LENGTH) ? YES : no_if(*name != '\0'),
      .otherwise = name_suggests(spelling_of(signature, index), HINT_SIZE_TYPE),
  });
}

static bool is_offset(const struct tc_type *signature, uint32_t index) {
  return is_count(type_of(signature, index)) &&
         (member_suggests(signature, index, HINT_ARGUMENT_OFFSET) ||
          name_suggests(spelling_of(signature, index), HINT_OFFSET_TYPE));
}

static bool is_bytes(const struct tc_type *type) {
  return is_pointer(type) && tc_is_byte(tc_target_of(type));
}

static unsigned count_members(const struct tc_type *signature,
                              bool (*is_wanted)(const struct tc_type *)) {
  unsigned count = 0;
  for (uint32_t i = 0; i < signature->member_count; i++)
    count += is_wanted(type_of(signature, i));
  return count;
}

/* Pairs each pointer with the length after it. Returns the last byte pointer that has one, or
 * -1. */
static int tie_lengths(const struct tc_type *signature) {
  int buffer = -1;
  for (uint32_t i = 0; i + 1 < signature->member_count; i++) {
    const struct tc_type *type = type_of(signature, i);
    bool may_be_context = i == 0 && is_void_pointer(type) && !(type->flags & TC_TARGET_IS_CONST) &&
                          !member_suggests(signature, i, HINT_ARGUMENT_BUFFER);
    bool counts_text =
        points_to(type, TC_CHAR) && member_suggests(signature, i + 1, HINT_ARGUMENT_COUNT);
    if (is_pointer(type) && !may_be_context && !counts_text && is_size(signature, i + 1)) {
      member_at(signature, i)->length = i + 2;
      member_at(signature, i + 1)->role = TC_LENGTH;
      buffer = is_bytes(type) ? (int)i : buffer;
      if (i + 2 < signature->member_count && is_size(signature, i + 2))
        member_at(signature, i + 2)->role = TC_ELEMENT_SIZE;
    }
  }
  return buffer;
}

/* `void *(*)(size_t)` allocates, unless it is named like get_item. */
static bool is_allocator_hook(const struct tc_type *signature, const char *names) {
  return decide((struct evidence){
      .code = no_if(!is_void_pointer(tc_target_of(signature)) ||
                    count_members(signature, is_count) == 0),
      .name = name_suggests(names, HINT_CALLBACK_ALLOCATES)
                  ? YES
                  : no_if(name_suggests(names, HINT_CALLBACK_LOOKS_UP)),
      .otherwise = signature->member_count == 1 && is_size(signature, 0),
  });
}

static void mark_last_void_pointer(const struct tc_type *signature, uint32_t end) {
  for (uint32_t i = end; i-- > 0;) {
    if (is_void_pointer(type_of(signature, i)) &&
        (i == 0 || !member_suggests(signature, i, HINT_ARGUMENT_ALLOCATOR_CONTEXT))) {
      member_at(signature, i)->role = TC_BUFFER;
      return;
    }
  }
}

/* Marks the block and the sizes among the parameters of a callback like malloc, calloc, realloc or
 * free, with or without a context. */
static void describe_allocator(const struct tc_type *signature, const char *names) {
  uint32_t first_size = 0;
  while (first_size < signature->member_count && !is_count(type_of(signature, first_size)))
    first_size++;
  bool takes_block =
      !tc_target_of(signature) || first_size > 1 || name_suggests(names, HINT_CALLBACK_RESIZES);
  if (takes_block)
    mark_last_void_pointer(signature, first_size);
  bool has_length = false;
  for (uint32_t i = signature->member_count; tc_target_of(signature) && i-- > first_size;) {
    if (!is_count(type_of(signature, i)) ||
        member_suggests(signature, i, HINT_ARGUMENT_NOT_NEW_SIZE))
      continue;
    if (!has_length || !takes_block)
      member_at(signature, i)->role = has_length ? TC_ELEMENT_SIZE : TC_LENGTH;
    has_length = true;
  }
}

/* Marks the two operands of a comparison: the last two adjacent parameters of one type, not
 * counting a trailing context as in (a, b, context). */
static bool mark_operands(const struct tc_type *signature) {
  for (uint32_t i = signature->member_count; i-- > 1;) {
    const struct tc_type *type = type_of(signature, i);
    bool is_last_context = i > 1 && i + 1 == signature->member_count && is_void_pointer(type) &&
                           type_of(signature, 0) == type &&
                           !member_suggests(signature, 0, HINT_ARGUMENT_CONTEXT);
    if (type && type == type_of(signature, i - 1) && !is_last_context) {
      member_at(signature, i)->role = member_at(signature, i - 1)->role = TC_ITEM;
      return true;
    }
  }
  return false;
}

static bool has_two_constant_pointers(const struct tc_type *signature) {
  return signature->member_count >= 2 && signature->member_count <= 3 &&
         type_of(signature, 0) == type_of(signature, 1) && is_void_pointer(type_of(signature, 0)) &&
         type_of(signature, 0)->flags & TC_TARGET_IS_CONST;
}

static bool hashes(const struct tc_type *signature, const char *names) {
  return decide((struct evidence){
      .code = no_if(has_two_constant_pointers(signature)),
      .name = yes_if(name_suggests(names, HINT_CALLBACK_HASHES)),
  });
}

static bool compares(const struct tc_type *signature, const char *names) {
  return decide((struct evidence){
      .name = name_suggests(names, HINT_CALLBACK_COMPARES)
                  ? YES
                  : no_if(name_suggests(names, HINT_CALLBACK_VISITS)),
      .otherwise = has_two_constant_pointers(signature),
  });
}

static enum tc_callback_style style_of_comparison(const struct tc_type *result, const char *names) {
  if (name_suggests(names, HINT_CALLBACK_TESTS_ORDER))
    return TC_TESTS_ORDER;
  return name_suggests(names, HINT_CALLBACK_TESTS_EQUALITY) || result->kind == TC_BOOL
             ? TC_TESTS_EQUALITY
             : TC_COMPARES;
}

/* A hash or a comparison, whose answer depends only on its arguments. */
static bool find_pure_style(const struct tc_type *signature, const char *names,
                            enum tc_callback_style *style) {
  const struct tc_type *result = tc_target_of(signature);
  if (!result || !tc_is_integer(result) || signature->member_count == 0)
    return false;
  if (hashes(signature, names)) {
    bool starts_with_context = member_suggests(signature, 0, HINT_ARGUMENT_CONTEXT);
    member_at(signature, starts_with_context && signature->member_count > 1)->role = TC_ITEM;
    *style = TC_HASHES;
    return true;
  }
  if (!compares(signature, names) || !mark_operands(signature))
    return false;
  *style = style_of_comparison(result, names);
  return true;
}

/* Whether the bytes are part of a stream, which may be cut into chunks anywhere. Those of on_token
 * or emit_record are not. */
static enum answer is_named_as_stream(const char *names, bool reads) {
  bool takes_records = name_suggests(names, HINT_CALLBACK_TAKES_RECORDS);
  if (takes_records && name_suggests(names, HINT_CALLBACK_EMITS))
    return NO;
  return reads || name_suggests(names, HINT_CALLBACK_WRITES) ? YES : no_if(takes_records);
}

/* Marks where the callback reports the bytes moved, as size_read in (buffer, size, &size_read). */
static void mark_amount(const struct tc_type *signature, uint32_t buffer) {
  const struct tc_type *type =
      buffer + 2 < signature->member_count ? type_of(signature, buffer + 2) : NULL;
  if (is_pointer(type) && !(type->flags & TC_TARGET_IS_CONST) &&
      tc_target_of(type) == type_of(signature, buffer + 1))
    member_at(signature, buffer + 2)->role = TC_AMOUNT;
}

/* Whether the callback has the signature of fgets, with the stream in any position. */
static bool reads_lines(const struct tc_type *signature, const char *names) {
  if (!points_to(tc_target_of(signature), TC_CHAR) || signature->member_count > 3 ||
      count_members(signature, is_count) != 1 || name_suggests(names, HINT_CALLBACK_ALLOCATES))
    return false;
  for (uint32_t i = 0; i + 1 < signature->member_count; i++) {
    if (points_to(type_of(signature, i), TC_CHAR) &&
        !(type_of(signature, i)->flags & TC_TARGET_IS_CONST) &&
        is_count(type_of(signature, i + 1))) {
      member_at(signature, i)->role = TC_BUFFER;
      member_at(signature, i)->length = i + 2;
      member_at(signature, i + 1)->role = TC_LENGTH;
      return true;
    }
  }
  return false;
}

/* A reader or writer takes bytes and their length, and at most a context and an offset too. */
static bool find_stream_style(const struct tc_type *signature, const char *names, int buffer,
                              enum tc_callback_style *style) {
  const struct tc_type *type = type_of(signature, buffer);
  unsigned others = 0;
  for (uint32_t i = 0; i < signature->member_count; i++)
    others += (int)i != buffer && member_at(signature, i)->role == TC_GENERATED &&
              !is_offset(signature, i) &&
              (!is_pointer(type_of(signature, i)) || points_to(type_of(signature, i), TC_CHAR));
  bool reads = decide((struct evidence){
      .code = no_if(type->flags & TC_TARGET_IS_CONST),
      .name = yes_if(name_suggests(names, HINT_CALLBACK_READS)),
  });
  bool is_stream = decide((struct evidence){
      .code = no_if(others > 0),
      .name = is_named_as_stream(names, reads),
      .otherwise = !points_to(type, TC_CHAR),
  });
  if (!is_stream)
    return false;
  for (uint32_t i = 0; i < signature->member_count; i++)
    if (member_at(signature, i)->role == TC_GENERATED && is_offset(signature, i))
      member_at(signature, i)->role = TC_OFFSET;
  mark_amount(signature, buffer);
  member_at(signature, buffer)->role = TC_BUFFER;
  *style = reads ? TC_READS : TC_WRITES;
  return true;
}

/* Whether the callback is like puts or putc. */
static bool writes_text(const struct tc_type *signature, const char *names) {
  unsigned contexts = count_members(signature, is_void_pointer);
  if (signature->member_count != contexts + 1 || !name_suggests(names, HINT_CALLBACK_WRITES_TEXT))
    return false;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    if (points_to(type_of(signature, i), TC_CHAR) || is_kind(type_of(signature, i), TC_CHAR)) {
      member_at(signature, i)->role = TC_BUFFER;
      return true;
    }
  }
  return false;
}

enum tc_callback_style style_of_callback(const struct tc_type *signature, const char *names,
                                         bool is_beside_allocator) {
  enum tc_callback_style style = TC_VISITS;
  for (uint32_t i = 0; i < signature->member_count; i++)
    member_at(signature, i)->role = TC_GENERATED;
  bool releases = !tc_target_of(signature) && count_members(signature, is_void_pointer) > 0 &&
                  name_suggests(names, HINT_CALLBACK_DISPOSES);
  bool is_free =
      is_beside_allocator && !tc_target_of(signature) &&
      (releases ? name_suggests(names, HINT_CALLBACK_FREES)
                : signature->member_count == 1 && is_void_pointer(type_of(signature, 0)));
  if (is_allocator_hook(signature, names) || is_free) {
    describe_allocator(signature, names);
    return TC_ALLOCATES;
  }
  if (releases) {
    mark_last_void_pointer(signature, signature->member_count);
    return TC_DISPOSES;
  }
  if (reads_lines(signature, names))
    return TC_READS;
  int buffer = tie_lengths(signature);
  if (find_pure_style(signature, names, &style) ||
      (buffer >= 0 && find_stream_style(signature, names, buffer, &style)))
    return style;
  return writes_text(signature, names) ? TC_WRITES : TC_VISITS;
}

static bool is_in_register(const struct tc_type *type) {
  return type && type->size <= sizeof(double) &&
         (tc_is_integer(type) || type->kind == TC_FLOAT || type->kind == TC_POINTER);
}

bool can_generate_callback(const struct tc_type *signature) {
  bool is_variadic = signature->member_count && !type_of(signature, signature->member_count - 1);
  return *tc_name_at(&signature->name) && signature->member_count <= TC_CALLBACK_WORDS &&
         count_members(signature, is_in_register) + is_variadic == signature->member_count &&
         (!tc_target_of(signature) || is_in_register(tc_target_of(signature)));
}

static char *names_of(const struct tc_type *owner, uint32_t index) {
  return g_strjoin(" ", name_of(owner, index), tc_name_at(&type_of(owner, index)->name), NULL);
}

void assign_callback_style(const struct tc_type *owner, uint32_t index) {
  const struct tc_type *signature = tc_target_of(type_of(owner, index));
  bool is_beside_allocator = false;
  for (uint32_t i = 0; i < owner->member_count; i++) {
    g_autofree char *names = points_to(type_of(owner, i), TC_FUNCTION) ? names_of(owner, i) : NULL;
    is_beside_allocator |= names && is_allocator_hook(tc_target_of(type_of(owner, i)), names);
  }
  g_autofree char *names = names_of(owner, index);
  member_at(owner, index)->role = TC_CALLBACK;
  member_at(owner, index)->variety = style_of_callback(signature, names, is_beside_allocator);
  int64_t next[] = {0, TC_CALLBACK_WORDS};
  for (uint32_t i = 0; i < signature->member_count; i++)
    member_at(signature, i)->position = 64 * next[is_kind(type_of(signature, i), TC_FLOAT)]++;
}
