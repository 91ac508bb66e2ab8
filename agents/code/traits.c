#include "agents/code/traits.h"

#include <ctype.h>

#include "agents/code/role.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/job/memo.h"
#include "agents/lang/template/embedded.h"

#define TRAITS_UNSHIPPED ((unsigned)(TRAIT_TEST | TRAIT_FIXTURE | TRAIT_AUXILIARY))
#define KNOWN_BY_PATH (1u << 30)
#define KNOWN_BY_CONTENT (1u << 29)
#define DECLARED_HANDWRITTEN (1u << 28)
#define HEADER_BYTES 2048
#define MINIFIED_LINE_BYTES 300
#define MIN_BUNDLE_BYTES (512 * KIB)
#define MAX_HANDWRITTEN_BYTES (2 * MIB)
#define MAX_ATTRIBUTES_BYTES (256 * KIB)

static unsigned apply_layout(unsigned traits, struct source *source)
{
	const struct language *language = language_of_path(source->path);
	bool may_be_unshipped = traits & TRAITS_UNSHIPPED || strstr(source->path, "Test/");
	language = language || !may_be_unshipped ? language : template_language(source->path);
	const struct layout *layout = language ? ecosystem_of(language->family)->layout : NULL;
	if (layout && layout->traits_of)
		traits |= layout->traits_of(source);
	if (!layout || !layout->place || !may_be_unshipped)
		return traits;
	const char *inside = source_path_in_package(source, language->family);
	enum placement placement = layout->place(inside);
	if (placement == PLACED_OUT_OF_REACH)
		return traits | TRAIT_TEST | TRAIT_SETTLED;
	if (placement != PLACED_IN_PRODUCT)
		return traits;
	/* The whole package may still be an example, or a test's input. */
	const char *own = strstr(source->path, "src/main/");
	auto_free char *root = xmemdup(source->path, (size_t)((own ? own : inside) - source->path));
	return (traits & ~TRAITS_UNSHIPPED) | (path_traits(root) & TRAITS_UNSHIPPED);
}

static unsigned traits_by_path(struct source *source)
{
	unsigned traits = apply_layout(path_traits(source->path), source);
	if (vendored_root(source->path))
		traits |= TRAIT_VENDORED;
	if (build_output_root(source))
		traits |= TRAIT_BUILD_OUTPUT;
	return traits;
}

static bool says_what_files_are(const char *attributes)
{
	return strstr(attributes, "linguist-") || strstr(attributes, "bulkhead-test");
}

/* A .gitattributes on the target branch that is of use here. */
struct attributes {
	const char *text;
	size_t folder_len; /* with its slash */
	const struct attributes *outer;
};

/* The nearest at or above the folder that the first `len` bytes of a path spell, with its slash. */
static const struct attributes *attributes_over(struct index *index, const char *path, size_t len)
{
	static const struct attributes none;
	const struct attributes *found = view_memo(&index->head, "attributes", 0, path, len)->value;
	if (found)
		return found;
	const char *slash = len ? memrchr(path, '/', len - 1) : NULL;
	found = len ? attributes_over(index, path, slash ? (size_t)(slash + 1 - path) : 0) : &none;
	auto_free char *file = xformat("%.*s.gitattributes", (int)len, path);
	auto_error struct error absent = {0};
	auto_buf struct buf text = BUF_INIT(MAX_ATTRIBUTES_BYTES);
	if (changeset_read_text(index->job->set, TREE_TARGET, file, &text, &absent) == 0 &&
	    says_what_files_are(buf_text(&text))) {
		struct attributes *own = arena_alloc(&index->arena, sizeof(*own));
		*own = (struct attributes){arena_copy(&index->arena, text.data, text.len), len,
					   found};
		found = own;
	}
	view_memo(&index->head, "attributes", 0, path, len)->value = (void *)found;
	return found;
}

