/* Writes adapters. An object is held in a struct that no header defines, so that its fields are
 * private state. driver/compile/adapters.c has the helpers of the namespace `twincall`. */
#include "adapters.h"

#include "types/type_builder.h"

#include <string.h>

/* An adapter while it is being written. */
struct draft {
  GString *parameters;
  GString *locals;
  GString *arguments;
  GString *outputs; /* the locals that the callee may change, each after a comma */
};

static void draft_clear(struct draft *draft) {
  GString *const parts[] = {draft->parameters, draft->locals, draft->arguments, draft->outputs};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    g_string_free(parts[i], true);
}

static struct draft draft_new(void) {
  return (struct draft){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL),
                        g_string_new(NULL)};
}

G_GNUC_PRINTF(2, 3) static void add(GString *list, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append(list, list->len ? ", " : "");
  g_string_append_vprintf(list, format, arguments);
  va_end(arguments);
}

static bool is_output(const struct cxx_type *type) {
  return !type->is_const && (type->passing == CXX_BY_REFERENCE || type->passing == CXX_BY_POINTER);
}

static void take_number(struct draft *draft, const struct cxx_type *type, const char *name) {
  const bool is_pointer = type->passing == CXX_BY_POINTER || is_output(type);
  add(draft->parameters, "%s%s %s%s", is_pointer && type->is_const ? "const " : "", type->name,
      is_pointer ? "*" : "", name);
  add(draft->arguments, type->passing == CXX_BY_MOVE ? "%sstd::move(%s)" : "%s%s",
      is_pointer && type->passing != CXX_BY_POINTER ? "*" : "", name);
}

/* Passes the argument through a local of the parameter's exact type, to select the right
 * overload. */
static void take_local(struct draft *draft, const struct cxx_type *type, const char *name) {
  g_string_append_printf(draft->locals, "%s %s_value", type->name, name);
  if (type->form == CXX_ENUM) {
    add(draft->parameters, "enum %s_name %s", cxx_identifier(type->name), name);
    g_string_append_printf(draft->locals, " = %s_values[%s]; ", cxx_identifier(type->name), name);
  } else if (type->form == CXX_NUMBERS) {
    add(draft->parameters, "const %s *%s, size_t %s_count", type->element, name, name);
    g_string_append_printf(draft->locals, "(%1$s, %1$s + %1$s_count); ", name);
  } else {
    add(draft->parameters, "const char *%s", name);
    g_string_append_printf(draft->locals,
                           type->form == CXX_STRING ? "(%s); " : " = twincall::split(%s); ", name);
  }
  add(draft->arguments, type->passing == CXX_BY_MOVE ? "%sstd::move(%s_value)" : "%s%s_value",
      type->passing == CXX_BY_POINTER ? "&" : "", name);
  if (is_output(type))
    g_string_append_printf(draft->outputs, ", %s_value", name);
}

/* A moved-from object has an unspecified state, so the adapter moves from a copy. */
static void take_object(struct draft *draft, const struct cxx_type *type, const char *name) {
  add(draft->parameters, "%sstruct %s_object *%s", is_output(type) ? "" : "const ",
      cxx_identifier(type->name), name);
  if (type->passing == CXX_BY_MOVE)
    add(draft->arguments, "%s(*%s->value)", type->name, name);
  else
    add(draft->arguments, "%sstatic_cast<%s%s *>(%s->value)",
        type->passing == CXX_BY_POINTER ? "" : "*", is_output(type) ? "" : "const ", type->name,
        name);
}

static bool take(struct draft *draft, const struct cxx_type *type, const char *name) {
  if (type->form == CXX_NUMBER || type->form == CXX_VOID)
    take_number(draft, type, name);
  else if (type->form == CXX_CLASS)
    take_object(draft, type, name);
  else if (type->form != CXX_OTHER && type->form != CXX_OWNER)
    take_local(draft, type, name);
  return type->form != CXX_OTHER && type->form != CXX_OWNER;
}

