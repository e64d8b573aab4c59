#include "report/obstacles.h"

#include "report/blind_spots.h"
#include "support/files.h"
#include "support/terminal.h"

/* The ways to one change: the targets that reach it, and how their calls went. Each pointer is one
 * example or NULL. The changed function itself is preferred as the example. */
typedef struct {
  const Target *uncallable; /* a target that cannot be called */
  const Tally *unfollowed;  /* a target with inconclusive calls */
  const Tally *lost;        /* a target whose calls ran the change, and were then abandoned */
  const Target *callable;
  Counts counts;
} Ways;

struct Obstacles {
  const Subject *subject;
  const Evidence *evidence;
  GHashTable *ways; /* by the name of the change */
};

char *why_uncallable(const Target *target) {
  return g_strdup_printf("%s cannot be checked: %s", target->name, target->obstacle);
}

Cause cause_of_unchecked_calls(const Tally *tally) {
  return tally->is_masked ? CAUSE_OLD_FAULTS : CAUSE_OUTSIDE_EFFECT;
}

char *why_not_compared(const Tally *tally) {
  long long unchecked = tally->counts.inconclusive;
  return g_strdup_printf("%lld call%s of %s could not be compared: %s", unchecked,
                         plural(unchecked), tally->name, text_or_empty(tally->reason));
}

char *why_nothing_was_compared(const char *name, const Counts *counts) {
  if (counts->fixed + counts->preexisting > 0)
    return g_strdup_printf("no call of %s was compared: the old side faulted on every input", name);
  if (counts->dropped > 0)
    return g_strdup_printf("no call of %s was compared: every input was dropped, by "
                           "twincall_assume, as misuse or as too slow",
                           name);
  return g_strdup_printf("no call of %s was compared", name);
}

char *why_no_target_reaches(const Subject *subject, const char *name) {
  const ChangedSymbol *change = analysis_change(subject->analysis, name);
  g_autofree char *file = path_tidy(change ? change->file : "");
  return g_strdup_printf("%s (%s:%lld) changed, but %s", name, file, change ? change->line : 0,
                         subject->options->harness
                             ? "the harness does not reach it"
                             : "no public function reaches it; choose targets with --function, or "
                               "list the sources");
}

static void add_way(Ways *ways, const char *change, const Target *target, const Tally *tally) {
  const bool is_itself = g_str_equal(change, target->name);
  if (text_is_given(target->obstacle)) {
    if (!ways->uncallable || is_itself)
      ways->uncallable = target;
    return;
  }
  if (!ways->callable || is_itself)
    ways->callable = target;
  if (tally)
    counts_add(&ways->counts, &tally->counts);
  if (tally && tally->counts.inconclusive > 0 && (!ways->unfollowed || is_itself))
    ways->unfollowed = tally;
}

static void add_loss(const Obstacles *obstacles, const Loss *loss) {
  const Tally *tally = ITEMS_FIND(Tally, obstacles->evidence->tallies, name, loss->target);
  for (guint i = 0; tally && i < loss->probes->len; i++) {
    const Probe *probe =
        analysis_probe(obstacles->subject->analysis, g_array_index(loss->probes, long long, i));
    for (guint j = 0; probe && j < probe->changes->len; j++) {
      Ways *ways = g_hash_table_lookup(obstacles->ways, probe->changes->pdata[j]);
      if (ways && (!ways->lost || g_str_equal(loss->target, probe->changes->pdata[j])))
        ways->lost = tally;
    }
  }
}

