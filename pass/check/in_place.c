#include "in_place.h"

#include "flow.h"

#include <string.h>

static bool says(const char *sentence, const char *pattern) {
  return g_regex_match_simple(pattern, sentence, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool names(const char *sentence, const char *parameter) {
  g_autofree char *pattern = g_strdup_printf("\\b\\Q%s\\E\\b", parameter);
  return says(sentence, pattern);
}

static uint64_t overlap_in_sentence(const char *sentence, const char *one, const char *other) {
  g_autofree char *is_other =
      g_strdup_printf("\\b(\\Q%s\\E|\\Q%s\\E)\\W+(may|can) (be|equal)\\W+(\\Q%s\\E|\\Q%s\\E)\\b",
                      one, other, one, other);
  if (!says(sentence, "\\b(may|can|allow\\w*|safe|support\\w*|works|fine)\\b") ||
      says(sentence, "\\b(not|never|no|undefined|unless)\\b|n't") ||
      names(sentence, one) != names(sentence, other))
    return 0;
  if (says(sentence, "\\boverlap"))
    return TC_MAY_ALIAS | TC_MAY_OVERLAP;
  return says(sentence, "\\b(alias|in[ -]place|(be|to) the same( buffer| array| string| object| "
                        "memory| pointer| address| as|\\W*$)|be (equal|identical))") ||
                 says(sentence, is_other)
             ? TC_MAY_ALIAS
             : 0;
}

static uint64_t overlap_in_file(struct check *check, const char *file, const char *function,
                                const char *one, const char *other) {
  g_autofree char *comment = file ? read_comment(check, file, function) : g_strdup("");
  g_auto(GStrv) sentences = g_strsplit_set(comment, ".;", -1);
  uint64_t flags = 0;
  for (char **sentence = sentences; *sentence; sentence++)
    flags |= overlap_in_sentence(*sentence, one, other);
  return flags;
}

uint64_t overlap_in_comment(struct check *check, const struct symbol *function, const char *one,
                            const char *other) {
  const json_t *headers = json_object_get(check->plan, "headers");
  uint64_t flags = overlap_in_file(check, function->file, function->source_name, one, other);
  for (size_t i = 0; i < json_array_size(headers); i++)
    flags |= overlap_in_file(check, json_string_value(json_array_get(headers, i)),
                             function->source_name, one, other);
  return flags;
}

static bool is_given(LLVMValueRef at, LLVMValueRef argument) {
  if (is_sanitizer_check(at) || LLVMIsAGetElementPtrInst(at) || LLVMIsAICmpInst(at) ||
      (LLVMIsAStoreInst(at) && LLVMGetOperand(at, 0) == argument))
    return false;
  for (int i = 0; i < LLVMGetNumOperands(at); i++)
    if (LLVMTypeOf(LLVMGetOperand(at, i)) == LLVMTypeOf(argument) &&
        origin_of(LLVMGetOperand(at, i)) == argument)
      return true;
  return false;
}

static bool is_given_from(LLVMValueRef at, LLVMValueRef argument, GHashTable *seen) {
  LLVMValueRef last = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(at));
  for (; at; at = LLVMGetNextInstruction(at))
    if (is_given(at, argument))
      return true;
  for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
    if (g_hash_table_add(seen, LLVMGetSuccessor(last, i)) &&
        is_given_from(LLVMGetFirstInstruction(LLVMGetSuccessor(last, i)), argument, seen))
      return true;
  return false;
}

/* Accepts only plain loads, stores and memcpy-like calls. A pointer that is stored, merged in a phi
 * or passed to a function could be used where this scan does not look. */
bool reads_before_writing(LLVMValueRef function, LLVMValueRef source, LLVMValueRef target) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  bool reads = false;
  bool writes = false;
  FOR_EACH (LLVMValueRef, at, instructions) {
    const bool is_read = is_given(at, source);
    const bool is_write = is_given(at, target);
    const bool is_copy = LLVMIsAStoreInst(at) && origin_of(LLVMGetOperand(at, 0)) == target;
    if ((is_read && !LLVMIsALoadInst(at) && !LLVMIsAMemIntrinsic(at)) ||
        (is_write && (is_copy || (!LLVMIsAStoreInst(at) && !LLVMIsAMemIntrinsic(at)))) ||
        (is_write && is_given_from(at, source, seen)))
      return false;
    reads |= is_read;
    writes |= is_write;
  }
  return reads && writes;
}
