# Debian 12 has promtool only in the package of the server, which would start. So it is unpacked.
ifeq ($(shell command -v promtool),)
TEST_NEEDS += $(DEPS)/promtool/usr/bin/promtool
endif

$(DEPS)/promtool/usr/bin/promtool: | $$(TEST_SETUP)
	@rm -rf $(DEPS)/promtool && mkdir -p $(DEPS)/promtool
	@cd $(DEPS)/promtool && \
		{ apt-get -qq download promtool 2>/dev/null || apt-get -qq download prometheus; } && \
		dpkg-deb -x ./*.deb . && rm ./*.deb && touch usr/bin/promtool
