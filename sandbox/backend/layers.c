#include "sandbox/backend/layers.h"

#include "base/file.h"
#include "base/process/confine.h"
#include "sandbox/backend/cgroup.h"
#include "sandbox/backend/vmm.h"

static bool apparmor_withholds_namespaces(void)
{
	auto_buf struct buf value = BUF_INIT(KIB);
	auto_error struct error absent = {0};
	return file_read(&value, "/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
			 &absent) == 0 &&
	       *buf_text(&value) == '1';
}

int layers_probe(struct platform *platform, const struct policy_limits *limits, strings *missing,
		 struct error *err)
{
	auto_error struct error why = {0};
	const char *configured = platform->options->cgroup;
	if (cgroup_take_parent(&platform->cgroup, configured, &why) < 0 ||
	    vmm_try_confinement(platform, limits, &why) < 0) {
		if (configured)
			return error_set(err, ERR_INPUT, "sandbox.cgroup: %s", why.message);
		free(STEAL(platform->cgroup));
		vec_push(missing, xformat("the VMMs are limited by rlimits, and not by cgroups: %s",
					  why.message));
		error_clear(&why);
	}
	platform->namespaces = true;
	if (vmm_try_confinement(platform, limits, &why) < 0) {
		platform->namespaces = false;
		vec_push(missing,
			 xformat("the VMMs run without namespaces of their own: %s%s", why.message,
				 apparmor_withholds_namespaces()
					 ? "; AppArmor withholds them: load the profile, as "
					   "\"Ubuntu\" in docs/install.md shows"
					 : ""));
	}
	if (confine_landlock_abi() == 0)
		strings_add(missing, "the VMMs, the git worker and the broker run without "
				     "Landlock: this kernel has it off or lacks it");
	return 0;
}
