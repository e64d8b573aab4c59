#include "search/inputs.h"

#include "search/worker.h"
#include "subject/harness.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MOST_CORPUS_FILES = 4096 };

/* libFuzzer exits on a malformed line, so the syntax is checked here, with a message that names
 * it. */
static bool append_user_dictionary(const char *path, GString *dictionary, GError **error) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error))
    return false;
  g_autoptr(GRegex) entry =
      g_regex_new("^[^\"]*\"([^\\\\]|\\\\[\\\\\"]|\\\\x[0-9a-fA-F]{2})+\"$", G_REGEX_RAW, 0, NULL);
  const char *start = g_str_has_prefix(text, "\uFEFF") ? g_utf8_next_char(text) : text;
  g_auto(GStrv) lines = g_strsplit(start, "\n", -1);
  for (char **line = lines; *line; line++) {
    if (!*g_strstrip(*line) || **line == '#')
      continue;
    if (!g_regex_match(entry, *line, 0, NULL))
      return FAIL(error, "%s, line %td: expected \"TEXT\" or NAME=\"TEXT\", not: %s", path,
                  line - lines + 1, *line);
    g_string_append_printf(dictionary, "%s\n", *line);
  }
  return true;
}

bool inputs_verify(const Options *options, GError **error) {
  if (options->corpus && !g_file_test(options->corpus, G_FILE_TEST_IS_DIR))
    return FAIL(error, "--corpus %s is not a folder", options->corpus);
  g_autoptr(GString) dictionary = g_string_new(NULL);
  return harness_verify(options, error) &&
         (!options->dictionary || append_user_dictionary(options->dictionary, dictionary, error));
}

static void append_constant(GString *dictionary, const char *hex) {
  g_string_append_c(dictionary, '"');
  for (; hex[0] && hex[1]; hex += 2)
    g_string_append_printf(dictionary, "\\x%.2s", hex);
  g_string_append(dictionary, "\"\n");
}

GString *inputs_dictionary(const Subject *subject, GError **error) {
  g_autoptr(GString) dictionary = g_string_new(NULL);
  FOR_EACH (const char *, constant, subject->analysis->dictionary)
    if (strlen(constant) >= 2)
      append_constant(dictionary, constant);
  const char *users = subject->options->dictionary;
  return !users || append_user_dictionary(users, dictionary, error) ? g_steal_pointer(&dictionary)
                                                                    : NULL;
}

static bool prepare_dictionary(const Subject *subject, GPtrArray *arguments, GError **error) {
  g_autoptr(GString) dictionary = inputs_dictionary(subject, error);
  if (!dictionary)
    return false;
  if (dictionary->len == 0)
    return true;
  g_autofree char *path = workspace_scratch_path(subject->workspace, "dictionary");
  strings_add_printf(arguments, "-dict=%s", path);
  return file_write(path, dictionary->str, dictionary->len, error);
}

/* The folder for this run's new inputs. Each configuration has its own, since the same bytes stand
 * for other calls in another build. */
static char *fresh_corpus(const Subject *subject) {
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject->worker, -1);
  return g_strdup_printf("%s/corpus-%.16s", subject->workspace->scratch, digest);
}

static char *inbox_of(const Subject *subject) {
  g_autofree char *fresh = fresh_corpus(subject);
  return g_strconcat(fresh, "-inbox", NULL);
}

char *inputs_proposed_path(const Subject *subject) {
  g_autofree char *inbox = inbox_of(subject);
  return g_build_filename(inbox, "proposed", NULL);
}

static char *kept_corpus(const Subject *subject) {
  g_autofree char *harness = harness_name(subject);
  if (!harness)
    return g_strdup(subject->workspace->corpus);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, harness, -1);
  return g_strdup_printf("%s-%.8s", subject->workspace->corpus, digest);
}

gint64 inputs_last_change(const Subject *subject) {
  g_autofree char *fresh = fresh_corpus(subject);
  return file_time(fresh);
}

char *inputs_load_kept(const Subject *subject, double seconds, GError **error) {
  g_autofree char *kept = kept_corpus(subject);
  if (!folder_make(kept, error))
    return NULL;
  if (subject->options->harness)
    return g_steal_pointer(&kept);
  g_autofree char *bytes = workspace_scratch_path(subject->workspace, "known");
  return worker_translate(subject, kept, bytes, AS_BYTES, seconds, error) ? g_steal_pointer(&bytes)
                                                                          : NULL;
}

