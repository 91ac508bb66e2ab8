/* The index of shapes: it hides no copy, spares most files, and may be any bytes. */
#include <sys/mman.h>
#include <unistd.h>

#include "agents/bloat/shapes.h"
#include "base/pack/agent_index.h"
#include "tests/unit/agents/listing.h"

#define OLD_FILES 60
#define ROUNDS 40
#define MAX_LINES 16

extern const struct agent agent_bloat;

struct function {
	const char *lines[MAX_LINES];
	int count;
};

static const char *draw_line(struct arena *arena, unsigned *seed)
{
	static const char *const values[] = {"a",     "b.c",    "f(a)", "a[0]",     "g(a, b)",
					     "b.h()", "(a, b)", "-a",   "[a, b.c]", "f(g(b))"};
	static const char *const signs[] = {"+", "-", "*", "/", "%", "&", "|", "^", "and", "or"};
	const char *left = values[rand_r(seed) % 10], *sign = signs[rand_r(seed) % 10];
	const char *right = values[rand_r(seed) % 10];
	return arena_format(arena,
			    rand_r(seed) % 3 ? "    a = %s %s %s\n" : "    if %s %s %s: b = 1\n",
			    left, sign, right);
}

static struct function draw_function(struct arena *arena, unsigned *seed)
{
	struct function function = {.count = 4 + rand_r(seed) % (MAX_LINES - 4)};
	for (int i = 0; i < function.count; i++)
		function.lines[i] = draw_line(arena, seed);
	return function;
}

/* The padding moves its tokens against the steps of the index. */
static const char *spell(struct arena *arena, const struct function *function, int padding)
{
	auto_buf struct buf text = BUF_INIT(4 * KIB);
	for (int i = 0; i < padding; i++)
		buf_add_text(&text, "x\n");
	buf_add_text(&text, "def work(a, b):\n");
	for (int i = 0; i < function->count; i++)
		buf_add_text(&text, function->lines[i]);
	return arena_copy(arena, text.data, text.len);
}

static void collect(const json_t *record, void *records)
{
	json_array_append_new(records, json_deep_copy(record));
}

static void build_index(struct buf *index, int pack_fd)
{
	auto_error struct error err = {0};
	auto_pack struct pack pack = {0};
	auto_close int delta = memfd_create("delta", 0);
	auto_changeset struct changeset *set = NULL;
	assert_int_equal(pack_open(&pack, pack_fd, NULL, &err), 0);
	assert_int_equal(pack_write_empty_delta(delta, &pack, &err), 0);
	assert_int_equal(changeset_open(&set, pack_fd, delta, &err), 0);
	auto_job struct job job = job_start(NULL, set, collect, NULL);
	buf_add_text(index, agent_index_stamp);
	assert_int_equal(shapes_index(&job, index, &err), 0);
}

static json_t *report(int pack_fd, int delta, const struct buf *index, int64_t *bytes_scanned)
{
	auto_error struct error err = {0};
	auto_pack struct pack pack = {0};
	auto_close int copy = memfd_create("pack", 0);
	auto_changeset struct changeset *set = NULL;
	assert_int_equal(pack_open(&pack, pack_fd, NULL, &err), 0);
	if (index)
		assert_int_equal(pack_copy_with_agent_index(copy, &pack, index, &err), 0);
	assert_int_equal(changeset_open(&set, index ? copy : pack_fd, delta, &err), 0);
	json_t *records = json_array();
	auto_job struct job job = job_start(NULL, set, collect, records);
	assert_int_equal(agent_bloat.review(&job, &err), 0);
	*bytes_scanned += json_int(job.stats, "bytes_scanned");
	return records;
}

/* Adds a copy of one function, perhaps with another line in it, and mends one of two twins. */
static void draw_change(int *pack, int *delta, unsigned *seed)
{
	auto_error struct error err = {0};
	auto_arena struct arena arena = {0};
	struct sample_file files[OLD_FILES + 2];
	struct function functions[OLD_FILES];
	for (int i = 0; i < OLD_FILES; i++) {
		functions[i] = draw_function(&arena, seed);
		const char *text = spell(&arena, &functions[i], rand_r(seed) % 7);
		files[i] =
			(struct sample_file)EDITED(arena_format(&arena, "m%02d.py", i), text, text);
	}
	struct function copy = functions[rand_r(seed) % OLD_FILES];
	if (rand_r(seed) % 2)
		copy.lines[rand_r(seed) % copy.count] = draw_line(&arena, seed);
	files[OLD_FILES] = (struct sample_file)ADDED("new.py", spell(&arena, &copy, 0));
	struct function twin = functions[rand_r(seed) % OLD_FILES], mended = twin;
	mended.lines[twin.count / 2] = draw_line(&arena, seed);
	files[OLD_FILES + 1] = (struct sample_file)EDITED("twin.py", spell(&arena, &twin, 0),
							  spell(&arena, &mended, 0));
	assert_int_equal(changeset_write_samples(pack, delta, files, COUNT_OF(files), &err), 0);
}