static void take_self(struct draft *draft, const char *owner, bool is_const) {
  add(draft->parameters, "%sstruct %s_object *self", is_const ? "const " : "",
      cxx_identifier(owner));
}

G_GNUC_PRINTF(5, 6)
static void add_form(GStrvBuilder *forms, const struct draft *draft, const char *result,
                     const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *body = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *code =
      g_strdup_printf("%s%s%s(%s) { %s%s; }", result, g_str_has_suffix(result, "*") ? "" : " ",
                      name, draft->parameters->str, draft->locals->str, body);
  g_strv_builder_add(forms, code);
}

/* An object returned by pointer or reference is copied, so the worker may destroy every result. */
static void return_object(GStrvBuilder *forms, const struct draft *draft, const char *name,
                          const struct cxx_type *type, const char *value) {
  const char *class = type->form == CXX_OWNER ? type->element : type->name;
  g_autofree char *holder = g_strdup_printf("struct %s_object", cxx_identifier(class));
  g_autofree char *result = g_strconcat(holder, " *", NULL);
  if (type->form == CXX_OWNER)
    add_form(forms, draft, result, name, "return twincall::hold<%s>(%s.release())", holder, value);
  else if (type->passing == CXX_BY_POINTER)
    add_form(forms, draft, result, name, "return twincall::hold<%s>(twincall::copy(%s))", holder,
             value);
  else
    add_form(forms, draft, result, name, "return twincall::hold<%s>(new %s(%s))", holder, class,
             value);
}

static void return_value(GStrvBuilder *forms, const struct draft *draft, const char *name,
                         const struct cxx_type *type, const char *value) {
  const bool is_pointer = type->passing == CXX_BY_POINTER;
  const char *outputs = draft->outputs->str;
  if (*outputs && type->form == CXX_VOID && !is_pointer) {
    add_form(forms, draft, "char *", name, "%s; return twincall::text_of(%s)", value, outputs + 2);
  } else if (*outputs) {
    add_form(forms, draft, "char *", name, "auto &&result = %s; return twincall::text_of(result%s)",
             value, outputs);
  } else if (type->form == CXX_VOID || type->form == CXX_NUMBER) {
    g_autofree char *result =
        g_strconcat(is_pointer ? "const " : "", type->name, is_pointer ? " *" : "", NULL);
    add_form(forms, draft, result, name, "return %s", value);
  } else if (type->form == CXX_ENUM && !is_pointer) {
    g_autofree char *result = g_strdup_printf("enum %s_name", cxx_identifier(type->name));
    add_form(forms, draft, result, name, "return (%s)twincall::index_in(%s_values, %s)", result,
             cxx_identifier(type->name), value);
  } else if (type->form == CXX_CLASS ||
             (type->form == CXX_OWNER && type->passing == CXX_BY_VALUE)) {
    return_object(forms, draft, name, type, value);
  } else {
    add_form(forms, draft, "char *", name, "return twincall::text_of(%s)", value);
  }
}

GStrv adapters_of_call(const struct cxx_call *call) {
  g_autoptr(GStrvBuilder) forms = g_strv_builder_new();
  struct draft draft = draft_new();
  bool is_possible = true;
  if (call->has_object)
    take_self(&draft, call->owner, call->is_const);
  for (unsigned i = 0; i < call->count; i++)
    is_possible &= take(&draft, &call->parameters[i], call->parameter_names[i]);
  g_autofree char *value =
      call->has_object ? g_strdup_printf("static_cast<%s%s *>(self->value)->%s(%s)",
                                         call->is_const ? "const " : "", call->owner, call->callee,
                                         draft.arguments->str)
                       : g_strdup_printf("%s(%s)", call->callee ? call->callee : call->owner,
                                         draft.arguments->str);
  if (is_possible && !call->callee) {
    g_autofree char *result = g_strdup_printf("struct %s_object *", cxx_identifier(call->owner));
    add_form(forms, &draft, result, call->name, "return twincall::hold<%s_object>(new %s)",
             cxx_identifier(call->owner), value);
  } else if (is_possible) {
    return_value(forms, &draft, call->name, &call->result, value);
  }
  /* A fallback for a method that returns *this for chaining, in case the class cannot be copied. */
  if (is_possible && call->has_object && !draft.outputs->len && call->result.name == call->owner &&
      call->result.passing == CXX_BY_REFERENCE)
    add_form(forms, &draft, "bool", call->name, "return &%s == self->value", value);
  draft_clear(&draft);
  return g_strv_builder_end(forms);
}

