"""Holds the SARIF to what GitHub's code scanning requires, and prints its results."""

import json
import re
from urllib.parse import unquote

from reports import ODD, ODD_AS_SHOWN, convert, full_report


def run_of(report):
    log = json.loads(convert(report, "sarif"))
    assert log["version"] == "2.1.0" and "sarif" in log["$schema"]
    (run,) = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert all(0 < len(rule[key]["text"]) <= 1000 for key in ("shortDescription", "fullDescription", "help"))
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        for text in result["message"].values():
            assert text and not re.search("[{}]", text.replace("{{", "").replace("}}", "")), text
        assert not re.search(r"(?<!\\)\]\(", result["message"]["text"])
        uri, line = place_of(result)
        assert re.fullmatch(r"(file://)?[\w./%~-]+", uri, re.ASCII) and line >= 1, uri
    assert len(set(fingerprints(run))) == len(run["results"]) <= 5000
    return run


def place_of(result):
    (location,) = result["locations"]
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def fingerprints(run):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]


run = run_of(full_report())
for result in run["results"]:
    print(result["level"], result["ruleId"], *place_of(result), result["suppressions"], result["message"]["text"])

odd = run_of(full_report(ODD))["results"][0]
assert unquote(place_of(odd)[0]) == "lib/src/my queue.c" + ODD
assert ODD_AS_SHOWN in re.sub(r"\\(.)", r"\1", odd["message"]["text"]).format()

moved = full_report()
for item in moved["findings"] + moved["waivers"] + moved["targets"]:
    item["line"] = 100
assert fingerprints(run_of(moved)) == fingerprints(run)

many = full_report()
many["waivers"] *= 6000
assert run_of(many)["results"][0]["ruleId"] == "state"

nowhere = run_of({"schema": 1, "verdict": "inconclusive",
                  "targets": [{"name": "f", "verdict": "inconclusive", "reason": "it never ran"}]})
print(nowhere["results"], nowhere["invocations"][0]["toolExecutionNotifications"])
