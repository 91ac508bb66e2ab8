# The toolchains with which the behavior agent is tested outside a VM.
TEST_PACKAGES += python3-coverage $(if $(shell command -v go),,golang-go) $(if $(shell command -v cargo),,cargo)

$(DEPS)/c8/installed: tests/ecosystems/package.json tests/ecosystems/package-lock.json | $$(TEST_SETUP)
	@mkdir -p $(@D)
	@cp $^ $(@D)
	cd $(@D) && npm ci --include=dev --ignore-scripts --no-audit --no-fund
	@touch $@

TEST_PACKAGES += ruby ruby-minitest $(if $(shell command -v mvn),,maven default-jdk-headless)

# A run of one test fetches all that Maven needs, which then serves as the tests' registry.
$(DEPS)/maven/fetched: tests/ecosystems/pom.xml | $$(TEST_SETUP)
	@mkdir -p $(@D)/src/test/java
	@cp $^ $(@D)
	@echo 'public class ATest { @org.junit.Test public void a() {} }' > $(@D)/src/test/java/ATest.java
	cd $(@D) && mvn --batch-mode --quiet -Dmaven.repo.local=repository test
	@touch $@

TEST_NEEDS += $(DEPS)/c8/installed $(DEPS)/maven/fetched
