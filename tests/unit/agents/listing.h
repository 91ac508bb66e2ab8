/* Runs one part of an agent on sample files, and lists what it reports. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "agents/job/job.h"

typedef int review_function(struct job *job, struct error *err);

/* The records, as a new array. `request` may be NULL. */
json_t *listing_records(review_function *review, const json_t *request,
			const struct sample_file *files, size_t count);
/* Asserts a listing such as "secret:3:high skipped", with rules short of their agent's name. */
void assert_listing(review_function *review, const char *expected, const struct sample_file *files,
		    size_t count);
#define assert_reports(review, expected, ...)                                 \
	assert_listing(review, expected, (struct sample_file[]){__VA_ARGS__}, \
		       COUNT_OF(((struct sample_file[]){__VA_ARGS__})))
#define ADDED(name, text)                      \
	{                                      \
		.path = (name), .head = (text) \
	}
#define EDITED(name, before, after)                               \
	{                                                         \
		.path = (name), .base = (before), .head = (after) \
	}
