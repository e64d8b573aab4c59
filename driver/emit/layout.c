#include "emit/layout.h"

#include "compile/adapters.h"
#include "emit/c_text.h"
#include "emit/executable.h"
#include "sources/flags.h"
#include "sources/unit.h"
#include "subject/select.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

/* One side of a layout, while it is being made. */
typedef struct {
  const Subject *subject;
  Side side;
  GPtrArray *wanted; /* the names that the witness and the place use */
  GPtrArray *included;
  GPtrArray *linked;        /* units */
  const char *adapters;     /* the C++ that defines what the witness calls; or NULL */
  const Invocation *launch; /* or NULL */
  GPtrArray *drivers; /* the units of the harness, or of the executable that the witness runs */
} Draft;

static void layout_free(void *data) {
  Layout *layout = data;
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_free(layout->includes[side]);
    g_ptr_array_unref(layout->arguments[side]);
  }
  g_free(layout);
}

static const Outline *outline_of(const Draft *draft, const char *path) {
  return revision_outline(draft->subject->revisions[draft->side], path);
}

static void add_words(GPtrArray *words, const char *code) {
  g_autoptr(GArray) tokens = tokens_split(code, strlen(code));
  for (guint i = 0; i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    g_autofree char *word = token_text(token);
    if (token_is_word(token) && !(i > 0 && strchr(".>", *token[-1].start)))
      strings_add_once(words, word);
  }
}

static GPtrArray *project_files(const Subject *subject, Side side) {
  g_autoptr(GHashTable) read = units_dependencies(subject->units[side]);
  GPtrArray *paths = string_set_sorted(read);
  for (guint i = paths->len; i-- > 0;)
    if (g_path_is_absolute(paths->pdata[i]) ||
        !revision_has(subject->revisions[side], paths->pdata[i]))
      g_ptr_array_remove_index(paths, i);
  return paths;
}

static bool offers(const Draft *draft, const char *path, const char *name) {
  const Outline *outline = outline_of(draft, path);
  if (g_hash_table_contains(draft->subject->wrapped, name))
    return g_hash_table_contains(outline->words, name);
  return g_hash_table_contains(outline->declarations, name) ||
         g_hash_table_contains(outline->definitions, name) ||
         g_hash_table_contains(outline->macros, name);
}

static bool includes_offer(const Draft *draft, const char *name) {
  FOR_EACH (const char *, path, draft->included)
    if (offers(draft, path, name))
      return true;
  return false;
}

/* Skips the headers that `source` includes itself, since they may lack include guards. */
static void include_headers(const Draft *draft, const Unit *source) {
  g_autoptr(GPtrArray) paths = project_files(draft->subject, draft->side);
  FOR_EACH (const char *, name, draft->wanted)
    FOR_EACH (const char *, path, paths)
      if (is_header(path) && offers(draft, path, name) && !includes_offer(draft, name) &&
          !(source && strings_contain(source->dependencies, path)))
        strings_add(draft->included, path);
}

static const Unit *source_that_defines(const Draft *draft, const char *name) {
  g_autoptr(GPtrArray) paths = project_files(draft->subject, draft->side);
  FOR_EACH (const char *, path, paths)
    if (!is_header(path) && g_hash_table_contains(outline_of(draft, path)->definitions, name))
      return units_reader_of(draft->subject->units[draft->side], path);
  return NULL;
}

static void add_words_of(const Draft *draft, const Unit *unit, GHashTable *used) {
  FOR_EACH (const char *, path, unit->dependencies) {
    if (g_path_is_absolute(path) && !g_str_equal(path, unit->path))
      continue;
    const Outline *outline = outline_of(draft, path);
    if (!is_header(path) ||
        g_hash_table_size(outline->definitions) + g_hash_table_size(outline->macros) > 1)
      string_set_merge(used, outline->words);
  }
}

/* A source that seems to export nothing counts as used: macros may define its functions. */
static bool is_used(const Draft *draft, const Unit *unit, GHashTable *used) {
  guint exports = 0;
  FOR_EACH (const char *, path, unit->dependencies) {
    g_autoptr(GPtrArray) names = g_path_is_absolute(path)
                                     ? strings_new()
                                     : string_set_sorted(outline_of(draft, path)->exports);
    exports += is_header(path) ? 0 : names->len;
    FOR_EACH (const char *, name, names)
      if (g_hash_table_contains(used, name))
        return true;
  }
  return exports == 0;
}

static bool is_part_of_driver(const Draft *draft, const Unit *unit) {
  FOR_EACH (const Unit *, driver, draft->drivers)
    if (draft->launch && strings_contain(driver->dependencies, unit->path))
      return true;
  return false;
}

static void link_executable(const Draft *draft) {
  g_autoptr(GPtrArray) copied = executable_copied_paths(draft->subject, draft->launch);
  FOR_EACH (Unit *, unit, draft->drivers)
    if (!strings_contain(copied, unit->path))
      g_ptr_array_add(draft->linked, unit);
}

