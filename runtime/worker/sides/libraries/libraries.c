/* Gives each side its copy of the libraries' state while it runs, and the worker its own back. */
#include "core/exceptions.h"
#include "core/hooks.h"
#include "core/registry.h"
#include "internal.h"
#include "support/asan.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

TC_WEAK void set_up_cxx_streams(void *) __asm__("_ZNSt8ios_base4InitC1Ev");

static struct tc_sides *sides; /* the hooks are passed no context */
static struct tc_image_of_libraries initial, workers, images[TC_SIDES];
static enum { UNTRIED, READY, IMPOSSIBLE } readiness;
static bool is_in_use; /* by the running input */
static bool is_loaded;
static bool was_entered; /* since it was loaded */
static bool has_image[TC_SIDES];
static enum { UNKNOWN, SAME, DIFFERENT } likeness;
static const char *latest_call;
static bool is_calling_libc;

/* unsetenv and putenv change `environ` in place, so it is moved into the libraries' heap. */
static void copy_environment(void) {
  size_t count = 0;
  while (environ[count])
    count++;
  size_t size = (count + 1) * sizeof *environ;
  environ = (char **)memcpy(tc_library_allocate(size, 0), (void *)environ, size);
}

/* The real stdin and stdout are made unbuffered, so that every byte reaches the models at once. */
static void make_initial_image(void) {
  tc_map_library_heap();
  tc_remember_variables(sides);
  tc_save_variables(&workers);
  tc_load_variables(&initial);
  tc_rebind_imports(tc_binding_for_libraries);
  copy_environment();
  __fpurge(stdout);
  (void)setvbuf(stdout, NULL, _IONBF, 0);
  (void)setvbuf(stdin, NULL, _IONBF, 0);
  tc_save_variables(&initial);
  tc_save_heap(&initial);
  tc_load_variables(&workers);
}

static const struct tc_image_of_libraries *image_of(enum tc_side side) {
  return has_image[side] ? &images[side] : &initial;
}

static void load(enum tc_side side) {
  tc_save_variables(&workers);
  tc_load_variables(image_of(side));
  tc_load_heap(image_of(side));
  fesetround((int)tc_library_heap->rounding);
  is_loaded = true;
  tc_arm_traps(true);
}

/* The side may have set a library's variable, such as opterr, before its image was loaded. This
 * moves such writes from the worker's image to the side's. */
static void move_written_variables(void) {
  const struct tc_journal *journal = &sides->thread->journal;
  for (const struct tc_line *line = tc_journal_lines(journal);
       line < tc_journal_lines(journal) + journal->lines.count; line++) {
    bool may_be_theirs = tc_saved_variable(&workers, line->address, 1) ||
                         tc_saved_variable(&workers, line->address + TC_LINE - 1, 1);
    for (size_t at = 0; may_be_theirs && at < TC_LINE; at++) {
      char *saved = line->marks[at] ? tc_saved_variable(&workers, line->address + at, 1) : NULL;
      if (saved) {
        ((char *)line->address)[at] = *saved;
        *saved = (char)line->before[at];
      }
    }
  }
}

static void enter(tc_code *function, const char *name) {
  latest_call = name ? name : "a library";
  is_calling_libc = tc_range_has(tc_objects.libc, (uintptr_t)function);
  was_entered = true;
  tc_expect_exceptions(sides->thread);
  if (LIKELY(is_loaded))
    return;
  int error = errno;
  if (readiness == UNTRIED) {
    readiness = tc_set_traps() ? READY : IMPOSSIBLE;
    if (readiness == READY)
      make_initial_image();
  }
  if (readiness != READY)
    tc_give_up("calls %s, which twincall cannot see into before Linux 5.11", latest_call);
  is_in_use = true;
  load(sides->thread->side);
  move_written_variables();
  errno = error;
}

/* Placed in the sides' section, so that traps.c takes setlocale's system calls for a side's. */
__attribute__((section(TC_SECTION_OF_SIDES))) static char *set_locale(int category,
                                                                      const char *locale) {
  tc_code *function = tc_library_function((tc_code *)setlocale, "setlocale");
  enter(function, "setlocale");
  char *volatile result = ((__typeof__(setlocale) *)function)(category, locale);
  return result;
}

static bool owns(const void *address) {
  return tc_is_in_library_heap((uintptr_t)address);
}

