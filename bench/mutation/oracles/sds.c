// Builds, cuts, formats and splits strings. Spare capacity is private, so it is not printed.
#include "inputs.h"
#include <hiredis/sds.h>
#include <limits.h>

static Text any_text(void) {
  static const char *const pieces[] = {"a",
                                       "Bc",
                                       " ",
                                       " ",
                                       ",",
                                       "--",
                                       "\"",
                                       "'",
                                       "\"x y\"",
                                       "'it\\'s'",
                                       "\"\\x4a\\xF0\\n\\r\\t\\b\\a\\q\"",
                                       "\\",
                                       "\n\r\t\a\b",
                                       "\x01\xfe",
                                       "0123456789"};
  Text text = {0};
  for (int left = below(10) ? below(6) : below(100); left > 0; left--)
    append(&text, PICK(pieces));
  return text;
}

static void show(sds string) {
  printf("%zu ", sdslen(string));
  show_bytes(string, sdslen(string) + 1);
}

static void show_and_free(sds string) {
  show(string);
  sdsfree(string);
}

static void show_and_free_parts(sds *parts, int count) {
  show_number(parts ? count : -1);
  if (!parts)
    return;
  show_and_free(sdsjoinsds(parts, count, "|", 1));
  show_and_free(sdsjoin(parts, count, ", "));
  sdsfreesplitres(parts, count);
}

static sds edit(sds string) {
  static const long long numbers[] = {0, 7, -1, 10, -305, INT_MAX, LLONG_MAX, -LLONG_MAX};
  Text text = any_text();
  long long number = PICK(numbers);
  switch (below(15)) {
  case 0:
    return sdscat(string, text.bytes);
  case 1:
    return sdscpy(string, text.bytes);
  case 2:
    return sdsgrowzero(string, below(10) ? below(300) : 70000);
  case 3:
    return sdscatprintf(string, "%s=%lld", text.bytes, number);
  case 4:
    return sdscatfmt(string, "%s:%i %I %u %U%%%q", text.bytes, (int)number, number,
                     (unsigned)number, (unsigned long long)number);
  case 5:
    return sdstrim(string, " a,");
  case 6: {
    int start = below(24) - 12;
    sdsrange(string, start, below(24) - 12);
    return string;
  }
  case 7:
    (below(2) ? sdstolower : sdstoupper)(string);
    return string;
  case 8:
    return sdscatrepr(string, text.bytes, text.size);
  case 9:
    return sdsmapchars(string, "a, ", "XYZ", below(4));
  case 10:
    return sdsRemoveFreeSpace(string);
  case 11:
    append(&text, "."); // sdsIncrLen may assert that the length changes
    string = sdsMakeRoomFor(string, text.size);
    memcpy(string + sdslen(string), text.bytes, text.size);
    sdsIncrLen(string, (int)text.size);
    return string;
  case 12:
    (below(2) ? sdsclear : sdsupdatelen)(string);
    return string;
  default: {
    sds other = below(2) ? sdsfromlonglong(number) : sdsdup(string);
    int order = sdscmp(string, other);
    show_number((order > 0) - (order < 0));
    string = below(2) ? sdscatsds(string, other) : sdscatfmt(string, "%S", other);
    sdsfree(other);
    return string;
  }
  }
}

int main(void) {
  static const char *const separators[] = {",", " ", "--", ""};
  sdsfree(NULL);
  show_and_free(sdsnew(NULL));
  for (int round = 0; round < 500; round++) {
    Text text = any_text();
    int count = 0;
    sds *parts = sdssplitargs(text.bytes, &count);
    show_and_free_parts(parts, count);
    const char *separator = PICK(separators);
    parts = sdssplitlen(text.bytes, (int)text.size, separator, (int)strlen(separator), &count);
    show_and_free_parts(parts, count);
    show_and_free(sdsnewlen(NULL, below(300)));
    sds string = below(5) ? sdsnew(text.bytes) : sdsempty();
    for (int step = 0; step < 5; step++) {
      string = edit(string);
      show(string);
    }
    sdsfree(string);
  }
}
