/* Routes and templates that are asked for by a name which the change takes away. */
#include "agents/architecture/checks.h"
#include "agents/architecture/stale_callers.h"
#include "agents/architecture/templates.h"
#include "agents/code/mentions.h"
#include "agents/ecosystem/tooling.h"
#include "agents/job/pattern.h"

#define NAMESPACE "(?:^app_name *= *|\\bBlueprint\\(\\s*)" QUOTED_NAME

/* A helper, a variable, a parameter or a column that looks like a route's, or a route that is added
 * by hand. */
static const char other_definition[] =
	"(?|\\bdef (\\w+)_(?:path|url)\\b|\\b(\\w+)_(?:path|url)(?:\"| =[^=]|\\|)|"
	"\\bdef .*?[(, ](\\w+)_(?:path|url)\\b|add_url_rule\\(.*?[\"'](\\w+))";
static const char asset_helpers[] = "asset audio font image javascript stylesheet video";

static const char template_use[] =
	"(?|(?:\\b(?:render\\w*|Render|TemplateResponse|get_template|view|include|extends|extend|"
	"import|from|template_name|template|partial|layout|ExecuteTemplate|ParseFiles|HTML|"
	"ModelAndView|inclusion_tag)\\b[ (:=]*(?:[\\w.]+, *)?|\\{\\{> "
	"*)\\s*[\"'](?:\\.\\./)*([\\w./-]+)[\"']"
	"|^[ \\t]*(?:extends|include) +(?:\\.\\.?/)*([\\w./-]+)\\r?$"
	"|\\bth:(?:replace|insert)=\"(?:~\\{)?([\\w/-]+))";
/* Spring's controllers return a template's name. */
static const char returned_name[] = "\\breturn \"([\\w/-]+)\";";

struct removal {
	const struct route_names *kind;
	struct source *old;
	const char *name;
	const char *names; /* a list of words: it, and those that it brings */
	uint32_t line;     /* in the base */
};

typedef VEC(struct removal) removals;

static void match_in(match_list *out, struct source *file, const char *pattern)
{
	pattern_match_all(out, &file->view->index->arena, pattern, source_text(file),
			  strlen(source_text(file)));
}

static bool is_searched(struct source *file)
{
	return !(source_path_traits(file) & (TRAITS_FOREIGN | TRAIT_PROSE));
}

/* `resources :posts` also names one post, and its forms. */
static const char *names_of(struct arena *arena, const struct match *definition)
{
	const char *name = definition->groups[1];
	if (!text_starts_with(definition->start, "resource"))
		return name;
	bool is_plural =
		     text_starts_with(definition->start, "resources") && text_ends_with(name, "s"),
	     ends_in_y = is_plural && text_ends_with(name, "ies");
	auto_free char *one = xformat("%.*s%s", (int)strlen(name) - (ends_in_y ? 3 : is_plural),
				      name, ends_in_y ? "y" : "");
	return arena_format(arena, "%s %s new_%s edit_%s", name,
			    words_contain(asset_helpers, one) ? name : one, one, one);
}

static void find_removed_routes(struct source *old, const struct route_names *kind, removals *out)
{
	struct source *now = source_counterpart(old);
	auto_vec match_list before = {0}, after = {0};
	match_in(&before, old, kind->definition);
	if (now && before.len)
		match_in(&after, now, kind->definition);
	auto_map struct map kept = {0};
	vec_each (match, &after)
		map_put(&kept, match->groups[1], now);
	vec_each (match, &before) {
		if (!map_get(&kept, match->groups[1]))
			vec_push(out, (struct removal){
					      kind, old, match->groups[1],
					      names_of(&old->view->index->arena, match),
					      match->line + line_of(match->start, match->end) - 1});
		map_put(&kept, match->groups[1], old);
	}
}

/* With `mentioners`, gathers the files that hold a spelling of it; without, asks for the scan. */
static void look_for(const struct removal *removal, struct mentions *mentions, sources *mentioners)
{
	const char *names = removal->names, *name = NULL;
	for (size_t name_len; (name_len = words_next(&names, &name));) {
		const char *endings = removal->kind->endings, *ending = "";
		size_t len = 0;
		do {
			auto_free char *word =
				xformat("%.*s%.*s", (int)name_len, name, (int)len, ending);
			if (!mentioners)
				mentions_want(mentions, word);
			else
				vec_each (file, mentions_of(mentions, word))
					vec_push(mentioners, *file);
		} while (endings && (len = words_next(&endings, &ending)));
	}
}

static void find_uses(struct source *file, const char *pattern, const char *names, references *out)
{
	auto_vec match_list uses = {0};
	match_in(&uses, file, pattern);
	vec_each (use, &uses)
		if (words_contain(names, use->groups[1]))
			vec_push(out, (struct reference){file, NULL, use->line});
}

/* One that a file of routes does not declare is taken from its path. */
static bool is_in_namespace(struct source *file, const char *name)
{
	auto_vec match_list declared = {0};
	match_in(&declared, file, NAMESPACE);
	vec_each (each, &declared)
		if (text_equal(each->groups[1], name))
			return true;
	return !declared.len && (text_equal(source_stem(file), name) ||
				 text_equal(path_name(source_folder(file)), name));
}

