#include "server/workflow/workspace.h"

#include <pthread.h>

#include "server/review/review.h"

struct workspace {
	int64_t review, generation;
	int users;
	bool filling;
	json_t *fetched;
};

struct workspaces {
	pthread_mutex_t lock;
	pthread_cond_t filled;
	VEC(struct workspace *) open;
};

struct workspaces *workspaces_create(void)
{
	struct workspaces *all = xcalloc(1, sizeof(*all));
	pthread_mutex_init(&all->lock, NULL);
	pthread_cond_init(&all->filled, NULL);
	return all;
}

static void discard(struct workspace *workspace)
{
	review_discard(workspace->fetched);
	json_decref(workspace->fetched);
	free(workspace);
}

void workspaces_free(struct workspaces *all)
{
	vec_each (workspace, &all->open)
		discard(*workspace);
	vec_release(&all->open);
	free(all);
}

static struct workspace *find_or_add(struct workspaces *all, int64_t review, int64_t generation)
{
	vec_each (workspace, &all->open)
		if ((*workspace)->review == review && (*workspace)->generation == generation)
			return *workspace;
	struct workspace *added = xmalloc(sizeof(*added));
	*added = (struct workspace){.review = review, .generation = generation};
	return *vec_push(&all->open, added);
}

/* Someone may have emptied the cache folder. */
static bool files_exist(const json_t *fetched)
{
	auto_git_snapshot struct git_snapshot snapshot = {0};
	auto_error struct error err = {0};
	return fetched && git_snapshot_from_json(&snapshot, fetched, &err) == 0;
}

bool workspace_enter(struct workspace_use *use, struct workspaces *all, int64_t review,
		     int64_t generation)
{
	pthread_mutex_lock(&all->lock);
	struct workspace *workspace = find_or_add(all, review, generation);
	workspace->users++;
	while (workspace->filling)
		pthread_cond_wait(&all->filled, &all->lock);
	workspace->filling = !files_exist(workspace->fetched);
	*use = (struct workspace_use){
		all, workspace, workspace->filling ? NULL : json_deep_copy(workspace->fetched)};
	pthread_mutex_unlock(&all->lock);
	return use->fetched != NULL;
}

void workspace_fill(struct workspace_use *use, json_t *fetched)
{
	pthread_mutex_lock(&use->all->lock);
	json_decref(use->workspace->fetched);
	use->workspace->fetched = json_deep_copy(fetched);
	use->workspace->filling = false;
	use->fetched = fetched;
	pthread_cond_broadcast(&use->all->filled);
	pthread_mutex_unlock(&use->all->lock);
}

void workspace_leave(struct workspace_use *use)
{
	if (!use->workspace)
		return;
	pthread_mutex_lock(&use->all->lock);
	use->workspace->users--;
	if (!use->fetched) {
		use->workspace->filling = false;
		pthread_cond_broadcast(&use->all->filled);
	}
	pthread_mutex_unlock(&use->all->lock);
	json_decref(use->fetched);
}

static int sweep(struct workspaces *all, struct db *db, int64_t review, struct error *err)
{
	for (size_t i = all->open.len; i-- > 0;) {
		struct workspace *workspace = all->open.items[i];
		int64_t needed = workspace->users || (review && review != workspace->review);
		if (!needed &&
		    db_integer(&needed, db,
			       "SELECT 1 FROM steps WHERE review_id = $1 AND generation = $2"
			       " AND state IN ('ready', 'running') AND name <> 'publish' LIMIT 1",
			       ARGS(workspace->review, workspace->generation), err) < 0)
			return -1;
		if (needed)
			continue;
		discard(workspace);
		all->open.items[i] = all->open.items[--all->open.len];
	}
	return 0;
}

int workspaces_sweep(struct workspaces *all, struct db *db, int64_t review, struct error *err)
{
	pthread_mutex_lock(&all->lock);
	int status = sweep(all, db, review, err);
	pthread_mutex_unlock(&all->lock);
	return status;
}
