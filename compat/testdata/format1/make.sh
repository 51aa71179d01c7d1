#!/usr/bin/env bash
# How the datasets beside this file were made from input/, with hopmill 0.1.0 on the PATH.
#
# They stand for what users have stored, so once released they are never remade or edited.
# A release that stores something new adds a dataset.
set -euo pipefail
cd "$(dirname "$0")"

hopmill sample --edges input/cites.csv --edge-features mentions --nodes input/papers.csv --features year,field \
  --label topic --split-column split --fanout=-1,-1 --batch-size 2 --shuffle=false --out batches

hopmill prepare --edges input/roads.csv --weight km --undirected --seeds train=input/capitals.csv --shards 2 --out graph
hopmill partition --graph graph --parts 2 --halo 1 --out partition

hopmill prepare --edges input/ratings.csv --src user --dst movie --src-type user --dst-type movie --relation rates --reverse \
  --time time --edge-split-column split --out typed-graph
hopmill sample --graph typed-graph --fanout=-1 --shuffle=false --out links

hopmill split --edges input/cites.csv --ratios 0.6,0.2,0.2 --out splits
hopmill color --edges input/roads.csv --out colors
