/* Routes and templates that are asked for by a name which the change takes away. */
#include "agents/architecture/checks.h"
#include "agents/architecture/stale_callers.h"
#include "agents/architecture/templates.h"
#include "agents/code/mentions.h"
#include "agents/job/pattern.h"

#define QUOTED "[\"']([\\w.-]+)[\"']"

/* Each pattern captures the name. */
static const struct route_names {
	const char *files; /* that define them, for words_match_path */
	const char *definition, *use;
	const char *endings; /* that make a word of the name, if it is not one itself */
} route_names[] = {
	/* Django */
	{"*urls.py **/urls/*.py", "\\b(?:base)?name *= *" QUOTED,
	 "(?:\\{% *url +|\\b(?:reverse|reverse_lazy|redirect)\\(\\s*|LOGIN_(?:REDIRECT_)?URL *= "
	 "*)[\"'](?!admin:)(?:[\\w-]+:)*([\\w.-]+)[\"']",
	 NULL},
	/* Flask, FastAPI and Starlette */
	{"*.py",
	 "^[ \\t]*@\\w+\\.(?:route|get|post|put|patch|delete)\\((?|.*\\b(?:endpoint|name) *= "
	 "*" QUOTED "|(?:.*\\n){1,8}?[ \\t]*(?:async )?def (\\w+))",
	 "\\burl_for\\(\\s*[\"'](?:\\w*\\.)*(\\w+)[\"']", NULL},
	/* Rails */
	{"**/config/routes.rb **/config/routes/*.rb",
	 "(?:\\bas: *|:as *=> *|\\bresources? +)[:\"'](\\w+)", "\\b(\\w+)_(?:path|url)\\b",
	 "_path _url"},
	/* Laravel and Symfony */
	{"**/routes/*.php *Controller.php", "(?:->name\\(|Route\\(.*\\bname *[:=] *)" QUOTED,
	 "\\b(?:route|to_route|path|url|redirectToRoute|generateUrl)\\(\\s*" QUOTED, NULL},
	/* gorilla/mux */
	{"*.go", "\\)\\.Name\\(" QUOTED,
	 "(?:\\broute +|\\b(?:Path\\([\\w.]+, *|[Rr]outer\\.Get\\())" QUOTED, NULL},
};

static const char template_use[] = "(?:\\b(?:render\\w*|Render|TemplateResponse|get_template|view|"
				   "include|extends|extend|import|from|template_name|"
				   "template|partial|layout|ExecuteTemplate|inclusion_tag)\\b[ "
				   "(:=]*(?:[\\w.]+, *)?|\\{\\{> *)\\s*[\"']([\\w./-]+)[\"']";

struct removal {
	const struct route_names *kind;
	struct source *old;
	const char *name;
	uint32_t line; /* in the base */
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
					      match->line + line_of(match->start, match->end) - 1});
		map_put(&kept, match->groups[1], old);
	}
}

/* With `mentioners`, gathers the files that hold a spelling of it; without, asks for the scan. */
static void look_for(const struct removal *removal, struct mentions *mentions, sources *mentioners)
{
	const char *endings = removal->kind->endings, *ending = "";
	size_t len = 0;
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
		if (text_equal(use->groups[1], name))
			vec_push(out, (struct reference){file, NULL, use->line});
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
			find_uses(*file, kind->definition, removal->name, &definitions);
			/* The name may now come from the path, or from another way to write the
			 * route. */
			if (kind->endings &&
			    find_word(source_text(*file), source_size(*file), removal->name))
				return;
		}
		find_uses(*file,
			  "(?:\\bdef "
			  "(?=\\w+_(?:path|url)\\b)|add_url_rule\\(.*?[\"'](?!/"
			  "))(\\w+?)(?:_path|_url)?\\b",
			  removal->name, &definitions);
		find_uses(*file, kind->use, removal->name, &users);
	}
	if (definitions.len)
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
	vec_each (name, &names)
		vec_each (file, mentions_of(mentions, *name))
			if (is_searched(*file) && !template_exists(&index->head, *name))
				find_uses(*file, template_use, *name, &users);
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
		if (!old || !source_is_production(old))
			continue;
		for (const struct route_names *kind = route_names;
		     kind < route_names + COUNT_OF(route_names); kind++)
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
