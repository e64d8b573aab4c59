#include "revisions/defaults.h"

#include "revisions/open.h"
#include "store/workspace.h"
#include "support/error.h"
#include "support/files.h"
#include "support/git.h"
#include "support/strings.h"

#include <string.h>

static const char file_name[] = ".twincall/options";

typedef struct {
  const Options *typed;
  const char *root;
  GPtrArray *words;
  GPtrArray *cflags;
} Reader;

static char *decode(const GString *bytes) {
  g_autofree char *text = text_decode_edited(bytes->str, bytes->len);
  return g_strdup(g_str_has_prefix(text, "\uFEFF") ? g_utf8_next_char(text) : text);
}

/* The text of the options file, or "" if there is none. A symbolic link is not followed: error
 * messages quote the text, and could so reveal any file. */
static char *read_in(const char *root) {
  g_autofree char *path = g_build_filename(root, file_name, NULL);
  GString bytes = {0};
  if (!file_is_plain(path) || !g_file_get_contents(path, &bytes.str, &bytes.len, NULL))
    return g_strdup("");
  g_autofree char *owner = bytes.str;
  return decode(&bytes);
}

/* Some options are alternatives, so typing one overrides the defaults for its whole group: FILE...,
 * -p, --build and --no-build; or --harness and --function. */
static bool is_overridden(const Options *typed, const char *name) {
  if (g_strv_contains(WORDS("compile-commands", "build", "no-build"), name))
    return typed->files || typed->database_folder || typed->build_command || typed->no_build;
  return g_strv_contains(WORDS("harness", "function"), name) &&
         (typed->harness || typed->functions);
}

static char *unquoted(const char *value) {
  g_auto(GStrv) words = NULL;
  bool is_quoted =
      strchr("'\"", *value) && g_shell_parse_argv(value, NULL, &words, NULL) && !words[1];
  return g_strdup(is_quoted ? words[0] : value);
}

static bool read_option(const Reader *reader, const char *name, const char *rest, GError **error) {
  DefaultUse use = options_use_of_default(reader->typed->syntax, name);
  g_autofree char *value = unquoted(rest + strspn(rest, "= \t"));
  if (use == DEFAULT_REFUSED)
    return FAIL(error, "--%s is no option of 'twincall check' that a project can set", name);
  bool may_have_value = g_str_equal(name, "allow-inconclusive");
  if (use != DEFAULT_UNUSED && !may_have_value && (use == DEFAULT_VALUE) != (*value != '\0'))
    return FAIL(error, *value ? "--%s takes no value" : "--%s needs a value", name);
  if (use == DEFAULT_UNUSED || is_overridden(reader->typed, name))
    return true;
  bool is_path = g_strv_contains(WORDS("compile-commands", "harness", "corpus", "dict"), name);
  g_autofree char *path = is_path ? g_canonicalize_filename(value, reader->root) : NULL;
  strings_add_printf(reader->words, "--%s%s%s", name, *value ? "=" : "", path ? path : value);
  return true;
}

static bool read_line(const Reader *reader, const char *line, GError **error) {
  size_t length = strcspn(line, "= \t");
  g_autofree char *first = g_strndup(line, length);
  if (!*line || *line == '#' || g_str_equal(line, "--"))
    return true;
  if (g_str_equal(first, "-p"))
    return read_option(reader, "compile-commands", line + length, error);
  if (g_str_has_prefix(first, "--") && first[2])
    return read_option(reader, first + 2, line + length, error);
  if (*line != '-')
    return FAIL(error, "expected an option or a compiler flag, not: %s", line);
  g_auto(GStrv) flags = NULL;
  if (!g_shell_parse_argv(line, NULL, &flags, error))
    return false;
  strings_add_all(reader->cflags, (const char *const *)flags + g_str_equal(flags[0], "--"));
  return true;
}

/* Copies the fields that a caller may have set after parsing, which parsing again would lose. */
static void carry_over(const Options *typed, Options *merged) {
  g_ptr_array_unref(merged->arguments);
  merged->arguments = g_ptr_array_ref(typed->arguments);
  g_free(merged->base);
  g_free(merged->head);
  merged->base = g_strdup(typed->base);
  merged->head = g_strdup(typed->head);
  merged->no_merge_base = typed->no_merge_base;
  merged->build_origin = typed->build_command ? typed->build_origin : FROM_OPTIONS_FILE;
}

Options *defaults_merge(const Options *typed, const char *text, const char *root, GError **error) {
  g_autoptr(GPtrArray) words = strings_new();
  g_autoptr(GPtrArray) cflags = strings_new();
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    if (!read_line(&(Reader){typed, root, words, cflags}, g_strstrip(*line), error)) {
      g_prefix_error(error, "line %td: ", line - lines + 1);
      return NULL;
    }
  }
  strings_extend(words, typed->arguments);
  Options *merged = options_parse(typed->syntax, words, error);
  if (!merged)
    return NULL;
  for (guint i = 0; i < cflags->len && typed->syntax->use != FOR_RUN; i++)
    g_ptr_array_insert(merged->cflags, (gint)i, g_strdup(cflags->pdata[i]));
  carry_over(typed, merged);
  return merged;
}

/* The old revision's options file. "" if that revision cannot be found, which is reported later. */
static char *read_old_copy(const Options *options, const char *root) {
  if (options->old_path)
    return read_in(options->old_path);
  if (options_are_single(options))
    return read_in(root);
  g_autofree char *commit = revisions_find_old_commit(options, root, NULL);
  g_autoptr(GString) bytes = commit ? git_read_file(root, commit, file_name) : NULL;
  return bytes ? decode(bytes) : g_strdup("");
}

bool defaults_apply(Options **options, GError **error) {
  const Options *typed = *options;
  /* A command without --exclude builds nothing, and takes no defaults. */
  if (options_use_of_default(typed->syntax, "exclude") == DEFAULT_UNUSED)
    return true;
  g_autofree char *root =
      typed->new_path ? path_resolve(typed->new_path, NULL) : workspace_find_project();
  g_autofree char *text = read_old_copy(typed, root);
  if (!*text)
    return true;
  Options *merged = defaults_merge(typed, text, root, error);
  if (!merged) {
    g_prefix_error(error, "cannot use the old revision's %s: ", file_name);
    return false;
  }
  options_free(*options);
  *options = merged;
  return true;
}

/* The working tree's file is read from the user's folder, since our copy of it lacks .twincall/. */
static char **lines_of(const Revision *revision) {
  g_autofree char *text = read_in(revision->commit ? revision->root : revision->origin);
  char **lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++)
    g_strstrip(*line);
  return lines;
}

void defaults_find_waivers(Revision *const revisions[SIDE_COUNT], GPtrArray *waivers) {
  g_auto(GStrv) before = lines_of(revisions[OLD]);
  g_auto(GStrv) after = lines_of(revisions[NEW]);
  char **const lines[] = {[OLD] = before, [NEW] = after};
  for (Side side = OLD; side < SIDE_COUNT; side++)
    for (char **line = lines[side]; *line; line++)
      if (**line && **line != '#' && !g_strv_contains((const char *const *)lines[!side], *line))
        waiver_add(waivers, WAIVER_OPTIONS, file_name, line - lines[side] + 1,
                   "%s %s, for later patches", side == OLD ? "drops" : "adds", *line);
}
