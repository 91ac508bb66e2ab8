/* Firecracker, on KVM. It opens files by path, and a snapshot remembers the paths, so every VM gets
 * its files under the same descriptor numbers: as /proc/self/fd/N, or in a jail as /N. */
#include <fcntl.h>

#include "sandbox/backend/firecracker_api.h"
#include "sandbox/backend/machine.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/descriptors.h"
#include "sandbox/snapshot.h"

/* Before it, vsock can stall after a restore. */
#define OLDEST_VERSION "1.16.1"
#define GUEST_CID 3
#define SECTOR_BYTES 512
#define STATE_FILE "state"
#define MEMORY_FILE "memory"
#define EXCHANGED(name) VMM_EXCHANGE_DIR "/" name

/* The drives come first, then the kernel and initrd, or the template's memory and state. */
enum {
	FIRST_EXTRA = DRIVE_COUNT,
	SECOND_EXTRA
};

static const char *const drive_ids[DRIVE_COUNT] = {"pack", "delta", "toolchain", "scratch"};

static json_t *path_of(const struct vm_plan *plan, int position)
{
	return json_sprintf("%s/%d", platform_is_jailed(plan->platform) ? "" : "/proc/self/fd",
			    VMM_FIRST_FD + position);
}

static int start(struct vm *vm, const struct vm_plan *plan, const int *extras, size_t extra_count,
		 struct error *err)
{
	auto_vmm_command struct vmm_command command = {.exchange = true};
	for (int drive = 0; drive < DRIVE_COUNT; drive++) {
		/* Firecracker may be another user, and the folder is what keeps a drive private. If
		 * this fails the file is not ours, and its opening will say whether that matters.
		 */
		fchmod(plan->drives[drive], drive == DRIVE_SCRATCH ? 0666 : 0444);
		vmm_pass(&command, plan->drives[drive]);
	}
	for (size_t i = 0; i < extra_count; i++)
		vmm_pass(&command, extras[i]);
	vmm_option(&command, "--level", "Warn");
	vmm_option(&command, "--api-sock", EXCHANGED(VMM_API_SOCKET));
	if (vmm_start(vm, plan, &command, err) < 0 || firecracker_connect(vm, plan, err) < 0 ||
	    firecracker_read_version(vm, plan, err) < 0)
		return -1;
	if (strverscmp(vm->version, OLDEST_VERSION) < 0)
		return error_set(err, ERR_INPUT,
				 "Firecracker is of version %s; use " OLDEST_VERSION " or later",
				 vm->version);
	return 0;
}

/* PUT adds the drives. PATCH has a restored guest told their sizes, which differ from the saved. */
static int set_drives(struct vm *vm, const struct vm_plan *plan, bool restored, struct error *err)
{
	for (int drive = 0; drive < DRIVE_COUNT; drive++) {
		auto_free char *path = xformat("/drives/%s", drive_ids[drive]);
		json_t *body = json_pack("{ss so}", "drive_id", drive_ids[drive], "path_on_host",
					 path_of(plan, drive));
		if (!restored) {
			json_set_flag(body, "is_root_device", false);
			json_set_flag(body, "is_read_only", drive != DRIVE_SCRATCH);
		}
		if (firecracker_call(vm, plan, restored ? "PATCH" : "PUT", path, body, err) < 0)
			return -1;
		vm->drive_bytes[drive] = restored ? (uint64_t)file_size(plan->drives[drive]) /
							    SECTOR_BYTES * SECTOR_BYTES
						  : 0;
	}
	return 0;
}

static int put(struct vm *vm, const struct vm_plan *plan, const char *path, json_t *body,
	       struct error *err)
{
	return firecracker_call(vm, plan, "PUT", path, body, err);
}

static json_t *clear_ecx_bit(const char *leaf, int bit)
{
	auto_free char *bitmap = xstrdup("0bxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx");
	bitmap[strlen(bitmap) - 1 - (size_t)bit] = '0';
	return json_pack("{ss ss si s[{ss ss}]}", "leaf", leaf, "subleaf", "0x0", "flags", 0,
			 "modifiers", "register", "ecx", "bitmap", bitmap);
}

/* Nested virtualisation would put more of the host's KVM within a guest's reach. */
static json_t *without_nesting(void)
{
	const int vmx = 5, svm = 2;
	return json_pack("{s[oo]}", "cpuid_modifiers", clear_ecx_bit("0x1", vmx),
			 clear_ecx_bit("0x80000001", svm));
}

