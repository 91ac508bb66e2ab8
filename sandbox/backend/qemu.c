/* QEMU's microvm, on KVM or emulated. It gets every file as a descriptor. */
#include "sandbox/backend/machine.h"
#include "sandbox/backend/qmp.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/descriptors.h"
#include "sandbox/snapshot.h"

#define COMMAND(name, arguments) "{\"execute\":\"" name "\",\"arguments\":{" arguments "}}\n"
#define CAPABILITY(name, state) "{\"capability\":\"" name "\",\"state\":" state "}"
/* With `skip_memory` only the devices' state moves: the memory is the template's file. */
#define SET_UP_MIGRATION(skip_memory)                                             \
	COMMAND("migrate-set-capabilities",                                       \
		"\"capabilities\":[" CAPABILITY("events", "true") "," CAPABILITY( \
			"x-ignore-shared", skip_memory) "]")
#define MIGRATE_OUT                                                          \
	COMMAND("migrate-set-parameters", "\"max-bandwidth\":1099511627776") \
	COMMAND("stop", "") COMMAND("migrate", "\"uri\":\"fd:state\"")
#define TAKE_STATE_FD \
	"{\"execute\":\"getfd\",\"arguments\":{\"fdname\":\"state\"},\"id\":\"last\"}\n"

static void add_machine(struct vmm_command *command, const struct vm_plan *plan)
{
	bool kvm = plan->platform->kvm;
	vmm_option(command, "-machine",
		   MACHINE_QEMU_TYPE ",memory-backend=ram,mem-merge=off,dump-guest-core=off");
	vmm_option(command, "-accel", kvm ? "kvm" : "tcg,tb-size=128");
	/* Nested virtualisation would put more of the host's KVM within a guest's reach. */
	vmm_option(command, "-cpu", kvm ? "host,vmx=off,svm=off" : MACHINE_EMULATED_CPU);
	vmm_option(command, "-smp", "%u", plan->limits->cpus);
	vmm_option(command, "-m", "%uM", plan->limits->memory_mib);
	vmm_option(command, "-nodefaults", NULL);
	vmm_option(command, "-no-user-config", NULL);
	vmm_option(command, "-no-reboot", NULL);
	vmm_option(command, "-display", "none");
	vmm_option(command, "-sandbox",
		   "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny");
	vmm_option(command, "-global", "virtio-mmio.force-legacy=false");
}

static void add_drives(struct vmm_command *command, const struct vm_plan *plan)
{
	for (int drive = 0; drive < DRIVE_COUNT; drive++) {
		vmm_option(command, "-add-fd", "fd=%d,set=%d",
			   vmm_pass(command, plan->drives[drive]), drive);
		vmm_option(command, "-drive",
			   "id=d%d,file=/dev/fdset/%d,format=raw,if=none,file.locking=off,"
			   "auto-read-only=off,%s",
			   drive, drive,
			   drive == DRIVE_SCRATCH ? "cache=unsafe,werror=report" : "readonly=on");
		vmm_option(command, "-device", "virtio-blk-device,drive=d%d", drive);
	}
}

static void add_memory_file(struct vmm_command *command, const struct vm_plan *plan, int fd,
			    const char *share)
{
	vmm_option(command, "-object",
		   "memory-backend-file,id=ram,size=%uM,mem-path=/proc/self/fd/%d,share=%s",
		   plan->limits->memory_mib, vmm_pass(command, fd), share);
}

static int start(struct vm *vm, const struct vm_plan *plan, struct vmm_command *command,
		 struct error *err)
{
	auto_close int channel = -1;
	auto_close int control = -1;
	if (socket_pair(&vm->channel, &channel, err) < 0 ||
	    socket_pair(&vm->control, &control, err) < 0)
		return -1;
	add_machine(command, plan);
	add_drives(command, plan);
	vmm_option(command, "-chardev", "socket,id=channel,fd=%d", vmm_pass(command, channel));
	vmm_option(command, "-device", "virtio-serial-device,max_ports=2");
	vmm_option(command, "-device", "virtserialport,chardev=channel,nr=1");
	vmm_option(command, "-chardev", "socket,id=control,fd=%d", vmm_pass(command, control));
	vmm_option(command, "-mon", "chardev=control,mode=control");
	if (vmm_start(vm, plan, command, err) < 0)
		return -1;
	return qmp_send(vm, plan, COMMAND("qmp_capabilities", ""), -1, err);
}

static int boot(struct vm *vm, const struct vm_plan *plan, struct error *err)
{
	const struct platform *platform = plan->platform;
	if (memory_file(&vm->memory, "guest", (off_t)plan->limits->memory_mib << 20, err) < 0)
		return -1;
	auto_vmm_command struct vmm_command command = {0};
	auto_free char *arguments = machine_qemu_arguments(platform->kvm);
	add_memory_file(&command, plan, vm->memory, "on");
	vmm_option(&command, "-kernel", "/proc/self/fd/%d",
		   vmm_pass(&command, platform->kernel_fd));
	vmm_option(&command, "-initrd", "/proc/self/fd/%d",
		   vmm_pass(&command, platform->initrd_fd));
	vmm_option(&command, "-append", KERNEL_ARGUMENTS " %s", arguments);
	return start(vm, plan, &command, err);
}

/* Starts a QEMU that reads a guest's state from *stream. From version 11 it takes no plain file. */
static int start_incoming(int *stream, struct vm *vm, const struct vm_plan *plan,
			  struct vmm_command *command, const char *set_up, struct error *err)
{
	auto_close int state = -1;
	if (socket_pair(stream, &state, err) < 0)
		return -1;
	auto_free char *commands = xformat("%s" COMMAND("migrate-incoming", "\"uri\":\"fd:%d\""),
					   set_up, vmm_pass(command, state));
	vmm_option(command, "-incoming", "defer");
	vmm_option(command, "-S", NULL);
	if (start(vm, plan, command, err) < 0)
		return -1;
	return qmp_send(vm, plan, commands, -1, err);
}

