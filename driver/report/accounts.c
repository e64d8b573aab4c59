#include "report/accounts.h"

#include "report/changed_text.h"
#include "report/obstacles.h"
#include "support/files.h"
#include "syntax/kinds.h"

#include <math.h>
#include <string.h>

/* A part is changed code that has to run once, under any of its probes. The copies of an inline
 * function share their parts. So do all unedited lines of a function that an edit to a macro or a
 * type changed in the same way. */
typedef struct {
  const char *key;
  const Probe *probe; /* the first of its probes that can run; failing that, its first */
  GArray *lines;
  bool is_live;
  bool is_proved; /* in every copy that can run */
  Attempt attempt;
  double seconds; /* infinite unless it ran in a compared call */
} Part;

typedef struct {
  const Subject *subject;
  const Evidence *evidence;
  ChangedText *text;
  Obstacles *obstacles;
  GPtrArray *parts;
  GHashTable *by_key;
  GHashTable *entered; /* the functions of which something was compared */
} Accountant;

static void free_part(void *part) {
  g_array_unref(((Part *)part)->lines);
  g_free(part);
}

bool probe_is_of_patch(const Subject *subject, const Probe *probe) {
  g_autofree char *file = probe->is_changed ? path_tidy(probe->file) : NULL;
  return file && (!is_auxiliary(file) || strings_contain(subject->changed_files, file));
}

static void add_to_part(const Accountant *accountant, const char *key, guint index, GArray *lines) {
  const Probe *probe = accountant->subject->analysis->probes->pdata[index];
  Part *part = g_hash_table_lookup(accountant->by_key, key);
  if (!part) {
    part = g_new(Part, 1);
    *part = (Part){key, probe, g_array_ref(lines), .is_proved = true, .seconds = (double)INFINITY};
    g_ptr_array_add(accountant->parts, part);
    g_hash_table_insert(accountant->by_key, (char *)key, part);
  }
  if (!part->is_live && !probe->is_dead) {
    g_array_unref(part->lines);
    part->probe = probe;
    part->lines = g_array_ref(lines);
    part->is_live = true;
  }
  const Evidence *evidence = accountant->evidence;
  part->is_proved &= probe->is_proved || probe->is_dead;
  if (g_hash_table_contains(evidence->undertried, GUINT_TO_POINTER(index)))
    part->attempt = ATTEMPT_UNDERTRIED;
  else if (evidence_has_probe(evidence, index))
    part->attempt = MAX(part->attempt, ATTEMPT_FAULTED);
  /* Code that always ends in abort() can never be in a compared call, so it only has to run. */
  if (evidence_has_compared(evidence, index) || probe->aborts)
    part->seconds = MIN(part->seconds, evidence_time_of_probe(evidence, index));
}

static long long first_line_of(const Probe *probe) {
  const GArray *lines = probe->changed->len > 0 ? probe->changed : probe->jumps;
  return lines->len > 0 ? g_array_index(lines, long long, 0) : probe->label_before;
}

static void find_parts(const Accountant *accountant) {
  const GPtrArray *probes = accountant->subject->analysis->probes;
  g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) indirect = g_array_new(FALSE, FALSE, sizeof(guint));
  FOR_EACH (const Probe *, probe, probes) {
    if (evidence_has_compared(accountant->evidence, probe_index))
      string_set_add(accountant->entered, probe->function);
    if (!probe_is_of_patch(accountant->subject, probe))
      continue;
    g_autofree char *file = path_tidy(probe->file);
    g_autoptr(GArray) lines = changed_text_of_probe(accountant->text, probe, file);
    if (lines->len > 0)
      add_to_part(accountant, probe->key, probe_index, lines);
    if (probe->novelty && lines->len > 0 && !probe->is_dead)
      g_hash_table_add(shown, probe->novelty);
    else if (probe->novelty && lines->len == 0)
      g_array_append_val(indirect, probe_index);
  }
  for (guint i = 0; i < indirect->len; i++) {
    const Probe *probe = probes->pdata[g_array_index(indirect, guint, i)];
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(long long));
    g_array_append_vals(lines, &(long long){first_line_of(probe)}, 1);
    if (!g_hash_table_contains(shown, probe->novelty) &&
        !obstacles_exclude(accountant->obstacles, probe))
      add_to_part(accountant, probe->novelty, g_array_index(indirect, guint, i), lines);
  }
}

static AccountStatus status_of(const Accountant *accountant, const Part *part) {
  const Probe *probe = part->probe;
  if (part->is_live && part->is_proved)
    return ACCOUNT_PROVED;
  if (isfinite(part->seconds) && !obstacles_only_faulted(accountant->obstacles, probe))
    return ACCOUNT_RAN;
  if (!part->is_live)
    return ACCOUNT_UNREACHABLE;
  if (probe->changes->len == 0 && !g_hash_table_contains(accountant->entered, probe->function))
    return ACCOUNT_ADDED;
  return obstacles_exclude(accountant->obstacles, probe) ? ACCOUNT_EXCLUDED : ACCOUNT_OPEN;
}