GStrv adapters_of_getter(const char *name, const char *owner, const char *field,
                         const struct cxx_type *type) {
  g_autoptr(GStrvBuilder) forms = g_strv_builder_new();
  g_autofree char *value = g_strconcat("self->value->", field, NULL);
  struct draft draft = draft_new();
  take_self(&draft, owner, true);
  if (type->form != CXX_OWNER)
    return_value(forms, &draft, name, type, value);
  draft_clear(&draft);
  return g_strv_builder_end(forms);
}

/* Compiles only for an aggregate, since a class with a constructor has rules even for its public
 * fields. add_fields skips classes with pointers, as a count must match its pointer. */
char *adapter_of_setter(const char *name, const char *owner, const char *field,
                        const struct cxx_type *type) {
  struct draft draft = draft_new();
  take_self(&draft, owner, false);
  char *code =
      type->passing == CXX_BY_VALUE && take(&draft, type, "value")
          ? g_strdup_printf(
                "void %s(%s) { static_assert(__is_aggregate(%s), \"\"); %sself->value->%s = %s; }",
                name, draft.parameters->str, owner, draft.locals->str, field, draft.arguments->str)
          : NULL;
  draft_clear(&draft);
  return code;
}

char *adapter_of_class(const char *name) {
  return g_strdup_printf("struct %s_object { %s *value; };", cxx_identifier(name), name);
}

char *adapter_of_destructor(const char *name) {
  return g_strdup_printf("void %1$s_delete(struct %1$s_object *self) { twincall::destroy(self); }",
                         cxx_identifier(name));
}

/* Writes show() for a class that is an element or a field of something else. It is a template, so
 * that it may be defined before the show() of its fields. */
char *adapter_of_text(const char *name, LLVMMetadataRef class) {
  g_autoptr(GString) sum = g_string_new(NULL);
  for (unsigned i = 0; i < bridge_describe(class).element_count; i++) {
    const struct debug_node part = bridge_describe(bridge_element(class, i));
    if (part.tag == DW_TAG_inheritance)
      return NULL;
    if (part.tag == DW_TAG_member && !part.is_static)
      g_string_append_printf(sum, " + \"%s%s: \" + show(value.%s, rank<N>())", sum->len ? ", " : "",
                             part.name, part.name);
  }
  return g_strdup_printf("namespace twincall { template <int N> std::string show(const ::%s "
                         "&value, rank<N>) { return std::string(\"{\")%s + '}'; } }",
                         name, sum->str);
}

/* Enumerators are passed and compared by name, since a patch may renumber them. */
char *adapter_of_enum(const struct cxx_type *type) {
  const char *prefix = cxx_identifier(type->name);
  g_autoptr(GString) names = g_string_new(NULL);
  g_autoptr(GString) values = g_string_new(NULL);
  for (unsigned i = 0; i < bridge_describe(type->node).element_count; i++) {
    const char *name = bridge_describe(bridge_element(type->node, i)).name;
    add(names, "%s_%s", prefix, name);
    add(values, "%s::%s", type->name, name);
  }
  return g_strdup_printf(
      "enum %1$s_name : long { %2$s }; static const %3$s %1$s_values[] = {%4$s};", prefix,
      names->str, type->name, values->str);
}
