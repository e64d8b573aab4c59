#include "builds/deferral.h"

#include "builds/log.h"
#include "sources/command.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A placeholder ends in this mark, the name of its command in the log, and its source. That of an
 * object starts as a real, empty object, so that ar, nm and strip accept it. */
static const char mark[] = "\n#twincall-placeholder ";

enum { MOST_PLACEHOLDER_BYTES = 1 << 14 };

static char *deferred_path(const char *wrappers, const char *name) {
  return g_build_filename(wrappers, "deferred", name, NULL);
}

static bool succeeds(const GPtrArray *argv, const char *folder, GError **error) {
  g_autoptr(Process) process =
      process_run(&(Launch){.argv = argv, .folder = folder, .merges_output = true}, error);
  g_autofree char *output = process ? process_errors(process) : NULL;
  return process && (process_exit_status(process) == 0 || FAIL(error, "%s", output));
}

bool deferral_prepare(const char *wrappers, GError **error) {
  g_autofree char *clang = installation_find_compiler("clang", error);
  g_autoptr(GPtrArray) argv = strings_of(WORDS(clang, "-c", "-xc", "/dev/null", "-o", "empty.o"));
  g_autofree char *folder = deferred_path(wrappers, "");
  return clang && folder_make(folder, error) && succeeds(argv, wrappers, error);
}

bool deferral_has_failed(const char *wrappers) {
  g_autofree char *path = deferred_path(wrappers, "failed");
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The name of its command, then its source; or NULL if the file is no placeholder. */
static char **read_placeholder(const char *path) {
  struct stat status;
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size > MOST_PLACEHOLDER_BYTES || !g_file_get_contents(path, &bytes, &size, NULL) ||
      g_str_has_prefix(bytes, "!<arch>"))
    return NULL;
  const char *found = memmem(bytes, size, mark, strlen(mark));
  return found && strchr(found + strlen(mark), ' ') ? g_strsplit(found + strlen(mark), " ", 2)
                                                    : NULL;
}

void deferral_remove_placeholders(const char *tree) {
  g_autoptr(GPtrArray) paths = folder_files(tree);
  FOR_EACH (const char *, path, paths) {
    g_autofree char *full = g_build_filename(tree, path, NULL);
    /* libtool's files that stand for objects and libraries. */
    bool is_stand_in = ends_with_any(path, WORDS(".lo", ".la"));
    g_auto(GStrv) placeholder = file_is_plain(full) ? read_placeholder(full) : NULL;
    if (placeholder || is_stand_in)
      remove(full);
  }
}

static bool is_input(const Flag *flag) {
  return !flag->value && flag->name[0] != '-';
}

