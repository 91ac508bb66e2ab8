$(call embed,agents,test_recipes,$(wildcard agents/ecosystem/*/tests.yml))
