$(call embed,agents,web_framework_files,$(call files,agents/web/frameworks,*.yml))
