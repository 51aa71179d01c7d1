command: prepare
nodes:
  - {path: customers.csv, node-type: customers, id: customer_id, features: [tier]}
  - path: orders.csv
    node-type: orders
    id: order_id
    references: {customer_id: customers}
    node-time: placed_at
    features: [total]
  - path: lines.csv
    node-type: lines
    references: {order_id: orders}
    node-time-from: order_id
    features: [count]
seeds: {train: visits.csv}
seed-type: customers
seed-label: churned
seed-features: [pages, "device:index"]
out: ../shop-graph
