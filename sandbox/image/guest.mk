# The guest image: Debian's cloud kernel, and an initramfs of its modules, our init and the agents.

PACKAGES += qemu-system-x86 lz4 zstd python3 debian-archive-keyring
GUEST_KERNEL := $(DEPS)/guest-kernel
GUEST_IMAGE_TOOL := sandbox/image/guest_image.py
# Loaded in this order, each after those that it needs. A guest can load no others.
GUEST_MODULES := virtio_ring virtio virtio_mmio virtio_blk virtio_console vmw_vsock_virtio_transport \
	erofs ecb xts aesni_intel dm_crypt
GUEST_LIBS := -ljansson -lseccomp
link_static = $(CC) -static-pie $(LINK_FLAGS) $(LDFLAGS) -o $@ $^ $(GUEST_LIBS)

$(GUEST_KERNEL)/vmlinux: | $(SETUP)
	@$(PYTHON) $(GUEST_IMAGE_TOOL) kernel $(GUEST_KERNEL)

$(call library,guest,$(filter-out sandbox/guest/main.c,$(call files,sandbox/guest,*.c)))

$(BUILD)/guest/init: $(call objects,sandbox/guest/main.c) $(LIB)/guest.a $(LIB)/base.a
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(link_static)

# $(call guest_image,FOLDER,INIT,AGENT): rules for FOLDER/vmlinux and FOLDER/initrd.
define guest_image_rules
$(1)/vmlinux: $(GUEST_KERNEL)/vmlinux
	@mkdir -p $$(@D)
	@ln -f $$< $$@ 2>/dev/null || install -m 644 $$< $$@

$(1)/initrd: $(2) $(3) $(1)/vmlinux $(GUEST_IMAGE_TOOL) sandbox/image/guest.mk
	@echo "  PACK $$@"
	@$(PYTHON) $(GUEST_IMAGE_TOOL) initrd $$@ --kernel $(GUEST_KERNEL) --modules $(GUEST_MODULES) \
		--programs init=$(2) agent=$(3)
endef
guest_image = $(eval $(call guest_image_rules,$(1),$(2),$(3)))

$(call guest_image,$(BUILD)/guest,$(BUILD)/guest/init,$(BUILD)/guest/agent)
ALL += $(BUILD)/guest/initrd
