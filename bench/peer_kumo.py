"""Kumo Engine's side of relational.py. It runs in Kumo's environment.

With a folder of tables, it writes the configuration for Kumo's program ingest, and prints that program's path. With the
arguments of a worker, it samples the index.
"""

import json
import sys
from pathlib import Path
from typing import Any

import diskgraph
import numpy as np
from protocol import FANOUT, Request, serve

KEYS_AT_ONCE = 1000  # Kumo answers a large request in several parts.


def key(name: str) -> dict[str, str]:
    return {"name": name, "dtype": "int", "stype": "ID"}


def table(name: str, pkey: str, **more: Any) -> dict[str, Any]:
    described = {"table_name": name, "source_table_name": name, "data_source": "files"}
    return described | {"pkey": key(pkey), "cols": [], "fkeys": []} | more


def configure(folder: Path) -> None:
    time = {"name": "time", "dtype": "time", "stype": "timestamp"}
    references = [key(f"{name}_id") | {"dst_table": f"{name}s", "dst_key": f"{name}_id"} for name in ("user", "item")]
    tables = [
        table("users", "user_id"),
        table("items", "item_id"),
        table("events", "event_id", cols=[time], time_col=time, fkeys=references),
    ]
    paths = {t["table_name"]: str(folder / t["table_name"]) for t in tables}
    graph = {"name": "events", "tables": tables}
    converter = diskgraph.DiskgraphConfigConverter(graph, str(folder), dict.fromkeys(paths, "1"), source_paths=paths)
    (folder / "diskgraph_config.json").write_text(json.dumps(converter.convert()))
    print(Path(diskgraph.__file__).parent / "bin/ingest")


def sample(request: Request) -> None:
    engine = diskgraph.SamplerEngine(str(request.data / "kumo"), 0, request.threads)
    events = json.loads(engine.get_type_mapping())["node_types"].index("events")
    latest = {"mode": "temporal_most_recent", "absent_key_policy": "uniform_fallback"}  # Its mode uniform ignores time.
    hops = [latest | {"fanout": fanout} for fanout in FANOUT]
    plan = json.dumps({"layers": [{"fanouts": {}, "default_fanout": hop} for hop in hops]})

    def step(seeds: Any) -> tuple[int, Any]:
        rows, times = seeds
        parts = list(engine.sample({"users": rows}, plan, False, {"users": times}, None, diskgraph.TimeUnit.Seconds))
        return sum(len(part["batch"]) for part in parts if part["type"] == "edge"), (parts, times)

    def keys_of(numbers: Any) -> Any:
        """Returns the keys of events, which are their rows. Kumo numbers the rows of several files in its own order."""
        wanted = {"node_type": "events", "node_ids": numbers.tolist(), "feature_names": ["event_id"]}
        (part,) = engine.fetch_features([wanted])
        return part["batch"]["event_id"]

    def evidence(result: Any) -> tuple[Any, Any, Any]:
        parts, times = result
        nodes = [part["batch"] for part in parts if part["type"] == "node" and part["type_id"] == events]
        numbers = np.concatenate([n["id_b"] for n in nodes])
        keys = [keys_of(numbers[i : i + KEYS_AT_ONCE]) for i in range(0, len(numbers), KEYS_AT_ONCE)]
        return np.concatenate(keys), np.concatenate([n["id_a"] for n in nodes]), times

    batches = zip(request.batches("seed_rows.int64"), request.batches("seed_seconds.int64"), strict=True)
    serve([(rows.tolist(), times.tolist()) for rows, times in batches], step, evidence)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        configure(Path(sys.argv[1]).resolve())
    else:
        sample(Request.from_command_line())
