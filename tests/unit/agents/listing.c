#include "tests/unit/agents/listing.h"

#include "base/text.h"

static void collect(const json_t *record, void *records)
{
	json_array_append_new(records, json_deep_copy(record));
}

json_t *listing_records(review_function *review, const json_t *request,
			const struct sample_file *files, size_t count)
{
	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	assert_int_equal(changeset_from_samples(&set, files, count, &err), 0);
	json_t *records = json_array();
	auto_job struct job job = job_start(request, set, collect, records);
	assert_int_equal(review(&job, &err), 0);
	return records;
}

void assert_listing(review_function *review, const char *expected, const struct sample_file *files,
		    size_t count)
{
	auto_json json_t *records = listing_records(review, NULL, files, count);
	auto_buf struct buf listing = BUF_INIT(MIB);
	for (size_t i = 0; i < json_array_size(records); i++) {
		const json_t *record = json_array_get(records, i);
		const char *rule = json_text(record, "rule");
		buf_add_text(&listing, i ? " " : "");
		if (rule)
			buf_printf(&listing, "%s:%d:%s", path_name(rule),
				   (int)json_int(record, "line"), json_text(record, "severity"));
		else
			buf_add_text(&listing,
				     json_flag(record, "blocking") ? "blocked" : "skipped");
	}
	if (!text_equal(buf_text(&listing), expected))
		fail_msg("expected \"%s\", got \"%s\" for %s:\n%.2000s", expected,
			 buf_text(&listing), files->path, files->head);
}