/* Adds the --fixes inputs to the corpus, since small mutations of them test the fix best. */
static bool prepare_fixes(const Subject *subject, GPtrArray *arguments, GError **error) {
  if (!subject->options->fixes)
    return true;
  g_autofree char *folder = workspace_scratch_path(subject->workspace, "fixes");
  strings_add(arguments, folder);
  bool ok = folder_make(folder, error);
  for (char **path = subject->options->fixes; ok && *path; path++) {
    g_autofree char *copy = g_strdup_printf("%s/%td", folder, path - subject->options->fixes);
    ok = file_copy(*path, copy, error);
  }
  return ok;
}

bool inputs_prepare(const Subject *subject, GPtrArray *arguments, double seconds, GError **error) {
  g_autofree char *fresh = fresh_corpus(subject);
  g_autofree char *inbox = inbox_of(subject);
  if (!prepare_dictionary(subject, arguments, error) || !folder_make(fresh, error) ||
      !folder_make(inbox, error))
    return false;
  confinement_allow_writing(subject->workers, fresh);
  confinement_allow_reading(subject->workers, inbox);
  if (subject->options->corpus)
    confinement_allow_reading(subject->workers, subject->options->corpus);
  strings_add_printf(arguments, "-reload=%d", subject->options->jobs > 1);
  strings_add(arguments, fresh);
  if (!subject->options->is_reproducible) {
    char *known = inputs_load_kept(subject, seconds, error);
    if (!known)
      return false;
    confinement_allow_reading(subject->workers, known);
    g_ptr_array_add(arguments, known);
  }
  if (subject->options->corpus)
    g_ptr_array_add(arguments, path_resolve(subject->options->corpus, NULL));
  return prepare_fixes(subject, arguments, error);
}

static bool write_by_digest(const char *folder, const char *bytes, size_t size, GError **error) {
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, bytes, (gssize)size);
  g_autofree char *path = g_build_filename(folder, digest, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS) || file_write(path, bytes, size, error);
}

/* The folder is filled first and then renamed, so a worker never sees only some of the inputs. */
bool inputs_share(const Subject *subject, const GPtrArray *programs, const GPtrArray *hex_inputs,
                  GError **error) {
  g_autofree char *draft = workspace_scratch_path(subject->workspace, "proposed");
  g_autofree char *delivery = inputs_proposed_path(subject);
  if (!folder_make(draft, error))
    return false;
  FOR_EACH (const char *, hex, hex_inputs) {
    g_autoptr(GString) bytes = hex_decode(hex);
    if (bytes && !write_by_digest(draft, bytes->str, bytes->len, error))
      return false;
  }
  FOR_EACH (const char *, program, programs)
    if (!write_by_digest(draft, program, strlen(program), error))
      return false;
  return rename(draft, delivery) == 0 ||
         FAIL(error, "cannot create %s: %s", delivery, g_strerror(errno));
}

static bool copy_missing(const char *from, const char *to, GError **error) {
  g_autoptr(GPtrArray) names = folder_names(from);
  FOR_EACH (const char *, name, names) {
    g_autofree char *original = g_build_filename(from, name, NULL);
    g_autofree char *copy = g_build_filename(to, name, NULL);
    if (file_is_plain(original) && !g_file_test(copy, G_FILE_TEST_EXISTS) &&
        !file_copy(original, copy, error))
      return false;
  }
  return true;
}

/* Different bytes may give the same program, so each is stored under the digest of its text. */
static bool keep_as_programs(const Subject *subject, const char *fresh, const char *kept,
                             double seconds, GError **error) {
  g_autofree char *programs = workspace_scratch_path(subject->workspace, "programs");
  if (!worker_translate(subject, fresh, programs, AS_PROGRAMS, seconds, error))
    return false;
  g_autoptr(GPtrArray) names = folder_names(programs);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(programs, name, NULL);
    g_autofree char *text = NULL;
    if (file_is_plain(path) && g_file_get_contents(path, &text, NULL, NULL) &&
        !write_by_digest(kept, text, strlen(text), error))
      return false;
  }
  return true;
}

bool inputs_keep(const Subject *subject, double seconds, GError **error) {
  g_autofree char *fresh = fresh_corpus(subject);
  g_autofree char *kept = kept_corpus(subject);
  bool ok = folder_make(kept, error) &&
            (subject->options->harness ? copy_missing(fresh, kept, error)
                                       : keep_as_programs(subject, fresh, kept, seconds, error)) &&
            (!subject->options->corpus || copy_missing(fresh, subject->options->corpus, error));
  folder_trim(kept, MOST_CORPUS_FILES, G_MAXUINT64);
  return ok;
}
