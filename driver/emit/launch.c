/* The executable is linked in, and --wrap=main lets the test start first. A file whose calls get
 * other arguments or are checked is copied into the test, with macros that redirect those calls to
 * wrappers, the "stand-ins". */
#include "emit/launch.h"

#include "emit/c_text.h"
#include "emit/executable.h"

#include <string.h>

static const char give_helpers[] =
    "\nstatic void give(FILE *file, const char *bytes, size_t size) {\n"
    "  if (!file || fwrite(bytes, 1, size, file) != size || fflush(file) != 0)\n"
    "    _Exit(2);\n"
    "  rewind(file);\n"
    "}\n";

static const char child_helpers[] = "\n/* In a child, since it ends the process. */\n"
                                    "static void run_to_its_end(int argc, char **argv) {\n"
                                    "  pid_t child = fork();\n"
                                    "  if (child == 0)\n"
                                    "    exit(__real_main(argc, argv, environ));\n"
                                    "  waitpid(child, NULL, 0);\n"
                                    "}\n";

static const Invocation *launch_of(const Design *design) {
  return design->finding->seen.launch;
}

static bool watches_a_call(const Design *design) {
  return launch_of(design)->caller && design->check->exit_status < 0 &&
         design->finding->kind != FINDING_LEAK;
}

static char *literal_of_bytes(const GString *bytes) {
  GString *literal = g_string_new(NULL);
  c_text_append_bytes(literal, bytes, "");
  return g_string_free(literal, FALSE);
}

static char *literal_of_text(const char *text) {
  return literal_of_bytes(&(GString){(char *)text, strlen(text), 0});
}

static GString *bytes_of(const Detail *detail) {
  GString *bytes = hex_decode(detail->bytes);
  return bytes ? bytes : g_string_new(NULL);
}

static const Parameter *parameter_of(const Detail *amendment, const char *name) {
  return ITEMS_FIND(Parameter, amendment->call->parameters, name, name);
}

static void append_number(const char *digits, GString *code) {
  const char *magnitude = digits + (*digits == '-');
  if (g_str_equal(magnitude, "nan") || g_str_equal(magnitude, "inf"))
    g_string_append_printf(code, "%.*s%s", (int)(magnitude - digits), digits,
                           *magnitude == 'n' ? "NAN" : "INFINITY");
  else
    g_string_append_printf(
        code, "%s%s", digits,
        strlen(digits) > 18 && strspn(digits, "0123456789") == strlen(digits) ? "u" : "");
}

static void append_assignments(const Detail *amendment, GString *code) {
  const Parameter *parameter = parameter_of(amendment, amendment->parameter);
  g_autoptr(GString) bytes = bytes_of(amendment);
  g_autofree char *literal = literal_of_bytes(bytes);
  g_string_append_printf(code, "    %s = (%s)", parameter->name, parameter->type);
  if (parameter->kind == PARAMETER_POINTER)
    g_string_append(code, literal);
  else
    append_number(bytes->str, code);
  g_string_append(code, ";\n");
  if (amendment->length)
    g_string_append_printf(code, "    %s = %zu;\n", amendment->length, bytes->len);
}

static void append_redirection(GString *code, const char *function, const char *stand_in) {
  g_string_append_printf(code, "#undef %s\n#define %s %s\n\n", function, function, stand_in);
}

static void append_amendment(const Detail *amendment, guint number, GString *code) {
  const Call *call = amendment->call;
  g_autofree char *name = g_strdup_printf("amended_%s_%u", amendment->name, number);
  g_autofree char *head = c_text_declaration(call->result, name);
  g_autofree char *parameters = call_parameter_list(call, true);
  g_autofree char *arguments = call_parameter_list(call, false);
  g_string_append_printf(code,
                         "static %s(%s) {\n  static int calls_so_far;\n"
                         "  if (is_counting && ++calls_so_far == %lld) {\n",
                         head, parameters, call->occurrence);
  append_assignments(amendment, code);
  g_string_append_printf(code, "  }\n  %s%s(%s);\n}\n",
                         g_str_equal(call->result, "void") ? "" : "return ", amendment->name,
                         arguments);
  append_redirection(code, amendment->name, name);
}

static void append_stand_ins(const Design *design, GString *code) {
  const Invocation *launch = launch_of(design);
  const char *target = design->finding->seen.target;
  const Detail *chosen = invocation_detail(launch, DETAIL_CASE);
  if (chosen)
    c_text_append_comment(code, "Calls count from where %s begins.", chosen->name);
  g_string_append_printf(code, "static int is_counting = %d;\n\n", !chosen);
  if (watches_a_call(design)) {
    g_autofree char *name = g_strconcat("checked_", target, NULL);
    design_append_stand_in(design, code);
    append_redirection(code, target, name);
  }
  FOR_EACH (const Detail *, detail, launch->details)
    if (detail->call && parameter_of(detail, detail->parameter))
      append_amendment(detail, detail_index, code);
}

/* The stand-ins need the project's declarations. So they go after the last #include that is under
 * no #if, or before the first definition that names the target if that is earlier. */
static unsigned line_for_stand_ins(const Outline *outline, const char *target) {
  unsigned after_includes = 0;
  for (guint i = 1; i < outline->tokens->len; i++) {
    const Token *token = &g_array_index(outline->tokens, Token, i);
    if (token[-1].starts_directive && token_is(token, "include") &&
        !outline_branch_at(outline, token->line))
      after_includes = token->line + 1;
  }
  const unsigned first_use = design_first_use(outline->tokens, target);
  return first_use && (first_use < after_includes || !after_includes) ? first_use : after_includes;
}

