#include "vault/vault.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "vault/cipher.h"
#include "vault/files.h"

/* The record that internal keys derive from. No secret can have this name. */
#define ROOT_RECORD "#root"
#define KEY_ID_BYTES 8
#define READ_ATTEMPTS 5

/* Both files, as read together. */
struct contents {
	const struct vault *vault;
	struct keyring ring;
	json_t *records;
	int lock;
};

static void contents_release(struct contents *contents)
{
	keyring_wipe(&contents->ring);
	json_decref(contents->records);
	close_fd(&contents->lock);
}
#define auto_contents __attribute__((cleanup(contents_release)))
#define CONTENTS_INIT(of) ((struct contents){.vault = (of), .lock = -1})

struct vault *vault_new(const char *key_file, const char *store_file)
{
	struct vault *vault = xmalloc(sizeof(*vault));
	*vault = (struct vault){.key_file = xstrdup(key_file), .store_file = xstrdup(store_file)};
	return vault;
}

struct vault *vault_from_settings(const json_t *settings)
{
	auto_free char *usual = xformat("%s/vault.json", json_text_or(settings, "data_dir", "."));
	return vault_new(json_text_or(settings, "vault.key_file", "vault.key"),
			 json_text_or(settings, "vault.file", usual));
}

void vault_free(struct vault *vault)
{
	if (!vault)
		return;
	free(vault->key_file);
	free(vault->store_file);
	free(vault);
}

static char *key_id(const uint8_t *key)
{
	uint8_t derived[VAULT_KEY_BYTES];
	cipher_derive(key, "key id", derived);
	return hex_encode(derived, KEY_ID_BYTES);
}

static const uint8_t *key_of(const struct contents *contents, const char *name)
{
	const char *wanted = json_text(json_object_get(contents->records, name), "key");
	for (size_t i = 0; i < contents->ring.count; i++) {
		auto_free char *id = key_id(contents->ring.keys[i]);
		if (text_equal(id, wanted))
			return contents->ring.keys[i];
	}
	return NULL;
}

static bool is_empty(const struct contents *contents)
{
	return json_object_size(contents->records) == 0;
}

/* Readers take no lock, so a rotation may end between the two reads; they then read again. */
static int contents_read(struct contents *contents, struct error *err)
{
	const struct vault *vault = contents->vault;
	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		json_decref(STEAL(contents->records));
		if (records_read(&contents->records, vault, err) < 0 ||
		    keyring_read(&contents->ring, vault, err) < 0)
			return -1;
		if (is_empty(contents))
			return 0;
		/* An unfinished rotation leaves two keys, of which the whole store uses one. */
		const uint8_t *in_use = key_of(contents, ROOT_RECORD);
		if (in_use) {
			memmove(contents->ring.keys[0], in_use, VAULT_KEY_BYTES);
			contents->ring.count = 1;
			return 0;
		}
	}
	if (!contents->ring.count)
		return error_set(err, ERR_DENIED,
				 "the key %s is missing, so the vault %s cannot be read; restore "
				 "the key, or remove the vault and set its secrets again",
				 vault->key_file, vault->store_file);
	return error_set(err, ERR_DENIED, "%s is not the key of the vault %s", vault->key_file,
			 vault->store_file);
}

static int record_open(const struct contents *contents, const char *name, struct buf *value,
		       struct error *err)
{
	const char *hex = json_text_or(json_object_get(contents->records, name), "data", "");
	const uint8_t *key = key_of(contents, name);
	size_t len = strlen(hex) / 2;
	auto_free uint8_t *sealed = xmalloc(len + 1);
	if (!key || !hex_decode(hex, sealed, len))
		return error_set(err, ERR_DENIED, "the record of %s in %s is damaged", name,
				 contents->vault->store_file);
	if (cipher_open(key, name, sealed, len, value, err) < 0)
		return error_wrap(err, "cannot decrypt %s in %s", name,
				  contents->vault->store_file);
	return 0;
}

static int record_put(struct contents *contents, const char *name, const void *value, size_t len,
		      int64_t updated_ms, struct error *err)
{
	auto_buf struct buf sealed = BUF_INIT(VAULT_MAX_SECRET_BYTES + CIPHER_OVERHEAD);
	if (cipher_seal(contents->ring.keys[0], name, value, len, &sealed, err) < 0)
		return -1;
	auto_free char *id = key_id(contents->ring.keys[0]);
	auto_free char *hex = hex_encode(sealed.data, sealed.len);
	json_object_set_new(contents->records, name,
			    json_pack("{s:s, s:I, s:s}", "key", id, "updated_ms",
				      (json_int_t)updated_ms, "data", hex));
	return 0;
}

static int contents_lock(struct contents *contents, struct error *err)
{
	contents->lock = vault_lock(contents->vault, err);
	return contents->lock < 0 ? -1 : contents_read(contents, err);
}

/* Under the lock. Keeps a key file that the operator made. */
static int contents_create(struct contents *contents, struct error *err)
{
	if (!is_empty(contents))
		return 0;
	if (!contents->ring.count) {
		random_bytes(contents->ring.keys[contents->ring.count++], VAULT_KEY_BYTES);
		if (keyring_write(&contents->ring, contents->vault, err) < 0)
			return -1;
	}
	auto_secret_buf struct buf root = BUF_INIT(VAULT_KEY_BYTES);
	random_bytes(buf_extend(&root, VAULT_KEY_BYTES), VAULT_KEY_BYTES);
	if (record_put(contents, ROOT_RECORD, root.data, root.len, clock_wall_ms(), err) < 0)
		return -1;
	return records_write(contents->records, contents->vault, err);
}

