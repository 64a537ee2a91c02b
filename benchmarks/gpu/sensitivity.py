"""The nightly matrix with extra work on the device: how many of the cases over 10 µs are called slower.

Build the pack that adds the work first: cmake --build --preset test --target extra_work_pack.
"""

import json
from collections import Counter
from pathlib import Path
from statistics import median

from program import REPOSITORY, Json, Outcome, Program, parser

Times = dict[tuple[str, str], float]


def stored_times(baselines: Path) -> Times:
    """By id and config. The folder must hold one device class."""
    return {(entry["id"], entry["config"]): entry["time_ns"]
            for role in ("tuned", "fallback") for file in baselines.glob(f"gpu/*/{role}.json")
            for entry in json.loads(file.read_text())["cases"]}


def longer_than(microseconds: float, outcome: Outcome) -> list[Json]:
    """A case that broke has no time, and counts as missed."""
    return [case for case in outcome.cases
            if case["verdict"] != "skipped" and (case["time_ns"] is None or case["time_ns"] > 1000 * microseconds)]


def check_could_miss(outcome: Outcome, times: Times, fraction: float) -> None:
    passed = [(case["id"], role) for case in outcome.cases
              for role in case["measurements"] if role["verdict"] == "same"]
    too_low = 0
    for name, role in passed:
        # The work is a share of the stored time, and this card's may differ.
        added = fraction * times[name, role["config"]] / role["baseline"]["time_ns"]
        if role["could_miss"] < added:
            too_low += 1
            print(f"  {added:.2%} added, {role['change']:+.2%} found, could miss {role['could_miss']:.2%}: {name}")
    print(f"{too_low} of the {len(passed)} timings that passed could miss less than the work that was added")


def main() -> None:
    flags = parser(__doc__)
    flags.add_argument("against", choices=["itself", "baselines"])
    flags.add_argument("percent", type=float)
    flags.add_argument("--extra-work-pack", default=REPOSITORY / "build/extra_work.so")
    arguments = flags.parse_args()
    wavegate = Program(arguments)
    times = stored_times(Path(arguments.baselines))
    listing = wavegate.folder / "times.txt"
    listing.write_text("".join(f"{name} {config} {time}\n" for (name, config), time in times.items()))

    sides = ["compare", "--packs", "gpu"] if arguments.against == "itself" else ["run", "--pack"]
    outcome = wavegate(f"extra-{arguments.against}", *sides, arguments.extra_work_pack, "--matrix", "nightly",
                       "--baselines", arguments.baselines,
                       variables={"EXTRA_WORK_PACK": str(wavegate.pack("gpu")), "EXTRA_WORK_TIMES": str(listing),
                                  "EXTRA_WORK_FRACTION": str(arguments.percent / 100)})
    # A case's own fields repeat its worst role, which would flatter the size of the change.
    measured = median(role["change"] for case in longer_than(10, outcome) for role in case["measurements"]
                      if role["change"])
    print(f"exit {outcome.exit_code} in {outcome.seconds:.0f} s; the median change is {measured:+.2%}")
    # The floor raises the limit over 1 % below 10 µs, or below 25 µs with direct launches.
    for microseconds in (10, 25):
        verdicts = Counter(case["verdict"] for case in longer_than(microseconds, outcome))
        print(f"over {microseconds} µs: {verdicts['slower'] / verdicts.total():.1%} of {verdicts.total()} cases are "
              f"slower; {dict(verdicts)}")
    check_could_miss(outcome, times, arguments.percent / 100)


if __name__ == "__main__":
    main()
