#include "core/registry.h"
#include "search.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TRIES = 16, ONE_OF_THE_PATCH_IN = 4, MOST_LEARNED = 24, LONGEST_LEARNED = 1024 };

/* Inputs, words and commands each have a shelf, so that drawing one sort need not skip the
 * others. */
struct shelf {
  struct tc_vector seeds;
  size_t of_patch; /* how many at the start come from the patch */
};

static struct shelf inputs;
static struct shelf words;
static struct shelf commands;

static struct shelf *shelf_for(unsigned kinds) {
  return kinds == TC_WORD_SEED ? &words : kinds == TC_COMMAND_SEED ? &commands : &inputs;
}

static void shelve(struct tc_seed seed) {
  struct shelf *shelf = shelf_for(seed.kind);
  *(struct tc_seed *)tc_push(&shelf->seeds, sizeof seed) = seed;
  shelf->of_patch += seed.is_of_patch && shelf->of_patch + 1 == shelf->seeds.count;
}

static void load_file(const char *path) {
  struct stat status;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0 || fstat(file, &status) != 0)
    tc_die("cannot read the seeds");
  const size_t size = (size_t)status.st_size;
  const uint8_t *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
  close(file);
  if (bytes == MAP_FAILED)
    tc_die("out of memory");
  struct tc_seed_header header;
  for (size_t at = 0; at + sizeof header <= size; at += header.name_size + header.size) {
    memcpy(&header, bytes + at, sizeof header);
    at += sizeof header;
    if (at + header.name_size + header.size > size)
      tc_die("cannot read the seeds");
    shelve((struct tc_seed){bytes + at + header.name_size, header.size, (const char *)bytes + at,
                            header.kind, header.is_of_patch});
  }
}

void tc_load_seeds(const char *path) {
  for (const uint8_t *word = __twincall_plan.guide->keywords; *word; word += 1 + *word)
    shelve((struct tc_seed){word + 1, *word, "", TC_WORD_SEED, false});
  if (path)
    load_file(path);
}

static struct tc_seed learned[MOST_LEARNED];
static size_t learned_count;

void tc_learn_seed(const uint8_t *bytes, size_t size) {
  if (size == 0 || size > LONGEST_LEARNED || learned_count == MOST_LEARNED)
    return;
  learned[learned_count++] =
      (struct tc_seed){memcpy(tc_keep(size), bytes, size), size, "", TC_TEXT_SEED, true};
}

const struct tc_seed *tc_learned_seed(size_t index) {
  return index < learned_count ? &learned[index] : NULL;
}

const struct tc_seed *tc_some_learned_seed(void) {
  return tc_learned_seed(tc_below(learned_count));
}

bool tc_has_seeds(void) {
  return inputs.seeds.count > 0;
}

static bool fits(const struct tc_seed *seed, unsigned kinds, size_t most) {
  return seed->kind & kinds && seed->size <= most;
}

const struct tc_seed *tc_next_seed(size_t *cursor, unsigned kinds, size_t most) {
  const struct shelf *shelf = shelf_for(kinds);
  while (*cursor < shelf->seeds.count) {
    const struct tc_seed *seed = (const struct tc_seed *)shelf->seeds.items + (*cursor)++;
    if (fits(seed, kinds, most))
      return seed;
  }
  return NULL;
}

static const struct tc_seed *draw(unsigned kinds, size_t most) {
  const struct shelf *shelf = shelf_for(kinds);
  const struct tc_seed *seeds = shelf->seeds.items;
  for (int tries = 0; tries < TRIES && shelf->seeds.count > 0; tries++) {
    size_t index = shelf->of_patch && tc_one_in(ONE_OF_THE_PATCH_IN)
                       ? tc_below(shelf->of_patch)
                       : tc_below(1 + tc_below(shelf->seeds.count));
    if (fits(&seeds[index], kinds, most))
      return &seeds[index];
  }
  return tc_next_seed(&(size_t){0}, kinds, most);
}

const struct tc_seed *tc_some_seed(unsigned kinds, size_t most) {
  const struct tc_seed *seed = draw(kinds, most);
  return seed && kinds != TC_WORD_SEED && !seed->is_of_patch && tc_one_in(2)
             ? draw(kinds, seed->size)
             : seed;
}

static size_t turns;

void tc_renew_seeds(void) {
  turns = 0;
}

const struct tc_seed *tc_seed_that_is_due(void) {
  enum { FIRST_RARITY = 4, MOST_HALVINGS = 4, SHORTEST_LAP = 256 };
  static size_t cursor;
  const size_t count = inputs.seeds.count;
  const size_t laps = turns / tc_max(count, SHORTEST_LAP);
  if (count == 0 || !tc_one_in((size_t)FIRST_RARITY << tc_min(laps / 2, MOST_HALVINGS)))
    return NULL;
  if (tc_one_in(4))
    return tc_some_seed(TC_INPUT_SEEDS, SIZE_MAX);
  turns++;
  cursor %= count;
  return tc_next_seed(&cursor, TC_INPUT_SEEDS, SIZE_MAX);
}
