"""Mt-KaHyPar's side of the hypergraph benchmarks, in the protocol that partition_peers.py describes."""

import sys
from functools import partial
from pathlib import Path

import mtkahypar
import numpy as np
from hypergraph_inputs import Hypergraph
from partition_peers import timed


def main() -> None:
    folder, name, setting, threads = sys.argv[1:5]
    _, k, imbalance = setting.split(",")
    library = mtkahypar.initialize(int(threads))
    context = library.context_from_preset(mtkahypar.PresetType.DEFAULT)
    context.set_partitioning_parameters(int(k), float(imbalance), mtkahypar.Objective.KM1)
    context.logging = False
    h = Hypergraph(Path(folder, name))
    nets = [net.tolist() for net in np.split(h.pins, h.offsets[1:-1])]
    loaded = library.create_hypergraph(context, len(h.weights), len(nets), nets, h.weights.tolist(), [1] * len(nets))
    print("ready", flush=True)
    for seed, path in enumerate(sys.stdin, 1):
        mtkahypar.set_seed(seed)
        seconds, result = timed(partial(loaded.partition, context))
        np.asarray(result.get_partition(), np.int32).tofile(path.strip())
        print(seconds, result.km1(), flush=True)


if __name__ == "__main__":
    main()
