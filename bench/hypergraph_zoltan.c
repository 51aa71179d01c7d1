// Zoltan's side of the hypergraph benchmarks: PHG in one process, minimizing
// connectivity-1. It speaks the protocol that bench/partition_peers.py
// describes, and claims no cost.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zoltan.h>

static int num_nodes, num_nets, num_pins, *weights, *offsets, *pins;

static void require(int condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "hypergraph_zoltan: %s failed\n", what);
    exit(1);
  }
}

static int *load(char **argv, const char *suffix, int *count) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s.%s", argv[1], argv[2], suffix);
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, path);
  *count = ftell(file) / sizeof(int);
  rewind(file);
  int *values = malloc(*count * sizeof(int));
  require(values && fread(values, sizeof(int), *count, file) == (size_t)*count, path);
  fclose(file);
  return values;
}

static int count_nodes(void *data, int *status) {
  *status = ZOLTAN_OK;
  return num_nodes;
}

static void list_nodes(void *data, int id_size, int local_size, ZOLTAN_ID_PTR ids, ZOLTAN_ID_PTR locals,
                       int constraints, float *node_weights, int *status) {
  for (int v = 0; v < num_nodes; v++) {
    ids[v] = v;
    node_weights[v] = weights[v];
  }
  *status = ZOLTAN_OK;
}

static void count_nets(void *data, int *nets, int *all_pins, int *format, int *status) {
  *nets = num_nets;
  *all_pins = num_pins;
  *format = ZOLTAN_COMPRESSED_EDGE;
  *status = ZOLTAN_OK;
}

static void list_nets(void *data, int id_size, int nets, int all_pins, int format, ZOLTAN_ID_PTR ids, int *starts,
                      ZOLTAN_ID_PTR pin_ids, int *status) {
  for (int e = 0; e < nets; e++) {
    ids[e] = e;
    starts[e] = offsets[e];
  }
  for (int i = 0; i < all_pins; i++) pin_ids[i] = pins[i];
  *status = ZOLTAN_OK;
}

static void set_number(struct Zoltan_Struct *z, const char *name, double value) {
  char text[32];
  snprintf(text, sizeof text, "%g", value);
  require(Zoltan_Set_Param(z, name, text) == ZOLTAN_OK, name);
}

// Fills part, and returns the seconds that Zoltan took.
static double partition(int k, double imbalance, int seed, int *part) {
  struct Zoltan_Struct *z = Zoltan_Create(MPI_COMM_WORLD);
  set_number(z, "DEBUG_LEVEL", 0);
  set_number(z, "NUM_LID_ENTRIES", 0);
  set_number(z, "OBJ_WEIGHT_DIM", 1);
  set_number(z, "NUM_GLOBAL_PARTS", k);
  set_number(z, "IMBALANCE_TOL", 1 + imbalance);
  set_number(z, "SEED", seed);
  Zoltan_Set_Param(z, "LB_METHOD", "HYPERGRAPH");
  Zoltan_Set_Param(z, "HYPERGRAPH_PACKAGE", "PHG");
  Zoltan_Set_Param(z, "LB_APPROACH", "PARTITION");
  Zoltan_Set_Param(z, "PHG_CUT_OBJECTIVE", "CONNECTIVITY");
  Zoltan_Set_Param(z, "RETURN_LISTS", "PARTS");
  Zoltan_Set_Num_Obj_Fn(z, count_nodes, NULL);
  Zoltan_Set_Obj_List_Fn(z, list_nodes, NULL);
  Zoltan_Set_HG_Size_CS_Fn(z, count_nets, NULL);
  Zoltan_Set_HG_CS_Fn(z, list_nets, NULL);

  int changed, id_size, local_size, imports, exports, *import_ranks, *import_parts, *ranks, *parts;
  ZOLTAN_ID_PTR import_ids, import_locals, ids, locals;
  double start = MPI_Wtime();
  int status = Zoltan_LB_Partition(z, &changed, &id_size, &local_size, &imports, &import_ids, &import_locals,
                                   &import_ranks, &import_parts, &exports, &ids, &locals, &ranks, &parts);
  double seconds = MPI_Wtime() - start;
  require((status == ZOLTAN_OK || status == ZOLTAN_WARN) && exports == num_nodes, "partitioning");
  for (int i = 0; i < exports; i++) part[ids[i]] = parts[i];
  Zoltan_LB_Free_Part(&ids, &locals, &ranks, &parts);
  Zoltan_Destroy(&z);
  return seconds;
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "--version") == 0) {
    printf("%.2f\n", ZOLTAN_VERSION_NUMBER);
    return 0;
  }
  int k;
  double imbalance;
  require(argc > 3 && sscanf(argv[3], "Zoltan,%d,%lf", &k, &imbalance) == 2, "reading the arguments");
  weights = load(argv, "weights", &num_nodes);
  offsets = load(argv, "offsets", &num_nets);
  pins = load(argv, "pins", &num_pins);
  num_nets--;

  // One process, with no daemon and no network.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);
  setenv("OMPI_MCA_pml", "ob1", 1);
  setenv("OMPI_MCA_btl", "self", 1);
  float version;
  require(Zoltan_Initialize(argc, argv, &version) == ZOLTAN_OK, "starting Zoltan");
  puts("ready");
  fflush(stdout);

  int *part = calloc(num_nodes, sizeof(int));
  char path[4096];
  for (int seed = 1; fgets(path, sizeof path, stdin); seed++) {
    path[strcspn(path, "\n")] = 0;
    double seconds = partition(k, imbalance, seed, part);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(part, sizeof(int), num_nodes, file) == (size_t)num_nodes && fclose(file) == 0, path);
    printf("%f 0\n", seconds);
    fflush(stdout);
  }
  return MPI_Finalize();
}
