PACKAGES += erofs-utils
$(call embed,sandbox,toolchain_scripts,sandbox/toolchain/build.sh sandbox/toolchain/unpack.py)

# One image with every tool that the tests run in a guest.
TEST_TOOLCHAIN := $(DEPS)/toolchain-$(shell cat sandbox/toolchain/build.* | cksum | cut -d' ' -f1).img
$(TEST_TOOLCHAIN): | $(SETUP)
	@sh sandbox/toolchain/build.sh $@ build "python node" "gcc libc6-dev shellcheck jq yamllint"

$(BUILD)/test-toolchain.img: $(TEST_TOOLCHAIN) $(wildcard sandbox/toolchain/build.*)
	@touch $< && ln -sf $(abspath $<) $@

TEST_NEEDS += $(BUILD)/test-toolchain.img
