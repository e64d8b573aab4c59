/* accepted.json. A file is refused and left as it is, or accepting one more finding keeps all that
 * it held. */
#include "triage/acceptances.h"
#include "support/fuzz.h"

#include <string.h>

static bool holds(const json_t *acceptances, const char *id, const char *name, const char *code) {
  g_autoptr(json_t) sighting = json_pack("{ss ss}", "target", name, "code", code);
  bool is_in_force = false;
  acceptances_find(acceptances, id, sighting, &is_in_force);
  return is_in_force;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *path = scratch_file(".twincall/accepted.json", data, size);
  g_autoptr(json_t) before = acceptances_read(scratch_folder(), NULL);
  g_autoptr(json_t) finding =
      json_pack("{ss ss ss ss}", "id", "3fa91c2e", "target", "new", "code", "c0de", "input", "00");
  g_autoptr(GError) error = NULL;
  bool is_added = acceptances_add(scratch_folder(), finding, "fix", "intended", &error);
  if (!before) {
    g_autofree char *left = NULL;
    gsize left_size = 0;
    REQUIRE(!is_added && error && g_file_get_contents(path, &left, &left_size, NULL));
    REQUIRE(left_size == size && memcmp(left, data, size) == 0);
    return 0;
  }
  g_autoptr(json_t) after = acceptances_read(scratch_folder(), NULL);
  REQUIRE(is_added && holds(after, "3fa91c2e", "new", "c0de"));
  JSON_FOR_EACH (entry, before)
    JSON_FOR_EACH (target, json_object_get(entry, "targets"))
      REQUIRE(g_str_equal(json_get_text(entry, "id"), "3fa91c2e") ||
              holds(after, json_get_text(entry, "id"), json_get_text(target, "name"),
                    json_get_text(target, "code")));
  return 0;
}
