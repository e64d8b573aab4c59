#include "compile/macro_forms.h"

#include "support/strings.h"
#include "syntax/kinds.h"
#include "syntax/macro_shape.h"
#include "syntax/pieces.h"

#include <string.h>

enum { MOST_TYPES = 6, MOST_COMBINATIONS = 36 };

static void parameter_free(void *data) {
  MacroParameter *parameter = data;
  g_free(parameter->name);
  g_ptr_array_unref(parameter->types);
  g_free(parameter);
}

static bool has_all(GHashTable *words, const GPtrArray *wanted) {
  FOR_EACH (const char *, word, wanted)
    if (!g_hash_table_contains(words, word))
      return false;
  return true;
}

/* Adds pointers to the header's structs that have all these fields. A name may be a tag or a
 * typedef, so both `name *` and `struct name *` are tried. */
static void add_structs_of(Revision *revision, const char *header, const GPtrArray *fields,
                           GPtrArray *types) {
  const Outline *outline = revision_outline(revision, header);
  g_autoptr(GPtrArray) pieces = pieces_new();
  if (has_all(outline->code_words, fields))
    pieces_add(pieces, header, outline->tokens);
  FOR_EACH (const Piece *, piece, pieces) {
    if (piece->is_static || !g_hash_table_contains(piece->words, "struct") ||
        !has_all(piece->words, fields))
      continue;
    FOR_EACH (const char *, name, piece->names) {
      if (types->len >= MOST_TYPES || g_hash_table_contains(outline->macros, name))
        continue;
      strings_add_printf(types, "%s *", name);
      strings_add_printf(types, "struct %s *", name);
    }
  }
}

static void add_structs(Revision *revision, const char *header, const GPtrArray *fields,
                        GPtrArray *types) {
  add_structs_of(revision, header, fields, types);
  FOR_EACH (const char *, path, revision->files)
    if (types->len == 0 && is_header(path) && !is_auxiliary(path))
      add_structs_of(revision, path, fields, types);
}

/* The tokens are #, define, the name, a bracket, and then each parameter with a comma. */
static char *name_of_parameter(const Outline *outline, const Macro *macro, int index) {
  unsigned count = 0;
  const Token *tokens = outline_tokens_on(outline, macro->line, 1, &count);
  unsigned at = 4 + 2 * (unsigned)index;
  return at < count && tokens[0].starts_directive && token_is_word(&tokens[at])
             ? token_text(&tokens[at])
             : g_strdup_printf("argument%d", index + 1);
}

GPtrArray *macro_parameters_guess(Revision *revision, const char *header, const Macro *macro,
                                  int count) {
  GPtrArray *parameters = g_ptr_array_new_with_free_func(parameter_free);
  for (int i = 0; i < count; i++) {
    MacroParameter parameter = {name_of_parameter(revision_outline(revision, header), macro, i),
                                strings_new()};
    g_autoptr(GPtrArray) fields = macro_fields_behind(macro, i);
    if (fields->len > 0)
      add_structs(revision, header, fields, parameter.types);
    else if (macro_dereferences(macro, i))
      strings_add_all(parameter.types, WORDS("const char *", "unsigned char *"));
    g_ptr_array_add(parameters, g_memdup2(&parameter, sizeof parameter));
  }
  return parameters;
}

static void form_free(void *data) {
  g_ptr_array_unref(((Form *)data)->types);
  g_free(data);
}

static guint count_combinations(const Wrappable *item) {
  guint count = 1;
  FOR_EACH (const MacroParameter *, parameter, item->parameters)
    count = MIN(count * MAX(parameter->types->len, 1), MOST_COMBINATIONS);
  return count;
}

/* `plain` is the type of each parameter about which nothing is known. */
static void add_forms(GPtrArray *forms, const Wrappable *item, const char *plain, Returns returns) {
  for (guint combination = 0; combination < count_combinations(item); combination++) {
    Form form = {strings_new(), returns};
    guint rest = combination;
    FOR_EACH (const MacroParameter *, parameter, item->parameters) {
      guint count = parameter->types->len;
      strings_add(form.types, count ? parameter->types->pdata[rest % count] : plain);
      rest /= MAX(count, 1);
    }
    g_ptr_array_add(forms, g_memdup2(&form, sizeof form));
  }
}

