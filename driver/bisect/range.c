#include "bisect/range.h"

#include "support/git.h"

static const char *const result_words[] = {[STEP_UNTRIED] = "untried",
                                           [STEP_SAME] = "same",
                                           [STEP_DIFFERS] = "differs",
                                           [STEP_SKIPPED] = "skipped"};

static const Field step_fields[] = {
    {"commit", TEXT_AT(Step, commit), .presence = NULLABLE},
    {"title", TEXT_AT(Step, title), .presence = REQUIRED},
    {NULL, TEXTS_AT(Step, parents), .presence = DEFAULTED},
    {"result", WORD_AT(Step, result, result_words), .presence = REQUIRED},
    {"reason", TEXT_AT(Step, reason), .presence = NULLABLE},
};
const ItemType step_type = ITEM_TYPE(Step, step_fields, NULL);

GPtrArray *range_list(const char *top, const char *base, const char *head, bool has_working_tree,
                      GError **error) {
  enum { NAME, PARENTS, TITLE, FIELDS };
  g_autoptr(GPtrArray) history = git_list_history(top, base, head, error);
  if (!history)
    return NULL;
  GPtrArray *range = items_new();
  if (has_working_tree) {
    Step *step = items_add_new(range, &step_type);
    text_set(&step->title, "the changes in the working tree");
    strings_add(step->parents, head);
  }
  FOR_EACH (const char *, entry, history) {
    g_auto(GStrv) fields = g_strsplit(entry, "\n", FIELDS);
    if (g_strv_length(fields) < FIELDS)
      continue;
    g_auto(GStrv) parents = g_strsplit(fields[PARENTS], " ", -1);
    Step *step = items_add_new(range, &step_type);
    text_set(&step->commit, fields[NAME]);
    text_set(&step->title, fields[TITLE]);
    strings_add_all(step->parents, (const char *const *)parents);
  }
  return range;
}

void range_narrow(GPtrArray *range, const Step *tried) {
  if (tried->result == STEP_SKIPPED)
    return;
  bool keeps_ancestors = tried->result == STEP_DIFFERS;
  g_autoptr(GHashTable) ancestors = string_set_new();
  string_set_add(ancestors, text_or_empty(tried->commit));
  gsize count = 0;
  g_autofree Step **steps = (Step **)g_ptr_array_steal(range, &count);
  for (gsize i = 0; i < count; i++) {
    bool is_ancestor = g_hash_table_contains(ancestors, text_or_empty(steps[i]->commit));
    if (is_ancestor)
      FOR_EACH (const char *, parent, steps[i]->parents)
        string_set_add(ancestors, parent);
    if (is_ancestor == keeps_ancestors)
      g_ptr_array_add(range, steps[i]);
    else
      item_free(steps[i]);
  }
}

static Step *step_at(const GPtrArray *range, guint index) {
  return range->pdata[index];
}

/* The middle of the longest run of untried steps. Commits that do not build tend to be neighbours,
 * so this gets away from them faster than trying the one next to a skipped commit would. */
static Step *middle_of_untried(const GPtrArray *range) {
  guint best_start = 0;
  guint best_length = 0;
  for (guint i = 0, length = 0; i < range->len; i++) {
    length = step_at(range, i)->result == STEP_UNTRIED ? length + 1 : 0;
    if (length > best_length) {
      best_length = length;
      best_start = i + 1 - length;
    }
  }
  return best_length > 0 ? step_at(range, best_start + (best_length / 2)) : NULL;
}

/* The end of the range comes first, since there is nothing to look for unless it differs. The last
 * commit is tried before the working tree, which is often the same. */
Step *range_choose(const GPtrArray *range) {
  if (range->len == 0)
    return NULL;
  Step *end = step_at(range, 0);
  if (end->result != STEP_UNTRIED)
    return middle_of_untried(range);
  bool has_untried_head =
      !end->commit && range->len > 1 && step_at(range, 1)->result == STEP_UNTRIED;
  return has_untried_head ? step_at(range, 1) : end;
}
