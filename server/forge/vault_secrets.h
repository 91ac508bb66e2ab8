#pragma once
#include "server/forge/forge.h"
#include "vault/vault.h"

/* Reads the forges' secrets from `vault`, which must outlive them. */
struct forge_secrets forge_secrets_from_vault(struct vault *vault);
