#include "compile/adapters.h"

#include "compile/compiler.h"
#include "model/adapter.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <stdlib.h>
#include <string.h>

/* clang reports a failing template only once, so it may take several rounds to remove all the
 * adapters that do not compile. */
enum { MOST_ROUNDS = 8 };

static const char probe_name[] = "twincall-probe";

static const char object_helpers[] =
    "template <class Holder, class T> Holder *hold(T *value) { return value ? new Holder{value} : "
    "nullptr; }\n"
    "template <class T> T *copy(const T *value) { return value ? new T(*value) : nullptr; }\n"
    "template <class Holder> void destroy(Holder *self) { delete self->value; delete self; }\n"
    "template <class T, size_t N> long index_in(const T (&values)[N], T value) {\n"
    "  for (size_t i = 0; i < N; i++)\n"
    "    if (values[i] == value)\n"
    "      return i;\n"
    "  return N + (unsigned)value;\n"
    "}\n"
    "inline std::vector<std::string> split(const char *text) {\n"
    "  std::vector<std::string> parts;\n"
    "  for (size_t size; *text; text += size + (text[size] != 0))\n"
    "    parts.emplace_back(text, size = strcspn(text, \",\"));\n"
    "  return parts;\n"
    "}\n";

/* C++ that turns a value into text, so that strings and containers are compared by their contents
 * and not by their layout in memory. */
static const char text_helpers[] =
    "template <int N> struct rank : rank<N - 1> {};\n"
    "template <> struct rank<0> {};\n"
    "template <class T> auto show(const T &value, rank<4>) -> typename std::enable_if<\n"
    "    std::is_arithmetic<T>::value || std::is_enum<T>::value, std::string>::type {\n"
    "  char digits[48];\n"
    "  snprintf(digits, sizeof digits, \"%.21Lg\", value == value ? (long double)value + 0 : "
    "__builtin_nanl(\"\"));\n"
    "  return digits;\n"
    "}\n"
    "inline std::string show(const char *text, rank<4>) { return text ? text : \"null\"; }\n"
    "template <class T> auto show(const T &text, rank<3>) -> decltype(text.substr(0), "
    "std::string()) {\n"
    "  std::string shown = \"'\";\n"
    "  for (auto letter : text)\n"
    "    if (letter > 0 && letter < 127 && letter != '\\'' && letter != '<')\n"
    "      shown += (char)letter;\n"
    "    else\n"
    "      shown += '<' + show((long)letter, rank<4>()) + '>';\n"
    "  return shown + \"'\";\n"
    "}\n"
    "template <class T> auto is_unordered(const T &all, int) -> decltype(all.bucket_count(), true) "
    "{ return true; }\n"
    "template <class T> bool is_unordered(const T &, long) { return false; }\n"
    "template <class T> auto show(const T &all, rank<2>) -> decltype(std::begin(all), "
    "std::string()) {\n"
    "  std::vector<std::string> parts;\n"
    "  for (const auto &one : all) {\n"
    "    parts.push_back(show(one, rank<4>()));\n"
    "    for (size_t i = parts.size() - 1; is_unordered(all, 0) && i > 0 && parts[i] < parts[i - "
    "1]; i--)\n"
    "      parts[i].swap(parts[i - 1]);\n"
    "  }\n"
    "  std::string shown;\n"
    "  for (const std::string &part : parts)\n"
    "    shown += (shown.empty() ? \"\" : \", \") + part;\n"
    "  return '[' + shown + ']';\n"
    "}\n"
    "template <class T> auto show(const T &pair, rank<1>) -> decltype(pair.second, std::string()) "
    "{\n"
    "  return '(' + show(pair.first, rank<4>()) + \", \" + show(pair.second, rank<4>()) + ')';\n"
    "}\n"
    "template <class T> auto show(const T &maybe, rank<0>) -> decltype(*maybe, !maybe, "
    "std::string()) {\n"
    "  return !maybe ? \"none\" : show(*maybe, rank<4>());\n"
    "}\n"
    "template <class... T> char *text_of(const T &...values) {\n"
    "  std::string shown;\n"
    "  for (const std::string &part : {show(values, rank<4>())...})\n"
    "    shown += (shown.empty() ? \"\" : \"; \") + part;\n"
    "  return strcpy(new char[shown.size() + 1], shown.c_str());\n"
    "}\n";

