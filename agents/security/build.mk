SECURITY_RULES := $(call files,agents/security/rules,*.yml)
$(call embed,agents,security_rule_files,$(SECURITY_RULES))

$(BUILD)/bake-rules: $(call objects,agents/security/bake_main.c) $(LIB)/base.a
	@echo "  LINK $@"
	@$(CC) -pie $(LINK_FLAGS) $(LDFLAGS) -o $@ $^ -lyaml

BAKED_RULES := $(BUILD)/generated/baked_rules.inc
LINT_NEEDS += $(BAKED_RULES)
$(BAKED_RULES): $(BUILD)/bake-rules $(SECURITY_RULES) $(BUILD)/lists/security_rule_files
	@$< $(SECURITY_RULES) > $@
$(call objects,agents/security/dataflow/baked_rules.c) \
$(call asan_objects,agents/security/dataflow/baked_rules.c): $(BAKED_RULES)
