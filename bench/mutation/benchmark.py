"""Measures how many seeded mutants of real libraries `twincall check` catches, and how many
harmless rewrites it flags. Exits 1 if it catches under 85% or flags any. See docs/design/mutation.md."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/lib"))

from cases import DEEP, MUTANT, REWRITE, Case, Generator
from judge import Judge, Outcome
from libraries import LIBRARIES
from process import ROOT, Failure, output_of
from summary import Results, counted, print_summary, shortfalls

MUTANTS, DEEP_MUTANTS, REWRITES = 21, 6, 7


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/mutation/run", description=__doc__)
    parser.add_argument("--twincall", type=Path, default=ROOT / "build/bin/twincall")
    parser.add_argument("--work", type=Path, default=ROOT / "build/mutation", metavar="DIR",
                        help="keeps sources, cases and results, so that a run can be resumed")
    parser.add_argument("--only", action="append", choices=[each.name for each in LIBRARIES],
                        help="just this library; repeatable")
    for name, default, meaning in (("mutants", MUTANTS, "mutants of each library"),
                                   ("deep", DEEP_MUTANTS, "more, in error paths, bounds and widths"),
                                   ("rewrites", REWRITES, "rewrites of each library"),
                                   ("edit-seed", 1, "chooses the edits"),
                                   ("seed", 1, "twincall's seed"),
                                   ("time", 10, "seconds of search for each case"),
                                   ("jobs", 1, "cases at a time")):
        parser.add_argument(f"--{name}", type=whole_number, default=default, metavar="N",
                            help=f"{meaning} (default {default})")
    parser.add_argument("--generate-only", action="store_true", help="list the cases, judge none")
    parser.add_argument("--misses", action="store_true",
                        help="judge again what went wrong, and keep the other results")
    parser.add_argument("--no-crash-only", action="store_true", help="skip that costly column")
    parser.add_argument("--no-own-tests", action="store_true", help="skip that costly column")
    arguments = parser.parse_args()
    if not (arguments.time and arguments.jobs and arguments.mutants + arguments.deep + arguments.rewrites):
        parser.error("--time, --jobs and the number of cases must be above 0")
    return arguments


def generate(generator: Generator, role: str, count: int) -> list[Case]:
    sample = generator.sample(role, count)
    others = ", ".join(f"{number} {why}" for why, number in sample.set_aside.items())
    print(f"{generator.library.name}: {role}: {len(sample.cases)}; set aside: {others or 'none'}", flush=True)
    return sample.cases


def judge_library(generator: Generator, judge: Judge, arguments: argparse.Namespace) -> Results:
    def outcome_of(case: Case) -> Outcome:
        outcome = judge.outcome(case, arguments.misses, with_fuzz=not arguments.no_crash_only)
        sys.stderr.write(f"{case.library}/{case.folder.name}: {outcome.verdict}\n")
        return outcome

    results: list[tuple[Case, Outcome]] = []
    drawn = arguments.rewrites
    cases = (generate(generator, MUTANT, arguments.mutants) + generate(generator, DEEP, arguments.deep)
             + generate(generator, REWRITE, drawn))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        while cases:
            results += zip(cases, pool.map(outcome_of, cases))
            # Further rewrites stand in for those that changed no code.
            lacking = arguments.rewrites - len(counted(results, REWRITE))
            cases = generator.sample(REWRITE, drawn + lacking).cases[drawn:]
            drawn += lacking
    return results


def main() -> int:
    arguments = parse_arguments()
    twincall, work = arguments.twincall.resolve(), arguments.work.resolve()
    clang = output_of([twincall, "config", "--cc"]).strip()
    generators = (Generator(clang, library, work, arguments.edit_seed, not arguments.no_own_tests)
                  for library in LIBRARIES if not arguments.only or library.name in arguments.only)
    if arguments.generate_only:
        for generator in generators:
            for role, count in ((MUTANT, arguments.mutants), (DEEP, arguments.deep),
                                (REWRITE, arguments.rewrites)):
                print(*generate(generator, role, count), sep="\n")
        return 0
    judge = Judge(twincall, work, arguments.time, arguments.seed)
    results = [result for generator in generators
               for result in judge_library(generator, judge, arguments)]
    print_summary(results)
    is_whole = not arguments.only and (arguments.mutants, arguments.rewrites) == (MUTANTS, REWRITES)
    missed_goals = shortfalls(results, is_whole)
    for text in missed_goals:
        print(f"failed: {text}")
    return 1 if missed_goals else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as failure:
        sys.exit(f"mutation: {failure}")
