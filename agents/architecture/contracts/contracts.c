#include "agents/architecture/contracts/contracts.h"

#include "agents/architecture/checks.h"
#include "agents/architecture/stale_callers.h"

static const struct {
	const char *extensions;
	void (*read)(struct source *file, struct map *elements);
} formats[] = {{"proto", protobuf_read}, {"graphql graphqls gql", graphql_read}};

struct element *element_add(struct map *elements, const char *key, struct element element)
{
	struct element *kept = arena_alloc(&element.file->view->index->arena, sizeof(*kept));
	*kept = element;
	map_put(elements, key, kept);
	return kept;
}

void contract_report(struct causes *causes, struct source *file, uint32_t line, const char *title,
		     const char *what)
{
	struct finding finding =
		remark("architecture/breaking-change", SEVERITY_MEDIUM, file, line, 0, title);
	finding.message = xformat("`%s` %s, which breaks existing clients.", title, what);
	finding.fix =
		xstrdup("Keep the old form and deprecate it, or publish a new major version.");
	causes_add(causes, file->path, &finding, title);
}

static void compare_element(const struct element *old, const struct element *now,
			    struct causes *causes)
{
	const char *what = NULL;
	if (now->reserved || old->reserved)
		what = now->reserved ? NULL : "takes a number that was reserved";
	else if (!text_equal(old->type, now->type))
		what = arena_format(&now->file->view->index->arena, "changes from `%s` to `%s`",
				    old->type, now->type);
	else if (old->required != now->required && now->required == now->is_input)
		what = now->is_input ? "is now required" : "may now be null";
	if (what)
		contract_report(causes, now->file, now->line, now->title, what);
}

/* A part is compared only while what holds it stays, so that one loss is told once. */
static void compare(const struct map *before, const struct map *after, struct causes *causes)
{
	map_each (entry, before) {
		const struct element *old = entry->value, *now = map_get(after, entry->key);
		struct source *file = source_counterpart(old->file);
		if (now)
			compare_element(old, now, causes);
		else if (file && old->parent && map_get(after, old->parent) && !old->deprecated &&
			 !old->reserved)
			contract_report(causes, file, line_after_change(old->file, old->line),
					old->title, "is removed");
	}
	map_each (entry, after) {
		const struct element *now = entry->value;
		if (now->is_input && now->required && !map_get(before, entry->key) &&
		    map_get(before, now->parent))
			contract_report(causes, now->file, now->line, now->title,
					"is new and required");
	}
}

static bool is_contract(struct source *file, const char *extensions)
{
	return file && words_contain(extensions, path_extension(file->path)) &&
	       !(source_path_traits(file) & (TRAIT_TEST | TRAIT_FIXTURE | TRAIT_VENDORED |
					     TRAIT_BUILD_OUTPUT | TRAIT_LOCKFILE | TRAIT_IGNORED));
}

void check_contracts(struct index *index)
{
	struct causes causes = {0};
	for (size_t format = 0; index->base.count && format < COUNT_OF(formats); format++) {
		auto_map struct map before = {0}, after = {0};
		for (size_t i = 0; i < index->job->change_count; i++) {
			const struct change *change = &index->job->changes[i];
			struct source *old = change->old_file
						     ? view_find(&index->base, change->old_path)
						     : NULL,
				      *now = view_find(&index->head, change->path);
			if (is_contract(old, formats[format].extensions))
				formats[format].read(old, &before);
			if (is_contract(now, formats[format].extensions))
				formats[format].read(now, &after);
		}
		compare(&before, &after, &causes);
	}
	for (size_t i = 0; i < index->job->change_count; i++) {
		struct source *now = view_find(&index->head, index->job->changes[i].path);
		if (is_contract(now, "json yaml yml") && source_counterpart(now))
			openapi_compare(source_counterpart(now), now, &causes);
	}
	causes_send(index, &causes);
}