static int continue_once_loaded(struct vm *vm, const struct vm_plan *plan, struct error *err)
{
	if (qmp_await_migration(vm, plan, err) < 0)
		return -1;
	return qmp_send(vm, plan, COMMAND("cont", ""), -1, err);
}

static int clone_template(struct vm *vm, const struct vm_plan *plan,
			  const struct template *template, struct error *err)
{
	auto_vmm_command struct vmm_command command = {0};
	auto_close int stream = -1;
	auto_buf struct buf state = BUF_INIT(VMM_STATE_BYTES);
	add_memory_file(&command, plan, template->memory, "off");
	if (start_incoming(&stream, vm, plan, &command, SET_UP_MIGRATION("true"), err) < 0 ||
	    buf_read_all(&state, template->state, err) < 0 ||
	    socket_send(stream, state.data, state.len, -1, plan->deadline_ms, plan->cancel, err) <
		    0)
		return -1;
	return continue_once_loaded(vm, plan, err);
}

static int migrate_out(int *stream, struct vm *vm, const struct vm_plan *plan, const char *commands,
		       struct error *err)
{
	auto_close int state = -1;
	if (socket_pair(stream, &state, err) < 0)
		return -1;
	if (qmp_send(vm, plan, TAKE_STATE_FD, state, err) < 0 || qmp_await_reply(vm, plan, err) < 0)
		return -1;
	return qmp_send(vm, plan, commands, -1, err);
}

/* Fills the buffer unless the stream ends first. */
static int receive_chunk(int stream, const struct vm_plan *plan, char *chunk, size_t *len,
			 struct error *err)
{
	ssize_t got = 1;
	for (*len = 0; got > 0 && *len < SNAPSHOT_MAX_RECORD_BYTES; *len += (size_t)got) {
		got = socket_receive(stream, chunk + *len, SNAPSHOT_MAX_RECORD_BYTES - *len,
				     plan->deadline_ms, plan->cancel, err);
		if (got < 0)
			return -1;
	}
	return 0;
}

static int freeze(struct vm *vm, const struct vm_plan *plan, struct template *out,
		  struct error *err)
{
	auto_close int stream = -1;
	auto_close int state = -1;
	if (memory_file(&state, "state", 0, err) < 0 ||
	    migrate_out(&stream, vm, plan, SET_UP_MIGRATION("true") MIGRATE_OUT, err) < 0)
		return -1;
	auto_free char *chunk = xmalloc(SNAPSHOT_MAX_RECORD_BYTES);
	for (size_t at = 0, len = SNAPSHOT_MAX_RECORD_BYTES; len == SNAPSHOT_MAX_RECORD_BYTES;
	     at += len) {
		if (at >= VMM_STATE_BYTES)
			return error_set(err, ERR_LIMIT,
					 "the state of QEMU's devices is too large");
		if (receive_chunk(stream, plan, chunk, &len, err) < 0 ||
		    write_at(state, chunk, len, (off_t)at, err) < 0)
			return -1;
	}
	if (qmp_await_migration(vm, plan, err) < 0)
		return -1;
	*out = (struct template){STEAL_FD(vm->memory), STEAL_FD(state)};
	return 0;
}

/* The stream passes through us, so the guest's memory never reaches the disk in the clear. */
static int save(struct vm *vm, const struct vm_plan *plan, struct snapshot_writer *writer,
		struct error *err)
{
	auto_close int ours = -1;
	if (migrate_out(&ours, vm, plan, SET_UP_MIGRATION("false") MIGRATE_OUT, err) < 0)
		return -1;
	auto_free char *chunk = xmalloc(SNAPSHOT_MAX_RECORD_BYTES);
	struct snapshot_record record = {.section = SNAPSHOT_STATE, .data = chunk};
	do {
		record.offset += (off_t)record.len;
		if (receive_chunk(ours, plan, chunk, &record.len, err) < 0 ||
		    snapshot_write(writer, &record, err) < 0)
			return -1;
	} while (record.len == SNAPSHOT_MAX_RECORD_BYTES);
	return qmp_await_migration(vm, plan, err);
}

struct incoming {
	const struct vm_plan *plan;
	int stream;
};

static int feed(void *context, const struct snapshot_record *record, struct error *err)
{
	const struct incoming *to = context;
	return socket_send(to->stream, record->data, record->len, -1, to->plan->deadline_ms,
			   to->plan->cancel, err);
}

static int resume(struct vm *vm, const struct vm_plan *plan, struct snapshot_reader *reader,
		  struct error *err)
{
	auto_vmm_command struct vmm_command command = {0};
	auto_close int ours = -1;
	vmm_option(&command, "-object", "memory-backend-ram,id=ram,size=%uM",
		   plan->limits->memory_mib);
	if (start_incoming(&ours, vm, plan, &command, SET_UP_MIGRATION("false"), err) < 0)
		return -1;
	if (snapshot_read_all(reader, feed, &(struct incoming){plan, ours}, err) < 0)
		return -1;
	return continue_once_loaded(vm, plan, err);
}

const struct backend qemu_backend = {
	.kind = SANDBOX_QEMU,
	.program = MACHINE_QEMU_PROGRAM,
	.boot = boot,
	.clone = clone_template,
	.resume = resume,
	.freeze = freeze,
	.save = save,
};
