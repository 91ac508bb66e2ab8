#include "agents/code/index.h"

#include "agents/code/trim.h"

#define MAX_FORM_BYTES (96 * MIB)
/* Of both sides of dense code. */
#define FORM_BYTES_PER_BYTE 80

static int view_open(struct view *view, struct index *index, enum tree tree, struct error *err)
{
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (changeset_list(index->job->set, tree, &files, &count, err) < 0)
		return error_wrap(err, "listing the repository");
	*view = (struct view){.index = index,
			      .tree = tree,
			      .count = count,
			      .definers =
				      arena_alloc(&index->arena, FAMILY_COUNT * sizeof(struct map)),
			      .sources = xcalloc(count + 1, sizeof(struct source))};
	for (size_t i = 0; i < count; i++)
		view->sources[i] =
			(struct source){.view = view, .file = &files[i], .path = files[i].path};
	return 0;
}

int index_open(struct index **out, struct job *job, struct error *err)
{
	auto_index struct index *index = xcalloc(1, sizeof(*index));
	index->job = job;
	index->scratch = arena_alloc(&index->arena, sizeof(*index->scratch));
	if (view_open(&index->base, index, TREE_BASE, err) < 0 ||
	    view_open(&index->head, index, TREE_HEAD, err) < 0)
		return -1;
	*out = STEAL(index);
	return 0;
}

int index_check(const struct index *index, struct error *err)
{
	if (index->failure.kind == ERR_NONE)
		return 0;
	return error_set(err, index->failure.kind, "%s", index->failure.message);
}

static void view_release(struct view *view)
{
	for (size_t i = 0; i < view->count; i++) {
		syntax_free(view->sources[i].syntax);
		free(view->sources[i].text);
		if (view->sources[i].tokens)
			tokens_release(view->sources[i].tokens);
	}
	free(view->sources);
	map_release(&view->by_name);
	map_release(&view->folders_by_name);
	map_release(&view->memo);
	for (enum family family = 0; view->definers && family < FAMILY_COUNT; family++)
		map_release(&view->definers[family]);
}

void index_free(struct index *index)
{
	if (!index)
		return;
	vec_each (document, &index->documents)
		json_decref(*document);
	vec_release(&index->documents);
	syntax_free(index->edited_syntax);
	view_release(&index->base);
	view_release(&index->head);
	tokens_release(index->scratch);
	error_clear(&index->failure);
	arena_release(&index->forms);
	arena_release(&index->arena);
	free(index);
}

static void view_drop_forms(struct view *view)
{
	for (struct source *source = view->sources; source < view->sources + view->count;
	     source++) {
		struct source *twin = source->form ? source_counterpart(source) : NULL;
		if (source->form && !source->tokens && !source->syntax && !source->outline &&
		    !(twin && twin->outline))
			free(STEAL(source->text));
		source->form = NULL;
		source->scopes = NULL;
		source->code = NULL;
	}
}

void index_trim_for(struct index *index, const struct source *next)
{
	size_t wanted = next && next->form ? (size_t)next->file->size * FORM_BYTES_PER_BYTE : 0;
	if (index->forms.total < MAX_FORM_BYTES + wanted)
		return;
	view_drop_forms(&index->base);
	view_drop_forms(&index->head);
	arena_release(&index->forms);
}

void index_trim(struct index *index)
{
	index_trim_for(index, NULL);
}
