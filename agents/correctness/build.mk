# Each checks/NAME.c defines `check_NAME`.
CHECK_NAMES := $(patsubst agents/correctness/checks/%.c,CHECK(%),$(sort $(wildcard agents/correctness/checks/*.c)))
CHECK_LIST := $(call remember,$(BUILD)/generated/checks.inc,$(CHECK_NAMES))
$(call objects,agents/correctness/agent.c) $(call asan_objects,agents/correctness/agent.c): $(CHECK_LIST)
