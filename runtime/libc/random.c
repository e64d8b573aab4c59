/* Random numbers. Each run draws from its own copy of libc's generator, and the live run moves the
 * real one along with it. True randomness is a stream of bytes that all runs share.
 * Sides that run apart start as a new process does, and their stream is fixed. */
#include "apart.h"

struct draws {
  unsigned long count;
  bool was_seeded;
};

enum { SHOWN_SIZE = 96 };

static const char *show_draws(char *value, struct draws draws, long next) {
  snprintf(value, SHOWN_SIZE, "%s%lu drawn, next is %ld", draws.was_seeded ? "seeded, then " : "",
           draws.count, next);
  return value;
}

static void report_draws(const struct tc_comparison *comparison, const char *path, struct draws old,
                         long old_next, struct draws new, long new_next) {
  char old_value[SHOWN_SIZE];
  char new_value[SHOWN_SIZE];
  tc_report_state(comparison, path, show_draws(old_value, old, old_next),
                  show_draws(new_value, new, new_next));
}

/* The generator behind rand and random. In a table as initstate lays it out, the first word tells
 * its size and position. */
enum { TABLE_WORDS = 64, TABLE_TYPES = 5 };

struct additive {
  bool is_copied;
  struct additive_state {
    struct random_data data; /* points into the table */
    int32_t table[TABLE_WORDS];
  } runs[TC_RUN_COUNT];
  struct draws draws[TC_RUN_COUNT];
};

static void load_table(struct additive_state *state, const int32_t *table) {
  int32_t previous[2]; /* setstate_r needs one to leave */
  state->data = (struct random_data){0};
  initstate_r(1, (char *)previous, sizeof previous, &state->data);
  memcpy(state->table, table, sizeof state->table);
  setstate_r((char *)state->table, &state->data);
}

static void rewind_additive(void *entry) {
  struct additive *generator = entry;
  load_table(&generator->runs[TC_LAST_REPLAY], generator->runs[TC_AT_START].table);
  generator->draws[TC_LAST_REPLAY] = (struct draws){0};
}

static long peek_additive(const struct additive_state *state) {
  const struct random_data *data = &state->data;
  if (data->rand_type == 0)
    return (long)(((uint32_t)data->state[0] * 1103515245U + 12345U) & INT32_MAX);
  return ((uint32_t)*data->fptr + (uint32_t)*data->rptr) >> 1;
}

static void compare_additive_runs(const struct tc_comparison *comparison,
                                  const struct additive *old, const struct additive *new) {
  const struct additive_state *old_state = &old->runs[TC_LAST_REPLAY];
  const struct additive_state *new_state = &new->runs[comparison->new_run];
  if (!old->is_copied || !new->is_copied ||
      memcmp(old_state->table, new_state->table, sizeof old_state->table) == 0)
    return;
  report_draws(comparison, "rand()", old->draws[TC_LAST_REPLAY], peek_additive(old_state),
               new->draws[comparison->new_run], peek_additive(new_state));
}

static void compare_additive(void *entry, const struct tc_comparison *comparison) {
  compare_additive_runs(comparison, entry, entry);
}

static const struct additive *unused_additive(void) {
  enum { DEFAULT_TABLE_SIZE = 128 };
  static struct additive generator;
  if (!generator.is_copied) {
    struct additive_state *start = &generator.runs[TC_AT_START];
    initstate_r(1, (char *)start->table, DEFAULT_TABLE_SIZE, &start->data);
    rewind_additive(&generator);
    generator.is_copied = true;
  }
  return &generator;
}

static void compare_additive_apart(const void *old, const void *new,
                                   const struct tc_comparison *comparison) {
  compare_additive_runs(comparison, old ? old : unused_additive(), new ? new : unused_additive());
}

static const struct tc_entry_kind additive_kind = {.size = sizeof(struct additive),
                                                   .rewind = rewind_additive,
                                                   .compare = compare_additive,
                                                   .compare_apart = compare_additive_apart};

/* libc shows its table only when it is given another. */
static void copy_real_table(int32_t *table) {
  static const size_t sizes[TABLE_TYPES] = {8, 32, 64, 128, 256};
  int32_t stand_in[2];
  char *real = initstate(1, (char *)stand_in, sizeof stand_in);
  memcpy(table, real, sizeof *table);
  memcpy(table, real, sizes[table[0] % TABLE_TYPES]);
  setstate(real);
}

