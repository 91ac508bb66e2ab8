#include "agents/architecture/breakages.h"

#include "agents/architecture/stale_callers.h"
#include "agents/code/bodies.h"
#include "agents/code/exports.h"
#include "agents/code/mentions.h"
#include "agents/code/occurrences.h"
#include "agents/code/symbols.h"
#include "agents/code/traits.h"
#include "agents/syntax/scoping.h"

/* Of all overloads, the one that needs the fewest arguments. */
static const struct definition *least_demanding(const struct outline *outline, const char *owner,
						const char *name)
{
	const struct definition *best = NULL;
	for (const struct definition *each = NULL;
	     (each = outline_find(outline, owner, name, each));)
		if (!best || each->required < best->required)
			best = each;
	return best;
}

uint32_t definition_capacity(const struct definition *definition)
{
	uint32_t count = 0;
	vec_each (parameter, &definition->parameters) {
		if (parameter->variadic)
			return UINT32_MAX;
		count += *parameter->name && !parameter->keyword_only;
	}
	return count;
}

const struct parameter *breakage_lost_keyword(const struct breakage *breakage,
					      const struct parameter *previous)
{
	const struct conventions *conventions = source_conventions(breakage->old);
	if (!conventions->refuses_unknown_keywords ||
	    definition_capacity(breakage->after) == UINT32_MAX)
		return NULL;
	vec_each (old, &breakage->before->parameters) {
		/* Where symbols exist, only a keyword parameter can be named. */
		bool kept = (previous && old <= previous) || old->variadic || !*old->name ||
			    (conventions->has_symbols && !old->keyword_only);
		vec_each (now, &breakage->after->parameters)
			kept |= text_equal(old->name, now->name);
		if (!kept)
			return old;
	}
	return NULL;
}

const struct parameter *breakage_lost_position(const struct breakage *breakage)
{
	const struct parameter *old = breakage->before->parameters.items,
			       *now = breakage->after->parameters.items;
	size_t count = breakage->after->parameters.len;
	/* Elsewhere a compiler tells. */
	if (!source_language(breakage->old)->arguments_are_optional &&
	    !source_conventions(breakage->old)->refuses_unknown_keywords)
		return NULL;
	for (size_t i = 0; count < breakage->before->parameters.len && i < count; i++)
		if (*now[i].name && *old[i].name && !now[i].keyword_only && !now[i].variadic &&
		    text_equal(now[i].name, old[i + 1].name))
			return &old[i];
	return NULL;
}

/* A function, or a type whose own parameters are the only way to build it. */
static bool is_called_as_declared(struct source *file, const struct definition *definition)
{
	if (!definition || !definition->has_primary)
		return definition && definition->kind == DEFINITION_FUNCTION;
	size_t len = (size_t)(definition->end - definition->start);
	return !outline_find(source_outline(file), definition->name, definition->name, NULL) &&
	       !find_word(definition->start, len, "constructor") &&
	       !find_word(definition->start, len, "invoke") &&
	       !find_word(definition->start, len, "partial");
}

static bool fits_fewer_calls(struct source *old, const struct definition *before,
			     const struct definition *after)
{
	if (!is_called_as_declared(old, before) ||
	    !is_called_as_declared(source_counterpart(old), after))
		return false;
	struct breakage breakage = {.old = old, .before = before, .after = after};
	return after->required > before->required || breakage_lost_keyword(&breakage, NULL) ||
	       breakage_lost_position(&breakage) ||
	       (source_conventions(old)->refuses_extra_arguments &&
		definition_capacity(after) < definition_capacity(before));
}

static void add(breakages *out, struct source *old, const char *name,
		const struct definition *before, const struct definition *after, uint32_t line)
{
	struct source *now = source_counterpart(old);
	struct referent referent = {now ? now : old, before ? before->owner : NULL, name,
				    before && before->visibility == VISIBILITY_PRIVATE &&
					    !text_ends_with(old->path, ".h")};
	const char *constructor = source_does(old)->constructor;
	bool is_constructor = text_equal(name, constructor ? constructor : "constructor");
	if (text_equal(referent.owner, "exports") || text_equal(referent.owner, "module.exports"))
		referent.owner = NULL;
	if (after && referent.owner && source_does(old)->constructs_by_method && is_constructor)
		referent.name = "new";
	else if (after && referent.owner && (is_constructor || text_equal(name, referent.owner)))
		referent = (struct referent){.home = referent.home, .name = referent.owner};
	else if (!after && referent.owner && (is_constructor || text_equal(name, referent.owner)))
		return;
	vec_push(out, (struct breakage){referent, old, now, before, after, line});
}

static const struct definition *exported_definition(struct source *module,
						    const struct export *export)
{
	const struct outline *outline = source_outline(module);
	const struct definition *found = least_demanding(outline, "exports", export->name);
	found = found ? found : least_demanding(outline, "module.exports", export->name);
	return found || !export->local ? found : least_demanding(outline, NULL, export->local);
}

