#include "sandbox/template.h"

#include <fcntl.h>
#include <openssl/sha.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "sandbox/backend/machine.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/descriptors.h"
#include "sandbox/handshake.h"
#include "sandbox/template_file.h"

/* Raise this with any change to the machine that a backend describes to its VMM. */
#define MACHINE_REVISION 2
#define KEY_BYTES 16
/* On KVM this is the trial boot, which hangs where KVM does not really work. */
#define KVM_BOOT_MS (90 * 1000)
#define EMULATED_BOOT_MS (300 * 1000)

char *template_key(const struct platform *platform, const struct policy_limits *limits)
{
	auto_buf struct buf text = BUF_INIT(16 * KIB);
	buf_printf(&text, "%d %d %d kvm=%d jail=%d memory=%u cpus=%u\n", MACHINE_REVISION,
		   FRAME_VERSION, platform->backend->kind, platform->kvm,
		   platform_is_jailed(platform), limits->memory_mib, limits->cpus);
	machine_describe(&text);
	struct stat status;
	if (stat(platform->program, &status) == 0)
		describe_file(&text, &status);
	if (fstat(platform->kernel_fd, &status) == 0)
		describe_file(&text, &status);
	if (fstat(platform->initrd_fd, &status) == 0)
		describe_file(&text, &status);
	unsigned char digest[SHA256_DIGEST_LENGTH];
	SHA256((const unsigned char *)text.data, text.len, digest);
	return hex_encode(digest, KEY_BYTES);
}

int placeholder_drive(int *out, enum drive drive, off_t size, struct error *err)
{
	auto_close int fd = -1;
	if (memory_file(&fd, "placeholder", size, err) < 0 || memory_file_seal(fd, err) < 0)
		return -1;
	return reopen(out, fd, drive == DRIVE_SCRATCH ? O_RDWR : O_RDONLY, err);
}

static int boot_and_freeze(struct template *out, const struct vm_plan *plan, struct error *err)
{
	const struct backend *backend = plan->platform->backend;
	auto_vm struct vm vm = VM_INIT;
	struct frame_ready ready;
	if (backend->boot(&vm, plan, err) < 0 || handshake_wake(&vm, plan, 0, &ready, err) < 0)
		return vm_explain(&vm, err);
	/* A channel that has parked calls no handler. */
	CLEANUP(channel_free)
	struct channel *channel =
		channel_create(vm.channel, CHANNEL_HOST, (struct channel_handler){0});
	if (handshake_park(channel, plan, err) < 0 || backend->freeze(&vm, plan, out, err) < 0)
		return vm_explain(&vm, err);
	return 0;
}

/* The caller closes the two drives. */
static int plan_empty_machine(struct vm_plan *plan, int *empty, int *scratch,
			      const struct platform *platform, const struct policy_limits *limits,
			      struct error *err)
{
	if (placeholder_drive(empty, DRIVE_PACK, PLACEHOLDER_BYTES, err) < 0 ||
	    placeholder_drive(scratch, DRIVE_SCRATCH, PLACEHOLDER_BYTES, err) < 0)
		return -1;
	*plan = (struct vm_plan){
		.platform = platform,
		.limits = limits,
		.drives = {*empty, *empty, *empty, *scratch},
		.deadline_ms = clock_now_ms() + (platform->kvm ? KVM_BOOT_MS : EMULATED_BOOT_MS),
	};
	return 0;
}

static int build(const char *key, const struct platform *platform,
		 const struct policy_limits *limits, const struct cancel *cancel, struct error *err)
{
	auto_close int empty = -1;
	auto_close int scratch = -1;
	struct vm_plan plan;
	if (plan_empty_machine(&plan, &empty, &scratch, platform, limits, err) < 0)
		return -1;
	plan.cancel = cancel;
	auto_template struct template frozen = TEMPLATE_INIT;
	if (boot_and_freeze(&frozen, &plan, err) < 0)
		return error_wrap(err, "booting the template");
	return template_file_store(platform->options->template_dir, key, &frozen,
				   (off_t)limits->memory_mib << 20, err);
}

