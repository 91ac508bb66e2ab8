$(call embed,server,console_files,$(wildcard server/console/assets/*))
$(call embed,schema,openapi_files,schema/openapi.json)

TEST_PACKAGES += chromium chromium-driver python3-selenium
TYPESCRIPT := $(DEPS)/typescript-5.9.3
LINT_TARGETS += check-console
LINT_NEEDS += $(TYPESCRIPT)/ok

$(TYPESCRIPT)/ok: | $(SETUP)
	@npm install --silent --ignore-scripts --no-audit --no-fund --prefix $(@D) typescript@5.9.3
	@touch $@

.PHONY: check-console
check-console: $(TYPESCRIPT)/ok
	$(TYPESCRIPT)/node_modules/.bin/tsc -p server/console
