#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/pack/changeset.h"
#include "base/pack/content.h"
#include "base/pack/format.h"
#include "git/git.h"
#include "tests/unit/chance.h"

static const struct sample_file samples[] = {
	{.path = "b/edited.py",
	 .base = "1\n2\n3\n4\n5\n6\n7\n8\n9\n",
	 .head = "1\nnew\n2\n3\n4\n5\n6\n7\n9\n"},
	{.path = "a.txt", .base = "same\n", .head = "same\n"},
	{.path = "gone.txt", .base = "gone\n"},
	{.path = "added.txt", .head = "added"},
	{.path = "z.txt", .old_path = "old.txt", .base = "moved\n", .head = "moved\n"},
};

static struct changeset *open_samples(const struct sample_file *files, size_t count)
{
	struct error err = {0};
	struct changeset *set = NULL;
	assert_int_equal(changeset_from_samples(&set, files, count, &err), 0);
	return set;
}

static void trees_are_overlays_on_the_pack(void **state)
{
	auto_changeset struct changeset *set = open_samples(samples, COUNT_OF(samples));
	auto_error struct error err = {0};
	/* Enough rounds to search on disk first, and in memory later. */
	for (int round = 0; round < 30; round++) {
		auto_buf struct buf text = BUF_INIT(KIB);
		assert_int_equal(changeset_read_text(set, TREE_BASE, "gone.txt", &text, &err), 0);
		assert_int_equal(changeset_read_text(set, TREE_HEAD, "added.txt", &text, &err), 0);
		assert_string_equal(text.data, "gone\nadded");
		static const char *const absent[] = {"gone.txt", "old.txt", "a.tx",
						     "a.txt2",   "b",       ""};
		for (size_t i = 0; i < COUNT_OF(absent); i++) {
			const struct tree_file *file = NULL;
			assert_int_equal(changeset_find(set, TREE_HEAD, absent[i], &file, &err), 0);
			assert_null(file);
		}
	}
	assert_string_equal(changeset_change_from(set, "old.txt")->path, "z.txt");
	assert_null(changeset_change_from(set, "z.txt"));
	assert_null(changeset_change(set, "a.txt"));
}

static void lines_map_between_the_sides(void **state)
{
	auto_changeset struct changeset *set = open_samples(samples, COUNT_OF(samples));
	const struct change *change = changeset_change(set, "b/edited.py");
	const uint32_t to_old[] = {1, 0, 2, 3, 4, 5, 6, 7, 9},
		       to_new[] = {1, 3, 4, 5, 6, 7, 8, 0, 9};
	for (uint32_t line = 1; line <= 9; line++) {
		assert_int_equal(change_old_line(change, line), to_old[line - 1]);
		assert_int_equal(change_new_line(change, line), to_new[line - 1]);
		assert_int_equal(change_adds(change, line, line), line == 2);
		assert_int_equal(change_removes(change, line, line), line == 8);
		assert_ptr_equal(change_hunk_at(change, line), change->hunks);
	}
	assert_false(change_adds(change, 3, 9));
	assert_null(change_hunk_at(change, 10));
}

static int check_content(void *visits, const struct tree_file *file, const char *text,
			 struct error *err)
{
	assert_int_equal(strlen(text), file->size);
	assert_int_equal(strspn(text, file->path), file->size);
	++*(int *)visits;
	return 0;
}

#define MAX_LINES 40

/* Every line is unlike the others, so there is one right answer. 0 is for no such line. */
struct random_edit {
	struct buf base, head;
	uint32_t old_lines, new_lines, old_of[MAX_LINES + 1], new_of[MAX_LINES + 1];
	bool shown[MAX_LINES + CHANGESET_CONTEXT_LINES + 1];
};

static void edit_at_random(struct random_edit *edit, uint64_t *seed)
{
	*edit = (struct random_edit){.base = BUF_INIT(KIB), .head = BUF_INIT(KIB)};
	uint32_t rarity = 2 + chance_below(seed, 20);
	for (uint32_t left = 1 + chance_below(seed, MAX_LINES); left > 0; left--) {
		uint32_t fate = chance_below(seed, rarity);
		bool in_base = fate != 0, in_head = fate != 1;
		uint32_t next = edit->new_lines + 1;
		if (in_base)
			buf_printf(&edit->base, "%u\n", left);
		if (in_head)
			buf_printf(&edit->head, "%u\n", left);
		edit->old_lines += in_base;
		edit->new_lines += in_head;
		if (in_base && in_head) {
			edit->old_of[edit->new_lines] = edit->old_lines;
			edit->new_of[edit->old_lines] = edit->new_lines;
			continue;
		}
		for (uint32_t line = next - MIN_OF(next, CHANGESET_CONTEXT_LINES);
		     line < next + in_head + CHANGESET_CONTEXT_LINES; line++)
			edit->shown[line] = true;
	}
}

static void any_edit_maps_every_line(void **state)
{
	uint64_t seed = 30;
	for (int round = 0; round < 500; round++) {
		struct random_edit edit;
		edit_at_random(&edit, &seed);
		auto_buf struct buf base = edit.base, head = edit.head;
		auto_changeset struct changeset *set = open_samples(
			&(struct sample_file){"a", buf_text(&base), buf_text(&head), NULL}, 1);
		const struct change *change = changeset_change(set, "a");
		for (uint32_t line = 1; line <= edit.old_lines; line++) {
			assert_int_equal(change_new_line(change, line), edit.new_of[line]);
			assert_int_equal(change_removes(change, line, line), !edit.new_of[line]);
		}
		for (uint32_t line = 1; line <= edit.new_lines; line++) {
			assert_int_equal(change_old_line(change, line), edit.old_of[line]);
			assert_int_equal(change_hunk_at(change, line) != NULL, edit.shown[line]);
			bool added = false;
			for (uint32_t last = line; last <= edit.new_lines; last++) {
				added |= !edit.old_of[last];
				assert_int_equal(change_adds(change, line, last), added);
			}
		}
		assert_null(change_hunk_at(change, edit.new_lines + 1));
	}
}