static void the_same_copies_are_found_in_few_files(void **state)
{
	int64_t scanned_with = 0, scanned_without = 0;
	int copies = 0, twins = 0;
	for (unsigned round = 0, seed = 1; round < ROUNDS; round++) {
		auto_close int pack = -1, delta = -1;
		auto_buf struct buf index = BUF_INIT(AGENT_INDEX_MAX_BYTES);
		draw_change(&pack, &delta, &seed);
		build_index(&index, pack);
		auto_json json_t *with = report(pack, delta, &index, &scanned_with);
		auto_json json_t *without = report(pack, delta, NULL, &scanned_without);
		assert_true(json_equal(with, without));
		json_each (record, with) {
			copies += text_equal(json_text(record, "rule"), "bloat/duplicate");
			twins += text_equal(json_text(record, "rule"), "bloat/half-changed-copy");
		}
	}
	assert_in_range(copies, ROUNDS / 2, ROUNDS);
	assert_in_range(twins, ROUNDS / 2, ROUNDS);
	assert_true(scanned_with * 5 < scanned_without);
}

/* A token for each two bytes. */
static const char *draw_tokens(struct arena *arena, int count, unsigned *seed)
{
	char *text = arena_alloc(arena, 2 * (size_t)count + 1);
	for (char *at = text; count-- > 0; *at++ = ' ')
		*at++ = "a1+-*~^|&,"[rand_r(seed) % 10];
	return text;
}

static void the_shortest_clones_are_found_whole_wherever_they_lie(void **state)
{
	auto_error struct error err = {0};
	auto_arena struct arena arena = {0};
	struct sample_file files[OLD_FILES + 1];
	unsigned seed = 1;
	const char *first = draw_tokens(&arena, CLONE_WINDOW, &seed),
		   *second = draw_tokens(&arena, CLONE_WINDOW, &seed);
	for (int i = 0; i < OLD_FILES; i++) {
		const char *before = draw_tokens(&arena, i % 7, &seed),
			   *gap = draw_tokens(&arena, MAX_GAP_TOKENS - i / 7, &seed);
		const char *text = arena_format(&arena, "%s%s%s%s", before, first, gap, second);
		files[i] =
			(struct sample_file)EDITED(arena_format(&arena, "m%02d.py", i), text, text);
	}
	files[OLD_FILES] =
		(struct sample_file)ADDED("new.py", arena_format(&arena, "%s; %s", first, second));
	auto_close int plain = -1, delta = -1, indexed = memfd_create("pack", 0);
	auto_buf struct buf shapes = BUF_INIT(AGENT_INDEX_MAX_BYTES);
	auto_pack struct pack pack = {0};
	auto_changeset struct changeset *set = NULL;
	assert_int_equal(changeset_write_samples(&plain, &delta, files, COUNT_OF(files), &err), 0);
	build_index(&shapes, plain);
	assert_int_equal(pack_open(&pack, plain, NULL, &err), 0);
	assert_int_equal(pack_copy_with_agent_index(indexed, &pack, &shapes, &err), 0);
	assert_int_equal(changeset_open(&set, indexed, delta, &err), 0);
	auto_job struct job job = job_start(NULL, set, collect, NULL);
	auto_index struct index *index = NULL;
	assert_int_equal(index_open(&index, &job, &err), 0);

	bool fresh[2 * CLONE_WINDOW + 1] = {0};
	struct stretch both = {{view_find(&index->head, "new.py"), fresh},
			       .end = COUNT_OF(fresh),
			       .least = 2 * CLONE_WINDOW};
	auto_vec file_numbers found = {0};
	assert_int_equal(shapes_find(index, &(stretches){&both, 1, 1}, &found), OLD_FILES);
	assert_int_equal(found.len, OLD_FILES);
}

static void an_index_that_is_short_or_of_another_build_hides_nothing(void **state)
{
	auto_close int pack = -1, delta = -1;
	auto_buf struct buf index = BUF_INIT(AGENT_INDEX_MAX_BYTES);
	int64_t scanned = 0;
	draw_change(&pack, &delta, &(unsigned){1});
	auto_json json_t *expected = report(pack, delta, NULL, &scanned);
	assert_true(json_array_size(expected) > 0);
	buf_add_text(&index, agent_index_stamp);
	auto_json json_t *with_no_file = report(pack, delta, &index, &scanned);
	assert_true(json_equal(with_no_file, expected));

	/* This would say that no file has any code. */
	memset(buf_extend(&index, KIB), 0, KIB);
	index.data[0]++;
	auto_json json_t *with_foreign = report(pack, delta, &index, &scanned);
	assert_true(json_equal(with_foreign, expected));
}

static void an_index_may_name_files_that_are_not_there(void **state)
{
	auto_close int pack = -1, delta = -1;
	auto_buf struct buf index = BUF_INIT(AGENT_INDEX_MAX_BYTES);
	int64_t scanned = 0;
	draw_change(&pack, &delta, &(unsigned){1});
	buf_add_text(&index, agent_index_stamp);
	for (int i = 0; i < 100 * OLD_FILES; i++)
		buf_add(&index, &(uint32_t){1}, sizeof(uint32_t));
	auto_json json_t *with = report(pack, delta, &index, &scanned);
	auto_json json_t *without = report(pack, delta, NULL, &scanned);
	assert_true(json_equal(with, without));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_same_copies_are_found_in_few_files),
		cmocka_unit_test(the_shortest_clones_are_found_whole_wherever_they_lie),
		cmocka_unit_test(an_index_that_is_short_or_of_another_build_hides_nothing),
		cmocka_unit_test(an_index_may_name_files_that_are_not_there),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
