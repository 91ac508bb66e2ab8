/* Finding the guest image, and choosing how to run it. */
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/backend/layers.h"
#include "sandbox/backend/machine.h"
#include "sandbox/internal.h"
#include "sandbox/jail/jail.h"
#include "sandbox/leftovers.h"

/* Its makers mend the last two minor releases, and any other for six months. */
#define OLDEST_MAINTAINED_FIRECRACKER "1.17"

static const char *const backend_names[] = {
	[SANDBOX_AUTO] = "auto",
	[SANDBOX_FIRECRACKER] = "firecracker",
	[SANDBOX_QEMU] = "qemu",
	[SANDBOX_LOCAL] = "local",
};

/* The best first. The local backend is not among them: nothing falls back to it. */
static const struct candidate {
	const struct backend *backend;
	bool kvm;
	const char *title;
} candidates[] = {
	{&firecracker_backend, true, "Firecracker"},
	{&qemu_backend, true, "QEMU on KVM"},
	{&qemu_backend, false, "QEMU under emulation"},
};

const char *sandbox_backend_name(enum sandbox_backend backend)
{
	return backend_names[backend];
}

bool sandbox_backend_parse(const char *name, enum sandbox_backend *out)
{
	int index = text_index(name, backend_names, COUNT_OF(backend_names));
	if (index >= 0)
		*out = (enum sandbox_backend)index;
	return index >= 0;
}

int sandbox_find_image_dir(char **out, const char *configured, struct error *err)
{
	static const char *const places[] = {"guest", "../lib/bulkhead"};
	if (configured) {
		*out = realpath(configured, NULL);
		return *out ? 0 : error_errno(err, "the guest image %s", configured);
	}
	auto_free char *self = realpath("/proc/self/exe", NULL);
	auto_free char *beside = path_parent(self ? self : "");
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		auto_free char *dir = xformat("%s/%s", beside, places[i]);
		*out = realpath(dir, NULL);
		if (*out)
			return 0;
	}
	return error_set(err, ERR_NOT_FOUND,
			 "there is no guest image in %s/%s or %s/%s; run `make`", beside, places[0],
			 beside, places[1]);
}

static int open_image_file(int *out, const char *dir, const char *name, struct error *err)
{
	auto_free char *path = xformat("%s/%s", dir, name);
	*out = open(path, O_RDONLY | O_CLOEXEC);
	return *out < 0 ? error_errno(err, "the guest image: %s", path) : 0;
}

static int find_program(char **out, const char *configured, const char *name, struct error *err)
{
	if (configured) {
		*out = access(configured, X_OK) == 0 ? realpath(configured, NULL) : NULL;
		return *out ? 0 : error_errno(err, "%s", configured);
	}
	const char *search = getenv("PATH");
	auto_free char *dirs = xstrdup(search ? search : "/usr/local/bin:/usr/bin");
	char *rest = dirs;
	for (const char *dir; (dir = strsep(&rest, ":"));) {
		auto_free char *path = xformat("%s/%s", dir, name);
		/* A relative entry could name a file of the repository under review. */
		*out = dir[0] == '/' && access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
		if (*out)
			return 0;
	}
	return error_set(err, ERR_NOT_FOUND, "%s is not on PATH", name);
}

static int try_candidate(struct sandbox_host *host, const struct candidate *candidate,
			 const struct policy *policy, struct error *err)
{
	const struct sandbox_options *options = &host->options;
	struct platform *platform = &host->platform;
	platform->backend = candidate->backend;
	platform->kvm = candidate->kvm;
	free(STEAL(platform->program));
	const char *configured =
		candidate->backend->kind == SANDBOX_QEMU ? options->qemu : options->firecracker;
	if (platform_is_jailed(platform))
		configured = JAIL_FIRECRACKER;
	if (find_program(&platform->program, configured, candidate->backend->program, err) < 0)
		return -1;
	if (candidate->backend == &firecracker_backend && !options->jail_helper &&
	    !platform->namespaces)
		return error_set(err, ERR_DENIED,
				 "it needs either user namespaces or sandbox.jail_helper");
	if (!candidate->kvm && !options->allow_emulation)
		return error_set(
			err, ERR_DENIED,
			"it is no hardware boundary; set sandbox.allow_emulation to accept that");
	if (!candidate->kvm)
		return 0;
	/* Asked for by name, Firecracker has nothing to fall back to, and gives its own reasons. */
	if (options->backend != SANDBOX_FIRECRACKER &&
	    machine_check_kvm(!platform_is_jailed(platform), err) < 0)
		return -1;
	if (template_try(&host->info.version, &host->templates, platform, &policy->limits, err) < 0)
		return -1;
	if (host->info.version && strverscmp(host->info.version, OLDEST_MAINTAINED_FIRECRACKER) < 0)
		vec_push(&host->info.missing_layers,
			 xformat("Firecracker %s gets no more security fixes: install the newest "
				 "release, or set sandbox.backend to qemu",
				 host->info.version));
	return 0;
}

