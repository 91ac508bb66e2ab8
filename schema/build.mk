$(call embed,schema,catalogue_files,$(call files,schema/catalogue,*.yml))

.PHONY: rule-reference
rule-reference: | $$(TEST_SETUP) ## write docs/rules/README.md from the rule catalogue
	$(PYTHON) tests/support/catalogue.py > docs/rules/README.md
