#include "syntax/commands.h"

#include "runtime/worker/search/seed_file.h"
#include "support/strings.h"

#include <string.h>

typedef struct {
  const char *at;
  GPtrArray *found;
  GString *parts;  /* of the command that is being read */
  char *name;      /* its first word, or NULL */
  GString *echoed; /* its other words, as echo would print them */
} Reader;

static bool is_keyword(const char *word) {
  return g_strv_contains(
      WORDS("if", "then", "else", "elif", "while", "until", "do", "!", "{", "time", "exec", "env"),
      word);
}

static bool is_of_system(const char *name) {
  return g_strv_contains(WORDS("echo", "printf", "cat", "cmp", "diff", "rm", "cp", "mv", "ln", "ls",
                               "mkdir", "rmdir", "touch", "chmod", "test", "[", "[[", "for", "case",
                               "set", "unset", "trap", "export", "local", "cd", "exit", "return",
                               "read", "grep", "wc", "head", "tail", "tr", "sleep", "true", "false",
                               "make", "git"),
                         name);
}

static void add_part(GString *parts, enum tc_command_part kind, const char *text) {
  g_string_append_c(parts, (char)kind);
  g_string_append_len(parts, text, (gssize)strlen(text) + 1);
}

static const char *take_quoted(const char *at, GString *word, bool *is_expanded) {
  const char quote = *at++;
  for (; *at && *at != quote; at++) {
    *is_expanded |= quote != '\'' && (quote == '`' || *at == '$' || *at == '`');
    at += quote == '"' && *at == '\\' && at[1] && strchr("\"\\$`", at[1]);
    g_string_append_c(word, *at);
  }
  return at + (*at != '\0');
}

static GString *take_word(Reader *reader, bool *is_expanded) {
  GString *word = g_string_new(NULL);
  const char *at = reader->at + strspn(reader->at, " \t");
  while (!strchr(" \t\n;|&<>()", *at)) {
    if (strchr("'\"`", *at)) {
      at = take_quoted(at, word, is_expanded);
      continue;
    }
    *is_expanded |= *at == '$' || *at == '*';
    at += *at == '\\' && at[1];
    if (*at++ != '\n')
      g_string_append_c(word, at[-1]);
  }
  reader->at = at;
  return word;
}

static void end_command(Reader *reader, bool is_piped) {
  const bool is_echo = g_strcmp0(reader->name, "echo") == 0;
  if (reader->name && !is_of_system(reader->name) && reader->parts->len > 0)
    g_ptr_array_add(reader->found, g_bytes_new(reader->parts->str, reader->parts->len));
  g_string_truncate(reader->parts, 0);
  if (is_piped)
    add_part(reader->parts, is_echo ? TC_COMMAND_STDIN : TC_COMMAND_STDIN_FILE,
             is_echo ? g_string_append_c(reader->echoed, '\n')->str : "");
  g_string_truncate(reader->echoed, 0);
  g_clear_pointer(&reader->name, g_free);
}

/* Takes the body as the command's stdin. The rest of the line after `<<EOF` is skipped. */
static void take_here_document(Reader *reader, const char *end_mark) {
  g_autofree char *last_line = g_strconcat("\n", end_mark, "\n", NULL);
  const char *start = strchr(reader->at, '\n');
  const char *end = start ? strstr(start, last_line) : NULL;
  if (!end)
    return;
  g_autofree char *body = g_strndup(start + 1, end - start);
  add_part(reader->parts, TC_COMMAND_STDIN, body);
  reader->at = end + strlen(last_line) - 1;
}

static void take_redirection(Reader *reader) {
  const size_t length = strspn(reader->at, "<>&-");
  const bool is_input = *reader->at == '<';
  const bool is_document = g_str_has_prefix(reader->at, "<<");
  bool is_expanded = false;
  reader->at += length;
  g_autoptr(GString) word = take_word(reader, &is_expanded);
  if (is_document)
    take_here_document(reader, word->str);
  else if (is_input)
    add_part(reader->parts, TC_COMMAND_STDIN_FILE, word->str);
}

static void take_argument(Reader *reader) {
  bool is_expanded = false;
  g_autoptr(GString) word = take_word(reader, &is_expanded);
  if (*reader->at == '>' && word->len == 1 && g_ascii_isdigit(*word->str))
    return;
  if (!reader->name) {
    if (word->len > 0 && !is_keyword(word->str) && !strchr(word->str, '='))
      reader->name = g_strdup(word->str);
    return;
  }
  g_string_append_printf(reader->echoed, "%s%s", reader->echoed->len ? " " : "", word->str);
  if (!is_expanded || strchr(word->str, ' '))
    add_part(reader->parts, TC_COMMAND_WORD, word->str);
  else if (*word->str != '-')
    add_part(reader->parts, TC_COMMAND_FILE, word->str);
}

void commands_of_script(const char *text, GPtrArray *found) {
  g_autoptr(GString) parts = g_string_new(NULL);
  g_autoptr(GString) echoed = g_string_new(NULL);
  Reader reader = {text, found, parts, NULL, echoed};
  while (*(reader.at += strspn(reader.at, " \t"))) {
    if (*reader.at == '#') {
      reader.at += strcspn(reader.at, "\n");
    } else if (g_str_has_prefix(reader.at, "\\\n")) {
      reader.at += 2;
    } else if (strchr("<>", *reader.at)) {
      take_redirection(&reader);
    } else if (strchr("\n;|&()", *reader.at)) {
      const bool is_pipe = *reader.at == '|' && reader.at[1] != '|';
      reader.at += is_pipe ? 1 + strspn(reader.at + 1, " \t\n") : 1 + (*reader.at == '|');
      end_command(&reader, is_pipe);
    } else {
      take_argument(&reader);
    }
  }
  end_command(&reader, false);
}
