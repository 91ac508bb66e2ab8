# The static agent, and the grammars that it links. They come from pinned npm packages, and are
# built once for each lock file. Outputs appear atomically, so builds may share $(DEPS).

PACKAGES += $(if $(shell command -v npm),,npm)

GRAMMAR_DIR := $(DEPS)/grammars-$(shell sha256sum agents/package-lock.json | cut -c1-12)
GRAMMAR_SOURCES := $(GRAMMAR_DIR)/npm/node_modules
TREE_SITTER := $(GRAMMAR_SOURCES)/tree-sitter/vendor/tree-sitter/lib
LANGUAGES := $(patsubst agents/lang/%/language.c,%,$(sort $(wildcard agents/lang/*/language.c)))
GRAMMARS := $(LANGUAGES) toml
GRAMMAR_OBJECTS := $(GRAMMAR_DIR)/runtime.o $(GRAMMARS:%=$(GRAMMAR_DIR)/%.parser.o) \
	$(GRAMMARS:%=$(GRAMMAR_DIR)/%.scanner.o)

# A package with several grammars has a folder for each.
grammar_source = $(firstword $(shell ls -d $(GRAMMAR_SOURCES)/tree-sitter-*/$(1)/src \
	$(GRAMMAR_SOURCES)/@*/tree-sitter-$(1)/src 2>/dev/null) \
	$(GRAMMAR_SOURCES)/tree-sitter-$(1)/src)
# Not every grammar has a scanner.
scanner_source = $(or $(shell ls $(call grammar_source,$(1))/scanner.c 2>/dev/null),-xc /dev/null)
compile_grammar = @echo "  CC   tree-sitter $(basename $(@F))"; \
	$(CC) -w -DNDEBUG $(HARDENING) $(FORTIFY) $(1) -c -o $@.$$$$ && mv $@.$$$$ $@

$(GRAMMAR_DIR)/npm: | $(SETUP)
	@echo "  NPM  tree-sitter and its grammars"
	@mkdir -p $@.$$$$ && cp agents/package.json agents/package-lock.json $@.$$$$ && \
		(cd $@.$$$$ && npm ci --ignore-scripts --legacy-peer-deps --no-audit --no-fund --loglevel=error) && \
		{ mv -T $@.$$$$ $@ 2>/dev/null || rm -rf $@.$$$$; }

$(GRAMMAR_DIR)/runtime.o: | $(GRAMMAR_DIR)/npm
	$(call compile_grammar,-O3 -I$(TREE_SITTER)/include -I$(TREE_SITTER)/src $(TREE_SITTER)/src/lib.c)

# Parsers are tables and one huge switch, which higher levels only make slower to compile.
$(GRAMMAR_DIR)/%.parser.o: | $(GRAMMAR_DIR)/npm
	$(call compile_grammar,-O1 -I$(call grammar_source,$*) $(call grammar_source,$*)/parser.c)

$(GRAMMAR_DIR)/%.scanner.o: | $(GRAMMAR_DIR)/npm
	$(call compile_grammar,-O2 -I$(call grammar_source,$*) $(call scanner_source,$*))

INCLUDES += -isystem $(TREE_SITTER)/include
LINT_NEEDS += $(GRAMMAR_DIR)/npm

AGENT_SOURCES := $(filter-out agents/main.c %_main.c,$(call files,agents,*.c))
AGENT_TEST_SOURCES := $(wildcard tests/unit/agents/*.c)
AGENT_LIBS := $(GRAMMAR_OBJECTS) -ljansson -lyaml -lpcre2-8 -lxxhash -lzstd -lm
AGENT_NAMES := $(patsubst agents/%/agent.c,AGENT(%),$(sort $(wildcard agents/*/agent.c)))
ECOSYSTEMS := $(patsubst agents/ecosystem/%/,%,$(sort $(dir $(wildcard agents/ecosystem/*/*.c))))
LANGUAGE_NAMES := $(shell echo $(LANGUAGES) | sed -E 's/\w+/LANGUAGE(&,\U&)/g')
ECOSYSTEM_NAMES := $(shell echo $(ECOSYSTEMS) | sed -E 's/\w+/ECOSYSTEM(&,\U&)/g')
DESCRIPTOR_LISTS := $(call remember,$(BUILD)/generated/languages.inc,$(LANGUAGE_NAMES)) \
	$(call remember,$(BUILD)/generated/ecosystems.inc,$(ECOSYSTEM_NAMES))
$(call library,agents,$(AGENT_SOURCES))
$(call objects,agents/main.c): $(call remember,$(BUILD)/generated/agents.inc,$(AGENT_NAMES))
$(call objects,agents/main.c $(AGENT_SOURCES)) \
$(call asan_objects,$(AGENT_SOURCES) $(AGENT_TEST_SOURCES)): | $(GRAMMAR_DIR)/npm $(DESCRIPTOR_LISTS)

# An index holds for as long as the code that read the source for it; see base/pack/agent_index.h.
INDEX_STAMP := $(shell cat $(call files,agents/lang,*.[ch]) agents/bloat/shapes.c agents/bloat/clones.h | \
	sha256sum | cut -c1-16)
INDEX_STAMP_FILE := $(call remember,$(BUILD)/generated/index_stamp.inc,"$(INDEX_STAMP)")
$(call objects,base/pack/agent_index.c) $(call asan_objects,base/pack/agent_index.c): $(INDEX_STAMP_FILE)

# Calls between these are much of a review's time. All of the agent would take too long to link.
INLINED_SOURCES := $(call files,agents/flow agents/syntax agents/job agents/web,*.c) \
	$(addprefix base/,alloc.c arena.c map.c text.c vec.c yaml_tree.c) $(wildcard base/secret/*.c)
$(call objects,$(INLINED_SOURCES)): CFLAGS += -flto=auto

ALL += $(BUILD)/guest/agent
$(BUILD)/guest/agent: $(call objects,agents/main.c) $(LIB)/agents.a $(LIB)/schema.a $(LIB)/base.a $(GRAMMAR_OBJECTS)
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(CC) -static-pie $(LINK_FLAGS) $(LDFLAGS) -o $@ $(filter-out $(GRAMMAR_OBJECTS),$^) $(AGENT_LIBS)

# tests/unit/agents/test_NAME.c; other sources there are their shared helpers.
AGENT_TEST_HELPERS := $(filter-out tests/unit/agents/test_%,$(AGENT_TEST_SOURCES))
UNIT_TESTS += $(patsubst tests/unit/%.c,$(BUILD)/asan/unit/%,$(wildcard tests/unit/agents/test_*.c))
$(call library,agent_tests,$(AGENT_TEST_HELPERS))
$(BUILD)/asan/unit/agents/test_%: $(BUILD)/asan/obj/tests/unit/agents/test_%.o \
		$(addprefix $(ASAN_LIB)/,agent_tests.a agents.a schema.a base.a) $(GRAMMAR_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(SANITIZE) $(LINK_FLAGS) -o $@ $(filter-out $(GRAMMAR_OBJECTS),$^) $(AGENT_LIBS) -lcmocka

.PHONY: self-review
self-review: all ## review Bulkhead's own committed tree with its own .bulkhead.yml
	$(BUILD)/bulkhead review --all $(SELF_REVIEW_FLAGS)
