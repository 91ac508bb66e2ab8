#include "agents/security/dataflow/chains.h"

#include "agents/code/class_notes.h"
#include "agents/code/occurrences.h"
#include "agents/flow/flow.h"
#include "agents/flow/glance.h"
#include "base/text.h"

#define MAX_FILES_PARSED 5000

static void add_target(struct chains *chains, struct source *file, const char *class,
		       const char *name, positions dangerous)
{
	auto_free char *key = xformat("%s\n%s", file->path, name);
	struct map_entry *known = map_insert(&chains->reached, key, strlen(key));
	positions *all = known->value =
		known->value ? known->value : arena_alloc(&chains->arena, sizeof(*all));
	if (!(dangerous & ~*all))
		return;
	*all |= dangerous;
	if (name_is_distinct(name))
		map_put(&chains->reached, name, chains);
	callees_add(&chains->targets, file, class, name, dangerous);
}

/* Such a value goes by any name. */
static bool exports_a_whole(struct source *file)
{
	void **known = file_memo(file, "exports a whole", "");
	const char *code = *known ? "" : source_text(file);
	if (!*known)
		*known = strstr(code, "export default") || strstr(code, "as default") ||
					 strstr(code, "export =") || text_has_word(code, "exports")
				 ? (void *)file
				 : (void *)file->view;
	return *known == file;
}

static void add_function(struct chains *chains, struct source *file, const char *class,
			 const char *name, positions dangerous)
{
	const struct semantics *does = chains->project->rules->does;
	if (name)
		add_target(chains, file, class,
			   *class && name == constructor_name(does) ? class : name, dangerous);
	if (does->has_default_exports && !*class && exports_a_whole(file))
		add_target(chains, file, class, NAME("default"), dangerous);
}

void chains_start(struct chains *chains, struct source *file, const char *symbol,
		  callee_marks dangerous)
{
	const struct path *name = *symbol ? path_parse(symbol) : NULL;
	if (source_form(file))
		add_function(chains, file, name && name->parent ? name->parent->name : "",
			     name ? name->name : NULL, dangerous);
}

bool chains_go_on(const struct chains *chains)
{
	return !chains->cut && chains->targets.names.entries.len;
}

/* One file's calls of one name. */
struct calls {
	const struct calls *next; /* of that name, in a file that was read earlier */
	struct reading *in;
	const char *callee;
	const struct call_site *sites;
};

/* A file whose calls are known. */
struct reading {
	struct chains *chains;
	struct source *file;
	bool reads_request;
	VEC(const struct calls *) all; /* by the address of the name */
};

static void note_calls(const char *callee, const struct call_site *sites, void *context)
{
	struct reading *in = context;
	struct map_entry *entry = map_insert(&in->chains->calls, callee, strlen(callee));
	struct calls *calls = arena_alloc(&in->chains->arena, sizeof(*calls));
	*calls = (struct calls){entry->value, in, callee, sites};
	entry->value = calls;
	vec_push(&in->all, calls);
}

static int by_callee(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)(*(const struct calls *const *)left)->callee,
		  b = (uintptr_t)(*(const struct calls *const *)right)->callee;
	return (a > b) - (a < b);
}

/* NULL if the file has none. */
static const struct calls *calls_of(const struct reading *in, const char *name)
{
	size_t at = vec_count_leading(item, &in->all, (uintptr_t)(*item)->callee < (uintptr_t)name);
	return at < in->all.len && in->all.items[at]->callee == name ? in->all.items[at] : NULL;
}

static bool is_unread(struct source *file, void *chains)
{
	return !map_get(&((struct chains *)chains)->read, file->path);
}

static void read_file(struct chains *chains, struct source *file)
{
	struct project *project = chains->project;
	chains->cut |= chains->read.entries.len == MAX_FILES_PARSED;
	index_trim(project->view->index);
	if (chains->cut)
		return;
	struct reading *in = arena_alloc(&chains->arena, sizeof(*in));
	map_put(&chains->read, file->path, in);
	*in = (struct reading){.chains = chains,
			       .file = file,
			       .reads_request = source_form(file) &&
						glance_finds_request(project->rules, file->code)};
	call_sites_find(file, project->rules, in->reads_request, &chains->arena, note_calls, in);
	source_note_classes(file);
	vec_sort(&in->all, by_callee);
	index_adopt(project->view->index, &in->all);
}

static void note_file(struct source *file, const char *text, callee_marks marks, void *files)
{
	callers_keep_words(file, text);
	vec_push((sources *)files, file);
}

/* Gives an alias more dangerous positions. False if it had them all. */
static bool widen_alias(struct chains *chains, struct map *aliases, const struct reading *in,
			const char *name, positions dangerous)
{
	const void *key[] = {in, name};
	struct map_entry *entry = map_insert(aliases, (const void *)key, sizeof(key));
	positions *known = entry->value =
		entry->value ?: arena_alloc(&chains->arena, sizeof(*known));
	bool widens = dangerous & ~*known;
	*known |= dangerous;
	return widens;
}

struct visit {
	const struct calls *calls;
	positions dangerous;
};

typedef VEC(struct visit) visits;

static void follow(struct chains *chains, struct visit visit, struct map *aliases, visits *pending,
		   sources *found)
{
	struct reading *in = visit.calls->in;
	for (const struct call_site *site = visit.calls->sites; site; site = site->next) {
		if (site->alias && site->function) {
			add_function(chains, in->file, site->class, site->function,
				     visit.dangerous);
		} else if (site->alias) {
			const struct calls *own = calls_of(in, site->alias);
			if (own && widen_alias(chains, aliases, in, site->alias, visit.dangerous))
				vec_push(pending, (struct visit){own, visit.dangerous});
		}
		if (!(site->at & visit.dangerous))
			continue;
		if (site->from)
			add_function(chains, in->file, site->class, site->function, site->from);
		if (in->reads_request && !map_get(&chains->listed, in->file->path)) {
			map_put(&chains->listed, in->file->path, chains);
			vec_push(found, in->file);
		}
	}
}

void chains_extend(struct chains *chains, sources *found)
{
	struct project *project = chains->project;
	callees_release(&chains->searched);
	chains->searched = chains->targets;
	chains->targets = (struct callees){0};
	auto_vec sources files = {0};
	callees_find_callers_among(&chains->searched, project->view, project->family, is_unread,
				   chains, note_file, &files);
	sources_sort_unique(&files);
	vec_each (file, &files)
		read_file(chains, *file);

	auto_vec visits pending = {0};
	map_each (name, &chains->searched.names)
		for (const struct calls *calls = map_get(&chains->calls, name->key); calls;
		     calls = calls->next) {
			positions dangerous =
				callees_meant(&chains->searched, name->key, calls->in->file, NULL);
			if (dangerous)
				vec_push(&pending, (struct visit){calls, dangerous});
		}
	auto_map struct map aliases = {0};
	for (size_t i = 0; i < pending.len; i++)
		follow(chains, pending.items[i], &aliases, &pending, found);
}

void chains_release(struct chains *chains)
{
	callees_release(&chains->targets);
	callees_release(&chains->searched);
	arena_release(&chains->arena);
	map_release(&chains->reached);
	map_release(&chains->listed);
	map_release(&chains->read);
	map_release(&chains->calls);
}
