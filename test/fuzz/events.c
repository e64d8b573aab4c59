/* The events of a worker, and the log of `twincall run`. Both are read while they are written, and
 * where a read happens to end makes no difference. */
#include "model/evidence.h"
#include "run/ledger.h"
#include "search/worker.h"
#include "support/fuzz.h"

#include <fcntl.h>
#include <unistd.h>

static json_t *as_json(const GPtrArray *items) {
  json_t *array = json_array();
  FOR_EACH (const void *, item, items)
    json_array_append_new(array, item_to_json(item));
  return array;
}

static json_t *read_in_pieces(const uint8_t *data, size_t size, size_t piece) {
  g_autofree char *path = scratch_file("events", "", 0);
  int writer = open(path, O_WRONLY | O_CLOEXEC);
  g_autoptr(Ledger) ledger = ledger_new(path);
  g_autoptr(Worker) worker = g_new(Worker, 1);
  *worker = (Worker){.events = open(path, O_RDONLY | O_CLOEXEC), .unread = g_string_new(NULL)};
  g_autoptr(GPtrArray) findings = items_new();
  for (size_t at = 0; at < size; at += piece) {
    REQUIRE(write(writer, data + at, MIN(piece, size - at)) > 0);
    g_ptr_array_extend_and_steal(findings, worker_read_events(worker));
    ledger_catch_up(ledger);
  }
  close(writer);
  g_autoptr(Evidence) evidence = evidence_new();
  evidence_add_progress(evidence, worker->progress);
  const ReplayAnswer *answer = &worker->answer;
  return json_pack("[o s? s? s? s? o b o o i o o b]", as_json(findings), answer->old_fault,
                   answer->new_fault, answer->misfit, answer->witness, as_json(evidence->tallies),
                   worker->wrote_nonsense, as_json(ledger->symbols), as_json(ledger->probes),
                   (int)g_hash_table_size(ledger->ran), as_json(ledger->tallies),
                   as_json(ledger->findings), ledger->is_damaged);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(json_t) at_once = read_in_pieces(data, size, size);
  g_autoptr(json_t) piecemeal = read_in_pieces(data, size, 1 + (size / 7));
  REQUIRE(json_equal(at_once, piecemeal));
  return 0;
}
