TEST_NEEDS += $(BUILD)/asan/publish-driver

$(BUILD)/asan/publish-driver: $(call asan_objects,tests/publish/driver.c) $(ASAN_HOST_ARCHIVES)
	@$(CC) $(SANITIZE) $(LINK_FLAGS) -o $@ $^ $(HOST_LIBS)
