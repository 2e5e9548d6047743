"""Stands in for ncu or compute-sanitizer where they would need a GPU.

The first argument is a JSON script: `log` (text, or text by --tool), `report` (a file to export),
`launches` (how many the launch guard saw), `events` (its other records), `real` (the tool that
reads reports), `help`, and `given` (for a word among the arguments, other entries).
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

script, arguments = json.loads(Path(sys.argv[1]).read_text()), sys.argv[2:]
for word, entries in script.get("given", {}).items():
    script |= entries if any(word in each for each in arguments) else {}


def option(*names):
    values = (arguments[arguments.index(name) + 1] for name in names if name in arguments)
    return next(values, "").replace("%p", str(os.getpid()))


if arguments == ["--help"]:
    sys.exit(print(script.get("help", "")))
if "--import" in arguments:
    os.execv(script["real"], [script["real"], *arguments])

with Path(script["calls"]).open("a") as calls:
    print(json.dumps(arguments), file=calls)
returncode = subprocess.run(arguments[-1:], check=False).returncode

log = script.get("log", "")
if isinstance(log, dict):
    log = log.get(option("--tool"), "========= ERROR SUMMARY: 0 errors\n")
if script.get("report"):
    report = Path(option("--export", "-o").removesuffix(".ncu-rep") + ".ncu-rep").absolute()
    shutil.copy(script["report"], report)
    log += f"==PROF== Report: {report}\n"
if "launches" in script:
    record = {"event": "launches", "kernel": "scale", "grid": [1, 1, 1], "block": [1, 1, 1]}
    record |= {"count": script["launches"], "nanoseconds": []}
    Path(os.environ["NVCC_PLUGIN_EVENTS"], "stand-in").write_text(json.dumps(record))
events = "\n".join(map(json.dumps, script.get("events", [])))
Path(os.environ["NVCC_PLUGIN_EVENTS"], "stand-in-events").write_text(events)
if option("--log-file"):
    Path(option("--log-file")).write_text(log)
else:
    print(log)
sys.exit(script.get("returncode", returncode))