static int boot(struct vm *vm, const struct vm_plan *plan, struct error *err)
{
	const struct policy_limits *limits = plan->limits;
	int image[] = {plan->platform->kernel_fd, plan->platform->initrd_fd};
	if (start(vm, plan, image, COUNT_OF(image), err) < 0 ||
	    put(vm, plan, "/machine-config",
		json_pack("{si si}", "vcpu_count", (int)limits->cpus, "mem_size_mib",
			  (int)limits->memory_mib),
		err) < 0 ||
	    put(vm, plan, "/cpu-config", without_nesting(), err) < 0 ||
	    put(vm, plan, "/boot-source",
		json_pack("{so so ss}", "kernel_image_path", path_of(plan, FIRST_EXTRA),
			  "initrd_path", path_of(plan, SECOND_EXTRA), "boot_args",
			  KERNEL_ARGUMENTS " " MACHINE_FIRECRACKER_ARGUMENTS),
		err) < 0 ||
	    set_drives(vm, plan, false, err) < 0 ||
	    put(vm, plan, "/vsock",
		json_pack("{si ss}", "guest_cid", GUEST_CID, "uds_path",
			  EXCHANGED(FIRECRACKER_VSOCK)),
		err) < 0 ||
	    put(vm, plan, "/actions", json_pack("{ss}", "action_type", "InstanceStart"), err) < 0)
		return -1;
	return firecracker_dial_guest(vm, plan, err);
}

/* Takes the two paths. A parked guest has no drive open, so they can change under it. */
static int load(struct vm *vm, const struct vm_plan *plan, json_t *memory, json_t *state,
		struct error *err)
{
	json_t *body = json_pack("{so s{ss so} sb}", "snapshot_path", state, "mem_backend",
				 "backend_type", "File", "backend_path", memory, "resume_vm", true);
	if (put(vm, plan, "/snapshot/load", body, err) < 0 || set_drives(vm, plan, true, err) < 0)
		return -1;
	return firecracker_dial_guest(vm, plan, err);
}

static int clone_template(struct vm *vm, const struct vm_plan *plan,
			  const struct template *template, struct error *err)
{
	int files[] = {template->memory, template->state};
	if (start(vm, plan, files, COUNT_OF(files), err) < 0)
		return -1;
	return load(vm, plan, path_of(plan, FIRST_EXTRA), path_of(plan, SECOND_EXTRA), err);
}

/* The exchange folder is a tmpfs, so the guest's memory does not reach a disk in the clear. */
static int freeze(struct vm *vm, const struct vm_plan *plan, struct template *out,
		  struct error *err)
{
	auto_close int memory = -1;
	auto_close int state = -1;
	if (firecracker_call(vm, plan, "PATCH", "/vm", json_pack("{ss}", "state", "Paused"), err) <
		    0 ||
	    put(vm, plan, "/snapshot/create",
		json_pack("{ss ss ss}", "snapshot_type", "Full", "snapshot_path",
			  EXCHANGED(STATE_FILE), "mem_file_path", EXCHANGED(MEMORY_FILE)),
		err) < 0 ||
	    firecracker_open_output(&memory, vm, MEMORY_FILE, err) < 0 ||
	    firecracker_open_output(&state, vm, STATE_FILE, err) < 0)
		return -1;
	*out = (struct template){STEAL_FD(memory), STEAL_FD(state)};
	return 0;
}

static int save(struct vm *vm, const struct vm_plan *plan, struct snapshot_writer *writer,
		struct error *err)
{
	auto_template struct template files = TEMPLATE_INIT;
	if (freeze(vm, plan, &files, err) < 0 ||
	    snapshot_write_file(writer, SNAPSHOT_STATE, files.state, file_size(files.state), err) <
		    0)
		return -1;
	return snapshot_write_file(writer, SNAPSHOT_MEMORY, files.memory,
				   (off_t)plan->limits->memory_mib << 20, err);
}

static int create_input(int *out, const struct vm *vm, const char *name, struct error *err)
{
	*out = openat(vm->exchange, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	/* The next pause has Firecracker write over it. */
	return *out < 0 || fchmod(*out, 0666) < 0 ? error_errno(err, "creating the %s file", name)
						  : 0;
}

static int unpack(void *context, const struct snapshot_record *record, struct error *err)
{
	const struct template *files = context;
	int fd = record->section == SNAPSHOT_MEMORY ? files->memory : files->state;
	if (record->len == 0 && ftruncate(fd, record->offset) < 0)
		return error_errno(err, "unpacking the snapshot");
	return write_at(fd, record->data, record->len, record->offset, err);
}

static int resume(struct vm *vm, const struct vm_plan *plan, struct snapshot_reader *reader,
		  struct error *err)
{
	auto_template struct template files = TEMPLATE_INIT;
	if (start(vm, plan, NULL, 0, err) < 0 ||
	    create_input(&files.memory, vm, MEMORY_FILE, err) < 0 ||
	    create_input(&files.state, vm, STATE_FILE, err) < 0 ||
	    snapshot_read_all(reader, unpack, &files, err) < 0)
		return -1;
	return load(vm, plan, json_string(EXCHANGED(MEMORY_FILE)),
		    json_string(EXCHANGED(STATE_FILE)), err);
}

const struct backend firecracker_backend = {
	.kind = SANDBOX_FIRECRACKER,
	.program = "firecracker",
	.boot = boot,
	.clone = clone_template,
	.resume = resume,
	.freeze = freeze,
	.save = save,
};
