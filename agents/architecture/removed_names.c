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
/* Rails has helpers of these names with no route. */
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
	uint32_t line, outer_line; /* in the base; names of one outer line share a cause */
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

static void list_routes(struct source *file, const struct route_names *kind, named_routes *out)
{
	if (kind->list) {
		kind->list(file, out);
		return;
	}
	auto_vec match_list matches = {0};
	match_in(&matches, file, kind->definition);
	vec_each (match, &matches) {
		uint32_t last = match->line + line_of(match->start, match->end) - 1;
		vec_push(out, (struct named_route){match->groups[1], last, last, last});
	}
}

/* Notes its names. False if the change adds a statement that may give any, as does each one of a
 * file that may be included under a prefix. */
static bool add_kept_names(struct source *now, const struct route_names *kind, bool may_be_included,
			   struct map *kept)
{
	auto_vec named_routes routes = {0};
	list_routes(now, kind, &routes);
	vec_each (route, &routes) {
		if (route->name)
			map_put(kept, route->name, now);
		if ((!route->name || may_be_included) &&
		    change_adds(source_change(now), route->line, route->last_line))
			return false;
	}
	return true;
}

static void find_removed_routes(struct source *old, const struct route_names *kind, removals *out)
{
	struct source *now = source_counterpart(old);
	auto_vec named_routes before = {0};
	auto_map struct map kept = {0};
	list_routes(old, kind, &before);
	if (!before.len || (now && !add_kept_names(now, kind, false, &kept)))
		return;
	/* Such a name does not stand in the file that has it now, so no search would find that. */
	struct view *head = &old->view->index->head;
	for (size_t i = 0; kind->list && i < head->count; i++) {
		struct source *other = &head->sources[i];
		if (other != now && words_match_path(kind->files, other->path) &&
		    !add_kept_names(other, kind, true, &kept))
			return;
	}
	vec_each (route, &before) {
		if (!route->name || map_get(&kept, route->name) ||
		    (kind->endings && words_contain(asset_helpers, route->name)))
			continue;
		vec_push(out,
			 (struct removal){kind, old, route->name, route->line, route->outer_line});
		map_put(&kept, route->name, old);
	}
}

/* With `mentioners`, gathers the files that hold a spelling of it; without, asks for the scan. */
static void look_for(const struct removal *removal, struct mentions *mentions, sources *mentioners)
{
	const char *endings = removal->kind->endings, *ending = "";
	size_t len = endings ? words_next(&endings, &ending) : 0;
	do {
		auto_free char *word = xformat("%s%.*s", removal->name, (int)len, ending);
		if (!mentioners)
			mentions_want(mentions, word);
		else
			vec_each (file, mentions_of(mentions, word))
				vec_push(mentioners, *file);
	} while (endings && (len = words_next(&endings, &ending)));
}

static void find_uses(struct source *file, const char *pattern, const char *name, references *out)
{
	auto_vec match_list uses = {0};
	match_in(&uses, file, pattern);
	vec_each (use, &uses)
		if (text_equal(name, use->groups[1]))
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

static void find_route_users(const struct removal *removal, struct mentions *mentions,
			     references *users)
{
	const struct route_names *kind = removal->kind;
	auto_vec sources mentioners = {0};
	auto_vec references definitions = {0};
	look_for(removal, mentions, &mentioners);
	sources_sort_unique(&mentioners);
	vec_each (file, &mentioners) {
		if (!is_searched(*file))
			continue;
		if (kind->definition && words_match_path(kind->files, (*file)->path))
			find_uses(*file, kind->definition, removal->name, &definitions);
		find_uses(*file, other_definition, removal->name, &definitions);
	}
	vec_each (file, &mentioners) {
		if (is_searched(*file) && definitions.len)
			find_qualified_uses(*file, removal, &definitions, users);
		else if (is_searched(*file))
			find_uses(*file, kind->use, removal->name, users);
	}
}

static int by_place(const void *left, const void *right)
{
	const struct reference *a = left, *b = right;
	int order = strcmp(a->file->path, b->file->path);
	return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* Checks the removals that share the first one's cause, and gives the next. */
static const struct removal *check_routes(const struct removal *first, const struct removal *end,
					  struct mentions *mentions)
{
	auto_vec references users = {0};
	const struct removal *used = NULL, *next = first;
	size_t count = 0;
	for (; next < end && next->old == first->old && next->kind == first->kind &&
	       next->outer_line == first->outer_line;
	     next++) {
		size_t earlier = users.len;
		find_route_users(next, mentions, &users);
		count += users.len > earlier;
		used = users.len && !used ? next : used;
	}
	if (!used)
		return next;
	vec_sort(&users, by_place);
	struct source *old = used->old, *now = source_counterpart(old);
	auto_free char *others = xformat(", with %zu more", count - 1);
	auto_free char *what = xformat("The route name `%s` is gone from `%s`%s", used->name,
				       old->path, count > 1 ? others : "");
	uint32_t line = !edit_removing(old, used->line) && edit_removing(old, used->outer_line)
				? used->outer_line
				: used->line;
	report_stale_callers(old->view->index, now && source_size(now) ? now : NULL,
			     line_after_change(old, line), used->name, what, &users, SEVERITY_HIGH);
	return next;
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
	for (const struct removal *next = routes.items;
	     routes.len && next < routes.items + routes.len;)
		next = check_routes(next, routes.items + routes.len, &mentions);
	vec_each (old, &templates)
		check_template(index, *old, &mentions);
}
