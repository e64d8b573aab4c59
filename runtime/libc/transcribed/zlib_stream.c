/* zlib runs only on the live side. It writes into a buffer of ours, so that its output can be
 * announced before the program gets it, and it reaches the program's allocator through us, so that
 * a replay can make the same calls of its own allocator. */
#include "zlib_stream.h"

#include "core/registry.h"
#include "core/thread.h"

enum { SMALL_OUTPUT = 2048 };

/* A call that zlib made of the program's allocator. */
struct allocator_call {
  struct allocator_call *next;
  struct allocator_call *next_held;
  bool frees;
  unsigned items, size;
  void *address;
  void *contents; /* of a block, as zlib last had it */
};

struct answer {
  bool has_returned;
  long result;
  struct tc_z_stream after;
  bool sets_message;
  struct allocator_call *first_call, *last_call;
  size_t input_size, output_size;
  unsigned char *bytes; /* the input that was used, and then the output */
};

struct live_call {
  struct tc_z_stream *stream;
  struct tc_z_stream before;
  struct answer *answer; /* only to be used while the mode is TC_LIVE */
  unsigned char *buffer; /* NULL if there is no output */
  size_t delivered;
};

static _Thread_local struct live_call *running __attribute__((tls_model("initial-exec")));

static long call_real(const struct tc_zlib_function *function, struct tc_z_stream *stream,
                      const long *arguments) {
  return ((long (*)(void *, long, long, long, long, long, long, long))function->real)(
      stream, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5],
      arguments[6]);
}

/* The blocks that the stream got during this twin call, and has not freed. */
static struct allocator_call **held_by(const struct tc_z_stream *stream) {
  static const struct tc_entry_kind kind = {.size = sizeof(struct allocator_call *)};
  uintptr_t key = (uintptr_t)stream;
  return tc_entry(&kind, &key, sizeof key);
}

static void copy_held_blocks(const struct tc_z_stream *stream, const void *freed) {
  for (struct allocator_call **link = held_by(stream); link && *link;) {
    struct allocator_call *block = *link;
    memcpy(block->contents, block->address, tc_product(block->items, block->size));
    if (block->address == freed)
      *link = block->next_held;
    else
      link = &block->next_held;
  }
}

static void *allocate_for_zlib(void *opaque, unsigned items, unsigned size);
static void free_for_zlib(void *opaque, void *address);

static void hand_to_zlib(struct live_call *call) {
  running = call;
  if (call->stream->zalloc)
    call->stream->zalloc = allocate_for_zlib;
  if (call->stream->zfree)
    call->stream->zfree = free_for_zlib;
  if (call->buffer)
    call->stream->next_out = call->buffer + call->delivered;
}

/* The program's code must never see our pointers in its stream: it may leave by longjmp. */
static void hand_to_program(struct live_call *call) {
  if (call->stream->zalloc == allocate_for_zlib)
    call->stream->zalloc = call->before.zalloc;
  if (call->stream->zfree == free_for_zlib)
    call->stream->zfree = call->before.zfree;
  if (!call->buffer)
    return;
  size_t made = (size_t)(call->stream->next_out - call->buffer);
  tc_deliver(call->before.next_out + call->delivered, call->buffer + call->delivered,
             made - call->delivered);
  call->delivered = made;
  call->stream->next_out = call->before.next_out + made;
}

static struct allocator_call *note_allocator_call(struct live_call *call,
                                                  struct allocator_call made) {
  struct allocator_call *noted = tc_mode() == TC_LIVE ? tc_scratch(sizeof *noted) : NULL;
  if (!noted)
    return NULL;
  struct answer *answer = call->answer;
  *noted = made;
  *(answer->last_call ? &answer->last_call->next : &answer->first_call) = noted;
  return answer->last_call = noted;
}

/* zlib's writes to the block are announced all at once. */
static void hold_block(struct tc_z_stream *stream, struct allocator_call *block) {
  size_t size = tc_product(block->items, block->size);
  block->contents = tc_scratch(size);
  struct allocator_call **held = held_by(stream);
  if (!held)
    return;
  block->next_held = *held;
  *held = block;
  tc_will_write(block->address, size);
}

