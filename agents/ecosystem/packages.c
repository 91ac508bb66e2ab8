#include <ctype.h>

#include "agents/code/traits.h"
#include "agents/ecosystem/ecosystem.h"

#define MAX_REQUIREMENTS 5000

static bool is_manifest(enum family family, const char *path)
{
	const struct ecosystem *ecosystem = ecosystem_of(family);
	return words_contain(ecosystem->manifests, path_name(path)) ||
	       (ecosystem->is_other_manifest && ecosystem->is_other_manifest(path));
}

const struct packages *view_packages(struct view *view, enum family family)
{
	if (view->packages[family])
		return view->packages[family];
	struct index *index = view->index;
	struct packages *packages = arena_alloc(&index->arena, sizeof(*packages));
	for (struct source *source = view->sources; source < view->sources + view->count;
	     source++) {
		if (!is_manifest(family, source->path) || !file_is_text(source->file) ||
		    vendored_root(source->path))
			continue;
		struct package package = {.index = index,
					  .manifest = source,
					  .family = family,
					  .folder = source_folder(source)};
		ecosystem_of(family)->read_manifest(&package);
		index_adopt(index, &package.requirements);
		vec_push(packages, package);
	}
	index_adopt(index, packages);
	view->packages[family] = packages;
	return packages;
}

const struct package *view_package_of(struct view *view, enum family family, const char *path)
{
	const struct package *best = NULL;
	vec_each (package, view_packages(view, family)) {
		if (!path_is_under(path, package->folder))
			continue;
		if (!best || strlen(package->folder) > strlen(best->folder) ||
		    (text_equal(package->folder, best->folder) && !best->name))
			best = package;
	}
	return best;
}

const struct package *source_package(struct source *manifest)
{
	for (enum family family = 0; manifest && family < FAMILY_COUNT; family++) {
		if (!is_manifest(family, manifest->path))
			continue;
		vec_each (package, view_packages(manifest->view, family))
			if (package->manifest == manifest)
				return package;
	}
	return NULL;
}

bool package_names_match(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "-_.");
		b += strspn(b, "-_.");
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return !*a && !*b;
	}
}

const struct requirement *package_requirement(const struct package *package, const char *name)
{
	if (!package)
		return NULL;
	vec_each (requirement, &package->requirements)
		if (package_names_match(requirement->name, name))
			return requirement;
	return NULL;
}

void package_require_at(struct package *package, const char *name, const char *place,
			enum requirement_kind kind)
{
	if (*name && package->requirements.len < MAX_REQUIREMENTS)
		vec_push(&package->requirements,
			 (struct requirement){name, kind,
					      line_of(source_text(package->manifest), place)});
}

void package_require(struct package *package, const char *name, size_t len,
		     enum requirement_kind kind)
{
	package_require_at(package, arena_copy(&package->index->arena, name, len), name, kind);
}

void package_require_keys(struct package *package, const char *section, enum requirement_kind kind)
{
	const char *text = source_text(package->manifest), *key = NULL;
	auto_free char *heading = xformat("\"%s\"", section);
	const char *start = strstr(text, heading);
	json_t *version = NULL;
	package->unreadable = !source_json(package->manifest);
	json_object_foreach (json_at(source_json(package->manifest), section), key, version) {
		if (package->requirements.len == MAX_REQUIREMENTS)
			break;
		auto_free char *quoted = xformat("\"%s\"", key);
		const char *place = start ? strstr(start, quoted) : NULL;
		package_require_at(package, key, place ? place : text, kind);
	}
}

/* Joins the tokens up to `stop` or the end of the line, without quotes. */
static const char *toml_name(struct package *package, const struct token **cursor, const char *stop)
{
	auto_buf struct buf name = BUF_INIT(KIB);
	const struct token *token = *cursor;
	for (; token->kind != TOKEN_END && !token_is(token, stop) &&
	       (token == *cursor || !token->starts_line);
	     token++) {
		const char *text = token->text;
		size_t len = token->kind == TOKEN_STRING ? token_unquote(token, &text) : token->len;
		if (!token_is(token, "["))
			buf_add(&name, text, len);
	}
	*cursor = token;
	return arena_copy(&package->index->arena, buf_text(&name), name.len);
}

static const struct token *next_toml_line(const struct token *token)
{
	int depth = 0;
	do
		depth += token_nesting(token++);
	while (token->kind != TOKEN_END && (depth > 0 || !token->starts_line));
	return token;
}

void toml_read(struct package *package,
	       void (*visit)(struct package *package, const struct toml_entry *entry))
{
	/* TOML's comments and strings are Python's. */
	auto_tokens struct tokens tokens = {0};
	lex(&tokens, &language_python, source_text(package->manifest),
	    source_size(package->manifest));
	struct toml_entry entry = {.table = ""};
	for (const struct token *line = tokens.first; line < tokens.end; line = entry.value_end) {
		const struct token *token = line;
		entry.key = NULL;
		entry.key_token = line;
		entry.value_end = next_toml_line(line);
		if (token_is(line, "[")) {
			entry.table = toml_name(package, &token, "]");
			entry.table_end = token - 1;
		} else {
			entry.key = toml_name(package, &token, "=");
		}
		entry.value = token + 1;
		if (!entry.key || token_is(token, "="))
			visit(package, &entry);
	}
}

const char *toml_string(struct package *package, const struct toml_entry *entry)
{
	const char *content = NULL;
	if (entry->value->kind != TOKEN_STRING)
		return NULL;
	size_t len = token_unquote(entry->value, &content);
	return arena_copy(&package->index->arena, content, len);
}
