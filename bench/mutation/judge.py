"""Asks twincall about one case, with no harness and no hint, and keeps its reports beside it."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cases import MUTANT, Case, digest_of, save
from libraries import LIBRARIES
from process import Argv, Failure, run

Report = dict[str, Any]

FAULTS = ("crash", "hang")
ERROR = "error"  # stands for the verdict where twincall gave none
SECONDS_TO_BUILD = 600
NO_LIMIT = "1000"  # on findings: a library's own faults must not end a search


@dataclass
class Outcome:
    settings: str
    verdict: str
    detail: str  # the first finding, or what went unchecked
    is_changed: bool
    is_fault: bool
    is_found_by_fuzz: bool | None = None  # None if nobody asked

    def is_wrong(self, case: Case) -> bool:
        return self.verdict != ("diverged" if case.role == MUTANT else "plausible")


def detail_of(report: Report) -> str:
    if report["findings"]:
        return "{kind} in {target}".format_map(report["findings"][0])
    reasons = [f"{target['name']}: {target['reason']}" for target in report["targets"]
               if target["verdict"] == "inconclusive"]
    return reasons[0] if reasons else f"{report['runs']} inputs"


def dialect_of(case: Case) -> Argv:
    return next(library.dialect for library in LIBRARIES if library.name == case.library)


def fault_ids(report: Report) -> set[str]:
    return {finding["id"] for finding in report["findings"] if finding["kind"] in FAULTS}


class Judge:
    def __init__(self, twincall: Path, work: Path, seconds: int, seed: int) -> None:
        self.twincall, self.seconds = twincall, seconds
        self.budget = ["--time", str(seconds), "--seed", str(seed), "--jobs", "1"]
        self.cache = work / "cache"
        self.cache.mkdir(parents=True, exist_ok=True)
        build = digest_of([twincall, *(twincall.parents[1] / "lib").rglob("*")])
        self.settings = f"twincall {build}, {seconds} s, seed {seed}"

    @contextmanager
    def fresh_project(self) -> Iterator[Path]:
        """A folder outside any repository, which inherits nothing but compiled code."""
        with tempfile.TemporaryDirectory() as name:
            Path(name, ".twincall").mkdir()
            Path(name, ".twincall/cache").symlink_to(self.cache)
            yield Path(name)

    def ask(self, arguments: Argv, project: Path, report: Path, flags: Argv = ()) -> Report:
        report.unlink(missing_ok=True)
        done = run([self.twincall, *arguments, "--json", report, *(["--", *flags] if flags else [])],
                   cwd=project, timeout=self.seconds + SECONDS_TO_BUILD)
        log = report.with_suffix(".txt")
        log.write_text(done.stderr + done.stdout)
        if done.returncode not in (0, 1, 3):
            raise Failure(f"status {done.returncode}; see {log}")
        result: Report = json.loads(report.read_text())
        return result

    def check(self, case: Case) -> Outcome:
        try:
            with self.fresh_project() as project:
                report = self.ask(["check", "--old", case.folder / "old", "--new",
                                   case.folder / "new", *self.budget, "--max-findings", "1"],
                                  project, case.folder / "check.json", dialect_of(case))
        except Failure as failure:
            return Outcome(self.settings, ERROR, str(failure), is_changed=True, is_fault=False)
        is_unchanged = report["verdict"] == "plausible" and not report["changed"]
        return Outcome(self.settings, report["verdict"], detail_of(report), not is_unchanged,
                       is_fault=any(first["kind"] in FAULTS for first in report["findings"][:1]))

    def has_new_fault(self, case: Case) -> bool:
        """Fuzzes the mutant alone, and replays what that finds on the original."""
        with self.fresh_project() as project:
            shutil.copytree(case.folder / "new", project / "code")
            faults = fault_ids(self.ask(["fuzz", "code", *self.budget, "--max-findings", NO_LIMIT],
                                        project, case.folder / "fuzz.json", dialect_of(case)))
            if not faults:
                return False
            shutil.copytree(case.folder / "old", project / "code", dirs_exist_ok=True)
            replay = self.ask(["replay"], project, case.folder / "replay.json")
            return bool(faults - fault_ids(replay))

    def outcome(self, case: Case, only_misses: bool, with_fuzz: bool) -> Outcome:
        record = case.folder / "outcome.json"
        outcome = Outcome(**json.loads(record.read_text())) if record.exists() else None
        if not outcome or (outcome.is_wrong(case) if only_misses
                           else outcome.settings != self.settings):
            outcome = self.check(case)
            save(record, asdict(outcome))
        if (with_fuzz and case.role == MUTANT and not outcome.is_fault
                and outcome.is_found_by_fuzz is None):
            try:
                outcome.is_found_by_fuzz = self.has_new_fault(case)
                save(record, asdict(outcome))
            except Failure as failure:  # leaves a gap in one column, which the next run can fill
                print(f"{case}: no crash-only result: {failure}", file=sys.stderr)
        return outcome
