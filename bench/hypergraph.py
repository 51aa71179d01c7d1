"""Runs hopmill's hypergraph partitioner beside Zoltan and Mt-KaHyPar, and prints the tables."""

import argparse
import math
import os
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean, median, median_low

import hypergraph_inputs
import numpy as np
import partition_inputs
from checks import require
from hypergraph_inputs import Hypergraph
from partition import PRESETS, header, met, row, title
from sides import CORES, Workers

PEERS = ["Zoltan", "Mt-KaHyPar"]
# hopmill's graph method, on the graph whose neighborhoods the nets are.
GRAPH_METHOD = "graph"
# The least known cuts in two parts at imbalance 0.04, from the TILOS leaderboard.
BEST_KNOWN = {"ibm01": 201, "ibm01.weight": 215}
ROWS = ["B", "A", "cuts"]


@dataclass
class Figures:
    seconds: float
    connectivity: int
    balance: float

    def cells(self) -> list[str]:
        return [f"{self.seconds:.2f} s", f"{self.connectivity:,}", f"{self.balance:.3f}"]


@dataclass
class Bench:
    binaries: Path
    folder: Path
    runs: int
    peers: list[str]

    def start(self, side: str, h: Hypergraph, k: int, imbalance: float) -> Workers:
        command = {
            "Zoltan": [str(self.binaries / "hypergraph_zoltan")],
            "Mt-KaHyPar": [sys.executable, str(Path(__file__).with_name("hypergraph_peer.py"))],
        }.get(side, [str(self.binaries / "partition_worker")])
        name, side = (h.stem.name.removesuffix("-nets"), "default") if side == GRAPH_METHOD else (h.stem.name, side)
        return Workers(command, self.folder, name, f"{side},{k},{imbalance}", (1, CORES), lambda _: None)

    def measure(self, sides: list[str], h: Hypergraph, k: int, imbalance: float) -> dict[str, Figures]:
        """Returns each side's median time and connectivity-1, and its worst balance, all recomputed here."""
        limit = (1 + Fraction(str(imbalance))) * math.ceil(int(h.weights.sum()) / k)
        workers = {side: self.start(side, h, k, imbalance) for side in sides}
        runs: dict[str, list[Figures]] = {side: [] for side in sides}
        for side in sides * self.runs:
            claim = workers[side].run()
            part = np.fromfile(workers[side].evidence[0], np.int32)
            loads, connectivity = np.bincount(part, h.weights, k), h.connectivity(part)
            require(len(loads) == k, f"{side} gave no partition")
            if side in PRESETS:
                require(connectivity == claim.edges, f"hopmill claimed {claim.edges}, not {connectivity}")
                require(len(np.unique(part)) == k and int(loads.max()) <= limit, "hopmill is out of balance")
            runs[side].append(Figures(claim.seconds, connectivity, loads.max() / loads.mean()))
        for worker in workers.values():
            worker.close()
        return {
            side: Figures(
                median(r.seconds for r in all_runs),
                median_low(r.connectivity for r in all_runs),
                max(r.balance for r in all_runs),
            )
            for side, all_runs in runs.items()
        }

    def title(self, side: str) -> str:
        if side == "Zoltan":
            version = subprocess.check_output([self.binaries / "hypergraph_zoltan", "--version"], text=True)
            return f"Zoltan {version.strip()} PHG"
        return "hopmill, graph method" if side == GRAPH_METHOD else title(side)

    def neighborhoods(self, name: str) -> None:
        """Only B is given to the peers: a run of theirs on A takes too long."""
        h = hypergraph_inputs.neighborhoods(partition_inputs.generated(self.binaries / "hopmill", self.folder, name))
        figures = self.measure(["default", "fast", GRAPH_METHOD, *(self.peers if name == "B" else [])], h, 8, 0.03)
        ours = figures["default"]
        for side, f in figures.items():
            ratio, good = f.seconds / ours.seconds, ours.connectivity <= f.connectivity
            verdicts = f"2×: {met(ratio >= 2 and good)}; 5×: {met(ratio >= 5 and good)}" if side == "Zoltan" else ""
            row(f"{name}, k=8", self.title(side), *f.cells(), f"**{ratio:.1f}×**" if side in PEERS else "", verdicts)

    def cuts(self, datasets: Path) -> None:
        sides = [*PRESETS, *dict.fromkeys([*self.peers, "Mt-KaHyPar"])]
        circuits = {n: hypergraph_inputs.published(datasets / f"hmetis/{n}.hgr", self.folder) for n in BEST_KNOWN}
        cases = {(name, k): self.measure(sides, h, k, 0.04) for k in (2, 8) for name, h in circuits.items()}
        columns = [f"{name}, k={k}" for name, k in cases]
        header("Imbalance 0.04", *columns, "Over Mt-KaHyPar", "Time", "Balance", "Floor; target")
        for side in sides:
            ours = [case[side] for case in cases.values()]
            ratio = geometric_mean(c[side].connectivity / c["Mt-KaHyPar"].connectivity for c in cases.values())
            gap = max(cases[name, 2][side].connectivity / best for name, best in BEST_KNOWN.items())
            verdicts = {
                "default": f"1.10: {met(ratio <= 1.1)}; 1.00: {met(ratio <= 1)}",
                "quality": f"1.03 of the best known: {met(gap <= 1.03)}",
            }.get(side, "")
            summary = [f"{geometric_mean(f.seconds for f in ours):.2f} s", f"{max(f.balance for f in ours):.3f}"]
            row(self.title(side), *(f"{f.connectivity:,}" for f in ours), f"{ratio:.3f}", *summary, verdicts)
        row("Best known", *map(str, BEST_KNOWN.values()), *[""] * 6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, required=True, help="folder with hopmill and the workers")
    parser.add_argument("--cache", type=Path, required=True, help="folder for the inputs")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--without", action="append", default=[], choices=PEERS, help="a peer to leave out")
    parser.add_argument("rows", nargs="*", default=ROWS, help=f"any of {', '.join(ROWS)}; by default all")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"no row {unknown.pop()}; the rows are {', '.join(ROWS)}")
    bench = Bench(args.binaries, args.cache / "data/partition", args.runs, [p for p in PEERS if p not in args.without])
    if graphs := [name for name in args.rows if name != "cuts"]:
        header("Neighborhoods of", "Partitioner", "Time", "Connectivity−1", "Balance", "Ratio", "Floor; target")
    for name in graphs:
        bench.neighborhoods(name)
    if "cuts" in args.rows and (datasets := os.environ.get("HOPMILL_DATASETS")):
        bench.cuts(Path(datasets))
    elif "cuts" in args.rows:
        print("HOPMILL_DATASETS does not name a folder of public data, so the circuits are left out", file=sys.stderr)


if __name__ == "__main__":
    main()
