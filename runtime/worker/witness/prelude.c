/* Prints the callbacks of the input that has just run, as C that answers as callbacks.c does. If
 * the difference lies in what they are handed, they keep that in `callback_log`. */
#include "printing.h"

#include "compare/values.h"

#include <string.h>

static const char log_definition[] =
    "static char callback_log[1 << 16];\n"
    "static size_t callback_log_size;\n"
    "static void log_bytes(const void *bytes, size_t size) {\n"
    "  if (bytes && size <= sizeof callback_log - callback_log_size) {\n"
    "    memcpy(callback_log + callback_log_size, bytes, size);\n"
    "    callback_log_size += size;\n"
    "  }\n"
    "}\n";

struct printer {
  struct tc_text *text;
  const struct tc_callback *callback;
  const struct tc_type *signature;
  bool logs;
  char names[TC_CALLBACK_WORDS][TC_NAME_TEXT];
};

void tc_print_callback_name(struct tc_text *text, int index) {
  const char *name = tc_name_at(&tc_callback_at(index)->member->name);
  tc_print(text, tc_callback_at(index)->is_supplied ? "%s" : "my_%s_%d", *name ? name : "callback",
           index + 1);
}

static const char *name_of(const struct printer *printer, const struct tc_member *parameter) {
  return parameter ? printer->names[parameter - tc_members_of(printer->signature)] : "1";
}

static const char *named(const struct printer *printer, enum tc_role role) {
  return name_of(printer, tc_member_with_role(printer->signature, role));
}

static bool has(const struct printer *printer, enum tc_role role) {
  return tc_member_with_role(printer->signature, role);
}

static void print_size(const struct printer *printer) {
  tc_print(printer->text, "  size_t total = (size_t)%s%s%s;\n", named(printer, TC_LENGTH),
           has(printer, TC_ELEMENT_SIZE) ? " * " : "",
           has(printer, TC_ELEMENT_SIZE) ? named(printer, TC_ELEMENT_SIZE) : "");
}

static void print_key(const struct tc_caller *caller, const struct printer *printer,
                      const struct tc_member *parameter) {
  const struct tc_type *type = tc_type_of(parameter);
  const struct tc_type *key =
      type->kind == TC_POINTER ? tc_key_type(caller, tc_target_of(type)) : NULL;
  const char *key_name = !key || *tc_name_at(&key->name) ? NULL
                         : key->size == 1                ? "unsigned char"
                                                         : "int";
  if (!key) {
    tc_print(printer->text, "%s", type->kind == TC_POINTER ? "0" : name_of(printer, parameter));
    return;
  }
  tc_print(printer->text, "%s(const %s", printer->callback->gets_addresses ? "**" : "*",
           key_name ? key_name : "");
  if (!key_name)
    tc_print_type(printer->text, key);
  tc_print(printer->text, " *%s)%s", printer->callback->gets_addresses ? "const *" : "",
           name_of(printer, parameter));
}

static void print_comparison(const struct tc_caller *caller, const struct printer *printer) {
  const struct tc_member *first = tc_member_with_role(printer->signature, TC_ITEM);
  const struct tc_type *pointee =
      tc_type_of(first)->kind == TC_POINTER ? tc_target_of(tc_type_of(first)) : NULL;
  enum tc_callback_style style = printer->callback->member->variety;
  if (pointee && pointee->kind == TC_CHAR) {
    tc_print(printer->text, "  double one = strcmp(%s, %s), other = 0", name_of(printer, first),
             name_of(printer, first + 1));
  } else {
    tc_print(printer->text, "  double one = ");
    print_key(caller, printer, first);
    tc_print(printer->text, ", other = ");
    print_key(caller, printer, first + 1);
  }
  tc_print(printer->text, ";\n  return %s;\n",
           style == TC_COMPARES      ? "(one > other) - (one < other)"
           : style == TC_TESTS_ORDER ? "one < other"
                                     : "one == other");
}

static void print_allocation(const struct printer *printer) {
  const char *block = named(printer, TC_BUFFER);
  if (!tc_target_of(printer->signature)) {
    tc_print(printer->text, "  free(%s);\n", block);
    return;
  }
  print_size(printer);
  if (has(printer, TC_BUFFER))
    tc_print(printer->text, "  return total ? realloc(%s, total) : (free(%s), NULL);\n", block,
             block);
  else
    tc_print(printer->text, "  return %s;\n",
             has(printer, TC_ELEMENT_SIZE) ? "calloc(total, 1)" : "malloc(total)");
}

static void print_transfer_answer(const struct printer *printer) {
  const struct tc_type *result = tc_target_of(printer->signature);
  if (has(printer, TC_AMOUNT))
    tc_print(printer->text, "  if (%1$s)\n    *%1$s = total;\n", named(printer, TC_AMOUNT));
  if (!result)
    return;
  if (has(printer, TC_AMOUNT))
    tc_print(printer->text, "  return %d;\n",
             !tc_guesses_answer(printer->callback) || printer->callback->choices & TC_SAYS_YES);
  else if (result->kind == TC_BOOL)
    tc_print(printer->text,
             has(printer, TC_LENGTH) ? "  return total == (size_t)%s;\n" : "  return %s;\n",
             named(printer, TC_LENGTH));
  else if (tc_guesses_answer(printer->callback) && !(printer->callback->choices & TC_SAYS_YES))
    tc_print(printer->text, "  return 0;\n");
  else
    tc_print(printer->text,
             has(printer, TC_ELEMENT_SIZE) ? "  return total ? total / %s : 0;\n"
                                           : "  return total;\n",
             named(printer, TC_LENGTH));
}

