#include "agents/security/secrets/secrets.h"

#include <inttypes.h>

#include "agents/code/coverage.h"
#include "agents/job/hash.h"
#include "agents/job/path_traits.h"
#include "agents/job/words.h"
#include "agents/security/samples.h"
#include "base/secret/scan.h"
#include "base/text.h"

#define CWE_HARD_CODED_CREDENTIALS 798
#define MAX_PER_FILE 25
#define MAX_KEY_LINES 300

struct review {
	struct job *job;
	struct secret_scanner *scanner;
	struct samples samples;
	struct map old_secrets; /* from the base's hashes to their worst severity, plus one */
	struct map old_files;   /* the set of paths searched for them */
	bool base_searched;
	struct map reported; /* a set of hashes */
};

/* One version of a file. */
struct subject {
	const char *path;
	const struct commit *commit; /* NULL for the head */
	struct slice text;
	/* A place that only moves forward. */
	size_t line_start, searched; /* no line ends between these */
	uint32_t line;
};

static void review_release(struct review *review)
{
	secret_scanner_free(review->scanner);
	samples_release(&review->samples);
	map_release(&review->old_secrets);
	map_release(&review->old_files);
	map_release(&review->reported);
}

/* Moves to the line that holds `offset`, or to line `line`, whichever comes first. */
static void advance(struct subject *subject, size_t offset, uint32_t line)
{
	const char *text = subject->text.data;
	while (subject->line < line && subject->searched < offset) {
		const char *end =
			memchr(text + subject->searched, '\n', offset - subject->searched);
		subject->searched = end ? (size_t)(end + 1 - text) : offset;
		if (!end)
			return;
		subject->line_start = subject->searched;
		subject->line++;
	}
}

/* Of the value, whatever its layout. */
static uint64_t hash_of(const struct secret *secret, const char *text)
{
	if (!secret->is_block)
		return hash_add(HASH_START, text + secret->start, secret->end - secret->start);
	uint64_t hash = HASH_START;
	for (size_t at = secret->start, len; at < secret->end; at += len) {
		len = secret_block_piece(text + at);
		if (len >= BLOCK_LINE_BYTES)
			hash = hash_add(hash, text + at, len);
	}
	return hash;
}

/* A file's role is asked only once it seems to hold a secret. */
static void scan_part(secret_list *found, struct review *review, enum tree tree, const char *path,
		      struct slice text, size_t from, size_t to)
{
	struct secret_context context = {
		.is_settings = words_match_path(
			".env* *.env *.yml *.yaml *.properties *.ini *.cfg *.conf *.cnf *.sh "
			"*.bash .*rc credentials Dockerfile* Makefile *.service",
			path_name(path))};
	size_t earlier = found->len;
	secret_scan(found, review->scanner, context, text, from, to);
	if (found->len == earlier || !samples_include(&review->samples, tree, path))
		return;
	found->len = earlier;
	context.is_sample = true;
	secret_scan(found, review->scanner, context, text, from, to);
}

static int note_old_file(struct review *review, const struct tree_file *file, struct error *err)
{
	if (!file_is_text(file) || job_ignores(review->job, file->path) ||
	    map_get(&review->old_files, file->path))
		return 0;
	map_put(&review->old_files, file->path, review);
	auto_free char *text = NULL;
	auto_vec secret_list found = {0};
	if (changeset_read(review->job->set, file, &text, err) < 0)
		return -1;
	scan_part(&found, review, TREE_BASE, file->path, (struct slice){text, file->size}, 0,
		  file->size);
	vec_each (secret, &found) {
		uint64_t hash = hash_of(secret, text);
		struct map_entry *old = map_insert(&review->old_secrets, &hash, sizeof(hash));
		old->value = (void *)MAX_OF((uintptr_t)old->value, (uintptr_t)secret->severity + 1);
	}
	return 0;
}

/* One that was milder, as in a test, does not account for the same in production code. */
static bool is_old(const struct review *review, uint64_t hash, enum severity severity)
{
	const struct map_entry *old = map_find(&review->old_secrets, &hash, sizeof(hash));
	return old && (uintptr_t)old->value > (uintptr_t)severity;
}

