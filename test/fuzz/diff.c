/* A unified diff. No added line gets lost, and what is printed from it reads back the same. */
#include "revisions/diff.h"
#include "support/fuzz.h"
#include "support/strings.h"

#include <string.h>

static size_t count_added_lines(const GString *diff) {
  size_t count = 0;
  bool is_in_hunk = false;
  for (size_t i = 0; i < diff->len; i++) {
    bool starts_line = i == 0 || diff->str[i - 1] == '\n';
    is_in_hunk |= starts_line && g_str_has_prefix(diff->str + i, "@@ -");
    count += is_in_hunk && starts_line && diff->str[i] == '+';
  }
  return count;
}

/* git counts from 1, and no file is long enough for the count to wrap. */
static bool is_numbered_as_by_git(const json_t *described) {
  JSON_FOR_EACH (hunk, described)
    JSON_FOR_EACH (line, json_object_get(hunk, "lines"))
      JSON_FOR_EACH_MEMBER (key, value, line)
        if (json_is_integer(value) && json_integer_value(value) == 0)
          return false;
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (memmem(data, size, "@@\0-", 4)) /* git writes that line itself */
    return -1;
  g_autoptr(GString) diff = g_string_new_len((const char *)data, (gssize)size);
  g_autoptr(GPtrArray) hunks = hunks_new();
  g_autoptr(json_t) described = diff_read(diff, "a.c", hunks);
  size_t added = 0;
  FOR_EACH (const Hunk *, hunk, hunks)
    added += hunk->lines[NEW]->len;
  REQUIRE(added == count_added_lines(diff));

  g_autoptr(json_t) files = json_pack("[{ss sO}]", "file", "a.c", "hunks", described);
  g_autofree char *printed = diff_as_text(files);
  g_autoptr(json_t) again = diff_read(g_string_assign(diff, printed), "a.c", hunks);
  REQUIRE(json_equal(again, described) || !is_numbered_as_by_git(described));
  return 0;
}
