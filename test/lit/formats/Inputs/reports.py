"""Reports with every key of docs/reports.md, and a way to turn them into the other forms."""

import json
import subprocess

# Markup of all three forms, and characters that hide or reorder text.
ODD = ("</pre></title><script>x()</script><img src=x> *a* _b_ ~~c~~ [d](e) ![f](g) ```h` | &lt; \"' {0} "
       "@someone #12 :smile: www.example.com $i$ \\ \x1b[1m\u202e é")
ODD_AS_SHOWN = ODD.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")


def line(kind, old, new, text, ran=None):
    return {"kind": kind, "old": old, "new": new, "text": text, "ran": ran}


def full_report(extra=""):
    """`extra` ends each text that comes from the user."""
    file = "src/my queue.c" + extra

    def evidence(target, path, old, new):
        return {"target": target + extra, "path": path + extra, "old": old + extra, "new": new + extra,
                "witness": f"queue *q = queue_new(4);\nqueue_push(q, 7);\n{target}(q);{extra}",
                "prelude": "", "input": "00"}

    def finding(id, kind, *values, **more):
        return {"id": id, "kind": kind, **evidence(*values), "file": file, "line": 41,
                "site": {"file": file, "line": 44}, "sanitizer_report": None, "also": [],
                "removed": [{"line": 41, "text": "  q->head = (q->head + 1) % q->size;" + extra}],
                "added": [{"line": 41, "text": "  q->head = (q->head + 1) & q->size;" + extra}], **more}

    def target(name, verdict, runs, reason=None, **more):
        return {"name": name + extra, "verdict": verdict, "runs": runs, "reason": reason and reason + extra,
                "reaches": ["queue_pop"], **more}

    return {
        "schema": 1, "command": "check", "verdict": "diverged", "runs": 48211,
        "targets": [target("queue_size", "plausible", 9120),
                    target("queue_save", "inconclusive", 0, "it calls deflate, which has no source",
                           file=file, line=60),
                    target("queue_pop", "diverged", 48211, fixed=2)],
        "findings": [
            finding("3fa91c2e", "state", "queue_pop", "q->name", '"head at 1 of 4"', '"head at 0 of 4"',
                    prelude="static void on_pop(int item) { callback_log[0] = item; }\n" + extra,
                    also=[evidence("queue_drain", "q->head", "1", "0")]),
            finding("77c01b2d", "crash", "queue_peek", "fault", "none", "heap-buffer-overflow", line=42,
                    sanitizer_report="ERROR: AddressSanitizer: heap-buffer-overflow\n"
                                     "    #0 0x5581 in queue_peek src/my queue.c:44:10\n" + extra)],
        "accepted": [finding("0b5e77aa", "return", "queue_load", "result", "0.3", "0.30000000000000004",
                             line=62, tolerance={"ulps": 1, "rel_tol": 2e-16, "abs_tol": 6e-17},
                             acceptance={"as": "equivalent", "why": "Summed in another order" + extra})],
        "waivers": [{"kind": "assume", "file": file, "line": 63,
                     "text": "  twincall_assume(q->size > 1);" + extra}],
        "fixes": [{"file": "crash-1f3a" + extra, "old": "stack-overflow", "new": None, "is_fixed": True}],
        "proposals": [{"number": 1, "name": "pop once" + extra, "result": "confirmed", "findings": ["3fa91c2e"]},
                      {"number": 2, "result": "malformed", "reason": "no function pip" + extra}],
        "notes": [{"kind": "private", "text": "queue_pop: pops differs" + extra,
                   "witness": "queue_pop(q);" + extra}],
        "changed": ["queue_pop"],
        "lines_not_run": [{"file": file, "line": 43, "text": "    queue_shrink(q);" + extra}],
        "diff": [{"file": file, "old_file": "queue.c" + extra, "hunks": [
            {"lines": [line("context", 40, 40, "  int item = q->items[q->head];" + extra, True),
                       line("removed", 41, None, "  q->head = (q->head + 1) % q->size;" + extra),
                       line("added", None, 41, "  q->head = (q->head + 1) & q->size;" + extra, True),
                       line("added", None, 42, "  if (q->count < q->size / 1024)", True),
                       line("added", None, 43, "    queue_shrink(q);" + extra, False),
                       line("context", 42, 44, "  return item;", True)]},
            {"lines": [line("context", 58, 60, "double queue_save(queue *q) {"),
                       line("added", None, 61, "  /* " + "A long comment. " * 12 + "*/"),
                       line("added", None, 62, "  double load = queue_load(q);", True)]}]}],
        "progress": {"lines": 4, "points": [{"seconds": s, "lines": n} for s, n in
                                            [(0, 0), (0.5, 1), (3, 2), (15, 3), (30, 3)]]},
        "configuration": {"old": "main (bace484)" + extra, "new": "the working tree" + extra, "root": "lib",
                          "sources": "found in the tree", "files": [{"file": file, "flags": []}],
                          "cflags": ["-DA" + extra], "compiler": "clang 19.1.7", "seed": 1, "jobs": 2,
                          "timeout": 5, "rss_limit_mb": 2048}}


def convert(report, form):
    done = subprocess.run(["twincall", "report", "/dev/stdin", f"--{form}", "-"], check=False,
                          input=json.dumps(report).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()
