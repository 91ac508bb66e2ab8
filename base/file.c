#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/text.h"

#define WALK_DESCRIPTORS 16

DEFINE_CLEANUP(DIR *, closedir)

int fd_write_all(int fd, const void *data, size_t len, struct error *err)
{
	for (const char *next = data; len;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, len));
		if (written < 0)
			return error_errno(err, "writing");
		next += written;
		len -= (size_t)written;
	}
	return 0;
}

int fd_read_exactly(int fd, void *data, size_t len, struct error *err)
{
	for (char *next = data; len;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, next, len));
		if (got < 0)
			return error_errno(err, "reading");
		if (got == 0)
			return error_set(err, ERR_INPUT, "the data ends early");
		next += got;
		len -= (size_t)got;
	}
	return 0;
}

int file_read(struct buf *content, const char *path, struct error *err)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_errno(err, "%s", path);
	return buf_read_all(content, fd, err) < 0 ? error_wrap(err, "%s", path) : 0;
}

int file_sync_parent(const char *path, struct error *err)
{
	auto_free char *parent = path_parent(path);
	const char *folder = *parent ? parent : *path == '/' ? "/" : ".";
	auto_close int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 || fsync(fd) < 0 ? error_errno(err, "syncing %s", folder) : 0;
}

int file_replace(const char *path, const void *data, size_t len, mode_t mode, struct error *err)
{
	auto_free char *draft = xformat("%s.new-XXXXXX", path);
	auto_close int fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return error_errno(err, "creating %s", path);
	if (fd_write_all(fd, data, len, err) < 0)
		error_prefix(err, "%s", path);
	else if (fchmod(fd, mode) < 0 || fsync(fd) < 0 || rename(draft, path) < 0)
		error_record_errno(err, "replacing %s", path);
	else
		return file_sync_parent(path, err);
	unlink(draft);
	return -1;
}

int dir_create(const char *path, mode_t mode, struct error *err)
{
	size_t len = strlen(path);
	for (size_t end = 1; end <= len; end++) {
		if (end < len && path[end] != '/')
			continue;
		auto_free char *folder = xmemdup(path, end);
		if (mkdir(folder, mode) < 0 && errno != EEXIST)
			return error_errno(err, "creating the folder %s", folder);
	}
	return 0;
}

int dir_list(strings *names, const char *path, struct error *err)
{
	CLEANUP(closedir) DIR *dir = opendir(path);
	if (!dir)
		return error_errno(err, "%s", path);
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			strings_add(names, entry->d_name);
	strings_sort(names);
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

int path_remove(const char *path, struct error *err)
{
	if (nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) < 0 &&
	    errno != ENOENT)
		return error_errno(err, "removing %s", path);
	return 0;
}

struct disk_space disk_space_at(const char *path)
{
	struct statvfs volume;
	if (statvfs(path, &volume) < 0)
		return (struct disk_space){0};
	return (struct disk_space){(int64_t)(volume.f_bavail * volume.f_frsize),
				   (int64_t)(volume.f_blocks * volume.f_frsize)};
}