static struct additive *additive_generator(const char *function) {
  tc_synchronise(function);
  struct additive *generator = tc_entry(&additive_kind, NULL, 0);
  if (generator && !generator->is_copied) {
    if (tc_runs_apart())
      generator->runs[TC_AT_START] = unused_additive()->runs[TC_AT_START];
    else
      copy_real_table(generator->runs[TC_AT_START].table);
    load_table(&generator->runs[TC_LIVE_RUN], generator->runs[TC_AT_START].table);
    rewind_additive(generator);
    generator->is_copied = true;
  }
  return generator;
}

static long draw_additive(const char *function) {
  struct additive *generator = additive_generator(function);
  int32_t number = 0;
  if (generator) {
    random_r(&generator->runs[tc_this_run()].data, &number);
    generator->draws[tc_this_run()].count++;
  }
  return tc_replaying() ? number : random();
}

static void seed_additive(const char *function, unsigned seed) {
  struct additive *generator = additive_generator(function);
  if (generator) {
    srandom_r(seed, &generator->runs[tc_this_run()].data);
    generator->draws[tc_this_run()] = (struct draws){.was_seeded = true};
  }
  if (!tc_replaying())
    srandom(seed);
}

int tc_model_rand(void) {
  return (int)draw_additive("rand");
}

long tc_model_random(void) {
  return draw_additive("random");
}

void tc_model_srand(unsigned seed) {
  seed_additive("srand", seed);
}

void tc_model_srandom(unsigned seed) {
  seed_additive("srandom", seed);
}

int tc_model_rand_r(unsigned *seed) {
  tc_will_write(seed, sizeof *seed);
  return rand_r(seed);
}

/* The generator behind drand48: x becomes a * x + c, in three 16-bit words. */
struct congruential {
  bool is_copied;
  struct drand48_data runs[TC_RUN_COUNT];
  struct draws draws[TC_RUN_COUNT];
};

static void rewind_congruential(void *entry) {
  struct congruential *generator = entry;
  generator->runs[TC_LAST_REPLAY] = generator->runs[TC_AT_START];
  generator->draws[TC_LAST_REPLAY] = (struct draws){0};
}

static void compare_congruential_runs(const struct tc_comparison *comparison,
                                      const struct congruential *old,
                                      const struct congruential *new) {
  struct drand48_data old_data = old->runs[TC_LAST_REPLAY];
  struct drand48_data new_data = new->runs[comparison->new_run];
  if (memcmp(old_data.__x, new_data.__x, sizeof old_data.__x) == 0)
    return;
  long old_next;
  long new_next;
  lrand48_r(&old_data, &old_next);
  lrand48_r(&new_data, &new_next);
  report_draws(comparison, "drand48()", old->draws[TC_LAST_REPLAY], old_next,
               new->draws[comparison->new_run], new_next);
}

static void compare_congruential(void *entry, const struct tc_comparison *comparison) {
  compare_congruential_runs(comparison, entry, entry);
}

/* glibc's generator starts as all zeros too. */
static void compare_congruential_apart(const void *old, const void *new,
                                       const struct tc_comparison *comparison) {
  static const struct congruential unused;
  compare_congruential_runs(comparison, old ? old : &unused, new ? new : &unused);
}

static const struct tc_entry_kind congruential_kind = {.size = sizeof(struct congruential),
                                                       .rewind = rewind_congruential,
                                                       .compare = compare_congruential,
                                                       .compare_apart = compare_congruential_apart};

static uint64_t step_from(unsigned short start) {
  unsigned short x[3] = {start, 0, 0};
  nrand48(x);
  return x[0] | (uint64_t)x[1] << 16 | (uint64_t)x[2] << 32;
}

/* seed48 shows x but resets a and c, so those are worked out first and then put back. */
static void copy_real_congruential(struct drand48_data *copy) {
  uint64_t c = step_from(0);
  uint64_t a = step_from(1) - c;
  const unsigned short *x = seed48((unsigned short[3]){0});
  unsigned short parameters[7] = {x[0], x[1], x[2], a, a >> 16, a >> 32, c};
  lcong48(parameters);
  lcong48_r(parameters, copy);
}

