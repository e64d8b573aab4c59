#include "subject/public_headers.h"

#include "sources/includes.h"
#include "subject/select.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/installs.h"
#include "syntax/kinds.h"

#include <string.h>

static bool is_named_private(const char *path) {
  return text_matches(
      "(^|[-_/.])(priv(ate)?|internals?|impl|details?|third_?party|vendor|deps)[-_/.]|"
      "_(p|int)\\.h",
      path);
}

static bool offers_something(Revision *revision, const char *path) {
  const Outline *outline = revision_outline(revision, path);
  return g_hash_table_size(outline->declarations) + g_hash_table_size(outline->definitions) > 0;
}

static bool share_a_name(GHashTable *names, GHashTable *others) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, names);
  for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
    if (g_hash_table_contains(others, name))
      return true;
  return false;
}

static bool implements(Revision *revision, const char *source, const char *header) {
  return share_a_name(revision_outline(revision, source)->exports,
                      revision_outline(revision, header)->declarations);
}

static bool includes(Revision *revision, const char *path, const char *header) {
  FOR_EACH (const char *, include, revision_outline(revision, path)->includes)
    if (g_str_equal(path_name(include + 1), path_name(header)))
      return true;
  return false;
}

static bool is_caller(Revision *revision, const char *path) {
  return is_auxiliary(path) || is_program(revision_outline(revision, path));
}

static bool is_shown_to_callers(Revision *revision, const char *header) {
  FOR_EACH (const char *, path, revision->files)
    if (is_source(path) ? is_caller(revision, path) && includes(revision, path, header)
                        : g_str_has_prefix(path, "README") &&
                              strstr(revision_text(revision, path), path_name(header)))
      return true;
  return false;
}

/* Whether the header seems internal: a source that implements another header, and not this one,
 * includes it; and no test or program includes it, and no README names it. */
static bool is_lower_layer(Revision *revision, const char *header, const GPtrArray *headers) {
  FOR_EACH (const char *, path, revision->files) {
    if (!is_source(path) || is_auxiliary(path) || !includes(revision, path, header))
      continue;
    FOR_EACH (const char *, other, headers)
      if (other != header && implements(revision, path, other) &&
          !implements(revision, path, header))
        return !is_shown_to_callers(revision, header);
  }
  return false;
}

static bool is_only_a_program(Revision *revision, const GPtrArray *scripts, bool has_headers) {
  if (scripts_make_library(scripts))
    return false;
  FOR_EACH (const char *, path, revision->files)
    if (is_source(path) && !is_auxiliary(path) &&
        !text_matches("^(bench|demo|example|fuzz)", path_name(path)) &&
        is_program(revision_outline(revision, path)))
      return scripts->len > 0 || !has_headers;
  return false;
}

static void add_with_includes(GPtrArray *paths, Revision *revision, const char *header) {
  g_autoptr(GPtrArray) alone = units_new();
  g_autoptr(GHashTable) reached = includes_reached(revision, units_add(alone, header, NULL));
  g_autoptr(GPtrArray) sorted = string_set_sorted(reached);
  FOR_EACH (const char *, path, sorted)
    if (!is_source(path))
      strings_add_once(paths, path);
}

PublicHeaders *public_headers_find(Revision *revision) {
  g_autoptr(GPtrArray) scripts = g_ptr_array_new();
  g_autoptr(GPtrArray) headers = g_ptr_array_new();
  FOR_EACH (char *, path, revision->files) {
    if (is_auxiliary(path))
      continue;
    if (is_build_script(path) || g_str_has_suffix(path, ".cmake"))
      g_ptr_array_add(scripts, (char *)revision_text(revision, path));
    else if (is_header(path) && offers_something(revision, path))
      g_ptr_array_add(headers, path);
  }
  PublicHeaders *found = g_new0(PublicHeaders, 1);
  found->paths = strings_new();
  g_autoptr(GHashTable) installed = installed_words(scripts);
  FOR_EACH (const char *, header, headers)
    if (g_hash_table_contains(installed, path_name(header)))
      add_with_includes(found->paths, revision, header);
  if (found->paths->len > 0 || is_only_a_program(revision, scripts, headers->len > 0))
    return found;
  FOR_EACH (const char *, header, headers)
    if (text_matches("(^|/)include/", header) && !is_named_private(header))
      add_with_includes(found->paths, revision, header);
  const bool has_to_guess = found->paths->len == 0;
  found->is_guess = has_to_guess;
  found->has_no_headers = headers->len == 0;
  FOR_EACH (const char *, header, headers)
    if (has_to_guess && !is_named_private(header) && !is_lower_layer(revision, header, headers))
      add_with_includes(found->paths, revision, header);
  return found;
}

void public_headers_free(PublicHeaders *headers) {
  g_ptr_array_unref(headers->paths);
  g_free(headers);
}

const char *public_header_naming(const PublicHeaders *headers, Revision *revision,
                                 const char *name) {
  FOR_EACH (const char *, path, headers->paths)
    if (g_hash_table_contains(revision_outline(revision, path)->code_words, name))
      return path;
  return NULL;
}
