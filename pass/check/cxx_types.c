/* Reads C++ types from debug information, as far as adapters need them. */
#include "adapters.h"

#include "types/type_builder.h"

#include <string.h>

static const char *interned(char *text) {
  const char *kept = g_intern_string(text);
  g_free(text);
  return kept;
}

const char *cxx_name_of(LLVMMetadataRef node) {
  const struct debug_node own = bridge_describe(node);
  const struct debug_node scope = own.scope ? bridge_describe(own.scope) : (struct debug_node){0};
  if (!scope.name || !*scope.name)
    return g_intern_string(own.name);
  return interned(g_strconcat(cxx_name_of(own.scope), "::", own.name, NULL));
}

/* Operator signs become words, as in operator_eq_eq, so that each operator gets its own name. */
const char *cxx_identifier(const char *text) {
  static const char signs[] = "=!<>+-*/%&|^[(";
  static const char *const words[] = {"eq",   "not", "lt",  "gt", "plus", "minus", "times",
                                      "over", "mod", "and", "or", "xor",  "at",    "call"};
  const bool is_operator = strstr(text, "operator") != NULL;
  GString *name = g_string_new(NULL);
  for (; *text; text++) {
    const char *sign = is_operator ? strchr(signs, *text) : NULL;
    if (g_ascii_isalnum(*text))
      g_string_append_c(name, *text);
    else if (name->len > 0 && name->str[name->len - 1] != '_')
      g_string_append_c(name, '_');
    if (sign)
      g_string_append(name, words[sign - signs]);
  }
  if (name->len > 0 && name->str[name->len - 1] == '_')
    g_string_truncate(name, name->len - 1);
  return interned(g_string_free(name, false));
}

static LLVMMetadataRef skip_qualifiers(LLVMMetadataRef node, bool *is_const) {
  for (; node && is_transparent(bridge_describe(node).tag); node = bridge_describe(node).type)
    *is_const |= bridge_describe(node).tag == DW_TAG_const_type;
  return node;
}

/* Parses the first template argument out of a name such as "vector<int, ...>". Debug information
 * may have only a declaration of the instance, which has nothing but that name. */
static const char *first_argument_of(const char *name) {
  const char *start = name + strcspn(name, "<");
  const char *end = start += *start != 0;
  for (int depth = 0; *end && (depth > 0 || !strchr(",>", *end)); end++)
    depth += (*end == '<') - (*end == '>');
  return interned(g_strstrip(g_strndup(start, end - start)));
}

static void classify_template(struct cxx_type *type, const char *name) {
  const char *argument = first_argument_of(name);
  const bool is_vector = g_str_has_prefix(name, "vector<");
  if (g_str_has_prefix(name, "basic_string") && strcmp(argument, "char") == 0 &&
      (g_str_has_prefix(name, "basic_string<") || g_str_has_prefix(name, "basic_string_view<"))) {
    type->form = CXX_STRING;
    type->name = strstr(name, "_view<") ? "std::string_view" : "std::string";
  } else if (is_vector &&
             g_regex_match_simple("^std::(\\w+::)?basic_string<char,", argument, 0, 0)) {
    type->form = CXX_STRINGS;
    type->name = "std::vector<std::string>";
  } else if (is_vector &&
             g_regex_match_simple("^((un)?signed|char|short|int|long|float|double| )+$", argument,
                                  0, 0)) {
    type->form = CXX_NUMBERS;
    type->name = interned(g_strconcat("std::vector<", argument, ">", NULL));
  } else if (g_str_has_prefix(name, "unique_ptr<")) {
    type->form = CXX_OWNER;
  }
  type->element = argument;
}

struct cxx_type cxx_type_of(LLVMMetadataRef source) {
  struct cxx_type type = {0};
  type.node = skip_qualifiers(source, &type.is_const);
  const unsigned tag = type.node ? bridge_describe(type.node).tag : 0;
  type.passing = tag == DW_TAG_pointer_type            ? CXX_BY_POINTER
                 : tag == DW_TAG_reference_type        ? CXX_BY_REFERENCE
                 : tag == DW_TAG_rvalue_reference_type ? CXX_BY_MOVE
                                                       : CXX_BY_VALUE;
  if (type.passing != CXX_BY_VALUE) {
    type.is_const = false;
    type.node = skip_qualifiers(bridge_describe(type.node).type, &type.is_const);
  }
  type.name = type.node ? cxx_name_of(type.node) : g_intern_static_string("void");
  const struct debug_node node = type.node ? bridge_describe(type.node) : (struct debug_node){0};
  const bool is_record = node.tag == DW_TAG_class_type || node.tag == DW_TAG_structure_type;
  if (!type.node)
    type.form = CXX_VOID;
  else if (node.tag == DW_TAG_base_type)
    type.form = CXX_NUMBER;
  else if (node.tag == DW_TAG_enumeration_type && *node.name && node.element_count > 0)
    type.form = CXX_ENUM;
  else if (is_record && g_str_has_prefix(type.name, "std::"))
    classify_template(&type, node.name);
  else if (is_record && *node.name && !g_path_is_absolute(node.file) && is_header(node.file))
    type.form = CXX_CLASS;
  return type;
}
