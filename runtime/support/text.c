#include "text.h"

#include "memory.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

struct tc_text tc_text_in(char *buffer, size_t capacity) {
  buffer[0] = '\0';
  return (struct tc_text){buffer, 0, capacity};
}

void tc_vprint(struct tc_text *text, const char *format, va_list arguments) {
  size_t room = text->capacity - text->length;
  int wanted = vsnprintf(text->bytes + text->length, room, format, arguments);
  if (wanted > 0)
    text->length += tc_min(wanted, room - 1);
}

void tc_print(struct tc_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tc_vprint(text, format, arguments);
  va_end(arguments);
}

static void print_byte(struct tc_text *text, char byte) {
  if (text->length + 1 < text->capacity) {
    text->bytes[text->length++] = byte;
    text->bytes[text->length] = '\0';
  }
}

/* Models name each file and variable with this, so it avoids printf where it can. */
void tc_print_quoted(struct tc_text *text, const void *bytes, size_t size) {
  static const char letters['\\' + 1] = {
      ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
  print_byte(text, '"');
  for (size_t i = 0; i < size; i++) {
    unsigned char byte = ((const unsigned char *)bytes)[i];
    bool ends_trigraph_start = byte == '?' && i > 0 && ((const char *)bytes)[i - 1] == '?';
    if (byte < sizeof letters && letters[byte])
      tc_print(text, "\\%c", letters[byte]);
    else if (byte < ' ' || byte > '~' || ends_trigraph_start)
      tc_print(text, "\\%03o", byte);
    else
      print_byte(text, (char)byte);
  }
  print_byte(text, '"');
}

/* 0 unless a well-formed sequence of several bytes starts here. */
static int utf8_length(const unsigned char *at) {
  int length = at[0] < 0xc2 || at[0] > 0xf4 ? 0 : 2 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
  for (int i = 1; i < length; i++)
    if ((at[i] & 0xc0) != 0x80)
      return 0;
  bool out_of_range = (at[0] == 0xe0 && at[1] < 0xa0) || (at[0] == 0xed && at[1] > 0x9f) ||
                      (at[0] == 0xf0 && at[1] < 0x90) || (at[0] == 0xf4 && at[1] > 0x8f);
  return out_of_range ? 0 : length;
}

void tc_print_json(struct tc_text *text, const char *string) {
  tc_print(text, "\"");
  for (const unsigned char *at = (const unsigned char *)string; *at;) {
    int length = utf8_length(at);
    if (length > 0)
      tc_print(text, "%.*s", length, (const char *)at);
    else if (*at < ' ' || *at > '~')
      tc_print(text, "\\u%04x", *at);
    else
      tc_print(text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    at += length > 0 ? length : 1;
  }
  tc_print(text, "\"");
}

int tc_text_write(const struct tc_text *text, int descriptor) {
  for (size_t done = 0; done < text->length;) {
    ssize_t written = write(descriptor, text->bytes + done, text->length - done);
    if (written < 0 && errno != EINTR)
      return errno;
    done += written > 0 ? (size_t)written : 0;
  }
  return 0;
}
