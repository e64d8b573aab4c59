/* Scripts for strings, numbers and the allocator. */
#include <inttypes.h>
#include <malloc.h>
#include <wchar.h>

static const char *const number_parts[] = {
    "0",   "1",   "7",     "12",  "-",     "+",          " ",
    "\n",  "x",   "0x",    "0b",  "f",     ".",          "e",
    "p",   ",",   "]",     "%",   "inf",   "nan",        "(nil)",
    "e99", "e-9", "65536", "256", "99999", "2147483648", "9223372036854775808",
    NULL};

static void convert(struct script *script) {
  char text[100], *end = NULL;
  wchar_t wide[100], *wide_end = wide;
  make_phrase(script, text, 4, number_parts);
  int base = ONE_OF(int, 0, 10, 16, 2, 8, 36, 1, 37, -1);
  double real = 0;
  switch (pick(script, 7)) {
  case 0:
    NOTE(strtol(text, &end, base));
    break;
  case 1:
    NOTE(strtoull(text, &end, base));
    break;
  case 2:
    NOTE(strtoimax(text, &end, base));
    break;
  case 3:
    NOTE((real = strtod(text, &end), hash(&real, sizeof real)));
    break;
  case 4:
    NOTE((real = atof(text), hash(&real, sizeof real)));
    break;
  case 5:
    NOTE(mbstowcs(wide, text, 100));
    NOTE(wcstol(wide, &wide_end, base));
    NOTE(wide_end - wide);
    break;
  default:
    NOTE(atoi(text));
  }
  NOTE(end ? end - text : -1);
}

static void scan(struct script *script) {
  static const char *const pieces[] = {
      "%d",  "%i",  "%2u", "%hhd", "%hx",   "%lo",    "%lld",  "%zu",   "%f", "%3lf", "%Lf",
      "%la", "%s",  "%2s", "%c",   "%3c",   "%[0-9]", "%[^,]", "%[]x]", "%n", "%hhn", "%p",
      "%*d", "%*s", "%*c", "%%",   "%*[ ]", " ",      ",",     "x",     "0",  NULL};
  char text[140], format[40];
  _Alignas(16) char to[4][144];
  make_phrase(script, text, 6, number_parts);
  make_phrase(script, format, 4, pieces);
  memset(to, '?', sizeof to);
  errno = 0;
  int assigned = sscanf(text, format, to[0], to[1], to[2], to[3]);
  if (strchr(format, '%') != strrchr(format, '%'))
    errno = 0; /* a number that is out of range is undefined, and a later conversion may hide it */
  note(script, format, assigned);
  NOTE(hash(to, sizeof to));
}

static void print(struct script *script) {
  char to[700], *made = NULL;
  const char *format = ONE_OF(const char *, "%*d%s", "%-*x|%.2s", "%.*d%5s", "%0*hhd%.0s", "%*c%%",
                              "%3$s%2$*1$d", "%*o%s%m");
  int width = ONE_OF(int, 0, 3, -6, 511, 512, 600), number = ONE_OF(int, 0, -1, 300, INT_MIN);
  size_t room = ONE_OF(size_t, 0, 1, 2, 5, 512, 513, sizeof to);
  memset(to, '?', sizeof to);
  switch (pick(script, 5)) {
  case 0:
    NOTE(snprintf(to, room, format, width, number, "text"));
    break;
  case 1:
    NOTE(sprintf(to, format, width, number, "text"));
    break;
  case 2:
    NOTE(asprintf(&made, format, width, number, "text"));
    NOTE(hash(made, (long)strlen(made)));
    free(made);
    break;
  case 3: /* undefined, but a common way to append, which works only with sprintf */
    NOTE(snprintf(strcpy(to, "start"), room, "%s%d", to, number));
    break;
  default:
    NOTE(sprintf(strcpy(to, "start"), "%s%d", to, number));
  }
  NOTE(hash(to, sizeof to));
}

static void copy(struct script *script) {
  static const char *const parts[] = {"a", "bc", ",", ",,", " ", "/", "\xff", NULL};
  char to[40], from[20], *rest = to, *found = NULL;
  memset(to, '?', sizeof to);
  memset(from, '!', sizeof from);
  make_phrase(script, to, 5, parts);
  make_phrase(script, from, 5, parts);
  size_t size = pick(script, 12);
  switch (pick(script, 10)) {
  case 0:
    NOTE(stpncpy(to, from, size) - to);
    break;
  case 1:
    NOTE(strncat(to, from, size) - to);
    break;
  case 2:
    NOTE((found = memccpy(to, from, ',', size)) ? found - to : -1);
    break;
  case 3:
    NOTE((char *)memmove(to + pick(script, 4), to + 2, size) - to);
    break;
  case 4:
    NOTE(strxfrm(to, from, size));
    break;
  case 5:
    for (char *first = to; (found = strtok(first, ", ")); first = NULL)
      NOTE(found - to);
    break;
  case 6:
    for (char *first = to; (found = strtok_r(first, from, &rest)); first = NULL)
      NOTE((found - to) * 100 + (rest - to));
    break;
  case 7:
    while ((found = strsep(&rest, from)))
      NOTE(found - to);
    break;
  case 8:
    NOTE((found = strndup(from, size)) != NULL);
    NOTE(hash(found, (long)strlen(found)));
    free(found);
    break;
  default:
    NOTE(strerror_r(ONE_OF(int, ENOENT, -4, 9999), to, size + 1) == to);
  }
  NOTE(hash(to, sizeof to));
}

static void strings(struct script *script) {
  for (int step = 0; step < 10; step++) {
    convert(script);
    scan(script);
    print(script);
    copy(script);
  }
}

static void allocator(struct script *script) {
  struct {
    unsigned char *bytes;
    size_t size;
  } blocks[3] = {0};
  for (int step = 0; step < 20; step++) {
    __typeof__(*blocks) *block = &blocks[pick(script, 3)];
    size_t size = ONE_OF(size_t, 0, 1, 24, 25, 100, 1032, 1033, 5000, SIZE_MAX, SIZE_MAX / 2 + 1);
    size_t alignment = ONE_OF(size_t, 8, 16, 64, 4096);
    size_t kept = 0;
    void *made = NULL;
    unsigned choice = pick(script, 7);
    if (choice > 1) {
      NOTE((free(block->bytes), 0));
      block->bytes = NULL;
      block->size = 0;
    }
    switch (choice) {
    case 0:
    case 1:
      NOTE(!(made = choice ? realloc(block->bytes, size) : reallocarray(block->bytes, size, 1)));
      if (!made && size > 0)
        continue;
      kept = size < block->size ? size : block->size;
      break;
    case 2:
      NOTE(!(made = malloc(size)));
      break;
    case 3:
      NOTE(!(made = calloc(size, 2)));
      kept = made ? size *= 2 : 0;
      break;
    case 4:
      NOTE(!(made = memalign(alignment, size)));
      break;
    case 5:
      NOTE(!(made = aligned_alloc(alignment, size)));
      break;
    default:
      NOTE(posix_memalign(&made, pick(script, 4) ? alignment : ONE_OF(size_t, 0, 4, 24), size));
    }
    NOTE((uintptr_t)made % (choice > 3 ? alignment : 16));
    NOTE(hash(made, (long)kept));
    NOTE(!made || malloc_usable_size(made) >= size);
    block->bytes = made;
    block->size = made ? size : 0;
    for (size_t i = 0; i < block->size; i++)
      block->bytes[i] = (unsigned char)(i + step);
  }
  for (int i = 0; i < 3; i++)
    free(blocks[i].bytes);
}
