"""Runs a shadow program and reads its log."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from process import Argv, Failure, run

Event = dict[str, Any]


@dataclass(frozen=True)
class Target:
    verdict: str
    reason: str | None
    calls: int  # outermost calls
    compared: int
    unchanged: int  # calls that met no change, and so needed no old side
    old_faults: int  # calls on which the old side crashed or hung

    def __str__(self) -> str:
        reason = f" ({self.reason})" if self.reason else ""
        return (f"{self.compared} of {self.calls} calls compared, "
                f"{self.old_faults} faults of the old side, {self.verdict}{reason}")


@dataclass(frozen=True)
class ShadowRun:
    process: subprocess.CompletedProcess[str]
    events: list[Event]

    def findings(self) -> list[Event]:
        return [event for event in self.events if event["event"] == "finding"]

    def target(self, name: str) -> Target:
        for summary in (event for event in self.events if event["event"] == "summary"):
            for target in summary["targets"]:
                if target["name"] == name:
                    return Target(target["verdict"], target["reason"], target["calls"],
                                  target["runs"], target["unchanged"],
                                  target["fixed"] + target["preexisting"])
        raise Failure(f"{self.process.args[0]} ended with status {self.process.returncode} "
                      f"and logged no summary for {name}\n{self.process.stderr[-4000:]}")


def run_shadow(argv: Argv, *options: str, timeout: float | None = None) -> ShadowRun:
    """Runs in the program's folder, and leaves PROGRAM.log and PROGRAM.stderr there."""
    program = Path(argv[0])
    log = program.with_name(f"{program.name}.log")
    log.write_text("")
    process = run(argv, program.parent,
                  {"TWINCALL_OPTIONS": ":".join([f"log={log.name}", *options])}, timeout)
    program.with_name(f"{program.name}.stderr").write_text(process.stderr)
    return ShadowRun(process, [json.loads(line) for line in log.read_text().splitlines()])
