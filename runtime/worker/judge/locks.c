/* One thread is enough to see a race, as in Eraser (Savage et al., 1997): the old side shows which
 * places a lock guards. Memory is shared while another thread could reach it, from a variable or
 * from the object that has the lock. So a node may be filled in before it is linked, and read after
 * it is taken out. */
#include "locks.h"

#include "compare/pairs.h"
#include "lock_orders.h"
#include "worker/sharing.h"

enum { MOST_HELD = 32, MOST_SUSPECTS = 16, MOST_MARKINGS = 32 /* in a call */ };

struct holder {
  struct {
    const void *address;
    bool is_exclusive;
  } held[MOST_HELD];
  size_t count;
  size_t exclusive_count;
  struct tc_lock_orders orders;

  /* In the running call. */
  const void *first_lock;
  size_t takings; /* how often first_lock was taken with no other lock held */
  size_t other_synchronisations;
};

struct suspect {
  const struct tc_shared_place *place;
  uintptr_t address;
  const char *deed;
  bool is_write;
  uint32_t site;
};

static const struct tc_sides *sides; /* the hooks are passed no context */
static struct holder holders[TC_SIDES];
static uint64_t this_call;
static uint64_t first_call; /* of the input */
static size_t markings;
static bool has_marked; /* since the new side last took or released a lock */
static struct suspect suspects[MOST_SUSPECTS];
static size_t suspect_count;

void tc_forget_locks(const struct tc_sides *running) {
  sides = running;
  for (int side = 0; side < TC_SIDES; side++) {
    holders[side].count = holders[side].exclusive_count = holders[side].orders.count = 0;
    holders[side].orders.has_both_orders = false;
  }
  first_call = this_call + 1;
}

void tc_forget_touches(void) {
  this_call++;
  for (int side = 0; side < TC_SIDES; side++) {
    holders[side].first_lock = NULL;
    holders[side].takings = holders[side].other_synchronisations = 0;
  }
  suspect_count = markings = 0;
  has_marked = false;
}

static void release(struct holder *holder, const void *lock) {
  for (size_t i = holder->count; i-- > 0;) {
    if (holder->held[i].address == lock) {
      holder->exclusive_count -= holder->held[i].is_exclusive;
      holder->held[i] = holder->held[--holder->count];
      return;
    }
  }
}

void __twincall_locking(uint64_t locking, const void *lock, int error) {
  struct holder *holder = &holders[sides->thread->side];
  if (error)
    return;
  has_marked = false;
  if (locking == TC_SYNCHRONISES_OTHERWISE) {
    holder->other_synchronisations++;
  } else if (locking == TC_UNLOCKS) {
    release(holder, lock);
  } else if (holder->count < MOST_HELD) {
    /* Only with exactly one lock held: under a common outer lock, either order would be safe. */
    if (locking == TC_LOCKS && holder->count == 1 && holder->held->is_exclusive)
      tc_note_lock_order(&holder->orders, holder->held->address, lock);
    holder->held[holder->count].address = lock;
    holder->held[holder->count++].is_exclusive = locking != TC_LOCKS_FOR_READING;
    holder->exclusive_count += locking != TC_LOCKS_FOR_READING;
    holder->first_lock = holder->first_lock ? holder->first_lock : lock;
    holder->takings += lock == holder->first_lock && holder->count == 1;
  }
}

/* The argument whose block contains the lock, or else the first one that the call does not keep. */
static uintptr_t guarded_argument(void) {
  const struct tc_type *signature = tc_signature(sides, TC_NEW);
  const struct tc_block *owner = tc_block_around(sides, (uintptr_t)holders[TC_OLD].first_lock);
  uintptr_t first = 0;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_block *block = tc_block_around(sides, tc_pointer_argument(sides, TC_OLD, i));
    if (!block || tc_is_new_block(sides, block))
      continue;
    if (block == owner)
      return tc_pointer_argument(sides, TC_NEW, i);
    if (!first && !(tc_members_of(signature)[i].uses & TC_KEPT))
      first = tc_pointer_argument(sides, TC_NEW, i);
  }
  return first;
}

static bool is_shared(const struct tc_block *block) {
  if (block && !has_marked) {
    if (markings++ >= MOST_MARKINGS)
      return false;
    tc_begin_marking(sizeof(void *));
    tc_mark_from_variables(sides);
    tc_mark_from(sides, guarded_argument());
    has_marked = true;
  }
  return !block || tc_is_marked(sides, block);
}

static void suspect(struct tc_shared_place *place, uintptr_t address, const char *deed,
                    bool is_write) {
  const struct tc_block *block = tc_block_around(sides, address);
  if (place->old_bare == this_call ||
      (tc_is_new_block(sides, block) && place->old_bare_in_new_block == this_call) ||
      !is_shared(block))
    return;
  struct suspect *entry = suspects;
  while (entry < suspects + suspect_count && entry->place != place)
    entry++;
  if (entry == suspects + MOST_SUSPECTS)
    return;
  suspect_count += entry == suspects + suspect_count;
  place->suspected = is_write ? this_call : 0;
  *entry = (struct suspect){place, address, deed, is_write, tc_site()};
}

static const char *bare_deed(bool is_write) {
  return !is_write               ? "read with no lock held"
         : holders[TC_NEW].count ? "written under a lock for reading"
                                 : "written with no lock held";
}

/* Intersects the set with the locks that are held. Returns whether this has just made it empty. */
static bool narrow_lockset(struct tc_lockset *set, struct holder *holder, uintptr_t address) {
  uint64_t held = 0;
  for (size_t i = 0; i < holder->count; i++)
    held |= tc_bit_of_lock(&holder->orders, holder->held[i].address);
  const bool is_known = set->call >= first_call && set->address == address;
  const uint64_t before = is_known ? set->locks : UINT64_MAX;
  *set = (struct tc_lockset){this_call, address, before & held};
  return before && !set->locks;
}

