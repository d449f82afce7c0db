"""The command line. `../agents.sh` runs it, first to fetch the agents and then with no network."""

import argparse
import subprocess
import sys
from pathlib import Path

from .programs import PROGRAMS, Program
from .rig import Rig
from .scenarios import RECORDED, SCENARIOS

TRACES = Path(__file__).parents[2] / "traces"


def fetch(program: Program, tools: Path) -> None:
    folder = tools / program.name
    manifest = folder / "node_modules" / program.package / "package.json"
    if not manifest.exists() or f'"{program.version}"' not in manifest.read_text():
        package = f"{program.package}@{program.version}"
        subprocess.check_call(["npm", "install", "--ignore-scripts", "--prefix", folder, package])


def passes(program: Program, name: str, options: argparse.Namespace) -> bool:
    rig = Rig(program, options.tools, options.programs)
    try:
        SCENARIOS[name](rig)
        rig.recording.note("counts", replies=rig.model.served, prompts=rig.prompts)
        if options.record and SCENARIOS[name] in RECORDED:
            rig.recording.save(TRACES / program.name / f"{name}.jsonl")
    except TimeoutError as error:
        rig.faults.append(f"after check {rig.checks}, {error}".rstrip())
    finally:
        rig.close()
    counts = f"{rig.checks} checks, {len(rig.faults)} faults, {rig.unlisted} idle but not listed"
    print(f"{program.name} {program.version} {name}: {counts}", *rig.faults, sep="\n  ", flush=True)
    return not rig.faults


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--tools", type=Path, required=True)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--fetch", action="store_true")
    parser.add_argument("--record", action="store_true")
    parser.add_argument("runs", nargs="*", default=list(PROGRAMS), metavar="AGENT[:SCENARIO]")
    options = parser.parse_args()
    runs = [run.partition(":")[::2] for run in options.runs]
    if options.fetch:
        for agent, _ in runs:
            fetch(PROGRAMS[agent], options.tools)
        return
    if len(Path("/proc/self/net/route").read_text().splitlines()) > 1:
        sys.exit("the agents may run only with no network; use agents.sh")
    results = [
        passes(PROGRAMS[agent], name, options)
        for agent, scenario in runs
        for name in ([scenario] if scenario else SCENARIOS)
    ]
    sys.exit(not all(results))


main()
