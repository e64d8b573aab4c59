#include "subject/internals.h"

#include "subject/public_headers.h"
#include "support/strings.h"
#include "syntax/kinds.h"

void internals_clear(Internals *internals) {
  g_ptr_array_unref(internals->headers);
  g_ptr_array_unref(internals->names);
}

static GPtrArray *other_headers(const Revision *revision, const PublicHeaders *public) {
  GPtrArray *paths = strings_new();
  FOR_EACH (const char *, path, revision->files)
    if (is_header(path) && !is_auxiliary(path) && !strings_contain(public->paths, path))
      strings_add(paths, path);
  return paths;
}

/* Whether any of these headers mentions `visibility`, as in the attribute that hides a symbol.
 * Where the public headers are only guessed, that confirms that the others are internal. */
static bool hide_their_names(Revision *revision, const GPtrArray *headers) {
  FOR_EACH (const char *, path, headers)
    if (g_hash_table_contains(revision_outline(revision, path)->words, "visibility"))
      return true;
  return false;
}

static GPtrArray *names_only_in(Revision *revision, const GPtrArray *headers,
                                const PublicHeaders *public) {
  g_autoptr(GHashTable) names = string_set_new();
  FOR_EACH (const char *, path, headers)
    string_set_merge(names, revision_outline(revision, path)->words);
  FOR_EACH (const char *, path, public->paths) {
    g_autoptr(GPtrArray) words = string_set_sorted(revision_outline(revision, path)->words);
    FOR_EACH (const char *, word, words)
      g_hash_table_remove(names, word);
  }
  g_autoptr(GPtrArray) sorted = string_set_sorted(names);
  GPtrArray *copy = strings_new();
  strings_extend(copy, sorted);
  return copy;
}

Internals internals_find(const Subject *subject) {
  Revision *revision = subject->revisions[NEW];
  g_autoptr(PublicHeaders) public = public_headers_find(revision);
  GPtrArray *headers = other_headers(revision, public);
  const bool is_program = public->paths->len == 0 && !public->is_guess;
  if (public->is_guess && (public->paths->len == 0 || !hide_their_names(revision, headers)))
    g_ptr_array_set_size(headers, 0);
  GPtrArray *names = names_only_in(revision, headers, public);
  if (is_program)
    g_ptr_array_set_size(headers, 0);
  return (Internals){headers, names, is_program};
}
