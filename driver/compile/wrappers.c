#include "compile/wrappers.h"

#include "compile/compiler.h"
#include "support/files.h"
#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

/* The first form that compiles on both sides is taken. Integers come first, since a rewrite that is
 * right for them need not be for floats. */
static const char *const parameter_types[] = {"int ", "const char *"};
static const struct {
  const char *type;
  const char *proof; /* compiles only after a value of that type */
} results[] = {{"long long ", " | 0"}, {"double ", " * 1.0"}, {"const char *", ""}};

enum { FORM_COUNT = G_N_ELEMENTS(parameter_types) * G_N_ELEMENTS(results) };

static const char probe_name[] = "twincall-probe";
static const char prelude[] = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n";

static void wrappable_free(void *data) {
  Wrappable *item = data;
  g_free(item->name);
  g_free(item->header[OLD]);
  g_free(item->header[NEW]);
  g_free(item);
}

GPtrArray *wrappables_new(void) {
  return g_ptr_array_new_with_free_func(wrappable_free);
}

static char *function_name(const Wrappable *item) {
  return g_strconcat(item->parameter_count == NO_PARAMETER_LIST ? "twincall_constant_"
                                                                : "twincall_macro_",
                     item->name, NULL);
}

char *wrappers_rename(const char *text, size_t size) {
  static GRegex *pattern;
  if (!pattern)
    pattern =
        g_regex_new("twincall_macro_|twincall_constant_(\\w+)(\\(\\))?", G_REGEX_RAW, 0, NULL);
  return g_regex_replace(pattern, text, (gssize)size, 0, "\\1", 0, NULL);
}

/* On one line. */
static void append_function(GString *code, const Wrappable *item, const char *name, unsigned form) {
  g_autoptr(GString) parameters = g_string_new(NULL);
  g_autoptr(GString) arguments = g_string_new(NULL);
  for (int i = 0; i < item->parameter_count; i++) {
    g_string_append_printf(parameters, "%s%sargument%d", i ? ", " : "",
                           parameter_types[form / G_N_ELEMENTS(results)], i + 1);
    g_string_append_printf(arguments, "%sargument%d", i ? ", " : "", i + 1);
  }
  if (item->parameter_count != NO_PARAMETER_LIST)
    g_string_append_c(g_string_prepend_c(arguments, '('), ')');
  g_string_append_printf(code, "%s%s(%s) { ", results[form % G_N_ELEMENTS(results)].type, name,
                         parameters->len ? parameters->str : "void");
  if (item->is_enumerator)
    g_string_append_printf(code, "_Static_assert(%s || 1, \"\"); ", item->name);
  g_string_append_printf(code, "return (%s%s)%s; }\n", item->name, arguments->str,
                         results[form % G_N_ELEMENTS(results)].proof);
}

/* Wrappables of one header, with a bit for each form that may still compile. */
typedef struct {
  GPtrArray *items;
  guint *forms;
} Batch;

static GString *begin_source(const char *header) {
  GString *code = g_string_new(prelude);
  g_string_append_printf(code, "#include \"%s\"\n", header);
  return code;
}

/* The flags of a unit that reads the header, as a user of the header would have them. In the cache,
 * so that it is compiled once. */
static Unit *add_unit(const Subject *subject, Side side, const char *header, const GString *code,
                      GPtrArray *units, GError **error) {
  g_autofree char *digest =
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, code->str, (gssize)code->len);
  g_autofree char *path = g_strdup_printf("%s/%s.c", subject->workspace->cache, digest);
  if (!g_file_test(path, G_FILE_TEST_EXISTS) && !file_write(path, code->str, code->len, error))
    return NULL;
  const Unit *reader = units_reader_of(subject->units[side], header);
  Unit *unit = units_add(units, path, NULL);
  strings_add_all(unit->flags, WORDS("-iquote", "."));
  for (guint i = 0; reader && i < reader->flags->len; i++) {
    const char *flag = reader->flags->pdata[i];
    if (!g_str_has_prefix(flag, "-W") && !g_str_has_suffix(flag, "_IMPLEMENTATION="))
      strings_add(unit->flags, flag);
  }
  return unit;
}

