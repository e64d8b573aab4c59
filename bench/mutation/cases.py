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

from libraries import Library
from mutations import mutations
from oracle import INVALID, ORACLES, SAME, Oracle
from process import Failure
from rewrites import rewrites
from syntax import Edit, Source

MUTANT, REWRITE = "mutant", "rewrite"


@dataclass(frozen=True)
class Case:
    library: str
    role: str  # MUTANT or REWRITE
    folder: Path  # holds old/ and new/
    edit: str
    truth: str  # from Oracle.compare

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
    def __init__(self, clang: str, library: Library, work: Path, seed: int) -> None:
        self.clang, self.library, self.seed = clang, library, seed
        self.folder = work / library.name
        self.original = self.folder / "original"
        library.copy_to(self.original, work / "sources")
        self.oracle_digest = digest_of([ORACLES / "inputs.h", ORACLES / f"{library.name}.c",
                                        *self.original.rglob("*")])
        self.sources = [Source(clang, library.flags(), self.original, name)
                        for name in library.code_paths()]

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.clang, self.library, self.original, self.folder / "oracle")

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
        return Case(self.library.name, role, folder, title, stored["truth"])

    def sample(self, role: str, count: int) -> Sample:
        edits_of = mutations if role == MUTANT else rewrites
        edits = (edit for source in self.sources for edit in edits_of(source))
        order = enumerate(seeded_order(edits, f"{self.seed} {self.library.name} {role}"), 1)
        sample = Sample([], Counter())
        while len(sample.cases) < count:
            if not (drawn := next(order, None)):
                raise Failure(f"{self.library.name} has only {len(sample.cases)} {role}s to give")
            case = self.make_case(role, *drawn)
            if role == REWRITE and case.truth not in (SAME, INVALID):
                raise Failure(f"a rewrite changed behaviour ({case.truth}): {case}")
            if case.truth == INVALID or (role == MUTANT and case.truth == SAME):
                sample.set_aside[case.truth] += 1
            else:
                sample.cases.append(case)
        return sample
