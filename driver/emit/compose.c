#include "emit/compose.h"

#include "emit/c_text.h"
#include "emit/circumstances.h"
#include "emit/launch.h"
#include "formats/wording.h"
#include "model/invocation.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/pieces.h"

#include <string.h>

const char recording_file[] = "recorded-by-twincall";

static const char entry_point[] = "LLVMFuzzerTestOneInput";

static const char expect_macro[] = "#undef EXPECT\n"
                                   "#define EXPECT(condition) \\\n"
                                   "  ((condition) ? (void)0 \\\n"
                                   "               : (fprintf(stderr, \"%s:%d: failed: %s\\n\", "
                                   "__FILE__, __LINE__, #condition), _Exit(1)))\n";

/* A header is included if the test has a word that matches one of its patterns. */
static const struct {
  const char *name;
  const char *const *patterns;
} system_headers[] = {
    {"errno.h", WORDS("errno")},
    {"fcntl.h", WORDS("open", "O_*", "splice")},
    {"malloc.h", WORDS("malloc_usable_size")},
    {"math.h", WORDS("NAN", "INFINITY", "isnan", "signbit", "fabs")},
    {"pthread.h", WORDS("pthread_create")},
    {"setjmp.h", WORDS("setjmp", "jmp_buf")},
    {"stdarg.h", WORDS("va_list")},
    {"stdbool.h", WORDS("bool", "true", "false")},
    {"stdint.h", WORDS("int*_t", "uint*_t", "INT*_M??", "UINT*_MAX", "SIZE_MAX")},
    {"stdio.h", WORDS("EXPECT", "FILE", "fopen", "sprintf", "NULL")},
    {"stdlib.h", WORDS("EXPECT", "malloc", "calloc", "free", "exit", "size_t", "setenv")},
    {"string.h", WORDS("str*", "mem*")},
    {"sys/resource.h", WORDS("setrlimit")},
    {"sys/stat.h", WORDS("lstat")},
    {"sys/wait.h", WORDS("waitpid")},
    {"unistd.h", WORDS("alarm", "environ", "fork", "dup2", "lseek", "write", "close", "ssize_t")},
};

bool design_needs_recording(const Design *design) {
  return design->check->measure || design->check->compares_bytes;
}

static const Options *options_of(const Design *design) {
  return design->subject->options;
}

static const char *setup_of(const Design *design) {
  return text_or_empty(design->finding->seen.call->setup);
}

static bool tells_sides_apart(const Design *design) {
  return !options_are_single(options_of(design)) &&
         (design->check->is_for_new_side ||
          c_text_uses_variable(setup_of(design), "OLD_REVISION") ||
          !g_str_equal(design->layout->includes[OLD], design->layout->includes[NEW]));
}

GPtrArray *design_arguments(const Design *design, Side side, const char *source,
                            const char *program) {
  GPtrArray *arguments = strings_new();
  if (design->is_sanitized)
    strings_add_all(arguments,
                    WORDS("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"));
  if (design->check->flags)
    strings_add_all(arguments, design->check->flags);
  if (side == OLD && tells_sides_apart(design))
    strings_add(arguments, "-DOLD_REVISION");
  strings_add(arguments, source);
  strings_extend(arguments, design->layout->arguments[side]);
  circumstances_add_arguments(setup_of(design), arguments);
  strings_add_all(arguments, WORDS("-o", program));
  return arguments;
}

static char *command_line(const Design *design, Side side, const char *source,
                          const char *program) {
  g_autoptr(GPtrArray) arguments = design_arguments(design, side, source, program);
  GString *line = g_string_new("cc");
  FOR_EACH (const char *, word, arguments) {
    g_autofree char *quoted = shell_word(word);
    g_string_append_printf(line, " %s", quoted);
  }
  g_string_append_printf(line, " && ./%s", program);
  return g_string_free(line, FALSE);
}

