"""each_refusal.py PROGRAM LIBRARY: refuses each of the runtime's requests for memory in turn."""

import itertools
import json
import os
import subprocess
import sys
import tempfile

program, library = sys.argv[1:]
TRUTH = {"harmless": "plausible", "broken": "diverged"}
plain = subprocess.run([f"{program}.plain"], capture_output=True, check=True)


def is_refused(environment):
    with tempfile.NamedTemporaryFile() as log:
        options = f"exitcode=0:symbolize=0:log='{log.name}'"
        done = subprocess.run([program], capture_output=True, timeout=60, env={
            **os.environ, **environment, "LD_PRELOAD": library, "TWINCALL_OPTIONS": options})
        summaries = [event for event in map(json.loads, log) if event["event"] == "summary"]
    context = (environment, done, summaries)
    assert (done.returncode, done.stdout) == (0, plain.stdout), context
    assert len(summaries) == 1 and summaries[0]["verdict"] != "plausible", context
    refused = b"refused" in done.stderr
    assert refused or len(summaries[0]["targets"]) == len(TRUTH), context
    for target in summaries[0]["targets"]:
        assert target["verdict"] in (TRUTH[target["name"]], refused and "inconclusive"), context
    return refused


for rest in ({}, {"REFUSE_REST": "1"}):
    count = next(n for n in itertools.count(1) if not is_refused({"REFUSE": str(n), **rest}))
    assert count > 20, count
