#include "model/options.h"

#include "model/remarks.h"
#include "support/error.h"
#include "support/strings.h"

#include <fnmatch.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

enum { DEFAULT_SECONDS = 30, DEFAULT_TEST_SECONDS = 1800, MOST_JOBS = 256 };

#define ALLOWING "--allow-inconclusive"

typedef enum { SWITCH, WORD, WORD_LIST, COUNT, AMOUNT } ValueKind;

/* Sets of commands, by what they do. */
enum {
  COMPARING = FOR_CHECK | FOR_RUN | FOR_EXPORT | FOR_TRY | FOR_REPAIR,
  DRIVING = FOR_CHECK | FOR_FUZZ | FOR_EXPORT | FOR_TRY | FOR_REPAIR,
  COMPARING_CALLS = COMPARING & DRIVING,
  BUILDING = DRIVING | FOR_RUN,
  SEARCHING = FOR_CHECK | FOR_FUZZ | FOR_REPAIR,
  REPORTING = SEARCHING | FOR_RUN | FOR_TRY | FOR_REPLAY | FOR_MERGE,
  TAKING_FILES = DRIVING & ~FOR_FUZZ,
};

typedef struct {
  unsigned uses;
  const char *name;
  const char *placeholder;
  ValueKind kind;
  size_t offset;
  const char *help;
  gint64 least; /* with `most`, the range of a COUNT */
  gint64 most;
  char letter;
} Row;

#define ROW(commands, option, value, type, field, ...)                                             \
  {.uses = (commands),                                                                             \
   .name = option,                                                                                 \
   .placeholder = value,                                                                           \
   .kind = type,                                                                                   \
   .offset = offsetof(Options, field),                                                             \
   .help = __VA_ARGS__}

