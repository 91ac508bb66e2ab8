/* Dependencies that the change adds and never uses, or whose last use it removes. */
#include <ctype.h>

#include "agents/bloat/checks.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/job/search.h"

struct suspect {
	const struct package *package;
	const struct requirement *requirement;
	struct source *last_user; /* in the base; NULL when it is new */
	bool used;
};

typedef VEC(struct suspect) suspects;

static bool needs_no_import(const struct package *package, const char *name)
{
	const char *cursor = package_layout(package)->unimported.parts, *part = NULL;
	for (size_t len; (len = words_next(&cursor, &part));)
		if (memmem(name, strlen(name), part, len))
			return true;
	auto_free char *lower = xstrdup(name);
	for (char *at = lower; *at; at++)
		*at = (char)(*at == '_' && package_layout(package)->folds_underscores
				     ? '-'
				     : tolower((unsigned char)*at));
	return words_contain(package_layout(package)->unimported.names, lower);
}

static const char *imported_package(struct source *file, struct import *import)
{
	return source_layout(file)->imports_name_namespaces
		       ? import->module
		       : import_destination(file, import)->package;
}

static bool imports_it(struct source *file, struct import *import,
		       const struct requirement *requirement)
{
	const char *imported = imported_package(file, import);
	return imported &&
	       requirement_supplies(source_language(file)->family, requirement->name, imported);
}

static void suspect(suspects *list, const struct package *package,
		    const struct requirement *requirement, struct source *last_user)
{
	vec_each (known, list)
		if (known->requirement == requirement)
			return;
	bool is_incidental =
		source_path_traits(package->manifest) & (TRAITS_FOREIGN | TRAIT_TEST) ||
		path_folder_among(package->manifest->path, "docs doc examples samples");
	if (requirement->kind != REQUIREMENT_IMPLICIT &&
	    !needs_no_import(package, requirement->name) && !is_incidental)
		vec_push(list, (struct suspect){package, requirement, last_user, false});
}

/* A development dependency may be any tool, so only a runtime one is expected to be imported. */
static void suspect_added(struct index *index, const struct package *package, suspects *list)
{
	vec_each (requirement, &package->requirements) {
		bool known = requirement->kind != REQUIREMENT_RUNTIME;
		vec_each (old, view_packages(&index->base, package->family))
			known |= source_change(old->manifest) &&
				 (old->unreadable || package_requirement(old, requirement->name));
		if (!known)
			suspect(list, package, requirement, NULL);
	}
}

static void suspect_orphaned(struct index *index, struct source *old, suspects *list)
{
	struct source *now = source_counterpart(old);
	vec_each (import, source_imports(old)) {
		if (!change_removes(source_change(old), import->first_line, import->last_line) ||
		    !imported_package(old, import) ||
		    import_destination(old, import)->kind == DESTINATION_STANDARD)
			continue;
		bool kept = false;
		if (now)
			vec_each (other, source_imports(now))
				kept |= text_equal(other->module, import->module);
		vec_each (package, view_packages(&index->head, source_language(old)->family))
			if (!kept && path_is_under(old->path, package->folder))
				vec_each (requirement, &package->requirements)
					if (imports_it(old, import, requirement))
						suspect(list, package, requirement, old);
	}
}

/* A copy in which letters have one case. Searching it is many times faster than strcasestr. */
static char *fold_case(const char *text, size_t len)
{
	char *folded = xmalloc(len + sizeof(uint64_t));
	memset(mempcpy(folded, text, len), 0, sizeof(uint64_t));
	for (uint64_t *at = (void *)folded; (char *)at < folded + len; at++)
		*at |= UINT64_C(0x2020202020202020);
	folded[len] = '\0';
	return folded;
}

