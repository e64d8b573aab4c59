/* accepted.json. A file is refused and left as it is, or accepting one more finding keeps all that
 * it held. */
#include "triage/acceptances.h"
#include "support/fuzz.h"

#include <string.h>

static bool holds(const GPtrArray *acceptances, const char *key, const char *name,
                  const char *code) {
  const Finding single = {
      .seen = {.target = (char *)name, .code = (char *)code, .key = (char *)key}};
  return acceptances_list(acceptances, &single);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *path = scratch_file(".twincall/accepted.json", data, size);
  g_autoptr(GPtrArray) before = acceptances_read(scratch_folder(), NULL);
  g_autoptr(Finding) finding = item_new(&finding_type);
  text_set(&finding->id, "3fa91c2e");
  text_set(&finding->seen.target, "new");
  text_set(&finding->seen.code, "c0de");
  text_set(&finding->seen.input, "00");
  g_autoptr(GError) error = NULL;
  bool is_added = acceptances_add(scratch_folder(), finding, "fix", "intended", &error);
  if (!before) {
    g_autofree char *left = NULL;
    gsize left_size = 0;
    REQUIRE(!is_added && error && g_file_get_contents(path, &left, &left_size, NULL));
    REQUIRE(left_size == size && memcmp(left, data, size) == 0);
    return 0;
  }
  g_autoptr(GPtrArray) after = acceptances_read(scratch_folder(), NULL);
  REQUIRE(is_added && holds(after, "3fa91c2e", "new", "c0de"));
  FOR_EACH (const Acceptance *, entry, before)
    FOR_EACH (const AcceptedTarget *, target, entry->targets)
      REQUIRE(g_str_equal(entry->id, "3fa91c2e") ||
              holds(after, accepted_key(entry, target), target->name, text_or_empty(target->code)));
  return 0;
}
