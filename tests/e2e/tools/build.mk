# Programs that drive one part of the host for the end-to-end tests.
$(BUILD)/asan/%_driver: $(BUILD)/asan/obj/tests/e2e/tools/%_driver.o $(ASAN_HOST_ARCHIVES)
	@$(CC) $(SANITIZE) $(LINK_FLAGS) -o $@ $^ $(HOST_LIBS)
	@ln -sfn ../guest $(@D)/guest

TEST_PACKAGES += openssl
TEST_NEEDS += $(patsubst tests/e2e/tools/%.c,$(BUILD)/asan/%,$(wildcard tests/e2e/tools/*_driver.c))

PROBE_IMAGE := $(BUILD)/test-guests/probe
$(PROBE_IMAGE)/agent: $(call objects,tests/e2e/tools/probe.c) $(LIB)/base.a
	@mkdir -p $(@D)
	@$(link_static)

$(call guest_image,$(PROBE_IMAGE),$(BUILD)/guest/init,$(PROBE_IMAGE)/agent)
TEST_NEEDS += $(PROBE_IMAGE)/initrd

# Only busybox, so that it fits in the machine of `make test-kvm`.
$(PROBE_IMAGE)/toolchain.img: | $(BUILD)/test-packages.ok
	@rm -rf $@.root && mkdir -p $@.root/bin && cp /bin/busybox $@.root/bin/ && chmod -R a+rX $@.root
	@ln -s busybox $@.root/bin/sh
	@mkfs.erofs --quiet --all-root $@ $@.root >/dev/null && truncate -s +4M $@ && rm -r $@.root

$(BUILD)/asan/unit/test_sandbox_commands $(BUILD)/kvm/test_sandbox_commands: | $(PROBE_IMAGE)/initrd $(PROBE_IMAGE)/toolchain.img
