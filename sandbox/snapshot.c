#include "sandbox/snapshot.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <zstd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "sandbox/descriptors.h"

#define MAGIC "bulkhead-vm-0001"
#define DIGEST_BYTES 32
#define TAG_BYTES 16
#define COMPRESSION_LEVEL 1
#define MAX_PACKED_BYTES ZSTD_COMPRESSBOUND(SNAPSHOT_MAX_RECORD_BYTES)
#define DAMAGED "the snapshot is damaged"

struct digest {
	uint8_t bytes[DIGEST_BYTES];
};

struct header {
	char magic[sizeof(MAGIC) - 1];
	int64_t saved_ms;
	uint64_t epoch;
	struct digest salt, owner, machine;
	struct digest signature; /* of all before it */
};

/* Authenticated with the packed bytes, which follow it; the tag follows those. */
struct record_header {
	uint32_t section, packed_bytes;
	int64_t offset;
};

struct sealed_file {
	int fd;
	struct digest key;
	EVP_CIPHER_CTX *cipher;
	uint64_t records;
	uint8_t *packed;
};

struct snapshot_writer {
	struct sealed_file file;
	ZSTD_CCtx *packer;
	char *path;
	uint64_t room;
	enum snapshot_section file_section; /* during snapshot_write_file */
};

struct snapshot_reader {
	struct sealed_file file;
	ZSTD_DCtx *unpacker;
	char *plain;
	int scratch_fd;
};

/* Each purpose has a key of its own. */
static struct digest derive(const uint8_t *key, const char *purpose, const void *data, size_t len)
{
	struct digest subkey, result;
	if (!HMAC(EVP_sha256(), key, SANDBOX_KEY_BYTES, (const uint8_t *)purpose, strlen(purpose),
		  subkey.bytes, NULL) ||
	    !HMAC(EVP_sha256(), subkey.bytes, DIGEST_BYTES, data, len, result.bytes, NULL))
		abort();
	explicit_bzero(&subkey, sizeof(subkey));
	return result;
}

static bool same(struct digest a, struct digest b)
{
	return CRYPTO_memcmp(a.bytes, b.bytes, DIGEST_BYTES) == 0;
}

static struct digest sign(const struct header *header, const uint8_t *key)
{
	return derive(key, "header", header, offsetof(struct header, signature));
}

static void bind_header(struct header *header, const struct sandbox_snapshot *snapshot,
			const struct snapshot_binding *binding)
{
	auto_free char *owner = xformat("%s %s", binding->agent, snapshot->owner);
	header->owner = derive(snapshot->key, "owner", owner, strlen(owner));
	header->machine =
		derive(snapshot->key, "machine", binding->machine, strlen(binding->machine));
}

static struct sealed_file sealed_file_start(int fd, const struct header *header, const uint8_t *key)
{
	return (struct sealed_file){
		.fd = fd,
		.key = derive(key, "records", header, sizeof(*header)),
		.cipher = EVP_CIPHER_CTX_new(),
		.packed = xmalloc(MAX_PACKED_BYTES + TAG_BYTES),
	};
}

static void sealed_file_release(struct sealed_file *file)
{
	close_fd(&file->fd);
	explicit_bzero(&file->key, sizeof(file->key));
	EVP_CIPHER_CTX_free(file->cipher);
	free(file->packed);
}

/* Encrypts or decrypts the packed bytes in place, making or checking the tag after them. */
static bool crypt_record(struct sealed_file *file, const struct record_header *header, bool encrypt)
{
	uint64_t nonce[2] = {file->records++, 0};
	EVP_CIPHER_CTX *cipher = file->cipher;
	uint8_t *tag = file->packed + header->packed_bytes;
	int len = 0;
	return cipher &&
	       EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), NULL, file->key.bytes,
				 (const uint8_t *)nonce, encrypt) &&
	       EVP_CipherUpdate(cipher, NULL, &len, (const uint8_t *)header, sizeof(*header)) &&
	       EVP_CipherUpdate(cipher, file->packed, &len, file->packed,
				(int)header->packed_bytes) &&
	       (encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, TAG_BYTES, tag)) &&
	       EVP_CipherFinal_ex(cipher, tag, &len) &&
	       (!encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, TAG_BYTES, tag));
}

int snapshot_writer_open(struct snapshot_writer **out, const struct sandbox_snapshot *snapshot,
			 const struct snapshot_binding *binding, uint32_t epoch, uint64_t max_bytes,
			 struct error *err)
{
	struct header header = {.saved_ms = clock_wall_ms(), .epoch = epoch};
	memcpy(header.magic, MAGIC, sizeof(header.magic));
	random_bytes(&header.salt, sizeof(header.salt));
	bind_header(&header, snapshot, binding);
	header.signature = sign(&header, snapshot->key);

	auto_free char *parent = path_parent(snapshot->path);
	auto_close int fd = -1;
	if ((*parent && dir_create(parent, 0700, err) < 0) ||
	    unnamed_file(&fd, *parent ? parent : ".", 0, err) < 0 ||
	    fd_write_all(fd, &header, sizeof(header), err) < 0)
		return -1;
	*out = xmalloc(sizeof(**out));
	**out = (struct snapshot_writer){
		.file = sealed_file_start(STEAL_FD(fd), &header, snapshot->key),
		.packer = ZSTD_createCCtx(),
		.path = xstrdup(snapshot->path),
		.room = max_bytes,
	};
	return 0;
}

