"""Puts mutants that are known to differ, and harmless rewrites, through the prover alone. Exits 1 if
it proves a mutant. See docs/design/proof.md."""

import argparse
import itertools
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path[1:1] = [str(Path(__file__).resolve().parents[2] / folder)
                 for folder in ("scripts/lib", "bench/mutation")]

import specimens
from cases import seeded_order
from libraries import LIBRARIES
from mutants import Batch, draw
from process import ROOT, Failure
from prover import Prover
from rewrites import rewrites
from specimens import Subject

WITHOUT_BUILD = [library for library in LIBRARIES if not library.build]
BATCH = 120
SECONDS = 5  # what a check with the default time gives the prover


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/proof/run", description=__doc__)
    parser.add_argument("--twincall", type=Path, default=ROOT / "build/bin/twincall")
    parser.add_argument("--work", type=Path, default=ROOT / "build/proof", metavar="DIR")
    parser.add_argument("--only", action="append",
                        choices=["csmith", *(library.name for library in WITHOUT_BUILD)],
                        help="just these programs; repeatable")
    for name, default, meaning in (("mutants", 420, "mutants to draw from each library"),
                                   ("rewrites", 21, "rewrites to draw from each library"),
                                   ("programs", 40, "programs from Csmith; each gets one rewrite"),
                                   ("program-mutants", 2 * BATCH, "mutants to draw from each of those"),
                                   ("seed", 1, "chooses the programs and the edits")):
        parser.add_argument(f"--{name}", type=int, default=default, metavar="N",
                            help=f"{meaning} (default {default})")
    parser.add_argument("--verbose", action="store_true", help="list the rewrites that are not proved")
    return parser.parse_args()


class Tally:
    def __init__(self, prover: Prover, arguments: argparse.Namespace) -> None:
        self.prover, self.arguments = prover, arguments
        self.mutants: Counter[str] = Counter()  # by program
        self.reasons: Counter[str] = Counter()
        self.wrongly_proved = 0
        self.rewrites: Counter[str] = Counter()  # by kind
        self.proved: Counter[str] = Counter()

    def try_mutants(self, subject: Subject, count: int) -> None:
        drawn = list(itertools.islice(draw(subject, self.arguments.seed), count))
        for start in range(0, len(drawn), BATCH):
            batch = Batch(self.prover, subject, drawn[start:start + BATCH])
            batch.keep_those_that_differ()
            for mutant, reason in batch.reasons() if batch.mutants else []:
                self.mutants[subject.name] += 1
                self.reasons[reason or "PROVED"] += 1
                if reason is None:
                    self.wrongly_proved += 1
                    print(f"PROVED: {subject.tree}:{mutant.edit.line()}  {mutant.edit.summary()}")

    def try_rewrites(self, subject: Subject, count: int) -> None:
        """One that changes no code needs no proof, and is not counted."""
        tree, name = subject.tree.parent / "edited", subject.source.name
        shutil.copytree(subject.tree, tree, dirs_exist_ok=True)
        order = seeded_order(rewrites(subject.source), f"{self.arguments.seed} {subject.name}")
        for number, edit in enumerate(itertools.islice(order, count)):
            if number == 0:
                self.prover.compile(subject.tree, name, subject.flags, tree / "old.bc")
            edit.write_into(tree)
            try:
                self.prover.compile(tree, name, subject.flags, tree / "new.bc")
            except Failure:
                continue
            answer = self.prover.ask(tree / "old.bc", tree / "new.bc", SECONDS)
            kind = "any, in Csmith's programs" if subject.name == "csmith" else edit.kind
            self.rewrites[kind] += answer.has_change
            self.proved[kind] += answer.has_change and not answer.unproved
            if answer.unproved and self.arguments.verbose:
                print(f"{subject.tree.parent.name}:{edit.line()} [{edit.kind}] {edit.summary()}\n"
                      f"    {next(iter(answer.unproved.items()))}", flush=True)

    def print_summary(self) -> None:
        print(f"mutants that differ: {self.mutants.total()}, proved: {self.wrongly_proved}")
        for name, count in (*self.mutants.items(), *self.reasons.most_common()):
            print(f"  {count:5}  {name}")
        print(f"rewrites: {self.rewrites.total()}, proved: {self.proved.total()}")
        for kind, count in sorted((+self.rewrites).items()):
            print(f"  {self.proved[kind]:3} of {count:3}  {kind}")


def chosen_subjects(clang: str, arguments: argparse.Namespace) -> Iterator[tuple[Subject, int, int]]:
    """Each with its number of mutants and of rewrites."""
    work = arguments.work.resolve()
    for library in WITHOUT_BUILD:
        if not arguments.only or library.name in arguments.only:
            yield specimens.of_library(clang, library, work), arguments.mutants, arguments.rewrites
    for number in range(arguments.programs if "csmith" in (arguments.only or ["csmith"]) else 0):
        yield (specimens.of_csmith(clang, arguments.seed * 1000 + number, work),
               arguments.program_mutants, min(arguments.rewrites, 1))


def main() -> int:
    arguments = parse_arguments()
    prover = Prover(arguments.twincall.resolve())
    tally = Tally(prover, arguments)
    for subject, mutant_count, rewrite_count in chosen_subjects(prover.clang, arguments):
        tally.try_mutants(subject, mutant_count)
        tally.try_rewrites(subject, rewrite_count)
    tally.print_summary()
    return 1 if tally.wrongly_proved else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as failure:
        sys.exit(f"proof: {failure}")
