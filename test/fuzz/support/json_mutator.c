/* Changing bytes seldom leaves JSON valid, so most changes here replace or remove one value. */
#include "support/json.h"

#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

typedef struct {
  json_t *parent;
  const char *key; /* NULL in an array */
  size_t index;
  json_t *value;
} Place;

static void list_places(json_t *parent, GArray *places) {
  guint first = places->len;
  JSON_FOR_EACH (element, parent)
    g_array_append_vals(places, &(Place){parent, NULL, element_index, element}, 1);
  JSON_FOR_EACH_MEMBER (key, member, parent)
    g_array_append_vals(places, &(Place){parent, key, 0, member}, 1);
  for (guint i = first, end = places->len; i < end; i++)
    list_places(g_array_index(places, Place, i).value, places);
}

static Place any_place(const GArray *places, GRand *random) {
  return g_array_index(places, Place, g_rand_int(random) % places->len);
}

static json_t *changed_string(const json_t *value) {
  char bytes[4096];
  size_t size = MIN(g_strlcpy(bytes, json_string_value(value), sizeof bytes), sizeof bytes - 1);
  bytes[LLVMFuzzerMutate((uint8_t *)bytes, size, sizeof bytes - 1)] = '\0';
  return json_text(bytes);
}

/* NULL removes the value. */
static json_t *replacement_for(const json_t *value, const GArray *places, GRand *random) {
  static const char odd_values[] =
      "[null, true, 0, -1, 1e308, 1e-308, 4294967296, 9223372036854775807, -9223372036854775808,"
      " \"\", \"\\u0000\", [], {}, [null]]";
  if (json_is_string(value) && g_rand_boolean(random))
    return changed_string(value);
  if (g_rand_boolean(random))
    return json_deep_copy(any_place(places, random).value);
  g_autoptr(json_t) odd = json_loads(odd_values, JSON_ALLOW_NUL, NULL);
  return json_incref(json_array_get(odd, g_rand_int(random) % (json_array_size(odd) + 2)));
}

static void change_one_value(const GArray *places, GRand *random) {
  Place place = any_place(places, random);
  json_t *replacement = replacement_for(place.value, places, random);
  if (place.key && replacement)
    json_object_set_new(place.parent, place.key, replacement);
  else if (place.key)
    json_object_del(place.parent, place.key);
  else if (replacement)
    json_array_insert_new(place.parent, place.index, replacement);
  else
    json_array_remove(place.parent, place.index);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  enum { ONE_CHANGE_OF_BYTES_IN = 8 };
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(json_t) root = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
  list_places(root, places);
  if (places->len == 0 || seed % ONE_CHANGE_OF_BYTES_IN == 0)
    return LLVMFuzzerMutate(data, size, most);
  change_one_value(places, random);
  return MIN(json_dumpb(root, (char *)data, most, JSON_COMPACT), most);
}
