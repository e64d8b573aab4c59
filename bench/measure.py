"""Measures one workload program, by time or by instructions, checks that it really compared, and
prints figures."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from process import Failure, output_of, require_success, show
from shadow_run import run_shadow


@dataclass(frozen=True)
class Run:
    """The arguments are those of workloads/main.c."""
    program: Path
    is_shadow: bool
    mode: str
    size: int
    calls: int  # in one batch, which is short so that some batches go undisturbed
    batches: int = 10

    def argv(self) -> list[str]:
        return [str(self.program), self.mode, str(self.size), str(self.batches), str(self.calls)]


@dataclass(frozen=True)
class Timing:
    nanoseconds: float  # for one call
    checksum: str
    peak_kib: int


def row(label: str, figure: str, detail: str) -> None:
    print(f"{label:<34}{figure:>9}   {detail}", flush=True)


def judge(label: str, figure: str, met: bool, target: str) -> bool:
    row(label, figure, f"{'meets' if met else 'MISSES'} the target of {target}")
    return met


def output_with_every_call_compared(run: Run) -> str:
    shadow = run_shadow(run.argv())
    require_success(shadow.process)
    target = shadow.target("workload_marked")
    if run.mode == "unchanged":
        target = shadow.target("unchanged_marked")
        if not target.unchanged == target.calls == run.batches * run.calls:
            raise Failure(f"{show(run.argv())} had to meet no change, but: {target}")
        return shadow.process.stdout
    expected = 1 + (run.batches * run.calls if run.mode == "marked" else 0)
    if not (target.verdict == "plausible" and target.compared == target.calls == expected
            and target.old_faults == 0):
        raise Failure(f"{show(run.argv())} had to compare {expected} calls, but: {target}")
    return shadow.process.stdout


def time_once(run: Run) -> Timing:
    output = output_with_every_call_compared(run) if run.is_shadow else output_of(run.argv())
    nanoseconds, checksum, peak_kib = output.split()
    return Timing(float(nanoseconds), checksum, int(peak_kib))


def median_pair(run: Run, reference: Run, rounds: int) -> tuple[Timing, Timing]:
    """The round with the median ratio. Its two runs are moments apart, so they mostly meet the
    machine at one speed; the fastest of all rounds may come from spells that only one of them met."""
    pairs = [(time_once(run), time_once(reference)) for _ in range(rounds)]
    return sorted(pairs, key=lambda pair: pair[0].nanoseconds / pair[1].nanoseconds)[rounds // 2]


def count_instructions(run: Run) -> int:
    """The instructions of one batch, which unlike its time do not depend on the machine's load."""
    with tempfile.TemporaryDirectory() as folder:
        # Older valgrinds cannot read clang's DWARF 5.
        stripped, counts = Path(folder, "program"), Path(folder, "counts")
        output_of(["objcopy", "--strip-debug", run.program, stripped])
        output_of(["valgrind", "--tool=callgrind", "--toggle-collect=run_batch",
                   f"--callgrind-out-file={counts}", stripped, *replace(run, batches=1).argv()[1:]])
        total = re.search(r"^totals: ([1-9]\d*)$", counts.read_text(), re.MULTILINE)
    if not total:
        raise Failure(f"callgrind counted nothing in run_batch of {run.program}")
    return int(total[1])
