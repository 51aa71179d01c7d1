"""Runs hopmill's graph partitioner beside METIS, KaMinPar and Mt-KaHyPar, and prints the tables."""

import argparse
import importlib.metadata
import math
import os
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean, median, median_low

import numpy as np
import partition_inputs
from checks import require
from partition_inputs import Graph
from sides import CORES, Workers

PRESETS = ["default", "fast", "quality"]
PEERS = ["METIS", "KaMinPar", "Mt-KaHyPar"]
# For each input, the floor and the target: times the speed of METIS, at no worse a cut.
SPEED = {"A": (4, 10), "B": (0.5, 1.2)}
# The least known cuts in two parts at imbalance 0.05, from Walshaw's partitioning archive.
BEST_KNOWN = {"3elt": 87, "4elt": 137, "add20": 536, "uk": 18}
ROWS = ["A8", "A64", "B8", "B64", "cuts"]


@dataclass
class Figures:
    seconds: float
    cut: int
    balance: float
    peak_bytes: int


class Side:
    """A peer, or one of hopmill's presets, on one problem. Every result is recomputed here."""

    def __init__(self, name: str, binaries: Path, graph: Graph, k: int, imbalance: float) -> None:
        self.name, self.graph, self.k = name, graph, k
        self.limit = (1 + Fraction(str(imbalance))) * math.ceil(graph.n / k)
        self.runs: list[Figures] = []
        peer = [sys.executable, str(Path(__file__).with_name("partition_peers.py"))]
        command = [str(binaries / "partition_worker")] if name in PRESETS else peer
        setting = f"{name},{k},{imbalance}"
        self.workers = Workers(command, graph.stem.parent, graph.stem.name, setting, (1, CORES), self.read)

    def read(self, path: Path) -> None:
        self.part = np.fromfile(path, np.int32)

    def run(self) -> None:
        claim = self.workers.run()
        sizes, cut = np.bincount(self.part, minlength=self.k), self.graph.cut(self.part)
        require(len(self.part) == self.graph.n and len(sizes) == self.k, f"{self.name} gave no partition")
        if self.name in PRESETS:
            require(cut == claim.edges, f"hopmill claimed a cut of {claim.edges}, not {cut}")
            require(sizes.min() > 0 and int(sizes.max()) <= self.limit, "hopmill is out of balance")
        status = Path(f"/proc/{self.workers.processes[0].pid}/status").read_text()
        peak = 1024 * int(status.split("VmHWM:")[1].split()[0])
        self.runs.append(Figures(claim.seconds, cut, sizes.max() / sizes.mean(), peak))

    def close(self) -> Figures:
        """Returns the median time and cut, the worst balance, and the peak memory of the first run."""
        self.workers.close()
        seconds, cut = median(r.seconds for r in self.runs), median_low(r.cut for r in self.runs)
        return Figures(seconds, cut, max(r.balance for r in self.runs), self.runs[0].peak_bytes)


@dataclass
class Bench:
    binaries: Path
    folder: Path
    runs: int
    peers: list[str]

    def measure(self, names: list[str], graph: Graph, k: int, imbalance: float = 0.03) -> dict[str, Figures]:
        sides = [Side(name, self.binaries, graph, k, imbalance) for name in names]
        for _ in range(self.runs):
            for side in sides:
                side.run()
        return {side.name: side.close() for side in sides}

    def speed(self, name: str, k: int) -> None:
        graph = partition_inputs.generated(self.binaries / "hopmill", self.folder, name)
        figures = self.measure(["default", "fast", *self.peers], graph, k)
        ours = figures["default"]
        for side, f in figures.items():
            ratio, good = f.seconds / ours.seconds, ours.cut <= f.cut
            goals = {"METIS": SPEED[name], "KaMinPar": (1,) if name == "A" else ()}.get(side, ())
            verdicts = "; ".join(f"{goal}×: {met(ratio >= goal and good)}" for goal in goals)
            cells = [f"{f.seconds:.2f} s", f"{f.cut:,}", f"{f.balance:.3f}", f"{f.peak_bytes / 2**20:,.0f} MiB"]
            row(f"{name}, k={k}", title(side), *cells, f"**{ratio:.1f}×**" if side in PEERS else "", verdicts)

    def cuts(self, datasets: Path) -> None:
        graphs = [partition_inputs.published(datasets / f"metis/{name}.graph", self.folder) for name in BEST_KNOWN]
        names = [*PRESETS, *dict.fromkeys(["METIS", *self.peers])]
        cases = [self.measure(names, graph, k) for graph in graphs for k in (2, 8, 32)]
        header("Partitioner", "Cut over that of METIS, k=2, 8, 32", "Time", "Floor; target")
        for name in names:
            ratio = geometric_mean(case[name].cut / case["METIS"].cut for case in cases)
            seconds = geometric_mean(case[name].seconds for case in cases)
            verdicts = f"1.00: {met(ratio <= 1)}; 0.95: {met(ratio <= 0.95)}" if name == "default" else ""
            row(title(name), f"{ratio:.3f}", f"{1000 * seconds:.0f} ms", verdicts)

        halves = [self.measure(["quality"], graph, 2, 0.05)["quality"].cut for graph in graphs]
        ratio = geometric_mean(cut / best for cut, best in zip(halves, BEST_KNOWN.values(), strict=True))
        header("k=2, imbalance 0.05", *BEST_KNOWN, "Over the best known", "Target")
        row("Best known", *map(str, BEST_KNOWN.values()), "", "")
        row(title("quality"), *map(str, halves), f"{ratio:.3f}", f"1.02: {met(ratio <= 1.02)}")


def title(name: str) -> str:
    if name in PRESETS:
        return f"hopmill, {name}"
    if name == "METIS":
        return "METIS " + next(Path(sys.prefix, "conda-meta").glob("metis-*.json")).name.split("-")[1]
    return f"{name} {importlib.metadata.version(name.lower().replace('-', ''))}"


def met(condition: bool) -> str:
    return "met" if condition else "missed"


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells: str) -> None:
    print(f"\n| {' | '.join(cells)} |\n{'|---' * len(cells)}|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, required=True, help="folder with hopmill and partition_worker")
    parser.add_argument("--cache", type=Path, required=True, help="folder for the inputs")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--without", action="append", default=[], choices=PEERS, help="a peer to leave out")
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; by default all")
    args = parser.parse_args()
    rows = args.rows or ROWS
    if not set(rows) <= set(ROWS):
        parser.error(f"the rows are {', '.join(ROWS)}")
    bench = Bench(args.binaries, args.cache / "data/partition", args.runs, [p for p in PEERS if p not in args.without])
    if timed := [name for name in rows if name != "cuts"]:
        header("Input", "Partitioner", "Time", "Cut", "Balance", "Peak memory", "Time over default's", "Floor; target")
    for name in timed:
        bench.speed(name[0], int(name[1:]))
    if "cuts" in rows and (datasets := os.environ.get("HOPMILL_DATASETS")):
        bench.cuts(Path(datasets))
    elif "cuts" in rows:
        print("HOPMILL_DATASETS does not name a folder of public graphs, so the cuts are left out", file=sys.stderr)


if __name__ == "__main__":
    main()
