/* The record of one call, and the answers in it. Each operation takes amortised constant time. */
#include "record.h"

enum { FIRST_BUCKET_COUNT = 16, SMALLEST_WORKSPACE = 1024 };

struct header {
  const struct tc_entry_kind *kind;
  struct header *next_in_bucket;
  struct header *next_made;
  uint64_t hash;
  size_t key_size;
  _Alignas(16) char entry[]; /* and then the key */
};

struct tc_effects {
  struct header *first_made;
  struct header *last_made;
  struct header **buckets;
  size_t bucket_count; /* a power of two */
  size_t keyed_count;
  void *workspace;
  size_t workspace_size;
  struct header *first_buckets[FIRST_BUCKET_COUNT];
};

/* Only the worker, which has one thread, runs sides apart. */
static struct tc_effects *shared_record;

static struct tc_effects *new_record(void) {
  struct tc_effects *effects = tc_scratch(sizeof *effects);
  if (!effects)
    return NULL;
  effects->buckets = effects->first_buckets;
  effects->bucket_count = FIRST_BUCKET_COUNT;
  return effects;
}

static struct tc_effects *open_record(void) {
  if (tc_mode() == TC_IDLE)
    return NULL;
  struct tc_effects **slot = tc_effects_slot();
  if (!*slot)
    *slot = new_record();
  return *slot;
}

