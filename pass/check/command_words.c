/* Finds in an executable's constants what its command line and its environment may hold. */
#include "executables.h"

#include <string.h>

enum { MOST_WORDS = 1024, LONGEST_WORD = 32 };

struct finder {
  struct command_words found;
  GHashTable *seen; /* the LLVM constants that have been read */
  bool is_near_main;
};

static void add_text(GPtrArray *list, char *text) {
  if (list->len < MOST_WORDS && !g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
    g_ptr_array_add(list, text);
  else
    g_free(text);
}

static void add_letter(struct finder *finder, uint64_t letter) {
  if (letter <= '~' && (g_ascii_isalnum(letter) || letter == '?'))
    add_text(finder->found.options, g_strdup_printf("-%c", (int)letter));
}

/* The text is an option, or a help text that names some. */
static void add_options_in(struct finder *finder, const char *text) {
  static GRegex *option;
  if (!option)
    option = g_regex_new("(?<![\\w%-])--?[[:alnum:]][\\w-]*=?", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(option, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    add_text(finder->found.options, g_match_info_fetch(match, 0));
}

/* A row of getopt_long's table, or of one like it, starts with the name. */
static void add_long_option(struct finder *finder, LLVMValueRef row) {
  const char *name = LLVMGetNumOperands(row) > 1 ? ir_string_in(LLVMGetOperand(row, 0)) : NULL;
  if (name && g_ascii_isalpha(*name) && !strchr(name, ' ') && finder->is_near_main)
    add_text(finder->found.options, g_strconcat("--", name, NULL));
}

static void read_constant(struct finder *finder, LLVMValueRef value) {
  if (!value || !LLVMIsAConstant(value) || LLVMIsAFunction(value) || LLVMIsABlockAddress(value) ||
      !g_hash_table_add(finder->seen, value))
    return;
  const char *text = ir_string_in(value);
  if (text) {
    add_options_in(finder, text);
    if (*text && strlen(text) <= LONGEST_WORD && !strpbrk(text, " \n%"))
      add_text(finder->found.words, g_strdup(text));
  } else if (LLVMIsAGlobalVariable(value)) {
    read_constant(finder, LLVMGetInitializer(value));
  } else {
    if (LLVMIsAConstantStruct(value))
      add_long_option(finder, value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      read_constant(finder, LLVMGetOperand(value, i));
  }
}

static void read_call(struct finder *finder, LLVMValueRef call) {
  const char *callee = ir_callee_name(call);
  const unsigned count = LLVMGetNumArgOperands(call);
  const char *letters =
      strstr(callee, "getopt") && count > 2 ? ir_string_in(LLVMGetOperand(call, 2)) : NULL;
  for (; letters && *letters; letters++)
    add_letter(finder, *letters);
  const char *name =
      strstr(callee, "getenv") && count > 0 ? ir_string_in(LLVMGetOperand(call, 0)) : NULL;
  if (name && *name && !strchr(name, '='))
    add_text(finder->found.variables, g_strdup(name));
}

static void read_function(struct finder *finder, LLVMValueRef function) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  FOR_EACH (LLVMValueRef, at, instructions) {
    if (is_sanitizer_check(at) || strstr(ir_callee_name(at), "__assert_fail"))
      continue;
    if (ir_is_call(at))
      read_call(finder, at);
    for (int i = 0; i < LLVMGetNumOperands(at); i++)
      read_constant(finder, LLVMGetOperand(at, i));
    for (unsigned i = 1;
         finder->is_near_main && LLVMIsASwitchInst(at) && i < LLVMGetNumSuccessors(at); i++)
      if (LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(at, 0))) <= 64)
        add_letter(finder, LLVMConstIntGetZExtValue(bridge_case_value(at, i - 1)));
  }
}

/* Clang stores each parameter in a local, so that store alone is not a use. */
static bool is_read(LLVMValueRef parameter) {
  FOR_EACH_USE (use, parameter) {
    if (!LLVMIsAStoreInst(LLVMGetUser(use)))
      return true;
    FOR_EACH_USE (other, LLVMGetOperand(LLVMGetUser(use), 1))
      if (LLVMGetUser(other) != LLVMGetUser(use) && !LLVMIsAIntrinsicInst(LLVMGetUser(other)) &&
          (!LLVMIsALoadInst(LLVMGetUser(other)) || LLVMGetFirstUse(LLVMGetUser(other))))
        return true;
  }
  return false;
}

static bool reads_stdin(const struct symbol *function) {
  static const char *const names[] = {"stdin", "getchar", "scanf", "__isoc99_scanf", "read", NULL};
  FOR_EACH (const struct symbol *, used, function->references)
    if (g_strv_contains(names, used->name))
      return true;
  return false;
}

/* The symbols that the executable reaches, breadth first and so in a stable order. For a test or
 * harness, only those in its own file, as the library says nothing about its command line. */
static GPtrArray *functions_of(const struct executable *executable) {
  GPtrArray *queue = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(queue, executable->entry.symbol);
  FOR_EACH (const struct symbol *, user, queue)
    FOR_EACH (const struct symbol *, used, user->references)
      if (used->definition && g_hash_table_add(seen, used->definition) &&
          (executable->kind == TC_TOOL || used->definition->unit == executable->entry.symbol->unit))
        g_ptr_array_add(queue, used->definition);
  return queue;
}

struct command_words find_command_words(const struct executable *executable) {
  const struct symbol *start = executable->entry.symbol;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  struct finder finder = {{g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func(g_free), executable->kind != TC_TEST},
                          seen,
                          false};
  finder.found.takes_input |=
      LLVMCountParams(start->value) > 1 && is_read(LLVMGetParam(start->value, 1));
  g_autoptr(GPtrArray) functions = functions_of(executable);
  for (int is_near = 1; is_near >= 0; is_near--) {
    finder.is_near_main = is_near;
    FOR_EACH (const struct symbol *, symbol, functions) {
      if (!symbol->is_function || (symbol->unit == start->unit) != is_near)
        continue;
      read_function(&finder, symbol->value);
      finder.found.takes_input |= reads_stdin(symbol);
    }
  }
  return finder.found;
}