/* A patch may rename, split or merge locks, so they are not matched between the sides. A place is
 * suspect if one lock covers all of the old side's accesses, and none covers all of the new
 * side's. */
static void touch_under_lock(struct tc_shared_place *place, uintptr_t address, bool is_write) {
  const enum tc_side side = sides->thread->side;
  if (tc_is_new_block(sides, tc_block_around(sides, address)))
    return;
  const bool has_lost_its_lock = narrow_lockset(&place->locksets[side], &holders[side], address);
  if (side == TC_OLD && has_lost_its_lock)
    place->old_unsettled = this_call;
  if (side == TC_NEW && is_write)
    place->new_written = this_call;
  if (side == TC_NEW && has_lost_its_lock && place->old_unsettled < first_call &&
      place->locksets[TC_OLD].call == this_call && place->old_bare < first_call)
    suspect(place, address, "guarded by one lock in one place, and by another in another",
            is_write);
}

void __twincall_touch(struct tc_shared_place *place, const void *pointer, uint64_t is_write) {
  const enum tc_side side = sides->thread->side;
  const uintptr_t address = (uintptr_t)pointer;
  const bool is_guarded = (is_write ? holders[side].exclusive_count : holders[side].count) > 0;
  if (this_call < first_call || tc_lets_faults_through(sides->thread) || tc_is_on_stack(pointer))
    return;
  if (is_guarded)
    touch_under_lock(place, address, is_write);
  if (side == TC_OLD && is_guarded)
    place->old_guarded = this_call;
  else if (side == TC_OLD && tc_is_new_block(sides, tc_block_around(sides, address)))
    place->old_bare_in_new_block = this_call;
  else if (side == TC_OLD)
    place->old_bare = this_call;
  else if (!is_guarded && holders[TC_OLD].first_lock && place->old_guarded >= first_call &&
           place->suspected != this_call)
    suspect(place, address, bare_deed(is_write), is_write);
}

/* No other thread may use an object while it is destroyed. */
static bool destroys_object(const struct tc_caller *caller) {
  const struct tc_type *signature = tc_signature(sides, TC_NEW);
  for (uint32_t i = 0; i < signature->member_count; i++)
    if ((tc_members_of(signature)[i].uses & (TC_ENDS_OBJECT | TC_IS_COUNTED)) == TC_ENDS_OBJECT)
      return true;
  return caller->has_ended_object;
}

/* Memory that is never written needs no lock, and a block that the call freed was not shared. */
static bool is_race(const struct suspect *suspect) {
  return (suspect->is_write || suspect->place->new_written >= first_call) &&
         !tc_is_freed(sides, suspect->address);
}

static void note_held_locks(struct tc_judge *judge) {
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_text text = tc_text_in(buffer[side], TC_VALUE_TEXT);
    tc_print(&text, "%zu", holders[side].count);
  }
  tc_walk_note(&judge->walk, (struct tc_difference){.kind = TC_KIND_STATE,
                                                    .identity = tc_mix_text(0, "locks held"),
                                                    .path = "locks held",
                                                    .value = {buffer[TC_OLD], buffer[TC_NEW]}});
}

/* A race leaves both sides in the same state, so the input may go on, unless this race is
 * sought. */
static void note_race(struct tc_judge *judge, const struct suspect *suspect) {
  const uint64_t identity = tc_mix_text(0, suspect->place->name);
  const bool had_diverged = judge->has_diverged;
  tc_walk_note(&judge->walk, (struct tc_difference){.kind = TC_KIND_RACE,
                                                    .identity = identity,
                                                    .path = suspect->place->name,
                                                    .value = {"guarded by a lock", suspect->deed},
                                                    .site[TC_NEW] = suspect->site});
  if (tc_variant_of(judge, TC_KIND_RACE, identity, false, 0).family != sides->trial->sought)
    judge->has_diverged = had_diverged;
}

static void note_both_orders(struct tc_judge *judge) {
  tc_walk_note(&judge->walk,
               (struct tc_difference){
                   .kind = TC_KIND_RACE,
                   .identity = tc_mix_text(0, "order of locks"),
                   .path = "order of locks",
                   .value = {"always the same",
                             "two are taken in both orders, so two threads can deadlock"}});
}

void tc_compare_locking(struct tc_judge *judge) {
  if (holders[TC_NEW].orders.has_both_orders && !holders[TC_OLD].orders.has_both_orders)
    note_both_orders(judge);
  if (holders[TC_OLD].takings == 1 && holders[TC_NEW].takings > 1 && !judge->has_diverged)
    judge->walk.undecided = "the new side lets go of a lock and takes it again, where the old side "
                            "holds on to it, so another thread could come between";
  if (suspect_count + holders[TC_NEW].count == 0 || destroys_object(judge->caller))
    return;
  const size_t others[TC_SIDES] = {holders[TC_OLD].other_synchronisations,
                                   holders[TC_NEW].other_synchronisations};
  const bool keeps_lock = holders[TC_NEW].first_lock && holders[TC_NEW].count > 0 &&
                          holders[TC_OLD].count == 0 && others[TC_OLD] <= others[TC_NEW];
  /* If two calls alternate, we cannot tell which is to blame. The search also tries each alone. */
  if (!sides->harness && judge->caller->stock.turns[sides->call].alternates) {
    judge->has_diverged |= keeps_lock;
    return;
  }
  if (keeps_lock)
    note_held_locks(judge);
  if (others[TC_NEW] > others[TC_OLD])
    return;
  for (const struct suspect *entry = suspects; entry < suspects + suspect_count; entry++)
    if (is_race(entry))
      note_race(judge, entry);
}
