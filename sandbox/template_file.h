/* The folder of templates. KEY.template is sparse: the guest's memory, then its devices' state. */
#pragma once
#include "sandbox/backend/backend.h"

struct template_lock {
	int fd; /* -1 when not held */
	char *path;
};

void template_file_unlock(struct template_lock *lock);
/* Keeps other processes from building the same template. */
MUST_CHECK int template_file_lock(struct template_lock *out, const char *dir, const char *key,
				  const struct cancel *cancel, struct error *err);
/* The file appears whole or not at all, and those used longest ago make room for it. */
MUST_CHECK int template_file_store(const char *dir, const char *key, const struct template *frozen,
				   off_t memory_bytes, struct error *err);
/* ERR_NOT_FOUND when there is none. The memory is a sealed copy, unless `in_place`. */
MUST_CHECK int template_file_load(struct template *out, const char *dir, const char *key,
				  off_t memory_bytes, bool in_place, struct error *err);
void template_file_remove(const char *dir, const char *key);
