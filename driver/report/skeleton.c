#include "report/skeleton.h"

#include "support/files.h"
#include "support/strings.h"
#include "support/tokens.h"
#include "syntax/kinds.h"

#include <string.h>

enum { MOST_TARGETS = 3, MOST_LINES = 20 };

static const char helpers[] =
    "\n"
    "static const uint8_t *rest;\n"
    "static size_t rest_size;\n"
    "\n"
    "/* Numbers are read from the end of the input, and text from its start. */\n"
    "static inline int64_t next_number(void) {\n"
    "  int64_t number = 0;\n"
    "  size_t size = rest_size < sizeof number ? rest_size : sizeof number;\n"
    "  rest_size -= size;\n"
    "  memcpy(&number, rest + rest_size, size);\n"
    "  return number;\n"
    "}\n"
    "\n"
    "static inline void *zeros(size_t size) {\n"
    "  return calloc(1, size);\n"
    "}\n"
    "\n"
    "int LLVMFuzzerTestOneInput(const uint8_t *input, size_t text_size) {\n"
    "  char *text = (char *)memcpy(zeros(text_size + 1), input, text_size);\n"
    "  rest = input;\n"
    "  rest_size = text_size;\n";

static bool could_be_helped(const Account *line) {
  return line->status == ACCOUNT_OPEN &&
         (line->cause == CAUSE_UNREACHED || line->cause == CAUSE_CANNOT_CALL ||
          line->cause == CAUSE_OLD_FAULTS);
}

static bool leads_to(const Target *target, const Account *line) {
  FOR_EACH (const char *, change, line->changes)
    if (strings_contain(target->reaches, change))
      return true;
  return false;
}

/* The target to call for a line: the changed function itself, or else the one that reaches the line
 * and the fewest other changes. NULL if there is none. */
static const Target *nearest_target(const Subject *subject, const Account *line) {
  const Target *best = NULL;
  FOR_EACH (const Target *, target, subject->analysis->targets) {
    if (!target->sketch || g_str_equal(target->name, "main") || !leads_to(target, line))
      continue;
    if (strings_contain(line->changes, target->name))
      return target;
    best = !best || target->reaches->len < best->reaches->len ? target : best;
  }
  return best;
}

static const char *header_of(Revision *revision, const char *name) {
  FOR_EACH (const char *, path, revision->files) {
    if (!is_header(path) || is_auxiliary(path) || strpbrk(path, "\"\n\\"))
      continue;
    const Outline *outline = revision_outline(revision, path);
    if (g_hash_table_contains(outline->declarations, name) ||
        g_hash_table_contains(outline->definitions, name))
      return path;
  }
  return NULL;
}

static void declare_callees(const Subject *subject, const Target *target, GPtrArray *includes,
                            GPtrArray *prototypes) {
  g_autoptr(GArray) tokens = tokens_split(target->sketch, strlen(target->sketch));
  for (guint i = 0; i < tokens->len; i++) {
    g_autofree char *word = token_text(&g_array_index(tokens, Token, i));
    const Target *callee = analysis_target(subject->analysis, word);
    const char *header = callee ? header_of(subject->revisions[NEW], word) : NULL;
    if (header)
      strings_add_once(includes, header);
    else if (callee && callee->prototype)
      strings_add_once(prototypes, callee->prototype);
  }
}

/* Blanks out characters that could end the // comment or continue it on the next line: newlines,
 * backslashes and the ? of a trigraph. */
static void append_comment(GString *code, const char *text) {
  g_string_append(code, "// ");
  for (; *text; text++)
    g_string_append_c(code, g_ascii_isprint(*text) && !strchr("\\?", *text) ? *text : ' ');
  g_string_append_c(code, '\n');
}

static void append_head(const GPtrArray *lines, GString *code) {
  append_comment(code, "A harness to start from. It is meant to get to these changed lines:");
  for (guint i = 0; i < MIN(lines->len, MOST_LINES); i++) {
    const Account *line = lines->pdata[i];
    g_autofree char *text = g_strdup_printf("  %s:%lld%s, in %s", line->file, line->line,
                                            line->is_old ? " (old)" : "", line->function);
    append_comment(code, text);
  }
  append_comment(code, "Copy it, add what they need, and run twincall check --harness FILE.");
  g_string_append(code, "#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n"
                        "#include <stdlib.h>\n#include <string.h>\n\n");
}

static GString *compose(const Subject *subject, const GPtrArray *lines, const GPtrArray *targets) {
  GString *code = g_string_new(NULL);
  g_autoptr(GPtrArray) includes = strings_new();
  g_autoptr(GPtrArray) prototypes = strings_new();
  append_head(lines, code);
  FOR_EACH (const Target *, target, targets)
    declare_callees(subject, target, includes, prototypes);
  FOR_EACH (const char *, path, includes)
    g_string_append_printf(code, "#include \"%s\"\n", path);
  FOR_EACH (const char *, prototype, prototypes)
    g_string_append_printf(code, "%s;\n", prototype);
  g_string_append(code, helpers);
  FOR_EACH (const Target *, target, targets) {
    g_autofree char *statements = g_strchomp(text_replace(target->sketch, "\n", "\n    "));
    g_string_append_printf(code, "  {\n    %s\n  }\n", statements);
  }
  return g_string_append(code, "  free(text);\n  return 0;\n}\n");
}

void skeleton_offer(const Subject *subject, Report *report) {
  if (!report->accounts || subject->options->harness || subject->options->syntax->use != FOR_CHECK)
    return;
  g_autoptr(GPtrArray) lines = g_ptr_array_new();
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  FOR_EACH (Account *, line, report->accounts) {
    const Target *target = could_be_helped(line) ? nearest_target(subject, line) : NULL;
    if (target && targets->len < MOST_TARGETS && !g_ptr_array_find(targets, target, NULL))
      g_ptr_array_add(targets, (Target *)target);
    if (target && g_ptr_array_find(targets, target, NULL))
      g_ptr_array_add(lines, line);
  }
  if (targets->len == 0)
    return;
  g_autoptr(GString) code = compose(subject, lines, targets);
  g_autofree char *store = workspace_find_store(subject->workspace->project);
  g_autofree char *path = g_build_filename(store, "skeleton.c", NULL);
  const char *relative = path_below(subject->workspace->project, path);
  g_autofree char *shown = text_make_valid(relative ? relative : path);
  if (file_write(path, code->str, code->len, NULL))
    note_add(report->notes, NOTE_SEARCH,
             "%s is a harness to start from, for the lines that did not run", shown);
}