static int load_or_build(struct loaded_template *slot, const char *key,
			 const struct platform *platform, const struct policy_limits *limits,
			 const struct cancel *cancel, struct error *err)
{
	const char *dir = platform->options->template_dir;
	off_t bytes = (off_t)limits->memory_mib << 20;
	bool in_place = platform_is_jailed(platform);
	__attribute__((cleanup(template_file_unlock))) struct template_lock lock = {.fd = -1};
	for (int attempt = 0; template_file_load(&slot->files, dir, key, bytes, in_place, err) < 0;
	     attempt++) {
		if (err->kind != ERR_NOT_FOUND || attempt == 2)
			return -1;
		error_clear(err);
		/* Look again once we have the lock: its holder was building the same. */
		if (attempt == 0 ? template_file_lock(&lock, dir, key, cancel, err) < 0
				 : build(key, platform, limits, cancel, err) < 0)
			return -1;
		slot->proven = attempt == 1;
	}
	slot->key = xstrdup(key);
	return 0;
}

static void unload(struct loaded_template *slot)
{
	template_release(&slot->files);
	free(STEAL(slot->key));
	slot->proven = false;
}

static struct loaded_template *find_slot(struct template_cache *cache,
					 const struct policy_limits *limits)
{
	vec_each (slot, &cache->loaded)
		if (slot->memory_mib == limits->memory_mib && slot->cpus == limits->cpus)
			return slot;
	return vec_push(&cache->loaded, (struct loaded_template){limits->memory_mib, limits->cpus,
								 NULL, TEMPLATE_INIT, false});
}

static bool is_current(const struct loaded_template *slot, const char *key,
		       const struct platform *platform)
{
	/* A jail mounts the file itself, which must still have a name. */
	struct stat status;
	return text_equal(slot->key, key) &&
	       (!platform_is_jailed(platform) ||
		(fstat(slot->files.memory, &status) == 0 && status.st_nlink > 0));
}

static int get_locked(struct template *out, struct loaded_template *slot,
		      const struct platform *platform, const struct policy_limits *limits,
		      const struct cancel *cancel, struct error *err)
{
	auto_free char *key = template_key(platform, limits);
	if (!is_current(slot, key, platform)) {
		unload(slot);
		if (load_or_build(slot, key, platform, limits, cancel, err) < 0)
			return -1;
	}
	auto_close int memory = -1;
	auto_close int state = -1;
	if (reopen(&memory, slot->files.memory, O_RDONLY, err) < 0 ||
	    reopen(&state, slot->files.state, O_RDONLY, err) < 0)
		return -1;
	*out = (struct template){STEAL_FD(memory), STEAL_FD(state)};
	return 0;
}

int template_get(struct template *out, struct template_cache *cache,
		 const struct platform *platform, const struct policy_limits *limits,
		 const struct cancel *cancel, struct error *err)
{
	pthread_mutex_lock(&cache->lock);
	int result = get_locked(out, find_slot(cache, limits), platform, limits, cancel, err);
	pthread_mutex_unlock(&cache->lock);
	return result;
}

static int wake_clone(char **version, const struct template *template,
		      const struct platform *platform, const struct policy_limits *limits,
		      struct error *err)
{
	auto_close int empty = -1;
	auto_close int scratch = -1;
	struct vm_plan plan;
	if (plan_empty_machine(&plan, &empty, &scratch, platform, limits, err) < 0)
		return -1;
	auto_vm struct vm vm = VM_INIT;
	struct frame_ready ready;
	if (platform->backend->clone(&vm, &plan, template, err) < 0 ||
	    handshake_wake(&vm, &plan, 1, &ready, err) < 0)
		return vm_explain(&vm, err);
	*version = STEAL(vm.version);
	return 0;
}

int template_try(char **version, struct template_cache *cache, const struct platform *platform,
		 const struct policy_limits *limits, struct error *err)
{
	auto_template struct template template = TEMPLATE_INIT;
	if (template_get(&template, cache, platform, limits, NULL, err) < 0)
		return -1;
	int result = wake_clone(version, &template, platform, limits, err);
	template_judge(cache, platform, limits, result == 0);
	return result < 0 ? error_wrap(err, "waking a clone of the template") : 0;
}

void template_judge(struct template_cache *cache, const struct platform *platform,
		    const struct policy_limits *limits, bool answered)
{
	pthread_mutex_lock(&cache->lock);
	struct loaded_template *slot = find_slot(cache, limits);
	if (!answered && !slot->proven && slot->key) {
		template_file_remove(platform->options->template_dir, slot->key);
		unload(slot);
	}
	if (answered && slot->key)
		slot->proven = true;
	pthread_mutex_unlock(&cache->lock);
}

void template_cache_release(struct template_cache *cache)
{
	vec_each (slot, &cache->loaded)
		unload(slot);
	vec_release(&cache->loaded);
}
