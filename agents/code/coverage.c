#include "agents/code/coverage.h"

#include <string.h>

#include "agents/ecosystem/lockfile.h"
#include "agents/job/words.h"
#include "agents/lang/language.h"
#include "agents/lang/template/template.h"
#include "base/pack/encoding.h"
#include "base/text.h"

#define XML_SPACE " \t\r\n"

static const struct build_format {
	const char *patterns;
	struct semantics does;
} build_formats[] = {
	{"*requirements*.txt *requirements*.in constraints*.txt **/requirements/*.txt "
	 "**/requirements/*.in",
	 {.return_ends_line = true, .declares_encoding = DECLARED_ON_EITHER_LINE}},
	{"*.yml *.yaml *.toml Pipfile setup.cfg pip.conf .npmrc .yarnrc package.json composer.json "
	 "package-lock.json npm-shrinkwrap.json pom.xml gradle.lockfile",
	 {.return_ends_line = true}},
	/* Contracts and models, which the architecture agent compares. */
	{"*.graphql *.graphqls *.gql", {.return_ends_line = true}},
	{"*.proto *.prisma", {0}},
	{"Dockerfile Dockerfile.* *.Dockerfile *.dockerfile Containerfile Containerfile.* go.mod "
	 "yarn.lock Cargo.lock Gemfile.lock Pipfile.lock composer.lock poetry.lock uv.lock "
	 "pdm.lock",
	 {0}},
};

/* How the reader of the file treats its text; NULL if we have no reader. */
static const struct semantics *reading_of(const char *path, const struct language *language)
{
	language = language ? language : template_language(path);
	if (language)
		return language->does;
	static const struct semantics page = {.return_ends_line = true};
	if (template_is_known(path))
		return &page;
	for (size_t i = 0; i < COUNT_OF(build_formats); i++)
		if (words_match_path(build_formats[i].patterns, path))
			return &build_formats[i].does;
	auto_lockfile struct lockfile lock = {0};
	lockfile_open(&lock, path);
	return lock.format ? &page : NULL;
}

bool file_must_be_read(const struct tree_file *file)
{
	/* HTML is as often a document as a template, so one that cannot be read is only listed. */
	return file && !(file->flags & (FILE_SYMLINK | FILE_SUBMODULE)) &&
	       !words_match_path("*.html *.htm", file->path) &&
	       !language_unsupported(file->path, "", 0) &&
	       (file->flags & FILE_SCRIPT || reading_of(file->path, language_of_path(file->path)));
}

static char *describe_unsupported(const char *name)
{
	return name ? xformat(FINDING_UNSUPPORTED " (%s)", name) : xstrdup(FINDING_UNSUPPORTED);
}

static bool is_unread_lock(const char *path)
{
	return words_match_path("bun.lock bun.lockb deno.lock Package.resolved "
				"Podfile.lock pubspec.lock mix.lock conan.lock",
				path);
}

/* Such as ` onload=`. */
static bool has_event_handler(const char *text)
{
	for (const char *at = text; (at = strstr(at, "on")); at++) {
		const char *end = at + strspn(at, "abcdefghijklmnopqrstuvwxyz");
		if (at > text && strchr(XML_SPACE, at[-1]) && end[strspn(end, XML_SPACE)] == '=')
			return true;
	}
	return false;
}

/* Calls are followed into a mapper whose file is named for its interface. */
static bool is_read_mapper(const char *path, const char *text)
{
	const char *tag = strstr(text, "<mapper "), *key = tag ? strstr(tag, "namespace") : NULL;
	const char *quote = key ? strpbrk(key, "\"'") : NULL;
	if (!quote)
		return false;
	auto_free char *space = xmemdup(quote + 1, strcspn(quote + 1, "\"'"));
	const char *dot = strrchr(space, '.'), *interface = dot ? dot + 1 : space;
	size_t len = strlen(interface) - (text_ends_with(interface, "Dao") ? strlen("Dao") : 0);
	auto_free char *own = xformat("%s.xml", interface);
	auto_free char *other = xformat("%.*sMapper.xml", (int)len, interface);
	return text_equal(path_name(path), own) || text_equal(path_name(path), other);
}

static bool is_mapper(const char *text)
{
	const char *tag = strstr(text, "<mapper");
	return (tag && strstr(tag, "namespace")) || strstr(text, "<sqlMap");
}

/* What a file of data holds that runs, and that no agent reads; or NULL. */
static const char *find_unread_code(const char *path, const char *text)
{
	if (words_match_path("*.xml", path))
		return is_mapper(text) ? "SQL mapper" : NULL;
	bool has_script = words_match_path("*.svg *.SVG", path) &&
			  (strstr(text, "<script") || strstr(text, ":script") ||
			   strcasestr(text, "javascript:") || has_event_handler(text));
	return has_script ? "script in SVG" : NULL;
}

