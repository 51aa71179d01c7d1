#!/usr/bin/env bash
# How the datasets beside this file were made from input/, with hopmill 0.2.0 on the PATH.
#
# They stand for what users have stored, so once released they are never remade or edited.
# A release that stores something new adds a dataset.
set -euo pipefail
cd "$(dirname "$0")"

if [[ $(hopmill version) != "hopmill 0.2.0 "* ]]; then
  echo "only hopmill 0.2.0 makes these datasets" >&2
  exit 1
fi
find . -mindepth 1 -maxdepth 1 ! -name input ! -name make.sh -exec rm -r {} +

# Pages and their links: a graph, its update, and their partitions.
links=(--edges input/links.csv --weight clicks)
pages=(--nodes input/pages.csv --features size,lang:index --label topic --split-column split)
hopmill prepare "${links[@]}" "${pages[@]}" --shards 2 --indexed-edges --out graph
hopmill update --graph graph --edges input/new_links.csv --nodes input/new_pages.csv --remove input/closed.csv --out updated
hopmill partition --graph graph --parts 2 --method block --out partition
hopmill partition --graph updated --previous partition --halo 1 --out updated-partition

# Batches of those pages.
in_order=(--shuffle=false --edge-ids)
hopmill sample --graph updated --fanout=-1 "${in_order[@]}" --out updated-batches
hopmill sample --graph graph --sampler labor --fanout 2 "${in_order[@]}" --out labor
hopmill sample --graph graph --sampler ppr --ppr-restart 0.5 --ppr-steps 1 --fanout 2,0 "${in_order[@]}" --out ppr
hopmill sample --graph graph --subgraph induced --fanout=-1,0 "${in_order[@]}" --out induced
hopmill sample --graph graph --subgraph bidirectional --fanout=-1,0 "${in_order[@]}" --out bidirectional
hopmill sample --graph graph --partition partition --parts-per-batch 1 "${in_order[@]}" --out clusters
hopmill sample --graph graph --fanout=-1 --batch-size 2 --inline-features "${in_order[@]}" --out - >batches.arrows
hopmill sample --edges input/links.csv --edge-features clicks --nodes input/details.csv --on-bad-row skip \
  --features price:log,stock:quantile,sku:hash=1000,title:text=8,day:date --label x,y --feature-type float16 \
  --inline-features --fanout=-1 --shuffle=false --out encodings

hopmill propagate --graph graph --norm mean --out propagated
hopmill propagate "${links[@]}" "${pages[@]}" --feature-type float16 --norm mean --out propagated-float16

# Walks that have no choice.
trails=(--edges input/trails.csv --length 5 --walks 2 --shuffle=false)
hopmill walk "${trails[@]}" --top-k 2 --out walks
hopmill walk "${trails[@]}" --out - >walks.arrows
posts=(--edges input/posts.csv --src user --dst room --src-type user --dst-type room --time time)
one_step=(--relation posts --metapath posts --length 2 --walks 1 --shuffle=false)
hopmill walk "${posts[@]}" "${one_step[@]}" --seeds input/askers.csv --seed-id user --seed-type user --out timed-walks
hopmill walk "${posts[@]}" "${one_step[@]}" --time-cutoff 25 --top-k 1 --out visited

hopmill sample "${posts[@]}" --relation-column kind --seed-type room --as-of 35 --time-window 20 --fanout=-1 "${in_order[@]}" --out relations
hopmill split "${posts[@]}" --ratios 0.5,0.25,0.25 --out timed-splits

# Typed links with labels.
hopmill prepare --edges input/ratings.csv --src user --dst movie --src-type user --dst-type movie --relation rates --reverse \
  --edge-label stars:number --edge-features hours,screen:index --edge-split-column split --out ratings-graph
rated=(--graph ratings-graph --fanout=-1 --batch-size 1 --shuffle=false)
hopmill sample "${rated[@]}" --inline-features --out edge-labels
hopmill sample "${rated[@]}" --eval-negatives 1 --out ranked
hopmill sample "${rated[@]}" --eval-negatives all --out ranked-all
hopmill sample "${rated[@]}" --pairs input/candidates.csv --out pairs
hopmill partition --graph ratings-graph --parts 2 --method block --halo 2 --out typed-partition
hopmill partition --graph ratings-graph --parts 2 --out train-partition

# Foreign keys, times of nodes, and seeds with values of their own.
hopmill run input/shop.yaml
hopmill sample --graph shop-graph --fanout=-1,-1 --inline-features "${in_order[@]}" --out shop

hopmill batch --edges input/bonds.csv --nodes input/atoms.csv --graph-column molecule --undirected --features element:index \
  --label charge:number --edge-features order --graphs input/molecules.csv --graph-features mass --graph-label state \
  --split-column split --shuffle=false --out molecules

# The kinds of job of which format1 has no dataset.
hopmill mst "${links[@]}" --out forest
hopmill sparsify "${links[@]}" --maximum --keep 1 --out sparse
hopmill schedule --partition updated-partition --out rounds
hopmill route --edges input/requests.csv --radix 2 --height 2 --out routes
hopmill partition --pins input/pins.csv --parts 2 --out hypergraph
hopmill generate grid --width 2 --height 2 --out grid
