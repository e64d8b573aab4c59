// Parses, builds, edits, patches and prints JSON documents.
#include "inputs.h"
#include <cjson/cJSON.h>

// libcjson-dev lacks cJSON_Utils.h, and scripts/lint has only installed headers.
typedef cJSON *Lookup(cJSON *, const char *);
typedef cJSON *Diff(cJSON *from, cJSON *to);
typedef cJSON *Merge(cJSON *, const cJSON *patch);
typedef int Apply(cJSON *, const cJSON *patches);
typedef void Sort(cJSON *);
Lookup cJSONUtils_GetPointer, cJSONUtils_GetPointerCaseSensitive;
Diff cJSONUtils_GeneratePatches, cJSONUtils_GeneratePatchesCaseSensitive;
Diff cJSONUtils_GenerateMergePatch, cJSONUtils_GenerateMergePatchCaseSensitive;
Merge cJSONUtils_MergePatch, cJSONUtils_MergePatchCaseSensitive;
Apply cJSONUtils_ApplyPatches, cJSONUtils_ApplyPatchesCaseSensitive;
Sort cJSONUtils_SortObject, cJSONUtils_SortObjectCaseSensitive;
void cJSONUtils_AddPatchToArray(cJSON *, const char *operation, const char *path, const cJSON *);
char *cJSONUtils_FindPointerFromObjectTo(const cJSON *root, const cJSON *target);

static const char *const keys[] = {"a", "A", "b", "key", "a/b", "m~n", "", "0"};
static const char *const pointers[] = {"",   "/a", "/A",  "/b",    "/0",    "/1",   "/-",
                                       "/9", "a",  "/01", "/a~1b", "/m~0n", "/a/0", "/0/a"};
static const char *const scalars[] = {"null",
                                      "true",
                                      "false",
                                      "0",
                                      "-1",
                                      "42",
                                      "1.5",
                                      "1e3",
                                      "-2E-2",
                                      "3e10",
                                      "-3e10",
                                      "1e999",
                                      "0.1234567890123456789",
                                      "\"\"",
                                      "\"text\"",
                                      "\"\\b\\f\\n\\r\\t\\\"\\\\\\/\"",
                                      "\"\\u0001\\u00e9\\u20AC\"",
                                      "\"\\ud83d\\ude00\""};

static void append_value(Text *text, int depth) {
  int shape = depth ? below(4) : 0;
  if (shape == 0) {
    append(text, PICK(scalars));
    return;
  }
  append(text, shape == 1 ? "[" : "{");
  for (int left = below(5); left > 0; left--) {
    if (shape != 1) {
      append(text, "\"");
      append(text, PICK(keys));
      append(text, below(2) ? "\":" : "\" :\t");
    }
    append_value(text, depth - 1);
    append(text, left > 1 ? ", " : "");
  }
  append(text, shape == 1 ? "]" : "}");
}

static cJSON *any_document(void) {
  Text text = {0};
  append_value(&text, below(3));
  return cJSON_Parse(text.bytes);
}

static void show_and_free(char *string) {
  show_string(string);
  cJSON_free(string);
}

static void show(const cJSON *item) {
  show_and_free(cJSON_PrintUnformatted(item));
  if (item)
    printf("%d %d\n", item->type, item->valueint);
}

static void show_and_delete(cJSON *item) {
  show(item);
  cJSON_Delete(item);
}

static void try_text(void) {
  static const char *const margins[] = {"", "", "", " \n", "\xEF\xBB\xBF", "/* c */", "// c\n"};
  Text text = {0};
  append(&text, PICK(margins));
  append_value(&text, below(3));
  append(&text, PICK(margins));
  if (below(3) == 0)
    damage(&text);
  const char *end = text.bytes;
  cJSON *item = cJSON_ParseWithOpts(text.bytes, &end, below(2));
  show_number(end - text.bytes);
  show_string(cJSON_GetErrorPtr());
  show_and_free(cJSON_Print(item));
  int size = below(64);
  show_and_free(cJSON_PrintBuffered(item, size, below(2)));
  char buffer[64];
  if (cJSON_PrintPreallocated(item, buffer, size, below(2)))
    show_string(buffer);
  cJSON_Delete(item);
  show_and_delete(cJSON_ParseWithLength(text.bytes, text.size));
  cJSON_Minify(text.bytes);
  show_string(text.bytes);
}

static void try_queries(cJSON *item, const cJSON *other) {
  static cJSON_bool (*const tests[])(const cJSON *) = {
      cJSON_IsInvalid, cJSON_IsFalse,  cJSON_IsTrue,  cJSON_IsBool,   cJSON_IsNull,
      cJSON_IsNumber,  cJSON_IsString, cJSON_IsArray, cJSON_IsObject, cJSON_IsRaw};
  for (int i = 0; i < COUNT(tests); i++)
    show_number(tests[i](item));
  show_number(cJSON_GetArraySize(item));
  show(cJSON_GetArrayItem(item, below(5) - 1));
  show(cJSON_GetObjectItem(item, PICK(keys)));
  show(cJSON_GetObjectItemCaseSensitive(item, PICK(keys)));
  show_number(cJSON_HasObjectItem(item, PICK(keys)));
  show_string(cJSON_GetStringValue(item));
  printf("%a\n", cJSON_GetNumberValue(item));
  show_number(cJSON_Compare(item, other, below(2)));
  cJSON *copy = cJSON_Duplicate(item, below(4));
  show_number(cJSON_Compare(item, copy, below(2)));
  show_and_delete(copy);
  show(cJSONUtils_GetPointerCaseSensitive(item, PICK(pointers)));
  show_and_free(
      cJSONUtils_FindPointerFromObjectTo(item, cJSONUtils_GetPointer(item, PICK(pointers))));
}

