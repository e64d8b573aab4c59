/* What the sides asked for and did not get: an unset variable, a missing file, a time zone that is
 * just UTC. Two sides that ask for different things then agree by chance, and may not elsewhere.
 * One that merely asks for less has put off or cached a question. */
#include "apart.h"
#include "support/text.h"

struct lookup {
  struct lookup *next;
  const void *only_asker; /* NULL once both sides have asked */
  char subject[TC_LABEL_SIZE];
};

/* A pair is reported once, so that later calls are not blamed for it. */
static void compare_lookups(void *entry, const struct tc_comparison *comparison) {
  struct lookup *one = NULL;
  for (struct lookup *other = *(struct lookup **)entry; other; other = other->next) {
    if (!one) {
      one = other->only_asker ? other : NULL;
    } else if (other->only_asker && other->only_asker != one->only_asker) {
      comparison->sink(&(struct tc_effect_difference){.is_only_asked = true,
                                                      .old_value = other->subject,
                                                      .new_value = one->subject},
                       comparison->context);
      one->only_asker = other->only_asker = NULL;
      one = NULL;
    }
  }
}

void tc_note_idle_lookup(const char *what, const char *name) {
  static const struct tc_entry_kind side_kind = {.size = 1};
  static const struct tc_entry_kind lookup_kind = {.size = sizeof(struct lookup)};
  static const struct tc_entry_kind list_kind = {.size = sizeof(struct lookup *),
                                                 .compare = compare_lookups};
  if (!tc_replaying_apart())
    return;
  const void *side = tc_entry(&side_kind, NULL, 0);
  struct lookup *lookup = tc_shared_entry(&lookup_kind, name, strlen(name));
  if (*lookup->subject) {
    lookup->only_asker = lookup->only_asker == side ? side : NULL;
    return;
  }
  struct lookup **list = tc_shared_entry(&list_kind, NULL, 0);
  struct tc_text subject = tc_text_in(lookup->subject, sizeof lookup->subject);
  tc_print(&subject, "%s ", what);
  tc_print_quoted(&subject, name, strlen(name));
  lookup->only_asker = side;
  lookup->next = *list;
  *list = lookup;
}
