#include "agents/security/dataflow/chains.h"

#include "agents/flow/flow.h"
#include "agents/job/words.h"
#include "agents/security/dataflow/callers.h"
#include "base/text.h"

#define MAX_FILES_PARSED 5000
#define MIN_DISTINCT_BYTES 8

static bool is_distinct(const char *name)
{
	return strlen(name) >= MIN_DISTINCT_BYTES &&
	       strpbrk(name + 2, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static void add_name(struct chains *chains, const char *path, const char *name)
{
	auto_free char *key = xformat("%s\n%s", path, name), *folder = path_parent(path);
	if (map_get(&chains->reached, key))
		return;
	map_put(&chains->reached, key, chains);
	map_put(&chains->reached, name, chains);
	map_put(is_distinct(name) ? &chains->distinct : &chains->common, name, chains);
	add_module_word(&chains->owners, path);
	map_put(&chains->owners, path_name(folder), chains);
	map_put(&chains->folders, folder, chains);
}

void chains_add(struct chains *chains, const char *path, const char *symbol)
{
	const struct path *name = *symbol ? path_parse(symbol) : NULL;
	if (name && name->parent) {
		map_put(&chains->owners, name->parent->name, chains);
		name = name->name == constructor_name(chains->project->rules->does) ? name->parent
										    : name;
	}
	if (name)
		add_name(chains, path, name->name);
	/* What a script exports as a whole goes by any name, so its importers are found by its own.
	 */
	auto_map struct map module = {0};
	if (chains->project->rules->does->has_default_exports)
		add_module_word(&module, path);
	map_each (word, &module)
		add_name(chains, path, word->key);
}

bool chains_go_on(const struct chains *chains)
{
	return !chains->cut && chains->distinct.entries.len + chains->common.entries.len;
}

struct search {
	struct chains *chains;
	strings files;
};

static bool wants_file(void *context, const struct tree_file *file)
{
	const struct search *search = context;
	return project_covers(search->chains->project, file);
}

static int visit_file(void *context, const struct tree_file *file, const char *text,
		      struct error *err)
{
	struct search *search = context;
	const struct chains *chains = search->chains;
	auto_free char *folder = path_parent(file->path);
	if ((chains->distinct.entries.len && text_has_word_of(text, &chains->distinct)) ||
	    (chains->common.entries.len && text_has_word_of(text, &chains->common) &&
	     (map_get(&chains->folders, folder) || text_has_word_of(text, &chains->owners))))
		strings_add(&search->files, file->path);
	return 0;
}

/* One file's part in the chains. */
struct walk {
	struct chains *chains;
	const char *path;
	struct map aliases; /* its own names for what is reached */
	bool calls;
};

static bool names_reached(const struct walk *walk, const struct form *form)
{
	if (form->kind == FORM_IMPORT) {
		const char *member = form->kids[0]->name;
		auto_map struct map module = {0};
		add_module_word(&module, form->name);
		return member && member != NAME("default")
			       ? map_get(&walk->chains->reached, member)
			       : map_get(&walk->chains->reached, module.entries.items[0].key);
	}
	if (form->kind == FORM_FIELD && form->name == NAME("new"))
		return names_reached(walk, form->kids[0]);
	return (form->kind == FORM_NAME || form->kind == FORM_FIELD) &&
	       (map_get(&walk->chains->reached, form->name) || map_get(&walk->aliases, form->name));
}

static bool passes_data(const struct form *call)
{
	for (uint32_t i = 1; i < call->count; i++)
		if (call->kids[i]->kind > FORM_NULL)
			return true;
	return false;
}

/* `symbol` names the innermost function around the form that others can call with data. */
static void walk_form(struct walk *walk, const struct form *form, const char *class,
		      const char *symbol, const char *assigned)
{
	bool assigns = (form->kind == FORM_ASSIGN || form->kind == FORM_PAIR) &&
		       (form->kids[0]->kind == FORM_NAME || form->kids[0]->kind == FORM_FIELD ||
			form->kids[0]->kind == FORM_TEXT);
	if (assigns && !symbol && names_reached(walk, form->kids[1])) {
		map_put(&walk->aliases, form->kids[0]->name, walk);
		if (form->flags & FORM_PUBLIC)
			chains_add(walk->chains, walk->path, form->kids[0]->name);
	}
	if (form->kind == FORM_CALL && passes_data(form) && names_reached(walk, form->kids[0])) {
		walk->calls = true;
		auto_free char *qualified =
			symbol ? xformat("%s%s%s", class, *class ? "." : "", symbol) : NULL;
		if (qualified)
			chains_add(walk->chains, walk->path, qualified);
	}
	if (form->kind == FORM_CLASS && form->name)
		class = form->name;
	if (form->kind == FORM_FUNCTION && !symbol && form->kids[0]->count)
		symbol = form->name ? form->name : assigned;
	for (uint32_t i = 0; i < form->count; i++)
		walk_form(walk, form->kids[i], class, symbol, assigns ? form->kids[0]->name : NULL);
}

static void forget_search(struct chains *chains)
{
	map_release(&chains->distinct);
	map_release(&chains->common);
	map_release(&chains->owners);
	map_release(&chains->folders);
}

int chains_extend(struct chains *chains, strings *found, struct error *err)
{
	struct project *project = chains->project;
	struct search search = {.chains = chains};
	int status = changeset_scan(project->job->set, TREE_HEAD,
				    &(struct tree_scan){wants_file, visit_file, &search}, err);
	forget_search(chains);
	vec_each (path, &search.files) {
		chains->cut = ++chains->files_parsed > MAX_FILES_PARSED;
		index_trim(project->view->index);
		struct source *file = chains->cut ? NULL : project_source(project, *path);
		const struct form *root = file ? source_form(file) : NULL;
		if (!root)
			continue;
		struct walk walk = {.chains = chains, .path = *path};
		walk_form(&walk, root, "", NULL, NULL);
		map_release(&walk.aliases);
		if (walk.calls && !map_get(&chains->listed, *path) &&
		    text_has_word_of(file->code, &project->rules->request_words)) {
			map_put(&chains->listed, *path, chains);
			strings_add(found, *path);
		}
	}
	strings_release(&search.files);
	return status < 0 ? error_wrap(err, "looking for callers") : 0;
}

void chains_release(struct chains *chains)
{
	forget_search(chains);
	map_release(&chains->reached);
	map_release(&chains->listed);
}