static void link_what_is_used(const Draft *draft, const Unit *source) {
  g_autoptr(GHashTable) used = string_set_new();
  FOR_EACH (const char *, name, draft->wanted)
    string_set_add(used, name);
  FOR_EACH (const char *, path, draft->included)
    if (is_header(path) && g_hash_table_size(outline_of(draft, path)->definitions) > 0)
      string_set_merge(used, outline_of(draft, path)->words);
  FOR_EACH (const Unit *, driver, draft->drivers)
    add_words_of(draft, driver, used);
  if (draft->launch)
    link_executable(draft);
  if (source)
    add_words_of(draft, source, used);
  for (guint before = G_MAXUINT; before != draft->linked->len;) {
    before = draft->linked->len;
    FOR_EACH (Unit *, unit, draft->subject->units[draft->side]) {
      if (unit == source || path_below(draft->subject->workspace->cache, unit->path) ||
          is_header(unit->path) || is_program(outline_of(draft, unit->path)) ||
          g_ptr_array_find(draft->linked, unit, NULL) || is_part_of_driver(draft, unit) ||
          !(is_used(draft, unit, used) || (draft->adapters && unit_is_cxx(unit))))
        continue;
      g_ptr_array_add(draft->linked, unit);
      add_words_of(draft, unit, used);
    }
  }
}

static bool asks_for_implementation(const char *flag) {
  return g_str_has_prefix(flag, "-D") && g_str_has_suffix(flag, "_IMPLEMENTATION=");
}

/* The test is built by one command, with any compiler, and needs at least C99. So flags for
 * warnings, the language (-x), the target platform and older standards are left out. */
static bool suits_any_compiler(const char *flag) {
  return !starts_with_any(flag, WORDS("-W", "-x", "-target", "-ansi", "-std=c8", "-std=c90",
                                      "-std=gnu8", "-std=gnu90")) &&
         !asks_for_implementation(flag);
}

static void add_flags(const Unit *unit, GPtrArray *arguments) {
  for (guint i = 0; i < unit->flags->len; i++) {
    const char *flag = unit->flags->pdata[i];
    const char *value = i + 1 < unit->flags->len && *(char *)unit->flags->pdata[i + 1] != '-'
                            ? unit->flags->pdata[++i]
                            : "";
    bool is_folder = g_str_equal(flag, "-iquote") || g_str_equal(flag, "-I");
    g_autofree char *joined = g_strconcat(is_folder ? "-I" : flag, value, NULL);
    if (suits_any_compiler(joined))
      strings_add_once(arguments, joined);
  }
}

static void add_marks_folder(const Unit *unit, GPtrArray *arguments) {
  FOR_EACH (const char *, path, unit->dependencies) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *flag = g_strconcat("-I", folder, NULL);
    if (g_path_is_absolute(path) && g_str_equal(path_name(path), "twincall.h"))
      strings_add_once(arguments, flag);
  }
}

static void drop_standards(GPtrArray *arguments, bool of_cxx) {
  for (guint i = arguments->len; i-- > 0;)
    if (g_str_has_prefix(arguments->pdata[i], "-std=") &&
        (strstr(arguments->pdata[i], "++") != NULL) == of_cxx)
      g_ptr_array_remove_index(arguments, i);
}

static GPtrArray *arguments_of(const Draft *draft, bool is_cxx_test) {
  GPtrArray *arguments = strings_new();
  g_autoptr(GPtrArray) units = g_ptr_array_copy(draft->linked, NULL, NULL);
  bool has_cxx = is_cxx_test;
  bool has_c = !is_cxx_test;
  FOR_EACH (const Unit *, unit, draft->linked) {
    strings_add_printf(arguments, "%s%s", strchr("-@", unit->path[0]) ? "./" : "", unit->path);
    has_cxx |= is_cxx(unit->path);
    has_c |= !is_cxx(unit->path);
  }
  strings_add(arguments, "-I.");
  FOR_EACH (const char *, path, draft->included)
    g_ptr_array_add(units, (void *)units_reader_of(draft->subject->units[draft->side], path));
  g_ptr_array_extend(units, draft->drivers, NULL, NULL);
  FOR_EACH (const Unit *, unit, units) {
    add_flags(unit, arguments);
    add_marks_folder(unit, arguments);
  }
  if (has_c)
    drop_standards(arguments, true);
  if (has_cxx)
    drop_standards(arguments, false);
  if (draft->launch && draft->launch->kind != INVOKES_HARNESS)
    strings_add(arguments, "-Wl,--wrap=main");
  strings_extend(arguments, draft->subject->link_flags);
  strings_add_all(arguments, WORDS("-lm", has_cxx ? "-lstdc++" : NULL));
  return arguments;
}