static struct congruential *congruential_generator(const char *function) {
  tc_synchronise(function);
  struct congruential *generator = tc_entry(&congruential_kind, NULL, 0);
  if (generator && !generator->is_copied && !tc_runs_apart()) {
    copy_real_congruential(&generator->runs[TC_AT_START]);
    generator->runs[TC_LIVE_RUN] = generator->runs[TC_AT_START];
    rewind_congruential(generator);
    generator->is_copied = true;
  }
  return generator;
}

#define DRAWS_48_BITS(type, name, name_with_own_state)                                             \
  type tc_model_##name(void) {                                                                     \
    struct congruential *generator = congruential_generator(#name);                                \
    type number = 0;                                                                               \
    if (generator) {                                                                               \
      name##_r(&generator->runs[tc_this_run()], &number);                                          \
      generator->draws[tc_this_run()].count++;                                                     \
    }                                                                                              \
    return tc_replaying() ? number : name();                                                       \
  }                                                                                                \
                                                                                                   \
  type tc_model_##name_with_own_state(unsigned short x[3]) {                                       \
    tc_will_write(x, 3 * sizeof *x);                                                               \
    return name_with_own_state(x);                                                                 \
  }

DRAWS_48_BITS(double, drand48, erand48)
DRAWS_48_BITS(long, lrand48, nrand48)
DRAWS_48_BITS(long, mrand48, jrand48)

void tc_model_srand48(long seed) {
  struct congruential *generator = congruential_generator("srand48");
  if (generator) {
    srand48_r(seed, &generator->runs[tc_this_run()]);
    generator->draws[tc_this_run()] = (struct draws){.was_seeded = true};
  }
  if (!tc_replaying())
    srand48(seed);
}

struct entropy {
  struct tc_image bytes;
  off_t taken;
};

static void rewind_entropy(void *entry) {
  ((struct entropy *)entry)->taken = 0;
}

static const struct tc_entry_kind entropy_kind = {.size = sizeof(struct entropy),
                                                  .rewind = rewind_entropy};

static void take_fixed_bytes(unsigned char *to, size_t size) {
  uint64_t offset = tc_advance(__func__, 0, size);
  for (size_t i = 0; i < size; i++) {
    uint64_t words[] = {offset + i, offset + i};
    to[i] = (unsigned char)tc_hash(TC_EPOCH, words, sizeof words);
  }
}

void tc_take_entropy(void *to, size_t size) {
  if (tc_replaying_apart()) {
    take_fixed_bytes(to, size);
    return;
  }
  struct entropy *entropy = tc_entry(&entropy_kind, NULL, 0);
  if (!entropy) {
    arc4random_buf(to, size);
    return;
  }
  for (size_t done = 0; done < size;) {
    unsigned char *next = (unsigned char *)to + done;
    struct tc_span span = tc_image_span(&entropy->bytes, entropy->taken, size - done);
    if (span.bytes) {
      memcpy(next, span.bytes, span.size);
    } else {
      arc4random_buf(next, span.size);
      tc_image_store(&entropy->bytes, entropy->taken, next, span.size);
    }
    entropy->taken += (off_t)span.size;
    done += span.size;
  }
}

void tc_model_arc4random_buf(void *to, size_t size) {
  tc_will_write(to, size);
  tc_take_entropy(to, size);
}

uint32_t tc_model_arc4random(void) {
  uint32_t number;
  tc_take_entropy(&number, sizeof number);
  return number;
}

uint32_t tc_model_arc4random_uniform(uint32_t bound) {
  if (bound < 2)
    return 0;
  uint32_t number = tc_model_arc4random();
  while (number < -bound % bound) /* these would favour the small results */
    number = tc_model_arc4random();
  return number % bound;
}

ssize_t tc_model_getrandom(void *to, size_t size, unsigned flags) {
  char none;
  if (getrandom(&none, 0, flags) < 0)
    return -1;
  tc_model_arc4random_buf(to, size);
  return (ssize_t)size;
}

int tc_model_getentropy(void *to, size_t size) {
  enum { LARGEST_REQUEST = 256 };
  if (size > LARGEST_REQUEST)
    return tc_fail(EIO);
  tc_model_arc4random_buf(to, size);
  return 0;
}
