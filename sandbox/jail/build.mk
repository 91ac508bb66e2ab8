ALL += $(BUILD)/bulkhead-jail

$(BUILD)/bulkhead-jail: $(call objects,sandbox/jail/jail_main.c)
	@echo "  LINK $@"
	@$(CC) -pie $(LINK_FLAGS) $(LDFLAGS) -o $@ $^

# Without its privilege: giving it that is the operator's choice.
.PHONY: install-jail
install: install-jail
install-jail: $(BUILD)/bulkhead-jail
	install -Ds $< '$(ROOT)/lib/bulkhead/bulkhead-jail'