Obstacles *obstacles_new(const Subject *subject, const Evidence *evidence) {
  Obstacles *obstacles = g_new(Obstacles, 1);
  *obstacles =
      (Obstacles){subject, evidence, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
  FOR_EACH (const Target *, target, subject->analysis->targets) {
    const Tally *tally = ITEMS_FIND(Tally, evidence->tallies, name, target->name);
    FOR_EACH (char *, change, target->reaches) {
      if (!g_hash_table_contains(obstacles->ways, change))
        g_hash_table_insert(obstacles->ways, change, g_new0(Ways, 1));
      add_way(g_hash_table_lookup(obstacles->ways, change), change, target, tally);
    }
  }
  FOR_EACH (const Loss *, loss, evidence->losses)
    add_loss(obstacles, loss);
  return obstacles;
}

void obstacles_free(Obstacles *obstacles) {
  g_hash_table_unref(obstacles->ways);
  g_free(obstacles);
}

/* A probe in a helper belongs to each changed function that uses the helper. Picks the one whose
 * targets had the most compared calls, and sets `change` to its name. */
static const Ways *ways_to(const Obstacles *obstacles, const Probe *probe, const char **change) {
  const Ways *best = NULL;
  *change = probe->changes->len > 0 ? probe->changes->pdata[0] : probe->function;
  FOR_EACH (const char *, name, probe->changes) {
    const Ways *ways = g_hash_table_lookup(obstacles->ways, name);
    if (ways && (!best || ways->counts.runs > best->counts.runs)) {
      best = ways;
      *change = name;
    }
  }
  return best;
}

bool obstacles_exclude(const Obstacles *obstacles, const Probe *probe) {
  const char *change;
  return obstacles->subject->has_chosen_targets && probe->changes->len > 0 &&
         !ways_to(obstacles, probe, &change);
}

bool obstacles_only_faulted(const Obstacles *obstacles, const Probe *probe) {
  const char *change;
  const Ways *ways = ways_to(obstacles, probe, &change);
  return ways && ways->counts.runs == 0 && ways->counts.fixed + ways->counts.preexisting > 0;
}

/* The target whose inconclusive calls are to blame, or NULL. If the function ran in some compared
 * call, another target is blamed only if its abandoned calls had run the change. */
static const Tally *find_unfollowed(const Ways *ways, const char *change, bool was_entered) {
  if (ways->lost)
    return ways->lost;
  bool is_its_own = ways->unfollowed && g_str_equal(ways->unfollowed->name, change);
  return is_its_own || (!was_entered && ways->counts.runs == 0) ? ways->unfollowed : NULL;
}

static char *explain_ways(const Ways *ways, const char *change, bool was_entered, Cause *cause) {
  const Tally *unfollowed = find_unfollowed(ways, change, was_entered);
  if (unfollowed) {
    *cause = cause_of_unchecked_calls(unfollowed);
    return why_not_compared(unfollowed);
  }
  *cause = CAUSE_CANNOT_CALL;
  if (ways->uncallable &&
      (!ways->callable || (!was_entered && g_str_equal(ways->uncallable->name, change))))
    return why_uncallable(ways->uncallable);
  *cause = ways->counts.fixed + ways->counts.preexisting > 0 ? CAUSE_OLD_FAULTS : CAUSE_UNREACHED;
  return ways->counts.runs == 0 && ways->callable
             ? why_nothing_was_compared(ways->callable->name, &ways->counts)
             : NULL;
}

char *obstacles_explain(const Obstacles *obstacles, const Probe *probe, Attempt attempt,
                        bool was_entered, Cause *cause) {
  const Subject *subject = obstacles->subject;
  const char *change;
  const Ways *ways = ways_to(obstacles, probe, &change);
  const Gap *gap = was_entered ? NULL : gaps_find(subject->gaps, change);
  *cause = gap ? gap->cause : CAUSE_CANNOT_CALL;
  if (gap)
    return g_strdup(gap->reason);
  if (strings_contain(subject->analysis->unreached, change) && !was_entered)
    return why_no_target_reaches(subject, change);
  *cause = CAUSE_INTERRUPTED;
  if (obstacles->evidence->shortfall && ways && ways->callable)
    return g_strdup(obstacles->evidence->shortfall);
  *cause = CAUSE_UNREACHED;
  if (attempt == ATTEMPT_UNDERTRIED)
    return g_strdup_printf("changed code of %s leaves other private state, and ran too seldom to "
                           "tell whether callers notice; see the note, or give it more --time",
                           probe->function);
  char *reason = ways ? explain_ways(ways, change, was_entered, cause) : NULL;
  if (reason)
    return reason;
  *cause = attempt == ATTEMPT_FAULTED ? CAUSE_OLD_FAULTS : CAUSE_UNREACHED;
  if (attempt == ATTEMPT_FAULTED)
    return g_strdup_printf("changed code of %s ran only in calls on which both sides faulted",
                           probe->function);
  if (probe->is_data)
    return g_strdup_printf("%s changed, but no compared call read it", probe->function);
  g_autofree char *lack = blind_spot_of(subject, change);
  if (lack)
    return g_strdup_printf("changed code never ran, and %s reads %s", change, lack);
  return g_strdup_printf(was_entered ? "some changed code of %s never ran"
                                     : "%s changed, but never ran",
                         probe->function);
}
