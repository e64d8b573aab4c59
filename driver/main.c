/* The `twincall` command: reads the global options and hands the rest to a command. */
#include "build_info.h"
#include "builds/wrapper.h"
#include "commands/command.h"
#include "support/suggest.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

ExitStatus bisect_command(int argc, char **argv);

typedef struct {
  const char *name;
  ExitStatus (*run)(int argc, char **argv);
  const char *summary;
} Command;

static const Command commands[] = {
    {"check", check_command, "Check a patch with generated inputs"},
    {"fuzz", fuzz_command, "Look for faults in one revision"},
    {"run", run_command, "Check a patch with the project's own tests"},
    {"list", list_command, "List the stored findings"},
    {"show", show_command, "Show a stored finding"},
    {"replay", replay_command, "Rerun stored findings on the tree as it is now"},
    {"bisect", bisect_command, "Name the commit at which a finding first shows"},
    {"accept", accept_command, "Record that a finding is wanted"},
    {"emit-test", emit_test_command, "Print a finding as a plain C test"},
    {"try", try_command, "Run proposed witnesses"},
    {"repair", repair_command, "Hand the findings to a command that edits the tree"},
    {"merge", merge_command, "Join the results of several machines"},
    {"report", report_command, "Turn a JSON report into Markdown, SARIF or HTML"},
    {"export", export_command, "Write a libFuzzer target for a fuzzing cluster"},
    {"config", config_command, "Print the compiler and flags for a shadow build"},
};

static const char examples[] =
    "Example: check the working tree against HEAD\n"
    "  twincall check\n"
    "\n"
    "Example: compare every call of the functions marked TWINCALL_DIFF\n"
    "  CC=$(twincall config --cc); F=$(twincall config --cflags)\n"
    "  TWINCALL_RECORD=$PWD/base $CC $F -c old/*.c\n"
    "  TWINCALL_BASE=$PWD/base $CC $F new/*.c $(twincall config --ldflags) -o app\n"
    "  ./app\n"
    "\n"
    "'twincall COMMAND --help' describes a command.\n";

static char *summary_with_commands(void) {
  GString *text = g_string_new("Run the old and the new revision of a function in one process, "
                               "and report how they differ.\n\nCommands:");
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    g_string_append_printf(text, "\n  %-10s %s", commands[i].name, commands[i].summary);
  return g_string_free(text, FALSE);
}

static ExitStatus dispatch(int argc, char **argv) {
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (g_str_equal(argv[0], commands[i].name)) {
      g_autofree char *full_name = g_strconcat("twincall ", commands[i].name, NULL);
      g_set_prgname(full_name);
      return commands[i].run(argc, argv);
    }
  }
  g_autoptr(GPtrArray) names = strings_new();
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    strings_add(names, commands[i].name);
  return command_bad_usage("unknown command '%s'; did you mean '%s'?", argv[0],
                           suggest_nearest(argv[0], names));
}

static ExitStatus run(int argc, char **argv) {
  gboolean show_version = FALSE;
  const GOptionEntry entries[] = {
      {"version", 0, 0, G_OPTION_ARG_NONE, &show_version, "Show the version, and LLVM's", NULL},
      {0},
  };
  g_autofree char *summary = summary_with_commands();
  g_autoptr(GOptionContext) context = g_option_context_new("COMMAND [ARGUMENT...]");
  g_option_context_set_summary(context, summary);
  g_option_context_set_description(context, examples);
  g_option_context_add_main_entries(context, entries, NULL);
  g_option_context_set_strict_posix(context, TRUE); /* what follows the command is the command's */

  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse(context, &argc, &argv, &error))
    return command_bad_usage("%s", error->message);
  if (show_version) {
    printf("twincall %s (LLVM %s)\n", BUILD_VERSION, BUILD_LLVM_VERSION);
    return STATUS_OK;
  }
  if (argc < 2)
    return command_bad_usage("no command given");
  if (g_str_equal(argv[1], "help") && argc > 2)
    return dispatch(2, (char *[]){argv[2], "--help", NULL});
  if (g_str_equal(argv[1], "help"))
    return run(2, (char *[]){argv[0], "--help", NULL});
  return dispatch(argc - 1, argv + 1);
}

static ExitStatus stand_in_for_compiler(char **argv) {
  g_autoptr(GError) error = NULL;
  wrapper_run(argv, &error);
  return command_failure(error);
}

int main(int argc, char **argv) {
  if (argc > 0 && wrapper_is_invoked(argv[0]))
    return (int)stand_in_for_compiler(argv);
  /* GLib converts its messages to the locale's character set; ASCII would garble them. */
  setlocale(LC_CTYPE, "");
  g_set_prgname("twincall");
  ExitStatus status = run(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    g_printerr("twincall: error: cannot write the output: %s\n", g_strerror(errno));
    return STATUS_ERROR;
  }
  return (int)status;
}
