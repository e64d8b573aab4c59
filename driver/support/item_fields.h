/* What item.c and item_json.c share. */
#ifndef TWINCALL_SUPPORT_ITEM_FIELDS_H
#define TWINCALL_SUPPORT_ITEM_FIELDS_H

#include "support/item.h"

#define FIELD_OF(Type, item, field) (*(Type *)((char *)(item) + (field)->offset))

/* The fields of the base come first. NULL after the last. */
const Field *item_field_at(const ItemType *type, size_t index);

#endif
