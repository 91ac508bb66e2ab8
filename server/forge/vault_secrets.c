#include "server/forge/vault_secrets.h"

static int read_secret(void *vault, const char *reference, char **out, struct error *err)
{
	return vault_get(vault, reference, out, err);
}

struct forge_secrets forge_secrets_from_vault(struct vault *vault)
{
	return (struct forge_secrets){.read = read_secret, .context = vault};
}
