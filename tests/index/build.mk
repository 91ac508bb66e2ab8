INDEXER_STAND_IN := $(BUILD)/test-guests/indexer/agent
TEST_NEEDS += $(INDEXER_STAND_IN)
$(INDEXER_STAND_IN): $(call objects,tests/index/stand_in.c) $(LIB)/base.a
	@mkdir -p $(@D)
	@$(link_static)
