#include "model/acceptance.h"

static const Field accepted_target_fields[] = {
    {"name", TEXT_AT(AcceptedTarget, name), .presence = REQUIRED},
    {"code", TEXT_AT(AcceptedTarget, code), .presence = REQUIRED},
    {"input", TEXT_AT(AcceptedTarget, input), .presence = OPTIONAL},
    {"program", TEXT_AT(AcceptedTarget, program), .presence = OPTIONAL},
    {"key", TEXT_AT(AcceptedTarget, key), .presence = OPTIONAL},
    {"way", TEXT_AT(AcceptedTarget, way), .presence = OPTIONAL},
    {"kind", WORD_AT(AcceptedTarget, kind, finding_kind_words), .presence = OPTIONAL},
};
const ItemType accepted_target_type = ITEM_TYPE(AcceptedTarget, accepted_target_fields, NULL);

static const Field acceptance_fields[] = {
    {"id", TEXT_AT(Acceptance, id), .presence = REQUIRED},
    {"as", TEXT_AT(Acceptance, as), .presence = REQUIRED},
    {"why", TEXT_AT(Acceptance, why), .presence = REQUIRED},
    {"kind", WORD_AT(Acceptance, kind, finding_kind_words), .presence = OPTIONAL},
    {"harness", TEXT_AT(Acceptance, harness), .presence = OPTIONAL},
    {"targets", ITEMS_AT(Acceptance, targets, accepted_target_type), .presence = REQUIRED},
};
const ItemType acceptance_type = ITEM_TYPE(Acceptance, acceptance_fields, NULL);

const char *accepted_key(const Acceptance *acceptance, const AcceptedTarget *target) {
  return target->key ? target->key : acceptance->id;
}

FindingKind accepted_kind(const Acceptance *acceptance, const AcceptedTarget *target) {
  return target->key ? target->kind : acceptance->kind;
}
