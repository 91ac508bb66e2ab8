TEST_NEEDS += $(BUILD)/tests/disk_faults.so

$(BUILD)/tests/disk_faults.so: tests/support/disk_faults.c | $(SETUP)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) -O1 -shared -fPIC -o $@ $<

BENCHES += bench-service
.PHONY: bench-service
bench-service: all $(BUILD)/test-packages.ok ## measure the service: waiting reviews, webhooks, the queue
	@$(BENCH_PYTHON) tests/bench/service.py
