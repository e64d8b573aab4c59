"""check_outcomes.py SOURCE ARGUMENTS...: one line for each target. See lit.local.cfg."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]


def check(source, arguments, folder):
    for side, prefix in (("old", "#define OLD\n"), ("new", "\n")):
        (folder / side).mkdir()
        (folder / side / source.name).write_text(prefix + source.read_text())
    flags = [f"-I{TESTS}"] if "--" in arguments else ["--", f"-I{TESTS}"]
    done = subprocess.run(["twincall", "check", "--old", "old", "--new", "new", "--json", "report",
                           "--seed", "1", "--jobs", "1", "--max-findings", "100", *arguments,
                           *flags], cwd=folder, stdout=sys.stderr)
    if done.returncode not in (0, 1, 3):
        sys.exit(done.returncode)
    return json.loads((folder / "report").read_text())


def main(source, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        report = check(Path(source), arguments, Path(folder))
    sightings = [(variant["kind"], seen) for finding in report["findings"]
                 for variant in finding["variants"] for seen in (variant, *variant["also"])]
    for target in report["targets"]:
        details = sorted({f"{kind} {seen['path'] or ''}".strip()
                          for kind, seen in sightings if seen["target"] == target["name"]})
        if not details and target["reason"]:
            details = [target["reason"]]
        print(f"{target['name']}: " + "; ".join([target["verdict"], *details]))


main(*sys.argv[1:])
