#include "model/adapter.h"

static const Field adapter_fields[] = {
    {"name", TEXT_AT(Adapter, name), .presence = REQUIRED},
    {"code", TEXT_AT(Adapter, code), .presence = REQUIRED},
    {"file", TEXT_AT(Adapter, file), .presence = REQUIRED},
    {"line", NUMBER_AT(Adapter, line), .presence = REQUIRED},
    {"word", TEXT_AT(Adapter, word), .presence = DEFAULTED},
    {"is_type", FLAG_AT(Adapter, is_type), .presence = DEFAULTED},
};
const ItemType adapter_type = ITEM_TYPE(Adapter, adapter_fields, NULL);
