// Parses generated Markdown, whole and in pieces, and renders it.
#include "inputs.h"

#include <cmark.h>
#include <stdlib.h>

static void write_document(Text *text) {
  static const char *const pieces[] = {"word",
                                       " ",
                                       "\n",
                                       "\n\n",
                                       "\r\n",
                                       "\t",
                                       "    ",
                                       "  \n",
                                       "# ",
                                       "### ",
                                       " #",
                                       "===\n",
                                       "---\n",
                                       "> ",
                                       "- ",
                                       "* ",
                                       "1. ",
                                       "23) ",
                                       "```c\n",
                                       "```\n",
                                       "~~~\n",
                                       "*",
                                       "**",
                                       "_",
                                       "__",
                                       "`",
                                       "`` x ``",
                                       "[a]",
                                       "[a]: /url 'title'\n",
                                       "[b](/u \"t\")",
                                       "![c](<d e>)",
                                       "[f][a]",
                                       "[",
                                       "](",
                                       ")",
                                       "<div>",
                                       "</div>\n",
                                       "<!-- g -->",
                                       "<h i='j'>",
                                       "<k:l>",
                                       "<m@n.o>",
                                       "&amp;",
                                       "&#35;",
                                       "\\*",
                                       "\\\n",
                                       "\"p\"",
                                       "it's",
                                       "--",
                                       "...",
                                       "\xc3\xa9"};
  for (int count = 1 + below(below(20) ? 14 : 400); count > 0; count--)
    append(text, PICK(pieces));
  if (below(8) == 0)
    damage(text);
}

static void show_and_free(char *text) {
  show_string(text);
  free(text);
}

int main(void) {
  static const int choices[] = {0,
                                CMARK_OPT_SOURCEPOS,
                                CMARK_OPT_HARDBREAKS,
                                CMARK_OPT_NOBREAKS,
                                CMARK_OPT_UNSAFE,
                                CMARK_OPT_SMART,
                                CMARK_OPT_VALIDATE_UTF8};
  for (int round = 0; round < 3000; round++) {
    Text text = {0};
    write_document(&text);
    const int options = PICK(choices);
    const size_t first = (size_t)below((int)text.size + 1);
    cmark_parser *parser = cmark_parser_new(options);
    cmark_parser_feed(parser, text.bytes, first);
    cmark_parser_feed(parser, text.bytes + first, text.size - first);
    cmark_node *document = cmark_parser_finish(parser);
    show_and_free(cmark_render_html(document, options));
    show_and_free(cmark_render_xml(document, options));
    cmark_node_free(document);
    cmark_parser_free(parser);
  }
}