/* The tokens only say which names to ask about. */
static bool still_exports(struct source *module, const char *name)
{
	return file_search(module, name) &&
	       module_find((struct symbol){.kind = SYMBOL_MODULE, .source = module}, name_of(name))
			       .kind > SYMBOL_UNDEFINED;
}

static void compare_exports(struct source *old, struct source *now, breakages *out)
{
	const struct exports *exports = source_exports(now);
	vec_each (export, source_exports(old)) {
		const struct export *kept = exports_find(exports, export->name);
		const struct definition *before = exported_definition(old, export);
		const struct definition *after = kept ? exported_definition(now, kept) : NULL;
		if (export != exports_find(source_exports(old), export->name))
			continue;
		if (fits_fewer_calls(old, before, after))
			add(out, old, export->name, before, after, export->token->line);
		/* A module that exports an object of its own may have the name on that. */
		bool may_remain = exports->open && (!source_exports(old)->open ||
						    file_may_define(now, export->name, true) ||
						    file_search(now, "export *"));
		const struct definition *declared =
			outline_find(source_outline(now), NULL, export->name, NULL);
		if (!kept && !may_remain &&
		    !(declared && declared->visibility == VISIBILITY_PUBLIC) &&
		    !(text_equal(export->name, "default") && strstr(source_text(now), "exports")) &&
		    !still_exports(now, export->name))
			add(out, old, export->name, before, NULL, export->token->line);
	}
}

/* Whether the file does nothing with the name but import it, and perhaps list it in a string. */
static bool only_passes_on(struct source *file, const char *name)
{
	for (const struct occurrence *at = occurrences_of(file, name); at; at = at->next)
		if (token_is(at->token, name) && !source_token_is_import(file, at->token))
			return false;
	return true;
}

/* What a package's own file imports from the package, its users may import from it. */
static void compare_passed_on(struct source *old, struct source *now, breakages *out)
{
	const struct scoping *rules = source_language(old)->scoping;
	if (!rules || !text_equal(source_stem(old), rules->package_stem))
		return;
	auto_map struct map kept = {0};
	vec_each (import, source_imports(now))
		if (import->local)
			map_put(&kept, import->local, now);
	vec_each (import, source_imports(old)) {
		if (!import->name || !import->local || map_get(&kept, import->local))
			continue;
		map_put(&kept, import->local, old);
		const struct destination *from = import_destination(old, import);
		/* A module of that name can still be imported from the package. */
		if (from->file && !from->is_module &&
		    !text_equal(source_import_word(from->file), import->local) &&
		    only_passes_on(old, import->local))
			add(out, old, import->local, NULL, NULL, import->line);
	}
}

bool is_scoped_beyond_file(struct source *file)
{
	return source_conventions(file)->sharing != SHARED_WITH_NONE;
}

/* CommonJS can, and so can a module that is wrapped in a function. */
static bool may_export_from_body(struct source *file)
{
	return source_does(file)->has_default_exports && source_exports(file)->len &&
	       strstr(source_text(file), "exports");
}

static void compare(struct source *old, struct source *now, breakages *out)
{
	if (now && !may_export_from_body(old) && bodies_hold_all_differences(old, now))
		return;
	const struct outline *earlier = source_outline(old), *later = source_outline(now);
	if (now ? !later->len && !later->complete : !is_scoped_beyond_file(old))
		return;
	if (now) {
		compare_exports(old, now, out);
		compare_passed_on(old, now, out);
	}
	auto_map struct map seen = {0};
	vec_each (definition, earlier) {
		const char *title = definition_title(old->view->index, definition);
		bool is_export = source_does(old)->has_default_exports &&
				 exports_find(source_exports(old), definition->name) &&
				 (!definition->owner || strstr(definition->owner, "exports"));
		if (definition->nested || is_export || map_get(&seen, title) ||
		    (definition->owner && definition->kind != DEFINITION_FUNCTION) ||
		    (definition->bodiless && source_conventions(old)->has_preprocessor))
			continue;
		map_put(&seen, title, old);
		const struct definition *before =
			least_demanding(earlier, definition->owner, definition->name);
		const struct definition *after =
			least_demanding(later, definition->owner, definition->name);
		/* A decorator may supply arguments itself. */
		if (!after ||
		    (fits_fewer_calls(old, before, after) &&
		     (!after->decorated || source_conventions(old)->annotations_are_modifiers)))
			add(out, old, definition->name, before, after, before->line);
	}
}

void breakages_find(struct index *index, breakages *out)
{
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *old = change->old_file && change->edit_count
					     ? view_find(&index->base, change->old_path)
					     : NULL;
		if (!old || !source_language(old) || source_traits(old, NULL) & TRAITS_FOREIGN)
			continue;
		struct source *now = source_counterpart(old);
		if (!now || source_is(now, source_language(old)->family))
			compare(old, now, out);
	}
}

uint32_t breakage_line(const struct breakage *breakage)
{
	return breakage->after ? breakage->after->line
			       : line_after_change(breakage->old, breakage->old_line);
}
