#include "emit/emit.h"

#include "emit/compose.h"
#include "emit/exceptions.h"
#include "model/adapter.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <string.h>

/* How well one version of the test worked, from worst to best. */
typedef enum { UNBUILT, FAILS_ON_OLD, UNBUILT_ON_NEW, PASSES_ON_BOTH, TELLS_APART } Grade;

typedef enum { NOT_BUILT, FAILED, PASSED } Outcome;

typedef struct {
  Outcome outcome;
  char *messages;
  GString *recorded;
} Trial;

static void trial_clear(Trial *trial) {
  g_free(trial->messages);
  if (trial->recorded)
    g_string_free(trial->recorded, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static bool run_program(const Design *design, const char *program, Trial *trial, GError **error) {
  enum { SPARE_SECONDS = 10 };
  g_autofree char *folder = workspace_scratch_path(design->subject->workspace, "folder");
  g_autoptr(GPtrArray) argv = strings_of(WORDS(program));
  g_autoptr(GPtrArray) environment = strings_of(WORDS("ASAN_OPTIONS=symbolize=0"));
  strings_add_printf(environment, "TMPDIR=%s", folder);
  if (!folder_make(folder, error))
    return false;
  confinement_allow_writing(design->subject->workers, folder);
  g_autoptr(Process) process = process_start(&(Launch){.argv = argv,
                                                       .folder = folder,
                                                       .environment = environment,
                                                       .merges_output = true,
                                                       .confinement = design->subject->workers},
                                             error);
  if (!process ||
      !process_wait_at_most(process, (double)design->subject->options->timeout + SPARE_SECONDS,
                            NULL, error))
    return false;
  g_autofree char *path = g_build_filename(folder, recording_file, NULL);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (file_is_plain(path) && g_file_get_contents(path, &bytes, &size, NULL))
    trial->recorded = g_string_new_len(bytes, (gssize)size);
  trial->outcome = process_exit_status(process) == 0 ? PASSED : FAILED;
  trial->messages = process_errors(process);
  return true;
}

/* Builds it with the very command that its head comment gives the user. */
static bool build_and_run(const Design *design, const char *compiler, Side side, Trial *trial,
                          GError **error) {
  const Workspace *workspace = design->subject->workspace;
  g_autofree char *code = design_compose(design);
  g_autofree char *source =
      workspace_scratch_path(workspace, design->layout->is_cxx ? "test.cpp" : "test.c");
  g_autofree char *program = subject_compiler_output(design->subject, "test");
  g_autoptr(GPtrArray) argv = design_arguments(design, side, source, program);
  g_ptr_array_insert(argv, 0, g_strdup(compiler));
  strings_add(argv, "-w");
  if (!g_str_has_suffix(compiler, "gcc"))
    strings_extend(argv, design->subject->overlays[side]);
  g_autoptr(GPtrArray) environment = strings_of(WORDS("CCACHE_DISABLE=1"));
  strings_add_printf(environment, "TMPDIR=%s", design->subject->compiler_folder);
  Launch launch = {.argv = argv,
                   .folder = design->subject->revisions[side]->root,
                   .environment = environment,
                   .confinement = design->subject->compilers};
  g_autoptr(Process) process =
      file_write(source, code, strlen(code), error) ? process_run(&launch, error) : NULL;
  if (!process)
    return false;
  if (process_exit_status(process) == 0)
    return run_program(design, program, trial, error);
  trial->messages = process_errors(process);
  return true;
}

typedef struct {
  Grade grade;
  char *messages;
} Mark;

static bool settle(Mark *mark, Grade grade, Trial *trial) {
  *mark = (Mark){grade, g_steal_pointer(&trial->messages)};
  return true;
}

static bool grade(Design *design, const char *compiler, Mark *mark, GError **error) {
  g_auto(Trial) recording = {0};
  g_auto(Trial) on_old = {0};
  g_auto(Trial) on_new = {0};
  bool is_single = options_are_single(design->subject->options);
  if (design_needs_recording(design) && !design->expected) {
    if (!build_and_run(design, compiler, OLD, &recording, error))
      return false;
    design->expected = g_steal_pointer(&recording.recorded);
    if (!design->expected) {
      design->expected = g_string_new(design->check->measure ? "0" : "");
      return settle(mark, recording.outcome == NOT_BUILT ? UNBUILT : FAILS_ON_OLD, &recording);
    }
  }
  if (!is_single && !build_and_run(design, compiler, OLD, &on_old, error))
    return false;
  if (!is_single && on_old.outcome != PASSED)
    return settle(mark, on_old.outcome == NOT_BUILT ? UNBUILT : FAILS_ON_OLD, &on_old);
  if (!build_and_run(design, compiler, NEW, &on_new, error))
    return false;
  if (on_new.outcome == NOT_BUILT)
    return settle(mark, is_single ? UNBUILT : UNBUILT_ON_NEW, &on_new);
  return settle(mark, on_new.outcome == PASSED ? PASSES_ON_BOTH : TELLS_APART, &on_new);
}

static char *warning_for(const Mark *mark, const char *compiler, bool is_single) {
  enum { MOST_BYTES = 2000 };
  static const char *const texts[] = {
      [UNBUILT] = "does not build",
      [FAILS_ON_OLD] = "fails on the old side too",
      [UNBUILT_ON_NEW] = "does not build on the new side",
      [PASSES_ON_BOTH] = "passes on the new side too: it is fixed, or a plain build hides it",
  };
  if (mark->grade == TELLS_APART)
    return NULL;
  const char *text = is_single && mark->grade == PASSES_ON_BOTH
                         ? "passes: the code is fixed, or a plain build hides the fault"
                         : texts[mark->grade];
  bool has_messages = mark->grade != PASSES_ON_BOTH && mark->messages && *mark->messages;
  return g_strdup_printf("with %s, the test %s%s%.*s", compiler, text, has_messages ? ":\n" : "",
                         MOST_BYTES, has_messages ? mark->messages : "");
}

typedef struct {
  Design design;
  Mark mark;
} Best;

static void best_clear(Best *best) {
  g_free(best->mark.messages);
  if (best->design.expected)
    g_string_free(best->design.expected, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Best, best_clear)

static bool attempt(Design design, const char *compiler, Best *best, GError **error) {
  g_auto(Best) next = {.design = design};
  if (!grade(&next.design, compiler, &next.mark, error))
    return false;
  if (!best->design.check || next.mark.grade > best->mark.grade) {
    best_clear(best);
    *best = next;
    next.mark.messages = NULL;
    next.design.expected = NULL;
  }
  return true;
}

static bool find_best(Design design, const GPtrArray *layouts, const GPtrArray *checks,
                      const char *compiler, Best *best, GError **error) {
  FOR_EACH (const Check *, check, checks) {
    FOR_EACH (const Layout *, layout, layouts) {
      design.check = check;
      design.layout = layout;
      design.is_sanitized = check->needs_sanitizers;
      if (best->mark.grade == TELLS_APART ||
          (design_needs_recording(&design) && options_are_single(design.subject->options)))
        break;
      if (!attempt(design, compiler, best, error))
        return false;
      if (best->mark.grade == PASSES_ON_BOTH &&
          best->design.check == check) /* another layout would pass on both sides too */
        break;
    }
  }
  if (best->mark.grade != PASSES_ON_BOTH || best->design.is_sanitized)
    return true;
  /* No plain build shows it, so try the sanitizers. Like the worker, they fill new blocks with a
   * pattern and slow the code down, which exposes uninitialised memory and near-hangs. */
  design = best->design;
  design.is_sanitized = true;
  design.expected = NULL;
  return attempt(design, compiler, best, error);
}

static bool try_with_gcc(Best *best, PlainTest *test, GError **error) {
  g_autofree char *gcc = g_find_program_in_path("gcc");
  Mark mark = {.grade = TELLS_APART};
  if (gcc && best->design.subject->overlays[NEW]->len == 0 &&
      !grade(&best->design, gcc, &mark, error))
    return false;
  test->warning = warning_for(&mark, "gcc", options_are_single(best->design.subject->options));
  g_free(mark.messages);
  return true;
}

/* Where the kernel cannot confine, the test is printed without being run: unlike the worker, it
 * calls the real libc, and could change the user's files. */
static PlainTest *emit_untried(Design design, const GPtrArray *layouts, const GPtrArray *checks,
                               GError **error) {
  FOR_EACH (const Check *, check, checks) {
    design.check = check;
    design.layout = layouts->pdata[0];
    design.is_sanitized = check->needs_sanitizers;
    if (design_needs_recording(&design))
      continue;
    PlainTest *test = g_new(PlainTest, 1);
    *test = (PlainTest){design_compose(&design),
                        g_strdup_printf("the test was not run, since it cannot be confined: %s",
                                        confinement_obstacle()),
                        false};
    return test;
  }
  (void)FAIL(error,
             "this test takes its values from a run of the old side, which cannot be confined: %s",
             confinement_obstacle());
  return NULL;
}

PlainTest *emit_test(const Subject *subject, const Finding *finding, GError **error) {
  const Call *call = finding->seen.call;
  if (!call || !finding->seen.place || !finding->seen.values ||
      !(subject->options->harness || finding->seen.launch || (call->setup && call->expression))) {
    (void)FAIL(error, "the witness of %s is no sequence of calls, so it has no plain test",
               finding->id);
    return NULL;
  }
  g_autofree char *clang = installation_find_compiler("clang", error);
  g_autoptr(GPtrArray) checks = checks_for(finding, subject->options);
  g_autoptr(GPtrArray) layouts = layouts_for(subject, finding);
  if (ITEMS_FIND(Adapter, subject->adapters, name, finding->seen.target))
    exceptions_add_check(checks, finding);
  if (clang && confinement_obstacle())
    return emit_untried((Design){.subject = subject, .finding = finding}, layouts, checks, error);
  g_auto(Best) best = {0};
  progress_step("building and running the test of %s", finding->id);
  if (!clang || !find_best((Design){.subject = subject, .finding = finding}, layouts, checks, clang,
                           &best, error))
    return NULL;
  if (!best.design.check) {
    (void)FAIL(error, "plain C cannot observe what differs in %s: %s", finding->id,
               finding->seen.path);
    return NULL;
  }
  g_autoptr(PlainTest) test = g_new(PlainTest, 1);
  *test = (PlainTest){design_compose(&best.design),
                      warning_for(&best.mark, "clang", options_are_single(subject->options)),
                      best.mark.grade > FAILS_ON_OLD};
  return test->warning || try_with_gcc(&best, test, error) ? g_steal_pointer(&test) : NULL;
}

void plain_test_free(PlainTest *test) {
  g_free(test->code);
  g_free(test->warning);
  g_free(test);
}