#define OF_THIS_SIDE(function) ((__typeof__(function))tc_callback((tc_code *)(function)))

static void *allocate_for_zlib(void *opaque, unsigned items, unsigned size) {
  struct live_call *call = running;
  if (tc_is_in_zlib((tc_code *)call->before.zalloc))
    return call->before.zalloc(opaque, items, size);
  hand_to_program(call);
  void *address = OF_THIS_SIDE(call->before.zalloc)(opaque, items, size);
  struct allocator_call *block = note_allocator_call(
      call, (struct allocator_call){.items = items, .size = size, .address = address});
  if (block && address)
    hold_block(call->stream, block);
  hand_to_zlib(call);
  return address;
}

static void free_for_zlib(void *opaque, void *address) {
  struct live_call *call = running;
  if (tc_is_in_zlib((tc_code *)call->before.zfree)) {
    call->before.zfree(opaque, address);
    return;
  }
  hand_to_program(call);
  copy_held_blocks(call->stream, address);
  note_allocator_call(call, (struct allocator_call){.frees = true, .address = address});
  OF_THIS_SIDE(call->before.zfree)(opaque, address);
  hand_to_zlib(call);
}

static void note_answer(const struct live_call *call, enum tc_zlib_role role, long result) {
  struct answer *answer = call->answer;
  answer->has_returned = true;
  answer->result = result;
  answer->after = *call->stream;
  answer->sets_message =
      role == TC_STARTS_STREAM || role == TC_RESETS_STREAM || answer->after.msg != call->before.msg;
  answer->input_size = role == TC_MOVES_DATA ? call->before.avail_in - answer->after.avail_in : 0;
  answer->output_size = call->delivered;
  copy_held_blocks(call->stream, NULL);
  if (answer->input_size + answer->output_size == 0 || tc_mode() != TC_LIVE)
    return;
  answer->bytes = tc_scratch(answer->input_size + answer->output_size);
  if (answer->bytes && answer->input_size > 0)
    memcpy(answer->bytes, call->before.next_in, answer->input_size);
  if (answer->bytes && call->buffer)
    memcpy(answer->bytes + answer->input_size, call->buffer, answer->output_size);
}

static long run_live(const struct tc_zlib_function *function, struct tc_z_stream *stream,
                     const long *arguments, struct answer *answer) {
  struct live_call call = {.stream = stream, .before = *stream, .answer = answer};
  unsigned char small[SMALL_OUTPUT];
  if (function->role == TC_MOVES_DATA && stream->next_out) {
    call.buffer = stream->avail_out <= sizeof small ? small : tc_map_pages(stream->avail_out);
    if (!call.buffer)
      tc_out_of_room();
  }
  struct allocator_call **held = function->role == TC_STARTS_STREAM ? held_by(stream) : NULL;
  if (held) /* by an earlier stream at this address, which was never ended */
    *held = NULL;
  hand_to_zlib(&call);
  long result = call_real(function, stream, arguments);
  hand_to_program(&call);
  if (tc_mode() == TC_LIVE)
    note_answer(&call, function->role, result);
  if (call.buffer && call.buffer != small)
    tc_unmap_pages(call.buffer, call.before.avail_out);
  return result;
}

/* The stream's state points at the live side's blocks, so the replay must get the same ones. */
static void replay_allocator_call(const char *function, struct tc_z_stream *stream,
                                  const struct allocator_call *call) {
  if (call->frees)
    OF_THIS_SIDE(stream->zfree)(stream->opaque, call->address);
  else if (OF_THIS_SIDE(stream->zalloc)(stream->opaque, call->items, call->size) != call->address)
    tc_give_up("gives %s other memory than the new side does", function);
  else if (call->address)
    tc_deliver(call->address, call->contents, tc_product(call->items, call->size));
}

