$(call embed,schema,schema_migrations,$(wildcard schema/migrations/*.sql))

TEST_PACKAGES += postgresql python3-psycopg2
# tests/e2e/test_store.py runs these again, on PostgreSQL.
TEST_NEEDS += $(BUILD)/asan/unit/test_steps $(BUILD)/asan/unit/test_store
