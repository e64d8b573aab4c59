/* Gives a variadic function each of its variable arguments as it is about to read it, in the type
 * that it reads. So the arguments fit the format, whatever language that is in. */
#include "calls.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_FIELD = 4096 };

/* A va_list, by the ABI of x86-64. */
struct list {
  uint32_t integer_offset;
  uint32_t float_offset;
  uint64_t *next;
  void *registers;
};

static struct tc_caller *running; /* the project passes the hooks no context of ours */
static struct tc_decoded *call;
static uint64_t slots[TC_SIDES][TC_MOST_EXTRAS + 1];
static size_t filled[TC_SIDES];

/* Puts a va_list after the named arguments, for the thunk to start the function with. Its offsets
 * say that all registers are used up, so each va_arg reads from `slots`. */
void tc_open_extras(struct tc_caller *caller, struct tc_decoded *decoded, uint8_t *frame) {
  const enum tc_side side = caller->sides->thread->side;
  const struct tc_type *signature = decoded->callable->side[side].signature;
  size_t end = decoded->callable->side[side].result_in_memory ? sizeof(void *) : 0;
  if (signature->member_count > 0) {
    const struct tc_member *last = &tc_members_of(signature)[signature->member_count - 1];
    size_t size = last->flags & TC_MEMBER_INDIRECT ? sizeof(void *) : tc_type_of(last)->size;
    end = last->position / 8 + (size + 7) / 8 * 8;
  }
  memcpy(frame + end, &(struct list){48, 304, slots[side], NULL}, sizeof(struct list));
  running = caller;
  call = decoded;
  filled[side] = 0;
}

static struct tc_turn *running_turn(void) {
  return &running->stock.turns[running->sides->call];
}

const uint64_t *tc_extras_of(enum tc_side side, size_t *count) {
  *count = filled[side];
  return slots[side];
}

/* Only the old side says which calls are valid, so only it may drop one. */
static void refuse(const char *what) {
  if (running->sides->thread->side == tc_first_side())
    __twincall_drop();
  tc_give_up("only the new side reads a variable argument %s", what);
}

static bool are_passed_alike(const struct tc_member *one, const struct tc_member *other) {
  return tc_type_of(one)->kind == tc_type_of(other)->kind &&
         tc_type_of(one)->size <= tc_type_of(other)->size;
}

static void fill_slot(size_t position) {
  struct tc_sides *sides = running->sides;
  const enum tc_side side = sides->thread->side;
  const struct tc_value *value = &call->extras[position];
  const size_t first = sides->thread->heap.blocks.count;
  slots[side][position] = 0;
  if (value->kind == TC_ADDRESS && tc_target_of(value->type)->kind == TC_STRUCT &&
      __twincall_plan.flags & TC_HAS_RELAID_INTERFACE)
    __twincall_drop(); /* it would be laid out for one side alone */
  tc_build_value(running, value, (uint8_t *)&slots[side][position]);
  tc_claim_blocks(sides, first, side);
  if (value->kind == TC_ADDRESS)
    tc_add_root(sides, side, slots[side][position]);
}

/* Returns whether the first side read that argument too, and in the same way. */
static bool give_extra(size_t position, unsigned reading) {
  struct tc_turn *turn = running_turn();
  const enum tc_side side = running->sides->thread->side;
  if (position > turn->reading_count || position == TC_MOST_EXTRAS)
    refuse("past the last that twincall passes");
  if (reading == TC_READS_UNKNOWN && (position == turn->reading_count || side == tc_first_side()))
    refuse("of a type that twincall cannot generate");
  if (position == turn->reading_count)
    turn->readings[turn->reading_count++] = (uint16_t)reading;
  tc_recall_extras(call, turn);
  while (filled[side] <= position)
    fill_slot(filled[side]++);
  bool fits = reading != TC_READS_UNKNOWN &&
              are_passed_alike(tc_reading(reading), tc_reading(turn->readings[position]));
  if (!fits && side == tc_first_side())
    __twincall_drop();
  return fits && position < filled[tc_first_side()];
}

/* The index of the slot among ours. SIZE_MAX for a variadic call that the project itself made. */
static size_t position_of(const uint64_t *slot) {
  size_t position =
      running ? ((uintptr_t)slot - (uintptr_t)slots[running->sides->thread->side]) / sizeof *slot
              : SIZE_MAX;
  return position <= TC_MOST_EXTRAS ? position : SIZE_MAX;
}

void __twincall_va_arg(uint64_t *slot, uint64_t reading) {
  size_t position = position_of(slot);
  if (position != SIZE_MAX && !give_extra(position, (unsigned)reading))
    running->has_unknown_extra = true;
}

/* Skips a width or a precision in a format, and supplies the argument for a `*`. */
static const char *skip_amount(const char *at, size_t *position) {
  char *end = (char *)at + 1;
  long amount = 0;
  if (*at == '*') {
    give_extra(*position, TC_READS_INT);
    amount = (int)slots[running->sides->thread->side][(*position)++];
  } else if (*at >= '0' && *at <= '9') {
    amount = strtol(at, &end, 10);
  } else {
    return at;
  }
  if (labs(amount) > WIDEST_FIELD)
    __twincall_drop();
  return end;
}

static unsigned reading_for(const char *size, size_t length, char conversion) {
  bool is_known = length < 2 || (length == 2 && size[0] == size[1] && strchr("hl", *size));
  if (!conversion || !is_known)
    return TC_READS_UNKNOWN;
  if (strchr("diouxX", conversion))
    return length == 0 || *size == 'h' ? TC_READS_INT : TC_READS_LONG;
  if (strchr("fFeEgGaA", conversion))
    return length == 0 || (length == 1 && *size == 'l') ? TC_READS_DOUBLE : TC_READS_UNKNOWN;
  if (length > 0 || !strchr("csp", conversion))
    return TC_READS_UNKNOWN;
  return conversion == 'c'   ? TC_READS_INT
         : conversion == 's' ? TC_READS_STRING
                             : TC_READS_ONLY_NULL;
}

void __twincall_va_printf(const char *format, const void *list) {
  size_t position = position_of(((const struct list *)list)->next);
  if (position == SIZE_MAX || !format)
    return;
  tc_will_read_string(format, SIZE_MAX);
  for (const char *at = strchr(format, '%'); at; at = strchr(at + 1, '%')) {
    at++;
    if (*at == '%' || *at == 'm')
      continue;
    at = skip_amount(at + strspn(at, "-+ #0'"), &position);
    at = *at == '.' ? skip_amount(at + 1, &position) : at;
    const size_t length = strspn(at, "hljzt");
    const unsigned reading = reading_for(at, length, at[length]);
    if (reading == TC_READS_UNKNOWN)
      refuse("for a conversion that twincall does not pass to printf");
    give_extra(position++, reading);
    at += length;
  }
}

/* The call must not free a variable argument, since the witness passes literals and locals. */
void tc_close_extras(struct tc_caller *caller) {
  const enum tc_side side = caller->sides->thread->side;
  for (size_t i = 0; i < filled[side]; i++) {
    if (call->extras[i].kind != TC_ADDRESS || !tc_is_freed(caller->sides, slots[side][i]))
      continue;
    if (side == tc_first_side())
      __twincall_drop();
    tc_fault("frees a variable argument that belongs to the caller");
  }
}
