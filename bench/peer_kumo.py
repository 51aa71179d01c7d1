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

    def draw(seeds: Any, with_features: bool) -> list[Any]:
        rows, times = seeds
        unit = diskgraph.TimeUnit.Seconds
        return list(engine.sample({"users": rows}, plan, with_features, {"users": times}, None, unit))

    def of_events(parts: list[Any], kind: str, column: str) -> Any:
        return np.concatenate([p["batch"][column] for p in parts if p["type"] == kind and p["type_id"] == events])

    def step(seeds: Any) -> tuple[int, Any]:
        parts = draw(seeds, False)
        return sum(len(part["batch"]) for part in parts if part["type"] == "edge"), (parts, seeds)

    def evidence(result: Any) -> tuple[Any, Any, Any]:
        """Kumo numbers the rows of several files in an order of its own, so a second draw fetches the events' keys."""
        parts, seeds = result
        again = draw(seeds, True)
        if not np.array_equal(of_events(parts, "node", "id_b"), of_events(again, "node", "id_b")):
            raise RuntimeError("Kumo drew other events the second time")
        return of_events(again, "feature", "event_id"), of_events(parts, "node", "id_a"), seeds[1]

    batches = zip(request.batches("seed_rows.int64"), request.batches("seed_seconds.int64"), strict=True)
    serve([(rows.tolist(), times.tolist()) for rows, times in batches], step, evidence)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        configure(Path(sys.argv[1]).resolve())
    else:
        sample(Request.from_command_line())
