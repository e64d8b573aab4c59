"""refuse_call.py CALL COMMAND...: runs the command as on a kernel that lacks one system call."""

import ctypes
import errno
import os
import sys

ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000

seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
call = seccomp.seccomp_syscall_resolve_name(sys.argv[1].encode())
assert seccomp.seccomp_rule_add(rules, FAIL_WITH | errno.ENOSYS, call, 0) == 0
assert seccomp.seccomp_load(rules) == 0
os.execvp(sys.argv[2], sys.argv[2:])