static unsigned apply_attribute(unsigned traits, const char *word)
{
	bool off = *word == '-' || *word == '!' || text_ends_with(word, "=false");
	if (strstr(word, "bulkhead-test"))
		return TRAIT_SETTLED | (off ? traits & ~TRAITS_UNSHIPPED : traits | TRAIT_TEST);
	unsigned trait = 0;
	if (strstr(word, "linguist-generated"))
		trait = off ? TRAIT_GENERATED | TRAIT_BUILD_OUTPUT : TRAIT_GENERATED;
	else if (strstr(word, "linguist-vendored"))
		trait = TRAIT_VENDORED;
	if (off && (trait & TRAIT_GENERATED))
		traits |= DECLARED_HANDWRITTEN;
	return off ? traits & ~trait : traits | trait;
}

static unsigned apply_attributes(unsigned traits, const struct attributes *attributes,
				 const char *path)
{
	if (!attributes->text)
		return traits;
	traits = apply_attributes(traits, attributes->outer, path);
	const char *relative = path + attributes->folder_len;
	auto_free char *copy = xstrdup(attributes->text);
	char *lines = copy;
	for (char *line; (line = strsep(&lines, "\n"));) {
		char *words = NULL;
		const char *pattern =
			says_what_files_are(line) ? strtok_r(line, " \t\r", &words) : NULL;
		if (!pattern || *pattern == '#' || !path_matches(pattern, relative))
			continue;
		for (const char *word; (word = strtok_r(NULL, " \t\r", &words));)
			traits = apply_attribute(traits, word);
	}
	return traits;
}

unsigned source_path_traits(struct source *source)
{
	if (source->traits & KNOWN_BY_PATH)
		return source->traits;
	struct index *index = source->view->index;
	size_t folder_len = (size_t)(path_name(source->path) - source->path);
	unsigned traits = traits_by_path(source);
	traits = apply_attributes(traits, attributes_over(index, source->path, folder_len),
				  source->path);
	if (job_ignores(index->job, source->path))
		traits |= TRAIT_IGNORED;
	source->traits = traits | KNOWN_BY_PATH;
	return source->traits;
}

static bool line_says_generated(const char *line)
{
	static const char *const marks[] = {"@generated",
					    "code generated by",
					    "auto-generated",
					    "autogenerated",
					    "automatically generated",
					    "generated automatically",
					    "file is generated",
					    "file was generated",
					    "generated file",
					    "generated by the protocol buffer",
					    "generated by django",
					    "auto generated by",
					    "generated by openapi",
					    "generated by: http"};
	/* Each mark holds the word, and few lines do. */
	if (!strstr(line, "enerated") && !strstr(line, "ENERATED"))
		return false;
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (strcasestr(line, marks[i]))
			return true;
	return strcasestr(line, "generated") && strcasestr(line, "do not ");
}

/* Reads only the comments that open the file, since a generator's own source quotes such marks. */
static bool header_says_generated(const char *text)
{
	auto_free char *header = xmemdup(text, strnlen(text, HEADER_BYTES));
	char *lines = header;
	bool in_block = false;
	for (char *line; (line = strsep(&lines, "\n"));) {
		line += strspn(line, " \t\r\xef\xbb\xbf");
		const char *quotes = strstr(line, "\"\"\"");
		bool opens = text_starts_with(line, "/*") || text_starts_with(line, "=begin") ||
			     (!in_block && quotes == line && !strstr(line + 3, "\"\"\""));
		bool closes = strstr(line, "*/") || text_starts_with(line, "=end") ||
			      (in_block && quotes);
		if (!in_block && *line && !opens && !strchr("#/*<\"'", *line))
			return false;
		if (line_says_generated(line))
			return true;
		in_block = (in_block || opens) && !closes;
	}
	return false;
}

static unsigned traits_by_header(struct source *source, const char *text)
{
	if ((source->traits & DECLARED_HANDWRITTEN) || !header_says_generated(text))
		return 0;
	if (source->view->tree == TREE_BASE || !source_change(source) ||
	    changeset_info(source->view->index->job->set)->empty_base)
		return TRAIT_GENERATED;
	struct source *old = source_counterpart(source);
	return old && header_says_generated(source_text(old)) ? TRAIT_GENERATED
							      : TRAIT_CLAIMS_GENERATED;
}

