#include "server/cli/pull_url.h"

#include "base/text.h"
#include "server/forge/intent.h"
#include "server/forge/url.h"

static int normalise(const char *pasted, char **out, struct error *err)
{
	auto_free char *url = xmemdup(pasted, strcspn(pasted, "?#"));
	return url_normalise(url, out, err);
}

/* Cuts `url` down to the repository's. The last marker counts, since a repository may be called
 * "pull". Gives the kind of forge that writes such URLs, or NULL. */
static const char *cut_pull_number(char *url, int64_t *number)
{
	static const char *const markers[][2] = {
		{"/-/merge_requests/", "gitlab"}, {"/pull/", "github"}, {"/pulls/", "gitea"}};
	for (char *at = url + strlen(url); at-- > url;) {
		for (size_t i = 0; i < COUNT_OF(markers); i++) {
			if (!text_starts_with(at, markers[i][0]))
				continue;
			const char *rest = at + strlen(markers[i][0]);
			auto_free char *digits = xmemdup(rest, strcspn(rest, "/."));
			if (text_to_int(digits, number) && *number > 0) {
				*at = '\0';
				return markers[i][1];
			}
		}
	}
	return NULL;
}

static bool is_below(const char *url, const char *root)
{
	return text_starts_with(url, root) && url[strlen(root)] == '/';
}

/* GitLab's names have any depth, so a folder that it is served from cannot be told from a group. */
static char *guess_root(const char *repo_url, const char *kind)
{
	const char *host = strstr(repo_url, "://") + strlen("://");
	char *origin = xmemdup(repo_url, (size_t)(host - repo_url) + strcspn(host, "/"));
	auto_free char *owner = path_parent(repo_url);
	if (text_equal(kind, "gitlab") || !is_below(owner, origin))
		return origin;
	free(origin);
	return path_parent(owner);
}

static int open_forges(struct remote *remote, const struct reviewer *reviewer, struct error *err)
{
	remote->target.cancel = reviewer->interrupt;
	return forge_set_open(&remote->forges, reviewer->settings->forges,
			      forge_secrets_from_vault(reviewer->vault), err);
}

static int find_repo(struct remote *remote, const char *name, struct error *err)
{
	if (forge_find_repo(remote->target.forge, name, &remote->found, err) == 0) {
		remote->target.repo = remote->found.repos.items[0];
		return 0;
	}
	if (remote->public && (err->kind == ERR_NOT_FOUND || err->kind == ERR_DENIED))
		return error_wrap(err,
				  "%s is not public, or does not exist; for a private repository, "
				  "give --config with its forge",
				  name);
	return -1;
}

/* `kind` may be NULL. */
static int locate(struct remote *remote, const char *repo_url, const char *kind, struct error *err)
{
	struct forge **chosen = &remote->target.forge;
	vec_each (forge, &remote->forges->forges)
		if (is_below(repo_url, forge_url(*forge)) &&
		    (!*chosen || is_below(forge_url(*forge), forge_url(*chosen))))
			*chosen = *forge;
	remote->public = !*chosen;
	if (remote->public && !kind)
		return error_set(err, ERR_INPUT,
				 "no forge in the settings has this address; give --config");
	if (remote->public) {
		auto_free char *root = guess_root(repo_url, kind);
		auto_json json_t *settings =
			json_pack("{ss so}", "kind", kind, "url", json_clean_string(root));
		if (forge_set_add_public(remote->forges, settings, chosen, err) < 0)
			return -1;
	}
	const char *name = repo_url + strlen(forge_url(*chosen));
	return find_repo(remote, name + (*name == '/'), err);
}

int remote_open_pull(struct remote *out, const struct reviewer *reviewer, const char *url,
		     struct error *err)
{
	auto_free char *repo_url = NULL;
	if (normalise(url, &repo_url, err) < 0)
		return -1;
	const char *kind = cut_pull_number(repo_url, &out->target.number);
	if (!kind)
		return error_set(
			err, ERR_INPUT,
			"a pull request's URL ends in /pull/N, /pulls/N or /-/merge_requests/N");
	return open_forges(out, reviewer, err) < 0 ? -1 : locate(out, repo_url, kind, err);
}

static const char *kind_of_public_host(const char *url)
{
	static const char *const hosts[][2] = {{"https://github.com", "github"},
					       {"https://gitlab.com", "gitlab"},
					       {"https://codeberg.org", "gitea"}};
	for (size_t i = 0; i < COUNT_OF(hosts); i++)
		if (is_below(url, hosts[i][0]))
			return hosts[i][1];
	return NULL;
}

int remote_open_repo(struct remote *out, const struct reviewer *reviewer, const char *where,
		     struct error *err)
{
	if (open_forges(out, reviewer, err) < 0)
		return -1;
	if (!strstr(where, "://")) {
		if (out->forges->forges.len != 1)
			return error_set(
				err, ERR_INPUT,
				"give the repository's URL, or --config with just one forge");
		out->target.forge = out->forges->forges.items[0];
		return find_repo(out, where, err);
	}
	auto_free char *url = NULL;
	if (normalise(where, &url, err) < 0)
		return -1;
	if (text_ends_with(url, ".git"))
		url[strlen(url) - strlen(".git")] = '\0';
	return locate(out, url, kind_of_public_host(url), err);
}

void remote_release(struct remote *remote)
{
	forge_repos_release(&remote->found);
	forge_set_free(remote->forges);
}

int remote_review(struct report **out, const struct remote *remote, struct reviewer *reviewer,
		  const struct forge_pull *pull, struct error *err)
{
	struct forge_target target = remote->target;
	target.number = pull->number;
	auto_forge_git_access struct forge_git_access access = {0};
	if (forge_git_access(&target, &access, err) < 0)
		return -1;
	struct git_origin origin = {
		.url = access.url,
		.user = access.user,
		.token = access.token,
		.target_branch = pull->target_branch,
		.layer_below = pull->state == FORGE_PULL_OPEN ? pull->layer_below : NULL,
		.head_ref = access.pull_ref,
		.head_id = pull->head,
		.target_id = pull->state == FORGE_PULL_OPEN ? NULL : pull->base,
		.proxy = access.proxy,
		.ca_file = access.ca_file,
	};
	if (pull->state == FORGE_PULL_MERGED && !pull->base)
		return error_set(err, ERR_NOT_FOUND,
				 "the forge no longer knows what this was merged into");
	auto_free char *repository_url =
		xformat("%s/%s", forge_url(target.forge), target.repo.name);
	auto_json json_t *intent =
		reviewer->settings->model.json ? forge_read_intent(&target, pull, false) : NULL;
	struct review_subject subject = {
		.forge = forge_name(target.forge),
		.repository = target.repo.name,
		.repository_url = repository_url,
		.intent = intent,
	};
	return reviewer_run(out, reviewer, (struct git_request){.remote = &origin}, subject, err);
}