static void append_head(const Design *design, GString *code) {
  const Finding *finding = design->finding;
  bool is_single = options_are_single(options_of(design));
  g_autofree char *headline = wording_headline(finding, is_single);
  c_text_append_comment(code, "Regression test for finding %s: %s.", finding->id, headline);
  c_text_append_comment(code, "  %s", finding->seen.path);
  if (!is_single)
    c_text_append_comment(code, "    old: %s", finding->seen.old);
  c_text_append_comment(code, "    %s%s", is_single ? "" : "new: ", finding->seen.new);

  g_autofree char *program = g_strconcat("test_", finding->id, NULL);
  g_autofree char *source = g_strconcat(program, design->layout->is_cxx ? ".cpp" : ".c", NULL);
  g_autofree char *for_old = command_line(design, OLD, source, program);
  g_autofree char *for_new = command_line(design, NEW, source, program);
  g_string_append(code, "//\n");
  c_text_append_comment(
      code, "It exits with 0 if it passes. Save it as %s at the top of the sources%s, and run",
      source, options_of(design)->build_command ? ", build them" : "");
  c_text_append_comment(code, "  %s", for_new);
  const Subject *subject = design->subject;
  if (subject->sources->origin == FROM_FOUND_BUILD)
    c_text_append_comment(code, "If that lacks generated files, make them with: %s",
                          subject->sources->command_line);
  if (subject->configuration && subject->configuration->forced->len > 0)
    c_text_append_comment(code, "The project's headers must not undo %s.",
                          subject->configuration->name);
  if (!is_single && !g_str_equal(for_old, for_new)) {
    c_text_append_comment(code, "For the old revision:");
    c_text_append_comment(code, "  %s", for_old);
  }
}

static bool has_word_like(const GArray *tokens, const char *const *patterns) {
  for (guint i = 0; i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    g_autofree char *word = token_is_word(token) ? token_text(token) : NULL;
    for (const char *const *pattern = patterns; word && *pattern; pattern++)
      if (g_pattern_match_simple(*pattern, word))
        return true;
  }
  return false;
}

static void append_includes(const Design *design, const char *body, GString *code) {
  char *const *includes = design->layout->includes;
  g_autofree char *all = g_strconcat(body, includes[NEW], NULL);
  if (!design->layout->is_cxx)
    g_string_append(code, "\n#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif");
  g_string_append_c(code, '\n');
  g_autoptr(GArray) tokens = tokens_split(all, strlen(all));
  for (size_t i = 0; i < G_N_ELEMENTS(system_headers); i++)
    if (has_word_like(tokens, system_headers[i].patterns))
      g_string_append_printf(code, "#include <%s>\n", system_headers[i].name);
  if (!options_are_single(options_of(design)) && !g_str_equal(includes[OLD], includes[NEW]))
    g_string_append_printf(code, "\n#ifdef OLD_REVISION\n%s#else\n%s#endif\n", includes[OLD],
                           includes[NEW]);
  else if (*includes[NEW])
    g_string_append_printf(code, "\n%s", includes[NEW]);
}

static void append_expect_bytes(const Design *design, GString *code) {
  g_string_append(code, "\nstatic void expect_bytes(const void *bytes, size_t size) {\n");
  if (!design->expected) {
    g_string_append_printf(code,
                           "  FILE *file = fopen(\"%s\", \"wb\");\n  fwrite(bytes, 1, size, "
                           "file);\n  _Exit(fclose(file));\n}\n",
                           recording_file);
    return;
  }
  g_string_append(code, "  static const char expected[] =\n");
  c_text_append_bytes(code, design->expected, "      ");
  g_string_append(
      code, ";\n  EXPECT(size == sizeof expected - 1 && memcmp(bytes, expected, size) == 0);\n}\n");
}

static void append_helpers(const Design *design, GString *code) {
  const Check *check = design->check;
  const char *linkage = design->layout->is_cxx ? "extern \"C\" " : "";
  if (check->condition || check->exit_status >= 0 || design_needs_recording(design))
    g_string_append_printf(code, "\n%s", expect_macro);
  if (design->is_sanitized)
    g_string_append_printf(
        code,
        "\n/* What the calls still hold at the end is no leak. */\n"
        "%sconst char *__asan_default_options(void) {\n  return "
        "\"leak_check_at_exit=0:abort_on_error=1:detect_stack_use_after_return=1\";\n}\n"
        "\n%sconst char *__ubsan_default_options(void) {\n  return \"abort_on_error=1\";\n}\n",
        linkage, linkage);
  if (check->compares_bytes || (check->measure && !design->expected))
    append_expect_bytes(design, code);
  if (check->helpers) {
    g_autoptr(GString) helpers = g_string_new(check->helpers);
    g_string_replace(helpers, "FROM_SANITIZER ", linkage, 0);
    g_string_append_printf(code, "\n%s", helpers->str);
  }
}