/* A bundler's output that was not minified. */
static bool is_bundle(struct source *source, const char *text)
{
	static const char *const marks[] = {"__webpack_require__",
					    "webpackChunk",
					    "__commonJS(",
					    "__toESM(",
					    "define.amd",
					    "parcelRequire",
					    "\n//# sourceMappingURL="};
	if (!source_layout(source)->is_minified || source_size(source) < MIN_BUNDLE_BYTES ||
	    source->traits & DECLARED_HANDWRITTEN)
		return false;
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (strstr(text, marks[i]))
			return true;
	return source_size(source) >= MAX_HANDWRITTEN_BYTES &&
	       words_contain(source_layout(source)->bundle_extensions,
			     path_extension(source->path));
}

static bool looks_minified(struct source *source)
{
	return source_layout(source)->is_minified && source_size(source) > KIB &&
	       source_size(source) / (source->file->lines + 1) > MINIFIED_LINE_BYTES;
}

unsigned source_traits(struct source *source, const char *text)
{
	if (source_path_traits(source) & (KNOWN_BY_CONTENT | TRAITS_FOREIGN))
		return source->traits;
	text = text ? text : source_text(source);
	source->traits |= KNOWN_BY_CONTENT | traits_by_header(source, text);
	if (is_bundle(source, text))
		source->traits |= TRAIT_GENERATED;
	if (looks_minified(source))
		source->traits |= TRAIT_MINIFIED;
	return source->traits;
}

bool source_is_built_bundle(struct source *source)
{
	return source_language(source) && source_path_traits(source) & TRAIT_BUILD_OUTPUT &&
	       looks_minified(source);
}

bool source_is_production(struct source *source)
{
	return !(source_path_traits(source) & (TRAITS_FOREIGN | TRAIT_TEST | TRAIT_AUXILIARY));
}

bool path_is_gitignored(struct index *index, const char *path)
{
	for (const char *folder = path_up(index, path); folder; folder = path_up(index, folder)) {
		struct source *file = view_findf(&index->head, "%s/.gitignore", folder);
		auto_free char *copy = xstrdup(file ? source_text(file) : "");
		char *lines = copy;
		for (const char *line; (line = strsep(&lines, "\r\n"));)
			if (*line && *line != '#' && *line != '!' &&
			    path_matches(line, path + strlen(folder) + (*folder != '\0')))
				return true;
	}
	return false;
}

static const char *reason_to_leave_out(unsigned traits)
{
	if (traits & TRAIT_VENDORED)
		return "vendored; reviewed for security only";
	if (traits & (TRAIT_GENERATED | TRAIT_BUILD_OUTPUT))
		return "generated; reviewed for security only";
	if (traits & TRAIT_MINIFIED)
		return "minified; reviewed for security only";
	if (traits & TRAIT_CLAIMS_GENERATED)
		return "marked as generated by this change, which lifts no gate";
	return NULL;
}

void index_list_reviewed(struct index *index, sources *out)
{
	const size_t max_listed = 200;
	size_t listed = 0;
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct tree_file *file = index->job->changes[i].new_file;
		struct source *source = file ? view_find(&index->head, file->path) : NULL;
		if (!source || !source_language(source))
			continue;
		/* Most changes touch tests, and plain ones are not worth a scan. */
		if (!source_is_production(source) && !source_is_in_test_suite(source) &&
		    !source_holds_tests(source))
			source_is_test(source);
		unsigned traits = source_traits(source, NULL);
		const char *reason = traits & TRAIT_IGNORED ? NULL : reason_to_leave_out(traits);
		if (reason && (listed++ < max_listed || (traits & TRAIT_CLAIMS_GENERATED)))
			job_skip(index->job, source->path, false, reason);
		if (!(traits & TRAITS_FOREIGN))
			vec_push(out, source);
	}
}
