# `make test` replays each target's corpus under the sanitisers. `make fuzz` builds everything again
# with clang and libFuzzer, and keeps what it learns, and any crash, in $(BUILD)/fuzz/.

FUZZ_TARGETS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
GUEST_FUZZ_TARGETS := agents lockfile template lowering model patterns tool_output marks shapes
CHOSEN_FUZZ_TARGETS = $(or $(T),$(FUZZ_TARGETS))
FUZZ_MAIN ?= $(call asan_objects,tests/fuzz/replay.c)
FUZZ_SECONDS ?= 600
TEST_TARGETS += replay-corpus
TEST_NEEDS += $(FUZZ_TARGETS:%=$(BUILD)/asan/fuzz_%)

link_fuzzer = @$(CC) $(SANITIZE) $(filter -%,$(FUZZ_MAIN)) $(LINK_FLAGS) -o $@ $^ \
	$$(sed -n 's/^REPLACE([^,]*, \([a-z_]*\),.*/-Wl,--wrap=\1/p' tests/fuzz/fuzz_$*.c)

$(call asan_objects,$(GUEST_FUZZ_TARGETS:%=tests/fuzz/fuzz_%.c)): | $(GRAMMAR_DIR)/npm
$(GUEST_FUZZ_TARGETS:%=$(BUILD)/asan/fuzz_%): $(BUILD)/asan/fuzz_%: $(BUILD)/asan/obj/tests/fuzz/fuzz_%.o \
		$(filter %.o,$(FUZZ_MAIN)) $(ASAN_LIB)/agents.a $(ASAN_LIB)/schema.a $(ASAN_LIB)/base.a | $(GRAMMAR_OBJECTS)
	$(link_fuzzer) $(AGENT_LIBS)

$(BUILD)/asan/fuzz_%: $(BUILD)/asan/obj/tests/fuzz/fuzz_%.o $(filter %.o,$(FUZZ_MAIN)) $(ASAN_HOST_ARCHIVES)
	$(link_fuzzer) $(HOST_LIBS)

.PHONY: replay-corpus fuzz
replay-corpus: $(FUZZ_TARGETS:%=$(BUILD)/asan/fuzz_%)
	@set -e; for name in $(FUZZ_TARGETS); do $(BUILD)/asan/fuzz_$$name tests/fuzz/corpus/$$name/*; done

fuzz: all $$(TEST_SETUP) ## fuzz each parser for FUZZ_SECONDS (600); T=name for one, or T=lowering/go
	@sh server/dist/install-packages.sh clang libclang-rt-dev
	@$(MAKE) BUILD=$(BUILD)/fuzz DEPS=$(DEPS) CC=clang WARNINGS=-w HARDENING=-fPIE FUZZ_MAIN=-fsanitize=fuzzer \
		SANITIZE='$(SANITIZE) -fsanitize=fuzzer-no-link' \
		$(foreach name,$(CHOSEN_FUZZ_TARGETS),$(BUILD)/fuzz/asan/fuzz_$(firstword $(subst /, ,$(name))))
	@PYTHONPATH=tests $(PYTHON) -m fuzz.run --folder $(BUILD)/fuzz --grammars $(GRAMMAR_SOURCES) \
		--seconds $(FUZZ_SECONDS) $(CHOSEN_FUZZ_TARGETS)
