// Parses requests, responses and URLs, whole and in pieces, and prints every callback.
#include "inputs.h"
#include <http_parser.h>

static const char *const urls[] = {"/",
                                   "*",
                                   "/a/b.html?x=1&y#top",
                                   "/?q?#a#b",
                                   "example.org:443",
                                   "http://example.org",
                                   "http://user:pw@example.org:8080/p?q#f",
                                   "http://[::1]:80/",
                                   "http://[fe80::1%25eth0]/",
                                   "ftp://example.org:65536/",
                                   "http://example.org?q"};
static const char *const headers[] = {"Host: example.org",
                                      "Connection: close",
                                      "Connection: keep-alive",
                                      "Connection: Upgrade, x",
                                      "Proxy-Connection: keep-alive , close",
                                      "Upgrade: websocket",
                                      "Empty:",
                                      "Folded: a\r\n b",
                                      "Content-Length: 5",
                                      "Content-Length:  12 ",
                                      "Content-Length: 0",
                                      "Content-Length: 18446744073709551616",
                                      "Transfer-Encoding: chunked",
                                      "Transfer-Encoding: gzip, chunked",
                                      "Transfer-Encoding: gzip"};
static const char *const bodies[] = {"",
                                     "hello",
                                     "hello, world",
                                     "5\r\nhello\r\n0\r\n\r\n",
                                     "A;x=y\r\n0123456789\r\n0\r\nTrailer: 1\r\n\r\n",
                                     "10\r\n0123456789abcdef\r\n0\r\n\r\n"};
static const char *const versions[] = {"HTTP/1.1", "HTTP/1.1", "HTTP/1.0", "HTTP/0.9", "HTTP/2.0"};

#define NOTICE(name)                                                                               \
  static int name(http_parser *parser) {                                                           \
    printf(#name " %d\n", http_should_keep_alive(parser));                                         \
    return 0;                                                                                      \
  }
#define DATA(name)                                                                                 \
  static int name(http_parser *parser, const char *bytes, size_t size) {                           \
    printf(#name " %d ", http_body_is_final(parser));                                              \
    show_bytes(bytes, size);                                                                       \
    return 0;                                                                                      \
  }
NOTICE(on_begin)
NOTICE(on_complete)
NOTICE(on_chunk)
NOTICE(on_chunk_complete)
DATA(on_url)
DATA(on_status)
DATA(on_field)
DATA(on_value)
DATA(on_body)

static int on_headers(http_parser *parser) {
  printf("%s %u %d.%d %u %llu\n", http_method_str(parser->method), parser->status_code,
         parser->http_major, parser->http_minor, parser->upgrade,
         (unsigned long long)parser->content_length);
  return below(10) ? 0 : below(4);
}

static void append_message(Text *text, int is_request) {
  static const char *const statuses[] = {" 200 OK", " 100 Continue",     " 101 Switching",
                                         " 204",    " 304 Not Modified", " 999 ",
                                         " 1000 X"};
  const char *newline = below(8) ? "\r\n" : "\n";
  if (is_request) {
    append(text, http_method_str(below(HTTP_SOURCE + 1)));
    append(text, " ");
    append(text, PICK(urls));
    append(text, " ");
  }
  append(text, PICK(versions));
  append(text, is_request ? "" : PICK(statuses));
  append(text, newline);
  for (int left = below(4); left > 0; left--) {
    append(text, PICK(headers));
    append(text, newline);
  }
  append(text, newline);
  append(text, PICK(bodies));
}

static void try_stream(void) {
  static const http_parser_settings settings = {on_begin, on_url,           on_status, on_field,
                                                on_value, on_headers,       on_body,   on_complete,
                                                on_chunk, on_chunk_complete};
  Text text = {0};
  int is_request = below(2);
  for (int left = 1 + below(2); left > 0; left--)
    append_message(&text, is_request);
  if (below(3) == 0)
    damage(&text);
  http_parser parser = {0};
  enum http_parser_type type = is_request ? HTTP_REQUEST : HTTP_RESPONSE;
  http_parser_init(&parser, below(4) ? type : HTTP_BOTH);
  http_parser_set_max_header_size(below(10) ? HTTP_MAX_HEADER_SIZE : below(80));
  size_t piece = below(2) ? text.size : (size_t)below(20) + 1;
  for (size_t done = 0; done < text.size && !parser.http_errno; done += piece) {
    size_t size = piece < text.size - done ? piece : text.size - done;
    http_parser_pause(&parser, below(100) == 0);
    printf("%zu\n", http_parser_execute(&parser, &settings, text.bytes + done, size));
  }
  printf("%zu\n", http_parser_execute(&parser, &settings, NULL, 0));
  show_string(http_errno_name(parser.http_errno));
}

static void try_url(void) {
  Text text = {0};
  append(&text, PICK(urls));
  if (below(2))
    damage(&text);
  struct http_parser_url url;
  http_parser_url_init(&url);
  int error = http_parser_parse_url(text.bytes, text.size, below(4) == 0, &url);
  show_number(error);
  if (!error)
    show_bytes(&url, sizeof url);
}

int main(void) {
  printf("%lu\n", http_parser_version());
  show_string(http_status_str(HTTP_STATUS_NOT_FOUND));
  show_string(http_errno_description(HPE_INVALID_URL));
  for (int round = 0; round < 3000; round++) {
    try_stream();
    try_url();
  }
}