static void print_line_reading(const struct printer *printer) {
  tc_print(printer->text, "  static const char text[] = ");
  tc_print_quoted(printer->text, printer->callback->bytes, printer->callback->size);
  tc_print(printer->text,
           ";\n  static size_t done;\n  size_t total = 0;\n"
           "  if (%2$s < 1 || done == sizeof text - 1)\n    return NULL;\n"
           "  while (total + 1 < (size_t)%2$s && done < sizeof text - 1)\n"
           "    if ((%1$s[total++] = text[done++]) == '\\n')\n      break;\n"
           "  %1$s[total] = 0;\n  return %1$s;\n",
           named(printer, TC_BUFFER), named(printer, TC_LENGTH));
}

static void print_transfer(const struct printer *printer) {
  const struct tc_member *buffer = tc_member_with_role(printer->signature, TC_BUFFER);
  const char *name = name_of(printer, buffer);
  bool reads = printer->callback->member->variety == TC_READS;
  if (reads && tc_reads_lines(printer->signature)) {
    print_line_reading(printer);
    return;
  }
  print_size(printer);
  if (has(printer, TC_OFFSET)) {
    tc_print(printer->text, "  for (size_t i = 0; i < total; i++)\n");
    tc_print(printer->text,
             reads ? "    ((char *)%2$s)[i] = store[(%1$s + i) %% sizeof store];\n"
                   : "    store[(%1$s + i) %% sizeof store] = ((const char *)%2$s)[i];\n",
             named(printer, TC_OFFSET), name);
  } else if (reads) {
    tc_print(printer->text, "  static const char text[] = ");
    tc_print_quoted(printer->text, printer->callback->bytes, printer->callback->size);
    tc_print(printer->text,
             ";\n  static size_t done;\n"
             "  total = total < sizeof text - 1 - done ? total : sizeof text - 1 - done;\n"
             "  memcpy(%s, text + done, total);\n  done += total;\n",
             name);
  }
  if (!reads && printer->logs && tc_type_of(buffer)->kind != TC_POINTER)
    tc_print(printer->text, "  log_bytes(&%s, total);\n", name);
  else if (!reads && printer->logs)
    tc_print(printer->text,
             buffer->length ? "  log_bytes(%1$s, total);\n"
                            : "  log_bytes(%1$s, total * strlen(%1$s));\n",
             name);
  print_transfer_answer(printer);
}

static void print_logging_of_fields(const struct printer *printer, const char *name,
                                    const struct tc_type *type) {
  tc_print(printer->text, "  if (%s) {\n    const double fields[] = {", name);
  for (uint32_t i = 0; i < type->member_count; i++) {
    const struct tc_member *field = &tc_members_of(type)[i];
    const struct tc_type *part = tc_type_of(field);
    if (part && (tc_is_integer(part) || part->kind == TC_FLOAT) &&
        !(field->flags & TC_MEMBER_IGNORED))
      tc_print(printer->text, "(double)%s->%s, ", name, tc_name_at(&field->name));
  }
  tc_print(printer->text, "0};\n    log_bytes(fields, sizeof fields);\n  }\n");
}

static void print_logging(const struct tc_caller *caller, const struct printer *printer,
                          const struct tc_member *parameter) {
  const struct tc_type *type = tc_type_of(parameter);
  const struct tc_type *pointee = type && type->kind == TC_POINTER ? tc_target_of(type) : NULL;
  const char *name = name_of(printer, parameter);
  if (!type)
    return;
  if (type->kind != TC_POINTER)
    tc_print(printer->text, "  log_bytes(&%1$s, sizeof %1$s);\n", name);
  else if (parameter->length)
    tc_print(printer->text, "  log_bytes(%s, %s * %zu);\n", name,
             printer->names[parameter->length - 1], pointee ? (size_t)pointee->size : 1);
  else if (pointee && pointee->kind == TC_CHAR)
    tc_print(printer->text, "  log_bytes(%1$s, %1$s ? strlen(%1$s) + 1 : 0);\n", name);
  else if (pointee && pointee->kind == TC_STRUCT && !(pointee->flags & TC_IS_PRIVATE))
    print_logging_of_fields(printer, name, pointee);
  else if (!pointee || tc_is_integer(pointee) || pointee->kind == TC_FLOAT)
    tc_print(printer->text, "  log_bytes(%s, %zu);\n", name,
             (size_t)tc_key_type(caller, pointee)->size);
}