/* Others still have a route of this name, so only a use such as `polls:detail` can be stale. */
static void find_qualified_uses(struct source *file, const struct removal *removal,
				const references *definitions, references *out)
{
	auto_vec match_list uses = {0};
	match_in(&uses, file, removal->kind->use);
	vec_each (use, &uses) {
		auto_vec match_list spaces = {0};
		if (text_equal(use->groups[1], removal->name))
			pattern_match_all(&spaces, &file->view->index->arena,
					  "([\\w-]+)[:.][\\w-]+[\"']\\z", use->start,
					  (size_t)(use->end - use->start));
		bool is_stale =
			spaces.len && is_in_namespace(removal->old, spaces.items[0].groups[1]);
		/* The route may have moved to a file that the change touches. */
		vec_each (other, definitions)
			is_stale =
				is_stale &&
				!is_in_namespace(other->file, spaces.items[0].groups[1]) &&
				!change_adds(source_change(other->file), other->line, other->line);
		if (is_stale)
			vec_push(out, (struct reference){file, NULL, use->line});
	}
}

/* Whether parts, joined by underscores, make the name. One must be new, and so have a value. */
static bool is_made_of(const char *name, const struct map *parts, bool has_new, int room)
{
	for (size_t len = 1; room && len <= strlen(name); len++) {
		const struct map_entry *part =
			name[len] == '_' || !name[len] ? map_find(parts, name, len) : NULL;
		if (part &&
		    (name[len] ? is_made_of(name + len + 1, parts, has_new || part->value, room - 1)
			       : has_new || part->value))
			return true;
	}
	return false;
}

/* Rails joins the names of nested routes: `doff_hat` is `get :doff` in `resources :hats`. */
static bool is_now_nested(const struct removal *removal)
{
	const int max_parts = 4;
	struct source *now = source_counterpart(removal->old);
	if (!now || !removal->kind->part)
		return false;
	auto_vec match_list declared = {0};
	match_in(&declared, now, removal->kind->part);
	auto_map struct map parts = {0};
	vec_each (match, &declared) {
		const char *names = names_of(&now->view->index->arena, match), *name = NULL;
		for (size_t len; (len = words_next(&names, &name));) {
			struct map_entry *part = map_insert(&parts, name, len);
			if (change_adds(source_change(now), match->line, match->line))
				part->value = now;
		}
	}
	return is_made_of(removal->name, &parts, false, max_parts);
}

/* Other than as the controller in "posts#index", which gives no name. */
static bool still_mentions(struct source *routes, const char *name)
{
	for (const char *at = source_text(routes); (at = find_word(at, strlen(at), name));
	     at += strlen(name))
		if (at[strlen(name)] != '#')
			return true;
	return false;
}

static void check_route(struct index *index, const struct removal *removal,
			struct mentions *mentions)
{
	const struct route_names *kind = removal->kind;
	auto_vec sources mentioners = {0};
	auto_vec references users = {0}, definitions = {0};
	look_for(removal, mentions, &mentioners);
	sources_sort_unique(&mentioners);
	vec_each (file, &mentioners) {
		if (!is_searched(*file))
			continue;
		if (words_match_path(kind->files, (*file)->path)) {
			find_uses(*file, kind->definition, removal->names, &definitions);
			/* The name may now come from the path, or from another way to write the
			 * route. */
			if (kind->endings && still_mentions(*file, removal->name))
				return;
		}
		find_uses(*file, other_definition, removal->names, &definitions);
	}
	vec_each (file, &mentioners) {
		if (is_searched(*file) && definitions.len)
			find_qualified_uses(*file, removal, &definitions, &users);
		else if (is_searched(*file))
			find_uses(*file, kind->use, removal->names, &users);
	}
	if (!users.len || is_now_nested(removal))
		return;
	struct source *now = source_counterpart(removal->old);
	auto_free char *what =
		xformat("The route name `%s` is gone from `%s`", removal->name, removal->old->path);
	report_stale_callers(index, now && source_size(now) ? now : NULL,
			     line_after_change(removal->old, removal->line), removal->name, what,
			     &users, SEVERITY_HIGH);
}

static void check_template(struct index *index, struct source *old, const struct mentions *mentions)
{
	auto_strings strings names = {0};
	auto_vec references users = {0};
	template_names(old, &names);
	vec_each (name, &names) {
		vec_each (file, mentions_of(mentions, *name)) {
			if (!is_searched(*file) || template_exists(&index->head, *name))
				continue;
			find_uses(*file, template_use, *name, &users);
			if (strstr(source_text(*file), "@Controller"))
				find_uses(*file, returned_name, *name, &users);
		}
	}
	const struct source *moved = source_counterpart(old);
	auto_free char *what =
		moved ? xformat("The template `%s` was moved to `%s`", old->path, moved->path)
		      : xformat("The template `%s` was deleted", old->path);
	/* A library may have one of that name, which this one only overrode. */
	report_stale_callers(index, NULL, 0, path_name(old->path), what, &users, SEVERITY_MEDIUM);
}

void check_removed_names(struct index *index)
{
	auto_vec removals routes = {0};
	auto_vec sources templates = {0};
	auto_mentions struct mentions mentions = {0};
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *old =
			change->old_file ? view_find(&index->base, change->old_path) : NULL;
		if (!old || source_path_traits(old) & (TRAITS_FOREIGN | TRAIT_TEST) ||
		    (source_language(old) && !source_is_production(old)))
			continue;
		tooling_each (kind, route_names, files)
			if (words_match_path(kind->files, old->path))
				find_removed_routes(old, kind, &routes);
		if (!source_is_template(old) || view_find(&index->head, old->path))
			continue;
		auto_strings strings names = {0};
		template_names(*vec_push(&templates, old), &names);
		vec_each (name, &names)
			mentions_want(&mentions, *name);
	}
	vec_each (removal, &routes)
		look_for(removal, &mentions, NULL);
	mentions_scan(&mentions, index);
	vec_each (removal, &routes)
		check_route(index, removal, &mentions);
	vec_each (old, &templates)
		check_template(index, *old, &mentions);
}
