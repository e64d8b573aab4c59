#include "formats/variants.h"

#include "formats/wording.h"

guint variants_count(const Finding *finding) {
  return finding->variants ? finding->variants->len : 0;
}

guint variant_with_same_witness(const Finding *finding, guint index) {
  const Finding *variant = finding->variants->pdata[index];
  for (guint i = 0; i < index; i++) {
    const Finding *earlier = finding->variants->pdata[i];
    if (g_str_equal(earlier->seen.witness, variant->seen.witness) &&
        g_str_equal(earlier->seen.prelude, variant->seen.prelude))
      return i + 1;
  }
  return 0;
}

char *variant_title(const Finding *finding, guint index, bool is_single) {
  const Finding *variant = finding->variants->pdata[index];
  g_autofree char *headline = wording_headline(variant, is_single);
  GString *title = g_string_new(NULL);
  g_string_printf(title, "Variant %u [%s]: %s", index + 1, finding_kind_word(variant), headline);
  const guint same = variant_with_same_witness(finding, index);
  if (same)
    g_string_append_printf(title, ", by the calls of variant %u", same);
  return g_string_free(title, FALSE);
}

bool variants_show(const Finding *finding, const Sighting *other) {
  return finding->variants && ITEMS_FIND(Finding, finding->variants, seen.target, other->target);
}

char *variant_remark(const Sighting *sighting) {
  const Undefined *undefined = sighting->old_undefined;
  if (!undefined)
    return NULL;
  if (undefined->line <= 0)
    return g_strdup_printf("The old side is undefined on this input: %s", undefined->what);
  return g_strdup_printf("The old side is undefined on this input, at %s:%lld: %s", undefined->file,
                         undefined->line, undefined->what);
}
