# Run `make help` for the targets. Every *.mk in the source folders is included, and may add to:
#
#   PACKAGES       Debian packages to build and run     TEST_PACKAGES  ... to test and lint
#   HOST_LIBS      link flags of the host               INCLUDES       compiler search paths
#   ALL            what `make` builds                   TEST_NEEDS     what the tests need built
#   TEST_TARGETS   more targets for `make test`         BENCHES        targets for `make bench`
#   LINT_NEEDS     what clang-tidy needs built          LINT_TARGETS   more targets for `make lint`
#
#   $(call objects,SOURCES)                  their object files; asan_objects for the sanitised ones
#   $(call library,NAME,SOURCES)             rules for $(LIB)/NAME.a and $(ASAN_LIB)/NAME.a
#   $(call embed,LIBRARY,name,FILES)         adds the files to a library; see base/embed.h
#
# Downloads and what is built from them go in $(DEPS), and depend on `| $(SETUP)`.
# tests/bench/NAME.c builds as $(BUILD)/bench/NAME. local.mk, if present, overrides variables.

-include local.mk

BUILD ?= build
DEPS ?= $(BUILD)/deps
JOBS ?= $(shell nproc)
OPTIMIZE ?= -O2 -g
PYTHON ?= /usr/bin/python3
VERSION := 0.1.0

MAKEFLAGS += -j$(JOBS) --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

SOURCE_FOLDERS := $(wildcard base vault schema git sandbox agents server tests)
files = $(sort $(shell find $(1) -name node_modules -prune -o -name '$(2)' -print 2>/dev/null))

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wformat=2 -Wvla -Wundef -Wstrict-prototypes \
	-Wmissing-prototypes -Wimplicit-fallthrough -Wno-unused-parameter
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection -fcf-protection \
	-ftrivial-auto-var-init=zero
FORTIFY := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
INCLUDES := -I. -I$(BUILD)/generated -isystem /usr/include/postgresql
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -DBULKHEAD_VERSION='"$(VERSION)"' -include base/banned.h $(INCLUDES)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(HARDENING) -ffunction-sections -fdata-sections -MMD -MP
LINK_FLAGS := -pthread -Wl,-z,relro,-z,now,-z,noexecstack,--gc-sections,--as-needed

PACKAGES := build-essential libmicrohttpd-dev libgit2-dev libssl-dev libjansson-dev \
	libcurl4-openssl-dev libseccomp-dev libsqlite3-dev libpq-dev libyaml-dev libpcre2-dev \
	libxxhash-dev libzstd-dev ca-certificates
HOST_LIBS := -lmicrohttpd -lgit2 -lcurl -lssl -lcrypto -ljansson -lyaml -lseccomp -lsqlite3 -lpq \
	-lzstd -lm

SETUP := $(BUILD)/packages.ok
LIB := $(BUILD)/lib
ASAN_LIB := $(BUILD)/asan/lib
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
asan_objects = $(patsubst %.c,$(BUILD)/asan/obj/%.o,$(1))

# Rewrites a file only when its text changes, so that it can stand for a list among prerequisites.
remember = $(if $(and $(wildcard $(1)),$(call same,$(strip $(file <$(1))),$(strip $(2)))),,$(call rewrite,$(1),$(2)))$(1)
same = $(findstring <$(1)>,<$(2)>)
rewrite = $(shell mkdir -p $(dir $(1)))$(file >$(1),$(strip $(2)))$(eval $(1): ;)

define library_rules
$(LIB)/$(1).a: $(call objects,$(2)) $(call remember,$(BUILD)/lists/$(1),$(2))
$(ASAN_LIB)/$(1).a: $(call asan_objects,$(2)) $(BUILD)/lists/$(1)
endef
library = $(eval $(call library_rules,$(1),$(2)))

define embed_rules
$(LIB)/$(1).a $(ASAN_LIB)/$(1).a: $(BUILD)/embedded/$(2).o
$(BUILD)/embedded/$(2).o: base/embed.sh $(3) $(call remember,$(BUILD)/lists/$(2),$(3)) | $(SETUP)
	@mkdir -p $$(@D)
	@sh base/embed.sh $(2) $(sort $(3)) | $(AS) -o $$@
endef
embed = $(eval $(call embed_rules,$(1),$(2),$(3)))

HOST_MODULES := server git sandbox vault schema base
host_sources = $(filter-out server/main.c sandbox/guest/% sandbox/image/tools/% %_main.c,$(call files,$(1),*.c))
$(foreach module,$(HOST_MODULES),$(call library,$(module),$(call host_sources,$(module))))
HOST_ARCHIVES := $(HOST_MODULES:%=$(LIB)/%.a)
ASAN_HOST_ARCHIVES := $(HOST_MODULES:%=$(ASAN_LIB)/%.a)

COMMANDS := $(patsubst server/cli/cmd_%.c,COMMAND(%),$(sort $(wildcard server/cli/cmd_*.c)))
COMMAND_LIST := $(call remember,$(BUILD)/generated/commands.inc,$(COMMANDS))

ALL := $(BUILD)/bulkhead
include $(filter-out tests/targets.mk,$(call files,$(SOURCE_FOLDERS),*.mk))
include tests/targets.mk

.PHONY: all clean help
all: $(ALL) ## build the host, the guest image and the agents into build/

$(SETUP): $(call remember,$(BUILD)/lists/packages,$(sort $(PACKAGES)))
	@sh server/dist/install-packages.sh $(sort $(PACKAGES))
	@touch $@

$(BUILD)/obj/%.o: %.c | $(SETUP)
	@mkdir -p $(@D)
	@echo "  CC   $<"
	@$(COMPILE) $(OPTIMIZE) $(FORTIFY) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/asan/obj/%.o: %.c | $(SETUP)
	@mkdir -p $(@D)
	@echo "  CC   $< (sanitised)"
	@$(COMPILE) $(SANITIZE) $(CPPFLAGS) -c -o $@ $<

$(BUILD)/%.a:
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcsT $@ $(filter %.o,$^)

$(BUILD)/bulkhead: $(call objects,server/main.c) $(HOST_ARCHIVES)
	@echo "  LINK $@"
	@$(CC) -pie $(LINK_FLAGS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS)

$(BUILD)/asan/bulkhead: $(call asan_objects,server/main.c) $(ASAN_HOST_ARCHIVES)
	@echo "  LINK $@"
	@$(CC) $(SANITIZE) $(LINK_FLAGS) -o $@ $^ $(HOST_LIBS)
	@ln -sfn ../guest $(@D)/guest

clean: ## remove build/
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1|\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | \
		awk -F'|' '{ printf "make %-14s %s\n", $$1, $$2 }'

-include $(call files,$(BUILD)/obj $(BUILD)/asan/obj,*.d)
