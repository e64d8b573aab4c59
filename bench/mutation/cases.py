"""Draws edits in a seeded order until the oracle has confirmed enough. Each is tried once."""

import hashlib
import itertools
import json
import random
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import own_tests
from libraries import Library
from mutations import deep_mutations, mutations
from oracle import INVALID, ORACLES, SAME, Oracle
from process import Failure
from rewrites import rewrites
from syntax import Edit, Source

MUTANT, REWRITE = "mutant", "rewrite"
DEEP = "deep"  # mutants that are drawn apart, since their kinds are rare
MOST_DRAWS_FOR_ONE = 10  # of those, as few of them show
EDITS = {MUTANT: mutations, DEEP: deep_mutations, REWRITE: rewrites}


@dataclass(frozen=True)
class Case:
    library: str
    role: str  # MUTANT or REWRITE
    folder: Path  # holds old/ and new/
    edit: str
    truth: str  # from Oracle.compare
    fails_own_tests: bool | None  # None if they were not run

    def __str__(self) -> str:
        return f"{self.library}/{self.folder.name}  {self.edit}"


@dataclass(frozen=True)
class Sample:
    cases: list[Case]
    set_aside: Counter[str]  # by truth


def save(path: Path, value: Any) -> None:
    """An interrupted run must not leave half a file for the next."""
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(value, indent=1))
    partial.replace(path)


def digest_of(paths: Iterable[Path]) -> str:
    contents = (path.read_bytes() for path in sorted(paths) if path.is_file())
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


def seeded_order(edits: Iterable[Edit], seed: str) -> Iterator[Edit]:
    """The kinds take turns, so that a common one does not crowd out the rest."""
    generator = random.Random(seed)
    by_kind = defaultdict(list)
    for edit in edits:
        by_kind[edit.kind].append(edit)
    queues = [generator.sample(queue, len(queue)) for queue in by_kind.values()]
    generator.shuffle(queues)
    return (edit for turn in itertools.zip_longest(*queues) for edit in turn if edit)


class Generator:
    def __init__(self, clang: str, library: Library, work: Path, seed: int,
                 runs_tests: bool) -> None:
        self.runs_tests = runs_tests
        self.clang, self.library, self.seed = clang, library, seed
        self.folder = work / library.name
        self.original = self.folder / "original"
        library.copy_to(self.original, work / "sources")
        self.configured = self.folder / "configured"
        if library.build:
            own_tests.configure(library.build, self.original, self.configured)
        self.oracle_digest = digest_of([ORACLES / "inputs.h", ORACLES / f"{library.name}.c",
                                        *self.original.rglob("*")])
        self.sources = [Source(clang, library.flags(self.configured), self.original, name)
                        for name in library.code_paths()]

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.clang, self.library, self.original, self.configured, self.folder / "oracle")

    def passes_own_tests(self, tree: Path, name: str) -> bool:
        assert self.library.build
        return own_tests.pass_with(self.library.build, self.configured, name, (tree / name).read_bytes())

    @cached_property
    def has_own_tests(self) -> bool:
        if self.library.build and not self.passes_own_tests(self.original, self.sources[0].name):
            raise Failure(f"the tests of {self.library.name} fail on the original")
        return self.library.build is not None

    def make_case(self, role: str, number: int, edit: Edit) -> Case:
        folder = self.folder / f"{role}-{number:03}"
        record = folder / "case.json"
        title = f"{Path(edit.source.name).name}:{edit.line()} [{edit.kind}]  {edit.summary()}"
        key = {"edit": title, "splices": repr(edit.splices), "oracle": self.oracle_digest}
        stored = json.loads(record.read_text()) if record.exists() else {}
        if stored.get("key") != key:
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(self.original, folder / "new")
            (folder / "old").symlink_to("../original")
            edit.write_into(folder / "new")
            stored = {"key": key, "truth": self.oracle.compare(edit, folder / "new")}
            save(record, stored)
        if stored["truth"] == INVALID or (role != REWRITE and stored["truth"] == SAME):
            shutil.rmtree(folder / "new", ignore_errors=True)
        elif role != REWRITE and self.runs_tests and "fails" not in stored and self.has_own_tests:
            stored["fails"] = not self.passes_own_tests(folder / "new", edit.source.name)
            save(record, stored)
        return Case(self.library.name, REWRITE if role == REWRITE else MUTANT, folder, title,
                    stored["truth"], stored.get("fails"))

    def sample(self, role: str, count: int) -> Sample:
        edits = (edit for source in self.sources for edit in EDITS[role](source))
        order = enumerate(seeded_order(edits, f"{self.seed} {self.library.name} {role}"), 1)
        sample = Sample([], Counter())
        while len(sample.cases) < count:
            drawn = next(order, None)
            if role == DEEP and (not drawn or drawn[0] > MOST_DRAWS_FOR_ONE * count):
                break
            if not drawn:
                raise Failure(f"{self.library.name} has only {len(sample.cases)} {role}s to give")
            case = self.make_case(role, *drawn)
            if role == REWRITE and case.truth not in (SAME, INVALID):
                raise Failure(f"a rewrite changed behaviour ({case.truth}): {case}")
            if case.truth == INVALID or (role != REWRITE and case.truth == SAME):
                sample.set_aside[case.truth] += 1
            else:
                sample.cases.append(case)
        return sample
