CACHE ?= $(HOME)/.cache/hopmill
BENCH := $(CACHE)/bench
FLINK := $(CACHE)/flink-$(firstword $(shell cksum deploy/flink/pom.xml))

LINTER := $(CACHE)/golangci-lint-2.12.2/bin/golangci-lint
MINIO := 2025.01.20.14.49.07

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
SCALE ?= 20
TIMEOUT ?= 30m

.PHONY: build tools worker release install-test docs test race race-kernels purego-test prism-test cluster-test python-test movielens-test relbench-test adapter-test lint lint-python bench bench-workloads bench-whole-graphs bench-propagate bench-relational bench-stream bench-partition bench-hypergraph bench-graphs bench-walks bench-scaling bench-budget

build:
	go build -o bin/hopmill ./cmd/hopmill

# A static binary, which runs in any of a cluster's containers.
worker:
	CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go build -trimpath -ldflags='-s -w' -o bin/hopmill-linux-amd64 ./cmd/hopmill

# PLATFORMS chooses archives, as in: make release PLATFORMS="linux/amd64 darwin/arm64"
release:
	scripts/release.sh dist $(PLATFORMS)

# Downloads what the checks need beyond Go.
tools: $(CACHE)/python/installed $(CACHE)/lint/installed $(LINTER) $(FLINK)/installed $(CACHE)/minio-$(MINIO)/bin/minio

install-test:
	scripts/install-test.sh

# docs/flags.md and docs/job.schema.json follow from the command's flags.
docs:
	go test -count=1 ./cmd/hopmill -run '^TestGeneratedDocsAreCurrent$$' -write-docs

test:
	go test ./...

race:
	go test -race ./...

# The packages that need neither Beam nor a cloud SDK, whose instrumented build alone takes minutes.
race-kernels:
	go test -race ./kernels/... ./internal/base/... ./internal/algo/... ./internal/leak/... ./internal/steps/partition/halo \
		./internal/steps/partition/outofcore ./internal/steps/generate/synthetic ./internal/storage/columns ./internal/storage/pqwrite ./internal/testing/testutil

purego-test:
	go test -tags purego ./kernels/... ./internal/algo/gather ./internal/algo/propagation ./internal/algo/spanning ./internal/algo/walking ./internal/base/intern ./internal/base/scan

# Prism listens on every interface, so it runs in a network namespace that has only loopback.
prism-test:
	go mod download
	unshare --map-root-user --net sh -c \
		'ip link set lo up && HOPMILL_TEST_RUNNER=prism go test -count=1 ./internal/engine/flow ./transforms ./pipeline'

# Beam's job server does too. SCALE and JOBS choose what runs, as in: make cluster-test SCALE=14 JOBS="prepared links"
cluster-test: $(FLINK)/installed $(CACHE)/minio-$(MINIO)/bin/minio
	go mod download
	HOPMILL_FLINK_JARS=$(FLINK) HOPMILL_MINIO=$(lastword $^) HOPMILL_CLUSTER_SCALE=$(SCALE) HOPMILL_CLUSTER_JOBS='$(JOBS)' \
		unshare --map-root-user --net go test -tags cluster -count=1 -v -timeout $(TIMEOUT) ./deploy/flink

$(CACHE)/minio-%/bin/minio:
	micromamba create --yes --quiet --channel conda-forge --prefix $(CACHE)/minio-$* minio-server=$*

$(FLINK)/installed:
	mvn --batch-mode --quiet --file deploy/flink/pom.xml dependency:copy-dependencies -DoutputDirectory=$(@D)
	touch $@

# The Python tests run the command and the kernels that are built here, and import the package from the checkout.
PYTEST := HOPMILL_BIN=$(CURDIR)/bin/hopmill HOPMILL_PARITY=$(CURDIR)/bin/parity HOPMILL_TEST_SAMPLER=$(CURDIR)/bin/hopmill-testsampler PYTHONPATH=$(CURDIR)/python/src

python-test: build $(CACHE)/python/installed
	go build -o bin/parity ./internal/testing/parity
	go build -tags testsampler -o bin/hopmill-testsampler ./cmd/hopmill
	$(PYTEST) $(CACHE)/python/bin/python -m pytest python

# It needs HOPMILL_DATASETS, with the tables of Formula 1 in f1/.
relbench-test: build $(CACHE)/python/installed
	$(PYTEST) HOPMILL_TRAIN=1 $(CACHE)/python/bin/python -m pytest -s python/tests/test_relational.py

# Trains the examples on the public ratings, in the folder movielens-small of HOPMILL_DATASETS.
movielens-test: build $(CACHE)/python/installed
	$(PYTEST) HOPMILL_TRAIN=1 $(CACHE)/python/bin/python -m pytest python/tests/test_examples.py -k movielens

# The tests use only OGB's evaluator, which needs none of the large packages that OGB depends on.
$(CACHE)/python/installed: requirements-test.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $<
	$(@D)/bin/pip install --quiet --no-deps ogb==1.3.6
	touch $@

