#include "bisect/bisect.h"

#include "prepare/prepare.h"
#include "search/rerun.h"
#include "support/error.h"
#include "support/git.h"
#include "support/interrupt.h"
#include "support/terminal.h"

enum { SCHEMA = 1 };

static const char *const outcome_words[] = {[BISECTION_UNDECIDED] = "undecided",
                                            [BISECTION_FOUND] = "found",
                                            [BISECTION_RANGE] = "range",
                                            [BISECTION_NO_DIFFERENCE] = "no-difference"};

static const Field bisection_fields[] = {
    {"schema", NUMBER_AT(Bisection, schema), .presence = REQUIRED},
    {"id", TEXT_AT(Bisection, id), .presence = REQUIRED},
    {"outcome", WORD_AT(Bisection, outcome, outcome_words), .presence = REQUIRED},
    {"base", TEXT_AT(Bisection, base), .presence = REQUIRED},
    {"head", TEXT_AT(Bisection, head), .presence = NULLABLE},
    {"commit", TEXT_AT(Bisection, commit), .presence = NULLABLE},
    {"suspects", ITEMS_AT(Bisection, suspects, step_type), .presence = REQUIRED},
    {"steps", ITEMS_AT(Bisection, steps, step_type), .presence = REQUIRED},
    {"finding", ITEM_AT(Bisection, finding, finding_type), .presence = NULLABLE},
};
static const ItemType bisection_type = ITEM_TYPE(Bisection, bisection_fields, NULL);

static bool skip(Step *step, const char *reason) {
  step->result = STEP_SKIPPED;
  text_set(&step->reason, reason);
  return true;
}

static bool try_step(Bisection *bisection, Step *step, Options *options, const char *project,
                     const Finding *stored, GError **error) {
  /* A commit on a merged branch may have forked before the base. It is compared with its merge base
   * with the base, so that it is not blamed for changes that it does not have yet. */
  text_set(&options->base, bisection->base);
  text_set(&options->head, step->commit);
  options->no_merge_base = false;
  g_autoptr(Workspace) workspace = workspace_open(project, error);
  if (!workspace)
    return false;
  g_autoptr(GError) failure = NULL;
  g_autoptr(Subject) subject =
      (stored->configuration ? subject_build : subject_build_first)(options, workspace, &failure);
  if (interrupt_count() > 0)
    return FAIL(error, "interrupted");
  if (!subject)
    return skip(step, failure->message);
  g_autoptr(Rerun) rerun = rerun_witness(
      subject_in_configuration(subject, text_or_empty(stored->configuration)), stored, error);
  if (!rerun)
    return false;
  if (rerun->outcome == RERUN_UNKNOWN)
    return skip(step, rerun->reason);
  step->result = rerun->outcome == RERUN_DIFFERS ? STEP_DIFFERS : STEP_SAME;
  if (rerun->finding) {
    item_free(bisection->finding);
    bisection->finding = g_steal_pointer(&rerun->finding);
    text_set(&bisection->finding->id, stored->id);
  }
  return true;
}

static GPtrArray *open_range(Bisection *bisection, const Options *options, const char *project,
                             GError **error) {
  const char *head_name = options->head ? options->head : "HEAD";
  g_autofree char *base = git_resolve(project, options->base, error);
  g_autofree char *head = base ? git_resolve(project, head_name, error) : NULL;
  if (!head)
    return NULL;
  g_autofree char *fork = git_merge_base(project, base, head, NULL);
  if (!fork) {
    (void)FAIL(error, "%s and %s have no common ancestor in this clone", options->base, head_name);
    return NULL;
  }
  if (g_str_equal(fork, head) && (options->head || !g_str_equal(base, head))) {
    (void)FAIL(error, "%s has no commit that %s lacks; give the range with --base and --head",
               head_name, options->base);
    return NULL;
  }
  text_set(&bisection->base, fork);
  text_set(&bisection->head, options->head ? head : NULL);
  return range_list(project, fork, head, !options->head, error);
}

/* What remains of the range is the earliest step that differs, and the skipped ones before it. */
static void conclude(Bisection *bisection, const GPtrArray *range) {
  items_extend(bisection->suspects, range);
  if (!bisection->finding)
    bisection->outcome = range->len == 0 ? BISECTION_NO_DIFFERENCE : BISECTION_UNDECIDED;
  else
    bisection->outcome = range->len == 1 ? BISECTION_FOUND : BISECTION_RANGE;
  if (bisection->outcome == BISECTION_FOUND)
    text_set(&bisection->commit, ((const Step *)range->pdata[0])->commit);
}

Bisection *bisect(Options *options, const char *project, const Finding *stored, GError **error) {
  g_autoptr(Bisection) bisection = item_new(&bisection_type);
  bisection->schema = SCHEMA;
  text_set(&bisection->id, stored->id);
  g_autoptr(GPtrArray) range = open_range(bisection, options, project, error);
  if (!range)
    return NULL;
  for (Step *step; (step = range_choose(range));) {
    progress_step("bisecting: %u left; trying %.7s%s%s", range->len, text_or_empty(step->commit),
                  step->commit ? " " : "", step->title);
    if (!try_step(bisection, step, options, project, stored, error))
      return NULL;
    range_narrow(range, items_add_copy(bisection->steps, step));
  }
  conclude(bisection, range);
  return g_steal_pointer(&bisection);
}