typedef struct {
  const Design *design;
  GString *code;
  bool has_stand_ins;
} Copier;

static void copy_file(Copier *copier, const char *path) {
  Revision *revision = copier->design->subject->revisions[NEW];
  const Detail *chosen = invocation_detail(launch_of(copier->design), DETAIL_CASE);
  const char *copied = revision_text(revision, path);
  const GArray *tokens = revision_outline(revision, path)->tokens;
  const unsigned line =
      line_for_stand_ins(revision_outline(revision, path), copier->design->finding->seen.target);
  GString *code = copier->code;
  int depth = 0;
  bool is_in_head_of_case = false;
  copied += g_str_has_prefix(copied, "\uFEFF") ? strlen("\uFEFF") : 0;
  g_string_append_c(code, '\n');
  c_text_append_comment(code, "A copy of %s.", path);
  for (guint i = 0; i < tokens->len; i++) {
    const Token *token = &g_array_index(tokens, Token, i);
    g_string_append_len(code, copied, token->start - copied);
    copied = token->start + token->length;
    if (!copier->has_stand_ins && token->line >= line) {
      append_stand_ins(copier->design, code);
      copier->has_stand_ins = true;
    }
    g_autofree char *include = i > 0 ? design_moved_include(revision, path, token) : NULL;
    g_string_append_len(code, include ? include : token->start,
                        include ? -1 : (gssize)token->length);
    if (token->is_in_directive)
      continue;
    if (is_in_head_of_case && token_is(token, "{"))
      g_string_append(code, " is_counting = 1;");
    depth += token_is(token, "{") - token_is(token, "}");
    is_in_head_of_case = depth == 0 && !token_is(token, ";") &&
                         (is_in_head_of_case || (chosen && token_is(token, chosen->name)));
  }
  g_string_append_printf(code, "%s%s", copied, g_str_has_suffix(copied, "\n") ? "" : "\n");
}

static void append_furnishing(const Detail *detail, GString *statements) {
  g_autoptr(GString) bytes = bytes_of(detail);
  g_autofree char *value = literal_of_bytes(bytes);
  g_autofree char *name = literal_of_text(detail->name);
  if (detail->kind == DETAIL_VARIABLE)
    g_string_append_printf(statements, "setenv(%s, %s, 1);\n", name, value);
  else if (detail->kind == DETAIL_FILE)
    g_string_append_printf(statements, "give(fopen(%s, \"wb\"), %s, %zu);\n", name, value,
                           bytes->len);
  else if (detail->kind == DETAIL_STDIN)
    g_string_append_printf(statements, "give(input, %s, %zu);\n", value, bytes->len);
}

/* Appends the statements that set up files, stdin, variables and argv. Returns argc. */
static unsigned append_command(const Invocation *launch, GString *statements) {
  g_autofree char *name = literal_of_text(launch->name);
  unsigned count = 1;
  g_string_append(statements,
                  "FILE *input = fopen(\".given-input\", \"w+\");\nremove(\".given-input\");\n");
  FOR_EACH (const Detail *, detail, launch->details)
    append_furnishing(detail, statements);
  g_string_append_printf(statements, "dup2(fileno(input), 0);\nchar *argv[] = {strdup(%s)", name);
  FOR_EACH (const Detail *, detail, launch->details) {
    if (detail->kind != DETAIL_ARGUMENT)
      continue;
    g_autoptr(GString) bytes = bytes_of(detail);
    g_autofree char *word = literal_of_bytes(bytes);
    g_string_append_printf(statements, ", strdup(%s)", word);
    count++;
  }
  g_string_append(statements, ", NULL};\n");
  return count;
}

static char *call_of_main(const Design *design, unsigned count, GString *code) {
  const bool is_tool = launch_of(design)->kind == INVOKES_TOOL;
  const bool looks_afterwards = is_tool && design->finding->seen.place->kind == PLACE_FILE;
  g_string_append_printf(code, "\n%sint __real_main(int, char **, char **);\n%s",
                         design->layout->is_cxx ? "extern \"C\" " : "",
                         looks_afterwards ? child_helpers : "");
  if (invocation_detail(launch_of(design), DETAIL_FILE) ||
      invocation_detail(launch_of(design), DETAIL_STDIN))
    g_string_append(code, give_helpers);
  if (looks_afterwards)
    return g_strdup_printf("run_to_its_end(%u, argv)", count);
  /* The tool's exit status is passed on only if the check is about it. Otherwise a status other
   * than 0 would fail the test. */
  return g_strdup_printf(is_tool && design->check->exit_status >= 0
                             ? "exit(__real_main(%u, argv, environ))"
                             : "__real_main(%u, argv, environ)",
                         count);
}

char *launch_statements(const Design *design, GString *code) {
  const Invocation *launch = launch_of(design);
  const Detail *data = invocation_detail(launch, DETAIL_DATA);
  g_autoptr(GPtrArray) paths = executable_copied_paths(design->subject, launch);
  Copier copier = {design, code, false};
  FOR_EACH (const char *, path, paths)
    copy_file(&copier, path);
  if (launch->kind == INVOKES_HARNESS)
    return design_feed_harness(design, data ? data->bytes : "", watches_a_call(design), code);
  GString *statements = g_string_new(NULL);
  g_autofree char *call = call_of_main(design, append_command(launch, statements), code);
  g_autofree char *checked =
      watches_a_call(design)
          ? g_strconcat(call, ";\n_Exit(1); /* it never made the call */\n", NULL)
          : design_checked_call(design, call, true);
  return g_string_free(g_string_append(statements, checked), FALSE);
}
