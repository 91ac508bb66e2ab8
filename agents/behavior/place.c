#include "agents/behavior/place.h"

#include "base/text.h"

/* The first line that has `clue`, among those that `change` adds if it is given; else 0. */
static int find_line(uint32_t *out, struct job *job, const struct tree_file *file,
		     const struct change *change, const char *clue, struct error *err)
{
	auto_free char *text = NULL;
	*out = 0;
	if (!clue || !*clue || !file_is_text(file))
		return 0;
	if (changeset_read(job->set, file, &text, err) < 0)
		return -1;
	uint32_t number = 1;
	for (char *rest = text, *line; !*out && (line = strsep(&rest, "\n")); number++)
		if (strstr(line, clue) && (!change || change_adds(change, number, number)))
			*out = number;
	return 0;
}

void place_at(struct finding *finding, const struct tree_file *file, uint32_t line)
{
	free(finding->path);
	finding->path = xstrdup(file->path);
	finding->line = finding->end_line = MAX_OF(1, MIN_OF(line, file->lines));
}

/* For a change that only deletes. */
static int place_anywhere(struct finding *finding, struct job *job, const char *prefix,
			  struct error *err)
{
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (changeset_list(job->set, TREE_HEAD, &files, &count, err) < 0)
		return -1;
	for (size_t i = count; i--;)
		if (!job_ignores(job, files[i].path) &&
		    (!finding->path || text_starts_with(files[i].path, prefix)))
			place_at(finding, &files[i], 1);
	return finding->path ? 0 : error_set(err, ERR_INPUT, "the head fails, and has no file");
}

int place_in_change(struct finding *finding, struct job *job, const char *prefix, const char *clue,
		    struct error *err)
{
	bool is_source = false;
	for (const struct change *change = job->changes; change < job->changes + job->change_count;
	     change++) {
		const struct tree_file *file = change->new_file;
		uint32_t line = 0;
		if (!file || !text_starts_with(file->path, prefix) || job_ignores(job, file->path))
			continue;
		if (find_line(&line, job, file, change, clue, err) < 0)
			return -1;
		if (line) {
			place_at(finding, file, line);
			return 0;
		}
		if (!finding->path || (!is_source && file->flags & FILE_SOURCE)) {
			place_at(finding, file,
				 change->edit_count ? change->edits[0].new_start : 1);
			is_source = file->flags & FILE_SOURCE;
		}
	}
	return finding->path ? 0 : place_anywhere(finding, job, prefix, err);
}

int place_test(struct finding *finding, struct job *job, const char *prefix, const char *test,
	       struct error *err)
{
	auto_free char *path = xformat("%s%.*s", prefix, (int)strcspn(test, ": "), test);
	auto_free char *bare = xmemdup(test, strcspn(test, "["));
	const char *own_name = bare + strlen(bare);
	while (own_name > bare && !strchr(":>", own_name[-1]))
		own_name--;
	const struct tree_file *file = NULL;
	uint32_t line = 0;
	if (changeset_find(job->set, TREE_HEAD, path, &file, err) < 0 ||
	    find_line(&line, job, file, NULL, own_name + strspn(own_name, " "), err) < 0)
		return -1;
	if (line)
		finding_add_evidence(finding, path, line, "the test");
	return 0;
}
