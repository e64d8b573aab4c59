"""Many mutants at the cost of one compilation. Each is a copy of its function, after the file."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cases import seeded_order
from mutations import mutations
from process import output_of, require_success, run
from prover import Prover
from specimens import Subject, behaviour
from syntax import ENCODING, Edit, Node

MOST_LINES = 200  # of a function that is copied
SECONDS_EACH = 5


@dataclass(frozen=True)
class Mutant:
    number: int
    edit: Edit
    function: Node
    body: Node

    @property
    def name(self) -> str:
        return f"mutant_{self.number}"

    def head(self) -> str:
        text = self.edit.source.text[self.function.start:self.body.start]
        return re.sub(rf"\b{self.function.name}\b", self.name, text, count=1)

    def copy(self, is_mutated: bool) -> str:
        text, splice = self.edit.source.text, self.edit.splices[0]
        middle = splice.text if is_mutated else text[splice.start:splice.end]
        body = text[self.body.start:splice.start] + middle + text[splice.end:self.body.end]
        return f'\n#line 1 "{self.name}.c"\n{self.head()}{body}\nvoid *use_{self.name} = {self.name};\n'

    def detour(self) -> str:
        names = [node.name for node in self.function.children if node.kind == "ParmVarDecl"]
        return f" if (chosen_mutant == {self.number}) return {self.name}({', '.join(names)}); "


def draw(subject: Subject, seed: int) -> Iterator[Mutant]:
    functions = [(function, body) for function, body in subject.source.functions()
                 if function.name != "main" and not function.fields.get("variadic")
                 and not function.is_in_macro and body.text.count("\n") <= MOST_LINES]
    # The prover refuses changed data under its own name, which all copies of a function share.
    data = [node for _, body in functions for node in body.walk()
            if node.kind == "VarDecl" and node.fields.get("storageClass") == "static"]
    order = seeded_order(mutations(subject.source), f"{seed} {subject.name}")
    for number, edit in enumerate(order, 1):
        if any(node.start <= edit.splices[0].start < node.end for node in data):
            continue
        yield from (Mutant(number, edit, function, body) for function, body in functions
                    if body.start < edit.splices[0].start < body.end)


class Batch:
    def __init__(self, prover: Prover, subject: Subject, mutants: Sequence[Mutant]) -> None:
        self.prover, self.subject, self.mutants = prover, subject, list(mutants)
        self.tree = subject.tree.parent / "edited"
        shutil.copytree(subject.tree, self.tree, dirs_exist_ok=True)

    def write(self, text: str) -> None:
        (self.tree / self.subject.source.name).write_bytes(text.encode(ENCODING))

    def switchable_text(self) -> str:
        """The file, in which each function hands over to its copy if that is the chosen one."""
        text = self.subject.source.text
        insertions = [insertion for mutant in self.mutants for insertion in (
            (mutant.function.start, f"{mutant.head()};"), (mutant.body.start + 1, mutant.detour()))]
        for place, addition in sorted(insertions, reverse=True):
            text = text[:place] + addition + text[place:]
        copies = "".join(mutant.copy(True) for mutant in self.mutants)
        return f"extern long chosen_mutant;\n{text}{copies}"

    def build_program(self) -> Path:
        """Drops the mutants that do not compile."""
        subject, program = self.subject, self.tree / "program"
        flags = [self.prover.clang, "-O0", "-ferror-limit=0", *subject.program_flags]
        objects = [subject.tree.parent / f"{path.name}.o" for path in subject.others]
        for path, built in zip(subject.others, objects):
            if not built.exists():
                output_of([*flags, "-w", "-I", subject.tree, "-c", path, "-o", built])
        while True:
            self.write(self.switchable_text())
            done = run([*flags, *objects, *subject.flags, subject.source.name, "-lm", "-o", program],
                       cwd=self.tree)
            broken = set(re.findall(r"^(mutant_\d+)\.c:[\d:]+ error", done.stderr, re.MULTILINE))
            if not broken:
                require_success(done)
                return program
            self.mutants = [mutant for mutant in self.mutants if mutant.name not in broken]

    def keep_those_that_differ(self) -> None:
        program = self.build_program()
        expected = behaviour(self.subject, program, 0)
        self.mutants = [mutant for mutant in self.mutants if expected[0] == 0
                        and behaviour(self.subject, program, mutant.number) != expected]

    def reasons(self) -> list[tuple[Mutant, str | None]]:
        """Why each is not proved; None if it is."""
        bitcode = [self.tree / "old.bc", self.tree / "new.bc"]
        for is_mutated, path in enumerate(bitcode):
            self.write(self.subject.source.text
                       + "".join(mutant.copy(bool(is_mutated)) for mutant in self.mutants))
            self.prover.compile(self.tree, self.subject.source.name, self.subject.flags, path)
        answer = self.prover.ask(bitcode[0], bitcode[1], SECONDS_EACH * len(self.mutants))
        return [(mutant, answer.unproved.get(mutant.name)) for mutant in self.mutants]