static const Row rows[] = {
    ROW(COMPARING, "base", "REV", WORD, base, "Compare with the merge base of REV (HEAD itself)"),
    ROW(COMPARING, "no-merge-base", NULL, SWITCH, no_merge_base, "Compare with --base itself"),
    ROW(COMPARING & ~FOR_REPAIR, "head", "REV", WORD, head, "The new revision (the working tree)"),
    ROW(COMPARING, "old", "PATH", WORD, old_path, "The old revision, as a folder or a file"),
    ROW(COMPARING, "new", "PATH", WORD, new_path, "The new revision, as a folder or a file"),
    ROW(DRIVING, "compile-commands", "DIR", WORD, database_folder,
        "Take the sources from DIR/compile_commands.json", .letter = 'p'),
    ROW(DRIVING, "build", "CMD", WORD, build_command,
        "Take the sources from this build, in a copy"),
    ROW(FOR_RUN, "build", "CMD", WORD, build_command, "Build each revision with this, in a copy"),
    ROW(DRIVING, "no-build", NULL, SWITCH, no_build,
        "Find the sources in the tree, and run no build"),
    ROW(BUILDING, "exclude", "GLOB", WORD_LIST, excludes, "Leave these paths out; repeatable"),
    ROW(DRIVING, "max-configurations", "N", COUNT, max_configurations,
        "Build at most this many further configurations (16)", .most = G_MAXINT),
    ROW(DRIVING, "env", "NAME[=VALUE]", WORD_LIST, variables,
        "Hand this variable to confined code; repeatable"),
    ROW(BUILDING, "function", "NAME", WORD_LIST, functions, "A target; repeatable; may be static"),
    ROW(DRIVING, "harness", "FILE", WORD, harness, "Drive the code with this libFuzzer harness"),
    ROW(FOR_CHECK | FOR_REPAIR, "fixes", "FILE", WORD_LIST, fixes,
        "An input that must fault only the old side; repeatable"),
    ROW(SEARCHING, "time", "S", AMOUNT, seconds,
        "Seconds of search and replays, after the build (30)"),
    ROW(FOR_RUN, "time", "S", AMOUNT, seconds, "Seconds after which the tests are stopped (1800)"),
    ROW(SEARCHING, "runs", "N", COUNT, runs, "Inputs to try, over all jobs", .least = 1,
        .most = G_MAXINT),
    ROW(FOR_CHECK | FOR_REPAIR, "no-proof", NULL, SWITCH, no_proof,
        "Only search: prove nothing, and ask no solver"),
    ROW(SEARCHING, "seed", "N", COUNT, seed, "Seed of the search (random)", .most = G_MAXUINT32),
    ROW(DRIVING, "jobs", "N", COUNT, jobs, "Processes at a time (all cores)", .least = 1,
        .most = MOST_JOBS),
    ROW(SEARCHING, "max-findings", "N", COUNT, max_findings, "Stop after this many findings (10)",
        .least = 1, .most = G_MAXINT),
    ROW(DRIVING, "timeout", "S", COUNT, timeout, "Seconds after which a call hangs (5)", .least = 1,
        .most = G_MAXINT),
    ROW(DRIVING, "rss-limit-mb", "N", COUNT, rss_limit_mb, "Memory that a side may take (2048)",
        .least = 1, .most = G_MAXINT),
    ROW(FOR_EXPORT, "corpus", "DIR", WORD, corpus, "Take the inputs in this folder as seeds too"),
    ROW(SEARCHING, "corpus", "DIR", WORD, corpus,
        "Read inputs from this folder, and add new ones to it"),
    ROW(SEARCHING | FOR_EXPORT, "dict", "FILE", WORD, dictionary, "A libFuzzer dictionary"),
    ROW(FOR_CHECK | FOR_FUZZ, "shard", "I/N", WORD, shard,
        "Do part I of a search that N machines share"),
    ROW(FOR_CHECK, "propose", "CMD", WORD, proposer,
        "After the search, try the witnesses that this command prints"),
    ROW(FOR_REPAIR, "agent", "CMD", WORD, agent, "Reads a brief on stdin, and edits the tree"),
    ROW(FOR_REPAIR, "rounds", "N", COUNT, rounds, "Run the agent at most this often (3)",
        .least = 1, .most = G_MAXINT),
    ROW(FOR_REPAIR, "clean-runs", "N", COUNT, clean_runs,
        "Inputs that a repair must then pass (100000)", .least = 1, .most = G_MAXINT),
    ROW(FOR_CHECK | FOR_REPAIR, "command-timeout", "S", AMOUNT, command_timeout,
        "Seconds for a proposer, an agent or a step of a confined build (900)"),
    ROW(COMPARING, "ulps", "N", COUNT, ulps, "Floats may be this many steps apart",
        .most = G_MAXINT64),
    ROW(COMPARING, "rel-tol", "X", AMOUNT, rel_tol, "Floats may differ by this fraction"),
    ROW(COMPARING, "abs-tol", "X", AMOUNT, abs_tol, "Floats may differ by this amount"),
    ROW(COMPARING, "signed-zero", NULL, SWITCH, signed_zero, "Tell 0.0 from -0.0"),
    ROW(COMPARING_CALLS, "ignore", "PATH", WORD_LIST, ignores,
        "Do not compare this variable or field; repeatable"),
    ROW(COMPARING_CALLS, "strict-state", NULL, SWITCH, strict_state,
        "A difference in private state is a finding"),
    ROW(FOR_EXPORT, "name", "NAME", WORD, name, "The name of the program (twincall_fuzzer)"),
    ROW(REPORTING | FOR_EXPORT, "allow-inconclusive", NULL, SWITCH, allows_inconclusive,
        "Exit 0 when inconclusive; with =CAUSE,... only if all gaps have these causes"),
    ROW(REPORTING | FOR_REPORT, "verbose", NULL, SWITCH, is_verbose,
        "Also list the targets that do not bear on the verdict"),
    ROW(REPORTING, "json", "FILE", WORD, report_paths[FORMAT_JSON],
        "Write the report as JSON; - is stdout"),
    ROW(REPORTING | FOR_REPORT, "sarif", "FILE", WORD, report_paths[FORMAT_SARIF],
        "The same as SARIF 2.1.0, for code scanning"),
    ROW(REPORTING | FOR_REPORT, "markdown", "FILE", WORD, report_paths[FORMAT_MARKDOWN],
        "The same as Markdown, for a pull request"),
    ROW(REPORTING | FOR_REPORT, "html", "FILE", WORD, report_paths[FORMAT_HTML],
        "The same as one self-contained page"),
    ROW(~0U, G_OPTION_REMAINING, NULL, WORD_LIST, words, NULL),
};

