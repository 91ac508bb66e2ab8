# The demo needs only what its fake GitHub does, and none of the tests' other packages.
DEMO_PACKAGES := git python3 python3-jwt python3-cryptography

.PHONY: demo
demo: all ## review a sample pull request on a fake GitHub; SERVE=1 leaves the service running
	@sh server/dist/install-packages.sh $(DEMO_PACKAGES)
	@BULKHEAD=$(abspath $(BUILD)/bulkhead) PYTHONPATH=tests $(PYTHON) -m demo $(if $(SERVE),--serve)

$(BUILD)/demo-cache/bulkhead/images/python.img: | all
	@XDG_CACHE_HOME=$(abspath $(BUILD)/demo-cache) $(BUILD)/bulkhead image build python

.PHONY: demo-behavior
demo-behavior: $(BUILD)/demo-cache/bulkhead/images/python.img all ## the same for a change that is caught by running it
	@sh server/dist/install-packages.sh $(DEMO_PACKAGES) python3-yaml
	@BULKHEAD=$(abspath $(BUILD)/bulkhead) PYTHONPATH=tests $(PYTHON) -m demo.behavior $<
