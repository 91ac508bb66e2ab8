/* The vault's key, and every secret that the settings name. */
#include <sys/stat.h>

#include "base/process/confine.h"
#include "base/text.h"
#include "server/doctor/doctor.h"
#include "server/settings/references.h"

static bool examine_secret(struct doctor *doctor, const char *reference)
{
	auto_error struct error err = {0};
	auto_secret char *value = NULL;
	if (vault_get(doctor->vault, reference, &value, &err) == 0)
		return true;
	auto_free char *store = xformat("bulkhead secret set %s --config %s",
					reference + strlen(VAULT_REFERENCE_PREFIX), doctor->config);
	doctor_say(doctor, VERDICT_FAILED, "vault",
		   err.kind == ERR_NOT_FOUND ? store
					     : "make vault.key_file the key that this vault was "
					       "written with, readable by the service's user alone",
		   "%s", err.message);
	return false;
}

static void examine_key(struct doctor *doctor)
{
	const char *key_file = doctor->settings->vault.key_file;
	auto_free char *data = xformat("%s/", doctor->settings->data_dir);
	struct stat status;
	if (stat(key_file, &status) == 0 && status.st_mode & S_IRWXO)
		doctor_say(doctor, VERDICT_FAILED, "vault",
			   "chmod 600 it, then run `bulkhead secret rotate`",
			   "%s is open to every user", key_file);
	if (confine_landlock_abi() == 0)
		doctor_say(doctor, VERDICT_FAILED, "vault",
			   "add `landlock` to the kernel's `lsm=` list",
			   "the service does not start without Landlock, which keeps its workers "
			   "from %s",
			   key_file);
	if (text_starts_with(key_file, data))
		doctor_say(doctor, VERDICT_WARNING, "vault", "move it, and set vault.key_file",
			   "%s is inside data_dir, so a copy of that folder gives the secrets away",
			   key_file);
}

bool examine_vault(struct doctor *doctor)
{
	auto_strings strings references = {0};
	settings_references(&references, doctor->settings->json);
	examine_key(doctor);
	bool readable = true;
	vec_each (reference, &references)
		readable &= examine_secret(doctor, *reference);
	if (readable)
		doctor_say(doctor, VERDICT_OK, "vault", NULL,
			   "every secret that the settings name can be read (%zu)", references.len);
	return readable;
}