/* Most changes add no secret, so the base is searched only once one turns up. */
static int note_old_secrets(struct review *review, const char *path, struct error *err)
{
	struct job *job = review->job;
	for (size_t i = 0; i < job->change_count && !review->base_searched; i++)
		if (note_old_file(review, job->changes[i].old_file, err) < 0)
			return -1;
	review->base_searched = true;
	const struct tree_file *file = NULL;
	if (changeset_find(job->set, TREE_BASE, path, &file, err) < 0)
		return -1;
	return note_old_file(review, file, err);
}

static char *describe(const struct secret *secret, const struct commit *commit)
{
	const char *article = strchr("aeiouAO", secret->kind[0]) ? "an" : "a";
	if (text_starts_with(secret->kind, "npm"))
		article = "an";
	auto_free char *remark = secret->remark ? xformat(" %s", secret->remark) : NULL;
	if (commit)
		return xformat(
			"Commit `%.10s` added %s %s. It is gone from the head, but stays in the "
			"history.%s",
			commit->id, article, secret->kind, remark ? remark : "");
	return xformat("This line shows %s %s to anyone who can read the repository.%s", article,
		       secret->kind, remark ? remark : "");
}

static void report(struct review *review, const struct subject *subject,
		   const struct secret *secret, size_t mask_from)
{
	const struct commit *commit = subject->commit;
	uint64_t hash = hash_of(secret, subject->text.data);
	struct subject last = *subject;
	advance(&last, secret->end, UINT32_MAX);
	auto_finding struct finding finding = {
		.rule = xstrdup("security/secret"),
		.severity = secret->severity,
		.cwe = CWE_HARD_CODED_CREDENTIALS,
		.side = commit ? SIDE_COMMIT : SIDE_HEAD,
		.commit = commit ? xstrdup(commit->id) : NULL,
		.path = xstrdup(subject->path),
		.line = subject->line,
		.end_line = last.line,
		.message = describe(secret, commit),
		.fix = xstrdup(
			commit ? "Revoke it and issue a new one. Rewriting the branch does not "
				 "take back what was pushed."
			       : "Revoke it, and read its replacement from the environment or a "
				 "secret store. Deleting the line leaves it in the history."),
		.tokens = xformat("%016" PRIx64, hash),
		.masked = true,
		.mask_from = (uint32_t)mask_from,
	};
	job_report(review->job, &finding);
	map_insert(&review->reported, &hash, sizeof(hash));
}

static int report_new(struct review *review, struct subject subject, const secret_list *found,
		      struct error *err)
{
	const char *path = subject.path;
	if (found->len > 0 && note_old_secrets(review, path, err) < 0)
		return -1;
	size_t reported = 0, mask_from = 0;
	uint32_t previous_line = 0;
	auto_map struct map in_file = {0};
	vec_each (secret, found) {
		uint64_t hash = hash_of(secret, subject.text.data);
		advance(&subject, secret->start, UINT32_MAX);
		/* Hide the line from its first secret on, be that an old one. */
		if (subject.line != previous_line)
			mask_from = secret->start - subject.line_start;
		previous_line = subject.line;
		if (is_old(review, hash, secret->severity) ||
		    (subject.commit && map_find(&review->reported, &hash, sizeof(hash))))
			continue;
		/* Past the cap only grave ones count, so that trivia cannot crowd one out. */
		if (reported >=
		    (secret->severity < SEVERITY_HIGH ? MAX_PER_FILE : 2 * MAX_PER_FILE)) {
			map_insert(&review->reported, &hash, sizeof(hash));
			job_skip(review->job, path, false, "more secrets than are listed");
			continue;
		}
		/* One comment is enough, but each line must still be masked. */
		struct secret told = *secret;
		if (map_find(&in_file, &hash, sizeof(hash))) {
			told.severity = SEVERITY_LOW;
			told.remark = "It is also on an earlier line.";
		}
		map_insert(&in_file, &hash, sizeof(hash));
		report(review, &subject, &told, mask_from);
		reported++;
	}
	return 0;
}

