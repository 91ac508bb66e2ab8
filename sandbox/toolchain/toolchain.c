#include "sandbox/toolchain/toolchain.h"

#include <fcntl.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"

extern const struct embedded_file toolchain_scripts[];

int toolchain_path(char **out, const char *cache_dir, const char *name, struct error *err)
{
	if (!text_is_name(name))
		return error_set(err, ERR_INPUT,
				 "an image's name is letters, digits, '.', '_' and '-'");
	*out = xformat("%s/images/%s.img", cache_dir, name);
	return 0;
}

int toolchain_open(const char *cache_dir, const char *name, struct error *err)
{
	static const char *const kinds[] = {"python", "node", "go", "c"};
	auto_free char *path = NULL;
	if (toolchain_path(&path, cache_dir, name, err) < 0)
		return -1;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0 || errno != ENOENT)
		return fd >= 0 ? fd : error_errno(err, "%s", path);
	const char *how =
		text_index(name, kinds, COUNT_OF(kinds)) < 0 ? "python|node|go|c|base --name " : "";
	return error_set(
		err, ERR_NOT_FOUND,
		"there is no image %s; the operator makes it with `bulkhead image build %s%s`, "
		"and the same --config",
		name, how, name);
}

bool toolchain_any(const char *cache_dir)
{
	auto_error struct error absent = {0};
	auto_strings strings names = {0};
	auto_free char *folder = xformat("%s/images", cache_dir);
	return dir_list(&names, folder, &absent) == 0 && names.len > 0;
}

void toolchain_execute(const char *const *arguments)
{
	const char *start[] = {"sh", "-c",
			       embedded_find(toolchain_scripts, "sandbox/toolchain/build.sh")->data,
			       "build.sh"};
	auto_vec VEC(const char *) all = {0};
	for (size_t i = 0; i < COUNT_OF(start); i++)
		vec_push(&all, start[i]);
	while (*vec_push(&all, *arguments))
		arguments++;
	execv("/bin/sh", (char *const *)all.items);
}

const char *toolchain_unpacker(void)
{
	return embedded_find(toolchain_scripts, "sandbox/toolchain/unpack.py")->data;
}