static void replay_movement(const char *function, struct tc_z_stream *stream,
                            const struct answer *answer) {
  if (answer->input_size > 0) {
    tc_will_read(stream->next_in, answer->input_size);
    if (memcmp(stream->next_in, answer->bytes, answer->input_size) != 0)
      tc_give_up("gives %s other input than the new side does", function);
    stream->next_in += answer->input_size;
  }
  if (answer->output_size > 0) {
    tc_deliver(stream->next_out, answer->bytes + answer->input_size, answer->output_size);
    stream->next_out += answer->output_size;
  }
  stream->avail_in = answer->after.avail_in;
  stream->avail_out = answer->after.avail_out;
}

static long replay(const struct tc_zlib_function *function, struct tc_z_stream *stream,
                   const struct answer *answer) {
  const struct tc_z_stream *after = &answer->after;
  if (!answer->has_returned)
    tc_give_up("calls %s, which did not return on the new side", function->name);
  if (function->role == TC_STARTS_STREAM && !stream->zalloc) {
    stream->zalloc = after->zalloc;
    stream->opaque = after->opaque;
  }
  stream->zfree = after->zfree;
  for (const struct allocator_call *call = answer->first_call; call; call = call->next)
    replay_allocator_call(function->name, stream, call);
  if (function->role == TC_MOVES_DATA)
    replay_movement(function->name, stream, answer);
  stream->msg = answer->sets_message ? after->msg : stream->msg;
  stream->state = after->state;
  stream->total_in = after->total_in;
  stream->total_out = after->total_out;
  stream->data_type = after->data_type;
  stream->adler = after->adler;
  return answer->result;
}

static struct answer *transcribe(const struct tc_zlib_function *function,
                                 const struct tc_z_stream *stream, const long *arguments) {
  enum { MOST_FIELDS = 12 };
  int64_t request[TC_MOST_ZLIB_ARGUMENTS + MOST_FIELDS];
  int64_t *end = mempcpy(request, arguments, TC_MOST_ZLIB_ARGUMENTS * sizeof *arguments);
  *end++ = tc_is_on_stack(stream) ? 0 : (intptr_t)stream; /* a replay has its own stack */
  *end++ = (intptr_t)stream->zalloc;
  *end++ = (intptr_t)stream->zfree;
  if (function->role == TC_STARTS_STREAM) {
    const char *version = (const char *)arguments[function->version_at];
    request[function->version_at] = version ? *version : -1; /* all that zlib looks at */
  } else {
    *end++ = (intptr_t)stream->state;
    *end++ = (int64_t)stream->total_in;
    *end++ = (int64_t)stream->total_out;
    *end++ = (int64_t)stream->adler;
    *end++ = stream->data_type;
  }
  if (function->role == TC_MOVES_DATA) {
    *end++ = stream->avail_in;
    *end++ = stream->avail_out;
    *end++ = stream->avail_in > 0 && !stream->next_in;
    *end++ = !stream->next_out;
  }
  return tc_transcribe(function->name, request, (size_t)(end - request) * sizeof *request,
                       sizeof(struct answer));
}

long tc_call_on_stream(const struct tc_zlib_function *function, struct tc_z_stream *stream,
                       const long arguments[TC_MOST_ZLIB_ARGUMENTS]) {
  if (!stream) /* zlib then touches nothing */
    return call_real(function, stream, arguments);
  if (function->role == TC_MOVES_DATA && tc_program_flags & TC_LENDS_GZIP_HEADERS)
    tc_give_up("calls %s, which may use a gz_header of the program's", function->name);
  if (function->role == TC_STARTS_STREAM && arguments[function->version_at + 1] != sizeof *stream)
    tc_give_up("calls %s on a stream of an unknown size", function->name);
  if (tc_mode() != TC_IDLE)
    tc_will_write(stream, sizeof *stream);
  struct answer *answer = tc_mode() == TC_IDLE ? NULL : transcribe(function, stream, arguments);
  if (!answer)
    return call_real(function, stream, arguments);
  return tc_replaying() ? replay(function, stream, answer)
                        : run_live(function, stream, arguments, answer);
}