enum { ROW_COUNT = G_N_ELEMENTS(rows) };

static bool takes(const Options *options, const Row *row) {
  return row->uses & options->syntax->use;
}

static void *field_of(Options *options, const Row *row) {
  return (char *)options + row->offset;
}

/* Values are declared as file names, since GLib does not convert those from the locale's encoding.
 * Numbers are read as text and parsed by set_number, which gives better messages. */
static GOptionEntry entry_of(Options *options, const Row *row, char **number) {
  GOptionArg type = row->kind == SWITCH      ? G_OPTION_ARG_NONE
                    : row->kind == WORD_LIST ? G_OPTION_ARG_FILENAME_ARRAY
                                             : G_OPTION_ARG_FILENAME;
  bool is_number = row->kind == COUNT || row->kind == AMOUNT;
  return (GOptionEntry){.long_name = row->name,
                        .short_name = row->letter,
                        .arg = type,
                        .arg_data = is_number ? (void *)number : field_of(options, row),
                        .description = row->help,
                        .arg_description = row->placeholder};
}

static bool set_number(Options *options, const Row *row, const char *text, GError **error) {
  if (row->kind == COUNT)
    return g_ascii_string_to_signed(text, 10, row->least, row->most, field_of(options, row),
                                    NULL) ||
           FAIL(error, "--%s needs a whole number from %ld to %ld, not '%s'", row->name, row->least,
                row->most, text);
  char *end = NULL;
  double amount = g_ascii_strtod(text, &end);
  *(double *)field_of(options, row) = amount;
  return (*text && !*end && amount >= 0 && isfinite(amount)) ||
         FAIL(error, "--%s needs a number that is not negative, not '%s'", row->name, text);
}

static bool read_words(Options *options, char ***argv, GError **error) {
  GOptionEntry entries[ROW_COUNT + 1] = {0};
  char *numbers[ROW_COUNT] = {0};
  for (size_t i = 0, count = 0; i < ROW_COUNT; i++)
    if (takes(options, &rows[i]))
      entries[count++] = entry_of(options, &rows[i], &numbers[i]);
  g_autoptr(GOptionContext) context = g_option_context_new(options->syntax->parameters);
  g_option_context_set_summary(context, options->syntax->summary);
  g_option_context_set_description(context, options->syntax->examples);
  g_option_context_add_main_entries(context, entries, NULL);
  bool ok = g_option_context_parse_strv(context, argv, error);
  for (size_t i = 0; i < ROW_COUNT; i++) {
    ok = ok && (!numbers[i] || set_number(options, &rows[i], numbers[i], error));
    g_free(numbers[i]);
  }
  return ok;
}

static bool sort_words(Options *options, GError **error) {
  const Syntax *syntax = options->syntax;
  if (syntax->operand) {
    if (!options->words)
      return FAIL(error, "%s is missing", syntax->operand);
    g_auto(GStrv) all = options->words;
    options->operand = g_strdup(all[0]);
    options->words = all[1] ? g_strdupv(all + 1) : NULL;
  }
  if (syntax->use & TAKING_FILES)
    options->files = g_steal_pointer(&options->words);
  if (syntax->use == FOR_FUZZ && !options->words)
    return FAIL(error, "give the files or folders to fuzz");
  if (syntax->use == FOR_RUN && options->words)
    return FAIL(error, "unexpected argument '%s'; the command to run goes after --",
                options->words[0]);
  return (syntax->use & BUILDING) || options->cflags->len == 0 ||
         FAIL(error, "unexpected argument '%s'", (const char *)options->cflags->pdata[0]);
}