adapter-test: build $(CACHE)/pgl/installed $(BENCH)/pyg/bin/pytest $(BENCH)/dgl/bin/pytest
	$(PYTEST) $(CACHE)/pgl/bin/python -m pytest python/tests/adapters/test_pgl*.py
	$(PYTEST) $(BENCH)/pyg/bin/python -m pytest python/tests/adapters/test_pyg*.py
	$(PYTEST) DGLBACKEND=pytorch $(BENCH)/dgl/bin/python -m pytest python/tests/adapters/test_dgl*.py

# PGL has no wheel for a Python newer than 3.10.
$(CACHE)/pgl/installed: requirements-pgl.txt
	test -x $(@D)/bin/pip || micromamba create --yes --quiet --channel conda-forge --prefix $(@D) python=3.10 pip
	$(@D)/bin/pip install --quiet -r $<
	touch $@

$(BENCH)/%/bin/pytest: | $(BENCH)/%/bin/python
	$(@D)/python -m pip install --quiet pytest==9.2.0

# golangci-lint runs go vet's checks too, but does not show them the assembly.
# Its cache would give one checkout the paths of another, so each has its own. Collecting less often halves its time.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint: $(LINTER)
	go vet -asmdecl -framepointer $(sort $(dir $(shell find ./internal ./kernels -name '*.s')))
	GOGC=300 GOMEMLIMIT=8GiB $< run

$(CACHE)/golangci-lint-%/bin/golangci-lint:
	micromamba create --yes --quiet --channel conda-forge --prefix $(CACHE)/golangci-lint-$* golangci-lint=$*

lint-python: $(CACHE)/lint/installed
	$(CACHE)/lint/bin/ruff check
	$(CACHE)/lint/bin/ruff format --check
	$(CACHE)/lint/bin/mypy
	$(CACHE)/lint/bin/mypy --platform win32 python/src

$(CACHE)/lint/installed: requirements-lint.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $<
	touch $@

# TASKS chooses rows, as in: make bench TASKS="job reindex"
bench: build $(BENCH)/pyg/bin/python $(BENCH)/dgl/bin/python $(BENCH)/paddle/bin/python
	go build -o bin/worker ./bench/worker
	go run ./bench/machine
	$(BENCH)/pyg/bin/python bench/run.py --binaries bin --cache $(BENCH) $(TASKS)
	$(if $(TASKS),,$(MAKE) bench-workloads bench-whole-graphs bench-propagate bench-update bench-relational bench-labor bench-walks bench-partition bench-hypergraph bench-graphs)

# ROWS chooses rows, runs and peers, as in: make bench-workloads ROWS="--runs 1 --without GraphBolt fresh uuid"
bench-workloads: build $(BENCH)/pyg/bin/python $(BENCH)/dgl/bin/python $(CACHE)/python/installed
	$(BENCH)/pyg/bin/python bench/workloads.py --binaries bin --cache $(BENCH) $(ROWS)

# ROWS chooses rows, runs and the size, as in: make bench-relational ROWS="--runs 1 --scale 16 prepare"
bench-relational: build $(BENCH)/kumo/bin/python $(CACHE)/python/installed
	$(CACHE)/python/bin/python bench/relational.py --binaries bin --cache $(BENCH) $(ROWS)

# ROWS chooses rows and runs, as in: make bench-labor bench-propagate ROWS="--runs 1 sampling"
.PHONY: bench-labor labor-test
bench-labor: build $(BENCH)/pyg/bin/python $(BENCH)/dgl/bin/python
	go build -o bin/worker ./bench/worker
	$(BENCH)/pyg/bin/python bench/labor.py --binaries bin --cache $(BENCH) $(ROWS)

# HOPMILL_DATASETS names the folder that holds tolokers/.
labor-test: build $(BENCH)/dgl/bin/python
	$(PYTEST) DGLBACKEND=pytorch $(BENCH)/dgl/bin/python bench/labor_tolokers.py $(HOPMILL_DATASETS)/tolokers $(ROWS)

# ROWS chooses runs and peers, as in: make bench-propagate ROWS="--runs 1 torch"
bench-propagate: build $(BENCH)/pyg/bin/python
	$(BENCH)/pyg/bin/python bench/propagate.py --binaries bin --cache $(BENCH) $(ROWS)

# ROWS chooses runs and peers, as in: make bench-whole-graphs ROWS="--runs 1 pyg"
bench-whole-graphs: build $(BENCH)/pyg/bin/python $(CACHE)/pgl/installed
	$(BENCH)/pyg/bin/python bench/whole_graphs.py --binaries bin --cache $(BENCH) $(ROWS)

# ROWS chooses rows, runs and the size, as in: make bench-update ROWS="--runs 1 --scale 16 uuid"
.PHONY: bench-update
bench-update: build $(BENCH)/pyg/bin/python
	$(BENCH)/pyg/bin/python bench/update.py --binaries bin --cache $(BENCH) $(ROWS)

