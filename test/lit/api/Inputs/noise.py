"""Fills a folder with seeded random bytes. Any of them must decode to a fair sequence of calls."""
import random
import sys
from pathlib import Path

random.seed(1)
folder = Path(sys.argv[1])
folder.mkdir()
for number in range(300):
    calls = (random.randbytes(random.randrange(60)) for _ in range(random.randrange(20)))
    framed = b"".join(random.randbytes(2) + len(call).to_bytes(2, "little") + call for call in calls)
    (folder / str(number)).write_bytes(framed if number % 4 else random.randbytes(number * 20))
