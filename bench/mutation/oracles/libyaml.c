// Scans, parses and emits generated YAML.
#include "inputs.h"

#include <yaml.h>

static void write_stream(Text *text) {
  static const char *const pieces[] = {
      "a: 1\n",
      "b:\n  - x\n  - y\n",
      "- item\n",
      "? key\n: value\n",
      "c: [1, {d: e}, f: g]\n",
      "h: 'it''s'\n",
      "i: \"\\t\\x41\\u00e9\\\n  j\"\n",
      "k: |\n  one\n\n  two\n",
      "l: >-\n  one\n   two\n  three\n\n",
      "m: |2+\n    deep\n\n",
      "n: &anchor !!str o\n",
      "p: *anchor\n",
      "--- ",
      "---\n",
      "...\n",
      "%YAML 1.1\n---\n",
      "%TAG !e! tag:e,2000:\n---\n",
      "q: !e!r%41 s\n",
      "t: !<u> \"\"\n",
      "# note\n",
      "v: one two\r\n  three\n",
      "w:\n",
      "{}\n",
      "[]\n",
      "x: \xc3\xa9\n",
      "  ",
      "y: a long line of words that the emitter may have to fold somewhere near its end, or not\n"};
  for (int count = 1 + below(below(20) ? 5 : 90); count > 0; count--)
    append(text, PICK(pieces));
  if (below(4) == 0)
    damage(text);
}

static void open_parser(yaml_parser_t *parser, const Text *text) {
  yaml_parser_initialize(parser);
  yaml_parser_set_input_string(parser, (const unsigned char *)text->bytes, text->size);
}

static void close_parser(yaml_parser_t *parser) {
  printf("%d %zu\n", parser->error, parser->problem_mark.index);
  show_string(parser->problem);
  yaml_parser_delete(parser);
}

static void scan(const Text *text) {
  yaml_parser_t parser;
  yaml_token_t token;
  open_parser(&parser, text);
  while (yaml_parser_scan(&parser, &token) && token.type != YAML_NO_TOKEN) {
    printf("%d %zu:%zu %zu\n", token.type, token.start_mark.line, token.start_mark.column,
           token.end_mark.index);
    if (token.type == YAML_SCALAR_TOKEN)
      show_bytes(token.data.scalar.value, token.data.scalar.length);
    yaml_token_delete(&token);
  }
  close_parser(&parser);
}

static void parse_and_emit(const Text *text) {
  static unsigned char output[1 << 16];
  size_t size = 0;
  yaml_parser_t parser;
  yaml_emitter_t emitter;
  yaml_event_t event;
  open_parser(&parser, text);
  yaml_emitter_initialize(&emitter);
  yaml_emitter_set_output_string(&emitter, output, sizeof output, &size);
  yaml_emitter_set_canonical(&emitter, below(6) == 0);
  yaml_emitter_set_unicode(&emitter, below(2));
  yaml_emitter_set_indent(&emitter, below(6));
  yaml_emitter_set_width(&emitter, below(2) ? 20 : 80);
  while (yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT) {
    printf("%d %zu %zu\n", event.type, event.start_mark.index, event.end_mark.index);
    if (!yaml_emitter_emit(&emitter, &event))
      break;
  }
  show_bytes(output, size);
  show_string(emitter.problem);
  yaml_emitter_delete(&emitter);
  close_parser(&parser);
}

int main(void) {
  for (int round = 0; round < 1200; round++) {
    Text text = {0};
    write_stream(&text);
    scan(&text);
    parse_and_emit(&text);
  }
}