static void try_building(cJSON *shared) {
  cJSON *object = cJSON_CreateObject();
  show(cJSON_AddNullToObject(object, PICK(keys)));
  show(cJSON_AddTrueToObject(object, PICK(keys)));
  show(cJSON_AddFalseToObject(object, PICK(keys)));
  show(cJSON_AddBoolToObject(object, "bool", below(2)));
  show(cJSON_AddRawToObject(object, "raw", PICK(scalars)));
  show(cJSON_AddObjectToObject(object, "object"));
  cJSON *number = cJSON_AddNumberToObject(object, "number", (below(9) - 4) * 1e9);
  show(number);
  printf("%a\n", cJSON_SetNumberHelper(number, (below(9) - 4) * 1e9));
  show(number);
  cJSON *string = cJSON_AddStringToObject(object, "string", "abc");
  show_string(cJSON_SetValuestring(string, PICK(pointers)));
  show_number(cJSON_AddItemReferenceToObject(object, "shared", shared));
  show_number(cJSON_AddItemToObjectCS(object, "constant", cJSON_CreateStringReference("text")));
  cJSON *array = cJSON_AddArrayToObject(object, "array");
  show_number(cJSON_AddItemReferenceToArray(array, shared));
  cJSON_AddItemToArray(array, cJSON_CreateIntArray((int[]){1, -2, 3}, below(5) - 1));
  cJSON_AddItemToArray(array, cJSON_CreateFloatArray((float[]){1, -2.5F, 3}, below(5) - 1));
  cJSON_AddItemToArray(array, cJSON_CreateDoubleArray((double[]){1, 0.1, 3}, below(5) - 1));
  cJSON_AddItemToArray(array, cJSON_CreateStringArray(keys, below(5) - 1));
  show_and_delete(object);
}

static void try_editing(cJSON *item) {
  const char *key = PICK(keys);
  int index = below(5) - 1;
  cJSON *added = any_document();
  cJSON_bool is_taken = 0;
  if (cJSON_IsArray(item)) {
    show_and_delete(cJSON_DetachItemFromArray(item, below(8)));
    is_taken = (below(2) ? cJSON_InsertItemInArray : cJSON_ReplaceItemInArray)(item, index, added);
    cJSON_AddItemToArray(item, cJSON_CreateNull());
  } else if (cJSON_IsObject(item)) {
    cJSON_DeleteItemFromObject(item, PICK(keys));
    cJSON_DeleteItemFromObjectCaseSensitive(item, PICK(keys));
    is_taken = (below(2) ? cJSON_ReplaceItemInObject
                         : cJSON_ReplaceItemInObjectCaseSensitive)(item, key, added);
    cJSON_AddNullToObject(item, "last");
    (below(2) ? cJSONUtils_SortObject : cJSONUtils_SortObjectCaseSensitive)(item);
  }
  show_number(is_taken);
  if (!is_taken)
    cJSON_Delete(added);
  show_and_delete(item);
}

static void try_patches(cJSON *from, cJSON *to) {
  static const char *const operations[] = {"add", "remove", "replace", "move", "copy", "test", "?"};
  int is_exact = below(2);
  cJSON *patches = cJSON_CreateArray();
  const char *operation = PICK(operations);
  cJSONUtils_AddPatchToArray(patches, operation, PICK(pointers), to);
  cJSON_AddStringToObject(cJSON_GetArrayItem(patches, 0), "from", PICK(pointers));
  cJSON *copy = cJSON_Duplicate(from, 1);
  show_number(
      (is_exact ? cJSONUtils_ApplyPatchesCaseSensitive : cJSONUtils_ApplyPatches)(copy, patches));
  show_and_delete(patches);
  show_and_delete(copy);
  copy = cJSON_Duplicate(from, 1);
  show_and_delete(
      (is_exact ? cJSONUtils_MergePatchCaseSensitive : cJSONUtils_MergePatch)(copy, to));
  // These come last: they sort their arguments, and cJSON 1.7.15 cannot add to a sorted object.
  show_and_delete(
      (is_exact ? cJSONUtils_GeneratePatchesCaseSensitive : cJSONUtils_GeneratePatches)(from, to));
  show_and_delete((is_exact ? cJSONUtils_GenerateMergePatchCaseSensitive
                            : cJSONUtils_GenerateMergePatch)(from, to));
}

int main(void) {
  show_string(cJSON_Version());
  try_queries(NULL, NULL);
  for (int round = 0; round < 500; round++) {
    try_text();
    cJSON *first = any_document();
    cJSON *second = any_document();
    try_queries(first, second);
    try_building(first);
    try_patches(first, second);
    cJSON_Delete(first);
    cJSON_Delete(second);
    try_editing(any_document());
  }
}