static void append_assertion(const Design *design, GString *code) {
  const Check *check = design->check;
  if (check->condition && check->is_for_new_side && tells_sides_apart(design))
    g_string_append_printf(code, "#ifndef OLD_REVISION\nEXPECT(%s);\n#endif\n", check->condition);
  else if (check->condition)
    g_string_append_printf(code, "EXPECT(%s);\n", check->condition);
  else if (check->measure && design->expected)
    g_string_append_printf(code, "EXPECT(%s %s %s);\n", check->measure, check->relation,
                           design->expected->str);
  else if (check->measure)
    g_string_append_printf(code,
                           "char measured[32];\nexpect_bytes(measured, sprintf(measured, "
                           "\"%%lld\", (long long)(%s)));\n",
                           check->measure);
}

static const char *result_type(const Design *design) {
  return design->finding->seen.call->result;
}

/* The expression `call` with the check around it. Where leaks are checked the result is kept in a
 * variable, or a block that it returns would count as lost. */
char *design_checked_call(const Design *design, const char *call, bool is_harness) {
  const Check *check = design->check;
  const bool has_failure = circumstances_have_failure(setup_of(design));
  GString *code = g_string_new(check->before);
  if (has_failure && check->before) {
    g_string_prepend(code, "twincall_is_counting = 0;\n");
    g_string_append(code, "twincall_is_counting = 1;\n");
  }
  bool is_void = is_harness || g_str_equal(result_type(design), "void");
  const char *assertion = check->condition ? check->condition : check->measure;
  bool is_read = assertion && c_text_uses_variable(assertion, "result");
  bool is_held = check->helpers && check->needs_sanitizers && *result_type(design);
  g_autofree char *result =
      c_text_declaration(*result_type(design) ? result_type(design) : "__auto_type", "result");
  if (!is_void && (is_read || is_held))
    g_string_append_printf(code, "%s = %s;\n%s", result, call, is_read ? "" : "(void)result;\n");
  else
    g_string_append_printf(code, "%s;\n", call);
  g_string_append(code, has_failure ? "twincall_end_failure();\n" : "");
  g_string_append(code, check->after ? check->after : "");
  append_assertion(design, code);
  return g_string_free(code, FALSE);
}

char *call_parameter_list(const Call *call, bool has_types) {
  g_autoptr(GPtrArray) parts = strings_new();
  for (guint i = 0; i < call->parameters->len; i++) {
    const Parameter *parameter = call->parameters->pdata[i];
    const char *given = parameter->name;
    g_autofree char *name = *given ? g_strdup(given) : g_strdup_printf("argument%u", i);
    g_ptr_array_add(parts, has_types ? c_text_declaration(parameter->type, name) : g_strdup(name));
  }
  return parts->len == 0 && has_types ? g_strdup("void") : strings_join(parts, ", ");
}

/* Defines checked_TARGET, which calls the target and asserts. It has the target's parameters, since
 * a place such as `q->head` is written with their names. In a harness it replaces every call of the
 * target, and the test ends at the one that differed. */
