/* The requests that the driver makes of the prover. */
#include "request.h"

#include "inputs/inputs.h"

/* Any other would be in no node of a graph, and so look unreachable. */
static bool starts_in_own_function(const struct stretch *stretch) {
  return LLVMIsAInstruction(stretch->start) && !LLVMIsAPHINode(stretch->start) &&
         LLVMGetBasicBlockParent(LLVMGetInstructionParent(stretch->start)) ==
             stretch->function->value;
}

static GPtrArray *stretches_at(const struct check *check, const json_t *indexes) {
  GPtrArray *stretches = g_ptr_array_new();
  for (size_t i = 0; i < json_array_size(indexes); i++) {
    const json_int_t index = json_integer_value(json_array_get(indexes, i));
    struct stretch *stretch = index >= 0 && index < check->twin.stretches->len
                                  ? check->twin.stretches->pdata[index]
                                  : NULL;
    if (stretch && starts_in_own_function(stretch))
      g_ptr_array_add(stretches, stretch);
  }
  return stretches;
}

static void solve_for_stretches(const struct check *check, const json_t *request, json_t *answer) {
  g_autoptr(GPtrArray) open = stretches_at(check, json_object_get(request, "open"));
  g_autoptr(GPtrArray) unreachable = find_unreachable(check, open);
  json_t *dead = json_array();
  FOR_EACH (struct stretch *, stretch, check->twin.stretches) {
    if (g_ptr_array_find(unreachable, stretch, NULL)) {
      json_array_append_new(dead, json_integer(stretch_index));
      g_ptr_array_remove(open, stretch);
    }
  }
  json_object_set_new(answer, "unreachable", dead);
  propose_inputs(check, open, json_is_true(json_object_get(request, "differences")), answer);
}

void answer_proof_request(struct check *check, const json_t *request) {
  json_t *answer = json_pack("{s[]}", "probes");
  FOR_EACH (const struct stretch *, stretch, check->twin.stretches)
    json_array_append(json_object_get(answer, "probes"), json_object_get(stretch->probe, "key"));
  solver_open(json_number_value(json_object_get(request, "seconds")));
  if (json_object_get(request, "open"))
    solve_for_stretches(check, request, answer);
  else
    prove_patch(check, answer);
  json_decref(check->analysis);
  check->analysis = answer;
}
