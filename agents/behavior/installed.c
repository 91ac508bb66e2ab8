#include "agents/behavior/installed.h"

#include <inttypes.h>
#include <xxhash.h>

#include "agents/ecosystem/recipe.h"
#include "agents/job/words.h"
#include "base/text.h"

/* For pull requests whose bases have different lock files. */
#define KEPT_VERSIONS "3"

int installed_key(char **out, struct job *job, const json_t *project, enum tree tree,
		  struct error *err)
{
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (changeset_list(job->set, tree, &files, &count, err) < 0)
		return -1;
	auto_free char *manifests = recipes_join("manifests", " ");
	const char *setup = json_text_or(project, "setup", "");
	bool is_detected = json_flag(project, "is_detected");
	auto_buf struct buf all = BUF_INIT(SIZE_MAX / 2);
	buf_printf(&all, "%s %s", json_text(project, "path"), setup);
	for (const struct tree_file *file = files; file < files + count; file++) {
		if (!words_match_path(manifests, file->path) &&
		    (is_detected || !strstr(setup, path_name(file->path))))
			continue;
		buf_add(&all, file->path, strlen(file->path) + 1);
		buf_add(&all, file->id, sizeof(file->id));
	}
	XXH128_hash_t hash = XXH3_128bits(all.data, all.len);
	*out = xformat("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
	return 0;
}

static char *script_for(const json_t *project, const char *key, const char *rest)
{
	const char *path = json_text(project, "path");
	return xformat("all=~/.cache/bulkhead-installed/%016" PRIx64 "; kept=$all/%s\n%s",
		       (uint64_t)XXH3_64bits(path, strlen(path)), key, rest);
}

char *installed_put_aside(const json_t *project, const char *key)
{
	auto_free char *names = recipes_join("keep", " ");
	auto_free char *rest = xformat(
		"rm -rf \"$kept\"; mkdir -p \"$kept/tree\" ~/.local; mv ~/.local \"$kept\"\n"
		"set --; for name in %s; do set -- \"$@\" -o -name $name; done\n"
		"find . -type d \\( -name '' \"$@\" \\) -prune | while read -r one; do\n"
		"  mkdir -p \"$kept/tree/${one%%/*}\"; mv \"$one\" \"$kept/tree/$one\"; echo "
		"\"$one\"\n"
		"done > \"$kept/list\"\n"
		"cd \"$all\"; ls -t | sed 1," KEPT_VERSIONS "d | xargs rm -rf",
		names);
	return script_for(project, key, rest);
}

char *installed_bring_back(const json_t *project, const char *key)
{
	return script_for(project, key,
			  "rm -rf ~/.local; mv \"$kept/.local\" ~\n"
			  "while read -r one; do\n"
			  "  [ -e \"$one\" ] || { mkdir -p \"${one%/*}\"; mv \"$kept/tree/$one\" "
			  "\"$one\"; }\n"
			  "done < \"$kept/list\"");
}