/* Whether text holds the name as a whole, in any case and with either `-` or `_`. */
static size_t count_name(const char *text, const char *name)
{
	size_t count = 0, len = strlen(name), first = strcspn(name, "-_");
	auto_free char *folded = fold_case(text, strlen(text));
	auto_free char *head = fold_case(name, first ? first : len);
	for (const char *hit = folded; *hit && (hit = strstr(hit, head)); hit++) {
		const char *at = text + (hit - folded);
		size_t i = 0;
		while (i < len && at[i] &&
		       ((at[i] | 32) == (name[i] | 32) ||
			(strchr("-_", at[i]) && strchr("-_", name[i]))))
			i++;
		count +=
			i == len && (at == text || !is_word_byte(at[-1])) && !is_word_byte(at[len]);
	}
	return count;
}

/* Bundler requires every gem itself, so its constant is all that shows. */
static bool names_constant(const struct token *token, const char *gem)
{
	auto_free char *word = xmemdup(token->text, token->len);
	auto_free char *family = xmemdup(gem, strcspn(gem, "-"));
	return package_names_match(word, family) ||
	       (token->len > 3 && *word <= 'Z' && strcasestr(gem, word));
}

static bool code_uses(struct source *file, const char *text, const struct suspect *suspect)
{
	const char *name = suspect->requirement->name;
	enum family family = suspect->package->family;
	if (source_is(file, family))
		vec_each (import, source_imports_in(file, text))
			if (imports_it(file, import, suspect->requirement))
				return true;
	const struct layout *layout = package_layout(suspect->package);
	if (!(layout->code_names_requirements && layout->requirements_only_hint) &&
	    !count_name(text, name))
		return false;
	auto_tokens struct tokens tokens = {0};
	lex(&tokens, source_language(file), text, source_size(file));
	tokens_each (token, &tokens) {
		auto_free char *string =
			token->kind == TOKEN_STRING ? xmemdup(token->text, token->len) : NULL;
		if (string ? !strchr(string, ' ') && count_name(string, name)
			   : token->kind == TOKEN_NAME && layout->code_names_requirements &&
				     names_constant(token, name))
			return true;
	}
	return false;
}

static bool is_in_reach(struct source *file, const struct suspect *suspect)
{

	return !suspect->used && (path_is_under(file->path, suspect->package->folder) ||
				  package_layout(suspect->package)->shares_requirements);
}

static bool is_searched(struct source *file, void *context)
{
	bool wanted = false;
	vec_each (suspect, (suspects *)context)
		wanted |= is_in_reach(file, suspect);
	return wanted && !(source_path_traits(file) &
			   (TRAIT_PROSE | TRAIT_LOCKFILE | TRAIT_VENDORED | TRAIT_MINIFIED));
}

/* Beyond declaring it, a manifest can name a package in scripts, features and settings. */
static bool manifest_uses(const struct package *manifest, const char *text, const char *name)
{
	const struct layout *layout = package_layout(manifest);
	if (layout->manifest_only_declares || text_ends_with(manifest->manifest->path, ".txt"))
		return layout->tools_mark && strstr(text, layout->tools_mark);
	/* A command has no scope. */
	name = *name == '@' ? path_name(name) : name;
	auto_free char *as_path = xformat("/%s\"", name);
	size_t declarations = layout->code_names_requirements && strstr(text, as_path);
	vec_each (requirement, &manifest->requirements)
		declarations += count_name(requirement->name, name);
	return count_name(text, name) > declarations;
}

static bool notebook_imports(const char *text, const struct suspect *suspect)
{
	static const char *const keywords[] = {"import ", "from "};
	for (size_t i = 0; i < COUNT_OF(keywords); i++) {
		for (const char *at = text; (at = strstr(at, keywords[i]));) {
			const char *name = at += strlen(keywords[i]);
			while (is_word_byte(*at))
				at++;
			auto_free char *module = xmemdup(name, (size_t)(at - name));
			if (requirement_supplies(suspect->package->family,
						 suspect->requirement->name, module))
				return true;
		}
	}
	return false;
}

