"""Usage: prove.py FILE FOLDER [FLAG...]
Asks the prover alone about a file in which V(old, new) and `#ifdef OLD` tell the revisions apart.
Prints each change that is not proved, with the reason, and then their number."""

import shutil
import sys
from pathlib import Path

sys.dont_write_bytecode = True
ROOT = Path(__file__).resolve().parents[4]
sys.path += [str(ROOT / "scripts/lib"), str(ROOT / "bench/proof")]

from prover import Prover

source, folder, *flags = sys.argv[1:]
work = Path(folder).resolve()
work.mkdir(parents=True, exist_ok=True)
shutil.copy(source, work / "code.c")
prover = Prover(Path(shutil.which("twincall")))
prover.compile(work, "code.c", ["-DOLD", "-DV(old,new)=old", *flags], work / "old.bc")
prover.compile(work, "code.c", ["-DV(old,new)=new", *flags], work / "new.bc")
answer = prover.ask(work / "old.bc", work / "new.bc", 60)
for name, reason in sorted(answer.unproved.items()):
    print(f"{name}: {reason}")
print(f"{len(answer.unproved)} not proved" if answer.has_change else "no change")
