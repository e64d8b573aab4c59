"""verdicts.py OUT ARGUMENTS...: runs same_as_plain.py, and prints the log. See lit.cfg.py."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def describe(target, findings):
    if target["verdict"] == "inconclusive":
        return f"inconclusive: {target['reason']}"
    if target["verdict"] == "diverged":
        times = "" if len(findings) == 1 else f" {len(findings)} times"
        details = sorted("{kind} {path}: {old} => {new}".format(**each) for each in findings)
        return f"diverged{times}: {'; '.join(details)}"
    if target["runs"] == target["calls"] > 0:
        return "plausible"
    others = [f", {target[key]} {key}" for key in ("fixed", "preexisting", "dropped", "unchanged")
              if target[key]]
    return f"{target['runs']} of {target['calls']} compared{''.join(others)}: plausible"


def main(command):
    with tempfile.NamedTemporaryFile() as log:
        options = f"{os.environ.get('TWINCALL_OPTIONS', '')}:symbolize=0:log='{log.name}'"
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("same_as_plain.py"), *command],
            env={**os.environ, "TWINCALL_OPTIONS": options}, stdout=sys.stderr)
        events = [json.loads(line) for line in log]
    for summary in (event for event in events if event["event"] == "summary"):
        for target in summary["targets"]:
            findings = [event for event in events if event.get("target") == target["name"]
                        and event["pid"] == summary["pid"]]
            print(f"{target['name']}: {describe(target, findings)}")
    sys.exit(done.returncode)


main(sys.argv[1:])
