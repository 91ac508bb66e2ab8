# Two more guest images: one whose agent does what a test asks, and one whose init is hostile.

WORKLOAD_IMAGE := $(BUILD)/test-guests/workload
HOSTILE_IMAGE := $(BUILD)/test-guests/hostile

$(WORKLOAD_IMAGE)/agent: $(call objects,tests/sandbox/workload.c) $(LIB)/base.a
	@mkdir -p $(@D)
	@$(link_static)

$(WORKLOAD_IMAGE)/vmm-probe: $(call objects,tests/sandbox/vmm_probe.c) $(LIB)/base.a
	@mkdir -p $(@D)
	@$(link_static)

$(WORKLOAD_IMAGE)/firecracker: tests/sandbox/firecracker_stand_in.py
	@install -D -m 755 $< $@

$(HOSTILE_IMAGE)/init: $(call objects,sandbox/guest/main.c tests/sandbox/hostile_supervisor.c) \
		$(LIB)/guest.a $(LIB)/base.a
	@mkdir -p $(@D)
	@$(link_static)

$(call guest_image,$(WORKLOAD_IMAGE),$(BUILD)/guest/init,$(WORKLOAD_IMAGE)/agent)
$(call guest_image,$(HOSTILE_IMAGE),$(HOSTILE_IMAGE)/init,$(WORKLOAD_IMAGE)/agent)
TEST_GUESTS := $(WORKLOAD_IMAGE)/initrd $(HOSTILE_IMAGE)/initrd $(WORKLOAD_IMAGE)/vmm-probe
TEST_GUESTS += $(WORKLOAD_IMAGE)/firecracker
TEST_NEEDS += $(TEST_GUESTS)
$(patsubst tests/unit/%.c,$(BUILD)/asan/unit/%,$(wildcard tests/unit/test_sandbox*.c)): | $(TEST_GUESTS)

BENCHES += bench-sandbox bench-resume
.PHONY: bench-sandbox bench-resume
bench-resume: all $(BUILD)/bench/resume
	@$(BENCH_PYTHON) tests/bench/resume.py $(BUILD)/bench/resume

bench-sandbox: $(BUILD)/bench/sandbox $(WORKLOAD_IMAGE)/initrd
	$< $(WORKLOAD_IMAGE)

# PROGRAM[:PATTERN], for tests/unit/test_PROGRAM.c. They are built without the sanitisers, which are
# too slow inside an emulated machine.
KVM_TESTS ?= sandbox sandbox_commands sandbox_pause:the_next* $(if $(FIRECRACKER),sandbox_firecracker:it_* sandbox_firecracker:a_* sandbox_host:nothing*)
KVM_PROGRAMS = $(foreach test,$(KVM_TESTS) sandbox_confinement,$(BUILD)/kvm/test_$(firstword $(subst :, ,$(test))))
TEST_PACKAGES += busybox-static e2fsprogs
TEST_TARGETS += test-kvm

$(call objects,$(wildcard tests/unit/*.c)): | $(BUILD)/test-packages.ok
$(BUILD)/kvm/test_%: $(BUILD)/obj/tests/unit/test_%.o $(call objects,tests/unit/sandbox_fixture.c) $(HOST_ARCHIVES)
	@mkdir -p $(@D)
	@$(CC) -pie $(LINK_FLAGS) -o $@ $^ $(HOST_LIBS) -lcmocka
	@ln -sfn ../guest $(@D)/guest

.PHONY: test-kvm
test-kvm: all $$(TEST_GUESTS) $$(KVM_PROGRAMS) ## run the sandbox's tests and a review on KVM; FIRECRACKER=path adds Firecracker
	$(PYTHON) tests/sandbox/kvm.py --build $(BUILD) --kernel $(GUEST_KERNEL) $(KVM_OPTIONS) \
		$(if $(FIRECRACKER),--firecracker $(FIRECRACKER)) $(foreach test,$(KVM_TESTS),'$(test)')