static int choose_backend(struct sandbox_host *host, const struct policy *policy, struct error *err)
{
	struct sandbox_host_info *info = &host->info;
	enum error_kind last_failure = ERR_INPUT;
	for (const struct candidate *each = candidates; each < candidates + COUNT_OF(candidates);
	     each++) {
		if (host->options.backend != SANDBOX_AUTO &&
		    host->options.backend != each->backend->kind)
			continue;
		auto_error struct error why = {0};
		if (try_candidate(host, each, policy, &why) == 0) {
			info->backend = each->backend->kind;
			info->accel = each->kvm ? "kvm" : "tcg";
			info->emulated = !each->kvm;
			return 0;
		}
		last_failure = why.kind;
		const char *reason =
			*vec_push(&info->passed_over,
				  xformat("%s cannot be used: %s", each->title, why.message));
		/* An operator who set it up expects to get it. */
		if (each->backend == &firecracker_backend &&
		    (host->options.firecracker || host->options.jail_helper))
			strings_add(&info->missing_layers, reason);
	}
	auto_buf struct buf reasons = BUF_INIT(64 * KIB);
	vec_each (reason, &info->passed_over)
		buf_printf(&reasons, ". %s", *reason);
	return error_set(err, last_failure, "there is no way to run a VM%s", buf_text(&reasons));
}

static int open_vm_host(struct sandbox_host *host, const char *image_dir,
			const struct policy *policy, struct error *err)
{
	struct platform *platform = &host->platform;
	if (open_image_file(&platform->kernel_fd, image_dir, "vmlinux", err) < 0 ||
	    open_image_file(&platform->initrd_fd, image_dir, "initrd", err) < 0 ||
	    dir_create(host->options.template_dir, 0700, err) < 0 ||
	    dir_create(host->options.run_dir, 0700, err) < 0)
		return -1;
	leftovers_sweep(host->options.run_dir);
	if (layers_probe(platform, &policy->limits, &host->info.missing_layers, err) < 0)
		return -1;
	return choose_backend(host, policy, err);
}

int sandbox_host_open(struct sandbox_host **out, const struct sandbox_options *options,
		      const struct policy *policy, struct error *err)
{
	CLEANUP(sandbox_host_close) struct sandbox_host *host = xmalloc(sizeof(*host));
	*host = (struct sandbox_host){
		.options = *options,
		.info = {.backend = SANDBOX_LOCAL, .accel = "none"},
		.platform = {.options = &host->options, .kernel_fd = -1, .initrd_fd = -1},
		.templates = TEMPLATE_CACHE_INIT,
	};
	auto_free char *image_dir = NULL;
	if (policy_check(policy, err) < 0 ||
	    sandbox_find_image_dir(&image_dir, options->image_dir, err) < 0)
		return -1;
	if (options->backend == SANDBOX_LOCAL
		    ? local_backend_init(&host->local, options, image_dir, err) < 0
		    : open_vm_host(host, image_dir, policy, err) < 0)
		return -1;
	*out = STEAL(host);
	return 0;
}

const struct sandbox_host_info *sandbox_host_info(const struct sandbox_host *host)
{
	return &host->info;
}

int sandbox_host_prepare(struct sandbox_host *host, const struct policy *policy,
			 const struct cancel *cancel, struct error *err)
{
	auto_template struct template template = TEMPLATE_INIT;
	if (!host->platform.backend)
		return 0;
	return template_get(&template, &host->templates, &host->platform, &policy->limits, cancel,
			    err);
}

void sandbox_host_close(struct sandbox_host *host)
{
	if (!host)
		return;
	template_cache_release(&host->templates);
	local_backend_release(&host->local);
	close_fd(&host->platform.kernel_fd);
	close_fd(&host->platform.initrd_fd);
	free(host->info.version);
	free(host->platform.program);
	free(host->platform.cgroup);
	strings_release(&host->info.passed_over);
	strings_release(&host->info.missing_layers);
	free(host);
}
