# Tests, benchmarks and linters. Included last, after every folder has added to the lists.

TEST_PACKAGES += git libcmocka-dev python3-pytest python3-pytest-xdist python3-jsonschema python3-yaml
LINT_PACKAGES := clang-format clang-tidy flake8 mypy shellcheck
TEST_SETUP := $(BUILD)/test-packages.ok
LINT_SETUP := $(BUILD)/lint-packages.ok

.PHONY: check lint-setup test-build test unit e2e bench lint lint-changed format format-check tidy

# After $(SETUP), since apt runs one at a time.
$(TEST_SETUP): $(call remember,$(BUILD)/lists/test-packages,$(sort $(TEST_PACKAGES))) | $(SETUP)
	@sh server/dist/install-packages.sh $(sort $(TEST_PACKAGES))
	@touch $@

$(LINT_SETUP): $(call remember,$(BUILD)/lists/lint-packages,$(LINT_PACKAGES)) | $(TEST_SETUP)
	@sh server/dist/install-packages.sh $(LINT_PACKAGES)
	@touch $@

# Host tests are tests/unit/test_NAME.c; other sources there are their shared helpers. A makefile
# adds further tests to UNIT_TESTS with its own rule to link them.
UNIT_HELPERS := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))
UNIT_TESTS += $(patsubst tests/unit/%.c,$(BUILD)/asan/unit/%,$(wildcard tests/unit/test_*.c))
$(call library,unit,$(UNIT_HELPERS))
$(call asan_objects,$(call files,tests,*.c)): | $(TEST_SETUP)

$(BUILD)/asan/unit/test_%: $(BUILD)/asan/obj/tests/unit/test_%.o $(ASAN_LIB)/unit.a $(ASAN_HOST_ARCHIVES)
	@mkdir -p $(@D)
	@$(CC) $(SANITIZE) $(LINK_FLAGS) -o $@ $^ $(HOST_LIBS) -lcmocka
	@ln -sfn ../../guest $(@D)/guest

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(HOST_ARCHIVES)
	@mkdir -p $(@D)
	@$(CC) -pie $(LINK_FLAGS) -o $@ $^ $(HOST_LIBS)
	@ln -sfn ../guest $(@D)/guest

CHOSEN_UNIT_TESTS := $(if $(T),$(filter %/test_$(T),$(UNIT_TESTS)),$(UNIT_TESTS))
UNIT_RUNS := $(addprefix run/,$(UNIT_TESTS))
.PHONY: $(UNIT_RUNS)
$(UNIT_RUNS): run/%: % $(if $(T),,all $(TEST_NEEDS))
	@echo "== $*"; $*

unit: $(addprefix run/,$(CHOSEN_UNIT_TESTS)) ## run the unit tests under ASan and UBSan; T=name for one
	@test -n "$^" || { echo "no unit test is named $(T)"; exit 1; }

PYTEST = BULKHEAD_DEPS=$(abspath $(DEPS)) $(PYTHON) -m pytest -n $(JOBS) --dist loadfile
e2e: all $(BUILD)/asan/bulkhead $(TEST_NEEDS) | $(TEST_SETUP) ## run the end-to-end tests on the sanitised host; K=pattern for some
	BULKHEAD=$(abspath $(BUILD)/asan/bulkhead) $(PYTEST) --durations=30 $(if $(K),-k '$(K)')

test-build: all $(BUILD)/asan/bulkhead $(UNIT_TESTS) $(TEST_NEEDS) | $(TEST_SETUP)

TIMED := bash tests/timed.sh
test: ## install what is missing, build and run every test
	@$(TIMED) build $(MAKE) test-build
	@$(TIMED) "unit tests" $(MAKE) --output-sync=target unit $(TEST_TARGETS)
	@$(TIMED) "end-to-end tests" $(MAKE) e2e

QUICK_TESTS := tests/rules $(patsubst %,tests/e2e/test_%.py,docs git_local posted_text publish \
	secret secrets_and_supply settings whole_repository_agents)
check: test-build ## build, lint what changed, and run the quick tests, which need no VM
	@$(MAKE) --output-sync=target lint-changed replay-corpus \
		$(filter-out run/$(BUILD)/asan/unit/test_sandbox%,$(UNIT_RUNS))
	BULKHEAD_TESTS_WITHOUT_VMS=1 $(PYTEST) -q $(QUICK_TESTS)

bench: all ## run the benchmarks, one at a time
	@status=0; for target in $(BENCHES); do $(MAKE) $$target || status=1; done; exit $$status

LINTED := $(filter-out tests/rules/%,$(call files,$(SOURCE_FOLDERS),*.[ch]))
FILES ?= $(filter %.c,$(LINTED))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(FILES)))

format: | $(LINT_SETUP) ## format the C files that git sees as changed, or as not yet pushed
	@clang-format -i /dev/null $(filter $(LINTED),$(UNPUSHED)) 2>/dev/null || true

format-check: | $(LINT_SETUP)
	@clang-format --dry-run -Werror $(LINTED)

tidy: $(TIDY_TARGETS)
.PHONY: $(TIDY_TARGETS)
$(TIDY_TARGETS): tidy/%: | $(LINT_SETUP) $(LINT_NEEDS)
	@clang-tidy --quiet $* -- $(LANGUAGE) -fno-caret-diagnostics

lint-setup: $(LINT_SETUP) $(LINT_NEEDS)

lint-scripts: | $(LINT_SETUP)
	$(PYTHON) -m flake8 $(SOURCE_FOLDERS)
	$(PYTHON) -m mypy --strict $(call files,$(filter-out tests,$(SOURCE_FOLDERS)),*.py)
	shellcheck $(wildcard .ci/run) $(call files,$(SOURCE_FOLDERS),*.*sh)

lint: format-check lint-scripts $(LINT_TARGETS) tidy ## run the linters and type checkers

PUSHED = $(or $(shell git rev-parse -q --verify origin/main),HEAD)
UNPUSHED = $(sort $(shell git diff --name-only --diff-filter=d --merge-base $(PUSHED); git ls-files -o --exclude-standard))
lint-changed: lint-scripts ## the same for what is not yet pushed
	@$(MAKE) tidy FILES="$(filter $(LINTED),$(UNPUSHED))"

.PHONY: settings-reference
settings-reference: all $(BUILD)/test-packages.ok ## write docs/reference.md from the schemas
	PYTHONPATH=tests $(PYTHON) -m support.reference > docs/reference.md
