"""Each ratio to a peer, from interleaved runs."""

from time import perf_counter

import numpy as np

from tests.benchmarks import browser, commands, core, methods

PAIRS = {
    "entropy decomposition": (core.decomposition, 5),
    "forest map, fitted": (core.forest_map, 25),
    "forest, fit and map": (core.forest, 5),
    "gp, fit and map": (core.gp, 12),
    "ten networks, fit and map": (methods.networks, 4),
    "Parzen likelihood map": (methods.parzen_likelihood, 50),
    "segments": (methods.segments, 3),
}


def _seconds(call):
    start = perf_counter()
    call()
    return perf_counter() - start


def _row(work, ours, peer, target, unit="ms"):
    scale = 1000 if unit == "ms" else 1
    print(
        f"| {work} | {scale * ours:,.1f} {unit} | {scale * peer:,.0f} {unit} | "
        f"{peer / ours:.1f}× | {target}× |",
        flush=True,
    )


def main(only=""):
    print("| work | ours | peer | ratio | target |\n|---|---|---|---|---|")
    if only in "browser":
        seconds, rates = browser.repaint()
        for name, rate in rates.items():
            _row(f"input to repainted maps, {name}", seconds[name], seconds["plain"], 8)
            print(f"| redraws a second while painting, {name} | {rate:.1f} | | | 12 |")
    for work, (prepare, target) in PAIRS.items():
        if only in work:
            pair, runs = prepare(), []
            while len(runs) < 3 or (len(runs) < 15 and np.sum(runs) < 10):
                runs.append([_seconds(call) for call in pair])
            _row(work, *np.median(runs, axis=0), target)
    if only in "score":
        seconds, memory = commands.score().T
        _row("score with forest, time", *seconds, 2)
        _row("score with forest, memory", *memory, 2, "MB")
