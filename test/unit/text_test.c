#include "check.h"
#include "support/text.h"

#include <errno.h>

static char buffer[128];

static const char *in_c(const char *bytes, size_t size) {
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  tc_print_quoted(&text, bytes, size);
  return buffer;
}

static const char *in_json(const char *string) {
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  tc_print_json(&text, string);
  return buffer;
}

static void test_c_literals(void) {
  CHECK_TEXT(in_c("", 0), "\"\"");
  CHECK_TEXT(in_c("\"\\\n\r\t%s", 7), "\"\\\"\\\\\\n\\r\\t%s\"");
  CHECK_TEXT(in_c("\0001\177\377", 4), "\"\\0001\\177\\377\"");
  CHECK_TEXT(in_c("?\?/", 3), "\"?\\077/\"");
}

static void test_json_strings(void) {
  CHECK_TEXT(in_json("\"\\/%n"), "\"\\\"\\\\/%n\"");
  CHECK_TEXT(in_json("\n\033"), "\"\\u000a\\u001b\"");
  CHECK_TEXT(in_json("é€😀"), "\"é€😀\"");
}

static void test_json_reads_other_bytes_as_latin_1(void) {
  CHECK_TEXT(in_json("caf\xe9"), "\"caf\\u00e9\"");
  CHECK_TEXT(in_json("\xe2\x82"), "\"\\u00e2\\u0082\"");                       /* cut short */
  CHECK_TEXT(in_json("\xc0\x80"), "\"\\u00c0\\u0080\"");                       /* overlong */
  CHECK_TEXT(in_json("\xed\xa0\x80"), "\"\\u00ed\\u00a0\\u0080\"");            /* a surrogate */
  CHECK_TEXT(in_json("\xf4\x90\x80\x80"), "\"\\u00f4\\u0090\\u0080\\u0080\""); /* too large */
}

static void test_excess_is_cut_off(void) {
  memset(buffer, 'x', sizeof buffer);
  struct tc_text text = tc_text_in(buffer, 5);
  tc_print(&text, "%d", 123);
  tc_print(&text, "%d", 456);
  tc_print(&text, "%d", 789);
  CHECK_TEXT(buffer, "1234");
  CHECK(text.length == 4 && buffer[5] == 'x');
  CHECK(tc_text_write(&text, -1) == EBADF);
}

int main(void) {
  test_c_literals();
  test_json_strings();
  test_json_reads_other_bytes_as_latin_1();
  test_excess_is_cut_off();
}
