#include "formats/values.h"

#include "formats/readable.h"

#include <string.h>

enum { MOST_VALUE_BYTES = 1000 };

static char *with_remark(const char *text, const Value *value) {
  const char *remark = value ? value->remark : NULL;
  g_autofree char *whole = g_strconcat(text, remark ? " " : NULL, remark, NULL);
  return readable_clip(whole, MOST_VALUE_BYTES);
}

char *values_old(const Sighting *sighting) {
  return with_remark(sighting->old, sighting->values ? sighting->values->old : NULL);
}

char *values_new(const Sighting *sighting) {
  return with_remark(sighting->new, sighting->values ? sighting->values->new : NULL);
}

int values_mark(const char *text, const Value *value) {
  return value->mark > 0 && value->mark <= (long long)strlen(text) ? (int)value->mark : 0;
}

char *values_lines(const Sighting *sighting, const char *indent) {
  g_autofree char *old = values_old(sighting);
  g_autofree char *new = values_new(sighting);
  int old_mark = sighting->values ? values_mark(old, sighting->values->old) : 0;
  int new_mark = sighting->values ? values_mark(new, sighting->values->new) : 0;
  int column = MAX(old_mark, new_mark);
  GString *lines = g_string_new(NULL);
  g_string_printf(lines, "%sold: %*s%s\n%snew: %*s%s", indent, old_mark ? column - old_mark : 0, "",
                  old, indent, new_mark ? column - new_mark : 0, "", new);
  if (new_mark)
    g_string_append_printf(lines, "\n%s%*s^", indent, (int)strlen("new: ") + column, "");
  return g_string_free(lines, FALSE);
}
