#include "sandbox/toolchain/toolchain.h"

#include <endian.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/seal.h"
#include "base/text.h"

#define EROFS_HEADER_AT 1024
#define EROFS_MAGIC 0xe0f5e1e2

extern const struct embedded_file toolchain_scripts[];

int toolchain_path(char **out, const char *cache_dir, const char *name, struct error *err)
{
	if (!text_is_name(name))
		return error_set(err, ERR_INPUT,
				 "an image's name is letters, digits, '.', '_' and '-'");
	*out = xformat("%s/images/%s.img", cache_dir, name);
	return 0;
}

/* build.sh leaves whole MiBs. An image that was never sealed can show only its start and length. */
static bool is_whole(int fd)
{
	struct stat status;
	struct {
		uint32_t magic, checksum, features;
		uint8_t block_bits, other[23];
		uint32_t blocks;
	} header;
	if (fstat(fd, &status) < 0 || (size_t)status.st_size % MIB != 0)
		return seal_holds(fd);
	return pread(fd, &header, sizeof(header), EROFS_HEADER_AT) == sizeof(header) &&
	       le32toh(header.magic) == EROFS_MAGIC && header.block_bits < 32 &&
	       le32toh(header.blocks) <= status.st_size >> header.block_bits;
}

/* Those that build.sh knows, and the files that each can run. */
static const char *const kinds[] = {"python", "node", "go", "c"};
static const char *const runs[COUNT_OF(kinds)][3] = {
	{"*.py"}, {"*.[jt]s", "*.[jt]sx", "*.[cm]js"}, {"*.go"}, {"*.[ch]", "*.[ch]pp", "*.cc"}};

const char *toolchain_kind_for(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		for (size_t j = 0; j < COUNT_OF(runs[i]) && runs[i][j]; j++)
			if (glob_matches(runs[i][j], path_name(path)))
				return kinds[i];
	return NULL;
}

int toolchain_open(const char *cache_dir, const char *name, struct error *err)
{
	auto_free char *path = NULL;
	if (toolchain_path(&path, cache_dir, name, err) < 0)
		return -1;
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && !is_whole(fd))
		return error_set(
			err, ERR_INPUT,
			"the image %s is damaged; the operator makes it again with `bulkhead "
			"image build` or `import`, and the same --config",
			name);
	if (fd >= 0 || errno != ENOENT)
		return fd >= 0 ? STEAL_FD(fd) : error_errno(err, "%s", path);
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
	const char *start[] = {"sh", "-c", toolchain_script("build.sh"), "build.sh"};
	auto_vec VEC(const char *) all = {0};
	for (size_t i = 0; i < COUNT_OF(start); i++)
		vec_push(&all, start[i]);
	while (*vec_push(&all, *arguments))
		arguments++;
	execv("/bin/sh", (char *const *)all.items);
}

int toolchain_seal(const char *path, struct error *err)
{
	auto_close int image = chmod(path, 0644) < 0 ? -1 : open(path, O_RDWR | O_CLOEXEC);
	return image < 0 ? error_errno(err, "%s", path) : seal_append(image, err);
}

int toolchain_make(const char *const *arguments, struct error *err)
{
	int status = 0;
	pid_t script = fork();
	if (script == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		toolchain_execute(arguments);
		_exit(EXIT_FAILURE);
	}
	if (script < 0 || waitpid(script, &status, 0) < 0)
		return error_errno(err, "/bin/sh");
	return status ? error_set(err, ERR_INPUT, "no image was made")
		      : toolchain_seal(arguments[0], err);
}

const char *toolchain_script(const char *name)
{
	auto_free char *path = xformat("sandbox/toolchain/%s", name);
	return embedded_find(toolchain_scripts, path)->data;
}