static void report_without_text(struct job *job, const struct change *change)
{
	const struct tree_file *file = change->new_file, *old = change->old_file;
	bool only_moved = file_must_be_read(old) && !job_ignores(job, old->path) &&
			  memcmp(old->id, file->id, sizeof(file->id)) == 0;
	if (only_moved || !file_must_be_read(file))
		return;
	job_skip(job, file->path, true,
		 (file->flags & (FILE_BINARY | FILE_TOO_LARGE)) == FILE_BINARY
			 ? "has NUL bytes, or is UTF-16 that is broken or has no byte-order mark; "
			   "save it as UTF-8"
			 : file_unread_reason(file));
}

static bool honours_declaration(const struct semantics *does, const char *text)
{
	if (does->declares_encoding != DECLARED_ON_FIRST_LINE)
		return does->declares_encoding == DECLARED_ON_EITHER_LINE;
	auto_free char *on_first_line = encoding_declared(text, strcspn(text, "\n"));
	return on_first_line || text_starts_with(text, "#!");
}

/* The first added line with a \u escape of a line's end, a quote or a comment's mark, or 0. */
static uint32_t find_escaped_syntax(const struct change *change, const char *text)
{
	uint32_t line = 1;
	for (const char *at = text; *at; line += *at++ == '\n') {
		if (*at != '\\')
			continue;
		size_t marks = strspn(at + 1, "u");
		char code[] = "0000";
		for (size_t i = 0; marks && i < strlen(code) && at[1 + marks + i]; i++)
			code[i] = (char)(at[1 + marks + i] | ' ');
		if (words_contain("000a 000d 0022 002a 002f", code) &&
		    change_adds(change, line, line))
			return line;
		at += at[1] == '\\';
	}
	return 0;
}

/* Why the text may not be what the file's own reader sees, or NULL. The caller frees it. */
static char *find_misreading(const struct semantics *does, const struct change *change,
			     const char *text)
{
	const struct tree_file *file = change->new_file;
	auto_free char *encoding = encoding_declared(text, file->size);
	bool honoured = honours_declaration(does, text);
	/* Its first line may have come to hold a declaration only by being decoded. */
	bool is_doubtful =
		does->declares_encoding == DECLARED_ON_FIRST_LINE && file->flags & FILE_TRANSCODED;
	if (file->flags & FILE_UNDECODED && honoured)
		return xformat("cannot be decoded as %.40s, which it declares; save it as UTF-8",
			       encoding ? encoding : "the encoding");
	if (file->flags & FILE_DECODED_AS_DECLARED && (!honoured || is_doubtful))
		return xformat("declares the encoding %.40s where that has no effect, which can "
			       "hide code; remove the declaration",
			       encoding ? encoding : "");
	if (file->flags & FILE_LONE_RETURNS && !does->return_ends_line)
		return xstrdup("has a lone carriage return, which can hide code; end lines with "
			       "LF or CRLF");
	uint32_t line = does->decodes_escapes_first ? find_escaped_syntax(change, text) : 0;
	return line ? xformat("line %u writes punctuation or a line's end as a \\u escape, which "
			      "can hide code",
			      line)
		    : NULL;
}

static int report_text(void *context, const struct tree_file *file, const char *text,
		       struct error *err)
{
	struct job *job = context;
	if (is_read_mapper(file->path, text))
		return 0;
	const struct language *language = language_detect(file->path, text, file->size);
	const struct semantics *does = reading_of(file->path, language);
	const char *name = language_unsupported(file->path, text, file->size)
				   ?: find_unread_code(file->path, text);
	bool is_unsupported =
		name || (!does && file->flags & FILE_SOURCE && !language_of_path(file->path));
	auto_free char *reason = NULL;
	if (is_unsupported)
		reason = describe_unsupported(name);
	else if (does || file->flags & FILE_DECODED_AS_DECLARED)
		reason = find_misreading(does ? does : &(struct semantics){0},
					 changeset_change(job->set, file->path), text);
	if (!reason && language && language->find_misreading)
		reason = language->find_misreading(text, file->size);
	if (reason)
		job_skip(job, file->path, does && !is_unsupported, reason);
	return 0;
}

/* Spares most files a second read. */
static bool needs_a_look(void *context, const struct tree_file *file)
{
	const uint32_t doubts = FILE_LONE_RETURNS | FILE_DECODED_AS_DECLARED | FILE_UNDECODED;
	const struct language *language = language_of_path(file->path);
	return file->size && !job_ignores(context, file->path) &&
	       (file->flags & doubts || words_match_path("*.xml *.svg *.SVG", file->path) ||
		(language ? language->does->decodes_escapes_first || language->find_misreading
			  : file->flags & FILE_SOURCE));
}

int coverage_report(struct job *job, struct error *err)
{
	for (const struct change *change = job->changes; change < job->changes + job->change_count;
	     change++) {
		if (!change->new_file || job_ignores(job, change->path))
			continue;
		if (is_unread_lock(change->path)) {
			auto_free char *reason = describe_unsupported("lock file");
			job_skip(job, change->path, false, reason);
		} else if (!file_is_text(change->new_file)) {
			report_without_text(job, change);
		}
	}
	return changeset_scan_changes(job->set, &(struct tree_scan){needs_a_look, report_text, job},
				      err);
}
