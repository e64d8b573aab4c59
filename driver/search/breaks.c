#include "search/breaks.h"

#include "support/strings.h"
#include "triage/breaks.h"

void search_enter_breaks(const Search *search, const GPtrArray *stored) {
  g_autoptr(GPtrArray) wanted = stored ? findings_split(stored) : NULL;
  g_autoptr(GHashTable) entered = string_set_new();
  for (; search; search = search->next) {
    g_autoptr(GPtrArray) singles = breaks_as_findings(search->subject);
    FOR_EACH (const Finding *, single, singles)
      if ((!wanted || ITEMS_FIND(Finding, wanted, seen.key, single->seen.key)) &&
          g_hash_table_add(entered, g_strdup(single->seen.key)))
        casebook_enter(search->casebook, single);
  }
}
