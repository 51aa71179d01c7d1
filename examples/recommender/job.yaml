# Batches of purchases to predict, each with the neighborhoods of its users and items.
edges:
  - path: data/purchases.csv
    src: user
    dst: item
    src-type: user
    dst-type: item
    relation: buys
    reverse: true # adds rev_buys, by which users hear from their items
    splits: data/splits
nodes:
  - path: data/users.csv # items have no table, and so no features
    node-type: user
    features: [age, "region:category"]
scale: standard
fanout: [10, 10]
batch-size: 256
epochs: 10
out: data/batches