uint64_t tc_hash(uint64_t seed, const void *bytes, size_t size) {
  uint64_t hash = seed;
  for (size_t done = 0; done < size; done += sizeof hash) {
    uint64_t word = 0;
    if (size - done >= sizeof word)
      memcpy(&word, (const char *)bytes + done, sizeof word);
    else
      memcpy(&word, (const char *)bytes + done, size - done);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

/* Not memcmp, which ASan reports to the fuzzer. */
static bool are_equal(const char *left, const char *right, size_t size) {
  char differences = 0;
  for (size_t i = 0; i < size; i++)
    differences = (char)(differences | (left[i] ^ right[i]));
  return differences == 0;
}

static void *find_in(const struct tc_effects *effects, const struct tc_entry_kind *kind,
                     const void *key, size_t key_size) {
  if (!effects)
    return NULL;
  uint64_t hash = tc_hash((uintptr_t)kind, key, key_size);
  struct header *header = effects->buckets[hash & (effects->bucket_count - 1)];
  for (; header; header = header->next_in_bucket)
    if (header->hash == hash && header->kind == kind && header->key_size == key_size &&
        are_equal(header->entry + kind->size, key, key_size))
      return header->entry;
  return NULL;
}

void *tc_find_entry(const struct tc_entry_kind *kind, const void *key, size_t key_size) {
  return find_in(tc_mode() == TC_IDLE ? NULL : *tc_effects_slot(), kind, key, key_size);
}

static struct header *make_entry(struct tc_effects *effects, const struct tc_entry_kind *kind,
                                 size_t key_size) {
  struct header *header = effects ? tc_scratch(sizeof *header + kind->size + key_size) : NULL;
  if (!header)
    return NULL;
  header->kind = kind;
  header->key_size = key_size;
  *(effects->last_made ? &effects->last_made->next_made : &effects->first_made) = header;
  effects->last_made = header;
  return header;
}

static void add_to_bucket(struct header **buckets, size_t count, struct header *header) {
  struct header **bucket = &buckets[header->hash & (count - 1)];
  header->next_in_bucket = *bucket;
  *bucket = header;
}

static bool grow_buckets(struct tc_effects *effects) {
  size_t count = 4 * effects->bucket_count;
  struct header **buckets = tc_scratch(count * sizeof(struct header *));
  if (!buckets)
    return false;
  for (size_t i = 0; i < effects->bucket_count; i++)
    for (struct header *header = effects->buckets[i], *next; header; header = next) {
      next = header->next_in_bucket;
      add_to_bucket(buckets, count, header);
    }
  effects->buckets = buckets;
  effects->bucket_count = count;
  return true;
}

static void *entry_in(struct tc_effects *effects, const struct tc_entry_kind *kind, const void *key,
                      size_t key_size) {
  void *entry = find_in(effects, kind, key, key_size);
  if (entry)
    return entry;
  struct header *header = make_entry(effects, kind, key_size);
  if (!header)
    return NULL;
  if (++effects->keyed_count > effects->bucket_count && !grow_buckets(effects))
    return NULL;
  header->hash = tc_hash((uintptr_t)kind, key, key_size);
  if (key_size > 0)
    memcpy(header->entry + kind->size, key, key_size);
  add_to_bucket(effects->buckets, effects->bucket_count, header);
  return header->entry;
}

void *tc_entry(const struct tc_entry_kind *kind, const void *key, size_t key_size) {
  return entry_in(open_record(), kind, key, key_size);
}

void *tc_shared_entry(const struct tc_entry_kind *kind, const void *key, size_t key_size) {
  open_record(); /* whose finishing ends the shared one */
  if (!shared_record)
    shared_record = new_record();
  return entry_in(shared_record, kind, key, key_size);
}

void *tc_unkeyed_entry(const struct tc_entry_kind *kind) {
  struct header *header = make_entry(open_record(), kind, 0);
  return header ? header->entry : NULL;
}

void tc_rewind_count(void *entry) {
  *(unsigned *)entry = 0;
}

void *tc_workspace(size_t size) {
  struct tc_effects *effects = open_record();
  if (!effects)
    return NULL;
  if (effects->workspace && size <= effects->workspace_size)
    return effects->workspace;
  size_t capacity = effects->workspace ? 2 * effects->workspace_size : SMALLEST_WORKSPACE;
  if (capacity < size)
    capacity = tc_smaller(size, PTRDIFF_MAX);
  void *workspace = tc_scratch(capacity);
  if (!workspace)
    return NULL;
  if (effects->workspace)
    memcpy(workspace, effects->workspace, effects->workspace_size);
  effects->workspace = workspace;
  effects->workspace_size = capacity;
  return workspace;
}

void tc_effects_rewind(struct tc_effects *effects) {
  for (struct header *header = effects->first_made; header; header = header->next_made)
    if (header->kind->rewind)
      header->kind->rewind(header->entry);
}

static struct header *first_of(const struct tc_effects *effects) {
  return effects ? effects->first_made : NULL;
}

static void compare_entries(struct tc_effects *effects, const struct tc_comparison *comparison) {
  for (struct header *header = first_of(effects); header; header = header->next_made)
    if (header->kind->compare)
      header->kind->compare(header->entry, comparison);
}

void tc_effects_compare(struct tc_effects *effects, bool skip_unsteady, tc_effect_sink *sink,
                        tc_effect_excuse *excuses, void *context) {
  int saved_errno = errno;
  compare_entries(effects,
                  &(struct tc_comparison){TC_LIVE_RUN, skip_unsteady, sink, context, excuses});
  errno = saved_errno;
}

static void *counterpart(const struct header *header, const struct tc_effects *other) {
  return find_in(other, header->kind, header->entry + header->kind->size, header->key_size);
}

void tc_effects_compare_apart(struct tc_effects *old_effects, struct tc_effects *new_effects,
                              tc_effect_sink *sink, tc_effect_excuse *excuses, void *context) {
  if (!old_effects && !new_effects)
    return;
  int saved_errno = errno;
  struct tc_comparison comparison = {TC_LAST_REPLAY, false, sink, context, excuses};
  for (struct header *header = first_of(new_effects); header; header = header->next_made)
    if (header->kind->compare_apart)
      header->kind->compare_apart(counterpart(header, old_effects), header->entry, &comparison);
  for (struct header *header = first_of(old_effects); header; header = header->next_made)
    if (header->kind->compare_apart && !counterpart(header, new_effects))
      header->kind->compare_apart(header->entry, NULL, &comparison);
  compare_entries(shared_record, &comparison);
  errno = saved_errno;
}

void tc_effects_finish(struct tc_effects *effects) {
  int saved_errno = errno;
  for (struct header *header = first_of(effects); header; header = header->next_made)
    if (header->kind->finish)
      header->kind->finish(header->entry);
  if (shared_record) /* threads of a shadow build only read it */
    shared_record = NULL;
  errno = saved_errno;
}

void tc_report_state(const struct tc_comparison *comparison, const char *path,
                     const char *old_value, const char *new_value) {
  struct tc_effect_difference difference = {
      .path = path, .identity = path, .old_value = old_value, .new_value = new_value};
  comparison->sink(&difference, comparison->context);
}

struct answer {
  struct answer *next;
  char bytes[];
};

struct answers {
  struct answer *first;
  struct answer *last;
  const struct answer *given; /* the latest that this replay got */
  size_t repeats;
};

static void rewind_answers(void *entry) {
  struct answers *answers = entry;
  answers->given = NULL;
  answers->repeats = 0;
}

static const struct tc_entry_kind answers_kind = {.size = sizeof(struct answers),
                                                  .rewind = rewind_answers};

bool tc_recall(const struct tc_question *question, void *answer, size_t size) {
  if (!tc_replaying())
    return false;
  struct answers *answers = tc_find_entry(&answers_kind, question, sizeof *question);
  if (!answers || !answers->first)
    return false;
  const struct answer *next = answers->given ? answers->given->next : answers->first;
  if (next)
    answers->given = next;
  else
    answers->repeats++;
  memcpy(answer, answers->given->bytes, size);
  return true;
}

void tc_remember(const struct tc_question *question, const void *answer, size_t size) {
  struct answers *answers = tc_entry(&answers_kind, question, sizeof *question);
  struct answer *added = answers ? tc_scratch(sizeof *added + size) : NULL;
  if (!added)
    return;
  memcpy(added->bytes, answer, size);
  *(answers->last ? &answers->last->next : &answers->first) = added;
  answers->last = added;
  answers->given = added;
}

size_t tc_repeats(const struct tc_question *question) {
  const struct answers *answers = tc_find_entry(&answers_kind, question, sizeof *question);
  return answers ? answers->repeats : 0;
}

struct result {
  long value;
  int error;
};

bool tc_recall_result(const struct tc_question *question, long *result) {
  struct result answer;
  if (!tc_recall(question, &answer, sizeof answer))
    return false;
  if (answer.value < 0)
    errno = answer.error;
  *result = answer.value;
  return true;
}

long tc_remember_result(const struct tc_question *question, long result) {
  struct result answer = {result, errno};
  tc_remember(question, &answer, sizeof answer);
  return result;
}