/* Parameters of unknown type are tried as `int` first, since a rewrite that is right for integers
 * need not be for floats. But if the result is floating-point even so, and the macro takes a
 * pointer too, it most likely stores a real number, and `double` comes next. */
GPtrArray *forms_of(const Wrappable *item) {
  GPtrArray *forms = g_ptr_array_new_with_free_func(form_free);
  guint plain = 0;
  FOR_EACH (const MacroParameter *, parameter, item->parameters)
    plain += parameter->types->len == 0;
  const char *const types[] = {"int", "const char *"};
  for (size_t i = 0; i < (plain ? G_N_ELEMENTS(types) : 1); i++) {
    for (Returns returns = RETURNS_INTEGER; returns <= RETURNS_NOTHING; returns++) {
      if (returns == RETURNS_REAL && i == 0 && plain > 0 && plain < item->parameters->len)
        add_forms(forms, item, "double", returns);
      if (item->has_parameters || (returns != RETURNS_POINTER && returns != RETURNS_NOTHING))
        add_forms(forms, item, types[i], returns);
    }
  }
  return forms;
}

static char *use_with(const Wrappable *item, const GPtrArray *arguments) {
  g_autofree char *list = strings_join(arguments, ", ");
  return item->has_parameters ? g_strdup_printf("%s(%s)", item->name, list) : g_strdup(item->name);
}

static void append_result_type(GString *code, const Wrappable *item, const Form *form) {
  static const char *const types[] = {[RETURNS_INTEGER] = "long long ",
                                      [RETURNS_REAL] = "double ",
                                      [RETURNS_STRING] = "const char *",
                                      [RETURNS_NOTHING] = "void "};
  if (form->returns != RETURNS_POINTER) {
    g_string_append(code, types[form->returns]);
    return;
  }
  g_autoptr(GPtrArray) values = strings_new();
  FOR_EACH (const char *, type, form->types)
    strings_add_printf(values, "(*(__typeof__(%s) *)0)", type);
  g_autofree char *use = use_with(item, values);
  g_string_append_printf(code, "__typeof__(&*(%s)) ", use);
}

void form_append(GString *code, const Wrappable *item, const Form *form, const char *name) {
  /* Appended to the macro's value to check its type: `| 0` needs an integer, `* 1.0` a number. */
  static const char *const proofs[RETURNS_NOTHING] = {" | 0", " * 1.0", "", ""};
  g_autoptr(GPtrArray) names = strings_new();
  append_result_type(code, item, form);
  g_string_append_printf(code, "%s(%s", name, form->types->len ? "" : "void");
  FOR_EACH (const MacroParameter *, parameter, item->parameters) {
    g_string_append_printf(code, "%s__typeof__(%s) %s", parameter_index ? ", " : "",
                           (const char *)form->types->pdata[parameter_index], parameter->name);
    strings_add(names, parameter->name);
  }
  g_string_append(code, ") { ");
  if (item->is_enumerator)
    g_string_append_printf(code, "_Static_assert(%s || 1, \"\"); ", item->name);
  g_autofree char *use = use_with(item, names);
  if (form->returns != RETURNS_NOTHING)
    g_string_append_printf(code, "return (%s)%s; }\n", use, proofs[form->returns]);
  else if (item->is_statement)
    g_string_append_printf(code, "%s; }\n", use);
  else
    g_string_append_printf(
        code, "_Static_assert(__builtin_types_compatible_p(__typeof__(%s), void), \"\"); %s; }\n",
        use, use);
}

void form_append_question(GString *code, const Wrappable *item, guint parameter, const char *name) {
  g_autoptr(GPtrArray) arguments = strings_new();
  for (guint i = 0; i < item->parameters->len; i++)
    strings_add(arguments, i == parameter ? "unknown" : "0");
  g_autofree char *use = use_with(item, arguments);
  g_string_append_printf(code, "void %s(void) { struct { int a; } unknown; %s; }\n", name, use);
}

char *form_read_answer(const char *error) {
  static const char words[] = " to parameter of incompatible type '";
  const char *start = strstr(error, words);
  const char *end = start ? strchr(start + strlen(words), '\'') : NULL;
  return end ? g_strndup(start + strlen(words), end - start - strlen(words)) : NULL;
}
