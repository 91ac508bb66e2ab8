$(call embed,schema,settings_schema_files,$(wildcard schema/settings/*.json schema/repository/*.json))