static void enter_part(const Accountant *accountant, Account *account, const Part *part,
                       AccountStatus status) {
  if (status == ACCOUNT_RAN) {
    strings_add_once(account->parts_run, part->key);
    account->seconds = MAX(account->seconds, part->seconds);
  } else if (status == ACCOUNT_OPEN) {
    strings_add_once(account->parts_open, part->key);
  }
  if (status == ACCOUNT_OPEN && !account->reason) {
    g_autofree char *reason = obstacles_explain(
        accountant->obstacles, part->probe, part->attempt,
        g_hash_table_contains(accountant->entered, part->probe->function), &account->cause);
    text_set(&account->reason, reason);
  }
  if (status < account->status)
    account->status = status;
}

static Account *open_account(const Accountant *accountant, const Probe *probe, const char *file,
                             long long line) {
  Account *account = item_new(&account_type);
  account->line = line;
  account->is_old = probe->is_old;
  account->status = ACCOUNT_STATUS_COUNT;
  text_set(&account->file, file);
  text_set(&account->text,
           changed_text_line(accountant->text, probe->is_old ? OLD : NEW, file, line));
  text_set(&account->function, probe->function);
  texts_set(&account->changes, probe->changes);
  return account;
}

static int compare_places(const void *a, const void *b) {
  const Account *first = *(Account *const *)a;
  const Account *second = *(Account *const *)b;
  int order = strcmp(first->file, second->file);
  order = order ? order : first->is_old - second->is_old;
  return order ? order : (first->line > second->line) - (first->line < second->line);
}

static GPtrArray *enter_parts(const Accountant *accountant) {
  GPtrArray *accounts = items_new();
  g_autoptr(GHashTable) places = accounts_by_place(accounts);
  FOR_EACH (const Part *, part, accountant->parts) {
    const AccountStatus status = status_of(accountant, part);
    /* Skip a removed function that no remaining code used. If it was public, an `interface` finding
     * reports it. */
    if (status == ACCOUNT_ADDED && part->probe->is_old)
      continue;
    g_autofree char *file = path_tidy(part->probe->file);
    for (guint i = 0; i < part->lines->len; i++) {
      long long line = g_array_index(part->lines, long long, i);
      g_autofree char *place = account_place(part->probe->is_old, file, line);
      Account *account = g_hash_table_lookup(places, place);
      if (!account) {
        account = open_account(accountant, part->probe, file, line);
        g_ptr_array_add(accounts, account);
        g_hash_table_insert(places, g_steal_pointer(&place), account);
      }
      enter_part(accountant, account, part, status);
    }
  }
  g_ptr_array_sort(accounts, compare_places);
  return accounts;
}

GPtrArray *accounts_draw_up(const Subject *subject, const Evidence *evidence) {
  if (evidence->only_replayed ||
      !(subject->options->syntax->use & (FOR_CHECK | FOR_RUN | FOR_REPAIR)))
    return NULL;
  g_autoptr(ChangedText) text = changed_text_new(subject);
  g_autoptr(Obstacles) obstacles = obstacles_new(subject, evidence);
  g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(free_part);
  g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) entered = string_set_new();
  const Accountant accountant = {subject, evidence, text, obstacles, parts, by_key, entered};
  find_parts(&accountant);
  return enter_parts(&accountant);
}

static void mark_diff(const Report *report) {
  g_autoptr(GHashTable) places = accounts_by_place(report->accounts);
  FOR_EACH (const DiffFile *, file, report->diff) {
    FOR_EACH (const DiffHunk *, hunk, file->hunks) {
      FOR_EACH (DiffLine *, line, hunk->lines) {
        g_autofree char *place = line->kind == LINE_REMOVED
                                     ? account_place(true, text_or_empty(file->old_file), line->old)
                                     : account_place(false, file->file, line->new);
        const Account *account = g_hash_table_lookup(places, place);
        if (account && (account->status == ACCOUNT_RAN || account->status == ACCOUNT_OPEN))
          line->ran = account->status == ACCOUNT_RAN ? YES : NO;
        else if (line->kind != LINE_CONTEXT)
          line->ran = UNANSWERED;
      }
    }
  }
}

/* After runs are joined, all lines that a target reaches may have run although no single run ran
 * them all. Its row then becomes plausible. */
static void settle_row(Row *row, const GPtrArray *accounts) {
  if (!row->is_aside || !row->unmet)
    return;
  for (guint i = row->unmet->len; i-- > 0;)
    if (!accounts_find_open(accounts, row->unmet->pdata[i]))
      g_ptr_array_remove_index(row->unmet, i);
  if (row->unmet->len == 0 && row->counts.runs > 0)
    row_clear(row);
}

void accounts_settle(Report *report) {
  if (report->accounts) {
    mark_diff(report);
    g_ptr_array_set_size(report->lines_not_run, 0);
    FOR_EACH (const Account *, account, report->accounts)
      if (account->status == ACCOUNT_OPEN && !account->is_old)
        source_line_add(report->lines_not_run, account->file, account->line, account->text);
    FOR_EACH (Row *, row, report->targets)
      settle_row(row, report->accounts);
  }
  report_judge(report);
}
