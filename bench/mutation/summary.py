"""Prints the results, and says whether they reach the goal."""

from collections import Counter
from collections.abc import Sequence

from cases import MUTANT, REWRITE, Case
from judge import ERROR, Outcome

Results = Sequence[tuple[Case, Outcome]]

LEAST_PERCENT_CAUGHT = 85
LEAST_MUTANTS, LEAST_REWRITES = 100, 30
COLUMNS = ("mutants", "caught", "plausible", "inconclusive", "crash-only", "own tests", "rewrites",
           "flagged", "inconclusive")


def counted(results: Results, role: str) -> list[Outcome]:
    """A rewrite that compiles to the same code proves nothing. A mutant always counts."""
    return [outcome for case, outcome in results
            if case.role == role and (role == MUTANT or outcome.is_changed)]


def count(outcomes: Sequence[Outcome], *verdicts: str) -> int:
    return sum(outcome.verdict in verdicts for outcome in outcomes)


def share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.0%})" if whole else "-"


def crash_only(mutants: Sequence[Outcome]) -> str:
    found = [outcome.is_fault or outcome.is_found_by_fuzz for outcome in mutants]
    return "-" if None in found else share(found.count(True), len(found))


def own_tests(results: Results) -> str:
    fails = [case.fails_own_tests for case, _ in results if case.fails_own_tests is not None]
    return f"{sum(fails)} of {len(fails)}" if fails else "-"


def print_row(name: str, cells: Sequence[object]) -> None:
    print(f"{name:16}" + "".join(f"{cell:>{max(len(title), 10) + 2}}"
                                 for cell, title in zip(cells, COLUMNS)))


def print_figures(name: str, results: Results) -> None:
    mutants, rewrites = counted(results, MUTANT), counted(results, REWRITE)
    print_row(name, [len(mutants), share(count(mutants, "diverged"), len(mutants)),
                     count(mutants, "plausible"), count(mutants, "inconclusive", ERROR),
                     crash_only(mutants), own_tests(results), len(rewrites),
                     count(rewrites, "diverged"), count(rewrites, "inconclusive", ERROR)])


def print_cases(title: str, results: Results) -> None:
    if results:
        print(f"\n{title}")
    for case, outcome in results:
        print(f"  {case}\n      oracle: {case.truth}; {outcome.verdict}: {outcome.detail}")


def print_summary(results: Results) -> None:
    wrong = [(case, outcome) for case, outcome in results if outcome.is_wrong(case)]
    print_cases("Missed mutants", [pair for pair in wrong if pair[0].role == MUTANT])
    print_cases("Flagged or inconclusive rewrites",
                [pair for pair in wrong if pair[0].role == REWRITE])
    print_cases("Rewrites that changed no code, and do not count",
                [pair for pair in results if pair[0].role == REWRITE and not pair[1].is_changed])
    print()
    print_row("library", COLUMNS)
    for library in dict.fromkeys(case.library for case, _ in results):
        print_figures(library, [pair for pair in results if pair[0].library == library])
    print_figures("total", results)
    print()
    for settings, cases in Counter(outcome.settings for _, outcome in results).items():
        print(f"{cases} judged by {settings}")


def shortfalls(results: Results, is_whole: bool) -> list[str]:
    mutants, rewrites = counted(results, MUTANT), counted(results, REWRITE)
    conditions = {
        f"under {LEAST_PERCENT_CAUGHT}% of the mutants were caught":
            100 * count(mutants, "diverged") < LEAST_PERCENT_CAUGHT * len(mutants),
        "a rewrite was flagged": count(rewrites, "diverged") > 0,
        "twincall gave no verdict on a case": count(mutants + rewrites, ERROR) > 0,
        f"fewer than {LEAST_MUTANTS} mutants or {LEAST_REWRITES} rewrites count":
            is_whole and (len(mutants) < LEAST_MUTANTS or len(rewrites) < LEAST_REWRITES),
    }
    return [text for text, holds in conditions.items() if holds]
