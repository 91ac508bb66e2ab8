$(call embed,agents,security_rule_files,$(call files,agents/security/rules,*.yml))
