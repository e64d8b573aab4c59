#include "options.h"

#include "support/error.h"
#include "support/strings.h"

#include <math.h>
#include <stddef.h>

enum { DEFAULT_SECONDS = 30, MOST_JOBS = 256 };

static const char summary[] =
    "Build two revisions, call what changed with generated inputs, and report how they differ.\n"
    "Without options, the working tree is compared with HEAD.";

static const char examples[] =
    "Exit status: 0 plausible, 1 diverged, 2 error, 3 inconclusive.\n"
    "\n"
    "Examples:\n"
    "  twincall check\n"
    "  twincall check --base main --time 120 --json report.json\n"
    "  twincall check --function parse_size src/size.c -- -Iinclude -DNDEBUG\n"
    "  twincall check --build 'cmake -B build && cmake --build build'\n"
    "  twincall check --old v1/crc.c --new v2/crc.c\n";

typedef enum { SWITCH, WORD, WORD_LIST, COUNT, AMOUNT } ValueKind;

typedef struct {
  const char *name;
  const char *placeholder;
  ValueKind kind;
  size_t offset;
  const char *help;
  gint64 least; /* of a COUNT */
  gint64 most;
  char letter;
} Row;

#define ROW(option, value, type, field, ...)                                                       \
  {.name = option,                                                                                 \
   .placeholder = value,                                                                           \
   .kind = type,                                                                                   \
   .offset = offsetof(Options, field),                                                             \
   .help = __VA_ARGS__}

static const Row rows[] = {
    ROW("base", "REV", WORD, base, "The old revision (HEAD)"),
    ROW("head", "REV", WORD, head, "The new revision (the working tree)"),
    ROW("old", "PATH", WORD, old_path, "The old revision, as a folder or a file"),
    ROW("new", "PATH", WORD, new_path, "The new revision, as a folder or a file"),
    ROW("compile-commands", "DIR", WORD, database_folder,
        "Take the sources from DIR/compile_commands.json", .letter = 'p'),
    ROW("build", "CMD", WORD, build_command, "Take the sources from a build of each revision"),
    ROW("function", "NAME", WORD_LIST, functions, "A target; repeatable; may be static"),
    ROW("time", "S", AMOUNT, seconds, "Seconds of search, after the build (30)"),
    ROW("runs", "N", COUNT, runs, "Inputs to try, over all jobs", .least = 1, .most = G_MAXINT),
    ROW("seed", "N", COUNT, seed, "Seed of the search (random)", .most = G_MAXUINT32),
    ROW("jobs", "N", COUNT, jobs, "Processes at a time (all cores)", .least = 1, .most = MOST_JOBS),
    ROW("max-findings", "N", COUNT, max_findings, "Stop after this many findings (10)", .least = 1,
        .most = G_MAXINT),
    ROW("timeout", "S", COUNT, timeout, "Seconds after which a call hangs (5)", .least = 1,
        .most = G_MAXINT),
    ROW("rss-limit-mb", "N", COUNT, rss_limit_mb, "Memory that a side may take (2048)", .least = 1,
        .most = G_MAXINT),
    ROW("corpus", "DIR", WORD, corpus, "Read inputs from this folder, and add new ones to it"),
    ROW("dict", "FILE", WORD, dictionary, "A libFuzzer dictionary"),
    ROW("ulps", "N", COUNT, ulps, "Floats may be this many steps apart", .most = G_MAXINT64),
    ROW("rel-tol", "X", AMOUNT, rel_tol, "Floats may differ by this fraction"),
    ROW("abs-tol", "X", AMOUNT, abs_tol, "Floats may differ by this amount"),
    ROW("signed-zero", NULL, SWITCH, signed_zero, "Tell 0.0 from -0.0"),
    ROW("ignore", "PATH", WORD_LIST, ignores, "Do not compare this variable or field; repeatable"),
    ROW("strict-state", NULL, SWITCH, strict_state, "A difference in private state is a finding"),
    ROW("allow-inconclusive", NULL, SWITCH, allows_inconclusive, "Exit 0 when inconclusive"),
    ROW("json", "FILE", WORD, json_path, "Write the report as JSON; - is stdout"),
    ROW(G_OPTION_REMAINING, "[FILE...] [-- CFLAGS...]", WORD_LIST, files, NULL),
};

enum { ROW_COUNT = G_N_ELEMENTS(rows) };

static void *field_of(Options *options, const Row *row) {
  return (char *)options + row->offset;
}

/* Every value is taken as a file name, which GLib leaves alone whatever the locale. Numbers stay
 * text at first, for the sake of better messages. */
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
  for (size_t i = 0; i < ROW_COUNT; i++)
    entries[i] = entry_of(options, &rows[i], &numbers[i]);
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(context, summary);
  g_option_context_set_description(context, examples);
  g_option_context_add_main_entries(context, entries, NULL);
  bool ok = g_option_context_parse_strv(context, argv, error);
  for (size_t i = 0; i < ROW_COUNT; i++) {
    ok = ok && (!numbers[i] || set_number(options, &rows[i], numbers[i], error));
    g_free(numbers[i]);
  }
  return ok;
}

static bool check_combination(const Options *options, GError **error) {
  if (!options->old_path != !options->new_path)
    return FAIL(error, "--old and --new go together");
  if (options->old_path && (options->base || options->head))
    return FAIL(error, "give either --old and --new, or --base and --head");
  if (!!options->files + !!options->database_folder + !!options->build_command > 1)
    return FAIL(error, "give just one of FILE..., -p and --build");
  if (options->seconds == 0)
    return FAIL(error, "--time needs a number above 0");
  return true;
}

static void fill_defaults(Options *options) {
  options->is_reproducible =
      options->seed != NOT_GIVEN && options->runs != NOT_GIVEN && options->jobs == 1;
  if (options->seconds < 0)
    options->seconds = options->runs == NOT_GIVEN ? DEFAULT_SECONDS : (double)INFINITY;
  if (options->seed == NOT_GIVEN)
    options->seed = g_random_int_range(1, G_MAXINT32);
}

Options *options_parse(const GPtrArray *arguments, GError **error) {
  g_autoptr(Options) options = g_new(Options, 1);
  *options = (Options){.arguments = strings_new(),
                       .cflags = strings_new(),
                       .seconds = NOT_GIVEN,
                       .runs = NOT_GIVEN,
                       .seed = NOT_GIVEN,
                       .jobs = MIN(g_get_num_processors(), MOST_JOBS),
                       .max_findings = 10,
                       .timeout = 5,
                       .rss_limit_mb = 2048};
  strings_extend(options->arguments, arguments);

  g_autoptr(GStrvBuilder) ours = g_strv_builder_new();
  g_strv_builder_add(ours, g_get_prgname());
  bool is_past_separator = false;
  FOR_EACH (const char *, word, arguments) {
    if (is_past_separator)
      strings_add(options->cflags, word);
    else if (g_str_equal(word, "--"))
      is_past_separator = true;
    else
      g_strv_builder_add(ours, word);
  }
  g_auto(GStrv) argv = g_strv_builder_end(ours);
  if (!read_words(options, &argv, error) || !check_combination(options, error))
    return NULL;
  fill_defaults(options);
  return g_steal_pointer(&options);
}

void options_free(Options *options) {
  for (const Row *row = rows; row < rows + ROW_COUNT; row++) {
    if (row->kind == WORD)
      g_free(*(char **)field_of(options, row));
    else if (row->kind == WORD_LIST)
      g_strfreev(*(char ***)field_of(options, row));
  }
  g_ptr_array_unref(options->arguments);
  g_ptr_array_unref(options->cflags);
  g_free(options);
}
