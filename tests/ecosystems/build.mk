# The toolchains with which the behavior agent is tested outside a VM.
TEST_PACKAGES += python3-coverage $(if $(shell command -v go),,golang-go) $(if $(shell command -v cargo),,cargo)

$(DEPS)/c8/installed: tests/ecosystems/package.json tests/ecosystems/package-lock.json | $$(TEST_SETUP)
	@mkdir -p $(@D)
	@cp $^ $(@D)
	cd $(@D) && npm ci --include=dev --ignore-scripts --no-audit --no-fund
	@touch $@

TEST_NEEDS += $(DEPS)/c8/installed