int snapshot_write(struct snapshot_writer *writer, const struct snapshot_record *record,
		   struct error *err)
{
	struct sealed_file *file = &writer->file;
	if (record->len > writer->room || record->len > SNAPSHOT_MAX_RECORD_BYTES)
		return error_set(err, ERR_LIMIT, "the VM's state is larger than the VM");
	writer->room -= record->len;
	size_t packed = ZSTD_compressCCtx(writer->packer, file->packed, MAX_PACKED_BYTES,
					  record->data, record->len, COMPRESSION_LEVEL);
	struct record_header header = {record->section, (uint32_t)packed, record->offset};
	if (ZSTD_isError(packed) || !crypt_record(file, &header, true))
		return error_set(err, ERR_SYSTEM, "a record could not be sealed");
	if (fd_write_all(file->fd, &header, sizeof(header), err) < 0 ||
	    fd_write_all(file->fd, file->packed, packed + TAG_BYTES, err) < 0)
		return error_wrap(err, "%s", writer->path);
	return 0;
}

static int write_extent(void *context, off_t offset, const char *data, size_t len,
			struct error *err)
{
	struct snapshot_writer *writer = context;
	return snapshot_write(
		writer, &(struct snapshot_record){writer->file_section, offset, data, len}, err);
}

int snapshot_write_file(struct snapshot_writer *writer, enum snapshot_section section, int fd,
			off_t size, struct error *err)
{
	writer->file_section = section;
	if (each_extent(fd, 0, size, write_extent, writer, err) < 0)
		return -1;
	/* An empty record marks the length, which trailing zeros would hide. */
	return write_extent(writer, size, "", 0, err);
}

/* Not synced: one that a power cut damages only costs a fresh VM. */
int snapshot_commit(struct snapshot_writer *writer, off_t *file_bytes, struct error *err)
{
	if (snapshot_write(writer, &(struct snapshot_record){SNAPSHOT_END, 0, "", 0}, err) < 0)
		return -1;
	unlink(writer->path);
	*file_bytes = file_size(writer->file.fd);
	return name_file(writer->file.fd, writer->path, err);
}

void snapshot_writer_free(struct snapshot_writer *writer)
{
	if (!writer)
		return;
	sealed_file_release(&writer->file);
	ZSTD_freeCCtx(writer->packer);
	free(writer->path);
	free(writer);
}

static const char *find_fault(const struct header *header, const struct sandbox_snapshot *snapshot,
			      const struct snapshot_binding *binding)
{
	struct header wanted = {0};
	bind_header(&wanted, snapshot, binding);
	if (memcmp(header->magic, MAGIC, sizeof(header->magic)) != 0 ||
	    !same(header->signature, sign(header, snapshot->key)))
		return DAMAGED ", or was sealed with another key";
	if (!same(header->owner, wanted.owner))
		return "the snapshot belongs to another pull request or agent";
	if (!same(header->machine, wanted.machine))
		return "the snapshot is out of date: the image, the VMM or the policy has changed";
	if (snapshot->max_age_ms > 0 && clock_wall_ms() - header->saved_ms > snapshot->max_age_ms)
		return "the snapshot has expired";
	return NULL;
}

int snapshot_reader_open(struct snapshot_reader **out, const struct sandbox_snapshot *snapshot,
			 const struct snapshot_binding *binding, int scratch_fd, uint32_t *epoch,
			 struct error *err)
{
	auto_close int fd = open(snapshot->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		return error_set(err, ERR_NOT_FOUND, "there is no snapshot");
	if (fd < 0)
		return error_errno(err, "%s", snapshot->path);
	struct header header;
	const char *fault = read(fd, &header, sizeof(header)) == sizeof(header)
				    ? find_fault(&header, snapshot, binding)
				    : DAMAGED;
	if (fault)
		return error_set(err, ERR_INPUT, "%s", fault);
	*epoch = (uint32_t)header.epoch;
	*out = xmalloc(sizeof(**out));
	**out = (struct snapshot_reader){
		.file = sealed_file_start(STEAL_FD(fd), &header, snapshot->key),
		.unpacker = ZSTD_createDCtx(),
		.plain = xmalloc(SNAPSHOT_MAX_RECORD_BYTES),
		.scratch_fd = scratch_fd,
	};
	return 0;
}

static bool read_record(struct snapshot_reader *reader, struct snapshot_record *out)
{
	auto_error struct error ignored = {0};
	struct sealed_file *file = &reader->file;
	struct record_header header = {0};
	if (fd_read_exactly(file->fd, &header, sizeof(header), &ignored) < 0 ||
	    header.packed_bytes > MAX_PACKED_BYTES ||
	    fd_read_exactly(file->fd, file->packed, header.packed_bytes + TAG_BYTES, &ignored) <
		    0 ||
	    !crypt_record(file, &header, false))
		return false;
	size_t len = ZSTD_decompressDCtx(reader->unpacker, reader->plain, SNAPSHOT_MAX_RECORD_BYTES,
					 file->packed, header.packed_bytes);
	*out = (struct snapshot_record){header.section, header.offset, reader->plain, len};
	return !ZSTD_isError(len);
}

int snapshot_read_all(struct snapshot_reader *reader, snapshot_visitor *visit, void *context,
		      struct error *err)
{
	struct snapshot_record record;
	while (read_record(reader, &record)) {
		if (record.section == SNAPSHOT_END)
			return 0;
		if (record.section == SNAPSHOT_SCRATCH
			    ? write_at(reader->scratch_fd, record.data, record.len, record.offset,
				       err) < 0
			    : visit(context, &record, err) < 0)
			return -1;
	}
	return error_set(err, ERR_INPUT, DAMAGED);
}

void snapshot_reader_free(struct snapshot_reader *reader)
{
	if (!reader)
		return;
	sealed_file_release(&reader->file);
	ZSTD_freeDCtx(reader->unpacker);
	free(reader->plain);
	free(reader);
}