static void search(struct source *file, const char *text, void *context)
{
	const struct package *manifest = source_package(file);
	vec_each (suspect, (suspects *)context) {
		if (!is_in_reach(file, suspect))
			continue;
		if (manifest)
			suspect->used = manifest_uses(manifest, text, suspect->requirement->name);
		else if (source_language(file))
			suspect->used = code_uses(file, text, suspect);
		else
			suspect->used = count_name(text, suspect->requirement->name) > 0 ||
					(words_contain(package_layout(suspect->package)->notebooks,
						       path_extension(file->path)) &&
					 notebook_imports(text, suspect));
	}
}

/* Where a package can go by any name, an import that no requirement accounts for
 * may be of the suspect. */
static bool has_unexplained_import(struct index *index, const struct suspect *suspect)
{
	enum family family = suspect->package->family;
	for (size_t i = 0; !package_layout(suspect->package)->imports_spell_requirements &&
			   i < index->job->change_count;
	     i++) {
		struct source *file = view_find(&index->head, index->job->changes[i].path);
		if (!source_is(file, family))
			continue;
		vec_each (import, source_imports(file)) {
			bool explained =
				import_destination(file, import)->kind != DESTINATION_EXTERNAL ||
				!change_adds(source_change(file), import->line, import->line) ||
				import->flags & IMPORT_INLINE;
			vec_each (package, view_packages(&index->head, family))
				vec_each (requirement, &package->requirements)
					explained =
						explained || imports_it(file, import, requirement);
			if (!explained)
				return true;
		}
	}
	return false;
}

static void report(struct causes *causes, const struct suspect *suspect)
{
	const char *name = suspect->requirement->name;
	bool certain =
		suspect->last_user || !package_layout(suspect->package)->requirements_only_hint;
	struct finding finding =
		remark("bloat/unused-dependency", certain ? SEVERITY_MEDIUM : SEVERITY_LOW,
		       suspect->package->manifest, suspect->requirement->line, 0, name);
	if (suspect->last_user)
		finding.message = xformat("Nothing uses `%s` any more: this change removes its "
					  "last import, from `%s`.",
					  name, suspect->last_user->path);
	else
		finding.message = xformat(
			"`%s` is added as a dependency, but nothing imports or mentions it.", name);
	finding.fix = xstrdup("Remove the dependency.");
	auto_free char *cause =
		xformat("%d %s", !suspect->last_user, suspect->package->manifest->path);
	causes_add(causes, cause, &finding, name);
}

/* A package with no code in its own language uses its dependencies in some other way. */
static bool has_code(const struct package *package)
{
	struct source *file = NULL,
		      *end = view_range(package->manifest->view, package->folder, &file);
	while (file < end && (file == package->manifest || !source_is(file, package->family)))
		file++;
	return file < end;
}

void check_dependencies(struct index *index)
{
	auto_vec suspects list = {0};
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		const struct package *package =
			source_package(view_find(&index->head, change->path));
		struct source *old =
			change->old_file ? view_find(&index->base, change->old_path) : NULL;
		if (package && has_code(package))
			suspect_added(index, package, &list);
		else if (!package && old && source_language(old) &&
			 ecosystem_of(source_language(old)->family)->manifests &&
			 !(source_path_traits(old) & TRAITS_FOREIGN))
			suspect_orphaned(index, old, &list);
	}
	/* Most are used where they are spelled just so, which spares a scan of everything. */
	auto_map struct map names = {0};
	vec_each (each, &list)
		map_put(&names, each->requirement->name, NULL);
	view_search(&index->head, &names, is_searched, search, &list);
	if (list.len)
		view_scan(&index->head, is_searched, search, &list);
	struct causes causes = {0};
	vec_each (each, &list)
		if (!each->used && (each->last_user || !has_unexplained_import(index, each)))
			report(&causes, each);
	causes_send(index, &causes);
}
