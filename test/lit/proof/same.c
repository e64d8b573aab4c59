// Each function is the same in both revisions, and must be proved so.
// RUN: %prove %s %t | FileCheck %s
// CHECK: {{^}}0 not proved
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct box {
  int width, height;
  struct box *next;
  char name[8];
};
int total, calls;
int outside(int);
volatile int port;

int bound(int x) {
  return V(x >= 100, x > 99);
}
unsigned remainder_by_mask(unsigned x) {
  return V(x % 8, x & 7);
}
unsigned lowest_bit(unsigned x) {
  return V(x & -x, x ^ (x & (x - 1)));
}
int doubled(int x) {
  return V(x * 2, x + x);
}
int fewer_overflows(int a, int b) {
  return V(a + b - b, a);
}
uint32_t swapped(uint32_t x) {
  return V(x >> 24 | (x >> 8 & 0xff00) | (x << 8 & 0xff0000) | x << 24, __builtin_bswap32(x));
}
int word(const uint8_t *bytes) {
  return V(bytes[0] * 256 + bytes[1], bytes[1] | bytes[0] << 8);
}
int first(const char *text) {
  return V(*text, text[0]);
}
int is_digit(int c) {
  return V(c >= '0' && c <= '9', (unsigned)c - '0' < 10);
}
int mirrored(double a, double b) {
  return V(a<b, b> a);
}
void independent(struct box *box, int size) {
  V((box->width = size, box->height = 0), (box->height = 0, box->width = size));
}
void independent_variables(int x) {
  V((total += x, calls++), (calls++, total += x));
}
void reports(int x) {
  port = V(x | 0, x);
  assert(V(x > 0, 0 < x));
}

#ifdef OLD
const char *chain(int kind) {
  if (kind == 1)
    return "one";
  if (kind == 2 || kind == 7)
    return "more";
  return outside(kind) ? "odd" : NULL;
}

int clean_up(int size) {
  char *block = malloc(size);
  if (!block)
    return -1;
  if (outside(block[0])) {
    free(block);
    return -2;
  }
  free(block);
  return 0;
}

int area_of_all(const struct box *box) {
  int sum = 0;
  for (; box; box = box->next)
    sum += box->width > 0 ? box->width : 0;
  return sum;
}

int out_parameter(int x) {
  return x < 0 ? -1 : outside(x / 3);
}

unsigned restated(const unsigned *items, int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; i++)
    sum += items[i];
  return sum;
}

size_t rotated(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

int nested(int rows, int columns) {
  int hits = 0;
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++)
      if (outside(x) && outside(y))
        hits++;
  return hits;
}

int clamp(int x) {
  return x < 0 ? 0 : x;
}
int reuses(int x) {
  return outside(x < 0 ? 0 : x);
}

static int scale(int x, int unused) {
  return x / 2;
}
int other_parameters(int x) {
  return scale(x, 0);
}

static int is_small(unsigned x) {
  return x < 4;
}
int same_for_this_caller(unsigned x) {
  return is_small(x & 6);
}

int table(unsigned day) {
  return day > 2 ? 0 : day == 1 ? 28 : 31;
}

int depth(const struct box *box) {
  return box ? depth(box->next) + 1 : 0;
}

int local_buffer(int x) {
  char text[100];
  memset(text, x, sizeof text);
  return strlen(text) > 3 && x;
}
#else
const char *chain(int kind) {
  switch (kind) {
  case 7:
  case 2:
    return "more";
  case 1:
    return "one";
  default:
    return outside(kind) ? "odd" : NULL;
  }
}

int clean_up(int size) {
  int status = -1;
  char *block = malloc(size);
  if (block == NULL)
    goto end;
  status = -2;
  if (outside(*block))
    goto release;
  status = 0;
release:
  free(block);
end:
  return status;
}

static int width_of(const struct box *box) {
  if (box->width <= 0)
    return 0;
  return box->width;
}
int area_of_all(const struct box *first) {
  int area = 0;
  for (const struct box *at = first; at != NULL; at = at->next)
    area += width_of(at);
  return area;
}

static int third(int x, int *result) {
  if (x < 0)
    return 0;
  *result = x / 3;
  return 1;
}
int out_parameter(int x) {
  int part;
  return third(x, &part) ? outside(part) : -1;
}

unsigned restated(const unsigned *items, int count) {
  int at = 0;
  unsigned sum = 0;
  while (1) {
    if (at >= count)
      break;
    sum = *(items + at) + sum;
    ++at;
  }
  return sum;
}

size_t rotated(const char *text) {
  size_t length = 0;
  if (*text)
    do
      length++;
    while (text[length]);
  return length;
}

int nested(int rows, int columns) {
  int hits = 0;
  for (int y = 0; rows > y; y++) {
    for (int x = 0; x < columns; x++) {
      if (!outside(x))
        continue;
      hits += outside(y) != 0;
    }
  }
  return hits;
}

int clamp(int x) {
  return x < 0 ? 0 : x;
}
int reuses(int x) {
  return outside(clamp(x));
}

static int scale(int x) {
  return x / 2;
}
int other_parameters(int x) {
  return scale(x);
}

static int is_small(unsigned x) {
  return x < 3;
}
int same_for_this_caller(unsigned x) {
  return is_small(x & 6);
}

int table(unsigned day) {
  static const char days[] = {31, 28, 31};
  return day < sizeof days ? days[day] : 0;
}

int depth(const struct box *box) {
  if (!box)
    return 0;
  return 1 + depth(box->next);
}

int local_buffer(int x) {
  char filled[100];
  memset(filled, x, sizeof filled);
  return !(strlen(filled) < 4 || !x);
}
#endif
