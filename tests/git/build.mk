# Lets the end-to-end tests see all of a snapshot, of which `bulkhead review` shows only findings.
TEST_PACKAGES += openssl
TEST_NEEDS += $(BUILD)/asan/git-probe

$(BUILD)/asan/git-probe: $(call asan_objects,tests/git/probe.c) $(ASAN_LIB)/git.a $(ASAN_LIB)/base.a
	@$(CC) $(SANITIZE) $(LINK_FLAGS) -o $@ $^ $(HOST_LIBS)

# That test looks at the worker in the middle of a fetch.
$(BUILD)/asan/unit/test_git_confinement: private LINK_FLAGS += -Wl,--wrap=transport_init
