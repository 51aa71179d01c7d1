// The C++ peers of bench/graphs.py, which describes the protocol. Without arguments, this prints Boost's version.

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/sequential_vertex_coloring.hpp>
#include <boost/version.hpp>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

using Ints = std::vector<int32_t>;

template <typename T>
std::vector<T> load(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  std::vector<T> values(file.tellg() / sizeof(T));
  file.seekg(0).read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

template <typename Run>
void serve(Run run) {
  std::cout << "ready" << std::endl;
  for (std::string path; std::getline(std::cin, path);) {
    auto start = std::chrono::steady_clock::now();
    Ints result = run();
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<char*>(result.data()), 4 * result.size());
    std::cout << seconds.count() << " " << result.size() << std::endl;
  }
}

// An edge travels with its ends, so that the union-find reads the sorted edges in order.
struct Edge {
  uint64_t key;  // the weight's bits, made to rise with it, and then the position
  int32_t u, v;
};

// Three stable passes over the weight.
void radix_sort(std::vector<Edge>& edges, std::vector<Edge>& spare) {
  for (int shift = 32; shift < 64; shift += 11) {
    std::vector<uint32_t> next(2049);
    for (const Edge& e : edges) next[(e.key >> shift & 2047) + 1]++;
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (const Edge& e : edges) spare[next[e.key >> shift & 2047]++] = e;
    edges.swap(spare);
  }
}

// Union by size and path halving. It stops once the forest is one tree.
Ints join_in_order(const std::vector<Edge>& edges, size_t n) {
  Ints parent(n, -1), forest;  // a root holds minus its size
  forest.reserve(n);
  auto find = [&](int32_t v) {
    for (; parent[v] >= 0; v = parent[v]) {
      if (parent[parent[v]] >= 0) parent[v] = parent[parent[v]];
    }
    return v;
  };
  for (const Edge& e : edges) {
    int32_t u = find(e.u), v = find(e.v);
    if (u == v) continue;
    if (parent[u] > parent[v]) std::swap(u, v);
    parent[u] += parent[v];
    parent[v] = u;
    forest.push_back(static_cast<int32_t>(e.key));
    if (forest.size() == n - 1) break;
  }
  return forest;
}

void kruskal(const std::string& stem, bool radix) {
  const Ints src = load<int32_t>(stem + ".src"), dst = load<int32_t>(stem + ".dst");
  const auto weight = load<uint32_t>(stem + ".weight");
  const size_t n = load<int32_t>(stem + ".offsets").size() - 1;
  std::vector<Edge> edges(src.size()), spare(radix ? src.size() : 0);  // allocated outside the timer
  serve([&] {
    for (size_t i = 0; i < edges.size(); i++) {
      uint64_t rising = weight[i] >> 31 ? ~weight[i] : weight[i] | 1u << 31;
      edges[i] = {rising << 32 | i, src[i], dst[i]};
    }
    if (radix) {
      radix_sort(edges, spare);
    } else {
      std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) { return a.key < b.key; });
    }
    return join_in_order(edges, n);
  });
}

// Boost has no largest-first order of its own, so this sorts the nodes.
void boost_coloring(const std::string& stem) {
  using boost::no_property;
  using Graph = boost::compressed_sparse_row_graph<boost::directedS, no_property, no_property, no_property, uint32_t, uint32_t>;
  const Ints offsets = load<int32_t>(stem + ".offsets"), neighbors = load<int32_t>(stem + ".neighbors");
  const uint32_t n = offsets.size() - 1;
  std::vector<std::pair<uint32_t, uint32_t>> pairs;
  for (uint32_t v = 0; v < n; v++) {
    for (int32_t i = offsets[v]; i < offsets[v + 1]; i++) pairs.emplace_back(v, neighbors[i]);
  }
  const Graph g(boost::edges_are_sorted, pairs.begin(), pairs.end(), n);
  serve([&] {
    std::vector<uint64_t> keys(n);
    for (uint32_t v = 0; v < n; v++) keys[v] = static_cast<uint64_t>(~out_degree(v, g)) << 32 | v;
    std::sort(keys.begin(), keys.end());
    std::vector<uint32_t> order(keys.begin(), keys.end());
    Ints colors(n);
    boost::typed_identity_property_map<uint32_t> index;
    boost::sequential_vertex_coloring(g, boost::make_iterator_property_map(order.begin(), index),
                                      boost::make_iterator_property_map(colors.begin(), index));
    return colors;
  });
}

int main(int argc, char** argv) {
  if (argc == 1) {
    std::cout << BOOST_VERSION / 100000 << "." << BOOST_VERSION / 100 % 1000 << std::endl;
    return 0;
  }
  const std::string stem = std::string(argv[1]) + "/" + argv[2], setting = argv[3];
  if (setting == "boost") {
    boost_coloring(stem);
  } else {
    kruskal(stem, setting == "radix");
  }
}
