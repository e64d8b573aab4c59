/* A harness for bench/throughput. `reprint` parses a document and prints it; pair.c calls it too.
 */
#include <stdint.h>
#include <stdlib.h>
#include <yaml.h>

/* Prints a letter for each event, and stops at the first error. */
char *reprint(const uint8_t *data, size_t size) {
  enum { MOST_EVENTS = 255 };
  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser))
    return NULL;
  yaml_parser_set_input_string(&parser, data, size);
  char *text = calloc(MOST_EVENTS + 1, 1);
  yaml_event_t event;
  for (size_t i = 0; text && i < MOST_EVENTS && yaml_parser_parse(&parser, &event); i++) {
    const yaml_event_type_t type = event.type;
    text[i] = (char)('a' + type);
    yaml_event_delete(&event);
    if (type == YAML_STREAM_END_EVENT)
      break;
  }
  yaml_parser_delete(&parser);
  return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  free(reprint(data, size));
  return 0;
}
