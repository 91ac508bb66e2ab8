#include "vault/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

#define STORE_VERSION 1
#define STORE_MAX_BYTES (16 * MIB)
#define KEY_FILE_MAX_BYTES KIB

static int create_parent(const char *path, mode_t mode, struct error *err)
{
	auto_free char *parent = path_parent(path);
	return dir_create(parent, mode, err);
}

/* When root changes the vault, the service must still be able to read it: a file keeps its owner,
 * and a new one goes to the owner of the store's folder. */
static int inherit_access(int fd, const char *path, const struct vault *vault)
{
	struct stat model;
	if (stat(path, &model) < 0) {
		auto_free char *folder = path_parent(vault->store_file);
		if (stat(*folder ? folder : ".", &model) < 0)
			return -1;
		model.st_mode = 0600;
	}
	if (fchown(fd, geteuid() == 0 ? model.st_uid : (uid_t)-1, model.st_gid) < 0)
		model.st_mode &= S_IRWXU;
	return fchmod(fd, model.st_mode & (S_IRWXU | S_IRWXG));
}

/* The draft has a fixed name, so that one left by a crash, perhaps with a key, goes with the next.
 */
static int replace_private(const char *name, const struct buf *content, const struct vault *vault,
			   struct error *err)
{
	/* The service must be able to enter a key folder that root made. */
	if (buf_check(content, err) < 0 || create_parent(name, 0711, err) < 0)
		return error_wrap(err, "%s", name);
	auto_free char *draft = xformat("%s.new", name);
	unlink(draft);
	auto_close int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_errno(err, "writing %s", name);
	if (fd_write_all(fd, content->data, content->len, err) < 0)
		error_prefix(err, "%s", name);
	else if (inherit_access(fd, name, vault) < 0 || fsync(fd) < 0 || rename(draft, name) < 0)
		error_record_errno(err, "replacing %s", name);
	else
		return file_sync_parent(name, err);
	unlink(draft);
	return -1;
}

int keyring_read(struct keyring *ring, const struct vault *vault, struct error *err)
{
	keyring_wipe(ring);
	auto_close int fd = open(vault->key_file, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		return 0;
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_errno(err, "the vault key %s", vault->key_file);
	if (status.st_mode & S_IRWXO)
		return error_set(err, ERR_DENIED,
				 "the vault key %s is open to every user; run chmod 600 on it",
				 vault->key_file);

	auto_secret_buf struct buf text = BUF_INIT(KEY_FILE_MAX_BYTES);
	if (buf_read_all(&text, fd, err) < 0)
		return error_wrap(err, "the vault key %s", vault->key_file);
	bool valid = true;
	for (char *rest = text.data, *line; valid && (line = strsep(&rest, "\r\n"));)
		if (*line)
			valid = ring->count < KEYRING_MAX_KEYS &&
				hex_decode(line, ring->keys[ring->count++], VAULT_KEY_BYTES);
	if (!valid || !ring->count)
		return error_set(err, ERR_INPUT,
				 "%s is not a vault key, which is a line of 64 hex digits",
				 vault->key_file);
	return 0;
}

int keyring_write(const struct keyring *ring, const struct vault *vault, struct error *err)
{
	auto_secret_buf struct buf text = BUF_INIT(KEY_FILE_MAX_BYTES);
	for (size_t i = 0; i < ring->count; i++) {
		auto_secret char *hex = hex_encode(ring->keys[i], VAULT_KEY_BYTES);
		buf_printf(&text, "%s\n", hex);
	}
	/* Replacing a link would leave the old key at its target. */
	auto_free char *target = realpath(vault->key_file, NULL);
	return replace_private(target ? target : vault->key_file, &text, vault, err);
}

void keyring_wipe(struct keyring *ring)
{
	explicit_bzero(ring, sizeof(*ring));
}

int records_read(json_t **out, const struct vault *vault, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(STORE_MAX_BYTES);
	if (file_read(&text, vault->store_file, err) < 0) {
		if (err->kind != ERR_NOT_FOUND)
			return -1;
		error_clear(err);
		*out = json_object();
		return 0;
	}
	auto_json json_t *store = NULL;
	if (json_parse(&store, buf_text(&text), text.len, err) < 0)
		return error_wrap(err, "the vault %s is damaged", vault->store_file);
	if (json_int(store, "version") != STORE_VERSION ||
	    !json_is_object(json_at(store, "records")))
		return error_set(err, ERR_INPUT, "%s is not a vault that this version can read",
				 vault->store_file);
	*out = json_incref(json_at(store, "records"));
	return 0;
}

int records_write(json_t *records, const struct vault *vault, struct error *err)
{
	auto_json json_t *store =
		json_pack("{s:i, s:O}", "version", STORE_VERSION, "records", records);
	auto_buf struct buf text = BUF_INIT(STORE_MAX_BYTES);
	buf_add_json(&text, store);
	buf_add_char(&text, '\n');
	return replace_private(vault->store_file, &text, vault, err);
}

int vault_lock(const struct vault *vault, struct error *err)
{
	if (create_parent(vault->store_file, 0700, err) < 0)
		return -1;
	auto_free char *path = xformat("%s.lock", vault->store_file);
	auto_close int fd = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0 && inherit_access(fd, vault->store_file, vault) < 0)
		return error_errno(err, "%s", path);
	if (fd < 0 && errno == EEXIST)
		fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0)
		return error_errno(err, "locking %s", path);
	return STEAL_FD(fd);
}