void design_append_stand_in(const Design *design, GString *code) {
  const char *target = design->finding->seen.target;
  const Invocation *launch = design->finding->seen.launch;
  bool is_in_harness = options_of(design)->harness || launch;
  g_autofree char *parameters = call_parameter_list(design->finding->seen.call, true);
  g_autofree char *arguments = call_parameter_list(design->finding->seen.call, false);
  g_autofree char *call = g_strdup_printf("%s(%s)", target, arguments);
  g_autofree char *name = g_strconcat("checked_", target, NULL);
  g_autofree char *head = c_text_declaration(is_in_harness ? result_type(design) : "void", name);
  g_autofree char *body = design_checked_call(design, call, false);
  g_string_append_printf(code, "static %s(%s) {\n", head, parameters);
  long long occurrence = launch ? launch->occurrence : design->finding->seen.call->occurrence;
  if (launch || (is_in_harness && occurrence > 1)) {
    bool is_void = g_str_equal(result_type(design), "void");
    g_string_append_printf(
        code, "  static int calls_so_far;\n  if (%s++calls_so_far < %lld) {\n    %s%s;\n%s  }\n",
        launch ? "!is_counting || " : "", occurrence, is_void ? "" : "return ", call,
        is_void ? "    return;\n" : "");
  }
  c_text_append_block(code, body);
  g_string_append(code, is_in_harness ? "  exit(0);\n}\n" : "}\n");
}

static char *witness_statements(const Design *design, GString *code) {
  const Call *call = design->finding->seen.call;
  circumstances_append_helpers(setup_of(design), design->layout->is_cxx, code);
  if (*design->finding->seen.prelude)
    g_string_append_printf(code, "\n%s\n", design->finding->seen.prelude);
  append_helpers(design, code);
  if (design->check->reads_parameters) {
    g_string_append_c(code, '\n');
    design_append_stand_in(design, code);
    return g_strdup_printf("%schecked_%s;\n", call->setup, call->expression);
  }
  g_autofree char *checked = design_checked_call(design, call->expression, false);
  return g_strconcat(call->setup, checked, NULL);
}

static bool watches_one_call(const Design *design) {
  return !design->check->is_about_whole_input &&
         !g_str_equal(design->finding->seen.target, entry_point);
}

/* Moves `line` up over any #if lines just above it, since a definition may begin inside one, as
 * with `extern "C"` under `#ifdef __cplusplus`. */
static unsigned back_over_conditions(const GArray *tokens, unsigned line) {
  for (guint i = tokens->len; i-- > 0;) {
    const Token *token = &g_array_index(tokens, Token, i);
    if (token->line >= line || (token->is_in_directive && !token->starts_directive))
      continue;
    if (!token->starts_directive || !g_str_has_prefix(token[1].start, "if"))
      break;
    line = token->line;
  }
  return line;
}

/* The line on which the first definition that names the target begins. */
unsigned design_first_use(const GArray *tokens, const char *target) {
  g_autoptr(GPtrArray) pieces = pieces_new();
  pieces_add(pieces, "harness.cpp", tokens);
  FOR_EACH (const Piece *, piece, pieces)
    if (g_hash_table_contains(piece->words, target))
      return back_over_conditions(tokens, piece->first_line);
  return 0;
}

/* The test is saved at the top of the sources, so `#include "util.h"` in fuzz/harness.c must become
 * "fuzz/util.h". Returns that name, or NULL for any other token. */
char *design_moved_include(Revision *revision, const char *harness, const Token *token) {
  if (*token->start != '"' || !token_is(token - 1, "include") || !token->is_in_directive)
    return NULL;
  g_autofree char *folder = g_path_get_dirname(harness);
  g_autofree char *joined =
      g_strdup_printf("%s/%.*s", folder, (int)token->length - 2, token->start + 1);
  g_autofree char *path = path_tidy(joined);
  g_autofree char *name = c_text_one_line(path);
  return revision_has(revision, path) ? g_strdup_printf("\"%s\"", name) : NULL;
}

/* The harness is copied and not included: the old revision may lack the file, and its calls of the
 * target must be renamed to checked_TARGET. */
