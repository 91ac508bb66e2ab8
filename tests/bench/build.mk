# Speed against other tools, and against the size of the input; see docs/performance.md.

BENCH_PYTHON = PYTHONPATH=tests:tests/eval $(PYTHON)
BENCHES += bench-peers bench-growth
TEST_PACKAGES += time

$(call objects,tests/bench/parse.c): | $(GRAMMAR_DIR)/npm
$(BUILD)/bench/parse: $(call objects,tests/bench/parse.c) $(LIB)/agents.a $(LIB)/schema.a $(LIB)/base.a $(GRAMMAR_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) -static-pie $(LINK_FLAGS) -o $@ $(filter-out $(GRAMMAR_OBJECTS),$^) $(AGENT_LIBS)

.PHONY: bench-peers bench-growth
bench-peers: all $(BUILD)/test-packages.ok $(BUILD)/bench/packs $(BUILD)/bench/parse
	@$(BENCH_PYTHON) tests/bench/against_peers.py '$(CHECKOUTS)' '$(SEMGREP_RULES)' $(ROWS)

bench-growth: all $(BUILD)/test-packages.ok $(BUILD)/bench/packs
	@$(BENCH_PYTHON) tests/bench/growth.py
