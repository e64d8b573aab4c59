#include "compile/wrappers.h"

#include "compile/compiler.h"
#include "compile/macro_forms.h"
#include "support/files.h"
#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

static const char probe_name[] = "twincall-probe";
static const char prelude[] = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n";

static void wrappable_free(void *data) {
  Wrappable *item = data;
  g_free(item->name);
  g_free(item->header[OLD]);
  g_free(item->header[NEW]);
  g_ptr_array_unref(item->parameters);
  g_free(item);
}

GPtrArray *wrappables_new(void) {
  return g_ptr_array_new_with_free_func(wrappable_free);
}

static char *function_name(const Wrappable *item) {
  return g_strconcat(item->has_parameters ? "twincall_macro_" : "twincall_constant_", item->name,
                     NULL);
}

char *wrappers_rename(const char *text, size_t size) {
  static GRegex *pattern;
  if (!pattern)
    pattern =
        g_regex_new("twincall_macro_|twincall_constant_(\\w+)(\\(\\))?", G_REGEX_RAW, 0, NULL);
  return g_regex_replace(pattern, text, (gssize)size, 0, "\\1", 0, NULL);
}

/* Wrappables of one header. Each has a list of the forms that may still compile. */
typedef struct {
  GPtrArray *items;
  GPtrArray *forms;
} Batch;

static GString *begin_source(const char *header) {
  GString *code = g_string_new(prelude);
  g_string_append_printf(code, "#include \"%s\"\n", header);
  return code;
}

/* Adds a unit for `code`, with the flags of a unit that reads the header. Its source is kept in the
 * cache under its digest, so that it is compiled only once. */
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

static const char *header_of(const Batch *batch, Side side) {
  return ((const Wrappable *)batch->items->pdata[0])->header[side];
}

/* Compiles lines after the header, and returns the errors of each, or NULL on failure.
 * An error that is on none of them is in the header itself, and counts for all. */
static GPtrArray *probe(const Subject *subject, Side side, const Batch *batch, const GString *lines,
                        guint count, GError **error) {
  g_autoptr(GString) code = begin_source(header_of(batch, side));
  g_string_append_printf(code, "#line 1 \"%s\"\n%s", probe_name, lines->str);
  g_autoptr(GPtrArray) units = units_new();
  const Unit *unit = add_unit(subject, side, header_of(batch, side), code, units, error);
  g_autoptr(Process) clang =
      unit ? compiler_run(subject, side, unit,
                          WORDS("-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics",
                                "-fno-color-diagnostics"),
                          error)
           : NULL;
  if (!clang)
    return NULL;
  GPtrArray *errors = strings_new();
  while (errors->len < count)
    strings_add(errors, "");
  g_autofree char *output = process_errors(clang);
  for (char *line, *rest = output; (line = strsep(&rest, "\n"));) {
    size_t index = g_str_has_prefix(line, probe_name)
                       ? strtoul(line + sizeof probe_name, NULL, 10) - 1
                       : G_MAXSIZE;
    for (guint i = index < count ? index : 0; i < count && i <= index && strstr(line, "error: ");
         i++) {
      g_autofree char *before = errors->pdata[i];
      errors->pdata[i] = g_strconcat(before, line, "\n", NULL);
    }
  }
  return errors;
}

/* A parameter that the macro hands to a function has the type which that function declares. */
static bool learn_types(const Subject *subject, Side side, const Batch *batch, GError **error) {
  g_autoptr(GString) lines = g_string_new(NULL);
  g_autoptr(GPtrArray) asked = g_ptr_array_new();
  FOR_EACH (const Wrappable *, item, batch->items) {
    FOR_EACH (MacroParameter *, parameter, item->parameters) {
      g_autofree char *name = g_strdup_printf("twincall_probe_%u", asked->len);
      if (parameter->types->len > 0)
        continue;
      form_append_question(lines, item, parameter_index, name);
      g_ptr_array_add(asked, parameter);
    }
  }
  if (asked->len == 0)
    return true;
  g_autoptr(GPtrArray) errors = probe(subject, side, batch, lines, asked->len, error);
  for (guint i = 0; errors && i < asked->len; i++) {
    g_autofree char *type = form_read_answer(errors->pdata[i]);
    if (type)
      strings_add(((MacroParameter *)asked->pdata[i])->types, type);
  }
  return errors != NULL;
}

static bool strike_forms(const Subject *subject, Side side, const Batch *batch, GError **error) {
  g_autoptr(GString) lines = g_string_new(NULL);
  guint count = 0;
  FOR_EACH (const GPtrArray *, forms, batch->forms) {
    FOR_EACH (const Form *, form, forms) {
      g_autofree char *name = g_strdup_printf("twincall_probe_%u", count++);
      form_append(lines, batch->items->pdata[forms_index], form, name);
    }
  }
  g_autoptr(GPtrArray) errors = probe(subject, side, batch, lines, count, error);
  for (guint item = batch->forms->len; errors && item-- > 0;) {
    GPtrArray *forms = batch->forms->pdata[item];
    for (guint i = forms->len; i-- > 0;)
      if (*(const char *)errors->pdata[--count])
        g_ptr_array_remove_index(forms, i);
  }
  return errors != NULL;
}

/* A #line gives each wrapper the position of its macro, which is where a report should point. */
static bool add_wrappers(Subject *subject, Side side, const Batch *batch, GError **error) {
  g_autoptr(GString) code = begin_source(header_of(batch, side));
  g_autofree char *header = g_strescape(header_of(batch, side), NULL);
  gsize empty = code->len;
  FOR_EACH (const Wrappable *, item, batch->items) {
    const GPtrArray *forms = batch->forms->pdata[item_index];
    if (forms->len == 0)
      continue;
    char *name = function_name(item);
    g_string_append_printf(code, "#line %u \"%s\"\n", item->line[side], header);
    form_append(code, item, forms->pdata[0], name);
    g_hash_table_insert(subject->wrapped, g_strdup(item->name), name);
  }
  return code->len == empty ||
         add_unit(subject, side, header_of(batch, side), code, subject->units[side], error);
}

static bool have_same_headers(const Wrappable *a, const Wrappable *b) {
  return g_str_equal(a->header[OLD], b->header[OLD]) && g_str_equal(a->header[NEW], b->header[NEW]);
}

/* The first form that compiles on both sides is taken. */
static bool add_batch(Subject *subject, GPtrArray *items, GError **error) {
  g_autoptr(GPtrArray) forms = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  const Batch batch = {items, forms};
  if (!learn_types(subject, OLD, &batch, error) || !learn_types(subject, NEW, &batch, error))
    return false;
  FOR_EACH (const Wrappable *, item, items)
    g_ptr_array_add(forms, forms_of(item));
  return strike_forms(subject, OLD, &batch, error) && strike_forms(subject, NEW, &batch, error) &&
         add_wrappers(subject, OLD, &batch, error) && add_wrappers(subject, NEW, &batch, error);
}

bool wrappers_add(Subject *subject, const GPtrArray *wrappables, GError **error) {
  for (guint next = 0; next < wrappables->len;) {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    do
      g_ptr_array_add(items, wrappables->pdata[next++]);
    while (next < wrappables->len && have_same_headers(items->pdata[0], wrappables->pdata[next]));
    if (!add_batch(subject, items, error))
      return false;
  }
  return true;
}
