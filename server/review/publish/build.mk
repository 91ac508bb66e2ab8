# The sanitiser is tested against GitHub's own Markdown parser.
TEST_PACKAGES += libcmark-gfm-dev libcmark-gfm-extensions-dev cmark-gfm
$(BUILD)/asan/unit/test_inert: HOST_LIBS += -lcmark-gfm-extensions -lcmark-gfm