static void append_include(const Draft *draft, const char *path, GString *text) {
  const Unit *alone = units_find(draft->subject->units[draft->side], path);
  bool has_main = g_hash_table_contains(outline_of(draft, path)->exports, "main");
  for (guint i = 0; alone && i < alone->flags->len; i++) {
    const char *flag = alone->flags->pdata[i];
    if (asks_for_implementation(flag))
      g_string_append_printf(text, "#define %.*s\n", (int)strlen(flag) - 3, flag + 2);
  }
  g_autofree char *name = c_text_one_line(path);
  g_string_append_printf(text, "%s#include \"%s\"\n%s",
                         has_main ? "#define main main_of_the_project\n" : "", name,
                         has_main ? "#undef main\n" : "");
}

/* Declares the functions of the witness that nothing included declares. */
static void append_prototypes(const Draft *draft, const Unit *source, GString *text) {
  FOR_EACH (const char *, name, draft->wanted) {
    const Target *target = analysis_target(draft->subject->analysis, name);
    bool is_known = includes_offer(draft, name);
    for (guint i = 0; source && i < source->dependencies->len; i++) {
      const char *path = source->dependencies->pdata[i];
      is_known |= !g_path_is_absolute(path) && offers(draft, path, name);
    }
    if (!is_known && target && text_is_given(target->prototype))
      g_string_append_printf(text, "%s;\n", target->prototype);
  }
}

/* Unless `inside` is NULL, includes the source file that defines that name, and returns false if
 * there is none. */
static bool fill_side(Layout *layout, const Draft *draft, const char *inside) {
  const Unit *source = inside ? source_that_defines(draft, inside) : NULL;
  bool has_harness = draft->subject->options->harness || draft->launch;
  if (source) {
    strings_add(draft->included, source->path);
    layout->is_cxx |= is_cxx(source->path);
  }
  if (!has_harness && !draft->adapters)
    include_headers(draft, source);
  link_what_is_used(draft, source);
  GString *text = g_string_new(NULL);
  FOR_EACH (const char *, path, draft->included)
    append_include(draft, path, text);
  if (draft->adapters)
    g_string_append(text, draft->adapters);
  else if (!has_harness)
    append_prototypes(draft, source, text);
  layout->includes[draft->side] = g_string_free(text, FALSE);
  layout->arguments[draft->side] = arguments_of(draft, layout->is_cxx);
  return source || !inside;
}

static bool is_known(const GPtrArray *layouts, const Layout *layout) {
  FOR_EACH (const Layout *, other, layouts)
    if (g_str_equal(other->includes[OLD], layout->includes[OLD]) &&
        g_str_equal(other->includes[NEW], layout->includes[NEW]))
      return true;
  return false;
}

static void add_layout(GPtrArray *layouts, const Subject *subject, const Invocation *launch,
                       GPtrArray *wanted, const char *adapters, const char *inside) {
  Layout *layout = g_new0(Layout, 1);
  layout->is_cxx = adapters || (subject->options->harness && is_cxx(subject->options->harness));
  layout->is_cxx |= launch && launch->kind != INVOKES_TOOL && is_cxx(launch->file);
  bool is_possible = false;
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_autoptr(GPtrArray) included = strings_new();
    g_autoptr(GPtrArray) linked = g_ptr_array_new();
    g_autoptr(GPtrArray) drivers =
        launch ? executable_units(subject, side, launch) : g_ptr_array_ref(subject->harness[side]);
    is_possible = fill_side(
        layout, &(Draft){subject, side, wanted, included, linked, adapters, launch, drivers},
        inside);
  }
  if (is_possible && !is_known(layouts, layout))
    g_ptr_array_add(layouts, layout);
  else
    layout_free(layout);
}

GPtrArray *layouts_for(const Subject *subject, const Finding *finding) {
  GPtrArray *layouts = g_ptr_array_new_with_free_func(layout_free);
  g_autoptr(GPtrArray) wanted = strings_new();
  g_autoptr(GPtrArray) insiders = strings_of(WORDS(finding->seen.target));
  const char *place = text_or_empty(finding->seen.place->expression);
  add_words(insiders, place);
  FOR_EACH (const char *, name, finding->cause)
    strings_add_once(insiders, name);
  if (finding->seen.launch) {
    add_layout(layouts, subject, finding->seen.launch, wanted, NULL, NULL);
    return layouts;
  }
  add_words(wanted, finding->seen.witness);
  add_words(wanted, place);
  g_autofree char *adapters = adapters_for(subject, finding->seen.witness);
  add_layout(layouts, subject, NULL, wanted, adapters, NULL);
  if (adapters)
    return layouts;
  FOR_EACH (const char *, name, insiders)
    add_layout(layouts, subject, NULL, wanted, NULL, name);
  return layouts;
}