static bool check_combination(const Options *options, GError **error) {
  if (!options->old_path != !options->new_path)
    return FAIL(error, "--old and --new go together");
  if (options->old_path && (options->base || options->head))
    return FAIL(error, "give either --old and --new, or --base and --head");
  if (!!options->files + !!options->database_folder + !!options->build_command > 1)
    return FAIL(error, "give just one of FILE..., -p and --build");
  if (options->no_build && (options->database_folder || options->build_command))
    return FAIL(error, "--no-build contradicts -p and --build");
  for (char **variable = options->variables; variable && *variable; variable++)
    if (strcspn(*variable, "=") == 0)
      return FAIL(error, "--env needs NAME or NAME=VALUE, not '%s'", *variable);
  if (options->fixes && !options->harness)
    return FAIL(error, "--fixes names an input of a harness, so it needs --harness");
  if (options->harness && options->functions)
    return FAIL(error,
                "give either --harness or --function: a harness's targets are what it calls");
  if (options->syntax->use == FOR_REPAIR && !options->agent)
    return FAIL(error, "give the command that edits the tree, with --agent");
  if (options->command_timeout == 0)
    return FAIL(error, "--command-timeout needs a number above 0");
  if (options->seconds == 0)
    return FAIL(error, "--time needs a number above 0");
  return true;
}

static bool read_shard(Options *options, GError **error) {
  if (!options->shard)
    return true;
  g_auto(GStrv) parts = g_strsplit(options->shard, "/", 2);
  gint64 number = 0;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_signed(parts[1], 10, 1, MOST_SHARDS, &options->shard_count, NULL) ||
      !g_ascii_string_to_signed(parts[0], 10, 1, options->shard_count, &number, NULL))
    return FAIL(error, "--shard needs I/N, with I from 1 to N and N at most %d, not '%s'",
                MOST_SHARDS, options->shard);
  options->shard_index = number - 1;
  return options->runs == NOT_GIVEN || options->runs >= options->shard_count ||
         FAIL(error, "--runs is shared by the shards, so it must be at least %ld",
              options->shard_count);
}

/* Parses the list in --allow-inconclusive=CAUSE,... This is not left to GLib, which would take the
 * next argument for the value when the option is given without one. */
static bool read_allowed_causes(Options *options, const char *list, GError **error) {
  g_auto(GStrv) words = g_strsplit(*list ? list : ",", ",", -1);
  options->allowed_causes = 0;
  for (char **word = words; *word; word++) {
    Cause cause = CAUSE_NONE + 1;
    while (cause < CAUSE_COUNT && !g_str_equal(*word, cause_words[cause]))
      cause++;
    if (cause == CAUSE_COUNT) {
      g_autoptr(GPtrArray) known = strings_new();
      for (Cause each = CAUSE_NONE + 1; each < CAUSE_COUNT; each++)
        strings_add(known, cause_words[each]);
      g_autofree char *choices = strings_join(known, ", ");
      return FAIL(error, ALLOWING " takes causes out of %s; not '%s'", choices, *word);
    }
    options->allowed_causes |= 1U << cause;
  }
  return true;
}

/* Strips "=CAUSE,..." off --allow-inconclusive. Returns the word to give GLib, or NULL on error. */
static const char *take_causes(Options *options, const char *word, GError **error) {
  if (g_str_equal(word, ALLOWING))
    options->allowed_causes = ~0U;
  if (!g_str_has_prefix(word, ALLOWING "="))
    return word;
  return read_allowed_causes(options, word + strlen(ALLOWING "="), error) ? ALLOWING : NULL;
}

static void fill_defaults(Options *options) {
  if (!(options->syntax->use & SEARCHING))
    options->max_findings = G_MAXINT;
  options->no_proof |= g_strcmp0(g_getenv("TWINCALL_NO_PROOF"), "1") == 0;
  options->is_reproducible =
      options->seed != NOT_GIVEN && options->runs != NOT_GIVEN && options->jobs == 1;
  options->may_stop_early = options->seconds < 0 && options->runs == NOT_GIVEN;
  if (options->seconds < 0 && options->syntax->use == FOR_RUN)
    options->seconds = DEFAULT_TEST_SECONDS;
  if (options->seconds < 0)
    options->seconds = options->runs == NOT_GIVEN ? DEFAULT_SECONDS : (double)INFINITY;
  if (options->seed == NOT_GIVEN)
    options->seed = g_random_int_range(1, G_MAXINT32);
}

