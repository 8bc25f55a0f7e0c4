PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-browser test-cluster fuzz pack lint bundle

demo: .venv/installed
	$(BIN)/troubletag tag examples/posts.jsonl --output out/demo --db out/demo.db
	$(BIN)/python examples/show_results.py out/demo
	$(BIN)/troubletag search "wifi keeps dropping on my ThinkPad with jammy" --db out/demo.db --limit 1

test: .venv/installed-dev
	$(BIN)/pytest

# Needs chromium on PATH, or its path in CHROMIUM. Leaves screenshots in out/screenshots.
test-browser: .venv/installed-dev
	$(BIN)/pytest -m browser tests/web

# Needs PostgreSQL, and minio on PATH or its path in MINIO. CORPUS names a folder to use for input.
test-cluster: .venv/installed-dev
	$(BIN)/pytest -s -m cluster tests/deploy

# Numba's cache does not tell checked kernels from unchecked ones, so these have their own.
fuzz: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=build/fuzz $(BIN)/pytest --hypothesis-profile fuzz \
		-k "hypothesis or fuzz or damaged_bundles" --ignore tests/spark

pack: .venv/installed-postgres
	$(BIN)/python deploy/pack.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@ .venv/installed

# Rebuilds ner/default.bundle. docs/training.md says what DATA holds, and which Debian packages are needed.
DATA ?= ../shared/data
WORK ?= build/bundle

bundle: .venv/installed
	$(BIN)/troubletag train-pos $(DATA)/ewt/train.conllu.gz --output $(WORK)/pos.bundle
	$(BIN)/troubletag dictionary build --model $(WORK)/pos.bundle --output $(WORK)/names.bundle
	$(BIN)/troubletag preprocess $(DATA)/corpus --exclude $(DATA)/reserved_ids.txt \
		--model $(WORK)/names.bundle --output $(WORK)
	$(BIN)/troubletag cluster $(WORK) --model $(WORK)/names.bundle --output $(WORK)/classes.bundle
	$(BIN)/troubletag autolabel $(WORK) --model $(WORK)/classes.bundle --output $(WORK)
	$(BIN)/troubletag restore-labels conf/training/corpus_labels.tsv $(DATA)/corpus --output $(WORK)/labelled.jsonl
	$(BIN)/troubletag train $(DATA)/labelled/train.jsonl $(WORK)/labelled.jsonl conf/training/written \
		--autolabelled $(WORK) --model $(WORK)/classes.bundle --output $(WORK)/entities.bundle
	$(BIN)/troubletag attributes restore-labels conf/training/attribute_labels.tsv $(DATA)/corpus \
		--output $(WORK)/attributes.jsonl
	$(BIN)/troubletag attributes train $(DATA)/attributes/troubleshooting/train.jsonl $(WORK)/attributes.jsonl \
		--condition crf+rich --match overlap --model $(WORK)/entities.bundle --output ner/default.bundle
