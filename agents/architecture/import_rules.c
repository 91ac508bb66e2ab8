#include "agents/architecture/import_rules.h"

#include "agents/architecture/checks.h"

static const struct {
	const char *name;
	import_rule *object;
} rules[] = {
	{"architecture/layer", object_to_layer},
	{"architecture/forbidden-import", object_to_forbidden},
	{"architecture/test-import", object_to_test_import},
	{"architecture/private-import", object_to_private},
	{"architecture/missing-import", object_to_missing},
	{"architecture/undeclared-dependency", object_to_undeclared},
};

/* What is imported, under the name that it has in the head. */
static const char *subject_of(struct source *importer, struct import *import)
{
	struct source *target = import_target(importer, import);
	if (!target)
		return import->module;
	struct source *now =
		importer->view->tree == TREE_BASE ? source_counterpart(target) : target;
	target = now ? now : target;
	return source_conventions(target)->sharing == SHARED_IN_FOLDER ? source_folder(target)
								       : target->path;
}

static void collect_objections(struct source *old, import_rule *object, struct map *subjects)
{
	vec_each (import, source_imports(old))
		if (object(old, import).message)
			map_put(subjects, subject_of(old, import), old);
}

static void apply(struct causes *causes, struct source *file, const char *rule, import_rule *object)
{
	auto_map struct map known = {0};
	struct source *old = source_counterpart(file);
	vec_each (import, source_imports(file)) {
		struct objection objection = object(file, import);
		if (!objection.message)
			continue;
		if (old)
			collect_objections(STEAL(old), object, &known);
		const char *subject = subject_of(file, import);
		if (map_get(&known, subject))
			continue;
		map_put(&known, subject, file);
		struct finding finding = remark(rule, objection.severity, file, import->line, 0,
						import_spelling(file, import));
		finding.message = xstrdup(objection.message);
		finding.fix = xstrdup(objection.fix);
		struct source *target = import_target(file, import);
		if (target && file_is_text(target->file) && target->file->lines)
			finding_add_evidence(&finding, target->path, 1, "what is imported");
		auto_free char *own = xformat("%s\n%s", file->path, subject);
		causes_add(causes, objection.cause ? objection.cause : own, &finding, NULL);
	}
}

void check_imports(struct index *index, const sources *changed)
{
	struct causes causes = {0};
	vec_each (file, changed)
		for (size_t i = 0; i < COUNT_OF(rules); i++)
			apply(&causes, *file, rules[i].name, rules[i].object);
	causes_send(index, &causes);
}

struct precedent {
	enum family family;
	const char *word;
	const struct destination *destination;
	bool (*is_like)(const struct destination *a, const struct destination *b);
	bool found;
};

static bool may_set_precedent(struct source *source, void *context)
{
	const struct precedent *precedent = context;
	return !precedent->found && source_is(source, precedent->family) &&
	       !source_change(source) && source_is_production(source);
}

static void look_for_precedent(struct source *source, const char *text, void *context)
{
	struct precedent *precedent = context;
	if (precedent->found || !strstr(text, precedent->word))
		return;
	vec_each (import, source_imports_in(source, text))
		precedent->found |= precedent->is_like(import_destination(source, import),
						       precedent->destination);
}

bool is_established(struct source *importer, struct import *import, const char *word,
		    bool (*is_like)(const struct destination *a, const struct destination *b))
{
	struct view *head = &importer->view->index->head;
	if (importer->view != head)
		return false;
	struct precedent precedent = {source_language(importer)->family, word,
				      import_destination(importer, import), is_like, false};
	const struct source *target = precedent.destination->file;
	auto_free char *key =
		xformat("established:%d:%s", precedent.family, target ? target->path : word);
	if (!map_get(&head->memo, key)) {
		view_scan(head, may_set_precedent, look_for_precedent, &precedent);
		map_put(&head->memo, key, precedent.found ? "yes" : "no");
	}
	return text_equal(map_get(&head->memo, key), "yes");
}
