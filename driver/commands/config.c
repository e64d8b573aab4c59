/* `twincall config`: the compiler and flags for a shadow build. */
#include "commands/command.h"
#include "support/installation.h"
#include "support/strings.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char summary[] =
    "Print the compiler and flags for a shadow build. Several answers share one line, in the\n"
    "order below.";

static const char examples[] =
    "Examples:\n"
    "  CC=$(twincall config --cc); F=$(twincall config --cflags)\n"
    "  TWINCALL_RECORD=$PWD/base $CC $F -c old/*.c\n"
    "  TWINCALL_BASE=$PWD/base $CC $F new/*.c $(twincall config --ldflags) -o app\n"
    "\n"
    "A path with spaces is quoted for the shell. Make reads that as it is; in a script, use eval:\n"
    "  eval \"$(twincall config --cc --cflags) -c main.c\"\n";

/* The shell does not remove quotes from the output of $(...), so a word is quoted only if it must
 * be. */
static bool needs_quotes(const char *word) {
  return strpbrk(word, " \t\n'\"\\$`&|;<>()*?[]{}#") != NULL;
}

static void add_word(GString *line, const char *word) {
  g_autofree char *quoted = needs_quotes(word) ? g_shell_quote(word) : NULL;
  g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted ? quoted : word);
}

/* Takes over the result of a look-up, and returns whether it succeeded. */
static bool add_found(GString *line, char *path) {
  if (!path)
    return false;
  add_word(line, path);
  g_free(path);
  return true;
}

static bool add_cc(GString *line, GError **error) {
  return add_found(line, installation_find_compiler("clang", error));
}

static bool add_cxx(GString *line, GError **error) {
  return add_found(line, installation_find_compiler("clang++", error));
}

static bool add_plugin(GString *line, GError **error) {
  return add_found(line, installation_find(PART_PASS, error));
}

static bool add_plain_cflags(GString *line, GError **error) {
  g_autofree char *folder = installation_find_folder(PART_HEADER, error);
  return folder && add_found(line, g_strconcat("-I", folder, NULL));
}

/* cmake/package/ repeats these flags for CMake and pkg-config. test/lit/install/flags.test checks
 * that all three agree. */
static bool add_flags(GString *line, bool (*list)(GPtrArray *, GError **), GError **error) {
  g_autoptr(GPtrArray) flags = strings_new();
  if (!list(flags, error))
    return false;
  FOR_EACH (const char *, flag, flags)
    add_word(line, flag);
  return true;
}

static bool add_cflags(GString *line, GError **error) {
  return add_flags(line, installation_add_cflags, error);
}

static bool add_ldflags(GString *line, GError **error) {
  return add_flags(line, installation_add_ldflags, error);
}

typedef struct {
  const char *option;
  bool (*answer)(GString *line, GError **error);
  const char *help;
} Question;

static const Question questions[] = {
    {"cc", add_cc, "The C compiler that can load the plugin"},
    {"cxx", add_cxx, "The C++ compiler that can load the plugin"},
    {"cflags", add_cflags, "Flags for compiling either revision"},
    {"plain-cflags", add_plain_cflags, "Flags with which any compiler finds twincall.h"},
    {"ldflags", add_ldflags, "Flags for linking the runtime"},
    {"plugin", add_plugin, "The path of the pass plugin"},
};

enum { QUESTION_COUNT = G_N_ELEMENTS(questions) };

static bool parse_options(int *argc, char ***argv, gboolean asked[], GError **error) {
  GOptionEntry entries[QUESTION_COUNT + 1] = {0};
  for (size_t i = 0; i < QUESTION_COUNT; i++)
    entries[i] = (GOptionEntry){.long_name = questions[i].option,
                                .arg = G_OPTION_ARG_NONE,
                                .arg_data = &asked[i],
                                .description = questions[i].help};
  return command_parse(&(Usage){NULL, summary, examples, entries}, argc, argv, error);
}

ExitStatus config_command(int argc, char **argv) {
  gboolean asked[QUESTION_COUNT] = {0};
  g_autoptr(GError) error = NULL;
  if (!parse_options(&argc, &argv, asked, &error))
    return command_bad_usage("%s", error->message);
  if (argc > 1)
    return command_bad_usage("unexpected argument '%s'", argv[1]);

  g_autoptr(GString) line = g_string_new(NULL);
  for (size_t i = 0; i < QUESTION_COUNT; i++)
    if (asked[i] && !questions[i].answer(line, &error))
      return command_failure(error);
  if (line->len == 0)
    return command_bad_usage("say what to print, such as --cc or --cflags");
  puts(line->str);
  return STATUS_OK;
}
