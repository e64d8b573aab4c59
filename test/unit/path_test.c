#include "check.h"
#include "compare/path.h"

static struct tc_arena arena;

static const struct tc_path *kept(struct tc_path path) {
  const struct tc_path *copy = tc_path_keep(&arena, &path);
  CHECK(copy);
  return copy;
}

static const struct tc_path *field(const struct tc_path *parent, const char *name) {
  return kept(tc_path_field(parent, name));
}

static const struct tc_path *element(const struct tc_path *parent, int64_t index) {
  return kept(tc_path_element(parent, index));
}

static const struct tc_path *pointee(const struct tc_path *pointer, int64_t index) {
  return kept(tc_path_pointee(pointer, NULL, index));
}

static const char *printed(const struct tc_path *path) {
  static char buffer[512];
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  tc_print_path(&text, path);
  return buffer;
}

static void test_paths_are_c_expressions(const struct tc_path *p) {
  CHECK_TEXT(printed(p), "p");
  CHECK_TEXT(printed(field(element(field(p, "rows"), 3), "x")), "p.rows[3].x");
  CHECK_TEXT(printed(field(pointee(p, 0), "x")), "p->x");
  CHECK_TEXT(printed(field(pointee(p, -2), "x")), "p[-2].x");
  CHECK_TEXT(printed(pointee(field(pointee(p, 0), "x"), 0)), "*p->x");
  CHECK_TEXT(printed(field(pointee(pointee(p, 0), 0), "x")), "(*p)->x");
  CHECK_TEXT(printed(element(pointee(p, 0), 1)), "(*p)[1]");
  CHECK_TEXT(printed(field(field(pointee(p, 0), ""), "x")), "p->x");
  CHECK_TEXT(printed(kept(tc_path_byte(p, 9))), "((char *)p)[9]");
  CHECK_TEXT(printed(kept(tc_path_own_byte(field(p, "u"), 2))), "((char *)&p.u)[2]");
}

static void test_long_list_is_one_short_place(const struct tc_path *head) {
  const struct tc_type node = {.kind = TC_STRUCT};
  const struct tc_path *first = field(kept(tc_path_pointee(head, &node, 0)), "next");
  const struct tc_path *last = first;
  for (int i = 0; i < 100000; i++)
    last = field(kept(tc_path_pointee(last, &node, 0)), "next");
  CHECK(strstr(printed(last), "p->...->next->next") && strlen(printed(last)) < 200);
  CHECK(first->identity == last->identity);
}

static void test_identity_tells_fields_apart_but_not_elements(const struct tc_path *p) {
  CHECK(field(element(p, 1), "x")->identity == field(element(p, 2), "x")->identity);
  CHECK(field(p, "x")->identity != field(p, "y")->identity);
  CHECK(p->identity != pointee(p, 0)->identity);
}

int main(void) {
  const struct tc_path *root = kept(tc_path_root("p", TC_KIND_STATE));
  test_paths_are_c_expressions(root);
  test_long_list_is_one_short_place(root);
  test_identity_tells_fields_apart_but_not_elements(root);
}
