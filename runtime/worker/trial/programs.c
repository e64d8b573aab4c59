/* Between the text form of a program and the bytes of an input. */
#include "launch.h"
#include "trial.h"
#include "worker/program/encode.h"
#include "worker/program/launches.h"
#include "worker/program/print.h"

struct steering {
  struct tc_stock *stock;
  struct tc_encoding encoding;
  size_t last_call; /* the last with a wish: an argument that names an earlier object */
  struct tc_text *why;
  bool has_failed;
};

static bool steer(void *context, size_t call, struct tc_decoded *decoded) {
  struct steering *steering = context;
  steering->has_failed =
      !tc_grant_wishes(&steering->encoding, call, decoded, steering->stock, steering->why);
  return !steering->has_failed && call < steering->last_call;
}

static size_t last_call_with_wish(const struct tc_encoding *encoding) {
  for (size_t call = encoding->call_count; call-- > 0;)
    for (size_t link = 0; link < TC_MOST_LINKS; link++)
      if (encoding->wishes[call][link].is_stated)
        return call;
  return SIZE_MAX;
}

/* Only a run shows whether a test still makes the calls that are to be amended. */
static bool read_launch(struct tc_runner *runner, const struct tc_node *program,
                        enum tc_patience patience, struct tc_input *input, struct tc_text *why) {
  if (!tc_encode_launch_program(program, input, why))
    return false;
  if (tc_executable_in(*input)->kind != TC_TEST)
    return true;
  tc_execute(runner, *input, &(struct tc_trial){.patience = patience, .is_observed = true});
  return tc_launch_has_fitted(why);
}

bool tc_read_program(struct tc_runner *runner, const char *text, size_t size,
                     enum tc_patience patience, struct tc_input *input, struct tc_text *why) {
  static struct tc_arena arena;
  static struct steering steering;
  struct tc_encoding *encoding = &steering.encoding;
  tc_arena_reset(&arena);
  *input = (struct tc_input){encoding->input.bytes, 0};
  const struct tc_node *program = tc_parse_program(text, size, &arena, why);
  if (!program)
    return false;
  if (tc_is_launch_program(program))
    return read_launch(runner, program, patience, input, why);
  bool fits = tc_encode_program(program, encoding, why);
  char unheard[1];
  struct tc_text second_reason = tc_text_in(unheard, sizeof unheard);
  steering.last_call = last_call_with_wish(encoding);
  steering.why = fits ? why : &second_reason;
  steering.stock = &runner->caller->stock;
  steering.has_failed = false;
  *input = tc_view(&encoding->input);
  if (steering.last_call != SIZE_MAX)
    tc_execute(
        runner, *input,
        &(struct tc_trial){
            .patience = patience, .is_observed = true, .before_call = steer, .context = &steering});
  if (steering.has_failed) {
    struct tc_call calls[TC_MOST_CALLS];
    tc_split_input(*input, calls);
    input->size = calls[runner->sides->call].start;
  }
  steering.why = NULL;
  return fits && !steering.has_failed;
}

const struct tc_text *tc_program_of(struct tc_caller *caller, struct tc_input input) {
  static struct tc_vector room;
  static struct tc_text text;
  text = tc_open_text(&room, TC_PROGRAM_BYTES);
  if (tc_executable_in(input))
    tc_print_launch_program(&text, input);
  else
    tc_print_program(&text, input, caller->sides->call, &caller->stock);
  return text.length + 1 < text.capacity ? &text : NULL;
}
