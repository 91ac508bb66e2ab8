/* The schema's versions. Version N is the Nth file of a list of migrations. */
#pragma once
#include "base/embed.h"
#include "server/store/db.h"

extern const struct embedded_file schema_migrations[];

int64_t schema_latest(const struct embedded_file *migrations);
/* 0 for an empty database. A version past the end of `migrations` is ERR_CONFLICT. */
MUST_CHECK int schema_version(int64_t *out, struct db *db, const struct embedded_file *migrations,
			      struct error *err);
/* Applies what is missing up to `version`, inside the caller's transaction. */
MUST_CHECK int schema_apply(struct db *db, const struct embedded_file *migrations, int64_t version,
			    struct error *err);
