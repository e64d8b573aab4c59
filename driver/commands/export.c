/* `twincall export`: the worker as a standard libFuzzer target. */
#include "export/export.h"
#include "commands/command.h"
#include "formats/text.h"
#include "prepare/prepare.h"
#include "report/verdict.h"
#include "revisions/open.h"
#include "search/inputs.h"
#include "search/search.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <string.h>

static const Syntax syntax = {
    .name = "export",
    .use = FOR_EXPORT,
    .operand = "DIR",
    .parameters = "DIR [FILE...] [-- CFLAGS...]",
    .summary = "Write both revisions as one libFuzzer target, for which a finding is a crash.\n"
               "DIR gets the program, a seed corpus, a dictionary and an options file, named as\n"
               "ClusterFuzzLite and OSS-Fuzz expect.",
    .examples =
        "Exit status: 0 done, 2 error, 3 the target leaves out some of the change.\n"
        "\n"
        "Examples:\n"
        "  twincall export out --base main\n"
        "  out/twincall_fuzzer -fork=8 -dict=out/twincall_fuzzer.dict corpus\n"
        "  twincall export \"$OUT\" --base v1.2 --harness fuzz/parse.c --name parse_diff\n"};

static const char *target_name(const Options *options) {
  return options->name ? options->name : "twincall_fuzzer";
}

static char *output_path(const Options *options, const char *suffix) {
  g_autofree char *name = g_strconcat(target_name(options), suffix, NULL);
  return g_build_filename(options->operand, name, NULL);
}

static bool verify(const Options *options, GError **error) {
  g_autofree char *zip = g_find_program_in_path("zip");
  if (!g_regex_match_simple("\\A[A-Za-z0-9_-]+\\z", target_name(options), G_REGEX_RAW, 0))
    return FAIL(error, "--name may hold only letters, digits, _ and -, as ClusterFuzz demands");
  if (g_file_test(options->operand, G_FILE_TEST_IS_REGULAR))
    return FAIL(error, "%s is a file; the folder to write to comes first", options->operand);
  if (!zip)
    return FAIL(error, "the seed corpus needs the program zip; on Debian: apt-get install zip");
  return revisions_verify(options, error) && inputs_verify(options, error);
}

/* Prints what the exported target cannot check however long it runs, and returns a bit for each
 * Cause among that. */
static unsigned print_unchecked(const Subject *subject) {
  g_autoptr(Evidence) none = evidence_new();
  g_autoptr(GPtrArray) targets = items_new();
  verdict_judge_targets(subject, none, NULL, targets);
  unsigned causes = 0;
  FOR_EACH (const Row *, target, targets) {
    if (text_is_given(target->reason) && !target->unmet) {
      terminal_print(STYLE_YELLOW, "left out");
      terminal_print(STYLE_PLAIN, ": %s\n", text_or_empty(target->reason));
      causes |= 1U << target->cause;
    }
  }
  FOR_EACH (const Subject *, further, subject->further) {
    if (further->worker || further->gaps->len > 0) {
      terminal_print(STYLE_YELLOW, "left out");
      terminal_print(STYLE_PLAIN, ": what changes with %s; export that as another target\n",
                     further->configuration->name);
      causes |= 1U << CAUSE_UNREACHED;
    }
  }
  return causes;
}

/* Replays the accepted witnesses, and returns the findings that are still accepted. Those whose
 * acceptance has lapsed are added to `findings`. */
static GPtrArray *replay_acceptances(const Subject *subject, GPtrArray *findings) {
  g_autoptr(Search) search = search_new(subject, NULL, text_print_finding);
  search_offer_accepted(search);
  search_conclude(search);
  items_extend(findings, search->evidence->findings);
  return g_ptr_array_ref(search->evidence->accepted);
}

static GPtrArray *stored_findings(const char *project, GError **error) {
  g_autoptr(GPtrArray) stored = database_read_findings(project, NULL, error);
  if (!stored)
    return NULL;
  GPtrArray *findings = items_new();
  FOR_EACH (const StoredFinding *, item, stored)
    items_add_copy(findings, item->finding);
  return findings;
}

/* The dictionary starts with a comment, since libFuzzer refuses an empty file. */
static bool write_dictionary(const Subject *subject, GError **error) {
  g_autoptr(GString) text = inputs_dictionary(subject, error);
  g_autofree char *path = output_path(subject->options, ".dict");
  if (text)
    g_string_prepend(text, "# Constants of the changed code, and the entries of --dict\n");
  return text && file_write(path, text->str, text->len, error);
}

/* The worker finds leaks and catches faults itself, since those of the old side do not count;
 * ClusterFuzz's handle_*=2 would keep the signals from it. ASan's token for telling crashes apart
 * gets six frames, since the usual three end at abort, before those that identify the finding. */
static const char asan_options[] = "[asan]\n"
                                   "detect_leaks = 0\n"
                                   "allocator_may_return_null = 1\n"
                                   "handle_abort = 1\n"
                                   "handle_segv = 1\n"
                                   "handle_sigbus = 1\n"
                                   "handle_sigfpe = 1\n"
                                   "handle_sigill = 1\n"
                                   "handle_sigtrap = 1\n"
                                   "dedup_token_length = 6\n";

static bool write_options(const Options *options, GError **error) {
  g_autofree char *text = g_strdup_printf(
      "[libfuzzer]\ndict = %s.dict\nuse_value_profile = 1\ndetect_leaks = 0\n%s\n%s",
      target_name(options), options->harness ? "" : "max_len = 4096\n", asan_options);
  g_autofree char *path = output_path(options, ".options");
  return file_write(path, text, strlen(text), error);
}

static bool write_target(Subject *subject, GError **error) {
  const Options *options = subject->options;
  g_autoptr(GPtrArray) findings = stored_findings(subject->workspace->project, error);
  g_autoptr(GPtrArray) accepted = findings ? replay_acceptances(subject, findings) : NULL;
  g_autofree char *program = output_path(options, "");
  g_autofree char *seeds = output_path(options, "_seed_corpus.zip");
  if (!accepted || !folder_make(options->operand, error) ||
      !export_seeds(subject, findings, seeds, error) ||
      !export_program(subject, accepted, program, error) || !write_dictionary(subject, error) ||
      !write_options(options, error))
    return false;
  FOR_EACH (const Waiver *, waiver, subject->waivers)
    terminal_print(STYLE_PLAIN, "the patch narrows its own check at %s:%lld\n", waiver->file,
                   waiver->line);
  FOR_EACH (const Finding *, finding, accepted)
    terminal_print(STYLE_PLAIN, "accepted, and so no crash: %s\n", finding->id);
  terminal_print(STYLE_PLAIN, "wrote %s, with its seed corpus, dictionary and options\n", program);
  return true;
}

ExitStatus export_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(Options) options = command_options(&syntax, argv);
  if (!options)
    return STATUS_ERROR;
  g_autoptr(GError) error = NULL;
  if (!verify(options, &error))
    return command_failure(error);
  interrupt_catch();
  g_autofree char *project = workspace_find_project();
  g_autoptr(Workspace) workspace = workspace_open(project, &error);
  g_autoptr(Subject) subject = workspace ? subject_build(options, workspace, &error) : NULL;
  if (!subject)
    return command_failure(error);
  unsigned left_out = print_unchecked(subject);
  if (!subject->worker)
    terminal_print(STYLE_PLAIN, "wrote nothing: there is no changed code that can be run\n");
  else if (!write_target(subject, &error))
    return command_failure(error);
  return left_out & ~options->allowed_causes ? STATUS_INCONCLUSIVE : STATUS_OK;
}