# ROWS chooses the size and the budget, as in: make bench-stream ROWS="--scale 20 --memory 256"
bench-stream: build $(CACHE)/python/installed
	PYTHONPATH=python/src $(CACHE)/python/bin/python bench/stream_memory.py bin/hopmill $(BENCH)/data $(ROWS)

# ROWS chooses rows, runs and peers, as in: make bench-partition ROWS="--runs 1 --without Mt-KaHyPar B8 cuts"
bench-partition: build $(BENCH)/partition/bin/python
	go build -o bin/partition_worker ./bench/partition_worker
	$(BENCH)/partition/bin/python bench/partition.py --binaries bin --cache $(BENCH) $(ROWS)

# It needs Debian's libtrilinos-zoltan-dev and libopenmpi-dev. As in: make bench-hypergraph ROWS="--runs 1 B cuts"
bench-hypergraph: build $(BENCH)/partition/bin/python
	go build -o bin/partition_worker ./bench/partition_worker
	mpicc -O2 -I/usr/include/trilinos -o bin/hypergraph_zoltan bench/hypergraph_zoltan.c -ltrilinos_zoltan
	$(BENCH)/partition/bin/python bench/hypergraph.py --binaries bin --cache $(BENCH) $(ROWS)

# It needs a C++ compiler and Boost's graph headers. As in: make bench-graphs ROWS="--runs 1 --peers 1 forest-B"
bench-graphs: build $(BENCH)/networkit/bin/python
	go build -o bin/graph_worker ./bench/graph_worker
	$(CXX) -O3 -march=native -DNDEBUG -o bin/graph_peers bench/graph_peers.cc
	$(BENCH)/networkit/bin/python bench/graphs.py --binaries bin --cache $(BENCH) $(ROWS)

# ROWS chooses rows, runs and peers, as in: make bench-walks ROWS="--runs 1 --without ensmallen weighted"
bench-walks: build $(BENCH)/pyg/bin/python $(BENCH)/dgl/bin/python $(BENCH)/walks/bin/python
	go build -o bin/walk_worker ./bench/walk_worker
	$(BENCH)/pyg/bin/python bench/walks.py --binaries bin --cache $(BENCH) $(ROWS)

# ROWS chooses scales, runs, the budget and the job, as in: make bench-scaling ROWS="22 26 --runs 1 --memory 4GiB --kind links"
bench-scaling: build $(BENCH)/pyg/bin/python
	$(BENCH)/pyg/bin/python bench/scaling.py bin/hopmill $(BENCH)/data $(ROWS)

# ROWS chooses graphs and commands, as in: make bench-budget ROWS="hub mst sparsify --memory 512"
bench-budget: build $(CACHE)/python/installed
	$(CACHE)/python/bin/python bench/budget.py bin/hopmill $(BENCH)/data/budget $(ROWS)

CONDA := micromamba create --yes --quiet --channel conda-forge python=3.11 pyarrow

$(BENCH)/pyg/bin/python:
	$(CONDA) --prefix $(BENCH)/pyg 'pyg-lib=0.4.0=cpu*' 'pytorch=2.7.1=cpu*' pytorch_geometric scipy

$(BENCH)/networkit/bin/python:
	$(CONDA) --prefix $(BENCH)/networkit networkit scipy

$(BENCH)/dgl/bin/python:
	$(CONDA) --prefix $(BENCH)/dgl 'dgl=2.3.0=py311h1772aec_0' 'pytorch=2.3.1=cpu*' 'torchdata<0.10' pandas pydantic pyyaml

# Its index and its sampler need none of the packages that its trainer does.
$(BENCH)/kumo/bin/python:
	python3 -m venv $(BENCH)/kumo
	$(BENCH)/kumo/bin/pip install --quiet --no-deps kumo-engine==1.0.0 pyarrow==24.0.0 numpy || (rm -r $(BENCH)/kumo; false)

# PecanPy brings gensim, so examples/embeddings runs here too. ensmallen does not declare the last two.
$(BENCH)/walks/bin/python:
	python3 -m venv $(BENCH)/walks
	$(BENCH)/walks/bin/pip install --quiet pecanpy==2.0.9 ensmallen==0.8.35 scikit-learn pyarrow==21.0.0 environments_utils py-cpuinfo || (rm -r $(BENCH)/walks; false)

$(BENCH)/paddle/bin/python:
	python3 -m venv $(BENCH)/paddle
	$(BENCH)/paddle/bin/pip install --quiet paddlepaddle==3.3.1 pyarrow setuptools || (rm -r $(BENCH)/paddle; false)

# METIS 5.1 cuts a tenth less of the grid than 5.2 does, in the same time.
$(BENCH)/partition/bin/python:
	$(CONDA:3.11=3.12) --prefix $(BENCH)/partition metis=5.1.0 scipy pip
	$(BENCH)/partition/bin/pip install --quiet kaminpar==3.7.3 mtkahypar==1.7.post1 || (rm -r $(BENCH)/partition; false)
