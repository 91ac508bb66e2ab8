/* A fresh database for each test: SQLite, or the PostgreSQL that BULKHEAD_TEST_DATABASE names. */
#pragma once
#include "server/store/store.h"
#include "tests/unit/unit.h"

extern struct store *test_store;
extern char *test_dir;
extern struct error test_error;

int store_setup_empty(void **state);
int store_setup(void **state);
int store_teardown(void **state);

/* Fails the test on an error, else gives the status. */
int checked(int status);
#define WRITE(work) checked(STORE_WRITE(test_store, &test_error, work))
#define READ(work) checked(STORE_READ(test_store, &test_error, work))
void execute(const char *sql);
int64_t number_from(const char *sql);
