#include "model/invocation.h"

static const char *const detail_words[] = {
    [DETAIL_ARGUMENT] = "argument",   [DETAIL_VARIABLE] = "variable", [DETAIL_FILE] = "file",
    [DETAIL_STDIN] = "stdin",         [DETAIL_DATA] = "data",         [DETAIL_CASE] = "case",
    [DETAIL_AMENDMENT] = "amendment",
};

static const Field detail_fields[] = {
    {"kind", WORD_AT(Detail, kind, detail_words), .presence = REQUIRED},
    {"name", TEXT_AT(Detail, name), .presence = DEFAULTED},
    {"bytes", TEXT_AT(Detail, bytes), .presence = DEFAULTED},
    {"parameter", TEXT_AT(Detail, parameter), .presence = OPTIONAL},
    {"length", TEXT_AT(Detail, length), .presence = OPTIONAL},
    {"caller", TEXT_AT(Detail, caller), .presence = OPTIONAL},
    {"call", ITEM_AT(Detail, call, call_type), .presence = OPTIONAL},
};
static const ItemType detail_type = ITEM_TYPE(Detail, detail_fields, NULL);

static const char *const invocation_words[] = {
    [INVOKES_TOOL] = "tool",
    [INVOKES_TEST] = "test",
    [INVOKES_HARNESS] = "harness",
};

static const Field invocation_fields[] = {
    {"kind", WORD_AT(Invocation, kind, invocation_words), .presence = REQUIRED},
    {"file", TEXT_AT(Invocation, file), .presence = REQUIRED},
    {"name", TEXT_AT(Invocation, name), .presence = REQUIRED},
    {"caller", TEXT_AT(Invocation, caller), .presence = OPTIONAL},
    {"occurrence", NUMBER_AT(Invocation, occurrence), .presence = OPTIONAL},
    {"details", ITEMS_AT(Invocation, details, detail_type), .presence = REQUIRED},
};
const ItemType invocation_type = ITEM_TYPE(Invocation, invocation_fields, NULL);

const Detail *invocation_detail(const Invocation *invocation, DetailKind kind) {
  FOR_EACH (const Detail *, detail, invocation->details)
    if (detail->kind == kind)
      return detail;
  return NULL;
}
