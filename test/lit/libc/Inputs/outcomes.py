"""outcomes.py OUT ARGUMENTS...: one line for each marked function. See lit.local.cfg."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SAME_AS_PLAIN = Path(__file__).resolve().parents[2] / "support" / "same_as_plain.py"


def main(command):
    with tempfile.NamedTemporaryFile("r") as log:
        done = subprocess.run([sys.executable, SAME_AS_PLAIN, *command], stdout=subprocess.DEVNULL,
                              env={**os.environ, "TWINCALL_OPTIONS": f"log={log.name}"})
        events = [json.loads(line) for line in log]
    findings = [event for event in events if event["event"] == "finding"]
    summary = next(event for event in events if event["event"] == "summary")
    for target in summary["targets"]:
        details = sorted({f"{finding['kind']} {finding['path'] or ''}".strip()
                          for finding in findings if finding["target"] == target["name"]})
        if not details and target["reason"]:
            details = [target["reason"]]
        print(f"{target['name']}: " + "; ".join([target["verdict"], *details]))
    sys.exit(done.returncode)


main(sys.argv[1:])