static bool is_changed(void *context, const struct tree_file *file)
{
	const struct job *job = ((struct review *)context)->job;
	const struct change *change = changeset_change(job->set, file->path);
	return change && (change->edit_count > 0 || change->status == CHANGE_RENAMED) &&
	       !job_ignores(job, file->path);
}

static size_t start_of_line(struct subject subject, uint32_t line)
{
	advance(&subject, subject.text.len, line);
	return subject.line == line ? subject.line_start : subject.text.len;
}

/* The whole file, since a key's first line stays the same when its body is replaced. But a
 * changelog is long and always edited, so prose is searched only around its edits. */
static int search_head(void *context, const struct tree_file *file, const char *text,
		       struct error *err)
{
	struct review *review = context;
	struct subject subject = {file->path, .text = {text, file->size}, .line = 1};
	auto_vec secret_list found = {0};
	const struct change *change = changeset_change(review->job->set, file->path);
	size_t from = 0, to = file->size;
	if (change->status == CHANGE_MODIFIED && change->edit_count &&
	    path_traits(file->path) & TRAIT_PROSE) {
		const struct line_span *first = change->edits,
				       *last = first + change->edit_count - 1;
		from = start_of_line(subject,
				     MAX_OF(first->new_start, MAX_KEY_LINES + 1) - MAX_KEY_LINES);
		to = start_of_line(subject, last->new_start + last->new_count + MAX_KEY_LINES);
	}
	scan_part(&found, review, TREE_HEAD, file->path, subject.text, from, to);
	return report_new(review, subject, &found, err);
}

/* Only the added lines: a long file may be touched by every commit. */
static void scan_added_lines(secret_list *found, struct review *review, struct subject subject,
			     const struct commit_file *version)
{
	size_t done = 0;
	for (size_t i = 0; i < version->edit_count; i++) {
		const struct line_span *edit = &version->edits[i];
		if (edit->new_count == 0)
			continue;
		/* From a line earlier, which may be a replaced key's first. */
		advance(&subject, subject.text.len, edit->new_start - 1);
		size_t from = MAX_OF(subject.line_start, done);
		uint32_t following = edit->new_start + edit->new_count;
		advance(&subject, subject.text.len, following);
		done = subject.line == following ? subject.line_start : subject.text.len;
		scan_part(found, review, TREE_HEAD, subject.path, subject.text, from, done);
	}
}

static int search_commit_file(struct review *review, const struct commit *commit,
			      const struct commit_file *version, struct error *err)
{
	const struct tree_file *file = &version->file;
	const struct change *change = changeset_change(review->job->set, file->path);
	bool is_final = change && change->new_file &&
			!memcmp(change->new_file->id, file->id, sizeof(file->id));
	if (is_final || job_ignores(review->job, file->path))
		return 0;
	if (file->flags & (FILE_TOO_LARGE | FILE_MISSING))
		job_skip(review->job, file->path, file_must_be_read(file),
			 "a version in one of the commits is too large, or missing");
	if (!file_is_text(file) || version->edit_count == 0)
		return 0;
	auto_free char *text = NULL;
	if (changeset_read(review->job->set, file, &text, err) < 0)
		return -1;
	struct subject subject = {file->path, commit, {text, file->size}, .line = 1};
	auto_vec secret_list found = {0};
	scan_added_lines(&found, review, subject, version);
	return report_new(review, subject, &found, err);
}

int secrets_review(struct job *job, struct error *err)
{
	__attribute__((cleanup(review_release))) struct review review = {
		.job = job, .samples.job = job, .scanner = secret_scanner_create()};
	if (changeset_scan_changes(job->set, &(struct tree_scan){is_changed, search_head, &review},
				   err) < 0)
		return -1;
	size_t count = 0;
	const struct commit *commits = changeset_commits(job->set, &count);
	for (const struct commit *commit = commits; commit < commits + count; commit++)
		for (size_t i = 0; i < commit->file_count; i++)
			if (search_commit_file(&review, commit, &commit->files[i], err) < 0)
				return -1;
	return 0;
}