static bool is_same_file(int descriptor, const char *path) {
  struct stat first;
  struct stat second;
  return fstat(descriptor, &first) == 0 && stat(path, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Whether this command may be a feature test, which must really be compiled: its output is hidden
 * or piped, as by $(shell), or its shell line has `if`, `||` or `$?`. The leader of our process
 * group has the build's own output, to compare with. */
static bool may_be_probe(void) {
  g_autofree char *output = g_strdup_printf("/proc/%d/fd/1", getpgrp());
  g_autofree char *caller = g_strdup_printf("/proc/%d/cmdline", getppid());
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (!is_same_file(STDOUT_FILENO, output) || !is_same_file(STDERR_FILENO, output) ||
      !g_file_get_contents(caller, &bytes, &size, NULL))
    return true;
  g_autoptr(GPtrArray) words = strings_unpack(bytes, size);
  g_autofree char *line = strings_join(words, " ");
  return g_regex_match_simple("\\|\\||\\$\\?|(^|[\\s;(])if\\s", line, G_REGEX_RAW, 0);
}

static char *note_on_source(const char *wrappers, const char *source) {
  g_autofree char *absolute = path_resolve(source, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, absolute, -1);
  return deferred_path(wrappers, digest);
}

/* libtool compiles each source a second time with its output hidden. That is not a feature test. */
static bool was_put_off(const char *wrappers, const GPtrArray *sources) {
  g_autofree char *note = sources->len == 1 ? note_on_source(wrappers, sources->pdata[0]) : NULL;
  return note && g_file_test(note, G_FILE_TEST_EXISTS);
}

static bool write_placeholder(const char *path, GString *start, const char *name,
                              const char *source) {
  g_autoptr(GString) bytes = start;
  g_string_append_printf(bytes, "%s%s %s", mark, name, source);
  remove(path);
  return file_write(path, bytes->str, bytes->len, NULL) && chmod(path, ACCESSPERMS & ~022) == 0;
}

static GString *empty_object(const char *wrappers) {
  g_autofree char *path = g_build_filename(wrappers, "empty.o", NULL);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  g_file_get_contents(path, &bytes, &size, NULL);
  return g_string_new_len(bytes, (gssize)size);
}

static char *with_suffix(const char *path, const char *suffix) {
  const char *dot = strrchr(path_name(path), '.');
  return g_strdup_printf("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, suffix);
}

/* Writes a stub for the file that -MD asks for, since the build goes on to read or rename it. */
static bool write_dependencies(const GPtrArray *flags, const char *object) {
  g_autofree char *usual = with_suffix(object, ".d");
  const char *path = flags_value_of(flags, "-MF");
  g_autofree char *rule = g_strconcat(object, ":\n", NULL);
  return !flags_have_any(flags, WORDS("-MD", "-MMD")) ||
         file_write(path ? path : usual, rule, strlen(rule), NULL);
}

static bool put_off_objects(const char *wrappers, const GPtrArray *flags, const GPtrArray *sources,
                            const char *name) {
  FOR_EACH (const char *, source, sources) {
    g_autofree char *usual = with_suffix(path_name(source), ".o");
    const char *object = flags_value_of(flags, "-o") ? flags_value_of(flags, "-o") : usual;
    g_autofree char *note = note_on_source(wrappers, source);
    if (!write_placeholder(object, empty_object(wrappers), name, source) ||
        !write_dependencies(flags, object) || !file_write(note, "", 0, NULL))
      return false;
  }
  return true;
}

static bool put_off_link(const char *wrappers, const GPtrArray *flags, const char *name) {
  const char *output = flags_value_of(flags, "-o") ? flags_value_of(flags, "-o") : "a.out";
  if (flags_have_any(flags, WORDS("-shared", "-r")))
    return write_placeholder(output, empty_object(wrappers), name, "");
  g_autofree char *runner = g_build_filename(wrappers, DEFERRAL_RUNNER, NULL);
  g_autofree char *quoted = g_shell_quote(runner);
  GString *script = g_string_new(NULL);
  g_string_printf(script, "#!/bin/sh\nexec %s %s \"$0\" \"$@\"", quoted, name);
  return write_placeholder(output, script, name, "") && write_dependencies(flags, output);
}

bool deferral_put_off(const char *wrappers, const GPtrArray *command, const char *name) {
  g_autoptr(GPtrArray) flags = command_flags(command, command_position_of_compiler(command) + 1);
  g_autoptr(GPtrArray) sources = strings_new();
  bool links_placeholder = false;
  FOR_EACH (const Flag *, flag, flags) {
    if (!is_input(flag))
      continue;
    bool is_text = is_source(flag->name) || is_header(flag->name) || is_other_language(flag->name);
    g_auto(GStrv) placeholder = is_text ? NULL : read_placeholder(flag->name);
    links_placeholder |= placeholder != NULL;
    if (is_text && !g_file_test(flag->name, G_FILE_TEST_IS_REGULAR))
      return false;
    if (is_text)
      strings_add(sources, flag->name);
  }
  const char *output = flags_value_of(flags, "-o");
  const char *when = g_getenv(DEFERRAL_VARIABLE);
  if (!when || (output && starts_with_any(output, WORDS("/dev/", "-"))) ||
      flags_have_any(flags, WORDS("-E", "-M", "-MM", "-S", "-fsyntax-only")))
    return false;
  if (!links_placeholder && (sources->len == 0 || (!g_str_equal(when, "always") && may_be_probe() &&
                                                   !was_put_off(wrappers, sources))))
    return false;
  return flags_have_any(flags, WORDS("-c")) ? put_off_objects(wrappers, flags, sources, name)
                                            : put_off_link(wrappers, flags, name);
}

/* A logged command, changed to write to `output` and to compile only `source`, or all if NULL. */
static GPtrArray *redirected(const GPtrArray *entry, const char *source, const char *output) {
  GPtrArray *argv = strings_new();
  for (guint i = 1; i < entry->len; i++) {
    const char *word = entry->pdata[i];
    bool is_other_source =
        source && word[0] != '-' && is_source(word) && !g_str_equal(word, source);
    if (g_str_equal(word, "-o"))
      i++;
    else if (!g_str_has_prefix(word, "-o") && !is_other_source)
      strings_add(argv, word);
  }
  strings_add_all(argv, WORDS("-O0", "-w", "-o", output));
  return argv;
}

static bool is_in_test(const char *wrappers, const char *folder, const char *source) {
  g_autofree char *tree = g_canonicalize_filename("../tree", wrappers);
  g_autofree char *absolute = path_resolve(source, folder);
  const char *below = path_below(tree, absolute);
  return is_source(source) && below && is_auxiliary(below);
}

static bool is_test_program(const char *wrappers, const GPtrArray *link) {
  const char *folder = link->pdata[0];
  FOR_EACH (const char *, word, link) {
    g_autofree char *path = path_resolve(word, folder);
    g_auto(GStrv) object = is_source(word) ? NULL : read_placeholder(path);
    g_autoptr(GPtrArray) compilation = object ? log_read_entry(wrappers, object[0]) : NULL;
    if (compilation ? is_in_test(wrappers, compilation->pdata[0], object[1])
                    : is_in_test(wrappers, folder, word))
      return true;
  }
  return false;
}

/* The real objects go elsewhere, so that make sees nothing new. */
static bool build_for_real(const char *wrappers, const GPtrArray *link, const char *program,
                           GError **error) {
  g_autoptr(GPtrArray) argv = redirected(link, NULL, program);
  for (guint i = 1; i < argv->len; i++) {
    g_autofree char *path = path_resolve(argv->pdata[i], link->pdata[0]);
    g_auto(GStrv) object = is_source(path) ? NULL : read_placeholder(path);
    g_autoptr(GPtrArray) entry = object && *object[1] ? log_read_entry(wrappers, object[0]) : NULL;
    if (!entry)
      continue;
    g_free(argv->pdata[i]);
    argv->pdata[i] = g_strdup_printf("%s-%u.o", program, i);
    g_autoptr(GPtrArray) compilation = redirected(entry, object[1], argv->pdata[i]);
    if (!succeeds(compilation, entry->pdata[0], error))
      return false;
  }
  return succeeds(argv, link->pdata[0], error);
}

bool deferral_run(const char *wrappers, char **argv, GError **error) {
  g_autoptr(GPtrArray) link = argv[1] && argv[2] ? log_read_entry(wrappers, argv[1]) : NULL;
  if (!link)
    return FAIL(error, "the command that makes this program is not in the log");
  if (is_test_program(wrappers, link))
    /* Many default targets run the tests. They generate nothing, so they are skipped. */
    _exit(EXIT_SUCCESS);
  g_autofree char *program = deferred_path(wrappers, argv[1]);
  g_autofree char *failed = deferred_path(wrappers, "failed");
  flock(open(wrappers, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_EX); /* until the exec */
  if (g_file_test(program, G_FILE_TEST_EXISTS) || build_for_real(wrappers, link, program, error))
    execv(program, argv + 2);
  file_write(failed, "", 0, NULL);
  return !*error && FAIL(error, "cannot run %s", argv[2]);
}