Options *options_parse(const Syntax *syntax, const GPtrArray *arguments, GError **error) {
  g_autoptr(Options) options = g_new(Options, 1);
  *options = (Options){.syntax = syntax,
                       .arguments = strings_new(),
                       .command = strings_new(),
                       .cflags = strings_new(),
                       .seconds = NOT_GIVEN,
                       .runs = NOT_GIVEN,
                       .seed = NOT_GIVEN,
                       .jobs = MIN(g_get_num_processors(), MOST_JOBS),
                       .max_findings = 10,
                       .max_configurations = 16,
                       .timeout = 5,
                       .shard_count = 1,
                       .rounds = 3,
                       .clean_runs = 100000,
                       .command_timeout = 900,
                       .rss_limit_mb = 2048};
  strings_extend(options->arguments, arguments);

  g_autoptr(GStrvBuilder) ours = g_strv_builder_new();
  g_strv_builder_add(ours, g_get_prgname());
  bool is_past_separator = false;
  FOR_EACH (const char *, word, arguments) {
    if (is_past_separator) {
      strings_add(syntax->use == FOR_RUN ? options->command : options->cflags, word);
    } else if (g_str_equal(word, "--")) {
      is_past_separator = true;
    } else {
      const char *rest = take_causes(options, word, error);
      if (!rest)
        return NULL;
      g_strv_builder_add(ours, rest);
    }
  }
  g_auto(GStrv) argv = g_strv_builder_end(ours);
  if (!read_words(options, &argv, error) || !sort_words(options, error) ||
      !check_combination(options, error) || !read_shard(options, error))
    return NULL;
  fill_defaults(options);
  return g_steal_pointer(&options);
}

DefaultUse options_use_of_default(const Syntax *syntax, const char *name) {
  /* Refused in .twincall/options: these choose the revisions, make sense for one run only, or start
   * a command that is not confined. */
  if (g_strv_contains(WORDS("base", "no-merge-base", "head", "old", "new", "shard", "fixes",
                            "propose", "json", "sarif", "markdown", "html", G_OPTION_REMAINING),
                      name))
    return DEFAULT_REFUSED;
  for (const Row *row = rows; row < rows + ROW_COUNT; row++)
    if ((row->uses & FOR_CHECK) && g_str_equal(row->name, name))
      return !(row->uses & syntax->use) ? DEFAULT_UNUSED
             : row->kind == SWITCH      ? DEFAULT_SWITCH
                                        : DEFAULT_VALUE;
  return DEFAULT_REFUSED;
}

/* As in .gitignore, a glob without a slash matches at any depth, and one that matches a folder
 * matches all files below it. */
static bool glob_matches(const char *given, const char *path) {
  const char *start = given + (g_str_has_prefix(given, "./") ? 2 : *given == '/');
  g_autofree char *glob = g_strndup(start, strlen(start) - g_str_has_suffix(start, "/"));
  const char *below = g_str_has_prefix(glob, "**/") ? glob + strlen("**/") : glob;
  bool is_anchored = below == glob && (start != given || strchr(glob, '/'));
  for (const char *rest = path;; rest = strchr(rest, '/') + 1) {
    if (fnmatch(below, rest, FNM_LEADING_DIR) == 0)
      return true;
    if (is_anchored || !strchr(rest, '/'))
      return false;
  }
}

bool options_exclude(const Options *options, const char *path) {
  for (char **glob = options->excludes; glob && *glob; glob++)
    if (glob_matches(*glob, path))
      return true;
  return false;
}

bool options_are_single(const Options *options) {
  return options->syntax->use == FOR_FUZZ;
}

void options_free(Options *options) {
  for (const Row *row = rows; row < rows + ROW_COUNT; row++) {
    if (row->kind == WORD)
      g_clear_pointer((char **)field_of(options, row), g_free);
    else if (row->kind == WORD_LIST)
      g_strfreev(*(char ***)field_of(options, row));
  }
  g_free(options->operand);
  g_strfreev(options->files);
  g_ptr_array_unref(options->command);
  g_ptr_array_unref(options->arguments);
  g_ptr_array_unref(options->cflags);
  g_free(options);
}
