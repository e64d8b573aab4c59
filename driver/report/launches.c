#include "report/launches.h"

#include "support/strings.h"
#include "support/terminal.h"

void launches_describe(const Subject *subject, const Evidence *evidence, Report *report) {
  FOR_EACH (const Tally *, tally, evidence->tallies) {
    if (!revision_has(subject->revisions[NEW], tally->name))
      continue;
    const long long lost = tally->counts.inconclusive;
    if (tally->counts.runs > 0)
      strings_add(report->settings->executables, tally->name);
    if (lost > tally->counts.runs)
      note_add(report->notes, NOTE_SEARCH, "most runs of %s could not be followed: %s", tally->name,
               text_or_empty(tally->reason));
    else if (lost > 0)
      note_about(report->notes, NOTE_SEARCH, tally->name,
                 "some runs of %s could not be followed: %s", tally->name,
                 text_or_empty(tally->reason));
  }
}