static bool is_public_header(const char *path) {
  return is_header(path) && !g_path_is_absolute(path) && !is_auxiliary(path);
}

/* The header to include for an adapter, or NULL if none is needed. It is sought by the function's
 * name, since debug information does not say where a function is declared. */
static const char *header_of(const Subject *subject, const Adapter *adapter) {
  if (is_public_header(adapter->file))
    return adapter->file;
  const Unit *unit = *adapter->word ? units_reader_of(subject->units[NEW], adapter->file) : NULL;
  for (guint i = 0; unit && i < unit->dependencies->len; i++) {
    const char *path = unit->dependencies->pdata[i];
    if (is_public_header(path) &&
        g_hash_table_contains(revision_outline(subject->revisions[NEW], path)->words,
                              adapter->word))
      return path;
  }
  return NULL;
}

static GString *begin_source(const Subject *subject, const GPtrArray *adapters) {
  g_autoptr(GPtrArray) headers = strings_new();
  bool shows_text = false;
  FOR_EACH (const Adapter *, adapter, adapters) {
    if (header_of(subject, adapter))
      strings_add_once(headers, header_of(subject, adapter));
    shows_text |= strstr(adapter->code, "twincall::text_of") || strstr(adapter->code, "rank<");
  }
  GString *code = g_string_new(
      "#include <stdio.h>\n#include <string.h>\n#include <string>\n#include <vector>\n\n");
  FOR_EACH (const char *, header, headers)
    if (!strpbrk(header, "\"\n"))
      g_string_append_printf(code, "#include \"%s\"\n", header);
  g_string_append_printf(code, "\nnamespace twincall {\n%s%s}\n\n", object_helpers,
                         shows_text ? text_helpers : "");
  return code;
}

/* Adds a unit for `code`, with the flags of a source that reads one of the adapted functions. */
static const Unit *add_unit(const Subject *subject, Side side, const GPtrArray *adapters,
                            const GString *code, GPtrArray *units, GError **error) {
  g_autofree char *digest =
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, code->str, (gssize)code->len);
  g_autofree char *path = g_strdup_printf("%s/%s.cpp", subject->workspace->cache, digest);
  if (!g_file_test(path, G_FILE_TEST_EXISTS) && !file_write(path, code->str, code->len, error))
    return NULL;
  const Unit *model = NULL;
  FOR_EACH (const Adapter *, adapter, adapters)
    if (!model || !unit_is_cxx(model))
      model = units_reader_of(subject->units[side], adapter->file);
  Unit *unit = units_add(units, path, NULL);
  strings_add_all(unit->flags, WORDS("-iquote", "."));
  for (guint i = 0; model && i < model->flags->len; i++)
    if (!g_str_has_prefix(model->flags->pdata[i], "-W"))
      strings_add(unit->flags, model->flags->pdata[i]);
  return unit;
}

/* Compiles the adapters, and removes those that get an error. If the compiler fails and blames none
 * of them, all are removed. */