static void print_inner_call(const struct printer *printer) {
  const struct tc_inner_call *inner = &printer->callback->inner;
  const struct tc_type *callee = inner->callable->side[TC_NEW].signature;
  const bool logs = printer->logs && tc_target_of(callee);
  if (inner->occasion)
    tc_print(printer->text, "  static size_t done;\n  if (++done == %u)\n  ", inner->occasion);
  tc_print(printer->text, "  %s%s(%s", logs ? "log_bytes(&(long){" : "", inner->callable->name,
           name_of(printer, tc_object_for(printer->signature, inner->callable)));
  if (callee->member_count > 1)
    tc_print(printer->text, ", (%s)%d", tc_name_at(&tc_members_of(callee)[1].spelling),
             inner->number);
  tc_print(printer->text, ")%s;\n", logs ? "}, sizeof(long))" : "");
}

static void print_visit(struct tc_caller *caller, const struct printer *printer) {
  const struct tc_callback *callback = printer->callback;
  const struct tc_type *result = tc_target_of(printer->signature);
  const struct tc_member *echoed = tc_echoed_parameter(callback);
  for (uint32_t i = 0; printer->logs && i < printer->signature->member_count; i++)
    print_logging(caller, printer, &tc_members_of(printer->signature)[i]);
  if (callback->inner.callable)
    print_inner_call(printer);
  if (result && result->kind == TC_POINTER)
    tc_print(printer->text, "  return (%s)%s;\n", tc_name_at(&printer->signature->name),
             echoed ? name_of(printer, echoed) : "0");
  if (!result || result->kind == TC_POINTER)
    return;
  if (callback->first_answers)
    tc_print(printer->text,
             "  static size_t calls;\n  return (calls++ < %zu ? %d : ", callback->first_answers,
             callback->choices & TC_SAYS_YES);
  else
    tc_print(printer->text, "  return ");
  tc_print_literal(
      caller, printer->text,
      &(struct tc_value){.type = result, .bytes = (const uint8_t *)&callback->later_answer}, 0);
  tc_print(printer->text, "%s", callback->first_answers ? ")" : "");
  if (echoed && result->kind != TC_ENUM)
    tc_print(printer->text, result->kind == TC_BOOL ? " ^ (%s & 1)" : " + %s",
             name_of(printer, echoed));
  tc_print(printer->text, ";\n");
}

static void print_failure(const struct tc_caller *caller, const struct printer *printer) {
  const struct tc_requesting *requesting = &caller->sides->requesting;
  if (requesting->failing.kind == TC_CALLING_BACK && tc_has_request_failed(requesting) &&
      tc_can_fail(printer->callback))
    tc_print(printer->text, "  if (twincall_is_failing())\n    return %d;\n",
             tc_answer_of_failure(printer->callback));
}

static void print_body(struct tc_caller *caller, const struct printer *printer) {
  switch (printer->callback->member->variety) {
  case TC_COMPARES:
  case TC_TESTS_EQUALITY:
  case TC_TESTS_ORDER:
    print_comparison(caller, printer);
    break;
  case TC_HASHES:
    tc_print(printer->text, "  return ");
    print_key(caller, printer, tc_member_with_role(printer->signature, TC_ITEM));
    tc_print(printer->text, ";\n");
    break;
  case TC_ALLOCATES:
    print_allocation(printer);
    break;
  case TC_READS:
  case TC_WRITES:
    print_failure(caller, printer);
    print_transfer(printer);
    break;
  default:
    print_visit(caller, printer);
  }
}

static void print_callback(struct tc_caller *caller, struct tc_text *text, int index, bool logs) {
  struct printer printer = {
      text, tc_callback_at(index), tc_callback_at(index)->signature, logs, {""}};
  char buffer[TC_NAME_TEXT];
  struct tc_text name = tc_text_in(buffer, sizeof buffer);
  tc_print_callback_name(&name, index);
  tc_print(text, "%s", printer.callback->is_supplied ? "" : "static ");
  tc_print_declarator(text, tc_name_at(&printer.signature->name), buffer);
  tc_print(text, "(%s", printer.signature->member_count ? "" : "void");
  for (uint32_t i = 0; i < printer.signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(printer.signature)[i];
    const char *own = tc_name_at(&parameter->name);
    name = tc_text_in(printer.names[i], TC_NAME_TEXT);
    if (tc_type_of(parameter))
      tc_print(&name,
               *own && !strstr("total text done one other calls i store", own) ? "%s" : "%s_%u",
               *own ? own : "argument", i + 1);
    tc_print(text, "%s", i ? ", " : "");
    tc_print_declarator(text, tc_name_at(&parameter->spelling), printer.names[i]);
  }
  tc_print(text, ") {\n");
  print_body(caller, &printer);
  tc_print(text, "}\n");
}

void tc_print_prelude(struct tc_caller *caller, struct tc_text *text, bool logs) {
  bool stores = false;
  for (int i = 0; tc_callback_at(i); i++) {
    stores |= tc_member_with_role(tc_callback_at(i)->signature, TC_OFFSET) != NULL;
  }
  tc_print(text, "%s", logs ? log_definition : "");
  if (stores)
    tc_print(text, "static char store[%d];\n", TC_STORE_BYTES);
  for (int i = 0; tc_callback_at(i); i++)
    print_callback(caller, text, i, logs);
}