/* An error that is on no line of ours is in the header itself. */
static void strike_errors(const Batch *batch, const char *errors) {
  g_auto(GStrv) lines = g_strsplit(errors, "\n", -1);
  for (char **line = lines; *line; line++) {
    if (!strstr(*line, "error: "))
      continue;
    size_t index = g_str_has_prefix(*line, probe_name)
                       ? strtoul(*line + sizeof probe_name, NULL, 10) - 1
                       : G_MAXSIZE;
    if (index / FORM_COUNT < batch->items->len)
      batch->forms[index / FORM_COUNT] &= ~(1U << (index % FORM_COUNT));
    else
      memset(batch->forms, 0, batch->items->len * sizeof *batch->forms);
  }
}

static const char *header_of(const Batch *batch, Side side) {
  return ((const Wrappable *)batch->items->pdata[0])->header[side];
}

static bool probe(const Subject *subject, Side side, const Batch *batch, GError **error) {
  g_autoptr(GString) code = begin_source(header_of(batch, side));
  g_string_append_printf(code, "#line 1 \"%s\"\n", probe_name);
  FOR_EACH (const Wrappable *, item, batch->items) {
    for (unsigned form = 0; form < FORM_COUNT; form++) {
      g_autofree char *name = g_strdup_printf("twincall_probe_%u_%u", item_index, form);
      append_function(code, item, name, form);
    }
  }
  g_autoptr(GPtrArray) units = units_new();
  const Unit *unit = add_unit(subject, side, header_of(batch, side), code, units, error);
  g_autoptr(Process) clang =
      unit ? compiler_run(subject, side, unit,
                          WORDS("-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics",
                                "-fno-color-diagnostics"),
                          error)
           : NULL;
  if (!clang)
    return false;
  g_autofree char *errors = process_errors(clang);
  strike_errors(batch, errors);
  return true;
}

/* The function stands on the line of the macro, which is where a report should point. */
static bool add_wrappers(Subject *subject, Side side, const Batch *batch, GError **error) {
  g_autoptr(GString) code = begin_source(header_of(batch, side));
  g_autofree char *header = g_strescape(header_of(batch, side), NULL);
  gsize empty = code->len;
  FOR_EACH (const Wrappable *, item, batch->items) {
    if (!batch->forms[item_index])
      continue;
    char *name = function_name(item);
    g_string_append_printf(code, "#line %u \"%s\"\n", item->line[side], header);
    append_function(code, item, name, (unsigned)g_bit_nth_lsf(batch->forms[item_index], -1));
    g_hash_table_insert(subject->wrapped, g_strdup(item->name), name);
  }
  return code->len == empty ||
         add_unit(subject, side, header_of(batch, side), code, subject->units[side], error);
}

static bool have_same_headers(const Wrappable *a, const Wrappable *b) {
  return g_str_equal(a->header[OLD], b->header[OLD]) && g_str_equal(a->header[NEW], b->header[NEW]);
}

bool wrappers_add(Subject *subject, const GPtrArray *wrappables, GError **error) {
  for (guint next = 0; next < wrappables->len;) {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    do
      g_ptr_array_add(items, wrappables->pdata[next++]);
    while (next < wrappables->len && have_same_headers(items->pdata[0], wrappables->pdata[next]));
    g_autofree guint *forms = g_new(guint, items->len);
    for (guint i = 0; i < items->len; i++)
      forms[i] = (1U << FORM_COUNT) - 1;
    Batch batch = {items, forms};
    if (!probe(subject, OLD, &batch, error) || !probe(subject, NEW, &batch, error) ||
        !add_wrappers(subject, OLD, &batch, error) || !add_wrappers(subject, NEW, &batch, error))
      return false;
  }
  return true;
}