static void append_harness(const Design *design, GString *code) {
  Revision *revision = design->subject->revisions[NEW];
  const char *path = ((const Unit *)design->subject->harness[NEW]->pdata[0])->path;
  const char *target = design->finding->seen.target;
  const char *copied = revision_text(revision, path);
  const GArray *tokens = revision_outline(revision, path)->tokens;
  unsigned line = watches_one_call(design) ? design_first_use(tokens, target) : 0;
  bool is_renaming = false;
  copied += g_str_has_prefix(copied, "\uFEFF") ? strlen("\uFEFF") : 0;
  g_string_append_c(code, '\n');
  c_text_append_comment(code, "A copy of the harness, %s.", path_name(path));
  for (guint i = 0; i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    g_string_append_len(code, copied, token->start - copied);
    copied = token->start + token->length;
    if (token->line == line && !is_renaming) {
      design_append_stand_in(design, code);
      g_string_append_c(code, '\n');
      is_renaming = true;
    }
    g_autofree char *include = i > 0 ? design_moved_include(revision, path, token) : NULL;
    g_string_append(code, is_renaming && token_is(token, target) ? "checked_" : "");
    g_string_append_len(code, include ? include : token->start,
                        include ? -1 : (gssize)token->length);
  }
  g_string_append_printf(code, "%s%s", copied, g_str_has_suffix(copied, "\n") ? "" : "\n");
}

char *design_feed_harness(const Design *design, const char *hex, bool watches_a_call,
                          const GString *code) {
  g_autoptr(GString) input = hex_decode(hex);
  GString *statements = g_string_new("static const char input[] =\n");
  c_text_append_bytes(statements, input ? input : &(GString){0}, "    ");
  g_string_append(statements, ";\nsize_t size = sizeof input - 1;\nuint8_t *data = (uint8_t "
                              "*)memcpy(malloc(size), input, size);\n");
  if (c_text_uses_variable(code->str, "LLVMFuzzerInitialize"))
    g_string_append(statements, "int argc = 1;\nchar name[] = \"test\", *words[] = {name, NULL}, "
                                "**argv = words;\nLLVMFuzzerInitialize(&argc, &argv);\n");
  g_autofree char *call = g_strconcat(entry_point, "(data, size)", NULL);
  g_autofree char *checked =
      watches_a_call ? g_strconcat(call, ";\n_Exit(1); /* it never made the call */\n", NULL)
                     : design_checked_call(design, call, true);
  g_string_append(statements, checked);
  return g_string_free(statements, FALSE);
}

static char *statements_of(const Design *design, GString *code) {
  if (!options_of(design)->harness && !design->finding->seen.launch)
    return witness_statements(design, code);
  append_helpers(design, code);
  if (design->finding->seen.launch)
    return launch_statements(design, code);
  append_harness(design, code);
  return design_feed_harness(design, text_or_empty(design->finding->seen.input),
                             watches_one_call(design), code);
}

/* A tool or a test of the project has its own main, so ours is linked in with --wrap=main. */
static const char *head_of_main(const Design *design) {
  const Invocation *launch = design->finding->seen.launch;
  if (!launch || launch->kind == INVOKES_HARNESS)
    return "int main(void)";
  return design->layout->is_cxx ? "extern \"C\" int __wrap_main(void)" : "int __wrap_main(void)";
}

static void append_main(const Design *design, const char *statements, GString *code) {
  int status = design->check->exit_status;
  g_string_append_printf(code, "\n%s {\n",
                         status < 0 ? head_of_main(design) : "static void make_calls(void)");
  c_text_append_block(code, design->check->start);
  c_text_append_block(code, statements);
  if (status < 0) {
    g_string_append(code, "  return 0;\n}\n");
    return;
  }
  g_autofree char *expected =
      status == STATUS_OF_RETURN ? g_strdup("RETURNED") : g_strdup_printf("%d", status);
  g_string_append_printf(
      code,
      "}\n\n%s {\n  enum { RETURNED = %d };\n  pid_t child = fork();\n"
      "  if (child == 0) {\n    make_calls();\n    _Exit(RETURNED);\n  }\n  int status = 0;\n"
      "  EXPECT(waitpid(child, &status, 0) == child);\n  EXPECT(WIFEXITED(status) && "
      "WEXITSTATUS(status) == %s);\n  return 0;\n}\n",
      head_of_main(design), STATUS_OF_RETURN, expected);
}

char *design_compose(const Design *design) {
  g_autoptr(GString) body = g_string_new(NULL);
  g_autofree char *statements = statements_of(design, body);
  append_main(design, statements, body);
  GString *code = g_string_new(NULL);
  append_head(design, code);
  append_includes(design, body->str, code);
  g_string_append(code, body->str);
  return g_string_free(code, FALSE);
}