static bool strike_out(const Subject *subject, Side side, GPtrArray *adapters, GError **error) {
  g_autoptr(GString) code = begin_source(subject, adapters);
  g_autoptr(GPtrArray) units = units_new();
  g_string_append_printf(code, "#line 1 \"%s\"\n", probe_name);
  for (int are_types = 1; are_types >= 0; are_types--)
    FOR_EACH (const Adapter *, adapter, adapters)
      if (adapter->is_type == are_types)
        g_string_append_printf(
            code, are_types ? "#line %1$u\n%2$s\n" : "#line %1$u\nnamespace probe%1$u { %2$s }\n",
            adapter_index + 1, adapter->code);
  const Unit *unit = add_unit(subject, side, adapters, code, units, error);
  g_autoptr(Process) clang =
      unit ? compiler_run(subject, side, unit,
                          WORDS("-fsyntax-only", "-ferror-limit=0", "-ftemplate-backtrace-limit=0",
                                "-fno-caret-diagnostics", "-fno-color-diagnostics"),
                          error)
           : NULL;
  if (!clang || process_exit_status(clang) == 0)
    return clang != NULL;
  const guint count = adapters->len;
  g_autofree char *output = process_errors(clang);
  for (char *line, *rest = output; (line = strsep(&rest, "\n"));) {
    const size_t index = g_str_has_prefix(line, probe_name)
                             ? strtoul(line + sizeof probe_name, NULL, 10) - 1
                             : count;
    if (index < count && (strstr(line, " error: ") || strstr(line, " note: in ")))
      adapters->pdata[index] = NULL;
  }
  while (g_ptr_array_remove(adapters, NULL))
    continue;
  if (adapters->len == count)
    g_ptr_array_set_size(adapters, 0);
  return true;
}

static bool keep_what_compiles(const Subject *subject, Side side, GPtrArray *adapters,
                               GError **error) {
  for (guint before = G_MAXUINT, round = 0; adapters->len > 0 && adapters->len != before; round++) {
    before = adapters->len;
    if (round == MOST_ROUNDS)
      g_ptr_array_set_size(adapters, 0);
    else if (!strike_out(subject, side, adapters, error))
      return false;
  }
  return true;
}

/* With `has_places`, a #line gives each adapter the position of the function that it calls, which
 * is where a report should point. */
static GString *source_of(const Subject *subject, const GPtrArray *adapters, bool has_places) {
  GString *code = begin_source(subject, adapters);
  FOR_EACH (const Adapter *, adapter, adapters)
    if (adapter->is_type)
      g_string_append_printf(code, "%s\n", adapter->code);
  FOR_EACH (const Adapter *, adapter, adapters) {
    g_autofree char *file = g_strescape(adapter->file, NULL);
    if (!adapter->is_type && has_places)
      g_string_append_printf(code, "#line %lld \"%s\"\n", adapter->line, file);
    if (!adapter->is_type)
      g_string_append_printf(code, "extern \"C\" %s\n", adapter->code);
  }
  return code;
}

bool adapters_add(Subject *subject, GError **error) {
  g_autoptr(GPtrArray) adapters = g_ptr_array_new();
  FOR_EACH (Adapter *, adapter, subject->analysis->adapters)
    if (!strings_contain(subject->analysis->functions, adapter->name))
      g_ptr_array_add(adapters, adapter);
  if (!keep_what_compiles(subject, NEW, adapters, error) ||
      !keep_what_compiles(subject, OLD, adapters, error))
    return false;
  bool has_function = false;
  FOR_EACH (Adapter *, adapter, adapters) {
    if (ITEMS_FIND(Adapter, subject->adapters, name, adapter->name))
      continue;
    g_ptr_array_add(subject->adapters, item_copy(adapter));
    if (!adapter->is_type)
      g_hash_table_insert(subject->wrapped, g_strdup(adapter->name), g_strdup(adapter->name));
    has_function |= !adapter->is_type;
  }
  g_autoptr(GString) code = has_function ? source_of(subject, subject->adapters, true) : NULL;
  for (Side side = OLD; code && side < SIDE_COUNT; side++)
    if (!add_unit(subject, side, subject->adapters, code, subject->units[side], error))
      return false;
  return true;
}

char *adapters_for(const Subject *subject, const char *code) {
  g_autoptr(GArray) tokens = tokens_split(code, strlen(code));
  g_autoptr(GPtrArray) used = g_ptr_array_new();
  bool has_function = false;
  FOR_EACH (Adapter *, adapter, subject->adapters) {
    bool is_called = false;
    for (guint i = 0; i < tokens->len; i++)
      is_called |= !adapter->is_type && token_is(&g_array_index(tokens, Token, i), adapter->name);
    if (is_called || adapter->is_type)
      g_ptr_array_add(used, adapter);
    has_function |= is_called;
  }
  return has_function ? g_string_free(source_of(subject, used, false), FALSE) : NULL;
}
