/* What a published library takes from its users, or newly demands, within one major version. */
#include "agents/architecture/breakages.h"
#include "agents/architecture/stale_callers.h"
#include "agents/code/exports.h"
#include "agents/code/remark.h"
#include "agents/code/traits.h"
#include "agents/ecosystem/layout.h"
#include "agents/job/pattern.h"

/* The text of its manifest's own version, or "". */
static const char *version_of(const struct package *package)
{
	const char *text = source_text(package->manifest);
	auto_vec match_list found = {0};
	pattern_match_all(
		&found, &package->index->arena,
		"(?:^|[{,.])[ \\t]{0,4}[<\"]?version\"?\\s*[=:>]\\s*[\"']?v?(\\d[\\w.+-]*)", text,
		strlen(text));
	return found.len ? found.items[0].groups[1] : "";
}

static bool may_break(const struct package *before, const struct package *after)
{
	const char *old = version_of(before), *now = version_of(after);
	/* Before 1.0, and on the way to a new major version, nothing is promised. */
	return !text_equal(before->name, after->name) || *now == '0' ||
	       strtol(old, NULL, 10) != strtol(now, NULL, 10) ||
	       pattern_is_in("\\A\\d+\\.0(?:\\.0)?[.-]?[A-Za-z]", now);
}

/* Where any name can be reached, the interface is what the package's front door names. */
static bool is_at_front_door(struct source *file, const struct package *package, const char *name)
{
	struct index *index = file->view->index;
	if (source_does(file)->has_default_exports && source_is_published(file))
		return exports_find(source_exports(file), name);
	for (const char *folder = source_folder(file);
	     folder && strlen(folder) >= strlen(package->folder); folder = path_up(index, folder)) {
		auto_vec sources files = {0};
		view_list_folder(file->view, folder, source_language(file)->family, &files);
		vec_each (door, &files)
			if (source_is_index(*door) && source_is_published(*door) &&
			    find_word(source_text(*door), source_size(*door), name))
				return true;
	}
	return false;
}

/* As after `pub mod name;` in the crate's root. */
static bool is_in_public_module(struct source *file)
{
	auto_vec sources neighbours = {0};
	view_list_folder(file->view, source_folder(file), source_language(file)->family,
			 &neighbours);
	auto_free char *declaration = xformat("pub mod %s;", source_stem(file));
	vec_each (root, &neighbours)
		if (text_equal(source_stem(*root), "lib") &&
		    strstr(source_text(*root), declaration))
			return true;
	return false;
}

static bool is_marked(struct source *file, const char *start, const char *end)
{
	const size_t lead = 400;
	start -= MIN_OF(lead, (size_t)(start - source_text(file)));
	return pattern_count("(?i)deprecat|@internal|experimental|:nodoc:|doc\\(hidden", start,
			     (size_t)(end - start));
}

static bool was_deprecated(const struct breakage *breakage)
{
	if (breakage->before)
		return is_marked(breakage->old, breakage->before->start, breakage->before->end);
	vec_each (import, source_imports(breakage->old)) {
		struct source *home = text_equal(import->local, breakage->referent.name)
					      ? import_target(breakage->old, import)
					      : NULL;
		const struct definition *passed_on = outline_find(
			source_outline(home), NULL, import->name ? import->name : "", NULL);
		if (passed_on && is_marked(home, passed_on->start, passed_on->end))
			return true;
	}
	return false;
}

static bool is_promised(const struct breakage *breakage)
{
	struct source *old = breakage->old;
	struct index *index = old->view->index;
	enum family family = source_language(old)->family;
	const struct package *package = view_package_of(old->view, family, old->path),
			     *now = view_package_of(&index->head, family, old->path);
	const struct referent *referent = &breakage->referent;
	const char *top = referent->owner ? referent->owner : referent->name;
	const struct definition *outer = outline_find(source_outline(old), NULL, top, NULL);
	bool exports = source_does(old)->has_default_exports;
	if (!package || !now || !package->is_library || !source_is_production(old) ||
	    *referent->name == '_' ||
	    (breakage->before && breakage->before->visibility != VISIBILITY_PUBLIC &&
	     (!exports || referent->owner)) ||
	    (outer && !exports && outer->visibility != VISIBILITY_PUBLIC) ||
	    (referent->owner && !outer))
		return false;
	/* A call in plain JavaScript may leave out anything. */
	if (breakage->after && source_language(old)->arguments_are_optional)
		return false;
	bool needs_door = exports || source_conventions(old)->imports_are_members ||
			  source_conventions(old)->declares_modules;
	bool is_public = needs_door ? is_at_front_door(old, package, top) ||
					      (source_conventions(old)->declares_modules &&
					       is_in_public_module(old))
				    : source_is_published(old);
	return is_public && !may_break(package, now) && !was_deprecated(breakage);
}

/* A name that another file now defines may still be passed on under the old path. */
static bool is_still_offered(const struct breakage *breakage)
{
	struct index *index = breakage->old->view->index;
	for (size_t i = 0; !breakage->after && i < index->job->change_count; i++) {
		struct source *file = view_find(&index->head, index->job->changes[i].path);
		if (source_is(file, source_language(breakage->old)->family) &&
		    outline_find(source_outline(file), breakage->referent.owner,
				 breakage->referent.name, NULL) &&
		    file != breakage->now)
			return true;
	}
	return false;
}

void check_library_interface(struct index *index, const breakages *removed_or_changed)
{
	const size_t max_reported = 100;
	struct causes causes = {0};
	size_t count = 0;
	vec_each (breakage, removed_or_changed) {
		if (count >= max_reported || !is_promised(breakage) || is_still_offered(breakage))
			continue;
		struct source *file = breakage->now ?: nearest_survivor(breakage->old);
		if (!file)
			continue;
		count++;
		const struct referent *referent = &breakage->referent;
		auto_free char *title = xformat("%s%s%s", referent->owner ? referent->owner : "",
						referent->owner ? "." : "", referent->name);
		/* A definition that goes takes its name from the front door too. */
		auto_free char *key = xformat("interface:%s", title);
		if (map_get(&index->head.memo, key))
			continue;
		map_put(&index->head.memo, key, file);
		struct finding finding =
			remark("architecture/breaking-change", SEVERITY_MEDIUM, file,
			       breakage->now ? breakage_line(breakage) : 1, 0, title);
		finding.message =
			xformat("`%s` is part of this library's interface, and %s, with no new "
				"major version.",
				title,
				breakage->after ? "some calls no longer fit its parameters"
						: "it is removed");
		finding.fix =
			xstrdup("Keep the old form and deprecate it, or raise the major version.");
		causes_add(&causes, "", &finding, title);
	}
	causes_send(index, &causes);
}