/* Whatever libc sets up on first use is set up now, so that it is in the initial image. */
void tc_open_libraries(struct tc_sides *opened) {
  static const struct tc_library_hooks hooks = {
      tc_library_function, enter, set_locale, owns, tc_library_block_size, tc_library_release};
  sides = opened;
  tc_trace_capture(&(struct tc_trace){0});
  if (set_up_cxx_streams)
    set_up_cxx_streams(&(char){0});
  tc_list_objects();
  tc_list_variables();
  tc_save_variables(&initial);
  tc_hooks.libraries = &hooks;
}

void tc_resume_libraries(enum tc_side side) {
  if (is_in_use)
    load(side);
}

void tc_suspend_libraries(struct tc_outcome *outcome) {
  if (!is_loaded)
    return;
  const enum tc_side side = sides->thread->side;
  tc_arm_traps(false);
  tc_library_heap->rounding = fegetround();
  fesetround(FE_TONEAREST);
  tc_save_variables(&images[side]);
  tc_save_heap(&images[side]);
  tc_load_variables(&workers);
  has_image[side] = true;
  is_loaded = false;
  likeness = UNKNOWN;
  if (!was_entered)
    return;
  was_entered = false;
  sides->compared_blocks += sides->apart.held_bytes[side] / TC_LINE;
  if (!tc_announce_library_writes(sides, side) && outcome->ending != TC_FAULTED) {
    outcome->ending = TC_FAULTED;
    outcome->what = "a library writes past the end of a block";
  }
}

/* Rewinding may put a side's values into the libraries' variables, so the worker's own values are
 * saved before it and restored after. */
void tc_rewind_with_libraries(void) {
  if (is_in_use)
    tc_save_variables(&workers);
  tc_journal_rewind(&sides->thread->journal);
  if (!is_in_use)
    return;
  tc_load_variables(&workers);
  tc_undo_library_writes(sides);
  is_in_use = has_image[TC_OLD] = has_image[TC_NEW] = false;
}

/* libc's own functions cannot use a model's stream, and a library must not call the real free. */
void *__twincall_hand_over(void *pointer) {
  if (!is_loaded)
    return pointer;
  if (tc_is_stream_address(pointer) && is_calling_libc)
    tc_give_up("calls %s on a stream, which twincall cannot see into", latest_call);
  tc_note_handed_block(sides, (uintptr_t)pointer);
  tc_code *model = tc_libc_by_address((tc_code *)pointer);
  return model ? (void *)model : pointer;
}

struct tc_range tc_library_bytes(enum tc_side side, uintptr_t address) {
  if (!is_in_use || is_loaded)
    return (struct tc_range){0};
  const struct tc_image_of_libraries *image = image_of(side);
  size_t offset = address - (uintptr_t)tc_library_heap;
  if (offset < image->heap.count)
    return (struct tc_range){(uintptr_t)image->heap.items + offset, image->heap.count - offset};
  const char *saved = tc_saved_variable(image, address, 1);
  return (struct tc_range){(uintptr_t)saved,
                           saved ? image->variables + tc_size_of_variables() - saved : 0};
}

struct tc_range tc_library_block(enum tc_side side, uintptr_t address) {
  const struct tc_image_of_libraries *image = image_of(side);
  const char *saved = (const char *)tc_library_bytes(side, address).start;
  for (const struct tc_library_block *block = NULL;
       saved && (block = tc_next_library_block(image, block));) {
    size_t offset = saved - (const char *)(block + 1);
    if (offset <= block->size)
      return (struct tc_range){address - offset, block->size};
  }
  return (struct tc_range){address, 0};
}

struct tc_range tc_library_part(enum tc_side side, int part) {
  const struct tc_image_of_libraries *image = &images[side];
  if (!has_image[side])
    return (struct tc_range){0};
  return part == 0 ? (struct tc_range){(uintptr_t)image->variables, tc_size_of_variables()}
                   : (struct tc_range){(uintptr_t)image->heap.items, image->heap.count};
}

bool tc_libraries_differ(void) {
  if (is_in_use && likeness == UNKNOWN)
    likeness = tc_digest_of(sides, image_of(TC_OLD), &initial) ==
                       tc_digest_of(sides, image_of(TC_NEW), &initial)
                   ? SAME
                   : DIFFERENT;
  return is_in_use && likeness == DIFFERENT;
}

const char *tc_latest_library_call(void) {
  return latest_call;
}
