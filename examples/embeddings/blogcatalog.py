"""Embeds BlogCatalog by DeepWalk and by node2vec, with hopmill's walks and gensim's skip-gram, and scores the result.

The folder holds edges.csv and group-edges.csv (blogger, group), both without a header. As in the papers, a logistic
regression for each group learns from half of the bloggers. Each of the others gets as many groups as it really has.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from threadpoolctl import threadpool_limits

import hopmill

METHODS = {"DeepWalk": {}, "node2vec": {"p": 0.25, "q": 0.25}}
SPLITS = 5
# A short window and twice the usual rate make up for few epochs.
SKIP_GRAM = {"sg": 1, "vector_size": 128, "window": 3, "epochs": 3, "alpha": 0.05, "min_count": 0}


def embed(graph: hopmill.Dataset, random_seed: int, **options: Any) -> Any:
    """Returns a vector for each node. gensim takes any list for a sentence, and with one worker its result repeats.

    The model's words are embedding rows, so it could go on training after an update of the graph.
    """
    options |= {"length": 80, "walks": 10, "random_seed": random_seed}
    with hopmill.WalkLoader(graph, embedding_rows=True, **options) as loader:
        walks = [walk for batch in loader for walk in batch.to_pgl()]
    model = Word2Vec(walks, **SKIP_GRAM, workers=1, seed=random_seed)
    return model.wv.vectors[[model.wv.key_to_index[row] for row in graph.embedding_rows.tolist()]]


def macro_f1(vectors: Any, groups: Any, split: int) -> float:
    train, test = np.array_split(np.random.default_rng(split).permutation(len(vectors)), 2)
    model = OneVsRestClassifier(LogisticRegression()).fit(vectors[train], groups[train])
    ranks = (-model.predict_proba(vectors[test])).argsort(axis=1).argsort(axis=1)
    return float(f1_score(groups[test], ranks < groups[test].sum(axis=1, keepdims=True), average="macro"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--random-seed", type=int, default=0)
    parser.add_argument("--method", action="append", choices=METHODS, help="by default both")
    args = parser.parse_args()
    # The products of matrices are so small that more threads would only wait for one another.
    with tempfile.TemporaryDirectory() as out, threadpool_limits(1):
        graph = hopmill.prepare(args.folder / "edges.csv", undirected=True, out=out)
        blogger, group = np.loadtxt(args.folder / "group-edges.csv", np.int64, delimiter=",", unpack=True)
        groups = np.zeros((graph.num_nodes, group.max()), bool)
        groups[graph.index_of(blogger), group - 1] = True
        for name in args.method or METHODS:
            vectors = embed(graph, args.random_seed, **METHODS[name])
            scores = [macro_f1(vectors, groups, split) for split in range(SPLITS)]
            print(f"{name}: macro-F1 {np.mean(scores):.3f}, from {min(scores):.3f} to {max(scores):.3f}", flush=True)


if __name__ == "__main__":
    main()
