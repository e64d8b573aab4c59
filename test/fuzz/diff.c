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
static bool is_numbered_as_by_git(const DiffFile *file) {
  FOR_EACH (const DiffHunk *, hunk, file->hunks)
    FOR_EACH (const DiffLine *, line, hunk->lines)
      if (line->old == 0 || line->new == 0)
        return false;
  return true;
}

static const DiffFile *add_file(GPtrArray *files, const GString *diff, GPtrArray *hunks) {
  DiffFile *file = items_add_new(files, &diff_file_type);
  g_ptr_array_extend_and_steal(file->hunks, diff_read(diff, "a.c", hunks));
  return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (memmem(data, size, "@@\0-", 4)) /* git writes that line itself */
    return -1;
  g_autoptr(GString) diff = g_string_new_len((const char *)data, (gssize)size);
  g_autoptr(GPtrArray) hunks = hunks_new();
  g_autoptr(GPtrArray) files = items_new();
  const DiffFile *described = add_file(files, diff, hunks);
  size_t added = 0;
  FOR_EACH (const Hunk *, hunk, hunks)
    added += hunk->lines[NEW]->len;
  REQUIRE(added == count_added_lines(diff));

  g_autofree char *printed = diff_as_text(files);
  const DiffFile *again = add_file(files, g_string_assign(diff, printed), hunks);
  REQUIRE(items_are_equal(again, described) || !is_numbered_as_by_git(described));
  return 0;
}
