"""capped.py MIB COMMAND...: fails if the command takes five minutes, or if any of its processes held
more memory. That is measured and not enforced, since ASan does not start under `ulimit -v`."""

import resource
import subprocess
import sys

cap, *command = sys.argv[1:]
status = subprocess.run(["timeout", "--verbose", "300", *command]).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
sys.exit(f"capped: a process held {peak} MiB, and the cap is {cap}" if peak > int(cap) else status)