/* A rejected name is not echoed: it may be a secret typed in the wrong place. */
static const char *checked_name(const char *name, struct error *err)
{
	if (name && text_starts_with(name, VAULT_REFERENCE_PREFIX))
		name += strlen(VAULT_REFERENCE_PREFIX);
	if (name && text_is_name(name))
		return name;
	error_record(err, ERR_INPUT,
		     "a secret's name is 1 to 64 letters, digits, '.', '_' and '-', and starts "
		     "with a letter or digit");
	return NULL;
}

int vault_get(struct vault *vault, const char *name, char **out, struct error *err)
{
	auto_contents struct contents contents = CONTENTS_INIT(vault);
	name = checked_name(name, err);
	if (!name || contents_read(&contents, err) < 0)
		return -1;
	if (!json_object_get(contents.records, name))
		return error_set(err, ERR_NOT_FOUND,
				 "the vault has no secret %s; add it with `bulkhead secret set %s`",
				 name, name);
	auto_secret_buf struct buf value = BUF_INIT(VAULT_MAX_SECRET_BYTES);
	if (record_open(&contents, name, &value, err) < 0)
		return -1;
	*out = buf_detach(&value);
	log_hide(*out);
	return 0;
}

int vault_set(struct vault *vault, const char *name, const char *value, struct error *err)
{
	name = checked_name(name, err);
	if (!name)
		return -1;
	size_t len = strlen(value);
	if (!len || len > VAULT_MAX_SECRET_BYTES)
		return error_set(err, ERR_INPUT, "a secret holds from 1 to %zu bytes",
				 VAULT_MAX_SECRET_BYTES);
	auto_contents struct contents contents = CONTENTS_INIT(vault);
	if (contents_lock(&contents, err) < 0 || contents_create(&contents, err) < 0 ||
	    record_put(&contents, name, value, len, clock_wall_ms(), err) < 0)
		return -1;
	return records_write(contents.records, vault, err);
}

int vault_remove(struct vault *vault, const char *name, struct error *err)
{
	auto_contents struct contents contents = CONTENTS_INIT(vault);
	name = checked_name(name, err);
	if (!name || contents_lock(&contents, err) < 0)
		return -1;
	if (json_object_del(contents.records, name) < 0)
		return error_set(err, ERR_NOT_FOUND, "the vault has no secret %s", name);
	return records_write(contents.records, vault, err);
}

static void sorted_names(strings *names, json_t *records)
{
	for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at))
		strings_add(names, json_object_iter_key(at));
	strings_sort(names);
}

static int64_t updated_ms(json_t *records, const char *name)
{
	return json_int(json_object_get(records, name), "updated_ms");
}

int vault_list(struct vault *vault, json_t **out, struct error *err)
{
	auto_json json_t *records = NULL;
	if (records_read(&records, vault, err) < 0)
		return -1;
	auto_strings strings names = {0};
	sorted_names(&names, records);
	*out = json_array();
	vec_each (name, &names)
		if (text_is_name(*name))
			json_array_append_new(*out,
					      json_pack("{s:s, s:I}", "name", *name, "updated_ms",
							(json_int_t)updated_ms(records, *name)));
	return 0;
}

static int encrypt_anew(struct contents *contents, struct error *err)
{
	auto_strings strings names = {0};
	sorted_names(&names, contents->records);
	vec_each (name, &names) {
		auto_secret_buf struct buf value = BUF_INIT(VAULT_MAX_SECRET_BYTES);
		if (record_open(contents, *name, &value, err) < 0 ||
		    record_put(contents, *name, value.data, value.len,
			       updated_ms(contents->records, *name), err) < 0)
			return -1;
	}
	return 0;
}

int vault_rotate(struct vault *vault, struct error *err)
{
	auto_contents struct contents contents = CONTENTS_INIT(vault);
	if (contents_lock(&contents, err) < 0)
		return -1;
	if (is_empty(&contents))
		return error_set(err, ERR_NOT_FOUND, "there is no vault at %s", vault->store_file);

	/* The key file learns the new key before the store uses it, and forgets the old one last.
	 */
	struct keyring *ring = &contents.ring;
	memcpy(ring->keys[1], ring->keys[0], VAULT_KEY_BYTES);
	random_bytes(ring->keys[0], VAULT_KEY_BYTES);
	ring->count = 2;
	if (encrypt_anew(&contents, err) < 0 || keyring_write(ring, vault, err) < 0 ||
	    records_write(contents.records, vault, err) < 0)
		return -1;
	ring->count = 1;
	return keyring_write(ring, vault, err);
}

static int derive_key(struct vault *vault, const char *label, uint8_t key[VAULT_KEY_BYTES],
		      struct error *err)
{
	auto_contents struct contents contents = CONTENTS_INIT(vault);
	if (contents_read(&contents, err) < 0)
		return -1;
	if (is_empty(&contents) &&
	    (contents_lock(&contents, err) < 0 || contents_create(&contents, err) < 0))
		return -1;
	auto_secret_buf struct buf root = BUF_INIT(VAULT_KEY_BYTES);
	if (record_open(&contents, ROOT_RECORD, &root, err) < 0)
		return -1;
	cipher_derive((const uint8_t *)root.data, label, key);
	return 0;
}

int vault_key(struct vault *vault, const char *purpose, uint8_t key[VAULT_KEY_BYTES],
	      struct error *err)
{
	auto_free char *label = xformat("key/%s", purpose);
	return derive_key(vault, label, key, err);
}
