"""Runs `twincall check` with no hint, and sums its report up in one row."""

import argparse
import json
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from process import ROOT, Argv

HEADING = f"{'':<14}{'verdict':<14}{'lines':>7}{'findings':>10}{'first':>7}{'seconds':>9}  first gap"


@dataclass(frozen=True)
class Outcome:
    verdict: str  # or "error"
    seconds: float
    lines_accounted_for: int = 0
    lines: int = 0
    findings: int = 0
    causes: tuple[str, ...] = ()  # of the gaps, in the report's order
    reason: str = ""  # of the first gap, or the error
    changed: tuple[str, ...] = ()
    first_finding: float | None = None  # seconds until it was printed

    @property
    def is_useful(self) -> bool:
        """Whether a finding is true takes a reader to tell; this counts each as true."""
        return self.verdict in ("diverged", "plausible")

    @property
    def is_built(self) -> bool:
        return self.verdict != "error" and "does-not-build" not in self.causes

    def row(self, label: str) -> str:
        gap = ": ".join(filter(None, [*self.causes[:1], self.reason.partition("\n")[0]]))
        first = "" if self.first_finding is None else f"{self.first_finding:.1f}"
        return (f"{label:<14}{self.verdict:<14}{f'{self.lines_accounted_for}/{self.lines}':>7}"
                f"{self.findings:>10}{first:>7}{self.seconds:>9.1f}  {gap[:150]}").rstrip()


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--twincall", type=Path, default=ROOT / "build/bin/twincall")
    parser.add_argument("--time", metavar="S", help="seconds of search (twincall's default)")
    parser.add_argument("--jobs", metavar="N", help="twincall's jobs (its default)")
    parser.add_argument("--seed", default="1", metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="leave each report there, as JSON and as text")


def outcome_of(report: dict[str, Any], seconds: float) -> Outcome:
    lines = report.get("changed_lines", [])
    open_lines = [line for line in lines if line["status"] == "unaccounted"]
    gaps = open_lines + [row for row in report["targets"] if row["verdict"] == "inconclusive"]
    return Outcome(report["verdict"], seconds, len(lines) - len(open_lines), len(lines),
                   len(report["findings"]), tuple(gap.get("cause", "") for gap in gaps),
                   gaps[0].get("reason", "") if gaps else "",
                   tuple(report["changed"]))


def check(options: argparse.Namespace, clone: Path, label: str, arguments: Argv = ()) -> Outcome:
    budget = ["--seed", options.seed, *(["--jobs", options.jobs] if options.jobs else []),
              *(["--time", options.time] if options.time else [])]
    start = time.monotonic()
    first_finding, text = None, ""
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen([options.twincall.resolve(), "check", *arguments, *budget, "--json", "-"],
                              cwd=clone, stdin=subprocess.DEVNULL, stdout=output,
                              stderr=subprocess.PIPE, text=True, errors="replace") as command:
            for line in command.stderr or ():
                text += line
                if first_finding is None and line.startswith("finding "):
                    first_finding = time.monotonic() - start
        seconds = time.monotonic() - start
        output.seek(0)
        report = output.read()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
        (options.keep / f"{label}.json").write_text(report)
        (options.keep / f"{label}.txt").write_text(text)
    if not report:
        return Outcome("error", seconds, reason=text.partition("error: ")[2])
    return replace(outcome_of(json.loads(report), seconds), first_finding=first_finding)


def timing(outcomes: list[Outcome]) -> str:
    firsts = [outcome.first_finding for outcome in outcomes if outcome.first_finding is not None]
    return (f"median {median(outcome.seconds for outcome in outcomes):.1f} s to the verdict"
            + (f", {median(firsts):.1f} s to the first finding" if firsts else ""))


def summary(outcomes: list[Outcome]) -> str:
    count = len(outcomes)
    useful = sum(outcome.is_useful for outcome in outcomes)
    misses = Counter(outcome.causes[0] if outcome.causes else outcome.verdict
                     for outcome in outcomes if not outcome.is_useful)
    rest = ", ".join(f"{number} {cause or 'inconclusive'}" for cause, number in misses.most_common())
    return (f"{useful} of {count} useful ({useful / count:.0%}); "
            f"{sum(outcome.is_built for outcome in outcomes)} built whole"
            + (f"; the others: {rest}" if rest else ""))
