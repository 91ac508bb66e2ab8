BAKED_FILES := $(call files,agents/security/rules agents/web/frameworks schema/catalogue,*.yml)

$(BUILD)/bake-yaml: $(call objects,agents/job/bake_main.c) $(LIB)/base.a
	@echo "  LINK $@"
	@$(CC) -pie $(LINK_FLAGS) $(LDFLAGS) -o $@ $^ -lyaml

BAKED_YAML := $(BUILD)/generated/baked_yaml.inc
LINT_NEEDS += $(BAKED_YAML)
$(BAKED_YAML): $(BUILD)/bake-yaml $(BAKED_FILES) $(call remember,$(BUILD)/lists/baked,$(BAKED_FILES))
	@$< $(BAKED_FILES) > $@
$(call objects,agents/job/baked_yaml.c) $(call asan_objects,agents/job/baked_yaml.c): $(BAKED_YAML)