static void a_scan_crosses_windows(void **state)
{
	const size_t sizes[] = {0, 4096, 3 * MIB, 1, 700 * KIB, 700 * KIB, 4095};
	static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g"};
	auto_strings strings texts = {0};
	struct sample_file files[COUNT_OF(sizes)];
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		char *text =
			*vec_push(&texts, memset(xcalloc(sizes[i] + 1, 1), names[i][0], sizes[i]));
		files[i] = (struct sample_file){
			.path = names[i], .base = text, .head = i % 2 ? text : ""};
	}
	auto_changeset struct changeset *set = open_samples(files, COUNT_OF(files));
	struct error err = {0};
	int visits = 0;
	struct tree_scan scan = {.visit = check_content, .context = &visits};
	assert_int_equal(changeset_scan(set, TREE_BASE, &scan, &err), 0);
	assert_int_equal(changeset_scan(set, TREE_HEAD, &scan, &err), 0);
	assert_int_equal(changeset_scan_changes(set, &scan, &err), 0);
	assert_int_equal(visits, 7 + 7 + 3);
}

static void unsafe_paths_are_refused(void **state)
{
	static const char *const paths[] = {"../a", "a/../b",      "/a",  "a//b",
					    "a/",   ".git/config", "\xff"};
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		auto_error struct error err = {0};
		struct changeset *set = NULL;
		assert_int_equal(
			changeset_from_samples(
				&set, &(struct sample_file){.path = paths[i], .head = ""}, 1, &err),
			-1);
		assert_int_equal(err.kind, ERR_INPUT);
	}
}

/* Whatever opens must keep the header's promises. Returns whether it opened. */
static bool exercise(int pack_fd, int delta_fd)
{
	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	if (changeset_open(&set, pack_fd, delta_fd, &err) < 0)
		return false;
	size_t count = 0;
	const struct change *changes = changeset_changes(set, &count);
	for (const struct change *change = changes; change < changes + count; change++)
		for (const struct line_span *hunk = change->hunks;
		     hunk < change->hunks + change->hunk_count; hunk++)
			assert_true(hunk->new_start + hunk->new_count - 1 <=
				    (change->new_file ? change->new_file->lines : 0));
	for (enum tree tree = 0; tree < TREE_COUNT; tree++) {
		const struct tree_file *files = NULL;
		if (changeset_find(set, tree, "gone.txt", &files, &err) < 0 ||
		    changeset_list(set, tree, &files, &count, &err) < 0)
			return false;
		for (size_t i = 0; i < count; i++) {
			auto_free char *content = NULL;
			assert_true(pack_path_is_safe(files[i].path, strlen(files[i].path)));
			assert_int_equal(changeset_read(set, &files[i], &content, &err), 0);
		}
	}
	return true;
}

static void damage_to_any_byte_is_survived(void **state)
{
	struct error err = {0};
	int fds[2], refused = 0;
	assert_int_equal(
		changeset_write_samples(&fds[0], &fds[1], samples, COUNT_OF(samples), &err), 0);
	for (size_t which = 0; which < 2; which++) {
		struct pack_header header;
		assert_int_equal(pread(fds[which], &header, sizeof(header), 0), sizeof(header));
		off_t end = (off_t)(header.sections[SECTION_EDITS].offset +
				    header.sections[SECTION_EDITS].size);
		for (off_t at = 0; at < end; at = at + 1 == sizeof(header) ? PACK_PAGE : at + 1) {
			char original;
			assert_int_equal(pread(fds[which], &original, 1, at), 1);
			const char versions[] = {(char)(original + 1), (char)0xff, original};
			for (size_t i = 0; i < COUNT_OF(versions); i++) {
				assert_int_equal(pwrite(fds[which], &versions[i], 1, at), 1);
				refused += versions[i] != original && !exercise(fds[0], fds[1]);
			}
		}
	}
	assert_true(exercise(fds[0], fds[1]));
	assert_false(exercise(fds[1], fds[0]));
	assert_true(refused > 500);
	close(fds[0]);
	close(fds[1]);
}

static void default_limits_are_the_schemas(void **state)
{
	auto_json json_t *schema = json_load_file("schema/settings/limits.json", 0, NULL);
	auto_json json_t *defaults = json_object();
	const char *key;
	json_t *setting;
	assert_non_null(schema);
	json_object_foreach (json_at(schema, "properties"), key, setting)
		json_object_set(defaults, key, json_at(setting, "default"));
	struct git_limits given = git_limits_from_settings(defaults),
			  built_in = git_limits_from_settings(NULL);
	assert_memory_equal(&given, &built_in, sizeof(given));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(trees_are_overlays_on_the_pack),
		cmocka_unit_test(lines_map_between_the_sides),
		cmocka_unit_test(any_edit_maps_every_line),
		cmocka_unit_test(a_scan_crosses_windows),
		cmocka_unit_test(unsafe_paths_are_refused),
		cmocka_unit_test(damage_to_any_byte_is_survived),
		cmocka_unit_test(default_limits_are_the_schemas),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
