#include "model/values.h"

#include <string.h>

static const char *const place_kind_words[] = {
    [PLACE_OTHER] = "other",   [PLACE_VALUE] = "value",       [PLACE_ERRNO] = "errno",
    [PLACE_STDOUT] = "stdout", [PLACE_STDERR] = "stderr",     [PLACE_CALLBACK] = "callback",
    [PLACE_FILE] = "file",     [PLACE_POSITION] = "position", [PLACE_INVARIANT] = "invariant",
};

static const Field place_fields[] = {
    {"kind", WORD_AT(FindingPlace, kind, place_kind_words), .presence = REQUIRED},
    {"expression", TEXT_AT(FindingPlace, expression), .presence = OPTIONAL},
    {"file", TEXT_AT(FindingPlace, file), .presence = OPTIONAL},
};
const ItemType place_type = ITEM_TYPE(FindingPlace, place_fields, NULL);

static const char *const value_kind_words[] = {
    [VALUE_OTHER] = "other",
    [VALUE_INTEGER] = "integer",
    [VALUE_BYTE] = "byte",
    [VALUE_FLOAT] = "float",
    [VALUE_NULL] = "null",
    [VALUE_POINTER] = "pointer",
    [VALUE_UNINITIALISED] = "uninitialised",
    [VALUE_EXIT] = "exit",
    [VALUE_MEMORY_LIMIT] = "memory-limit",
    [VALUE_ABSENT] = "absent",
};

static bool is_cut(const void *value) {
  return ((const Value *)value)->is_cut;
}

static const Field value_fields[] = {
    {"kind", WORD_AT(Value, kind, value_kind_words), .presence = REQUIRED},
    {"literal", TEXT_AT(Value, literal), .presence = OPTIONAL},
    {"name", TEXT_AT(Value, name), .presence = OPTIONAL},
    {"bits", TEXT_AT(Value, bits), .presence = OPTIONAL},
    {"points_at", TEXT_AT(Value, points_at), .presence = OPTIONAL},
    {"is_cut", FLAG_AT(Value, is_cut), .presence = DEFAULTED, .is_written = is_cut},
    {"remark", TEXT_AT(Value, remark), .presence = OPTIONAL},
    {"mark", NUMBER_AT(Value, mark), .presence = OPTIONAL},
};
static const ItemType value_type = ITEM_TYPE(Value, value_fields, NULL);

static const Field values_fields[] = {
    {"old", ITEM_AT(Values, old, value_type), .presence = REQUIRED},
    {"new", ITEM_AT(Values, new, value_type), .presence = REQUIRED},
};
const ItemType values_type = ITEM_TYPE(Values, values_fields, NULL);

bool value_as_float(const Value *value, long double *number, size_t *size) {
  union {
    float single;
    double twice;
    long double extended;
  } real = {0};
  g_autoptr(GString) bytes =
      value->kind == VALUE_FLOAT && value->bits ? hex_decode(value->bits) : NULL;
  if (!bytes || bytes->len > sizeof real)
    return false;
  memcpy(&real, bytes->str, bytes->len);
  *size = bytes->len;
  *number = *size == sizeof(float)    ? real.single
            : *size == sizeof(double) ? real.twice
                                      : real.extended;
  return true;
}
