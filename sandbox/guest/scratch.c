#include "sandbox/guest/scratch.h"

#include <fcntl.h>
#include <linux/dm-ioctl.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/swap.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/guest/process.h"
#include "sandbox/guest/transport.h"

#define MAPPED_DEVICE "/dev/dm-0"
#define MOUNT_POINT "/scratch"
#define XTS_KEY_BYTES 64
#define SECTOR_BYTES 512
#define PAGE_BYTES 4096
#define INODES_PER_MIB 256

struct swap_header {
	char unused[1024];
	uint32_t version, last_page;
	char padding[PAGE_BYTES - 1024 - 8 - 10];
	char magic[10];
};

/* The request may hold the key, and is wiped here and in the kernel. */
static int ask_mapper(int control, unsigned long command, uint64_t sectors, const char *table)
{
	struct dm_ioctl head = {.version = {DM_VERSION_MAJOR},
				.data_size = KIB,
				.data_start = sizeof(head),
				.target_count = table != NULL,
				.flags = DM_SECURE_DATA_FLAG,
				.name = "scratch"};
	const struct dm_target_spec target = {.length = sectors, .target_type = "crypt"};
	auto_secret_buf struct buf request = BUF_INIT(KIB);
	char *bytes = memset(buf_extend(&request, KIB), 0, KIB);
	char *rest = mempcpy(mempcpy(bytes, &head, sizeof(head)), &target, sizeof(target));
	if (table)
		memcpy(rest, table, strlen(table) + 1);
	return ioctl(control, command, bytes);
}

static int encrypt_disk(uint64_t bytes, struct error *err)
{
	auto_secret char *key = random_hex(XTS_KEY_BYTES);
	auto_secret char *table =
		xformat("aes-xts-plain64 %s 0 %s 0", key, drive_device(DRIVE_SCRATCH));
	auto_close int control = open("/dev/mapper/control", O_RDWR | O_CLOEXEC);
	/* Without the flag to suspend, the last of these activates the table. */
	if (control < 0 || ask_mapper(control, DM_DEV_CREATE, 0, NULL) < 0 ||
	    ask_mapper(control, DM_TABLE_LOAD, bytes / SECTOR_BYTES, table) < 0 ||
	    ask_mapper(control, DM_DEV_SUSPEND, 0, NULL) < 0)
		return error_errno(err, "encrypting the scratch disk");
	return 0;
}

int scratch_attach_disk(const struct policy_limits *limits, struct error *err)
{
	uint64_t bytes = limits->scratch_mib * MIB;
	if (!bytes)
		return 0;
	if (encrypt_disk(bytes, err) < 0)
		return -1;
	struct swap_header header = {.version = 1, .last_page = (uint32_t)(bytes / PAGE_BYTES - 1)};
	memcpy(header.magic, "SWAPSPACE2", sizeof(header.magic));
	auto_close int disk = open(MAPPED_DEVICE, O_WRONLY | O_CLOEXEC);
	if (disk < 0 || write(disk, &header, sizeof(header)) != sizeof(header) || fsync(disk) < 0 ||
	    swapon(MAPPED_DEVICE, 0) < 0)
		return error_errno(err, "swapping to the scratch disk");
	return 0;
}

static int mount_space(const struct policy *policy, struct error *err)
{
	uint32_t mib = MAX_OF(policy->limits.scratch_mib, policy->limits.memory_mib / 2);
	auto_free char *options = xformat("size=%um,nr_inodes=%u,mode=755", mib,
					  policy->limits.memory_mib * INODES_PER_MIB);
	if (dir_create(MOUNT_POINT, 0700, err) < 0)
		return -1;
	if (mount("scratch", MOUNT_POINT, "tmpfs", MS_NOSUID | MS_NODEV, options) < 0)
		return error_errno(err, "mounting the scratch space");
	return 0;
}

static int make_folder(const char *path, struct error *err)
{
	auto_free char *folder = xformat(SCRATCH_DIR "%s", path);
	if (dir_create(folder, 0755, err) < 0)
		return -1;
	return chown(folder, COMMAND_USER, COMMAND_USER) < 0 ? error_errno(err, "%s", folder) : 0;
}

static int make_folders(const struct policy *policy, struct error *err)
{
	json_each (path, json_at(policy->commands, "writable"))
		if (make_folder(json_string_value(path), err) < 0)
			return -1;
	return make_folder(SCRATCH_OWN_TMP, err);
}

/* No command runs now, and neither step follows a link that one has left. */
static void move_caches(const char *from, const char *to)
{
	static const char *const caches[] = {".cache", ".npm", "go"};
	for (size_t i = 0; i < COUNT_OF(caches); i++) {
		auto_free char *source = xformat("%s/%s", from, caches[i]),
			       *target = xformat("%s/%s", to, caches[i]);
		(void)rename(source, target);
	}
}

int scratch_renew(const struct policy *policy, struct error *err)
{
	if (access(MOUNT_POINT, F_OK) < 0 && mount_space(policy, err) < 0)
		return -1;
	move_caches(SCRATCH_DIR POLICY_HOME_DIR, MOUNT_POINT);
	if (path_remove(SCRATCH_DIR, err) < 0 || make_folders(policy, err) < 0)
		return -1;
	move_caches(MOUNT_POINT, SCRATCH_DIR POLICY_HOME_DIR);
	return 0;
}
